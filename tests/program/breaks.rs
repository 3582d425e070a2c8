//! A break and a call from start to end, with the watcher's polls on the test clock.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

/// A poll each minute, at a desktop whose last input is at the minute that `last_input` gives.
/// Returns each notification with its minute.
fn polls(
    sandbox: &Sandbox,
    minutes: RangeInclusive<i64>,
    last_input: impl Fn(i64) -> i64,
) -> Vec<(i64, String)> {
    let poll = |minute| {
        sandbox.at(minute).set("BREAK_TIME_IDLE", &((minute - last_input(minute)) * 60).to_string());
        let polled: Value = serde_json::from_str(&sandbox.ok(&["watch", "--once"])).unwrap();
        Some((minute, polled["notification"].as_str()?.to_owned()))
    };
    minutes.filter_map(poll).collect()
}

fn typing(minute: i64) -> i64 {
    minute
}

#[test]
fn an_announced_break_counts_down_ends_with_a_notification_and_is_welcomed_back() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    assert_eq!(sandbox.at(21).prompt("/break 6")["stopReason"], "Enjoy your break: 6 minutes, until 09:27.");
    assert_eq!(polls(&sandbox, 22..=23, |_| 21), []);
    assert_eq!(sandbox.status()["break_left_minutes"], 4);
    assert_eq!(sandbox.ok(&["statusline"]), "On a break · 4 min left\n");
    assert_eq!(sandbox.ok(&["status"]), "On a break · 4 min left\nToday: 23 minutes.\n");
    assert_eq!(
        polls(&sandbox, 24..=30, |_| 21),
        [(27, "Your break is over. Come back when you are ready.".into())]
    );
    assert_eq!(sandbox.status()["break_left_minutes"], Value::Null);
    assert_eq!(
        sandbox.work(31..45),
        ["Welcome back. You were away for 10 minutes, so the count has restarted."]
    );
}

#[test]
fn on_a_hidden_screen_the_agent_confirms_the_break_and_welcomes_back() {
    for (config, field) in
        [("", "/hookSpecificOutput/additionalContext"), ("delivery = 'message'", "/systemMessage")]
    {
        let sandbox = Sandbox::with(config);
        sandbox.set("CLAUDE_CODE_ENTRYPOINT", "claude-desktop").work(0..25);
        let said = |minute, prompt| sandbox.at(minute).prompt(prompt).pointer(field).cloned().unwrap();
        assert_has(said(25, "taking a break"), &["10 minutes, until 09:35"]);
        sandbox.stop();
        assert_has(said(37, "now the docs"), &["You were away for 12 minutes"]);
    }
}

#[test]
fn a_shell_starts_a_break_too() {
    let sandbox = Sandbox::with("break_minutes = 15");
    assert_has(sandbox.ok(&["break"]), &["15 minutes, until 09:15"]);
    assert_has(sandbox.ok(&["break", "until", "1pm"]), &["4 hours, until 13:00"]);
    assert_eq!(sandbox.at(40).status()["break_left_minutes"], 200);
}

#[test]
fn a_poll_notifies_of_an_unseen_reminder_and_says_when_to_stop_polling() {
    let sandbox = Sandbox::with("thresholds = [5]");
    let poll = |minute| serde_json::from_str::<Value>(&sandbox.at(minute).ok(&["watch", "--once"])).unwrap();
    assert_eq!(poll(0), json!({"watching": false, "notification": null}));
    sandbox.prompt("go");
    let [(10, text)] = &polls(&sandbox, 1..=10, typing)[..] else { panic!("one notification, at minute 10") };
    assert_has(&**text, &["☕", "10 minutes"]);
    assert_has(sandbox.at(11).stop()["systemMessage"].take(), &["11 minutes"]);
    assert_eq!(sandbox.read(".break-time/history.jsonl").lines().count(), 1);
    assert_eq!([1451, 1452].map(|minute| poll(minute)["watching"].take()), [true, false]);
    sandbox.set("BREAK_TIME_IDLE", "").prompt("go");
    assert_eq!([1512, 1513].map(|minute| poll(minute)["watching"].take()), [true, false]);
}

#[test]
fn a_call_holds_the_reminder_until_it_ends_unless_calls_are_not_sensed() {
    for (config, notified, worked) in [("", vec![27], 27), ("sense_calls = false", vec![], 1)] {
        let sandbox = Sandbox::with(&format!("thresholds = [15]\n{config}"));
        sandbox.set("BREAK_TIME_CALL", "0").prompt("go");
        polls(&sandbox, 1..=2, typing);
        assert_eq!(polls(sandbox.set("BREAK_TIME_CALL", "1"), 3..=25, |_| 2), []);
        assert_eq!(sandbox.ok(&["status"]).contains("in a call"), config.is_empty());
        let after = polls(sandbox.set("BREAK_TIME_CALL", "0"), 26..=27, typing);
        assert_eq!(Vec::from_iter(after.iter().map(|sent| sent.0)), notified);
        assert_eq!(sandbox.status()["worked_minutes"], worked);
    }
}

#[test]
fn the_time_to_stop_is_named_with_the_days_total_only_from_an_hour_on() {
    let reminder = |from| Sandbox::with("stop_at = '18:00'").work(from..545).concat();
    assert_eq!(
        reminder(535),
        "☕ It is past 18:00, your time to stop. Note down your next step, and finish for today."
    );
    assert_has(reminder(470), &["☕ It is past 18:00", "70 minutes"]);
}

#[test]
fn input_on_the_lock_screen_is_no_activity_and_a_streak_out_of_scope_leaves_no_trace() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    polls(&sandbox, 20..=20, typing);
    polls(sandbox.set("BREAK_TIME_LOCKED", "1"), 21..=40, typing);
    assert_eq!(sandbox.status()["since"], Value::Null);
    let read_traces = || [".break-time/history.jsonl", ".break-time/log"].map(|name| sandbox.read(name));
    let before = read_traces();
    assert_eq!(polls(sandbox.set("BREAK_TIME_LOCKED", "0"), 200..=300, typing), []);
    assert_has(sandbox.ok(&["status"]), &["100 minutes", "agent"]);
    polls(&sandbox, 301..=311, |_| 300);
    assert_eq!((read_traces(), &sandbox.status()["today_minutes"]), (before, &json!(20)));
}

#[test]
fn a_break_with_no_streak_before_it_lasts_from_its_announcement() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["break", "20"]);
    assert_has(sandbox.at(7).ok(&["break", "end"]), &["7 minutes"]);
    sandbox.at(100).ok(&["break", "20"]);
    assert_has(sandbox.ok(&["break", "end"]), &["too short"]);
}
