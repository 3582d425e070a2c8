//! What a timer tells a linked machine, and how it merges what that machine tells it.
//!
//! A snapshot is the whole shared state, so a lost or late one does no harm. Merging one that holds no news changes
//! nothing, so an exchange comes to rest, also where links form a ring.

use serde::{Deserialize, Serialize};

use super::activity::SharedActivity;
use super::announcement::Announcement;
use super::delivery::GivenReminder;
use super::event::{BreakPlan, TimerEvent};
use super::microbreak::SharedMicrobreaks;
use super::pause::{PRESENCE_TIMEOUT, get_desktop_break_length};
use super::schedule::SharedSchedule;
use super::shared::{HasTicks, Register, TOLERANCE, has_ticks};
use super::streak::MAX_INTERVALS;
use super::time::{DAY, Interval, Span, Tick};
use super::timeline::Timeline;
use super::timer::Timer;
use crate::settings::{Scope, Settings};

/// Nothing older is shared. A snooze can last a week.
const MAX_AGE: Span = Span(8 * DAY);

/// Nobody works for longer without a break.
const MAX_STREAK: Span = Span(2 * DAY);

/// A run's events are news only this often, since each tool call is one.
const AGENT_ACTIVITY_RESOLUTION: Span = Span::minutes(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    timeline: Timeline,
    activity: SharedActivity,
    announcement: Option<Register<Option<Announcement>>>,
    schedule: SharedSchedule,
    reminder: Option<GivenReminder>,
    microbreak: SharedMicrobreaks,
}

has_ticks!(Snapshot: timeline, activity, announcement, schedule, reminder, microbreak);

impl Snapshot {
    /// With each time as the seconds from `now`, which is how a link carries it.
    pub fn to_relative(mut self, now: Tick) -> Self {
        self.shift_ticks(Tick::ZERO - now);
        self
    }

    /// Undoes [`Self::to_relative`]. `None` if it holds what no timer could have sent.
    pub fn to_absolute(mut self, sent_at: Tick) -> Option<Self> {
        let mut is_in_range = true;
        // What is shared stays in a snapshot for as long as its newest part is young enough.
        let range = Span::ZERO - MAX_AGE - MAX_AGE..=MAX_AGE;
        self.visit_ticks(&mut |tick| is_in_range &= range.contains(&(*tick - Tick::ZERO)));
        let mut is_past = true;
        self.visit_past_ticks(&mut |tick| is_past &= *tick <= Tick::ZERO);
        let is_plan_in_range = match self.announcement.and_then(|register| register.get()).map(|it| it.plan) {
            Some(BreakPlan::For(length) | BreakPlan::Until(length)) => {
                (Span::ZERO..=MAX_AGE).contains(&length)
            }
            _ => true,
        };
        let timeline = &self.timeline;
        let is_timeline_valid = timeline.is_ordered()
            && timeline.ended.len().max(timeline.pauses.len()) <= MAX_INTERVALS
            && timeline.ended.iter().all(|streak| streak.length() <= MAX_STREAK)
            && timeline.start.is_none_or(|start| timeline.last_activity <= Some(start + MAX_STREAK));
        self.shift_ticks(sent_at - Tick::ZERO);
        (is_in_range && is_past && is_plan_in_range && is_timeline_valid).then_some(self)
    }

    /// Whether a peer that has `earlier` needs this one at once.
    pub fn is_news_after(&self, earlier: &Self) -> bool {
        let mut later = self.clone();
        if later.activity.agent <= earlier.activity.agent.map(|at| at + AGENT_ACTIVITY_RESOLUTION) {
            later.activity.agent = earlier.activity.agent;
        }
        later != *earlier
    }

    /// The times of what has happened, as opposed to what is planned.
    fn visit_past_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        self.timeline.visit_ticks(visit);
        self.activity.visit_ticks(visit);
        self.microbreak.visit_ticks(visit);
    }
}

impl Timer {
    /// The present on the timer's own clock.
    pub fn get_tick(&self) -> Tick {
        self.clock.now
    }

    pub fn share(&self, settings: &Settings) -> Snapshot {
        let (now, since) = (self.get_now(), self.clock.now - MAX_AGE);
        Snapshot {
            timeline: self.breaks.share(self.activity.last_activity(), now.tick - MAX_STREAK, now, settings),
            activity: self.activity.share(since),
            announcement: self.announcement.share(since),
            schedule: self.schedule.share(since),
            reminder: self.delivery.last().filter(|last| last.at > since),
            microbreak: self.microbreaks.share(since),
        }
    }

    /// Takes in a linked machine's snapshot, whose times are on this timer's clock. Returns whether it had
    /// activity that was new here.
    pub fn merge(&mut self, mut peer: Snapshot, settings: &Settings) -> bool {
        let now = self.clock.now;
        // The two clocks agree only to within a few seconds. What is ahead of ours comes again in the next snapshot.
        peer.visit_past_ticks(&mut |tick| *tick = now.min(*tick));
        let own_timeline = self.share(settings).timeline;
        if self.activity.merge(&peer.activity) {
            self.sessions.clear_focus();
        }
        let has_new_reminder = self.delivery.merge(peer.reminder, now);
        self.merge_timeline(&own_timeline, &peer.timeline, settings);
        self.schedule.merge(&peer.schedule);
        if self.microbreaks.merge(peer.microbreak, now) {
            self.pending_events.push(TimerEvent::Microbreak);
        }
        self.announcement.merge(peer.announcement);

        // What a break ends is ended here too, in case the other machine had not seen that break.
        let streak_start = self.breaks.streak().map(|streak| streak.start);
        if let Some(announcement) = self.announcement.get() {
            if announcement.is_dropped_by_activity(self.activity.last_activity())
                || streak_start > Some(announcement.at + TOLERANCE)
            {
                self.drop_announcement();
            } else if announcement.at > now {
                self.announcement.replace(Some(Announcement { at: now, ..announcement }));
            }
        }
        if let Some(reminder) = self.delivery.last() {
            if streak_start.is_none_or(|start| start > reminder.at + TOLERANCE) {
                self.delivery.close();
            }
            if has_new_reminder {
                self.record_reminder(reminder.at, &self.get_situation(settings));
                self.pending_events
                    .extend((now - reminder.at <= PRESENCE_TIMEOUT).then_some(TimerEvent::Reminder));
            }
        }
        Some(self.activity.last_activity()) > own_timeline.last_activity
    }

    fn merge_timeline(&mut self, own: &Timeline, peer: &Timeline, settings: &Settings) {
        let now = self.get_now();
        let merged = own.merge(peer, get_desktop_break_length(settings), now.tick);
        let next_starts =
            merged.ended.iter().skip(1).map(|next| next.start).chain([merged.start.unwrap_or(now.tick)]);
        let with_pause = |(streak, next_start): (&Interval, Tick)| {
            (streak.start, self.measure_pause(Interval { start: streak.end, end: next_start }, now.tick))
        };
        let mut ended = Vec::from_iter(merged.ended.iter().zip(next_starts).map(with_pause));
        let first_pause = Interval { start: Tick::ZERO, end: merged.start.unwrap_or(now.tick) };
        let last_pause =
            ended.last().map_or_else(|| self.measure_pause(first_pause, now.tick), |last| last.1);
        ended.retain(|(start, pause)| {
            let streak = Interval { start: *start, end: pause.start };
            let is_in_scope =
                settings.scope == Scope::All || own.has_scope_in(streak) || peer.has_scope_in(streak);
            is_in_scope && now.tick - streak.end < Span::DAY
        });

        if let Some(at) = merged.last_activity.filter(|at| Some(*at) > own.last_activity) {
            self.activity.note_activity(at);
            self.sessions.pause_ended();
        }
        let records = self.breaks.adopt(merged, &ended, &last_pause, now, settings);
        self.pending_history.extend(records);
        self.breaks.note_agent_activity(self.activity.last_agent_activity());
        if self.breaks.streak().is_some_and(|streak| streak.start <= self.activity.last_prompt() + TOLERANCE)
        {
            self.breaks.take_welcome();
        }
    }
}
