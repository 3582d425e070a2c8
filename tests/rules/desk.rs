//! A user's desk on simulated time. Times are minutes after 09:00 on a Monday.

use std::collections::HashMap;
use std::ops::Range;

use break_time::rules::Timer;
use break_time::rules::banner::Banner;
use break_time::rules::days::{self, Totals};
use break_time::rules::event::{
    BreakPlan, Event, EventKind, Intent, Poll, Prompt, PromptContext, Sender, Stop, TimerCommand, TimerEvent,
    Wakeup,
};
use break_time::rules::reminding::Notification;
use break_time::rules::schedule::Reminder;
use break_time::rules::status::Status;
use break_time::rules::step::{Outcome, Response};
use break_time::rules::time::{DAY, Moment, Span};
use break_time::settings::Settings;
use break_time::settings::file::Loaded;

pub const NINE: i64 = 1_799_053_200;

#[derive(Clone, Default)]
pub struct Desk {
    pub timer: Timer,
    pub settings: Settings,
    /// On the agent's screen.
    pub reminders: Vec<Reminder>,
    /// Each with its minute.
    pub notifications: Vec<(f64, Notification)>,
    /// The minutes away that each welcome gave.
    pub welcomes: Vec<i64>,
    /// The minute of each micro-break on the screen.
    pub microbreaks: Vec<f64>,
    /// What `on_event` would be run for, each with its minute.
    pub events: Vec<(f64, TimerEvent)>,
    /// What the last prompt was told.
    pub prompt_context: PromptContext,
    /// What this desk's clock is ahead by.
    pub clock_offset: i64,
    pub screen_hidden: bool,
    pub no_turn_ids: bool,
    /// What each poll reads from here on.
    pub call_count: Option<u32>,
    pub screen_locked: bool,
    session: &'static str,
    turns: HashMap<&'static str, u32>,
    last_key: f64,
}

impl Desk {
    pub fn with(config: &str) -> Self {
        let Loaded { settings, problems } = Loaded::parse(config);
        assert_eq!(problems, []);
        let mut desk = Self { settings, session: "main", call_count: Some(0), ..Self::default() };
        desk.at(-9999).last_key = -9999.0;
        desk
    }

    pub fn new() -> Self {
        Self::with("")
    }

    pub fn at(&mut self, minute: impl Into<f64>) -> &mut Self {
        self.timer.advance(at_offset(NINE + self.clock_offset + (minute.into() * 60.0).round() as i64, 0));
        self
    }

    /// Time passes with no poll.
    pub fn after(&mut self, minutes: impl Into<f64>) -> &mut Self {
        self.at(self.minute() + minutes.into())
    }

    pub fn minute(&self) -> f64 {
        (self.timer.now.unix - NINE - self.clock_offset) as f64 / 60.0
    }

    /// The session that the events from here on come from.
    pub fn tab(&mut self, session: &'static str) -> &mut Self {
        self.session = session;
        self
    }

    pub fn send(&mut self, kind: EventKind, intent: Intent) -> Outcome {
        let turn = self.turns.get(self.session).filter(|_| !self.no_turn_ids).map(u32::to_string);
        let event = Event { session: self.session.into(), turn, kind, screen_hidden: self.screen_hidden };
        let intent = |context| {
            self.prompt_context = context;
            intent
        };
        let outcome = self.timer.step(&event, intent, &self.settings);
        if let Some(Response::Remind { reminder, .. }) = &outcome.response {
            self.reminders.push(reminder.clone());
        }
        if outcome.typed {
            self.last_key = self.minute();
        }
        self.welcomes.extend(outcome.welcome.map(|welcome| welcome.away.whole_minutes()));
        self.microbreaks.extend(outcome.microbreak.map(|_| self.minute()));
        self.collect_events();
        outcome
    }

    pub fn collect_events(&mut self) -> &mut Self {
        let minute = self.minute();
        self.events
            .extend(self.timer.take_events(&self.settings).into_iter().map(|(event, _)| (minute, event)));
        self
    }

    pub fn new_turn(&mut self) -> &mut Self {
        *self.turns.entry(self.session).or_default() += 1;
        self
    }

    pub fn submit(&mut self, text: &str, sender: Option<Sender>, intent: Intent) -> Outcome {
        self.send(EventKind::Prompt(Prompt { opening: text.into(), sender, ..Prompt::default() }), intent)
    }

    pub fn says(&mut self, text: &str) -> &mut Self {
        self.new_turn().submit(text, None, Intent::Work);
        self
    }

    pub fn prompt(&mut self) -> &mut Self {
        self.says("fix the test")
    }

    pub fn notice(&mut self) -> &mut Self {
        self.new_turn().submit("a task has finished", Some(Sender::Notice), Intent::Work);
        self
    }

    /// A command in the present turn.
    pub fn chat(&mut self, command: Option<TimerCommand>) -> Option<Response> {
        self.submit("a command", None, Intent::Command(command)).response
    }

    /// A slash command, or a button of the banner.
    pub fn press(&mut self, command: TimerCommand) -> &mut Self {
        let prompt = EventKind::Prompt(Prompt { side_command: true, ..Prompt::default() });
        let response = self.send(prompt, Intent::Command(Some(command))).response;
        assert_eq!(response, Some(Response::Answer { through_agent: false }));
        self
    }

    pub fn announce(&mut self, minutes: u32) -> &mut Self {
        self.press(TimerCommand::StartBreak(BreakPlan::For(Span::minutes(minutes))))
    }

    pub fn event(&mut self, kind: EventKind) -> &mut Self {
        self.send(kind, Intent::Work);
        self
    }

    pub fn stop(&mut self) -> &mut Self {
        self.event(EventKind::Stop(Stop::default()))
    }

    /// A Stop that announces these prompts, each for its minute.
    pub fn stop_with(&mut self, wakeups: &[(Option<&str>, i32)], recurring: bool) -> &mut Self {
        let wakeup = |(text, minute): &(Option<&str>, i32)| Wakeup {
            opening: text.map(String::from),
            fires_at: Some(NINE + i64::from(*minute) * 60),
            recurring,
        };
        self.event(EventKind::Stop(Stop {
            wakeups: Some(wakeups.iter().map(wakeup).collect()),
            ..Stop::default()
        }))
    }

    /// From a shell.
    pub fn snooze(&mut self, minutes: u32) -> &mut Self {
        self.timer.apply(TimerCommand::Snooze(Span::minutes(minutes)), &self.settings);
        self
    }

    /// From a shell.
    pub fn reset(&mut self) -> &mut Self {
        self.timer.apply(TimerCommand::Reset, &self.settings);
        self
    }

    /// One poll of a desktop that has been idle for so many seconds.
    pub fn poll(&mut self, idle: i64) -> &mut Self {
        let (call_count, screen_locked) = (self.call_count, self.screen_locked);
        let poll = Poll { desktop_idle: Some(Span(idle)), call_count, screen_locked, ..Poll::default() };
        self.timer.poll(&poll, &self.settings);
        let (minute, notification) =
            (self.minute(), self.timer.take_desktop_notification(&poll, false, &self.settings));
        self.notifications.extend(notification.map(|it| (minute, it)));
        self.collect_events()
    }

    pub fn poll_terminal(&mut self, idle: i64) -> &mut Self {
        self.timer.poll(&Poll { terminal_idle: Some(Span(idle)), ..Poll::default() }, &self.settings);
        self
    }

    pub fn notify(&mut self) -> &mut Self {
        let minute = self.minute();
        self.notifications.extend(self.timer.take_notification(&self.settings).map(|it| (minute, it)));
        self
    }

    pub fn touch(&mut self) -> &mut Self {
        self.last_key = self.minute();
        self
    }

    /// Time passes at a desktop, with a poll every half minute for as long as the watcher stays.
    fn pass(&mut self, minutes: f64, typing: bool) -> &mut Self {
        let end = self.minute() + minutes;
        while self.minute() < end - 0.001 {
            self.at(end.min(self.minute() + 0.5));
            if typing {
                self.touch();
            }
            if self.is_watched() {
                self.poll(((self.minute() - self.last_key) * 60.0).round() as i64);
            }
        }
        self
    }

    pub fn types(&mut self, minutes: impl Into<f64>) -> &mut Self {
        self.pass(minutes.into(), true)
    }

    pub fn rests(&mut self, minutes: impl Into<f64>) -> &mut Self {
        self.pass(minutes.into(), false)
    }

    /// Hands off the keyboard, with one more process that records and plays.
    pub fn call(&mut self, minutes: impl Into<f64>) -> &mut Self {
        let before = self.call_count;
        self.call_count = before.map(|uses| uses + 1);
        self.rests(minutes).call_count = before;
        self
    }

    /// With no desktop: a prompt every two minutes, each answered in one.
    pub fn work(&mut self, minutes: Range<i32>) -> &mut Self {
        for minute in minutes.step_by(2) {
            self.at(minute).prompt().at(minute + 1).stop();
        }
        self
    }

    /// The same at a desktop, for so many minutes from now.
    pub fn works(&mut self, minutes: u32) -> &mut Self {
        for _ in 0..minutes / 2 {
            self.prompt().types(1).stop().types(1);
        }
        self
    }

    /// The present session calls a tool every minute, while the user types or not.
    pub fn runs(&mut self, minutes: u32, typing: bool) -> &mut Self {
        for _ in 0..minutes {
            self.pass(1.0, typing).event(EventKind::ToolUse);
        }
        self
    }

    pub fn is_watched(&self) -> bool {
        self.timer.needs_watching(true, &self.settings)
    }

    pub fn status(&self) -> Status {
        self.timer.get_status(&self.settings)
    }

    pub fn worked(&self) -> i64 {
        self.status().worked_minutes
    }

    pub fn banner(&self) -> Option<Banner> {
        self.timer.get_banner(&self.settings)
    }

    /// The minute of each reminder on the screen, and the worked minutes that it gave.
    pub fn shown(&self) -> Vec<(i64, i64)> {
        self.reminders
            .iter()
            .map(|reminder| ((reminder.at.unix - NINE - self.clock_offset) / 60, reminder.minutes))
            .collect()
    }

    /// The minute of each notification.
    pub fn notified(&self) -> Vec<f64> {
        self.notifications.iter().map(|notification| notification.0).collect()
    }

    /// The number of each reminder that a notification gave.
    pub fn reminders_notified(&self) -> Vec<u32> {
        let number = |(_, sent): &(f64, Notification)| match sent {
            Notification::Reminder(reminder) => Some(reminder.number),
            Notification::BreakOver | Notification::Microbreak(_) => None,
        };
        self.notifications.iter().filter_map(number).collect()
    }

    pub fn stats(&self) -> Totals {
        let records =
            self.timer.pending_history.iter().copied().chain(self.timer.get_open_streak(&self.settings));
        let nine = NINE + self.clock_offset;
        Totals::of(&days::tally(records.collect(), &[nine - 60, nine + DAY], self.timer.now.unix))
    }
}

pub fn at_offset(unix: i64, offset: i32) -> Moment {
    Moment { unix, offset, offset_change: None }
}

/// A user who has worked at a desktop from minute 0 to this one. The first reminder shows at minute 91.
pub fn at_desktop(config: &str, minutes: u32) -> Desk {
    Desk::with(config).at(0).works(minutes).clone()
}
