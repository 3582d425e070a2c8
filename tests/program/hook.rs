//! The hook on each client's wire, and on input that no client should send.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{NINE, PROGRAM, Sandbox, assert_has, finish};

fn keys(output: &Value) -> Vec<&str> {
    output.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn one_streak_runs_across_both_agents_with_no_config_file() {
    let sandbox = Sandbox::empty();
    assert!(sandbox.work(0..50).is_empty());
    let shown = sandbox.codex("codex-tui").work(50..95);
    assert_eq!(shown.len(), 1);
    assert_has(&*shown[0], &["90 minutes", "10 minutes"]);
}

#[test]
fn notify_reaches_claude_code_and_never_codex() {
    let sandbox = Sandbox::with("thresholds = [5]\nrepeat_minutes = 5\nnotify = true\nstyle = 'poetic'");
    sandbox.work(0..5);
    sandbox.at(5).prompt("go on");
    let output = sandbox.stop();
    let sequence = output["terminalSequence"].as_str().unwrap();
    assert!(
        sequence.starts_with("\x1b]9;break-time: ") && sequence.ends_with('\x07') && !sequence.contains('\n')
    );

    sandbox.set("CLAUDECODE", "1").codex("codex-tui").at(10).prompt("go on");
    assert_eq!(keys(&sandbox.stop()), ["systemMessage"]);
}

#[test]
fn agent_delivery_is_context_at_a_prompt_and_never_at_a_stop() {
    let in_codex = Sandbox::with("thresholds = [5]\ndelivery = 'agent'");
    in_codex.codex("codex-tui");
    let in_vscode = Sandbox::with("thresholds = [5]");
    in_vscode.set("CLAUDE_CODE_ENTRYPOINT", "claude-vscode");
    for sandbox in [in_codex, in_vscode] {
        sandbox.at(1).prompt("go");
        assert_eq!(sandbox.at(6).stop(), Value::Null);
        let output = sandbox.at(7).prompt("go on");
        assert_eq!(keys(&output), ["hookSpecificOutput"]);
        assert_eq!(output["hookSpecificOutput"]["hookEventName"], "UserPromptSubmit");
        assert_has(output["hookSpecificOutput"]["additionalContext"].clone(), &["own voice", "6 minutes"]);
    }
}

#[test]
fn automation_and_foreign_clients_start_no_streak() {
    type Arrange = fn(&Sandbox) -> Value;
    let cases: [Arrange; 12] = [
        |sandbox| {
            sandbox
                .set("CLAUDECODE", "1")
                .hook(json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "timestamp": 1}))
        },
        |sandbox| sandbox.set("CLAUDE_CODE_SESSION_ATTENDED", "0").prompt("hi"),
        |sandbox| sandbox.set("CLAUDE_CODE_ENTRYPOINT", "sdk-py").prompt("hi"),
        |sandbox| sandbox.prompt("<task-notification>\n<status>completed</status>"),
        |sandbox| sandbox.prompt("# Autonomous loop tick\nlook around"),
        |sandbox| {
            sandbox.hook(sandbox.event("UserPromptSubmit", json!({"prompt": "hi", "source": "loop_wakeup"})))
        },
        |sandbox| {
            sandbox
                .hook(sandbox.event("PostToolUse", json!({"tool_name": "AskUserQuestion", "agent_id": "a"})))
        },
        |sandbox| sandbox.codex("codex_exec").prompt("hi"),
        |sandbox| {
            sandbox
                .hook(sandbox.codex("codex-tui").event("UserPromptSubmit", json!({"transcript_path": null})))
        },
        |sandbox| {
            sandbox.hook(sandbox.codex("codex-tui").event("UserPromptSubmit", json!({"agent_id": "a"})))
        },
        |sandbox| {
            sandbox
                .hook(sandbox.event("UserPromptSubmit", json!({"prompt": "/snooze", "cursor_version": "2"})))
        },
        |sandbox| {
            sandbox.hook(json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "hi"}))
        },
    ];
    for (index, case) in cases.iter().enumerate() {
        let sandbox = Sandbox::with("");
        assert_eq!((case(&sandbox), &sandbox.status()["since"]), (Value::Null, &Value::Null), "case {index}");
    }
}

#[test]
fn an_answer_or_an_interrupt_starts_one() {
    for (codex, name, tool) in [
        (false, "PostToolUse", "ExitPlanMode"),
        (true, "PostToolUse", "request_user_input"),
        (true, "Interrupt", ""),
    ] {
        let sandbox = Sandbox::with("");
        let sandbox = if codex { sandbox.codex("codex-tui") } else { &sandbox };
        assert_eq!(sandbox.hook(sandbox.event(name, json!({"tool_name": tool}))), Value::Null);
        assert_eq!(sandbox.at(3).status()["worked_minutes"], 3);
    }
}

#[test]
fn a_cron_is_recognised_from_its_shortened_listing_and_cannot_snooze() {
    let (sandbox, long) = (Sandbox::with(""), "check the deploy ".repeat(200));
    let cron = |prompt: &str| json!({"prompt": prompt, "recurring": true, "next_fire_at": (NINE + 1200) as f64 * 1e3 + 0.49});
    let crons = [cron(&format!("{}… [+2400 chars]", &long[..1000])), cron("/snooze")];
    sandbox.hook(sandbox.event("Stop", json!({"session_crons": crons})));
    assert_eq!([sandbox.at(20).prompt(&long), sandbox.prompt("/snooze")], [Value::Null, Value::Null]);
    let status = sandbox.status();
    assert_eq!((&status["since"], &status["snoozed_minutes"]), (&Value::Null, &json!(0)));
}

#[test]
fn bad_input_and_unknown_flags_give_exit_0_and_no_output() {
    let sandbox = Sandbox::with("");
    let unknown = sandbox.event("Teleport", json!({})).to_string();
    let too_large = sandbox
        .event("UserPromptSubmit", json!({"prompt": "@"}))
        .to_string()
        .replace('@', &"x".repeat(64 << 20));
    let nested = "[".repeat(200_000);
    let inputs = [
        b"".as_slice(),
        b"{",
        b"\xff\xfe\0",
        b"null",
        b"[1]",
        b"{\"session_id\":7}",
        nested.as_bytes(),
        unknown.as_bytes(),
        too_large.as_bytes(),
    ];
    for input in inputs {
        assert_eq!(sandbox.feed(&["hook"], input).hook_output(), Value::Null);
    }
    assert_eq!(sandbox.status()["since"], Value::Null);
    assert_has(sandbox.read(".break-time/log"), &["not a hook event", "larger than 64 MiB"]);
    for arguments in [["hook", "--nope"], ["--nope", "hook"]] {
        assert_eq!(sandbox.feed(&arguments, "{}").hook_output(), Value::Null);
    }
    assert_eq!(sandbox.set("BREAK_TIME_NOW", "soon").prompt("hi"), Value::Null);
    assert_has(sandbox.fails(&["status"]), &["BREAK_TIME_NOW"]);
    sandbox.fails(&["hok"]);
}

#[test]
fn an_open_standard_input_holds_up_neither_an_event_nor_the_help() {
    let sandbox = Sandbox::with("");
    let with_open_input = |arguments: &[&str], sent: &str| {
        let mut child = sandbox.command(PROGRAM, arguments).spawn().unwrap();
        let mut open = child.stdin.take().unwrap();
        open.write_all(sent.as_bytes()).unwrap();
        finish(child, "")
    };
    let event = sandbox.event("UserPromptSubmit", json!({"prompt": "/break"})).to_string();
    assert_eq!(with_open_input(&["hook"], &event).hook_output()["continue"], false);
    assert_eq!(with_open_input(&["hook"], &event[..20]).hook_output(), Value::Null);
    assert_has(with_open_input(&["hook", "--help"], "").stdout, &["Usage"]);
}

#[test]
fn a_stop_with_a_million_crons_is_still_a_stop() {
    let sandbox = Sandbox::with("thresholds = [5]");
    sandbox.work(0..5);
    sandbox.at(5).prompt("go");
    let stop = sandbox.event("Stop", json!({"session_crons": [{"prompt": "ping"}, "@"]})).to_string();
    assert!(sandbox.hook(stop.replace("\"@\"", &["{}"; 1_000_000].join(",")))["systemMessage"].is_string());
    sandbox.at(60).prompt("ping");
    assert_eq!(sandbox.status()["since"], Value::Null);
}

#[test]
fn settings_in_utf_16_or_with_a_latin_1_comment_apply_and_keep_history_on() {
    let text = "model = \"\"\r\nthresholds = [5]\r\n";
    let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let saved: [Vec<u8>; 3] = [
        marked().flat_map(u16::to_le_bytes).collect(),
        marked().flat_map(u16::to_be_bytes).collect(),
        [b"# caf\xe9\r\n", text.as_bytes()].concat(),
    ];
    for bytes in saved {
        let sandbox = Sandbox::empty();
        sandbox.write(".break-time/config.toml", bytes);
        assert_eq!(sandbox.work(0..10).len(), 1);
        assert_has(sandbox.read(".break-time/history.jsonl"), &["reminder"]);
    }
}

#[test]
fn an_odd_prompt_is_still_activity() {
    let deep = format!("\"hi\", \"extra\": {}{}", "[".repeat(100_000), "]".repeat(100_000));
    for prompt in [r#""broken \ud83d emoji""#.to_owned(), format!("\"{}\"", "x\\n".repeat(3_400_000)), deep] {
        let sandbox = Sandbox::with("");
        sandbox.hook(
            sandbox.event("UserPromptSubmit", json!({"prompt": "@"})).to_string().replace("\"@\"", &prompt),
        );
        assert_eq!(sandbox.at(4).status()["worked_minutes"], 4);
    }
}

#[test]
fn the_test_clock_needs_a_data_folder_of_its_own() {
    let sandbox = Sandbox::with("");
    sandbox.set("BREAK_TIME_NOW", "2027-01-04T18:00:00+09:00").prompt("hi");
    assert_eq!(sandbox.at(7).status()["worked_minutes"], 7);

    let real = Sandbox::with("sense_input = false");
    real.set("BREAK_TIME_HOME", "").prompt("hi");
    assert_eq!(real.at(7).status()["worked_minutes"], 0);
}

#[test]
fn a_mistake_in_the_settings_is_told_once_and_the_rest_applies() {
    let sandbox = Sandbox::with("thresholds = [10]\nstyle = 'rude'\nrepeat_minuts = 5");
    let shown = sandbox.work(0..20);
    assert_eq!(shown.len(), 2);
    assert_has(
        &*shown[0],
        &["style takes friendly, poetic or aggressive", "repeat_minuts", "Did you mean repeat_minutes?"],
    );
    assert_has(&*shown[1], &["10 minutes"]);

    let broken = "model = \"\"\n\nthresholds = [10\n";
    sandbox.write(".break-time/config.toml", broken);
    let shown = sandbox.work(20..40);
    assert_eq!(shown.len(), 1);
    assert_has(&*shown[0], &["config.toml", "line 3"]);
    assert_eq!(sandbox.read(".break-time/config.toml"), broken);
}

#[test]
fn with_no_desktop_a_stop_sends_an_unseen_reminder_through_the_terminal() {
    let sandbox = Sandbox::with("thresholds = [5]");
    sandbox.prompt("go");
    assert_eq!(keys(&sandbox.at(12).stop()), ["terminalSequence"]);
    assert_eq!(keys(&sandbox.at(13).prompt("go on")), ["systemMessage"]);
}
