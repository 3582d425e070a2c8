//! OpenCode and Pi: their setup, and the events that our plugins send.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

/// Each client's id, default directory and entry point in it.
const CLIENTS: [(&str, &str, &str); 2] = [
    ("opencode", ".config/opencode", "plugins/break-time/tui.tsx"),
    ("pi", ".pi/agent", "extensions/break-time/index.ts"),
];

fn send_event(sandbox: &Sandbox, event: &str, prompt: &str, mid_turn: bool) -> Value {
    sandbox.hook(json!({
        "plugin_client": "pi", "event": event, "session_id": "one", "turn": "1", "prompt": prompt, "mid_turn": mid_turn
    }))
}

#[test]
fn install_finds_each_client_and_uninstall_restores_its_directory() {
    for (id, directory, entry_point) in CLIENTS {
        let sandbox = Sandbox::empty();
        for name in ["settings.json", "plugins/other.ts", "extensions/other.ts", "skills/break-time/SKILL.md"]
        {
            sandbox.write(&format!("{directory}/{name}"), "the user's own\r\n");
        }
        let before = sandbox.files(directory);
        sandbox.ok(&["install"]);
        assert_has(sandbox.ok(&["doctor"]), &["the hook is registered"]);

        std::fs::remove_file(sandbox.path(&format!("{directory}/{entry_point}"))).unwrap();
        assert_has(sandbox.feed(&["doctor"], "").stdout, &[&format!("break-time install --{id}")]);
        sandbox.ok(&["uninstall", &format!("--{id}")]);
        assert_eq!(sandbox.files(directory), before);
    }
}

#[test]
fn doctor_finds_a_plugin_that_is_switched_off() {
    for (flag, file, settings) in [
        ("--opencode", ".config/opencode/cli.json", json!({"plugins": ["other", "-break-time"]})),
        ("--pi", ".pi/agent/settings.json", json!({"extensions": ["-extensions/break-time/index.ts"]})),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.ok(&["install", flag]);
        sandbox.write(file, settings.to_string());
        assert_has(sandbox.feed(&["doctor"], "").stdout, &["switched off", file.rsplit('/').next().unwrap()]);
    }
}

#[test]
fn a_moved_config_directory_is_used() {
    for (flag, variables, expected) in [
        ("--opencode", &["XDG_CONFIG_HOME"][..], "XDG_CONFIG_HOME/opencode/plugins/break-time/tui.tsx"),
        (
            "--opencode",
            &["XDG_CONFIG_HOME", "OPENCODE_CONFIG_DIR"],
            "OPENCODE_CONFIG_DIR/plugins/break-time/tui.tsx",
        ),
        ("--pi", &["PI_CODING_AGENT_DIR"], "PI_CODING_AGENT_DIR/extensions/break-time/index.ts"),
        ("--pi", &["XDG_CONFIG_HOME"], ".pi/agent/extensions/break-time/index.ts"),
    ] {
        let sandbox = Sandbox::empty();
        for name in variables {
            sandbox.set(name, sandbox.path(name).to_str().unwrap());
        }
        sandbox.ok(&["install", flag]);
        assert!(sandbox.path(expected).exists(), "{expected}");
    }
    let sandbox = Sandbox::empty();
    sandbox.set("PI_CODING_AGENT_DIR", "~/work").ok(&["install", "--pi"]);
    assert!(sandbox.path("work/extensions/break-time/index.ts").exists());
}

#[cfg(unix)]
#[test]
fn doctor_says_that_opencode_1_is_too_old_unless_version_2_is_beside_it() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::empty();
    let add_program = |name: &str, version: &str| {
        sandbox.write(name, format!("#!/bin/sh\necho {version}\n"));
        std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    };
    add_program("programs/opencode", "1.17.9");
    let diagnose = |verb| {
        sandbox.shell(&format!("PATH=\"$HOME/programs\" \"$HOME/.break-time/bin/break-time\" {verb}"), "")
    };
    sandbox.ok(&["install", "--opencode"]);
    assert_has(diagnose("doctor").stdout, &["OpenCode 1.17.9 is too old", "upgrade OpenCode to 2."]);
    add_program("programs/opencode2", "opencode v2.2.5");
    assert_has(diagnose("doctor").stdout, &["OpenCode: the hook is registered"]);
}

#[test]
fn a_plugin_inside_claude_code_is_not_taken_for_it() {
    let sandbox = Sandbox::with("thresholds = [5]");
    sandbox.set("CLAUDECODE", "1").set("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    send_event(&sandbox, "prompt", "go", false);
    assert_has(send_event(sandbox.at(5), "stop", "", false)["message"].clone(), &["5 minutes"]);
    assert_has(sandbox.ok(&["banner", "--json", "--client=pi"]), &["5 min without a break"]);
}

#[test]
fn a_command_is_answered_mid_turn_and_only_a_button_takes_the_users_name() {
    let sandbox = Sandbox::with("");
    send_event(&sandbox, "prompt", "go", false);
    assert_eq!(send_event(sandbox.at(1), "prompt", "/snooze 30", true)["answered"], true);
    sandbox.set("BREAK_TIME_TAKEN_COMMANDS", "break-reset snooze");
    assert_eq!(send_event(&sandbox, "prompt", "/snooze 20", true), Value::Null);
    assert_has(send_event(&sandbox, "button", "/snooze 10", true)["message"].clone(), &["10 minutes"]);
}

#[test]
fn what_nobody_typed_is_no_activity_and_no_command() {
    for event in ["wakeup", "notice", "subagent", "tool", "headless"] {
        let sandbox = Sandbox::with("");
        assert_eq!(send_event(&sandbox, event, "/snooze 30", false), Value::Null, "{event}");
        assert_eq!(sandbox.status()["since"], Value::Null, "{event}");
    }
}
