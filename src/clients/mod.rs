//! The agent clients. Each is one file, and one row of [`ALL`].

#[cfg(unix)]
pub mod caller;
pub mod claude;
pub mod codex;
#[cfg(unix)]
mod copilot;
#[cfg(unix)]
mod gemini;
mod markup;
mod opencode;
pub mod payload;
mod pi;
pub mod plugin;
pub mod registration;
pub mod terminal;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::phrases::Meaning;
use crate::rules::event::{Event, EventKind};
use crate::store::home::{user_home, variable};
use payload::Payload;
use registration::Registration;

/// On Windows Copilot CLI and Gemini CLI are left out: a script that runs them looks just like a person.
pub static ALL: [&Client; if cfg!(unix) { 6 } else { 4 }] = [
    &claude::CLIENT,
    &codex::CLIENT,
    #[cfg(unix)]
    &copilot::CLIENT,
    #[cfg(unix)]
    &gemini::CLIENT,
    &opencode::CLIENT,
    &pi::CLIENT,
];

/// The client whose folder `package` writes.
pub static PACKAGED: &Client = &claude::CLIENT;

pub struct Client {
    /// Names its flag and its entry in the state.
    pub id: &'static str,
    pub name: &'static str,
    /// The names of its executable, the preferred one first.
    pub programs: &'static [&'static str],
    /// Its configuration directory, relative to the home directory.
    pub default_directory: &'static str,
    /// The variable that moves its folder, and where the folder then is below the variable's path.
    pub folder_variable: (&'static str, Option<&'static str>),
    /// Hints then offer `/break now` and `/snooze`, and otherwise a phrase.
    pub has_slash_commands: bool,
    /// A hook's output can hold a notification for the terminal. Our plugins get theirs with the banner.
    pub can_notify: bool,
    /// Asked in the order of [`ALL`]. Several load each other's hooks, and set each other's variables.
    is_calling: fn(&Payload) -> bool,
    /// `None` for a headless run, where nobody is there.
    pub read: fn(&Payload) -> Result<Option<HookCall>>,
    /// Makes one line stand out on its screen.
    highlight: fn(&str) -> String,
    /// What the hook prints. It is not asked when there is nothing to say.
    pub write: fn(&HookReply) -> String,
    pub registration: Registration,
}

/// One hook call, in terms that belong to no client.
pub struct HookCall {
    pub event: Event,
    /// What a prompt means if the user typed it.
    pub meaning: Meaning,
    /// An answer would stay in the conversation, where a local model's text must never go.
    pub agent_reads_answer: bool,
}

/// Where a session shows, if anywhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Terminal,
    /// An editor, a desktop app, or a background session with no terminal. None shows what a hook says.
    Hidden,
    /// A script, a schedule or another agent.
    Nobody,
}

/// What the hook has to say, before it is put in a client's terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookReply {
    pub to_user: Vec<String>,
    /// Only a typed prompt can carry this. At a Stop it would force another turn.
    pub to_agent: Vec<String>,
    /// The prompt is answered and must not reach the model.
    pub answered: bool,
    pub notification: Option<String>,
}

impl HookReply {
    /// In Claude Code's fields, which most other clients have copied.
    fn in_common_form(&self, prompt_event: &str) -> Value {
        let mut output = json!({});
        if self.answered {
            output["continue"] = json!(false);
        }
        if !self.to_user.is_empty() {
            // Beside `continue: false`, only the reason shows in every client and version.
            output[if self.answered { "stopReason" } else { "systemMessage" }] =
                json!(self.to_user.join("\n"));
        }
        if !self.to_agent.is_empty() {
            output["hookSpecificOutput"] =
                json!({"hookEventName": prompt_event, "additionalContext": self.to_agent.join("\n\n")});
        }
        output
    }
}

impl Client {
    pub fn calling(payload: &Payload) -> Option<&'static Self> {
        ALL.into_iter().find(|client| (client.is_calling)(payload))
    }

    /// As `read`, but computer use is reported whoever causes it, since it moves the user's mouse all the same.
    pub fn read_call(&self, payload: &Payload) -> Result<Option<HookCall>> {
        let call = (self.read)(payload)?;
        if !payload.whole("tool_name").is_ok_and(|name| is_computer_use(&name)) {
            return Ok(call);
        }
        let kind = EventKind::ComputerUse;
        let event = match call.map(|call| call.event) {
            Some(event) if matches!(event.kind, EventKind::ToolUse) => Event { kind, ..event },
            // A subagent or a headless run must not look like a turn of the user's.
            _ => Event { session: "computer-use".into(), turn: None, kind, screen_hidden: true },
        };
        Ok(Some(HookCall { event, meaning: Meaning::Work, agent_reads_answer: false }))
    }

    /// A reminder as its screen should show it.
    pub fn highlighted(&self, reminder: &str) -> String {
        if variable("NO_COLOR").is_some() {
            return reminder.into();
        }
        let line = |line: &str| if line.trim().is_empty() { line.into() } else { (self.highlight)(line) };
        reminder.lines().map(line).collect::<Vec<_>>().join("\n")
    }

    pub fn config_dir(&self) -> Result<PathBuf> {
        let (name, below) = self.folder_variable;
        let in_xdg_home =
            || Some((variable("XDG_CONFIG_HOME")?, self.default_directory.strip_prefix(".config/")?));
        let (mut directory, below) = match (variable(name), in_xdg_home()) {
            (Some(moved), _) => (PathBuf::from(moved), below),
            (None, Some((xdg_home, below))) => (xdg_home.into(), Some(below)),
            (None, None) => (user_home()?, Some(self.default_directory)),
        };
        // Pi expands a tilde that the shell has left.
        if let Ok(in_home) = directory.strip_prefix("~") {
            directory = user_home()?.join(in_home);
        }
        directory.extend(below.into_iter().flat_map(|below| below.split('/')));
        Ok(std::path::absolute(directory)?)
    }

    pub fn find_program(&self) -> Option<PathBuf> {
        self.programs.iter().find_map(|name| which::which(name).ok())
    }

    pub fn can_notify(&self) -> bool {
        self.can_notify && terminal::should_notify()
    }
}

/// Whether a tool is from the MCP server `computer-use`. Each client joins the two names in its own way.
fn is_computer_use(tool_name: &str) -> bool {
    let words = tool_name.split(['_', '-']).filter(|word| !["", "mcp"].contains(word));
    words.take(2).eq(["computer", "use"])
}

/// Gives each slash command in `text` its full name, if the short one `is_taken` by a command of the user's.
pub fn qualify_commands(text: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let qualify = |word: &str| {
        let name = word.strip_prefix('/')?.split(|c: char| !c.is_ascii_lowercase() && c != '-').next()?;
        let is_ours = registration::slash_commands().any(|command| command.0 == name);
        (is_ours && is_taken(name)).then(|| word.replacen('/', "/break-time:", 1))
    };
    text.split_inclusive([' ', '\n']).map(|word| qualify(word).unwrap_or_else(|| word.into())).collect()
}
