//! A reminder's life after it is given: on the agent's screen, as a notification, and put off by a snooze.

use serde::{Deserialize, Serialize};

use super::shared::has_ticks;
use super::time::{Interval, Span, Tick};

/// For this long after a reminder, the banner stays and the next message may be a reply to it.
const OPEN_TIMEOUT: Span = Span::minutes(10);

/// Reminders are at least a minute apart, so two machines' reminders that are closer are the same one.
const SAME_REMINDER: Span = Span(45);

/// A notification that fails is tried again at once, and then at twice the interval each time, from this.
const FIRST_RETRY_INTERVAL: Span = Span::minutes(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReminderDelivery {
    last: Option<GivenReminder>,
    /// The last time that the agent's screen could have shown a reminder.
    last_screen_chance: Tick,
    /// When a notification that could not be sent is tried again, and how often it has failed.
    retry_at: Option<Tick>,
    failure_count: u32,
}

/// The banner, the screen or a notification gives a reminder, whichever comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GivenReminder {
    pub at: Tick,
    /// The banner and a notification can go unseen, so the screen still shows it once after them.
    screen_at: Option<Tick>,
    /// When its notification falls due, and when that was first sent.
    notify_at: Option<Tick>,
    notified_at: Option<Tick>,
    /// The user has typed since, so it needs no notification.
    is_seen: bool,
    /// Its streak has had an earlier one.
    is_repeat: bool,
    phase: Phase,
}

has_ticks!(GivenReminder: at, screen_at, notify_at, notified_at);

/// A reminder only moves down this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Open,
    /// It comes again when the snooze ends.
    PutOff,
    #[default]
    Closed,
}

impl ReminderDelivery {
    pub fn last(&self) -> Option<GivenReminder> {
        self.last
    }

    /// When the last reminder was first and last put before the user.
    pub fn get_shown_interval(&self) -> Option<Interval> {
        let last = self.last?;
        Some(Interval {
            start: last.at,
            end: last.at.max(last.screen_at.max(last.notified_at).unwrap_or_default()),
        })
    }

    /// Drops what the rules could not have produced.
    pub fn validate(&mut self, now: Tick) {
        if self.get_shown_interval().is_some_and(|shown| shown.end > now) {
            self.last = None;
        }
    }

    pub fn give(&mut self, notify_at: Tick, streak_start: Tick, now: Tick) {
        let is_repeat = self.last.is_some_and(|last| last.at > streak_start);
        let notify_at = Some(notify_at);
        self.replace(GivenReminder {
            at: now,
            notify_at,
            is_repeat,
            phase: Phase::Open,
            ..GivenReminder::default()
        });
    }

    /// Whether the last reminder still stands. From a streak's second one on, it does until a break or a snooze.
    pub fn is_open(&self, now: Tick) -> bool {
        self.get_open().is_some_and(|last| last.screen_at.is_none() || last.is_repeat || self.is_recent(now))
    }

    pub fn is_put_off(&self) -> bool {
        self.last.is_some_and(|last| last.phase == Phase::PutOff)
    }

    /// Whether a prompt that was typed now would be the first since a reminder.
    pub fn awaits_reply(&self, last_prompt: Tick, now: Tick) -> bool {
        self.get_shown_interval()
            .is_some_and(|shown| shown.end >= last_prompt && now - shown.end <= OPEN_TIMEOUT)
    }

    /// When the open reminder was given, if the screen has not shown it.
    pub fn get_unshown_since(&self) -> Option<Tick> {
        self.get_open().filter(|last| last.screen_at.is_none()).map(|last| last.at)
    }

    /// Whether a reminder that has waited since `since` has missed a chance on the screen.
    pub fn has_missed_screen(&self, since: Tick) -> bool {
        since <= self.last_screen_chance.max(self.last.and_then(|last| last.notified_at).unwrap_or_default())
    }

    pub fn note_screen_chance(&mut self, now: Tick) {
        self.last_screen_chance = now;
    }

    pub fn note_shown_on_screen(&mut self, now: Tick) {
        self.update(|last| last.screen_at = Some(now));
    }

    pub fn note_seen(&mut self) {
        self.update(|last| last.is_seen = true);
    }

    pub fn get_notification_time(&self) -> Option<Tick> {
        let last = self.get_open().filter(|last| !last.is_seen)?;
        if last.notified_at.is_some() { self.retry_at } else { last.notify_at }
    }

    pub fn note_notified(&mut self, now: Tick) {
        self.retry_at = None;
        self.update(|last| last.notified_at = last.notified_at.or(Some(now)));
    }

    pub fn note_notification_failed(&mut self, now: Tick) {
        let factor = (1 << self.failure_count.min(10)) / 2;
        self.retry_at = Some(now + Span(FIRST_RETRY_INTERVAL.0 * factor));
        self.failure_count = self.failure_count.saturating_add(1);
    }

    /// A snooze brings an open reminder back when it ends. Ending the snooze early drops that reminder.
    pub fn note_snooze(&mut self, is_starting: bool, now: Tick) {
        let phase = match (is_starting, self.is_put_off()) {
            (true, is_put_off) if is_put_off || self.is_open(now) => Phase::PutOff,
            (true, _) | (false, true) => Phase::Closed,
            (false, false) => return,
        };
        self.update(|last| last.phase = phase);
    }

    /// Its streak has ended.
    pub fn close(&mut self) {
        self.update(|last| last.phase = Phase::Closed);
    }

    /// Returns whether the other machine has given a reminder that this one did not know of.
    pub fn merge(&mut self, peer: Option<GivenReminder>, now: Tick) -> bool {
        let Some(mut peer) = peer else { return false };
        let shown = [Some(&mut peer.at), peer.screen_at.as_mut(), peer.notified_at.as_mut()];
        shown.into_iter().flatten().for_each(|at| *at = now.min(*at));
        let Some(own) = self.last.as_mut().filter(|own| peer.at - own.at <= SAME_REMINDER) else {
            self.replace(peer);
            return true;
        };
        if own.at - peer.at <= SAME_REMINDER {
            own.screen_at = own.screen_at.or(peer.screen_at);
            own.notified_at = own.notified_at.or(peer.notified_at);
            own.is_seen |= peer.is_seen;
            own.phase = own.phase.max(peer.phase);
        }
        false
    }

    fn replace(&mut self, reminder: GivenReminder) {
        (self.last, self.retry_at, self.failure_count) = (Some(reminder), None, 0);
    }

    fn get_open(&self) -> Option<GivenReminder> {
        self.last.filter(|last| last.phase == Phase::Open)
    }

    fn is_recent(&self, now: Tick) -> bool {
        self.get_shown_interval().is_some_and(|shown| now - shown.end < OPEN_TIMEOUT)
    }

    fn update(&mut self, change: impl FnOnce(&mut GivenReminder)) {
        self.last.as_mut().map(change);
    }
}
