//! How break-time is set up in a client. Paths start at the client's own folder.

use std::env;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use serde_json::Value;

use crate::message::{Finding, Message, message};
use crate::store::files;
use crate::store::home::shown;

pub const MAX_SETTINGS_BYTES: u64 = 4 << 20;
pub const SKILL: &[u8] = include_bytes!("../../skill/SKILL.md");
pub static COMMANDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/commands");

/// A path with `/`, and its content.
pub type File = (String, Vec<u8>);

pub struct Registration {
    /// The oldest version of the client that works.
    pub oldest: &'static str,
    /// Where the program goes, as `bin/break-time`, with the documents that every client gets.
    pub folder: &'static str,
    /// What else goes in that folder.
    pub files: fn() -> Vec<File>,
    /// Our files outside that folder, given the program as one word for sh and PowerShell alike.
    pub drop_ins: fn(program: &str) -> Vec<File>,
    /// Our file that registers the hooks. With none, they are added to `settings`.
    pub hooks_file: Option<&'static str>,
    pub settings: Option<UserSettings>,
    /// The catalogue key that says how to make an open session see a change.
    pub reload: &'static str,
    /// Finds a fault that only this client can have. `entries` are ours in its settings, as `FILE:EVENT:GROUP:INDEX`.
    pub check: fn(dir: &Path, entries: &[String]) -> Option<Finding>,
    /// The copy of ours that the client's own plugin command has installed.
    pub plugin: fn(dir: &Path) -> Option<Plugin>,
    pub other_program: fn(dir: &Path) -> Option<OtherProgram>,
}

/// The user's own files that can hold hooks.
pub struct UserSettings {
    /// The first one is preferred.
    pub names: &'static [&'static str],
    /// The file that the user would write by hand. It is also the one list of the events that we need.
    pub example: &'static str,
    pub has_status_line: bool,
    /// Why the client would ignore this text, though it is valid JSON.
    pub json_fault: fn(text: &str, value: &Value) -> Option<Message>,
}

/// A program that keeps its files in the client's folder, but does not run our hooks.
pub struct OtherProgram {
    pub name: &'static str,
    /// The folder has nothing of the client's own.
    pub is_alone: bool,
}

pub struct Plugin {
    pub enabled: bool,
    /// Switched on or not, it keeps our folder from loading.
    pub hides_folder: bool,
    /// The command that takes it out.
    pub removal: String,
}

/// An example file with these fields set in each of its hooks.
pub fn hooks_like(example: &str, fields: &Value) -> Value {
    let mut file: Value = serde_json::from_str(example).expect("the example files are JSON");
    for groups in file["hooks"].as_object_mut().into_iter().flat_map(|events| events.values_mut()) {
        for (name, value) in fields.as_object().into_iter().flatten() {
            groups[0]["hooks"][0][name] = value.clone();
        }
    }
    file
}

/// Each slash command's name and description, for a client with a format of its own.
pub fn slash_commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    COMMANDS.files().filter_map(|file| {
        let field = |name| file.contents_utf8()?.lines().find_map(|line| line.strip_prefix(name));
        Some((field("name: ")?, field("description: ")?))
    })
}

/// The same with `/break-time`, for a client where the skill is not a command.
pub fn list_all_commands() -> impl Iterator<Item = (&'static str, &'static str)> {
    slash_commands().chain([("break-time", env!("CARGO_PKG_DESCRIPTION"))])
}

/// The skill for a client that does not keep it beside the program.
pub fn render_skill(client_name: &str, program: &str) -> Vec<u8> {
    [SKILL, format!("\nIn {client_name} the program is `{program}`.\n").as_bytes()].concat()
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

/// Reads a client's settings, in TOML or in JSON with comments. Gives null if they cannot be read.
pub fn read_client_config(path: &Path) -> Value {
    let text = files::read_as_saved(path, MAX_SETTINGS_BYTES).ok().flatten().unwrap_or_default();
    if is_toml(path) {
        return toml::from_str(&text).unwrap_or_default();
    }
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
    parsed.ok().and_then(|parsed| parsed.value).map_or(Value::Null, Value::from)
}

/// These files in the current folder, and in each folder above it up to the root of its git repository.
pub fn project_files(names: &[&str]) -> Vec<PathBuf> {
    let here = env::current_dir().unwrap_or_default();
    let levels = here.ancestors().position(|dir| dir.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(levels + 1).flat_map(|dir| names.iter().map(|name| dir.join(name))).collect()
}

/// A fault if a setting such as `features.hooks` is `off`, or lists it. The first file that has the setting decides.
pub fn hooks_off(files: &[PathBuf], setting: &str, off: impl Into<Value>) -> Option<Finding> {
    let (pointer, off) = (format!("/{}", setting.replace('.', "/")), off.into());
    let (path, value) =
        files.iter().find_map(|path| Some((path, read_client_config(path).pointer(&pointer)?.clone())))?;
    let fix = message!("remove_setting", setting = setting, path = shown(path));
    let is_off = value == off || value.as_array().is_some_and(|list| list.contains(&off));
    is_off.then(|| Finding::Fault(message!("hooks_off"), fix))
}

pub fn json_file(name: &str, value: &Value) -> File {
    (name.into(), format!("{value:#}\n").into())
}

/// Every file below a built-in folder.
pub fn embedded(dir: &Dir, prefix: &str) -> Vec<File> {
    let files = |entry: &DirEntry| match entry {
        DirEntry::Dir(dir) => embedded(dir, prefix),
        DirEntry::File(file) => vec![(format!("{prefix}{}", file.path().display()), file.contents().into())],
    };
    dir.entries().iter().flat_map(files).collect()
}
