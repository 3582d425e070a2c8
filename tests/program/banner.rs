//! What Claude Code's module asks of the program: the banner, its commands, and the terminal's notification.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

fn ask(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.ok(&["banner", "--json", "--notify"])).unwrap()
}

/// The answer to a slash command or a button, as the module gets it.
fn send(sandbox: &Sandbox, command: &str) -> Value {
    let fields = json!({"prompt": command, "prompt_id": command, "source": "user"});
    sandbox.hook(sandbox.event("SlashCommand", fields))["stopReason"].take()
}

/// In a run that began at minute 0, with a reminder due at minute 5.
fn running() -> Sandbox {
    let sandbox = Sandbox::with("thresholds = [5]");
    sandbox.prompt("go");
    sandbox
}

#[test]
fn with_no_streak_the_next_question_is_ten_minutes_away_and_nothing_is_written() {
    let sandbox = Sandbox::empty();
    let update = ask(&sandbox);
    assert_eq!((&update["banner"], &update["ask_again_in_seconds"]), (&Value::Null, &json!(600)));
    assert_eq!(sandbox.count_files(), 0);
}

#[test]
fn the_module_is_told_to_ask_again_when_the_banner_will_change() {
    let sandbox = running();
    assert_eq!(ask(&sandbox)["ask_again_in_seconds"], 60);
    let update = ask(sandbox.at(1));
    assert_has(update["banner"]["text"].clone(), &["good moment"]);
    assert_eq!(update["ask_again_in_seconds"], 240);
    let expected = json!({
        "text": "☕ 5 min without a break",
        "buttons": [
            {"label": "Take a break", "command": "/break now"},
            {"label": "10 more minutes", "command": "/snooze 10"},
        ],
        "hint": "/break now · /snooze 10",
    });
    assert_eq!(ask(sandbox.at(5))["banner"], expected);
}

#[test]
fn a_snooze_from_elsewhere_changes_the_file_that_the_module_watches() {
    let sandbox = running();
    let file = ask(sandbox.at(5))["banner_file"].as_str().unwrap().to_owned();
    let before = sandbox.read(&file);
    ask(&sandbox);
    assert_eq!(sandbox.read(&file), before);
    sandbox.ok(&["snooze"]);
    assert_ne!(sandbox.read(&file), before);
    assert_eq!(ask(&sandbox)["banner"], Value::Null);
}

#[test]
fn a_button_is_answered_mid_run_and_the_run_goes_on() {
    let sandbox = running();
    assert_has(send(sandbox.at(2), "/snooze 10"), &["10 min"]);
    // In a running turn, a phrase must reach the model, because stopping it would stop the turn.
    assert_eq!(sandbox.at(3).mid_turn("break-time status")["continue"], Value::Null);
    assert_has(send(sandbox.at(4), "/break now"), &["09:14"]);
    assert_eq!(ask(sandbox.at(8))["banner"]["text"], "On a break · 6 min left");
}

#[test]
fn a_command_that_is_for_the_model_is_left_alone() {
    let sandbox = Sandbox::with("");
    assert_eq!(
        (send(&sandbox, "/break-time configure"), &sandbox.status()["since"]),
        (Value::Null, &Value::Null)
    );
}

#[test]
fn with_a_snooze_command_of_the_users_own_the_button_works_and_the_hint_names_ours() {
    let sandbox = running();
    sandbox.write(".claude/commands/snooze.md", "Silence the pager.");
    assert_eq!(ask(sandbox.at(5))["banner"]["hint"], "/break now · /break-time:snooze 10");
    assert_has(send(&sandbox, "/snooze 10"), &["10 min"]);
}

#[test]
fn one_session_gets_the_notification_and_can_give_it_back_for_the_hook_to_send() {
    let sandbox = running();
    ask(sandbox.at(5));
    assert_has(sandbox.at(10).ok(&["banner", "--json"]), &[r#""notification":null"#]);
    assert_has(ask(&sandbox)["notification"].take(), &["10 minutes"]);
    assert_eq!(ask(&sandbox)["notification"], Value::Null);
    sandbox.ok(&["banner", "--not-sent"]);
    assert_has(sandbox.stop()["terminalSequence"].take(), &["10 minutes"]);
}

#[test]
fn a_headless_run_is_told_nothing() {
    let sandbox = running();
    assert_eq!(sandbox.set("CLAUDE_CODE_SESSION_ATTENDED", "0").ok(&["banner", "--json", "--notify"]), "");
}

#[test]
fn a_step_that_takes_down_a_banner_that_time_alone_put_up_tells_the_other_sessions() {
    let sandbox = running();
    let update = ask(sandbox.at(2));
    assert_has(update["banner"]["text"].clone(), &["good moment"]);
    let file = update["banner_file"].as_str().unwrap();
    let before = sandbox.read(file);
    sandbox.stop();
    assert_eq!(ask(&sandbox)["banner"], Value::Null);
    assert_ne!(sandbox.read(file), before);
}

#[test]
fn a_micro_break_counts_down_without_waking_the_other_sessions() {
    let sandbox = Sandbox::with("microbreak_minutes = 10");
    sandbox.work(0..10);
    let idle = ask(sandbox.at(10));
    let before = sandbox.read(idle["banner_file"].as_str().unwrap());
    assert_has(sandbox.prompt("go")["systemMessage"].take(), &["👀"]);
    assert_eq!(ask(&sandbox)["microbreak_frames"].as_array().unwrap().len(), 20);
    assert_eq!(sandbox.read(idle["banner_file"].as_str().unwrap()), before);
    assert_eq!(idle["ask_again_in_seconds"], 600);
}
