//! Gives what is due, once: on the agent's screen, or as a notification.

use super::announcement::Announcement;
use super::event::{Poll, TimerEvent};
use super::microbreak::Microbreak;
use super::record::{Record, RecordKind};
use super::schedule::Reminder;
use super::situation::Situation;
use super::time::{Span, Tick};
use super::timer::Timer;
use crate::settings::{Notify, Settings};

/// How long the agent's screen has to show something before a notification is sent.
const SCREEN_TIMEOUT: Span = Span::minutes(5);

/// Activity this recent means that a notification will find someone.
const AT_THE_DESK: Span = Span::minutes(1);

/// How long before a reminder its wording may be prepared.
const PREPARE_WITHIN: Span = Span::minutes(15);

/// A micro-break is skipped this near a reminder.
const MICROBREAK_MARGIN: Span = Span::minutes(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Notification {
    Reminder(Reminder),
    Microbreak(Microbreak),
    BreakOver,
}

impl Timer {
    /// The next reminder, if the user is there and it is near enough to prepare its wording.
    pub fn find_upcoming_reminder(&self, settings: &Settings) -> Option<Reminder> {
        let situation = self.get_situation(settings);
        situation.scope_start.filter(|_| situation.is_user_present())?;
        let wait = self.schedule.find_next_due(&situation, &self.delivery)? - self.clock.now;
        (wait <= PREPARE_WITHIN)
            .then(|| self.schedule.build_reminder(wait, &situation))
            .filter(|it| !it.enough)
    }

    /// The reminder that the streak would give after this much more work.
    pub fn build_reminder(&self, wait: Span, settings: &Settings) -> Reminder {
        self.schedule.build_reminder(wait, &self.get_situation(settings))
    }

    /// Whether [`Self::take_notification`] has one.
    pub fn has_due_notification(&self, settings: &Settings) -> bool {
        let situation = self.get_situation(settings);
        let now = situation.now.tick;
        if let Some(announcement) = situation.announcement {
            let may_be_back = situation.pause.end < now;
            let is_over = announcement.needs_end_notification(situation.pause.start, now);
            return settings.notify != Notify::Never && is_over && !may_be_back;
        }
        let time = match self.schedule.find_overdue(&situation, &self.delivery) {
            // Someone in a call was not looking at the agent's screen, so there is no reason to wait for it.
            Some(due) if due <= self.activity.last_call() => Some(due),
            Some(due) => Some(due + SCREEN_TIMEOUT),
            None => self.delivery.get_notification_time().filter(|_| situation.allows_reminder()),
        };
        time.is_some_and(|time| time <= now) && self.can_notify(&situation)
    }

    /// The notification of a reminder, or of the end of a break, to send now. It counts as sent.
    pub fn take_notification(&mut self, settings: &Settings) -> Option<Notification> {
        if !self.has_due_notification(settings) {
            return None;
        }
        if self.set_break_end_notified(true) {
            return Some(Notification::BreakOver);
        }
        let reminder = self.give_reminder(&self.get_situation(settings));
        self.delivery.note_notified(self.clock.now);
        Some(Notification::Reminder(reminder))
    }

    /// Undoes [`Self::take_notification`], so that it is tried again, or in another way.
    pub fn return_notification(&mut self) {
        if !self.set_break_end_notified(false) {
            self.delivery.note_notification_failed(self.clock.now);
        }
    }

    /// What to send to the desktop that `poll` has read. With `is_terminal_first`, the agent's terminal is left to send
    /// all but a micro-break.
    pub fn take_desktop_notification(
        &mut self,
        poll: &Poll,
        is_terminal_first: bool,
        settings: &Settings,
    ) -> Option<Notification> {
        let situation = self.get_situation(settings);
        // The end of a break is for someone who is away, and may well have locked the screen.
        let is_reachable =
            self.has_read_desktop(poll) && (!poll.screen_locked || situation.announcement.is_some());
        let notification =
            (is_reachable && !is_terminal_first).then(|| self.take_notification(settings)).flatten();
        let has_waited = self
            .find_due_microbreak(&situation)
            .is_some_and(|due| situation.now.tick - due >= SCREEN_TIMEOUT);
        let is_microbreak_ready = has_waited && is_reachable && self.can_notify(&situation);
        notification.or_else(|| {
            is_microbreak_ready.then(|| Notification::Microbreak(self.give_microbreak(Span::ZERO)))
        })
    }

    /// The micro-break that is counting down, and the time that is left of it.
    pub fn get_microbreak_countdown(&self) -> Option<(Microbreak, Span)> {
        self.microbreaks.get_countdown(self.clock.now)
    }

    pub(super) fn take_microbreak_for_prompt(&mut self, settings: &Settings) -> Option<Microbreak> {
        self.find_due_microbreak(&self.get_situation(settings))?;
        Some(self.give_microbreak(Span(settings.microbreak_seconds.into())))
    }

    /// The reminder for the agent's screen, if there is one and this is a good moment.
    pub(super) fn take_screen_reminder(
        &mut self,
        good_moment: bool,
        settings: &Settings,
    ) -> Option<Reminder> {
        let (situation, now) = (self.get_situation(settings), self.clock.now);
        self.delivery.note_screen_chance(now);
        self.find_wait_for_screen(&situation).filter(|_| good_moment)?;
        let reminder = self.give_reminder(&situation);
        self.delivery.note_shown_on_screen(now);
        Some(reminder)
    }

    /// A reminder that missed its moment on the screen goes out at the next typed prompt.
    pub(super) fn has_missed_screen(&self, settings: &Settings) -> bool {
        let since = self.find_wait_for_screen(&self.get_situation(settings));
        since.is_some_and(|since| self.delivery.has_missed_screen(since))
    }

    /// Gives the reminder that is due. If none is, it repeats the last one.
    pub(super) fn give_reminder(&mut self, situation: &Situation) -> Reminder {
        let Some(due) = self.schedule.find_overdue(situation, &self.delivery) else {
            return self.schedule.repeat_reminder(situation);
        };
        let now = situation.now.tick;
        let notify_at = if situation.settings.notify == Notify::Always { now } else { due + SCREEN_TIMEOUT };
        self.schedule.note_reminder(situation);
        self.delivery.give(notify_at, now - situation.get_streak_length(), now);
        self.pending_events.push(TimerEvent::Reminder);
        self.record_reminder(now, situation)
    }

    pub(super) fn record_reminder(&mut self, at: Tick, situation: &Situation) -> Reminder {
        self.pending_history.push(Record::new(
            RecordKind::Reminder,
            situation.now.to_wall(at).unix,
            Span::ZERO,
        ));
        self.schedule.count_reminder(situation)
    }

    /// Since when a reminder has been waiting for the agent's screen.
    fn find_wait_for_screen(&self, situation: &Situation) -> Option<Tick> {
        let unshown = self.delivery.get_unshown_since().filter(|_| situation.allows_reminder());
        self.schedule.find_overdue(situation, &self.delivery).or(unshown)
    }

    fn can_notify(&self, situation: &Situation) -> bool {
        let may_be_there = !situation.pause.on_desktop || situation.get_idle_time() <= AT_THE_DESK;
        situation.settings.notify != Notify::Never
            && may_be_there
            && !self.activity.may_be_in_call(self.clock.now)
    }

    /// Returns whether a break is announced.
    fn set_break_end_notified(&mut self, is_notified: bool) -> bool {
        let Some(announcement) = self.announcement.get() else { return false };
        self.announcement.set(Some(Announcement { is_notified, ..announcement }), self.clock.now);
        true
    }

    /// Since when a micro-break has been due. One that falls at a bad time is skipped here.
    fn find_due_microbreak(&mut self, situation: &Situation) -> Option<Tick> {
        let now = situation.now.tick;
        let due = self.microbreaks.find_next_due(situation).filter(|due| *due <= now)?;
        let last_reminder = self.delivery.get_shown_interval().map(|shown| now - shown.end);
        let next_reminder = self.schedule.find_next_due(situation, &self.delivery).map(|next| next - now);
        let is_near_reminder =
            last_reminder.into_iter().chain(next_reminder).any(|it| it <= MICROBREAK_MARGIN);
        let is_snoozed = self.schedule.get_snooze_end(now).is_some();
        if is_near_reminder || is_snoozed || self.is_in_call() || !situation.allows_reminder() {
            self.microbreaks.skip(now);
            return None;
        }
        Some(due)
    }

    fn give_microbreak(&mut self, countdown: Span) -> Microbreak {
        self.pending_events.push(TimerEvent::Microbreak);
        self.microbreaks.give(countdown, self.clock.now)
    }
}
