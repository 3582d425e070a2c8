//! One step: from an event to what the hook should do about it.

use super::event::{BreakPlan, Event, EventKind, Intent, Prompt, PromptContext, Sender, Stop, TimerCommand};
use super::microbreak::Microbreak;
use super::schedule::Reminder;
use super::sessions::Turn;
use super::streak::Welcome;
use super::timer::{EndedBreak, Timer};
use crate::settings::{Delivery, Settings};

#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub response: Option<Response>,
    /// The event is a prompt that the user has just typed.
    pub typed: bool,
    /// It is their first since a planned break.
    pub welcome: Option<Welcome>,
    /// What [`TimerCommand::EndBreak`] ended. `None` after that command means that no break was running.
    pub ended_break: Option<EndedBreak>,
    pub microbreak: Option<Microbreak>,
}

#[derive(Debug, PartialEq)]
pub enum Response {
    Remind {
        reminder: Reminder,
        through_agent: bool,
    },
    /// The command has been applied. Through the agent, its prompt goes on; otherwise the hook answers it.
    Answer {
        through_agent: bool,
    },
    /// The user said that they are leaving. This break has been announced, and the prompt goes on.
    ConfirmBreak(BreakPlan),
}

impl Timer {
    /// Applies an event at the moment of the last [`Timer::advance`].
    ///
    /// `intent` is asked only about a prompt of the user's.
    pub fn step(
        &mut self,
        event: &Event,
        intent: impl FnOnce(PromptContext) -> Intent,
        settings: &Settings,
    ) -> Outcome {
        let (salt, now) = (self.salt, self.clock.now);
        let turn = Turn {
            session: salt.id(&[&event.session]),
            id: event.turn.as_deref().map(|turn| salt.id(&[turn])),
        };
        let mut outcome = Outcome::default();
        // The session comes before the activity, because what it shows of a run changes the length of a pause.
        match &event.kind {
            EventKind::Prompt(prompt) => match self.sessions.sender(turn, prompt, salt, now, self.now) {
                None => return outcome,
                Some(Sender::User) => {
                    outcome = self.handle_user_prompt(turn, prompt, intent, event, settings)
                }
                Some(Sender::Notice) => self.sessions.prompted(turn, true, now),
                Some(Sender::Wakeup) => {
                    self.sessions.prompted(turn, true, now);
                    self.sessions.left_by_user(turn);
                }
            },
            EventKind::Answer => {
                self.sessions.working(turn, now);
                self.sessions.note_event(turn, now);
                self.note_prompt(settings);
                self.sessions.taken_by_user(turn);
                self.sessions.focus(turn);
            }
            EventKind::Interrupt => {
                self.sessions.stopped(turn, &Stop::default(), salt, now);
                self.note_prompt(settings);
            }
            EventKind::Stop(stop) => {
                self.sessions.stopped(turn, stop, salt, now);
                if self.sessions.is_focused(turn) {
                    let good_moment = self.get_situation(settings).is_user_present()
                        && !stop.failed
                        && !is_through_agent(event, settings);
                    outcome.response = self.remind(good_moment, false, settings);
                }
            }
            EventKind::ToolUse => self.sessions.working(turn, now),
            EventKind::ComputerUse => {
                self.sessions.working(turn, now);
                self.activity.note_computer_use(now);
            }
            EventKind::Scheduled(wakeup) => {
                self.sessions.working(turn, now);
                self.sessions.wakeups(turn).add(wakeup, salt);
            }
            EventKind::SessionEnd => self.sessions.ended(turn, now),
            EventKind::Other => {}
        }
        if self.sessions.note_event(turn, now) {
            self.note_agent_activity(settings);
        }
        outcome
    }

    fn handle_user_prompt(
        &mut self,
        turn: Turn,
        prompt: &Prompt,
        intent: impl FnOnce(PromptContext) -> Intent,
        event: &Event,
        settings: &Settings,
    ) -> Outcome {
        let now = self.clock.now;
        // A prompt that comes as the session stops was queued earlier, or sent by another hook.
        let typed = !self.sessions.has_just_stopped(turn, now);
        let may_be_reply = typed && self.delivery.awaits_reply(self.activity.last_prompt(), now);
        let intent = intent(PromptContext { may_be_reply, is_on_break: self.is_on_break(settings) });
        let mid_turn = self.sessions.is_mid_turn(turn);
        if mid_turn {
            self.sessions.note_event(turn, now);
        }
        let mut outcome = Outcome { typed, ..Outcome::default() };
        // The prompt itself would end the break, and leave this command nothing to report.
        let is_break_end = intent == Intent::Command(Some(TimerCommand::EndBreak));
        if is_break_end {
            outcome.ended_break = self.apply(TimerCommand::EndBreak, settings);
        }
        if typed {
            self.note_prompt(settings);
            self.sessions.focus(turn);
        }

        // Stopping a prompt that was typed mid-turn would stop the running turn with it.
        let may_be_mid_turn = mid_turn || !prompt.waits_its_turn && self.sessions.may_be_mid_turn(turn, now);
        let must_pass = !prompt.side_command && (event.screen_hidden || may_be_mid_turn);
        if !prompt.side_command {
            self.sessions.prompted(turn, must_pass || !matches!(intent, Intent::Command(_)), now);
            self.sessions.taken_by_user(turn);
        }
        outcome.response = match intent {
            Intent::Leaving(plan) => {
                self.apply(TimerCommand::StartBreak(plan), settings);
                Some(Response::ConfirmBreak(plan))
            }
            Intent::Command(command) => {
                if let Some(command) = command.filter(|_| !is_break_end) {
                    self.apply(command, settings);
                }
                self.remind(false, false, settings);
                Some(Response::Answer { through_agent: must_pass })
            }
            Intent::Work => {
                let through_agent = is_through_agent(event, settings);
                let good_moment = typed && (through_agent || self.has_missed_screen(settings));
                outcome.microbreak = typed.then(|| self.take_microbreak_for_prompt(settings)).flatten();
                self.remind(good_moment, through_agent, settings)
            }
        };
        if typed {
            self.note_reminder_seen(settings);
            outcome.welcome = self.breaks.take_welcome();
        }
        outcome
    }

    fn remind(&mut self, good_moment: bool, through_agent: bool, settings: &Settings) -> Option<Response> {
        Some(Response::Remind { reminder: self.take_screen_reminder(good_moment, settings)?, through_agent })
    }
}

fn is_through_agent(event: &Event, settings: &Settings) -> bool {
    settings.delivery == Delivery::Agent || settings.delivery == Delivery::Auto && event.screen_hidden
}
