//! A first install: the locale, and what is left by the two older tools.

use serde_json::json;

use crate::install::SETTINGS;
use crate::support::{Sandbox, assert_has};

fn setting(sandbox: &Sandbox, key: &str) -> String {
    sandbox.ok(&["config", "get", key]).trim_end().to_owned()
}

#[cfg(target_os = "linux")]
#[test]
fn the_locale_sets_the_language_on_a_first_install_only() {
    let sandbox = Sandbox::empty();
    assert_has(
        sandbox.set("LANG", "ko_KR.UTF-8").ok(&["install", "--claude"]),
        &["language = \"ko\"", "90분"],
    );
    sandbox.ok(&["config", "unset", "language"]);
    sandbox.ok(&["install"]);
    assert_eq!(setting(&sandbox, "language"), "en");
}

#[test]
fn agent_recess_fills_the_settings_that_we_lack_and_its_hook_is_pointed_out() {
    let sandbox = Sandbox::with("repeat_minutes = 45");
    let theirs = json!({"latitude": 35.68, "longitude": 139.76, "thresholdMinutes": 60, "breakGapMinutes": "soon", "cooldownMinutes": 20, "model": "big", "language": "ja"});
    sandbox.write(".agent-recess/config.json", format!("\u{feff}{theirs:#}"));
    sandbox.write(
        SETTINGS,
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "agent-recess hook"}]}]}})
            .to_string(),
    );
    assert_has(
        sandbox.ok(&["install"]),
        &["agent-recess のフックを削除", "breakGapMinutes は idle_gap_minutes に使えない"],
    );
    let settings = ["thresholds", "repeat_minutes", "idle_gap_minutes", "model", "language", "location"]
        .map(|key| setting(&sandbox, key));
    assert_eq!(settings, ["[60]", "45", "15", "", "ja", "35.68, 139.76"]);
}

#[test]
fn the_script_tools_settings_are_read_and_never_run() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        ".claude/break-time.conf",
        "\u{feff}THRESHOLDS=\"45 90 120\" # minutes\r\nIDLE_GAP=$(: >ran)\r\nSTYLE=poetic\r\n",
    );
    assert_has(sandbox.ok(&["install"]), &["Not carried over: IDLE_GAP"]);
    assert_eq!(
        ["thresholds", "repeat_minutes", "style"].map(|key| setting(&sandbox, key)),
        ["[45, 90, 120]", "0", "poetic"]
    );
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn the_script_tools_files_stay_safe_and_uninstall_brings_it_back() {
    let sandbox = Sandbox::with("");
    let hook = |command: &str| json!({"type": "command", "command": command});
    let old = hook("bash ~/.claude/skills/break-time/scripts/check_break.sh");
    sandbox.write(
        SETTINGS,
        format!("{:#}\n", json!({"hooks": {"UserPromptSubmit": [{"hooks": [old, hook("mine")]}]}})),
    );
    sandbox.write(".claude/skills/break-time/SKILL.md", "the older skill");
    sandbox.write(".claude/skills/break-time/scripts/check_break.sh", "exit 0");
    let before = sandbox.files("");

    sandbox.ok(&["install"]);
    sandbox.ok(&["install", "--statusline"]);
    assert_eq!(sandbox.json(SETTINGS)["hooks"], json!({"UserPromptSubmit": [{"hooks": [hook("mine")]}]}));
    assert_eq!(sandbox.read(".claude/skills/break-time/SKILL.md.before-break-time"), "the older skill");
    assert_eq!(sandbox.read(".claude/skills/break-time/scripts/check_break.sh"), "exit 0");
    sandbox.ok(&["uninstall"]);
    assert!(sandbox.files("") == before);

    sandbox.ok(&["install"]);
    sandbox.write(SETTINGS, "{}");
    assert_has(sandbox.ok(&["uninstall"]), &["hook is not put back", "settings.json.before-break-time"]);
}
