//! How break-time is registered in Gemini CLI, and how `doctor` checks that.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use crate::clients::registration::{
    File, OtherProgram, Registration, hooks_off, json_file, list_all_commands, read_client_config,
    render_skill,
};
use crate::message::{Finding, message};
use crate::store::home::variable;

/// Where an organisation puts settings that override all others.
const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

const HOOKS_FILE: &str = "extensions/break-time/hooks/hooks.json";

pub const REGISTRATION: Registration = Registration {
    oldest: "0.41.0",
    folder: "extensions/break-time",
    files,
    drop_ins,
    hooks_file: Some(HOOKS_FILE),
    settings: None,
    reload: "restart",
    check,
    plugin: |_| None,
    other_program: antigravity,
};

/// The hook sees a slash command as its `prompt` with the arguments put in.
fn files() -> Vec<File> {
    let command = |(name, description): (&str, &str)| {
        let prompt = format!("/break-time:{name} {{{{args}}}}");
        let table = toml::Table::from_iter([
            ("description".into(), description.into()),
            ("prompt".into(), prompt.into()),
        ]);
        (format!("commands/{name}.toml"), table.to_string().into())
    };
    let manifest = json!({"name": "break-time", "version": env!("CARGO_PKG_VERSION")});
    list_all_commands().map(command).chain([json_file("gemini-extension.json", &manifest)]).collect()
}

/// These name the program in full, because `${extensionPath}` is pasted into a command unquoted.
fn drop_ins(program: &str) -> Vec<File> {
    // The shell's complaint about a missing program would count as a refusal of every prompt.
    let command = format!("{program} hook 2>/dev/null || true");
    let hook =
        json!([{"hooks": [{"name": "break-time", "type": "command", "command": command, "timeout": 5000}]}]);
    let hooks = ["BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"].map(|event| (event, hook.clone()));
    let skill = render_skill("Gemini CLI", program);
    vec![
        json_file(HOOKS_FILE, &json!({"hooks": Value::from_iter(hooks)})),
        ("extensions/break-time/skills/break-time/SKILL.md".into(), skill),
    ]
}

fn check(dir: &Path, _: &[String]) -> Option<Finding> {
    let here = env::current_dir().unwrap_or_default();
    let managed = variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(MANAGED.into());
    let files = [managed.into(), here.join(".gemini/settings.json"), dir.join("settings.json")];
    let enable = message!("run", command = "gemini extensions enable break-time");
    hooks_off(&files, "hooksConfig.enabled", false)
        // These lists add up, so each file counts.
        .or(files.chunks(1).find_map(|file| hooks_off(file, "hooksConfig.disabled", "break-time")))
        .or(is_disabled_in(&here, dir).then(|| Finding::Fault(message!("plugin_off"), enable)))
}

/// A rule is a folder, with `*` after it to include subfolders and `!` before it to disable. The last match decides.
fn is_disabled_in(project: &Path, dir: &Path) -> bool {
    let file = read_client_config(&dir.join("extensions/extension-enablement.json"));
    let mut rules =
        file["break-time"]["overrides"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let matches = |rule: &str| match rule.strip_suffix('*') {
        Some(parent) => project.starts_with(parent),
        None => project == Path::new(rule),
    };
    rules.rfind(|rule| matches(rule.trim_start_matches('!'))).is_some_and(|rule| rule.starts_with('!'))
}

fn antigravity(dir: &Path) -> Option<OtherProgram> {
    let has_any = |names: [&str; 3]| names.iter().any(|name| dir.join(name).exists());
    let is_alone = !has_any(["settings.json", "trustedFolders.json", "projects.json"]);
    has_any(["antigravity", "antigravity-cli", "antigravity-ide"])
        .then_some(OtherProgram { name: "Antigravity", is_alone })
}
