//! The events and replies of our own plugins for OpenCode and Pi. `plugins/bridge.ts` is the other side.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::payload::{Payload, Text, opening};
use super::registration::{File, json_file, list_all_commands};
use super::{HookCall, HookReply, qualify_commands};
use crate::phrases::{self, Meaning};
use crate::rules::event::{Event, EventKind, Prompt, Sender, Stop};
use crate::store::home::variable;

/// The field of an event that holds the client's id.
pub const CLIENT_FIELD: &str = "plugin_client";

/// The part that Claude Code's module uses too.
pub const BANNER_SOURCE: &str = include_str!("../../plugins/banner.ts");

#[derive(Deserialize)]
struct Wire {
    event: Text,
    session_id: Text,
    turn: Option<Text>,
    #[serde(default)]
    mid_turn: bool,
}

pub fn read(payload: &Payload) -> Result<Option<HookCall>> {
    let (wire, prompt): (Wire, _) = (payload.fields()?, payload.whole("prompt")?);
    let is_button = wire.event.0 == "button";
    let meaning = phrases::read(&prompt, |name| is_button || !is_taken(name));
    let create_prompt = |sender| Prompt {
        opening: opening(&prompt),
        sender: Some(sender),
        mid_turn: wire.mid_turn,
        side_command: sender == Sender::User && matches!(meaning, Meaning::Command(_)),
        ..Prompt::default()
    };
    let kind = match wire.event.0.as_str() {
        "prompt" | "button" => EventKind::Prompt(create_prompt(Sender::User)),
        "notice" => EventKind::Prompt(create_prompt(Sender::Notice)),
        "wakeup" => EventKind::Prompt(create_prompt(Sender::Wakeup)),
        "answer" => EventKind::Answer,
        "tool" => EventKind::ToolUse,
        "subagent" => EventKind::Other,
        "stop" => EventKind::Stop(Stop::default()),
        "interrupt" => EventKind::Interrupt,
        "end" => EventKind::SessionEnd,
        _ => return Ok(None),
    };
    let turn = wire.turn.map(|turn| turn.0);
    let event = Event { session: wire.session_id.0, turn, kind, screen_hidden: false };
    Ok(Some(HookCall { event, meaning, agent_reads_answer: false }))
}

pub fn write(reply: &HookReply) -> String {
    let message = qualify_commands(&reply.to_user.join("\n"), is_taken);
    json!({"message": message, "note": reply.to_agent.join("\n\n"), "answered": reply.answered}).to_string()
}

/// Whether `/name` runs a command of the user's. Only the client knows, so the plugin passes the names.
pub fn is_taken(name: &str) -> bool {
    variable("BREAK_TIME_TAKEN_COMMANDS")
        .is_some_and(|names| names.to_string_lossy().split(' ').any(|taken| taken == name))
}

/// A client's own `sources`, by their installed names, and the files that they import.
pub fn list_files(sources: &[(&str, &str)]) -> Vec<File> {
    let shared = [
        ("banner.ts", BANNER_SOURCE),
        ("bridge.ts", include_str!("../../plugins/bridge.ts")),
        ("program.ts", include_str!("../../plugins/program.ts")),
    ];
    let commands =
        list_all_commands().map(|(name, description)| json!({"name": name, "description": description}));
    let files = shared.iter().chain(sources).map(|&(name, text)| (name.into(), text.into()));
    files.chain([json_file("commands.json", &Value::from_iter(commands))]).collect()
}
