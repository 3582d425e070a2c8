//! An announced break, and its countdown. It is a real break only if a pause follows.

use serde::{Deserialize, Serialize};

use super::event::BreakPlan;
use super::shared::has_ticks;
use super::time::{Span, Tick};

/// Someone who works on for this long after announcing a break is not taking it.
const LEAVE_WITHIN: Span = Span::minutes(5);

/// Activity this soon after an announcement is the user getting up.
const GETTING_UP: Span = Span(30);

/// After later activity, the user must be idle this long before we say that they are on their break.
const IDLE_BEFORE_COUNTDOWN: Span = Span::minutes(1);

/// The end of a break is not worth a notification after this long, as when the machine was asleep.
const BREAK_END_NOTIFICATION_TIMEOUT: Span = Span::minutes(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Announcement {
    pub at: Tick,
    pub plan: BreakPlan,
    /// A notification has said that it is over.
    pub is_notified: bool,
}

has_ticks!(Announcement: at);

impl Announcement {
    pub fn is_dropped_by_activity(&self, at: Tick) -> bool {
        at - self.at > LEAVE_WITHIN
    }

    /// `None` for a break with no end.
    pub fn get_end(&self, last_activity: Tick) -> Option<Tick> {
        match self.plan {
            BreakPlan::For(length) => Some(self.at.max(last_activity) + length),
            BreakPlan::Until(length) => Some(self.at + length),
            BreakPlan::Open => None,
        }
    }

    /// Whether its time is not up yet.
    pub fn is_running(&self, last_activity: Tick, now: Tick) -> bool {
        self.get_end(last_activity).is_none_or(|end| end > now)
    }

    pub fn has_user_left(&self, last_activity: Tick, now: Tick) -> bool {
        last_activity - self.at <= GETTING_UP || now - last_activity >= IDLE_BEFORE_COUNTDOWN
    }

    /// Whether it has just ended with the user still away, and they have not been told.
    pub fn needs_end_notification(&self, last_activity: Tick, now: Tick) -> bool {
        let is_recent = |end: Tick| (Span::ZERO..=BREAK_END_NOTIFICATION_TIMEOUT).contains(&(now - end));
        !self.is_notified
            && self.has_user_left(last_activity, now)
            && self.get_end(last_activity).is_some_and(is_recent)
    }
}
