//! Claude Code: its events and its output.

mod origin;
mod setup;

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::payload::{Few, Payload, Text, opening, text};
use super::{Client, HookCall, HookReply, Surface, plugin, qualify_commands, terminal};
use crate::phrases::{self, Meaning};
use crate::rules::event::{Event, EventKind, Prompt, Stop, Wakeup};
use origin::MARKUP;
pub use origin::surface;

pub static CLIENT: Client = Client {
    id: "claude",
    name: "Claude Code",
    programs: &["claude"],
    default_directory: ".claude",
    folder_variable: ("CLAUDE_CONFIG_DIR", None),
    has_slash_commands: true,
    can_notify: true,
    is_calling,
    read,
    highlight: terminal::highlighted,
    write,
    registration: setup::REGISTRATION,
};

#[derive(Deserialize)]
struct Wire {
    hook_event_name: Text,
    session_id: Text,
    prompt_id: Option<Text>,
    cwd: Option<Text>,
    source: Option<Text>,
    tool_name: Option<Text>,
    session_crons: Option<Few<Cron>>,
}

#[derive(Deserialize)]
struct Cron {
    prompt: Option<Text>,
    /// Unix milliseconds.
    next_fire_at: Option<f64>,
    recurring: Option<bool>,
}

/// Older versions send no `prompt_id`. Clients that load its hooks, or run inside it, add fields of their own.
fn is_calling(payload: &Payload) -> bool {
    let is_parent =
        || ["CLAUDE_CODE_ENTRYPOINT", "CLAUDECODE"].iter().any(|name| env::var_os(name).is_some());
    let is_another = ["turn_id", "cursor_version", plugin::CLIENT_FIELD].iter().any(|name| payload.has(name));
    !is_another && (payload.has("prompt_id") || !payload.has("timestamp") && is_parent())
}

fn read(payload: &Payload) -> Result<Option<HookCall>> {
    let wire: Wire = payload.fields()?;
    let (prompt, source) = (&payload.whole("prompt")?, text(&wire.source));
    let surface = surface(source);
    if surface == Surface::Nobody {
        return Ok(None);
    }
    let typed = MARKUP.typed(prompt);
    // Our module sends its buttons, and the commands that Claude Code has found to be ours, under this name.
    let side_command = wire.hook_event_name.0 == "SlashCommand";
    let meaning = phrases::read(typed, |name| side_command || !has_own_command(name, text(&wire.cwd)));
    let kind = match (wire.hook_event_name.0.as_str(), text(&wire.tool_name)) {
        _ if payload.has("agent_id") => EventKind::Other,
        // A command that is for the model comes again as a prompt.
        ("SlashCommand", _) if !matches!(meaning, Meaning::Command(_)) => return Ok(None),
        ("UserPromptSubmit" | "SlashCommand", _) => EventKind::Prompt(Prompt {
            opening: opening(typed),
            sender: origin::sender(prompt, source),
            waits_its_turn: typed.starts_with('/'),
            side_command,
            ..Prompt::default()
        }),
        ("PostToolUse", "AskUserQuestion" | "ExitPlanMode") if !is_answered_by_timeout(payload) => {
            EventKind::Answer
        }
        // The Stop will list it too, but Esc gives no Stop.
        ("PostToolUse", tool @ ("CronCreate" | "ScheduleWakeup")) => {
            let cron = payload.object("tool_input").and_then(|input| input.fields().ok());
            cron.as_ref().map(wakeup).map_or(EventKind::ToolUse, |wakeup| {
                EventKind::Scheduled(Wakeup { recurring: wakeup.recurring && tool == "CronCreate", ..wakeup })
            })
        }
        ("PostToolUse", _) => EventKind::ToolUse,
        (name @ ("Stop" | "StopFailure"), _) => EventKind::Stop(Stop {
            failed: name == "StopFailure",
            wakeups: wire.session_crons.as_ref().map(|crons| crons.0.iter().map(wakeup).collect()),
            may_continue: false,
        }),
        ("SessionEnd", _) => EventKind::SessionEnd,
        _ => EventKind::Other,
    };
    let screen_hidden = surface != Surface::Terminal;
    let event =
        Event { session: wire.session_id.0, turn: wire.prompt_id.map(|id| id.0), kind, screen_hidden };
    Ok(Some(HookCall { event, meaning, agent_reads_answer: !side_command }))
}

/// With `askUserQuestionTimeout`, the client answers a question that the user has left open.
fn is_answered_by_timeout(payload: &Payload) -> bool {
    payload.object("tool_response").is_some_and(|response| response.has("afkTimeoutMs"))
}

fn wakeup(cron: &Cron) -> Wakeup {
    Wakeup {
        // A name such as `<<autonomous-loop>>` stands for text that the client writes as it fires.
        opening: cron
            .prompt
            .as_ref()
            .map(|prompt| opening(MARKUP.typed(&prompt.0)))
            .filter(|opening| !opening.starts_with("<<")),
        fires_at: cron.next_fire_at.map(|milliseconds| (milliseconds / 1000.0).clamp(0.0, 1e12) as i64),
        recurring: cron.recurring.unwrap_or(true),
    }
}

/// Whether `/name` runs a command of the user's in the session's project.
pub fn is_taken(name: &str) -> bool {
    has_own_command(name, &env::var("CLAUDE_PROJECT_DIR").unwrap_or_default())
}

/// A command or skill of the user's, or of their project, takes the bare name from a plugin's.
/// A copy of one of our own command files does not count.
fn has_own_command(name: &str, cwd: &str) -> bool {
    let projects = Path::new(cwd).ancestors().filter(|dir| dir.is_absolute()).map(|dir| dir.join(".claude"));
    let dirs = CLIENT.config_dir().into_iter().chain(projects);
    let files = [format!("commands/{name}.md"), format!("skills/{name}/SKILL.md")];
    dirs.flat_map(|dir| files.iter().map(move |file| dir.join(file)))
        .filter_map(|path| fs::read(path).ok())
        .any(|text| !String::from_utf8_lossy(&text).contains("break-time's hook"))
}

fn write(reply: &HookReply) -> String {
    let to_user = reply.to_user.iter().map(|text| qualify_commands(text, is_taken)).collect();
    let mut output = HookReply { to_user, ..reply.clone() }.in_common_form("UserPromptSubmit");
    if let Some(text) = &reply.notification {
        output["terminalSequence"] = json!(terminal::notification(text));
    }
    output.to_string()
}
