//! A first install's settings: from agent-recess, from the shell-script break-time, and from the locale.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::document::Document;
use super::plan::{Plan, Step};
use super::{Result, directory};
use crate::clients::{self, Client};
use crate::language::Language;
use crate::message::{Message, message};
use crate::settings;
use crate::store::config;
use crate::store::files::{self, SMALL};
use crate::store::home::{CONFIG, CONFIG_LOCK, Home, IMPORTED, shown, user_home};
use crate::store::ownership;

const IMPORTED_HEADING: &str = "# break-time has taken over the settings of these tools";

const SCRIPT_KEYS: [(&str, &str); 3] =
    [("THRESHOLDS", "thresholds"), ("IDLE_GAP", "idle_gap_minutes"), ("STYLE", "style")];

const RECESS_KEYS: [(&str, &str); 7] = [
    ("thresholdMinutes", "thresholds"),
    ("cooldownMinutes", "repeat_minutes"),
    ("breakGapMinutes", "idle_gap_minutes"),
    ("model", "model"),
    ("language", "language"),
    ("latitude", "latitude"),
    ("longitude", "longitude"),
];

/// The setting's name in the other tool, our key, and the value as typed.
type OldSettings = Vec<(&'static str, &'static str, String)>;

#[derive(Default)]
pub struct Imports {
    /// Each key, with its value and the file that it comes from.
    pub found: BTreeMap<&'static str, (toml::Value, String)>,
    /// What cannot be carried over, and why.
    pub faults: Vec<Message>,
    /// The tools that have been read, one on each line, if that list is to change.
    record: Option<String>,
}

pub fn plan(plan: &mut Plan, home: &Home) -> Result<()> {
    let Ok(settings) = config::document(home) else {
        plan.left_to_do.push(message!("mend_settings", path = shown(&home.path(CONFIG))));
        return Ok(());
    };
    let Imports { mut found, faults, record } = pending(home, |key| settings.contains_key(key))?;
    let locale = sys_locale::get_locale().and_then(|locale| Language::find(&locale));
    let sets_language = !directory::is_any_installed() && !settings.contains_key("language");
    if let Some(language) = locale.filter(|language| sets_language && *language != Language::ENGLISH) {
        found.entry("language").or_insert((language.code().into(), String::new()));
    }
    plan.language = found.get("language").and_then(|(code, _)| Language::find(code.as_str()?));
    let lines = found.iter().map(|(key, (value, path))| {
        let source = if path.is_empty() { "set_from_locale" } else { "set_from_file" };
        message!(source, key = key, value = value, path = path)
    });
    if let Some(summary) = lines.reduce(Message::then) {
        let changes = found.into_iter().map(|(key, (value, _))| (key.to_owned(), Some(value)));
        plan.changes.push((summary, vec![Step::Settings(changes.collect())]));
    }
    if let Some(record) = record.filter(|_| !ownership::is_foreign(home, IMPORTED)) {
        let steps = vec![Step::SaveData(IMPORTED, record.into())];
        plan.add("note_imported", &home.path(IMPORTED), steps);
    }
    plan.left_to_do.extend(faults.into_iter().map(|fault| fault.then(message!("set_it_yourself"))));
    Ok(())
}

/// What the older tools say about keys that `is_set` has no value for. The first tool to name a key wins.
///
/// Each tool is read once, or a setting that the user has removed would come back.
pub fn pending(home: &Home, is_set: impl Fn(&str) -> bool) -> Result<Imports> {
    let usual = clients::ALL.map(|client| Ok(user_home()?.join(client.default_directory)));
    let dirs = clients::ALL.map(Client::config_dir).into_iter().chain(usual).flatten();
    let script = dirs.map(|dir| dir.join("break-time.conf")).find(|path| path.exists()).unwrap_or_default();
    let recess = user_home()?.join(".agent-recess/config.json");

    let record = fs::read_to_string(home.path(IMPORTED)).unwrap_or_else(|_| format!("{IMPORTED_HEADING}\n"));
    // A location goes to the weather service. So it is not taken after any earlier use: the user may have removed it.
    let was_used = home.path(CONFIG_LOCK).exists() || directory::is_any_installed();
    let should_import = |key: &str| !(is_set(key) || was_used && matches!(key, "latitude" | "longitude"));

    let mut imports = Imports::default();
    for (tool, path) in [("break-time.conf", &script), ("agent-recess", &recess)] {
        if !path.exists() || record.lines().any(|line| line == tool) {
            continue;
        }
        let values = if *path == script { read_script(path) } else { read_recess(path) };
        // A file that cannot be read is not recorded, so it gets another chance.
        let Ok(values) = values.map_err(|fault| imports.faults.push(fault)) else { continue };
        *imports.record.get_or_insert_with(|| record.clone()) += &format!("{tool}\n");
        for (name, key, text) in values.into_iter().filter(|(_, key, _)| should_import(key)) {
            let path = shown(path);
            match settings::stored_value(key, &text).ok().flatten() {
                Some(value) => drop(imports.found.entry(key).or_insert((value, path))),
                None => {
                    imports.faults.push(message!("not_carried_over", name = name, path = path, key = key))
                }
            }
        }
        // The script never repeats a reminder, so its thresholds come with repeating switched off.
        if *path == script && imports.found.contains_key("thresholds") && should_import("repeat_minutes") {
            imports.found.insert("repeat_minutes", (0.into(), shown(path)));
        }
    }
    Ok(imports)
}

fn read_script(path: &Path) -> Result<OldSettings> {
    let text = files::read_as_saved(path, SMALL)
        .map_err(|error| message!("cannot_read", path = shown(path)).because(error))?;
    Ok(script_values(&text.unwrap_or_default()))
}

/// Reads shell assignments as data. As in a shell, the last one counts.
pub fn script_values(text: &str) -> OldSettings {
    let value_of = |name: &str| {
        text.rsplit(['\n', '\r']).find_map(|line| {
            let (left, right) = line.split_once('=')?;
            let words = shlex::split(right).map_or_else(|| right.to_owned(), |words| words.join(" "));
            let value = words.trim_end_matches(';').trim_matches(['(', ')']).to_owned();
            (left.trim().trim_start_matches("export ").trim() == name).then_some(value)
        })
    };
    let values = SCRIPT_KEYS.into_iter().filter_map(|(name, key)| Some((name, key, value_of(name)?)));
    values.filter(|(_, _, value)| !value.is_empty()).collect()
}

fn read_recess(path: &Path) -> Result<OldSettings> {
    let file = Document::open(path)?.value;
    let typed = |(name, key)| match &file[name] {
        Value::Null => None,
        Value::String(text) => Some((name, key, text.clone())),
        other => Some((name, key, other.to_string())),
    };
    Ok(RECESS_KEYS.into_iter().filter_map(typed).collect())
}
