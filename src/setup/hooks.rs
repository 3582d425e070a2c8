//! Hook entries in a client's settings: finding, adding and removing them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Result;
use super::document::Document;
use super::shell::{self, ProgramCall};
use crate::clients::registration::{is_toml, read_client_config};
use crate::message::message;
use crate::store::writing;

/// One command hook, and its position in the file.
pub struct Entry {
    pub event: String,
    pub group: usize,
    pub index: usize,
    pub program: PathBuf,
    arguments: Vec<String>,
    /// It also starts in a client that ignores `args` and gives `command` to the system's shell.
    pub suits_any_shell: bool,
    /// The user has added to our command, such as `|| true`, so it is no longer ours to change.
    pub is_customised: bool,
    /// Its path starts with a variable that only the shell can fill in.
    pub has_variable: bool,
}

impl Entry {
    fn new(event: &str, group: usize, index: usize, hook: &Value) -> Self {
        let command = hook["command"].as_str().unwrap_or_default();
        let (program, arguments) = match hook["args"].as_array() {
            Some(args) => (command.into(), args.iter().filter_map(Value::as_str).map(String::from).collect()),
            None => shell::split(command).unwrap_or_default(),
        };
        let call = ProgramCall::find(command, " hook").filter(|_| arguments != ["hook"]);
        let is_customised = call.is_some();
        let (program, arguments) =
            call.map_or((program, arguments), |call| (call.program, vec!["hook".into()]));
        let has_variable = program.to_string_lossy().starts_with('$') && !command.starts_with('\'');
        let stops_powershell = cfg!(windows) && command.starts_with(['\'', '"']);
        let (event, suits_any_shell) = (event.into(), hook["args"].is_null() && !stops_powershell);
        Self { event, group, index, program, arguments, suits_any_shell, is_customised, has_variable }
    }

    pub fn is_ours(&self) -> bool {
        self.program.file_stem() == Some("break-time".as_ref()) && self.arguments == ["hook"]
    }

    /// As `install` writes it: it runs the program in our directory, and not a copy on `PATH`.
    pub fn is_installed(&self) -> bool {
        self.is_ours() && !self.is_customised && shell::is_installed(&self.program)
    }

    pub fn is_agent_recess(&self) -> bool {
        self.words().any(|word| word.to_string_lossy().contains("agent-recess"))
            && self.arguments.iter().any(|word| word == "hook")
    }

    /// The hook of the shell-script tool that is also called break-time.
    pub fn is_old_script(&self) -> bool {
        self.words().take(2).any(|word| word.ends_with("break-time/scripts/check_break.sh"))
    }

    /// It runs `installed`, or a copy that the user manages.
    fn works_with(&self, installed: &Path) -> bool {
        let is_their_copy = !self.is_installed() && which::which(&self.program).is_ok();
        let is_installed = writing::resolved(&self.program.with_extension(""))
            == writing::resolved(&installed.with_extension(""));
        self.suits_any_shell && (is_their_copy || is_installed || self.has_variable)
    }

    fn words(&self) -> impl Iterator<Item = &Path> {
        [self.program.as_path()].into_iter().chain(self.arguments.iter().map(Path::new))
    }

    fn pointer(&self) -> String {
        format!("/hooks/{}/{}/hooks/{}", self.event, self.group, self.index)
    }
}

/// A file that cannot be read has none.
pub fn read_entries(path: &Path) -> Vec<Entry> {
    list_entries(&read_client_config(path))
}

pub fn list_entries(file: &Value) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (index, hook) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                entries.push(Entry::new(event, group_index, index, hook));
            }
        }
    }
    entries
}

/// Codex trusts an entry by its text and position. So an entry that works is not touched, a broken one is fixed in
/// its place, and new ones go last.
pub fn add(file: &mut Document, expected: &Value, program: &Path) -> Result<()> {
    match file.value.get("hooks") {
        None if !is_toml(&file.path) => file.set("/hooks", &json!({}))?,
        None | Some(Value::Object(_)) => {}
        Some(_) => return Err(file.cannot_edit(message!("not_an_object", key = "hooks"))),
    }
    let present = list_entries(&file.value);
    for (event, groups) in expected["hooks"].as_object().into_iter().flatten() {
        let ours = Vec::from_iter(present.iter().filter(|entry| entry.event == *event && entry.is_ours()));
        if ours.iter().any(|entry| entry.is_customised || entry.works_with(program)) {
            continue;
        }
        match (ours.first(), file.value["hooks"].get(event)) {
            (Some(broken), _) => {
                file.set(&(broken.pointer() + "/args"), &Value::Null)?;
                file.set(&(broken.pointer() + "/command"), &groups[0]["hooks"][0]["command"])?;
            }
            (None, None) => file.set(&format!("/hooks/{event}"), groups)?,
            (None, Some(Value::Array(list))) => {
                file.set(&format!("/hooks/{event}/{}", list.len()), &groups[0])?
            }
            (None, Some(_)) => return Err(file.cannot_edit(message!("not_a_list", key = event))),
        }
    }
    Ok(())
}

/// Also removes each group, event and `hooks` object that this leaves empty.
pub fn remove(file: &mut Document, should_remove: fn(&Entry) -> bool) -> Result<()> {
    for entry in list_entries(&file.value).iter().rev().filter(|entry| should_remove(entry)) {
        let (events, event) = (&file.value["hooks"], &entry.event);
        let has_several = |list: &Value| list.as_array().is_some_and(|list| list.len() > 1);
        let pointer = if has_several(&events[event][entry.group]["hooks"]) {
            entry.pointer()
        } else if has_several(&events[event]) {
            format!("/hooks/{event}/{}", entry.group)
        } else if events.as_object().is_some_and(|events| events.len() > 1) {
            format!("/hooks/{event}")
        } else {
            "/hooks".into()
        };
        file.set(&pointer, &Value::Null)?;
    }
    Ok(())
}
