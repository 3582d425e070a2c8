//! What the banner above a client's prompt shows.

use serde::{Deserialize, Serialize};

use super::announcement::Announcement;
use super::situation::Situation;
use super::time::{Span, Tick};
use super::timer::{Countdown, Timer};
use crate::settings::Settings;

/// A busy agent makes a good moment for a break if a reminder is this near, and its run has lasted this long.
const REMINDER_IS_NEAR: Span = Span::minutes(15);
const LONG_RUN: Span = Span::minutes(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Banner {
    /// No reminder is due yet, but the agent is busy.
    GoodMoment,
    Due {
        minutes: i64,
    },
    /// The daily limit or the time to stop has been reached. The minutes are the day's.
    Enough {
        minutes: i64,
    },
    /// The same, on a day with little work.
    TimeToStop,
    /// The user has announced a break.
    OnBreak {
        minutes_left: i64,
    },
    /// The same, with no end.
    OnOpenBreak,
    /// The user is idle after a reminder. They may be on their break, or only reading.
    IdleAfterReminder {
        minutes_left: i64,
    },
}

/// What a session relies on until it next asks for the banner. If a step changes this, it must ask sooner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BannerSnapshot {
    /// Without the minutes that pass by themselves.
    banner: Option<Banner>,
    next_reminder: Option<Tick>,
    announcement: Option<Announcement>,
    pub wants_notification: bool,
}

impl Timer {
    pub fn get_banner_snapshot(&self, settings: &Settings) -> BannerSnapshot {
        let without_minutes = |banner| match banner {
            Banner::Due { .. } => Banner::Due { minutes: 0 },
            Banner::Enough { .. } => Banner::Enough { minutes: 0 },
            Banner::OnBreak { .. } => Banner::OnBreak { minutes_left: 0 },
            Banner::IdleAfterReminder { .. } => Banner::IdleAfterReminder { minutes_left: 0 },
            other => other,
        };
        let situation = self.get_situation(settings);
        let next_reminder =
            situation.scope_start.and_then(|_| self.schedule.find_next_due(&situation, &self.delivery));
        BannerSnapshot {
            banner: self.choose_banner(&situation).map(without_minutes),
            next_reminder: next_reminder.filter(|due| *due > self.clock.now),
            announcement: situation.announcement,
            wants_notification: self.has_due_notification(settings),
        }
    }

    pub fn get_banner(&self, settings: &Settings) -> Option<Banner> {
        self.choose_banner(&self.get_situation(settings))
    }

    /// A session draws the banner. For a user who is there, that gives the reminder that is due.
    pub fn note_banner_drawn(&mut self, settings: &Settings) {
        let situation = self.get_situation(settings);
        if settings.banner && situation.is_user_present() {
            self.give_reminder(&situation);
        }
    }

    fn choose_banner(&self, situation: &Situation) -> Option<Banner> {
        let now = situation.now.tick;
        if !situation.settings.banner {
            return None;
        }
        if let Some(countdown) = self.get_countdown(situation) {
            return Some(match countdown {
                Countdown::Announced(left) => Banner::OnBreak { minutes_left: left.minutes_left() },
                Countdown::Open => Banner::OnOpenBreak,
                Countdown::AfterReminder(left) => {
                    Banner::IdleAfterReminder { minutes_left: left.minutes_left() }
                }
            });
        }
        if !situation.allows_reminder() || self.schedule.get_snooze_end(now).is_some() {
            return None;
        }
        let wait = self.schedule.find_next_due(situation, &self.delivery).map(|due| due - now);
        if wait == Some(Span::ZERO) || self.delivery.is_open(now) {
            let reminder = self.schedule.build_reminder(Span::ZERO, situation);
            let minutes = reminder.minutes;
            return Some(match (reminder.enough, reminder.gives_minutes()) {
                (false, _) => Banner::Due { minutes },
                (true, true) => Banner::Enough { minutes },
                (true, false) => Banner::TimeToStop,
            });
        }
        let is_busy = self.sessions.longest_run(now) >= LONG_RUN;
        (is_busy && wait? <= REMINDER_IS_NEAR).then_some(Banner::GoodMoment)
    }
}
