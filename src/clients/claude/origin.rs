//! Who is at a Claude Code session, and who wrote a prompt in it.

use std::env;
use std::path::Path;

use serde::Deserialize;

use super::CLIENT;
use crate::clients::Surface;
use crate::clients::markup::Markup;
use crate::clients::payload::{Text, opening, text};
use crate::rules::event::Sender::{self, Notice, Wakeup};
use crate::store::files;

pub const MARKUP: Markup = Markup {
    notes: &[
        "<ide_opened_file",
        "<ide_selection",
        "<ide_diagnostics",
        "<terminal name=",
        "<browser",
        "<browser_instruction",
        "<launch-selected-element",
        "<system-reminder",
    ],
    composed: &[
        // Work that the user began.
        ("<task-notification", Notice),
        ("Read the output file to retrieve the result:", Notice),
        ("Full transcript available at:", Notice),
        ("<remote-review", Notice),
        ("<system-reminder", Notice),
        ("[SYSTEM NOTIFICATION - ", Notice),
        ("[SYSTEM NOTIFICATION]", Notice),
        ("A background observer that follows your work", Notice),
        ("Your background observer (", Notice),
        ("Goal check-in:", Notice),
        ("Stop hook blocking error from command", Notice),
        // Other agents and sessions, and the world outside.
        ("<teammate-message", Wakeup),
        ("<agent-message", Wakeup),
        ("The coordinator sent a message while you were working:", Wakeup),
        ("<cross-session-message", Wakeup),
        ("[Cross-session ", Wakeup),
        ("Another Claude session sent a message:", Wakeup),
        ("Another Claude session sent a message while you were working:", Wakeup),
        ("A peer session sent a message while you were working:", Wakeup),
        ("This came from another Claude session", Wakeup),
        ("This is from another Claude session", Wakeup),
        ("Activity was observed in the bound conversation", Wakeup),
        ("<channel source=", Wakeup),
        ("IMPORTANT: This is NOT from your user", Wakeup),
        ("<mcp-resource-update", Wakeup),
        ("<mcp-polling-update", Wakeup),
        ("<event nonce=", Wakeup),
        ("<relay from=", Wakeup),
        ("<wake", Wakeup),
        // Schedules and restarts.
        ("<tick", Wakeup),
        ("<scheduled-task", Wakeup),
        ("[SCHEDULED TASK", Wakeup),
        ("# Autonomous loop ", Wakeup),
        ("# /loop tick", Wakeup),
        ("The following one-shot scheduled task", Wakeup),
        ("Your claude.ai usage limit has reset.", Wakeup),
        ("Claude Code restarted in the middle of your last turn.", Wakeup),
        ("Continue from where you left off. Note: this session was automatically restarted", Wakeup),
    ],
};

/// `source` is the prompt's, where the client gives one.
pub fn surface(source: &str) -> Surface {
    let variable = |name| env::var(name).unwrap_or_default();
    let entrypoint = variable("CLAUDE_CODE_ENTRYPOINT");
    let unattended = variable("CLAUDE_CODE_SESSION_ATTENDED") == "0";
    match entrypoint.as_str() {
        _ if variable("CLAUDE_CODE_HOST_SCHEDULED_RUN") == "1" => Surface::Nobody,
        // A background session is always called unattended, so its own record has to say. With no terminal
        // attached, the user can still write to it from the agent list.
        "cli" | "" if unattended && source != "sdk" && !variable("CLAUDE_JOB_DIR").is_empty() => {
            let name = format!("sessions/{}.json", variable("CLAUDE_PID"));
            // The file is rewritten in place as a turn starts and ends, so it may not parse just now.
            let session = CLIENT.config_dir().map(|dir| record(&dir.join(name))).unwrap_or_default();
            if session.contains(r#""unwatched":true"#) { Surface::Hidden } else { Surface::Terminal }
        }
        _ if unattended || entrypoint.starts_with("sdk-") => Surface::Nobody,
        // These pass what the user types through the SDK.
        "claude-vscode" | "claude-desktop" | "claude-desktop-3p" | "local-agent" => Surface::Hidden,
        _ if source == "sdk" => Surface::Nobody,
        _ => Surface::Terminal,
    }
}

/// `None` is the user, unless the session announced this prompt as a wake-up.
pub fn sender(prompt: &str, source: &str) -> Option<Sender> {
    match source {
        _ if is_scripted_job(prompt) => Some(Wakeup),
        "user" => Some(Sender::User),
        "loop_wakeup" | "schedule_wakeup" | "poll_event" => Some(Wakeup),
        "system" => MARKUP.composer(prompt).or(Some(Notice)),
        _ => MARKUP.composer(prompt).or_else(|| is_from_a_plugin(prompt).then_some(Wakeup)),
    }
}

/// The task of `claude --bg`, which is as headless as that of `claude -p`.
fn is_scripted_job(prompt: &str) -> bool {
    #[derive(Deserialize)]
    struct Job {
        template: Option<Text>,
        intent: Option<Text>,
        /// The user sent an open session to the background.
        #[serde(default, rename = "interactiveLineage")]
        was_open: bool,
    }
    let Some(dir) = env::var_os("CLAUDE_JOB_DIR") else { return false };
    serde_json::from_str(&record(&Path::new(&dir).join("state.json"))).is_ok_and(|job: Job| {
        text(&job.template) == "bg" && !job.was_open && opening(text(&job.intent)) == opening(prompt)
    })
}

fn is_from_a_plugin(prompt: &str) -> bool {
    let after_name = prompt.strip_prefix("The ").and_then(|rest| rest.split_once(' '));
    let ending = after_name.and_then(|(_, rest)| rest.strip_prefix("plugin sent a message"));
    ending.is_some_and(|ending| ending.starts_with(':') || ending.starts_with(" while you were working:"))
}

fn record(path: &Path) -> String {
    files::read_as_saved(path, files::SMALL).ok().flatten().unwrap_or_default()
}
