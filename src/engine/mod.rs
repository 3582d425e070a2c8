//! Lock, step, save and start what runs in the background: once, for the hook, the watcher and the rest.
//! Nothing comes out of here that was not saved, or it would be shown again at every turn.

mod banner;

use std::time::Duration;

use anyhow::Result;

use crate::background::login::Login;
use crate::background::{self, event_command, watcher};
use crate::clients::Client;
use crate::rules::Timer;
use crate::rules::event::{Event, EventKind, Intent, Poll, PromptContext, Stop, TimerCommand};
use crate::rules::occasion::Occasion;
use crate::rules::reminding::Notification;
use crate::rules::schedule::Reminder;
use crate::rules::step::{Outcome, Response};
use crate::rules::time::Span;
use crate::rules::timer::EndedBreak;
use crate::settings::{Problem, Settings};
use crate::store::home::Home;
use crate::store::log;
use crate::store::state::{self, HOOK_TIMEOUT, SHELL_TIMEOUT, State};
use crate::suggestion::draft;
pub use banner::BannerUpdate;

/// The worker gets one try for each reminder, and another only if that is put off until the first is stale.
const RETRY_WORKER_AFTER: Span = Span::minutes(20);

/// macOS drops the watcher's notifications until the user allows them, so there the agent's terminal goes first.
const TERMINAL_GOES_FIRST: bool = cfg!(target_os = "macos");

pub struct Engine<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
}

/// What an event settled under the lock, to be put into words after it.
pub struct Stepped {
    pub outcome: Outcome,
    /// For the client to pass to its terminal.
    pub notification: Option<Notification>,
    /// Mistakes in the settings that the user has not been told of yet.
    pub new_problems: Vec<Problem>,
}

pub struct Polled {
    /// False once further polls could change nothing.
    pub watching: bool,
    /// The user may be typing in an agent's terminal that this login's desktop does not see.
    pub needs_terminals: bool,
    pub notification: Option<Notification>,
}

impl Engine<'_> {
    /// Returns the timer as the event left it, too. For `intent`, see [`Timer::step`].
    pub fn event(
        &self,
        client: &Client,
        event: &Event,
        intent: impl FnOnce(PromptContext) -> Intent,
        problems: Vec<Problem>,
    ) -> Result<(Stepped, Timer)> {
        let (stepped, timer) = self.run(HOOK_TIMEOUT, |state| {
            self.check_watcher(&mut state.timer);
            state.last_call.insert(client.id.into(), state.timer.now.unix);
            let outcome = state.timer.step(event, intent, self.settings);
            let is_shown = matches!(event.kind, EventKind::Stop(Stop { failed: false, .. }))
                || matches!(outcome.response, Some(Response::Remind { .. }));
            let can_notify = client.can_notify() && !event.screen_hidden && is_shown;
            Stepped {
                notification: can_notify.then(|| self.terminal_notification(&mut state.timer)).flatten(),
                new_problems: if outcome.typed { new_problems(state, problems) } else { Vec::new() },
                outcome,
            }
        })?;
        if timer.needs_watching(false, self.settings) && self.home.test_clock.is_none() {
            self.log_fault(watcher::start(self.home, &Login::of_this_process()));
        }
        Ok((stepped, timer))
    }

    /// The watcher's step, which needs no event.
    pub fn poll(&self, poll: &Poll, has_desktop: bool) -> Result<Polled> {
        if !self.settings.sense_input {
            return Ok(Polled { watching: false, needs_terminals: false, notification: None });
        }
        self.update(SHELL_TIMEOUT, |state| {
            let (timer, settings) = (&mut state.timer, self.settings);
            timer.poll(poll, settings);
            let is_terminal_first = TERMINAL_GOES_FIRST && !state.banner.wants_notification;
            let is_users_desktop = timer.has_read_desktop(poll);
            Polled {
                notification: timer.take_desktop_notification(poll, is_terminal_first, settings),
                watching: timer.needs_watching(has_desktop, settings),
                needs_terminals: !is_users_desktop && (timer.are_agents_in_use() || !has_desktop),
            }
        })
    }

    /// A command from a shell. It is no activity, since a script or an agent may have run it.
    pub fn apply(&self, command: TimerCommand) -> Result<(Option<EndedBreak>, Timer)> {
        self.run(SHELL_TIMEOUT, |state| state.timer.apply(command, self.settings))
    }

    /// A notification could not be sent, so it may be tried again, or in another way.
    pub fn return_notification(&self) -> Result<()> {
        self.update(HOOK_TIMEOUT, |state| state.timer.return_notification())
    }

    /// A link's step, which takes in what the other machine has sent.
    pub fn merge<T>(&self, merge: impl FnOnce(&mut Timer) -> T) -> Result<(T, Timer)> {
        self.run(SHELL_TIMEOUT, |state| merge(&mut state.timer))
    }

    pub fn create_state(&self) -> Result<()> {
        self.update(SHELL_TIMEOUT, |_| ())
    }

    /// A prompt can come before the watcher's next poll, after the machine has slept or the user has been away. On the
    /// test clock no watcher runs, and the polls are all that there is to go by.
    fn check_watcher(&self, timer: &mut Timer) {
        if timer.is_poll_overdue() && self.home.test_clock.is_none() {
            timer.note_watcher(watcher::is_running(self.home));
        }
    }

    fn terminal_notification(&self, timer: &mut Timer) -> Option<Notification> {
        terminal_notifies(timer).then(|| timer.take_notification(self.settings)).flatten()
    }

    fn update<T>(&self, timeout: Duration, step: impl FnOnce(&mut State) -> T) -> Result<T> {
        Ok(self.run(timeout, step)?.0)
    }

    /// Returns the timer as `step` left it, too.
    fn run<T>(&self, timeout: Duration, step: impl FnOnce(&mut State) -> T) -> Result<(T, Timer)> {
        let ((result, events, to_prepare, banner_changed), state) =
            state::update(self.home, self.settings.history, timeout, |state| {
                let banner_before = state.timer.get_banner_snapshot(self.settings);
                let result = step(state);
                let events = state.timer.take_events(self.settings);
                (result, events, self.claim_worker(state), self.note_banner(state, banner_before))
            })?;
        if banner_changed {
            self.log_fault(self.tell_sessions(&state));
        }
        for (event, worked) in events.into_iter().filter(|_| !self.settings.on_event.is_empty()) {
            self.log_fault(event_command::start(self.home, event, worked));
        }
        if let Some(reminder) = to_prepare {
            self.log_fault(background::start_worker(self.home, &reminder));
        }
        Ok((result, state.timer))
    }

    /// What fails after the step is saved is no reason to lose its result.
    fn log_fault(&self, done: Result<()>) {
        if let Err(error) = done {
            log::write(self.home, &format!("fault: {error:#}"));
        }
    }

    /// The reminder to start a worker for, if one is near and none has been started for it.
    fn claim_worker(&self, state: &mut State) -> Option<Reminder> {
        let (settings, now) = (self.settings, state.timer.now);
        if settings.model.is_empty() && settings.location().is_none() {
            return None;
        }
        let reminder = state.timer.find_upcoming_reminder(settings)?;
        let draft = draft::made_for(&Occasion::new(reminder.clone(), None, settings), settings);
        let job = state.timer.salt.id(&[&draft, &format!("{:?}", settings.location())]);
        if state.prepared.is_some_and(|(last_job, at)| last_job == job && now.since(at) < RETRY_WORKER_AFTER)
        {
            return None;
        }
        state.prepared = Some((job, now.unix));
        Some(reminder)
    }
}

fn terminal_notifies(timer: &Timer) -> bool {
    TERMINAL_GOES_FIRST || !timer.has_desktop()
}

/// Each mistake is told once, and again only if it is fixed and comes back.
fn new_problems(state: &mut State, mut problems: Vec<Problem>) -> Vec<Problem> {
    let id = |problem: &Problem| state.timer.salt.id(&[&format!("{problem:?}")]);
    let told = std::mem::replace(&mut state.told, problems.iter().map(id).collect());
    problems.retain(|problem| !told.contains(&id(problem)));
    problems
}
