//! How break-time is registered in Claude Code, and how `doctor` checks that.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde_json::json;

use crate::clients::registration::{
    COMMANDS, File, Plugin, Registration, UserSettings, embedded, hooks_like, hooks_off, json_file,
    project_files, read_client_config,
};
use crate::message::{Finding, message};
use crate::store::writing::paths_in;

const EXAMPLE: &str = include_str!("../../../example-settings.json");

/// The name that Claude Code gives our folder, which it loads as a plugin.
const FOLDER_ID: &str = "break-time@skills-dir";

/// Where an organisation puts settings that override all others.
const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub const REGISTRATION: Registration = Registration {
    oldest: "2.1.157",
    folder: "skills/break-time",
    files,
    drop_ins: |_| Vec::new(),
    hooks_file: Some("skills/break-time/hooks/hooks.json"),
    settings: Some(UserSettings {
        names: &["settings.json"],
        example: EXAMPLE,
        has_status_line: true,
        json_fault: |_, _| None,
    }),
    reload: "claude_reload",
    check,
    plugin,
    other_program: |_| None,
};

fn files() -> Vec<File> {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/skill");
    // With `args` no shell is started, so any path is safe.
    let mut hooks =
        hooks_like(EXAMPLE, &json!({"command": "${CLAUDE_PLUGIN_ROOT}/bin/break-time", "args": ["hook"]}));
    hooks["modules"] = json!(["./claude.tsx"]);
    // This is also the folder that `package` writes, which Codex can install as a plugin.
    let hooks_files = vec![
        ("hooks/banner.ts".into(), crate::clients::plugin::BANNER_SOURCE.into()),
        ("hooks/claude.tsx".into(), include_str!("../../../plugins/claude.tsx").into()),
        json_file("hooks/hooks.json", &hooks),
        crate::clients::codex::setup::plugin_hooks(),
    ];
    [embedded(&FOLDER, ""), embedded(&COMMANDS, "commands/"), hooks_files].concat()
}

fn check(dir: &Path, _: &[String]) -> Option<Finding> {
    let managed = managed_settings();
    let project = project_files(&[".claude/settings.local.json", ".claude/settings.json"]);
    let files = [managed.clone(), project, vec![dir.join("settings.json")]].concat();
    let folder_off = hooks_off(&files, &format!("enabledPlugins.{FOLDER_ID}"), false);
    let enable = message!("run", command = format!("claude plugin enable {FOLDER_ID}"));
    hooks_off(&files, "disableAllHooks", true)
        .or(hooks_off(&managed, "allowManagedHooksOnly", true))
        .or((folder_off.is_some() && plugin(dir).is_none())
            .then(|| Finding::Fault(message!("plugin_off"), enable)))
}

/// The file that overrides the others comes first.
fn managed_settings() -> Vec<PathBuf> {
    let mut files = Vec::from_iter(paths_in(&Path::new(MANAGED).join("managed-settings.d")));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort_by(|a, b| b.cmp(a));
    files.push(Path::new(MANAGED).join("managed-settings.json"));
    files
}

fn plugin(dir: &Path) -> Option<Plugin> {
    let settings = read_client_config(&dir.join("settings.json"));
    let plugins = settings["enabledPlugins"].as_object()?.iter();
    let ours = plugins.filter(|(id, _)| id.starts_with("break-time@") && *id != FOLDER_ID);
    let (id, on) = ours.max_by_key(|(_, on)| **on == true)?;
    Some(Plugin {
        enabled: *on == true,
        hides_folder: true,
        removal: format!("claude plugin uninstall {id}"),
    })
}
