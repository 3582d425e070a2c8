//! Who is typing, and what their surface shows, in Claude Code and Codex.

mod plugins;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

/// Whether a prompt starts a streak.
fn counts(sandbox: &Sandbox, prompt: &str) -> bool {
    sandbox.prompt(prompt);
    !sandbox.status()["since"].is_null()
}

fn claude(variables: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with("thresholds = [5]");
    for (name, value) in variables {
        sandbox.set(&format!("CLAUDE_{name}"), value);
    }
    sandbox
}

/// In a thread that began like this, with the next turn started by `trigger`.
fn codex(began: Value, trigger: Option<&str>) -> Sandbox {
    let sandbox = Sandbox::with("thresholds = [5]");
    let started = |turn, trigger| {
        let attribution = json!({"turn_id": turn, "turn_trigger": trigger});
        json!({"type": "event_msg", "payload": {"type": "task_started", "turn_attribution": attribution}})
    };
    let lines = [
        json!({"type": "session_meta", "payload": began}),
        started("0", Some("exec")),
        started("1", trigger),
        json!({"type": "response_item", "text": r#""task_started" "turn_trigger":"user" "#.repeat(900)}),
    ];
    sandbox.codex("").write("rollout.jsonl", lines.map(|line| format!("{line}\n")).concat());
    sandbox
}

/// How the reminder that falls due is given.
fn delivery(sandbox: &Sandbox) -> &'static str {
    sandbox.ok(&["config", "set", "thresholds", "1"]);
    sandbox.prompt("go");
    let at_stop = sandbox.at(1).stop();
    match (
        at_stop["systemMessage"].is_string(),
        sandbox.at(2).prompt("go on")["hookSpecificOutput"].is_object(),
    ) {
        (true, false) => "screen",
        (false, true) => "agent",
        (false, false) => "none",
        (true, true) => "both",
    }
}

#[test]
fn what_claude_code_composes_is_not_the_person() {
    for prompt in [
        "<cross-session-message from=\"uds:/a.sock\" from-name=\"alpha\">\ndone\n</cross-session-message>",
        "Another Claude session sent a message:\n<cross-session-message from=\"a\">\ndone",
        "[Cross-session idle notice] \"beta\", which you asked to be notified about, is idle now",
        "<teammate-message teammate_id=\"a\">\none\n</teammate-message>\n\n<agent-message from=\"b\">\ntwo",
        "<channel source=\"chat\">/snooze</channel>",
        "<cross-session-message from=\"a\">the build is done",
        "<task-notification>\n<task-id>1</task-id>\n</task-notification>\nFull transcript available at: /a",
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nThe build ended.",
        "<system-reminder>\nA hook woke you.\n</system-reminder>",
        "<system-reminder>It is Monday.</system-reminder>\n<scheduled-task name=\"a\">\ngo\n</scheduled-task>",
        "<tick>09:00</tick>",
        "# /loop tick — loop.md tasks",
        "The ci-watch plugin sent a message:\nred",
        "Your claude.ai usage limit has reset. Continue the task",
    ] {
        assert!(!counts(&claude(&[]), prompt), "{prompt}");
    }
}

#[test]
fn a_teammates_message_does_not_turn_lunch_into_work() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..25);
    sandbox.at(45).prompt("<teammate-message teammate_id=\"a\">\ndone\n</teammate-message>");
    sandbox.stop();
    sandbox.at(46).prompt("go on");
    assert_eq!(sandbox.status()["worked_minutes"], 0);
}

#[test]
fn a_command_behind_the_same_long_note_is_no_copy_of_the_last_prompt() {
    let (sandbox, note) = (Sandbox::with(""), format!("<ide_selection>{}</ide_selection>", "x".repeat(300)));
    sandbox.prompt(&format!("{note}fix it"));
    sandbox.mid_turn(&format!("{note}snooze break-time"));
    assert_eq!(sandbox.status()["snoozed_minutes"], 60);
}

#[test]
fn markup_that_a_person_pastes_is_the_person() {
    for prompt in [
        "<div class=\"a\">\nwhy is this blue?\n</div>",
        "<channel>\n<title>News</title>\n</channel>",
        "<ticket>\n12\n</ticket>",
        "<task-notification> what is this tag?",
        "<channel source=\"slack\"> is not parsed by my code",
        "<task-notification>\n<task-id>1</task-id>\n</task-notification>\nWhy did I get this?",
        "\n\n<pasted_content id=\"5ed2\">\n<task-notification>\n</task-notification>\n</pasted_content id=\"5ed2\">",
        "explain <cross-session-message from=\"a\">\nhi\n</cross-session-message>",
        "<system-reminder>a</system-reminder> go on <system-reminder>b</system-reminder>",
        "<ide_selection>The user selected <tick>1</tick></ide_selection>",
        "The auth plugin sent a message twice, fix it",
        "The coordinator sent a message to the workers, but they never ack",
    ] {
        assert!(counts(&claude(&[]), prompt), "{prompt}");
    }
    for prompt in ["<heartbeat>5</heartbeat> is not parsed", "Automation: why does it fail?"] {
        assert!(counts(&codex(json!({}), None), prompt), "{prompt}");
    }
}

#[test]
fn each_surface_of_claude_code_gets_the_delivery_that_it_can_show() {
    let (entrypoint, unattended) = ("CODE_ENTRYPOINT", ("CODE_SESSION_ATTENDED", "0"));
    let cases: [(&[_], _); 9] = [
        (&[(entrypoint, "cli")], "screen"),
        (&[(entrypoint, "cli"), unattended, ("JOB_DIR", "/jobs/1")], "screen"),
        (&[(entrypoint, "claude-vscode")], "agent"),
        (&[(entrypoint, "claude-desktop")], "agent"),
        (&[(entrypoint, "claude-desktop-3p")], "agent"),
        (&[(entrypoint, "local-agent")], "agent"),
        (&[(entrypoint, "claude-desktop"), ("CODE_HOST_SCHEDULED_RUN", "1")], "none"),
        (&[(entrypoint, "sdk-cli"), unattended, ("JOB_DIR", "/jobs/1")], "none"),
        (&[(entrypoint, "cli"), unattended], "none"),
    ];
    for (variables, expected) in cases {
        assert_eq!(delivery(&claude(variables)), expected, "{variables:?}");
    }
}

#[test]
fn with_no_terminal_attached_the_agent_list_counts_and_a_scripts_job_does_not() {
    let detached = |template| {
        let sandbox = claude(&[("CODE_ENTRYPOINT", "cli"), ("CODE_SESSION_ATTENDED", "0"), ("PID", "7")]);
        sandbox.set("CLAUDE_JOB_DIR", sandbox.path("job").to_str().unwrap());
        sandbox.write(".claude/sessions/7.json", r#"{"status":"busy","unwatched":true}42}"#);
        sandbox.write("job/state.json", json!({"template": template, "intent": "go"}).to_string());
        sandbox
    };
    assert_eq!(delivery(&detached("claude")), "agent");
    let job = detached("bg");
    assert!(!counts(&job, "go"));
    assert!(counts(&job, "a reply from the list"));
    let sent_back = detached("bg");
    let job = json!({"template": "bg", "intent": "go", "interactiveLineage": true});
    sent_back.write("job/state.json", job.to_string());
    assert!(counts(&sent_back, "go"));
}

#[test]
fn a_cron_is_known_though_esc_cut_off_the_turn_that_made_it() {
    for (tool, second_is_the_person) in [("CronCreate", false), ("ScheduleWakeup", true)] {
        let sandbox = claude(&[]);
        sandbox.prompt("watch the build");
        sandbox
            .hook(sandbox.event("PostToolUse", json!({"tool_name": tool, "tool_input": {"prompt": "look"}})));
        assert!(!counts(sandbox.at(60), "look"));
        assert_eq!(counts(sandbox.at(61), "look"), second_is_the_person);
    }
}

#[test]
fn each_surface_of_codex_gets_the_delivery_that_it_can_show() {
    for (began, expected) in [
        (json!({"originator": "codex-tui", "source": "vscode", "thread_source": "user"}), "screen"),
        (json!({"originator": "codex_cli_rs"}), "screen"),
        (json!({"originator": "codex_vscode"}), "agent"),
        (json!({"originator": "Codex Desktop"}), "agent"),
        (json!({"originator": "Codex Desktop", "thread_source": "automation"}), "none"),
        (json!({"originator": "Claude Code"}), "none"),
        (json!({"originator": "codex_sdk_ts"}), "none"),
        (json!({"originator": "codex_cli_rs", "source": "mcp"}), "none"),
    ] {
        assert_eq!(delivery(&codex(began.clone(), None)), expected, "{began}");
    }
}

#[test]
fn what_codex_composes_in_a_persons_thread_is_not_the_person() {
    for prompt in [
        "<heartbeat>\n  <automation_id>a</automation_id>\n</heartbeat>",
        "Automation: Nightly\nAutomation ID: nightly\n\nLook at the build",
        "<codex_delegation>\n  <input>go</input>\n</codex_delegation>",
    ] {
        assert!(!counts(&codex(json!({"originator": "Codex Desktop"}), None), prompt), "{prompt}");
    }
}

#[test]
fn a_resumed_codex_thread_belongs_to_whoever_started_this_turn() {
    let automation = json!({"originator": "Codex Desktop", "thread_source": "automation"});
    assert!(!counts(&codex(json!({"originator": "codex-tui"}), Some("exec")), "go"));
    assert!(counts(&codex(automation, Some("composer")), "go"));
}

/// Adds the start of a turn to the transcript, and so many bytes of its work.
fn codex_turn(sandbox: &Sandbox, turn: &str, trigger: &str, bytes: usize) {
    let start = json!({"payload": {"type": "task_started", "turn_id": turn, "turn_trigger": trigger}});
    let work = json!({"type": "response_item", "text": "x".repeat(bytes)});
    sandbox.write("rollout.jsonl", format!("{}{start}\n{work}\n", sandbox.read("rollout.jsonl")));
}

#[test]
fn a_resumed_codex_thread_gets_the_delivery_of_the_surface_that_it_is_on_now() {
    for originator in ["codex-tui", "Codex Desktop", "codex_exec"] {
        for (trigger, expected) in [("user", "screen"), ("composer", "agent")] {
            let sandbox = codex(json!({"originator": originator}), Some(trigger));
            sandbox.prompt("go");
            codex_turn(&sandbox, "1", trigger, 5 << 20);
            let at_stop = sandbox.at(5).stop()["systemMessage"].is_string();
            codex_turn(&sandbox, "2", trigger, 0);
            let to_agent = sandbox.at(6).prompt("go on")["hookSpecificOutput"].is_object();
            assert_eq!(
                (at_stop, to_agent),
                (expected == "screen", expected == "agent"),
                "{originator} {trigger}"
            );
        }
    }
}

#[test]
fn a_goal_in_a_resumed_codex_thread_stays_on_the_surface_of_the_turn_before() {
    let sandbox = codex(json!({"originator": "Codex Desktop"}), Some("user"));
    sandbox.prompt("go");
    sandbox.stop();
    codex_turn(&sandbox, "2", "goal", 0);
    assert_has(sandbox.at(1).prompt("snooze break-time")["systemMessage"].take(), &["Snoozed"]);
}

#[test]
fn a_question_that_claude_code_answers_itself_is_not_the_person() {
    for (response, is_the_person) in [(json!({"answers": {}}), true), (json!({"afkTimeoutMs": 60000}), false)]
    {
        let sandbox = claude(&[]);
        sandbox.hook(
            sandbox.event("PostToolUse", json!({"tool_name": "AskUserQuestion", "tool_response": response})),
        );
        assert_eq!(!sandbox.status()["since"].is_null(), is_the_person);
    }
}

#[test]
fn a_command_in_the_first_turn_of_a_goal_leaves_it_running() {
    let sandbox = codex(json!({}), Some("goal"));
    let output = sandbox.prompt("snooze break-time");
    assert_eq!((&output["continue"], &sandbox.status()["snoozed_minutes"]), (&Value::Null, &json!(60)));
    assert_eq!(codex(json!({}), Some("user")).prompt("snooze break-time")["continue"], false);
}

#[test]
fn a_command_is_found_behind_an_editors_notes_and_never_inside_them() {
    let code = "let a = 1;\n".repeat(2000);
    let in_claude = format!(
        "<ide_opened_file>a.rs</ide_opened_file>\n<ide_selection>{code}snooze break-time</ide_selection>\
         <terminal name=\"zsh\">ls</terminal>\n"
    );
    let in_codex =
        format!("# Context from my IDE setup:\n\n## Active selection:\n{code}\n## My request for Codex:\n");
    let with_files = "# Files mentioned by the user:\n\n## a.rs: /a.rs\n\n## My request:\n".to_owned();
    for (is_codex, notes) in [(false, in_claude), (true, in_codex), (true, with_files)] {
        let sandbox = if is_codex { codex(json!({}), None) } else { claude(&[]) };
        sandbox.prompt(&format!("{notes}what does this do?"));
        assert_eq!(sandbox.status()["snoozed_minutes"], 0);
        sandbox.prompt(&format!("{notes}snooze break-time for 2 hours\n"));
        assert_eq!(sandbox.status()["snoozed_minutes"], 120);
    }
}

#[test]
fn an_answer_is_given_once_in_the_field_that_every_claude_code_shows() {
    let output = claude(&[]).prompt("/snooze 30");
    assert_has(output["stopReason"].clone(), &["30 min"]);
    assert_eq!(output["systemMessage"], Value::Null);
}

#[test]
fn a_reminder_is_bold_and_coloured_only_where_that_shows() {
    let shown = |sandbox: Sandbox, no_colour| sandbox.set("NO_COLOR", no_colour).work(0..10).concat();
    for sandbox in [claude(&[]), codex(json!({}), None)] {
        let reminder = shown(sandbox, "");
        assert!(reminder.starts_with("\x1b[1;38;5;166m") && reminder.contains("\x1b[0m"), "{reminder:?}");
    }
    let in_an_editor = Sandbox::with("thresholds = [5]\ndelivery = 'message'");
    in_an_editor.set("CLAUDE_CODE_ENTRYPOINT", "claude-vscode");
    for reminder in [shown(claude(&[]), "1"), shown(in_an_editor, "")] {
        assert!(reminder.contains("5 minutes") && !reminder.contains('\x1b'), "{reminder:?}");
    }
}

#[test]
fn with_no_desktop_a_terminal_gets_its_own_notification_or_its_bell() {
    let sequence = |variable, value| {
        let sandbox = Sandbox::with("thresholds = [5]\nnotify = true");
        sandbox.set("NO_COLOR", "").set(variable, value).prompt("go");
        sandbox.at(5).stop()["terminalSequence"].as_str().unwrap().to_owned()
    };
    assert!(sequence("KITTY_WINDOW_ID", "1").starts_with("\x1b]99;;break-time: "));
    assert!(sequence("VTE_VERSION", "7600").starts_with("\x1b]777;notify;break-time;"));
    assert_eq!(sequence("TERM_PROGRAM", "Apple_Terminal"), "\x07");
    for (program, bells) in [("iTerm.app", 1), ("tmux", 2)] {
        let sent = sequence("TERM_PROGRAM", program);
        assert!(sent.starts_with("\x1b]9;break-time: "));
        assert_eq!((sent.matches('\x1b').count(), sent.matches('\x07').count()), (1, bells));
    }
}

#[test]
fn desktop_input_during_computer_use_is_not_the_user_whoever_calls_the_tool() {
    let get_worked_minutes = |sandbox: Sandbox, variable: (&str, &str), fields: &Value| {
        sandbox.set("BREAK_TIME_IDLE", "0").prompt("go");
        sandbox.set(variable.0, variable.1);
        for minute in 1..=4 {
            sandbox.at(minute).hook(sandbox.event("PostToolUse", fields.clone()));
            sandbox.ok(&["watch", "--once"]);
        }
        sandbox.at(20).set("BREAK_TIME_IDLE", "960").ok(&["watch", "--once"]);
        sandbox.status()["today_minutes"].as_i64().unwrap()
    };
    let (attended, headless) = (("CLAUDE_CODE_ENTRYPOINT", "cli"), ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"));
    let create_plugin_event =
        |client, name| json!({"plugin_client": client, "event": "headless", "tool_name": name});
    for (variable, fields, expected) in [
        (attended, json!({"tool_name": "mcp__computer-use__left_click"}), 0),
        (attended, json!({"tool_name": "mcp__computer-use__left_click", "agent_id": "a"}), 0),
        (headless, json!({"tool_name": "mcp__computer-use__left_click"}), 0),
        (attended, json!({"tool_name": "mcp__computer_use__click", "turn_id": "1"}), 0),
        (attended, create_plugin_event("opencode", "computer-use_click"), 0),
        (attended, create_plugin_event("pi", "mcp__computer_use__click"), 0),
        (attended, json!({"tool_name": "mcp__notes__computer_use"}), 4),
        (headless, json!({"tool_name": "Bash"}), 4),
    ] {
        assert_eq!(get_worked_minutes(Sandbox::with(""), variable, &fields), expected, "{fields}");
    }
}
