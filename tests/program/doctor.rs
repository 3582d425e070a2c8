//! `doctor`.

use std::fs;

use serde_json::json;

use crate::install::{HOOKS, SETTINGS};
use crate::support::server::Server;
use crate::support::{PROGRAM, Sandbox, assert_has, finish};

/// Both clients set up, with trust as Codex records it.
fn healthy() -> Sandbox {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--claude", "--codex"]);
    assert_has(sandbox.fails(&["doctor"]), &["not trusted", "/hooks"]);
    let trust = ["user_prompt_submit", "interrupt", "post_tool_use", "stop"].map(|event| {
        format!(
            "[hooks.state.{}]\ntrusted_hash = \"sha256:0\"\n",
            json!(format!("{}:{event}:0:0", sandbox.path(HOOKS).display()))
        )
    });
    sandbox.write(".codex/config.toml", trust.concat());
    sandbox
}

#[test]
fn a_healthy_set_up_passes_and_says_when_each_client_last_called() {
    let sandbox = healthy();
    sandbox.set("BREAK_TIME_IDLE", "0").prompt("go");
    let report = sandbox.at(7).ok(&["doctor"]);
    assert_has(
        report,
        &[
            "Claude Code: last called 2027-01-04 09:00 (7m ago)",
            "Codex: it has never called",
            "BREAK_TIME_IDLE",
        ],
    );
}

#[test]
fn each_fault_is_named_with_its_fix() {
    let sandbox = healthy();
    let (trust, example) =
        (sandbox.read(".codex/config.toml"), sandbox.read(".claude/skills/break-time/example-settings.json"));
    let cases = [
        (SETTINGS, example, ["doubled", "remove the extra entries"]),
        (SETTINGS, json!({"disableAllHooks": true}).to_string(), ["switched off", "disableAllHooks"]),
        (
            SETTINGS,
            json!({"enabledPlugins": {"break-time@skills-dir": false}}).to_string(),
            ["switched off", "plugin enable"],
        ),
        (SETTINGS, "{,}".into(), ["not valid JSON", "fix that file"]),
        (HOOKS, "{}".into(), ["missing", "install --codex"]),
        (HOOKS, sandbox.read(HOOKS).replace("skills", "gone"), ["stale path", "break-time install"]),
        (".codex/config.toml", format!("{trust}enabled = false"), ["switched off", "/hooks"]),
        (
            ".codex/config.toml",
            format!("{trust}[features]\nhooks = false"),
            ["switched off", "features.hooks"],
        ),
        (
            ".codex/config.toml",
            format!("{trust}[features]\ncodex_hooks = false"),
            ["switched off", "codex_hooks"],
        ),
        (".codex/config.toml", "= 1".into(), ["not valid TOML", "fix that file"]),
        (".break-time/config.toml", "model = ''\nstyle = 1".into(), ["style takes", "config edit"]),
        (".break-time/state.json", json!({"version": 9}).to_string(), ["newer", "upgrade"]),
        (
            ".claude/break-time.conf",
            "IDLE_GAP=10".into(),
            ["not carried over", "config set idle_gap_minutes"],
        ),
    ];
    for (file, text, finding) in cases {
        let before = fs::read(sandbox.path(file));
        sandbox.write(file, text);
        assert_has(sandbox.fails(&["doctor"]), &finding);
        match before {
            Ok(bytes) => sandbox.write(file, bytes),
            Err(_) => fs::remove_file(sandbox.path(file)).unwrap(),
        }
        sandbox.ok(&["doctor"]);
    }
}

#[test]
fn faults_come_first_and_what_is_not_in_use_takes_one_line() {
    let sandbox = Sandbox::with("style = 1");
    sandbox.ok(&["install", "--claude"]);
    let report = sandbox.fails(&["doctor"]);
    assert!(report.starts_with("FAULT Settings"), "{report}");
    let lines_with =
        |words: &[&str]| report.lines().filter(|line| words.iter().any(|it| line.contains(it))).count();
    assert_eq!((lines_with(&["Codex", "Copilot", "Gemini"]), lines_with(&["Ollama", "Weather"])), (1, 1));
}

#[test]
fn a_client_that_was_left_out_is_no_fault_unless_all_were() {
    let sandbox = Sandbox::with("");
    sandbox.write(HOOKS, "{,}");
    assert_has(sandbox.fails(&["doctor"]), &["not set up in any client", "break-time install"]);
    sandbox.ok(&["install", "--claude"]);
    assert_has(sandbox.ok(&["doctor"]), &["not set up in Codex", "--codex"]);
}

fn doctor_in(sandbox: &Sandbox, dir: &str) -> String {
    fs::create_dir_all(sandbox.path(dir)).unwrap();
    finish(sandbox.command(PROGRAM, &["doctor"]).current_dir(sandbox.path(dir)).spawn().unwrap(), "").stdout
}

#[test]
fn a_project_that_switches_hooks_off_is_a_fault_only_in_that_project() {
    let sandbox = healthy();
    sandbox.write("app/.git", "");
    for (file, text) in [
        (".claude/settings.json", r#"{"disableAllHooks": true}"#),
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        (".codex/config.toml", "features.hooks = false"),
    ] {
        let file = format!("app/{file}");
        sandbox.write(&file, text);
        assert_has(doctor_in(&sandbox, "app/src"), &["hooks are switched off", &file]);
        assert!(!doctor_in(&sandbox, "other").contains("FAULT"));
        fs::remove_file(sandbox.path(&file)).unwrap();
    }
    sandbox.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    sandbox.write("app/.claude/settings.json", r#"{"disableAllHooks": false}"#);
    assert!(!doctor_in(&sandbox, "app").contains("FAULT"));
}

#[cfg(unix)]
#[test]
fn geminis_last_rule_for_the_current_folder_decides() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--gemini"]);
    let home = fs::canonicalize(&sandbox.home).unwrap().display().to_string();
    let rules = [format!("!{home}/app/*"), format!("{home}/app/docs/")];
    sandbox.write(
        ".gemini/extensions/extension-enablement.json",
        json!({"break-time": {"overrides": rules}}).to_string(),
    );
    let is_off = |dir| doctor_in(&sandbox, dir).contains("gemini extensions enable");
    assert_eq!(["app", "app/src", "app/docs", "apple"].map(is_off), [true, true, false, false]);
}

#[test]
fn a_test_notification_is_tried_only_when_asked_for() {
    let sandbox = Sandbox::with("");
    assert!(!sandbox.ok(&["doctor"]).contains("Test notification"));
    assert_has(sandbox.feed(&["doctor", "--notify"], "").stdout, &["Test notification: "]);
}

#[test]
fn the_optional_services_are_checked_and_fail_nothing() {
    let (sandbox, service) = (Sandbox::empty(), Server::answering(404, json!({"error": "not found"})));
    assert_has(sandbox.ok(&["doctor"]), &["Ollama is not running"]);
    sandbox.write(
        ".break-time/config.toml",
        format!("latitude = 1\nlongitude = 1\nweather_url = '{0}'\nollama_url = '{0}'", service.url),
    );
    let report = sandbox.ok(&["doctor"]);
    assert!(!report.contains("remote"));
    assert_has(report, &["ollama pull gemma4:e2b-it-qat", "answered 404"]);
}

#[test]
fn only_a_loopback_address_counts_as_this_machine() {
    let urls = [
        "http://localhost:1",
        "http://127.0.0.2:1",
        "http://[::1]:1",
        "http://localhost.example:1",
        "http://192.0.2.1:1",
    ];
    assert_eq!(urls.map(break_time::suggestion::http::is_loopback), [true, true, true, false, false]);
}

#[test]
fn no_password_or_key_in_an_address_is_printed() {
    let (sandbox, service) = (Sandbox::empty(), Server::answering(404, json!({})));
    let host = service.url.trim_start_matches("http://");
    for url in [format!("http://me:SECRET@{host}/v1?key=SECRET"), format!("http://me:SECRET@SECRET@{host}")] {
        sandbox
            .write(".break-time/config.toml", format!("latitude = 1\nlongitude = 1\nweather_url = '{url}'"));
        let report = sandbox.set("OLLAMA_HOST", &url).ok(&["doctor"]);
        assert!(report.contains(host) && !report.contains("SECRET"), "{report}");
    }
}

#[test]
fn a_plugin_is_a_way_in_and_doctor_says_when_it_meets_the_other() {
    let sandbox = Sandbox::with("");
    let plugin =
        |on: bool| sandbox.write(SETTINGS, json!({"enabledPlugins": {"break-time@shop": on}}).to_string());
    plugin(true);
    assert_has(sandbox.ok(&["doctor"]), &["registered by the plugin"]);
    assert_has(sandbox.ok(&["install"]), &["hides the copy", "claude plugin uninstall break-time@shop"]);
    assert_has(sandbox.ok(&["doctor"]), &["hides the copy"]);
    plugin(false);
    assert_has(sandbox.fails(&["doctor"]), &["neither runs", "claude plugin uninstall"]);
    assert_has(sandbox.ok(&["uninstall"]), &["also installed as a plugin"]);
    assert_has(sandbox.fails(&["doctor"]), &["plugin is switched off"]);
}

#[cfg(unix)]
#[test]
fn a_client_that_is_too_old_is_named_and_one_that_hangs_is_given_up_on() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with("");
    let client_runs = |script: &str| {
        sandbox.write("bin/claude", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(sandbox.path("bin/claude"), fs::Permissions::from_mode(0o755)).unwrap();
    };
    sandbox.set("PATH", sandbox.path("bin").to_str().unwrap());
    client_runs("echo '2.1.99 (Claude Code)'");
    assert_has(sandbox.ok(&["install"]), &["2.1.99 is too old", "upgrade Claude Code to 2.1."]);
    assert_has(sandbox.fails(&["doctor"]), &["2.1.99 is too old"]);
    for script in ["echo 2.10.0", "echo unknown; exit 1", "exec /bin/sleep 600"] {
        client_runs(script);
        sandbox.ok(&["doctor"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_linked_server_is_not_told_that_it_lacks_a_desktop() {
    use break_time::settings::{Settings, shared::SharedSettings};
    use break_time::store::{home::Home, links};

    let sandbox = Sandbox::with("");
    sandbox.set("BREAK_TIME_NOW", "");
    let notes = ["is an estimate", "whether a microphone", "no desktop to notify"];
    assert_has(sandbox.feed(&["doctor"], "").stdout, &notes);

    let laptop_settings = SharedSettings::new(&Settings::default(), 0);
    links::save_laptop_settings(&Home::at(sandbox.path(".break-time")), &laptop_settings, true).unwrap();
    let report = sandbox.feed(&["doctor"], "").stdout;
    assert_has(report.as_str(), &["A laptop is linked"]);
    assert!(!notes.iter().chain(&["found no desktop"]).any(|note| report.contains(note)), "{report}");
}
