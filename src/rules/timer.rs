//! [`Timer`] holds the parts of the rules, and turns activity and commands into streaks and breaks.

use serde::{Deserialize, Serialize};

use super::activity::{ActivityTracker, DESKTOP_WATCH_TIMEOUT, TERMINAL_WATCH_TIMEOUT};
use super::announcement::Announcement;
use super::delivery::ReminderDelivery;
use super::event::{Poll, TimerCommand, TimerEvent};
use super::id::Salt;
use super::microbreak::MicrobreakTimer;
use super::pause::Pause;
use super::record::{Record, RecordKind};
use super::schedule::ReminderSchedule;
use super::sessions::Sessions;
use super::shared::Register;
use super::situation::Situation;
use super::streak::BreakTimer;
use super::time::{Clock, Interval, Moment, Now, Span, Tick};
use crate::settings::{Notify, Scope, Settings};

/// How long the user must be idle after a reminder before the countdown shows.
const IDLE_BEFORE_COUNTDOWN: Span = Span::minutes(2);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timer {
    pub salt: Salt,
    pub(super) clock: Clock,
    pub now: Moment,
    pub(super) sessions: Sessions,
    pub(super) activity: ActivityTracker,
    pub(super) announcement: Register<Option<Announcement>>,
    pub(super) breaks: BreakTimer,
    pub(super) microbreaks: MicrobreakTimer,
    pub(super) schedule: ReminderSchedule,
    pub(super) delivery: ReminderDelivery,
    /// Whether the last event for a break was its start, and when the last one for an end was.
    has_break_started: bool,
    break_ended_at: Tick,
    /// Records that are not in the history file yet.
    pub pending_history: Vec<Record>,
    #[serde(skip)]
    pub(super) pending_events: Vec<TimerEvent>,
}

/// The break that the user is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Countdown {
    Announced(Span),
    /// Announced, with no end.
    Open,
    /// The user is idle after a reminder, and may only be reading.
    AfterReminder(Span),
}

impl Countdown {
    pub fn get_time_left(self) -> Option<Span> {
        match self {
            Self::Announced(left) | Self::AfterReminder(left) => Some(left),
            Self::Open => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EndedBreak {
    pub length: Span,
    pub restarted_count: bool,
}

impl Timer {
    pub fn new(salt: Salt) -> Self {
        Self { salt, ..Self::default() }
    }

    /// Moves to the present. Every other method acts at this moment.
    pub fn advance(&mut self, now: Moment) {
        self.clock.advance(self.now, now);
        self.now = now;
        self.breaks.expire(self.get_now());
        self.sessions.expire(self.clock.now, now);
    }

    /// Moves stored state to the present, and drops whatever in it the rules could not have produced.
    pub fn resume(&mut self, now: Moment) {
        if !self.clock.is_valid() {
            self.clock = Clock::default();
        }
        self.advance(now);
        let now = self.clock.now;
        self.activity.validate(now);
        self.breaks.validate(self.activity.last_activity());
        self.schedule.validate(now);
        self.delivery.validate(now);
        if self.announcement.get().is_some_and(|announcement| announcement.at > now) {
            self.announcement = Register::default();
        }
    }

    /// Whether `poll` holds the idle time of a trusted desktop.
    pub fn has_read_desktop(&self, poll: &Poll) -> bool {
        poll.desktop_idle.is_some_and(|idle| self.trusts_desktop(idle))
    }

    /// Takes in what the watcher has read.
    pub fn poll(&mut self, poll: &Poll, settings: &Settings) {
        let now = self.clock.now;
        if poll.is_first && self.is_poll_overdue() {
            self.note_watcher(false);
        }
        if let Some(at) = self.activity.find_activity(poll, self.announcement.get().is_some(), now) {
            self.note_activity(at, settings);
        }
        let has_read_desktop = self.has_read_desktop(poll);
        self.activity.note_poll(has_read_desktop, now);
        // With no desktop a pause is judged when it ends, because a later Stop can show that a run filled it.
        if has_read_desktop {
            self.end_streak_at_break(now, settings);
        }
    }

    /// Returns what [`TimerCommand::EndBreak`] has ended.
    pub fn apply(&mut self, command: TimerCommand, settings: &Settings) -> Option<EndedBreak> {
        let now = self.clock.now;
        match command {
            TimerCommand::Snooze(length) => {
                self.schedule.snooze(length, now);
                self.delivery.note_snooze(length > Span::ZERO, now);
                self.pending_history.push(Record::new(RecordKind::Snooze, self.now.unix, length));
            }
            TimerCommand::StartBreak(plan) => {
                // A pause that is a break already stays one.
                self.end_streak_at_break(now, settings);
                self.announcement.set(Some(Announcement { at: now, plan, is_notified: false }), now);
                self.activity.end_input_run();
                self.note_reminder_seen(settings);
            }
            TimerCommand::EndBreak if self.is_on_break(settings) => return Some(self.end_break(settings)),
            TimerCommand::EndBreak => {}
            TimerCommand::Reset => {
                let pause = self.end_streak_at_break(now, settings);
                let records = self.breaks.reset(&pause, self.get_now(), settings);
                self.pending_history.extend(records);
                self.delivery.close();
                self.drop_announcement();
                // The keys that gave this command in a shell must not start the next streak.
                self.activity.note_activity(now);
            }
        }
        None
    }

    /// The events since the last call, each with the length of the streak.
    pub fn take_events(&mut self, settings: &Settings) -> Vec<(TimerEvent, Span)> {
        let situation = self.get_situation(settings);
        let now = situation.now.tick;
        let is_on_break = match situation.announcement {
            // Activity moves the end of a break on, which must not start one again that is over.
            Some(announcement) => {
                announcement.is_running(situation.pause.start, now)
                    && (self.has_break_started || announcement.at >= self.break_ended_at)
            }
            None => self.get_countdown(&situation).is_some(),
        };
        match (std::mem::replace(&mut self.has_break_started, is_on_break), is_on_break) {
            (false, true) => self.pending_events.push(TimerEvent::BreakStart),
            (true, false) => {
                self.break_ended_at = now;
                self.pending_events.push(TimerEvent::BreakEnd);
            }
            _ => {}
        }
        Vec::from_iter(self.pending_events.drain(..).map(|event| (event, situation.get_streak_length())))
    }

    /// Whether a watcher that a hook started should go on.
    pub fn needs_watching(&self, has_desktop: bool, settings: &Settings) -> bool {
        let now = self.clock.now;
        let timeout = if has_desktop { DESKTOP_WATCH_TIMEOUT } else { TERMINAL_WATCH_TIMEOUT };
        let break_end = self.announcement.get().and_then(|it| it.get_end(self.activity.last_activity()));
        let is_needed = now - self.activity.last_agent_activity() <= timeout || break_end >= Some(now);
        settings.sense_input && (is_needed || settings.scope == Scope::All)
    }

    pub fn are_agents_in_use(&self) -> bool {
        self.clock.now - self.activity.last_agent_activity() <= TERMINAL_WATCH_TIMEOUT
    }

    pub fn has_desktop(&self) -> bool {
        self.activity.has_desktop(self.clock.now)
    }

    pub fn trusts_desktop(&self, idle: Span) -> bool {
        self.activity.trusts_desktop(idle, self.clock.now)
    }

    pub fn is_in_call(&self) -> bool {
        self.activity.is_in_call(self.clock.now)
    }

    /// If so, [`Self::note_watcher`] should be told whether a watcher is running.
    pub fn is_poll_overdue(&self) -> bool {
        self.activity.is_poll_overdue(self.clock.now)
    }

    pub fn note_watcher(&mut self, is_running: bool) {
        self.activity.note_watcher(is_running, self.clock.now);
    }

    /// Makes the state smaller. False if nothing is left to forget.
    pub fn forget_oldest_session(&mut self) -> bool {
        self.sessions.forget_oldest()
    }

    /// The streak that history does not hold yet, as far as it has got, if it is in scope.
    pub fn get_open_streak(&self, settings: &Settings) -> Option<Record> {
        self.find_open_streak(&self.measure_present_pause(self.clock.now, settings), settings)
    }

    pub(super) fn get_now(&self) -> Now {
        Now { tick: self.clock.now, wall: self.now }
    }

    pub(super) fn get_situation<'a>(&self, settings: &'a Settings) -> Situation<'a> {
        let pause = self.measure_present_pause(self.clock.now, settings);
        let streak = self.breaks.streak().filter(|_| !pause.is_break(settings));
        let ended_streaks = self.breaks.recent_streaks().iter().copied();
        Situation {
            settings,
            now: self.get_now(),
            pause,
            streak_start: streak.map(|streak| streak.start),
            scope_start: streak.and_then(|streak| streak.get_scope_start(settings)),
            long_pause: streak.and_then(|streak| streak.long_pause),
            streaks: ended_streaks.chain(self.find_open_streak(&pause, settings)).collect(),
            announcement: self.announcement.get(),
            // In a call the user is active, but looks at the agent's screen only if they type there.
            last_seen: if self.is_in_call() { self.activity.last_prompt() } else { pause.start },
        }
    }

    pub(super) fn get_countdown(&self, situation: &Situation) -> Option<Countdown> {
        let (now, pause) = (situation.now.tick, situation.pause);
        if let Some(announcement) = situation.announcement {
            let countdown = announcement
                .get_end(pause.start)
                .map_or(Countdown::Open, |end| Countdown::Announced(end - now));
            let is_shown =
                announcement.is_running(pause.start, now) && announcement.has_user_left(pause.start, now);
            return is_shown.then_some(countdown);
        }
        let reminded_at = pause.reminded.filter(|_| pause.on_desktop)?.start;
        // Someone who has put the break off, or has just come back from it, is only reading.
        let is_answered = self.breaks.streak().is_some_and(|streak| streak.start > reminded_at)
            || self.schedule.get_snooze_end(now).is_some();
        let is_idle = pause.length.min(now - reminded_at) >= IDLE_BEFORE_COUNTDOWN;
        let left = Span::minutes(situation.settings.break_minutes) - situation.get_idle_time();
        (is_idle && !is_answered && left > Span::ZERO).then_some(Countdown::AfterReminder(left))
    }

    /// Whether there is a break for the user to end, if only by saying that they are back from it.
    pub(super) fn is_on_break(&self, settings: &Settings) -> bool {
        let situation = self.get_situation(settings);
        let has_followed_reminder = situation.pause.reminded.is_some() && situation.pause.is_break(settings);
        situation.announcement.is_some()
            || has_followed_reminder
            || self.get_countdown(&situation).is_some()
            || self.breaks.streak().is_some_and(|streak| streak.welcome.is_some())
    }

    pub(super) fn note_prompt(&mut self, settings: &Settings) {
        self.note_activity(self.clock.now, settings);
        self.activity.note_prompt(self.clock.now);
        self.note_agent_activity(settings);
    }

    pub(super) fn note_agent_activity(&mut self, settings: &Settings) {
        let now = self.clock.now;
        self.activity.note_agent_activity(now);
        if !self.measure_present_pause(now, settings).is_break(settings) {
            self.breaks.note_agent_activity(now);
        }
    }

    pub(super) fn note_reminder_seen(&mut self, settings: &Settings) {
        if settings.notify != Notify::Always {
            self.delivery.note_seen();
        }
    }

    pub(super) fn drop_announcement(&mut self) {
        if self.announcement.get().is_some() {
            self.announcement.set(None, self.clock.now);
        }
    }

    /// The time of `interval` as a pause, with all that decides whether it is a break. `at` is when it is judged.
    pub(super) fn measure_pause(&self, interval: Interval, at: Tick) -> Pause {
        let announced_at = self.announcement.get().map(|announcement| announcement.at);
        Pause {
            start: interval.start,
            end: interval.end,
            length: interval.length(),
            on_desktop: self.activity.has_desktop(at),
            is_observed: self.activity.is_pause_observed(at) || announced_at.is_some(),
            announced_at,
            reminded: self
                .delivery
                .get_shown_interval()
                .filter(|it| Pause::follows_reminder(interval.start, *it)),
            longest_earlier: self.breaks.streak().map_or(Span::ZERO, |streak| streak.longest_pause),
        }
    }

    /// The pause from the last activity, if more came at `at`.
    fn measure_present_pause(&self, at: Tick, settings: &Settings) -> Pause {
        let interval =
            Interval { start: self.activity.last_activity(), end: self.activity.find_pause_end(at) };
        let pause = self.measure_pause(interval, at);
        if pause.on_desktop || pause.announced_at.is_some() {
            return pause;
        }
        let run_end = self.sessions.focused_run_until(pause.end, Span::minutes(settings.idle_gap_minutes));
        let watched_run = (run_end.min(pause.end) - pause.start).max(Span::ZERO);
        Pause { length: pause.length - watched_run.half(), ..pause }
    }

    fn find_open_streak(&self, pause: &Pause, settings: &Settings) -> Option<Record> {
        let streak = self.breaks.streak().filter(|streak| streak.get_scope_start(settings).is_some())?;
        let end = if pause.is_break(settings) { pause.start } else { self.clock.now };
        Some(Record::from_streak(Interval { start: streak.start, end }, self.get_now()))
    }

    /// Ends the streak if the pause up to `at` is a break, and returns that pause.
    fn end_streak_at_break(&mut self, at: Tick, settings: &Settings) -> Pause {
        let pause = self.measure_present_pause(at, settings);
        if pause.is_break(settings) {
            let records = self.breaks.end_streak(&pause, self.get_now(), settings);
            self.pending_history.extend(records);
            self.delivery.close();
        }
        pause
    }

    /// Ends the pause, and returns it. The streak goes on, unless that pause was a break.
    fn note_activity(&mut self, at: Tick, settings: &Settings) -> Pause {
        let pause = self.end_streak_at_break(at, settings);
        self.breaks.resume(&pause, self.activity.last_agent_activity(), settings);
        if pause.is_break(settings) || self.announcement.get().is_some_and(|it| it.is_dropped_by_activity(at))
        {
            self.drop_announcement();
        }
        self.activity.note_activity(at);
        self.sessions.pause_ended();
        pause
    }

    /// The user says that they are back, which is activity even if they say it in a shell.
    fn end_break(&mut self, settings: &Settings) -> EndedBreak {
        let pause = self.note_activity(self.clock.now, settings);
        self.drop_announcement();
        match self.breaks.take_welcome() {
            Some(welcome) => EndedBreak { length: welcome.away, restarted_count: true },
            None => {
                EndedBreak { length: pause.get_time_away(), restarted_count: pause.is_taken_break(settings) }
            }
        }
    }
}
