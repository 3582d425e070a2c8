//! GitHub Copilot CLI: its events and its output.

mod setup;

use std::env;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::caller::Caller;
use super::markup::Markup;
use super::payload::{Payload, Text, opening, text};
use super::{Client, HookCall, HookReply, terminal};
use crate::phrases;
use crate::rules::event::Sender::{Notice, User, Wakeup};
use crate::rules::event::{Event, EventKind, Prompt, Stop};

pub static CLIENT: Client = Client {
    id: "copilot",
    name: "Copilot CLI",
    programs: &["copilot"],
    default_directory: ".copilot",
    folder_variable: ("COPILOT_HOME", None),
    has_slash_commands: true,
    can_notify: false,
    is_calling: |payload| {
        payload.has("timestamp") && payload.has("hook_event_name") && env::var_os("COPILOT_CLI").is_some()
    },
    read,
    highlight: terminal::highlighted,
    write,
    registration: setup::REGISTRATION,
};

/// What the skills behind our slash commands say, which also tells them from a user's own.
const COMMAND_SKILL: &str =
    "Unless a note says that break-time's hook has handled this, use the break-time skill.";

const MARKUP: Markup = Markup {
    notes: &["<ide_selection"],
    composed: &[
        ("<system_notification", Notice),
        ("[Message from ", Wakeup),
        ("[Scheduled prompt #", Wakeup),
        // Autopilot goes on by itself.
        ("You have not yet marked the task as complete", Notice),
        ("This is an internal autopilot control message", Notice),
    ],
};

/// What it sends under Claude Code's names for the events.
#[derive(Deserialize)]
struct Wire {
    hook_event_name: Text,
    session_id: Text,
    timestamp: Value,
    tool_name: Option<Text>,
    recoverable: Option<bool>,
}

fn read(payload: &Payload) -> Result<Option<HookCall>> {
    // A subagent has a session of its own, which tells nothing about the user's.
    if payload.has("agent_id") || !is_attended() {
        return Ok(None);
    }
    let wire: Wire = payload.fields()?;
    let prompt = &payload.whole("prompt")?;
    let kind = match (wire.hook_event_name.0.as_str(), text(&wire.tool_name)) {
        ("UserPromptSubmit", _) => EventKind::Prompt(Prompt {
            opening: opening(prompt),
            sender: Some(MARKUP.composer(prompt).unwrap_or(User)),
            stamp: Some(wire.timestamp.to_string()),
            waits_its_turn: true,
            ..Prompt::default()
        }),
        ("PostToolUse", "AskUserQuestion") if !is_answered_by_autopilot(payload) => EventKind::Answer,
        ("PostToolUse", _) => EventKind::ToolUse,
        ("Stop", _) => EventKind::Stop(Stop::default()),
        ("ErrorOccurred", _) if wire.recoverable != Some(true) => {
            EventKind::Stop(Stop { failed: true, ..Stop::default() })
        }
        ("SessionEnd", _) => EventKind::SessionEnd,
        _ => EventKind::Other,
    };
    let typed = MARKUP.typed(prompt);
    let meaning = phrases::read(as_typed(typed).as_deref().unwrap_or(typed), |_| true);
    let event = Event { session: wire.session_id.0, turn: None, kind, screen_hidden: false };
    Ok(Some(HookCall { event, meaning, agent_reads_answer: true }))
}

/// `COPILOT_LOADER_PID` looks like a shorter test, but a plain `copilot --add-dir app` does not set it.
fn is_attended() -> bool {
    Caller::find().is_some_and(|caller| caller.reads_terminal && !caller.has_prompt_option())
}

fn is_answered_by_autopilot(payload: &Payload) -> bool {
    let answer = payload.object("tool_result").and_then(|result| result.whole("text_result_for_llm").ok());
    answer.is_some_and(|answer| answer.starts_with("The user is not available to respond"))
}

/// A slash command arrives with its whole skill around it.
fn as_typed(prompt: &str) -> Option<String> {
    let (name, skill) = prompt.strip_prefix("The user explicitly invoked the \"/")?.split_once('"')?;
    let skill = skill.strip_suffix("</skill-context>")?;
    let arguments = skill.split_once("\nARGUMENTS:").map_or("", |(_, words)| words.trim());
    (name == "break-time" || skill.contains(COMMAND_SKILL)).then(|| format!("/{name} {arguments}"))
}

/// A message is a line of its own, ahead of the one object that is the hook's result.
fn write(reply: &HookReply) -> String {
    let said = reply.to_user.join("\n");
    if reply.answered {
        // It is drawn as Markdown, which would fold a chart's columns.
        let fence = "`".repeat(said.matches('`').count().max(2) + 1);
        return json!({"handled": true, "responseContent": format!("{fence}\n{said}\n{fence}")}).to_string();
    }
    let lines = [
        (!said.is_empty()).then(|| json!({"type": "progress", "message": said})),
        (!reply.to_agent.is_empty()).then(|| json!({"additionalContext": reply.to_agent.join("\n\n")})),
    ];
    lines.iter().flatten().map(Value::to_string).collect::<Vec<_>>().join("\n")
}
