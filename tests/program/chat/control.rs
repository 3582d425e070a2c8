//! Starting and ending a break, finishing the day, and micro-breaks, as the user reads them.

use std::collections::BTreeSet;

use break_time::language::Language;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

/// The last prompt is at minute 40.
fn work_forty_minutes(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(config);
    sandbox.work(0..45);
    sandbox
}

fn get_answer(sandbox: &Sandbox, prompt: &str) -> Value {
    sandbox.prompt(prompt)["stopReason"].take()
}

#[test]
fn ending_a_break_says_whether_it_restarted_the_count_and_snoozes_nothing() {
    let slash_commands =
        ["end", "cancel", "stop", "off", "back", "done"].map(|word| format!("/break {word}"));
    for command in slash_commands.iter().map(String::as_str).chain(["break-time break end", "I'm back"]) {
        for (minute, answer, worked) in
            [(41, "too short to restart the count, so you are still at 41", 41), (47, "lasted 7 minutes", 0)]
        {
            let sandbox = work_forty_minutes("");
            sandbox.prompt("/break now");
            assert_has(get_answer(sandbox.at(minute), command), &[answer]);
            let status = sandbox.status();
            let state = ["worked_minutes", "snoozed_minutes", "break_left_minutes"].map(|key| &status[key]);
            assert_eq!(state, [&json!(worked), &json!(0), &Value::Null], "{command}");
        }
    }
}

#[test]
fn with_no_break_running_a_return_is_work_and_the_command_says_so() {
    let sandbox = work_forty_minutes("");
    assert_has(get_answer(sandbox.at(41), "/break stop"), &["No break is running"]);
    assert_has(sandbox.ok(&["break", "end"]), &["No break is running"]);
    assert_eq!(
        (sandbox.at(42).prompt("I'm back"), &sandbox.status()["worked_minutes"]),
        (Value::Null, &json!(42))
    );
}

#[test]
fn done_gives_the_total_and_starts_a_break_with_no_end() {
    for command in ["done for today", "break-time done", "/break-time done", "今日はここまで"] {
        let sandbox = work_forty_minutes("");
        assert_has(get_answer(sandbox.at(42), command), &["worked 42 minutes today"]);
        assert_eq!(sandbox.at(43).status()["snoozed_minutes"], 0);
        assert!(sandbox.ok(&["status"]).starts_with("On a break\nToday: "), "{command}");
        assert_eq!(sandbox.ok(&["statusline"]), "On a break\n");
    }
    assert_has(work_forty_minutes("").ok(&["done"]), &["worked 40 minutes today"]);
}

#[test]
fn a_meal_has_no_end_unless_one_is_given() {
    for (message, answer, left) in [
        ("going to lunch", "until you are back", Value::Null),
        ("going to lunch for an hour", "until 10:40", json!(60)),
    ] {
        let sandbox = work_forty_minutes("");
        assert_has(sandbox.prompt(message)["systemMessage"].take(), &[answer]);
        assert_eq!(sandbox.status()["break_left_minutes"], left);
    }
}

#[test]
fn a_break_of_over_four_hours_is_refused_and_one_that_is_too_short_says_so() {
    let sandbox = work_forty_minutes("");
    for message in ["/break until 09:30", "/break 241", "/break 2 days 1h", "taking a break until 5pm"] {
        assert_has(get_answer(&sandbox, message), &["No break", "break-time done", "break-time snooze"]);
        assert_eq!(sandbox.status()["break_left_minutes"], Value::Null);
    }
    assert_has(sandbox.fails(&["break", "5h"]), &["4 hours"]);
    assert_has(get_answer(&sandbox, "/break 4h"), &["until 13:40"]);
    assert_has(
        get_answer(&sandbox, "/break 1"),
        &["too short to count as a break, which needs at least 5 minutes"],
    );
    assert_eq!(get_answer(&sandbox, "/break 5"), "Enjoy your break: 5 minutes, until 09:45.");
}

#[test]
fn a_pause_that_nothing_observed_is_not_called_time_away() {
    let sandbox = work_forty_minutes("thresholds = [40]");
    let welcome = sandbox.at(60).prompt("fix the test")["systemMessage"].take();
    assert_eq!(welcome, "No activity was seen for 20 minutes, so the count has restarted.");
}

#[test]
fn each_microbreak_is_one_line_with_a_new_suggestion() {
    for language in Language::all() {
        let config = format!("language = '{}'\nthresholds = []\nmicrobreak_minutes = 5", language.code());
        let lines = work_forty_minutes(&config).work(45..85);
        let is_microbreak = |line: &String| {
            line.starts_with("👀 ") && line.contains("20") && !line.contains(['☕', '\n', '{'])
        };
        assert!(lines.iter().all(is_microbreak), "{lines:?}");
        assert_eq!(BTreeSet::from_iter(&lines).len(), 8, "{lines:?}");
    }
}

#[test]
fn the_banner_gets_a_frame_for_each_second_of_a_microbreak() {
    let sandbox = work_forty_minutes("microbreak_minutes = 40\nmicrobreak_seconds = '5s'");
    let get_frames = || {
        serde_json::from_str::<Value>(&sandbox.ok(&["banner", "--json"])).unwrap()["microbreak_frames"].take()
    };
    assert_eq!(
        get_frames(),
        json!([5, 4, 3, 2, 1].map(|left| format!("👀 Look at something far away. {left} s")))
    );
    sandbox.at(41);
    assert_eq!(get_frames(), json!([]));
}

#[test]
fn each_banner_button_sends_a_command_that_does_what_its_label_says() {
    let sandbox = work_forty_minutes("daily_limit_minutes = 40");
    let press_first_button = |label: &str| {
        let output: Value = serde_json::from_str(&sandbox.ok(&["banner", "--json", "--client=pi"])).unwrap();
        let button = &output["banner"]["buttons"][0];
        assert_eq!(button["label"], label);
        get_answer(&sandbox, button["command"].as_str().unwrap())
    };
    assert_has(press_first_button("Done for today"), &["worked 40 minutes today"]);
    assert_has(press_first_button("End the break"), &["Your break is over"]);
}
