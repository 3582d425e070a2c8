//! Codex: its events and its output.

pub(super) mod setup;
mod transcript;

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::markup::Markup;
use super::payload::{Payload, Text, opening, text};
use super::{Client, HookCall, Surface, terminal};
use crate::phrases;
use crate::rules::event::{Event, EventKind, Prompt, Sender, Stop};

pub static CLIENT: Client = Client {
    id: "codex",
    name: "Codex",
    programs: &["codex"],
    default_directory: ".codex",
    folder_variable: ("CODEX_HOME", None),
    has_slash_commands: false,
    can_notify: false,
    is_calling: |payload| payload.has("turn_id") && !payload.has("cursor_version"),
    read,
    highlight: terminal::highlighted,
    // It fails a hook for any other field.
    write: |reply| reply.in_common_form("UserPromptSubmit").to_string(),
    registration: setup::REGISTRATION,
};

const MARKUP: Markup = Markup {
    notes: &["<in-app-browser-context", "<environment_context"],
    composed: &[
        ("<heartbeat", Sender::Wakeup),
        ("<codex_delegation", Sender::Wakeup),
        ("<codex_internal_context", Sender::Notice),
        ("<subagent_notification", Sender::Notice),
        ("<hook_prompt", Sender::Notice),
    ],
};

#[derive(Deserialize)]
struct Wire {
    hook_event_name: Text,
    session_id: Text,
    turn_id: Text,
    transcript_path: Option<Text>,
    tool_name: Option<Text>,
}

fn read(payload: &Payload) -> Result<Option<HookCall>> {
    let wire: Wire = payload.fields()?;
    let Some(transcript) = wire.transcript_path.as_ref().map(|path| Path::new(&path.0)) else {
        return Ok(None);
    };
    let (name, prompt) = (wire.hook_event_name.0.as_str(), &payload.whole("prompt")?);
    let began = transcript::first_surface(transcript);
    // A thread can be resumed from anywhere, so this turn's trigger outranks where it began. Tool events
    // are many and show nothing, so they skip the search unless it decides whether they count.
    let needs_trigger = name != "PostToolUse" || began == Surface::Nobody;
    let trigger =
        needs_trigger.then(|| transcript::trigger(transcript, &wire.turn_id.0)).flatten().unwrap_or_default();
    let before_goal = (trigger == "goal").then(|| transcript::trigger_before_goal(transcript)).flatten();
    let screen_hidden = match (before_goal.as_ref().unwrap_or(&trigger).as_str(), began) {
        ("user", _) => false,
        ("composer", _) => true,
        (_, Surface::Nobody) => return Ok(None),
        (_, began) => began == Surface::Hidden,
    };
    let typed = request(MARKUP.typed(prompt));
    let kind = match (name, text(&wire.tool_name)) {
        _ if payload.has("agent_id") => EventKind::Other,
        ("UserPromptSubmit", _) => EventKind::Prompt(Prompt {
            opening: opening(typed),
            sender: Some(sender(prompt, &trigger)),
            // A goal's turns have no prompt of their own.
            mid_turn: trigger == "goal",
            ..Prompt::default()
        }),
        ("PostToolUse", "request_user_input") => EventKind::Answer,
        ("PostToolUse", _) => EventKind::ToolUse,
        ("Interrupt", _) => EventKind::Interrupt,
        // `/goal` starts turn after turn with no prompt.
        ("Stop", _) => EventKind::Stop(Stop { may_continue: true, ..Stop::default() }),
        _ => EventKind::Other,
    };
    let meaning = phrases::read(typed, |_| true);
    let event = Event { session: wire.session_id.0, turn: Some(wire.turn_id.0), kind, screen_hidden };
    Ok(Some(HookCall { event, meaning, agent_reads_answer: false }))
}

fn sender(prompt: &str, trigger: &str) -> Sender {
    let has_automation_head = prompt.starts_with("Automation: ")
        && prompt.lines().nth(1).is_some_and(|line| line.starts_with("Automation ID: "));
    if trigger == "exec" || trigger.starts_with("automation") || has_automation_head {
        return Sender::Wakeup;
    }
    MARKUP.composer(prompt).unwrap_or(Sender::User)
}

/// An editor's notes are Markdown sections, and the typed words are the last.
fn request(prompt: &str) -> &str {
    let last_section = prompt.starts_with('#').then(|| prompt.rsplit_once("## My request")).flatten();
    let typed =
        last_section.and_then(|(_, after)| after.strip_prefix(" for Codex:").or(after.strip_prefix(':')));
    typed.unwrap_or(prompt)
}
