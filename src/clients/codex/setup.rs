//! How break-time is registered in Codex, and how `doctor` checks that.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::clients::registration::{
    File, Plugin, Registration, SKILL, UserSettings, hooks_like, hooks_off, json_file, project_files,
    read_client_config,
};
use crate::message::{Finding, Message, message};
use crate::store::files;

const EXAMPLE: &str = include_str!("../../../example-hooks.json");

pub const REGISTRATION: Registration = Registration {
    oldest: "0.152.0",
    folder: "skills/break-time",
    // With a plugin manifest beside it, Codex would call the skill `break-time:break-time`.
    files: || vec![("SKILL.md".into(), SKILL.into())],
    drop_ins: |_| Vec::new(),
    hooks_file: None,
    settings: Some(UserSettings {
        names: &["hooks.json", "config.toml"],
        example: EXAMPLE,
        has_status_line: false,
        json_fault,
    }),
    reload: "restart",
    check,
    plugin,
    other_program: |_| None,
};

fn json_fault(text: &str, value: &Value) -> Option<Message> {
    let stray = value.as_object()?.keys().find(|key| *key != "hooks" && *key != "description");
    let stray = stray.map(|key| message!("codex_stray_key", key = format!("{key:?}")));
    text.starts_with('\u{feff}').then(|| message!("codex_byte_order_mark")).or(stray)
}

/// Where the plugin's manifest says that its hooks are.
const PLUGIN_HOOKS: &str = "hooks/codex.json";

/// Codex pastes `${PLUGIN_ROOT}` into the command unquoted, so the shell is left to read the variable.
pub fn plugin_hooks() -> File {
    let commands = json!({
        "command": r#""$PLUGIN_ROOT/bin/break-time" hook"#,
        "commandWindows": r#"& "$env:PLUGIN_ROOT/bin/break-time.exe" hook"#,
    });
    json_file(PLUGIN_HOOKS, &hooks_like(EXAMPLE, &commands))
}

fn plugin(dir: &Path) -> Option<Plugin> {
    let config = read_client_config(&dir.join("config.toml"));
    let ours = config["plugins"].as_object()?.iter().filter(|(id, _)| id.starts_with("break-time@"));
    let (enabled, id) = ours.map(|(id, plugin)| (plugin["enabled"] != false, id)).max()?;
    Some(Plugin { enabled, hides_folder: false, removal: format!("codex plugin remove {id}") })
}

fn check(dir: &Path, entries: &[String]) -> Option<Finding> {
    let managed = ["/etc/codex/requirements.toml", "/etc/codex/managed_config.toml"].map(PathBuf::from);
    let own = vec![dir.join("config.toml"), "/etc/codex/config.toml".into()];
    let files = [managed.to_vec(), project_files(&[".codex/config.toml"]), own].concat();
    hooks_off(&files, "features.hooks", false)
        .or(hooks_off(&files, "features.codex_hooks", false))
        .or(hooks_off(&managed[..1], "allow_managed_hooks_only", true))
        .or(check_trust(dir, entries))
}

/// Sees whether trust was given for each position. Only Codex can tell whether its hash still matches.
fn check_trust(dir: &Path, entries: &[String]) -> Option<Finding> {
    let (config, folder) = (read_client_config(&dir.join("config.toml")), dir.file_name()?.to_string_lossy());
    let mut hooks = Vec::from_iter(entries.iter().map(|entry| (&*folder, entry.clone())));
    if plugin(dir).is_some_and(|plugin| plugin.enabled) {
        let example = hooks_like(EXAMPLE, &Value::Null);
        let events = example["hooks"].as_object()?.keys();
        hooks.extend(events.map(|event| ("break-time@", format!("{PLUGIN_HOOKS}:{event}:0:0"))));
    }
    let state_of = |(source, ending): &(&str, String)| {
        let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
        let is_for_hook =
            |key: &str| key.contains(source) && key.replace('_', "").ends_with(&ending.to_lowercase());
        states.find(|(key, _)| is_for_hook(key)).map_or(&Value::Null, |(_, state)| state)
    };
    // Codex saves both choices in that file.
    let fault = |what, fix| Finding::Fault(what, files::require_writable(&dir.join("config.toml"), fix));
    if hooks.iter().map(state_of).any(|state| state["enabled"] == false) {
        return Some(fault(message!("codex_hook_off"), message!("codex_switch_on")));
    }
    let is_untrusted = hooks.iter().map(state_of).any(|state| state["trusted_hash"].is_null());
    is_untrusted.then(|| fault(message!("codex_untrusted"), message!("codex_trust")))
}
