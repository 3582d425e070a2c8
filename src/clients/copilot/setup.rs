//! How break-time is registered in Copilot CLI, and how `doctor` checks that.

use std::path::Path;

use serde_json::{Value, json};

use super::COMMAND_SKILL;
use crate::clients::registration::{
    File, Registration, SKILL, hooks_off, json_file, project_files, slash_commands,
};
use crate::message::Finding;

const HOOKS_FILE: &str = "hooks/break-time.json";

pub const REGISTRATION: Registration = Registration {
    oldest: "1.0.102",
    folder: "skills/break-time",
    files: || vec![("SKILL.md".into(), SKILL.into())],
    drop_ins,
    hooks_file: Some(HOOKS_FILE),
    settings: None,
    reload: "restart",
    check,
    plugin: |_| None,
    other_program: |_| None,
};

fn drop_ins(program: &str) -> Vec<File> {
    // With `exec` in place of `bash`, its messages are not shown.
    let hook = json!([{"type": "command", "bash": format!("{program} hook"), "timeoutSec": 5}]);
    let events = ["UserPromptSubmit", "PostToolUse", "Stop", "ErrorOccurred", "SessionEnd"];
    let hooks = Value::from_iter(events.map(|event| (event, hook.clone())));
    let skill = |(name, description)| {
        let head = format!("name: {name}\ndescription: {description}\ndisable-model-invocation: true");
        (format!("skills/{name}/SKILL.md"), format!("---\n{head}\n---\n\n{COMMAND_SKILL}\n").into())
    };
    slash_commands()
        .map(skill)
        .chain([json_file(HOOKS_FILE, &json!({"version": 1, "hooks": hooks}))])
        .collect()
}

fn check(dir: &Path, _: &[String]) -> Option<Finding> {
    let project = project_files(&[".github/copilot/settings.local.json", ".github/copilot/settings.json"]);
    hooks_off(&[project, vec![dir.join("settings.json")]].concat(), "disableAllHooks", true)
}
