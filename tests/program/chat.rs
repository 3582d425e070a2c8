//! Commands from chat, and their twins in a shell.

mod answers;
mod control;
mod stats;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

#[test]
fn slash_commands_are_answered_by_the_hook() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    let cases = [
        ("/break", "20 minutes without a break"),
        ("/snooze 90", "until 10:50"),
        ("/break-time stats", "Today: 20m"),
        ("/break-time preview", "Source: fallback"),
        ("/snooze 5; touch x", "Usage"),
        ("/break soon", "No break was started"),
        ("/break-reset", "count has restarted"),
    ];
    for (prompt, answer) in cases {
        let output = sandbox.prompt(prompt);
        assert_eq!(output["continue"], false);
        assert_has(output["stopReason"].clone(), &[answer]);
    }
    let status = sandbox.status();
    assert_eq!((&status["since"], &status["snoozed_minutes"]), (&Value::Null, &json!(90)));
}

#[test]
fn codex_is_answered_in_its_own_fields_and_the_users_language() {
    let output = Sandbox::with("language = 'ko'").codex("codex-tui").prompt("break-time 스누즈");
    assert_eq!(Vec::from_iter(output.as_object().unwrap().keys()), ["continue", "stopReason"]);
    assert_has(output["stopReason"].clone(), &["60분"]);
}

#[test]
fn mid_turn_or_on_a_hidden_screen_the_command_applies_and_the_prompt_goes_on() {
    let busy = Sandbox::with("");
    busy.codex("codex-tui").prompt("go");
    let hidden = Sandbox::with("");
    hidden.set("CLAUDE_CODE_ENTRYPOINT", "claude-desktop");
    for sandbox in [busy, hidden] {
        let output = sandbox.mid_turn("snooze break-time for 2 hours");
        assert_eq!((&output["continue"], &sandbox.status()["snoozed_minutes"]), (&Value::Null, &json!(120)));
        assert_has(
            output["hookSpecificOutput"]["additionalContext"].clone(),
            &["already handled", "120 min"],
        );
    }
}

#[test]
fn the_users_own_snooze_command_stays_theirs() {
    for file in
        [".claude/commands/snooze.md", ".claude/skills/snooze/SKILL.md", "project/.claude/commands/snooze.md"]
    {
        let sandbox = Sandbox::with("");
        sandbox.write(file, "Snooze the alert.");
        assert_eq!(
            (sandbox.prompt("/snooze 30"), &sandbox.status()["snoozed_minutes"]),
            (Value::Null, &json!(0))
        );
        assert_eq!(sandbox.prompt("/break-time:snooze 30")["continue"], false);
    }
}

#[test]
fn a_copy_of_our_own_command_file_is_still_answered() {
    let sandbox = Sandbox::with("");
    sandbox.write(".claude/commands/snooze.md", include_str!("../../commands/snooze.md"));
    assert_eq!(sandbox.prompt("/snooze 30")["continue"], false);
}

#[test]
fn leaving_starts_a_break_and_still_reaches_the_agent() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    let output = sandbox.prompt("지금 휴식 중이야");
    assert_has(output["systemMessage"].clone(), &["Enjoy"]);
    assert_eq!((&output["continue"], &sandbox.status()["break_left_minutes"]), (&Value::Null, &json!(10)));
}

#[test]
fn a_doubled_hook_answers_once() {
    let sandbox = Sandbox::with("");
    assert_eq!(sandbox.prompt("/break")["continue"], false);
    assert_eq!(sandbox.mid_turn("/break"), Value::Null);
}

#[test]
fn a_reminder_after_a_guess_gives_each_clients_way_to_correct_it() {
    for (codex, correction) in [(false, "/break-reset"), (true, "reset break-time")] {
        let sandbox = Sandbox::with("thresholds = [10]");
        let sandbox = if codex { sandbox.codex("codex-tui") } else { &sandbox };
        sandbox.work(0..5);
        assert_has(&*sandbox.work(12..13)[0], &["12-minute pause", correction]);
        assert_eq!(sandbox.prompt(correction)["continue"], false);
        assert_eq!(sandbox.status()["worked_minutes"], 0);
    }
}

#[test]
fn a_shell_snooze_takes_lengths_and_refuses_the_rest() {
    let sandbox = Sandbox::with("");
    for (arguments, minutes) in [
        (&["snooze"][..], 60),
        (&["snooze", "off"], 0),
        (&["snooze", "2", "hours"], 120),
        (&["snooze", "010"], 10),
    ] {
        sandbox.ok(arguments);
        assert_eq!(sandbox.status()["snoozed_minutes"], minutes);
    }
    for length in ["abc", "-5", "1e308", "8d"] {
        assert_has(sandbox.fails(&["snooze", length]), &["Nothing was snoozed", "7 days"]);
    }
    let status = sandbox.status();
    assert_eq!(
        (&status["snoozed_minutes"], &status["since"]),
        (&json!(10), &Value::Null),
        "a shell command is no activity"
    );
}

#[test]
fn a_shell_takes_the_commands_of_chat() {
    let sandbox = Sandbox::with("");
    for (line, minutes) in [
        ("snooze until 3pm", 360),
        ("resume", 0),
        ("off", 1140),
        ("on", 0),
        ("snooze 15時まで", 360),
        ("snooze off", 0),
    ] {
        sandbox.ok(&Vec::from_iter(line.split(' ')));
        assert_eq!(sandbox.status()["snoozed_minutes"], minutes, "{line}");
    }
    assert_has(sandbox.ok(&["set", "stop_at", "6pm"]), &["working after 18:00"]);
    assert_has(sandbox.fails(&["snooze", "1:30"]), &["snooze 90m", "snooze until 1:30"]);
    assert_has(sandbox.fails(&["snooze", "tonight"]), &["has not begun", "quiet_hours"]);
    assert_has(sandbox.fails(&["stats", "36601"]), &["36600"]);
    assert_has(sandbox.fails(&["snoze"]), &["snooze"]);
}

#[test]
fn each_answer_says_the_resulting_time() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    let cases = [
        ("/snooze until 3", "until 15:00"),
        ("break-time off", "next day starts at 04:00"),
        ("/snooze 2 days", "2 days, until 2027-01-06 09:20"),
        ("/break", "Today: 20 min"),
        ("/break now", "10 minutes, until 09:30"),
        ("/break 5", "5 minutes, until 09:25"),
    ];
    for (prompt, answer) in cases {
        assert_has(sandbox.prompt(prompt)["stopReason"].clone(), &[answer]);
    }
    assert_has(sandbox.prompt("taking a 25 minute break")["systemMessage"].clone(), &["until 09:45"]);
    assert_has(sandbox.prompt("off to lunch, back at 1")["systemMessage"].clone(), &["until 13:00"]);
}

#[cfg(unix)]
#[test]
fn a_snooze_ends_at_the_time_on_the_clock_across_daylight_saving() {
    let cases = [
        ("2027-03-13T22:00:00-05:00", "until 9am", 600),
        ("2027-03-13T22:00:00-05:00", "today", 300),
        ("2027-03-13T22:00:00-05:00", "until 2:30am", 240),
        ("2027-11-06T22:00:00-04:00", "until 9am", 720),
        ("2027-11-06T22:00:00-04:00", "until 2am", 300),
        ("2027-11-07T01:40:00-04:00", "until 1:30am", 50),
        ("2027-01-05T01:00:00-05:00", "today", 180),
        ("2027-01-05T01:00:00-05:00", "until tomorrow 9am", 480),
        ("2027-01-05T01:00:00-05:00", "until midnight", 1380),
        ("2027-01-04T15:00:00-05:00", "until 3pm", 1440),
        ("2027-01-04T15:00:00-05:00", "this afternoon", 180),
        ("2027-01-04T21:00:00-05:00", "tonight", 420),
        ("2027-01-08T16:00:00-05:00", "for the weekend", 3600),
    ];
    for (now, end, minutes) in cases {
        let sandbox = Sandbox::with("");
        sandbox.set("TZ", "EST5EDT,M3.2.0,M11.1.0").set("BREAK_TIME_NOW", now).ok(&["snooze", end]);
        assert_eq!(sandbox.status()["snoozed_minutes"], minutes, "{now} {end}");
    }
}

#[test]
fn chat_changes_a_setting_but_never_an_address() {
    let sandbox = Sandbox::with("");
    let answer = |prompt| sandbox.codex("codex-tui").prompt(prompt)["stopReason"].take();
    assert_has(answer("break-time set style poetic"), &["Reminders are poetic"]);
    assert_has(answer("break-time unset style"), &["Reminders are friendly"]);
    assert_has(answer("break-time set quiet_hours 12-1"), &["12:00-13:00", "12:00-01:00"]);
    assert_has(answer("break-time set stlye poetic"), &["Did you mean style?"]);
    for prompt in [
        "break-time set ollama_url 127.0.0.1:1",
        "set break-time weather url to http://127.0.0.1:1",
        "$break-time config set GEOCODING_URL=http://127.0.0.1:1",
        "break-time unset weather_url",
    ] {
        assert_has(answer(prompt), &["only a shell"]);
    }
    assert_eq!(sandbox.read(".break-time/config.toml"), "model = \"\"\n");
    assert_has(answer("break-time set language 日本語"), &["言語は日本語"]);
}

#[test]
fn a_service_verb_or_an_unknown_argument_in_a_shell_changes_nothing() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..15);
    let before = sandbox.files(".break-time");
    for line in ["restart", "stop", "reset --all", "reset the database", "break soon", "snoze 10"] {
        sandbox.fails(&Vec::from_iter(line.split(' ')));
    }
    assert!(sandbox.files(".break-time") == before);
}

#[test]
fn the_first_message_after_a_reminder_needs_no_name() {
    let after = |minutes: i64, messages: &[&str]| {
        let sandbox = Sandbox::with("thresholds = [10]");
        sandbox.work(0..minutes);
        let answers = messages.iter().zip(minutes..).map(|(text, minute)| sandbox.at(minute).prompt(text));
        (answers.last().unwrap()["continue"] == false, sandbox.status()["snoozed_minutes"].take())
    };
    assert_eq!(after(11, &["5 more minutes"]), (true, json!(5)));
    assert_eq!(after(11, &["I just had a break"]), (true, json!(0)));
    for untouched in [after(11, &["not now"]), after(11, &["go on", "snooze 30"]), after(6, &["snooze 30"])] {
        assert_eq!(untouched, (false, json!(0)));
    }
}

#[test]
fn a_snooze_says_when_the_next_reminder_comes_and_how_long_the_streak_will_be() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..45);
    assert!(
        sandbox
            .ok(&["snooze", "10"])
            .ends_with("until 09:50. Your time still counts. The next reminder comes at 10:30.\n")
    );
    sandbox.work(45..95);
    assert_has(sandbox.at(92).ok(&["snooze", "10"]), &["comes at 10:42", "worked 102 minutes"]);
}

#[test]
fn a_night_worker_snoozes_until_their_own_day_starts() {
    let sandbox = Sandbox::with("day_starts_at = '2pm'");
    assert_has(sandbox.at(17 * 60).ok(&["off"]), &["starts at 14:00, in 12 hours"]);
}
