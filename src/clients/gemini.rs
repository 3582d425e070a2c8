//! Gemini CLI: its events and its output.

mod setup;

use std::env;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::caller::Caller;
use super::payload::{Payload, Text, opening, text};
use super::{Client, HookCall, HookReply};
use crate::phrases;
use crate::rules::event::{Event, EventKind, Prompt, Sender, Stop};

pub static CLIENT: Client = Client {
    id: "gemini",
    name: "Gemini CLI",
    programs: &["gemini"],
    default_directory: ".gemini",
    folder_variable: ("GEMINI_CLI_HOME", Some(".gemini")),
    has_slash_commands: true,
    can_notify: false,
    is_calling,
    read,
    // It colours the message itself, and would print an escape sequence as text.
    highlight: |line| if line.contains('*') { line.into() } else { format!("**{line}**") },
    write,
    registration: setup::REGISTRATION,
};

#[derive(Deserialize)]
struct Wire {
    hook_event_name: Text,
    session_id: Text,
    timestamp: Option<Text>,
    prompt: Option<Text>,
    tool_name: Option<Text>,
}

fn is_calling(payload: &Payload) -> bool {
    ["BeforeAgent", "AfterAgent", "AfterTool"].iter().any(|name| payload.is("hook_event_name", name))
        || env::var("GEMINI_SESSION_ID").is_ok_and(|id| payload.is("session_id", &id))
}

fn read(payload: &Payload) -> Result<Option<HookCall>> {
    if !is_attended() {
        return Ok(None);
    }
    let wire: Wire = payload.fields()?;
    // A subagent sends only tool events, and Gemini CLI composes no prompt that reaches a hook.
    let kind = match (wire.hook_event_name.0.as_str(), text(&wire.tool_name)) {
        ("BeforeAgent", _) => EventKind::Prompt(Prompt {
            opening: opening(text(&wire.prompt)),
            sender: Some(Sender::User),
            stamp: wire.timestamp.map(|stamp| stamp.0),
            waits_its_turn: true,
            ..Prompt::default()
        }),
        ("AfterTool", "ask_user" | "exit_plan_mode") => EventKind::Answer,
        ("AfterTool", _) => EventKind::ToolUse,
        ("AfterAgent", _) => EventKind::Stop(Stop::default()),
        ("SessionEnd", _) => EventKind::SessionEnd,
        _ => EventKind::Other,
    };
    let event = Event { session: wire.session_id.0, turn: None, kind, screen_hidden: false };
    let meaning = phrases::read(text(&wire.prompt), |_| true);
    Ok(Some(HookCall { event, meaning, agent_reads_answer: false }))
}

/// The test by which Gemini CLI itself decides whether to draw a screen.
fn is_attended() -> bool {
    let in_ci =
        ["CI", "GITHUB_ACTIONS"].iter().any(|name| env::var_os(name).is_some_and(|value| value == "true"));
    !in_ci
        && Caller::find().is_some_and(|it| it.reads_terminal && it.writes_terminal && !it.has_prompt_option())
}

fn write(reply: &HookReply) -> String {
    if reply.answered {
        // `continue: false` would hand the command to the model with the next prompt.
        return json!({"decision": "deny", "reason": reply.to_user.join("\n")}).to_string();
    }
    reply.in_common_form("BeforeAgent").to_string()
}
