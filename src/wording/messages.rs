//! Answers to commands, and notes for the agent.

use minijinja::context;

use super::render::{Renderer, value};
use crate::language::Form;
use crate::message::Message;
use crate::phrases::End;
use crate::rules::status::Status;
use crate::rules::time::{DAY, MINUTE, Span};
use crate::settings::Problem;
use crate::store::home::{CONFIG, local, shown};
use crate::suggestion::ollama::{self, ModelError};

/// What a note asks the agent to do with its text.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentNote {
    Reminder,
    /// Pass on an answer that the user cannot see.
    Relay,
    /// Carry on: the user has seen the answer.
    Shown,
    Settings,
}

/// Past this many minutes, nobody expects to work through a snooze with no break.
const LONGEST_WORKED_SNOOZE: i64 = 4 * 60;

impl Renderer<'_> {
    pub fn render_status(&self, status: &Status) -> String {
        let context = context! {
            lull => value(status.long_pause),
            since => status.since,
            minutes => status.worked_minutes,
            today => status.today_minutes,
            break_left => status.break_left_minutes,
            open_break => status.is_on_open_break,
            out_of_scope => status.is_out_of_scope,
            in_call => status.in_call,
            next => status.next_reminder_in_minutes,
            reminds => status.next_reminder_in_minutes.is_some(),
            snoozed => status.snoozed_minutes,
            until => status.snoozed_until.map(|end| time_ahead(end, status.snoozed_minutes)),
            quiet => status.quiet_hours,
        };
        self.render("status", context)
    }

    pub fn render_snooze(&self, end: End, status: &Status) -> String {
        let (snoozed, wait) = (status.snoozed_minutes, status.next_reminder_in_minutes);
        let is_worked_through = status.since.is_some() && snoozed <= LONGEST_WORKED_SNOOZE;
        let next = status.next_reminder_at.zip(wait).filter(|_| is_worked_through);
        let overdue = next.zip(status.since).filter(|_| wait == Some(snoozed));
        let context = context! {
            snoozed,
            did => "snooze",
            until => status.snoozed_until.map(|end| time_ahead(end, snoozed)),
            rest_of_day => end == End::REST_OF_THE_DAY,
            next => next.map(|(at, wait)| time_ahead(at, wait)),
            worked_by_then => overdue.map(|((at, _), since)| Span(at - since).whole_minutes()),
        };
        self.render("answer", context)
    }

    pub fn render_help(&self, has_slash_commands: bool) -> String {
        self.render("help", context! { has_slash_commands })
    }

    pub fn render_answer(&self, did: &str) -> String {
        self.render("answer", context! { did, until => "", snoozed => 0 })
    }

    /// An entry whose only placeholder is `{length}`.
    pub fn translate_length(&self, key: &str, minutes: i64) -> String {
        self.translate(key, &[("length", &self.format_minutes(minutes))])
    }

    pub(super) fn format_minutes(&self, minutes: i64) -> String {
        self.settings.language.length(minutes, Form::Long)
    }

    /// The answer to a chat command that failed.
    pub fn render_failure(&self, error: &anyhow::Error) -> String {
        self.render("answer", context! { did => "fail", error => self.render_error(error) })
    }

    /// An error of no known type has been put into words already.
    pub fn render_error(&self, error: &anyhow::Error) -> String {
        match (error.downcast_ref::<Message>(), error.downcast_ref()) {
            (Some(message), _) => message.worded(self.settings.language),
            (_, Some(problem @ (Problem::Syntax { .. } | Problem::Unreadable { .. }))) => {
                let (file, mistake) = (shown(&self.home.path(CONFIG)), self.render_problem(problem));
                self.translate("untouched.broken", &[("file", &file), ("mistake", &mistake)])
            }
            (_, Some(problem)) => self.render_problem(problem),
            (None, None) => format!("{error:#}"),
        }
    }

    pub fn render_agent_note(&self, note: AgentNote, text: &str) -> String {
        self.render("agent", context! { text, note => value(note) })
    }

    /// Why there is no wording from the model, and the fix.
    pub fn render_model_error(&self, cause: &ModelError) -> String {
        let address = ollama::address(self.settings).ok();
        self.render("cause", context! { address, model => &self.settings.model, ..value(cause) })
    }
}

/// With the date, once the time alone could mean either of two days.
pub(super) fn time_ahead(at: i64, minutes_away: i64) -> String {
    local(at).format(if minutes_away * MINUTE < DAY { "%H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
}
