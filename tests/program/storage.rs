//! State and history under simultaneous hooks, kills, damage and a full disk.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};

use crate::support::{PROGRAM, Sandbox, assert_has, finish};

const STATE: &str = ".break-time/state.json";
const HISTORY: &str = ".break-time/history.jsonl";

/// Starts every hook, and only then gives them their events. Returns how many spoke.
fn at_once(sandbox: &Sandbox, events: &[Value], beside: &[&str]) -> usize {
    let mut hooks: Vec<_> =
        events.iter().map(|_| sandbox.command(PROGRAM, &["hook"]).spawn().unwrap()).collect();
    for (hook, event) in hooks.iter_mut().zip(events) {
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    }
    sandbox.ok(beside);
    hooks.into_iter().filter_map(|hook| finish(hook, "").hook_output().as_object().map(drop)).count()
}

fn prompts(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    let prompt = |tab: usize| {
        sandbox.new_turn().event("UserPromptSubmit", json!({"session_id": tab.to_string(), "prompt": "go"}))
    };
    (0..count).map(prompt).collect()
}

#[test]
fn sixteen_hooks_at_a_threshold_give_one_reminder_in_each_of_fifty_rounds() {
    let sandbox = Sandbox::with("thresholds = [4]\nrepeat_minutes = 4");
    sandbox.prompt("go");
    for round in 1..=50 {
        sandbox.at(round * 4);
        let events = if round % 2 == 0 {
            prompts(&sandbox, 16)
        } else {
            sandbox.prompt("go");
            vec![sandbox.event("Stop", json!({})); 16]
        };
        assert_eq!(at_once(&sandbox, &events, &["status"]), 1, "round {round}");
        assert_eq!(sandbox.status()["worked_minutes"], round * 4);
    }
    assert_eq!(sandbox.read(HISTORY).lines().count(), 50);
}

#[test]
fn a_snooze_among_simultaneous_hooks_is_never_lost() {
    let sandbox = Sandbox::with("thresholds = [1000]");
    for round in 0..50 {
        let events = prompts(sandbox.at(round), if round % 10 == 0 { 32 } else { 16 });
        assert_eq!(at_once(&sandbox, &events, &["snooze", &(round + 5).to_string()]), 0);
        let status = sandbox.status();
        assert_eq!(
            (&status["snoozed_minutes"], &status["worked_minutes"]),
            (&json!(round + 5), &json!(round))
        );
    }
}

#[test]
fn a_held_lock_is_given_up_on_silently_by_the_hook_and_loudly_by_a_shell() {
    let sandbox = Sandbox::with("thresholds = [5]\ndelivery = 'agent'");
    sandbox.work(0..5);
    let holder = File::open(sandbox.path(STATE)).unwrap();
    holder.lock().unwrap();
    assert_eq!(sandbox.at(6).prompt("go"), Value::Null);
    assert_has(sandbox.fails(&["snooze"]), &["lock", "try again"]);
    holder.unlock().unwrap();
    assert_ne!(sandbox.prompt("go"), Value::Null);
}

#[test]
fn a_home_that_cannot_be_written_hurts_no_prompt_and_claims_no_snooze() {
    let sandbox = Sandbox::empty();
    sandbox.write(".break-time", "a file, where the folder should be");
    assert!(sandbox.work(0..100).is_empty());
    assert_has(sandbox.fails(&["snooze"]), &["cannot use", "state.json", "check that"]);
    let output = sandbox.prompt("/snooze");
    assert_has(output["systemMessage"].clone(), &["did not work", "state.json"]);
    assert_eq!(output["continue"], Value::Null);
}

#[cfg(unix)]
#[test]
fn with_no_room_to_record_a_reminder_it_waits_and_nothing_is_lost() {
    let sandbox = Sandbox::with("thresholds = [5]\ndelivery = 'agent'");
    sandbox.work(0..5);
    let before = sandbox.files(".break-time");
    for minute in 5..9 {
        let event = sandbox.at(minute).new_turn().event("UserPromptSubmit", json!({"prompt": "go"}));
        assert_eq!(
            sandbox.shell("ulimit -f 0; exec \"$0\" hook", event.to_string()).hook_output(),
            Value::Null
        );
    }
    for command in ["snooze", "config set style poetic"] {
        let output = sandbox.shell(&format!("ulimit -f 0; exec \"$0\" {command}"), "");
        assert_eq!((output.code, output.stdout.as_str()), (Some(1), ""));
    }
    let mut after = sandbox.files(".break-time");
    after.retain(|_, bytes| !bytes.is_empty());
    assert_eq!(after, before);
    assert_ne!(sandbox.at(9).prompt("go"), Value::Null);
}

#[cfg(unix)]
#[test]
fn closed_streams_put_no_output_into_a_file() {
    let sandbox = Sandbox::with("style = 7");
    assert_eq!(sandbox.shell("exec \"$0\" snooze <&- >&- 2>&-", "").code, Some(0));
    assert_eq!(sandbox.status()["snoozed_minutes"], 60);
}

#[test]
fn records_wait_until_history_can_take_them() {
    let sandbox = Sandbox::with("");
    fs::create_dir(sandbox.path(HISTORY)).unwrap();
    sandbox.work(0..25);
    sandbox.work(60..65);
    fs::remove_dir(sandbox.path(HISTORY)).unwrap();
    sandbox.work(65..70);
    let history = sandbox.read(HISTORY);
    assert_eq!(
        Vec::from_iter(history.lines().filter(|line| line.contains("streak"))),
        ["[1,\"streak\",1799053200,1200]"]
    );
}

#[test]
fn a_history_that_cannot_be_written_and_each_record_that_it_costs_are_logged() {
    let sandbox = Sandbox::with("");
    fs::create_dir(sandbox.path(HISTORY)).unwrap();
    sandbox.ok(&["snooze"]);
    assert_has(sandbox.read(".break-time/log"), &["history.jsonl cannot be written"]);
    let mut state = sandbox.json(STATE);
    state["timer"]["pending_history"] = json!(vec![state["timer"]["pending_history"][0].clone(); 500]);
    sandbox.write(STATE, state.to_string());
    sandbox.ok(&["snooze"]);
    assert_has(sandbox.read(".break-time/log"), &["1 of the records that wait for history.jsonl are lost"]);
}

#[test]
fn in_a_shared_folder_another_programs_state_stays_and_our_own_still_heals() {
    let sandbox = Sandbox::empty();
    sandbox.set("BREAK_TIME_HOME", sandbox.path("shared").to_str().unwrap());
    for theirs in ["mine", "[1]", r#"{"version":1,"windows":[]}"#, r#"{"timer":5}"#] {
        sandbox.write("shared/state.json", theirs);
        assert_eq!(sandbox.prompt("go"), Value::Null);
        assert_has(sandbox.fails(&["snooze"]), &["state.json", "BREAK_TIME_HOME"]);
        assert_eq!(sandbox.read("shared/state.json"), theirs);
    }
    for damaged in [r#"{"version":1,"timer":{"sa"#, "\0\0\0"] {
        sandbox.write("shared/state.json", damaged);
        sandbox.ok(&["snooze"]);
    }
}

#[test]
fn state_cut_at_any_byte_heals_with_no_false_reminder() {
    let sandbox = Sandbox::with("thresholds = [10]\ndelivery = 'agent'");
    sandbox.work(0..15);
    let whole = sandbox.read(STATE).trim_end().to_owned();
    let invalid = whole.replace("\"start\":1799053200", "\"start\":-9223372036854775808");
    assert_ne!(invalid, whole);
    for damaged in (0..whole.len()).map(|cut| &whole[..cut]).chain([invalid.as_str(), &"junk".repeat(50_000)])
    {
        sandbox.write(STATE, damaged);
        assert_eq!(sandbox.at(12).prompt("go"), Value::Null);
        assert_eq!(sandbox.at(13).status()["worked_minutes"], 1, "the streak starts at that prompt");
    }
    assert_eq!(sandbox.read(HISTORY).lines().count(), 1);
}

#[test]
fn history_cut_at_any_byte_loses_only_the_torn_line() {
    let sandbox = Sandbox::with("");
    let whole = "[1,\"streak\",1799040000,600]\n[1,\"streak\",1799045000,1200]\n";
    for cut in 0..=whole.len() {
        let _ = fs::remove_file(sandbox.path(STATE));
        sandbox.write(HISTORY, &whole[..cut]);
        sandbox.work(0..10);
        sandbox.ok(&["reset"]);
        let stats: Value = serde_json::from_str(&sandbox.ok(&["stats", "--json", "--days", "1"])).unwrap();
        assert_eq!(
            stats["days"][0]["worked_minutes"],
            [5, 15, 35][whole[..cut].matches(']').count()],
            "cut at {cut}"
        );
    }
}

#[test]
fn settings_cut_at_any_byte_give_no_false_reminder_and_stay_as_they_are() {
    let sandbox = Sandbox::with("");
    let whole = "model = \"\"\nthresholds = [120, 150] # 休み\ndelivery = \"agent\"\n".as_bytes();
    sandbox.work(0..30);
    for cut in 0..whole.len() {
        sandbox.write(".break-time/config.toml", &whole[..cut]);
        let said = [sandbox.prompt("go"), sandbox.stop()].map(|output| output.to_string());
        assert!(!said.concat().contains("25 min"), "{said:?}");
        assert_eq!(fs::read(sandbox.path(".break-time/config.toml")).unwrap(), &whole[..cut]);
    }
    assert_eq!(sandbox.status()["worked_minutes"], 25);
}

#[cfg(target_os = "linux")]
#[test]
fn hooks_killed_at_each_system_call_of_a_save_lose_no_streak_and_double_none() {
    let sandbox = Sandbox::with("idle_gap_minutes = 2");
    let mut outcomes = std::collections::BTreeSet::new();
    for round in 0..100 {
        sandbox.at(round * 4).prompt("go");
        sandbox.stop();
        sandbox.at(round * 4 + 1).prompt("go");
        sandbox.stop();
        let event = sandbox.at(round * 4 + 4).new_turn().event("UserPromptSubmit", json!({"prompt": "go"}));
        let (state, history, mut stop_count) = (sandbox.read(STATE), sandbox.read_optional(HISTORY), 0);
        let is_killed = crate::support::tracer::kill_when(
            sandbox.command(PROGRAM, &["hook"]),
            &event.to_string(),
            || {
                stop_count += i64::from(sandbox.read(STATE) != state);
                stop_count > round
            },
        );
        outcomes.insert((is_killed, sandbox.read_optional(HISTORY) != history));
    }
    assert_eq!(
        outcomes,
        [(true, false), (true, true), (false, true)].into(),
        "(is killed, has written history)"
    );
    let stats: Value = serde_json::from_str(&sandbox.ok(&["stats", "--json", "--days", "1"])).unwrap();
    assert_eq!(stats["days"][0]["worked_minutes"], 100);
}

#[test]
fn a_large_state_that_is_cut_short_as_it_is_written_is_read_from_its_whole_copy() {
    let sandbox = Sandbox::with("");
    let both_ways = |whole: &str| {
        let torn = &whole[..whole.len() / 2];
        [format!("{whole:5000}\n{torn}"), format!("{torn:5000}\n{whole}")]
    };
    for file in STORED_STATES[1..].iter().flat_map(|stored| both_ways(stored.trim_end())) {
        sandbox.write(STATE, file);
        assert_eq!(figures(&sandbox), [20, 30, 110]);
        sandbox.stop();
        assert!(sandbox.json(STATE).is_object(), "one copy is left");
        assert_eq!(figures(&sandbox)[1], 30);
    }
}

#[test]
fn state_from_a_newer_version_is_left_alone() {
    let sandbox = Sandbox::with("");
    let newer = r#"{"version": 99, "something": "else"}"#;
    sandbox.write(STATE, newer);
    assert!(sandbox.work(0..100).is_empty());
    assert_has(sandbox.fails(&["snooze"]), &["newer break-time", "upgrade"]);
    assert_eq!(sandbox.read(STATE), newer);
}

/// `stored/` has what each version of each format looks like. Every release must open them whole.
const STORED_STATES: [&str; 4] = [
    include_str!("stored/state-1.json"),
    include_str!("stored/state-2.json"),
    include_str!("stored/state-3.json"),
    include_str!("stored/state-4.json"),
];

/// The streak, the snooze and today's total, at the moment that those files were written.
fn figures(sandbox: &Sandbox) -> [Value; 3] {
    let status = sandbox.at(150).status();
    ["worked_minutes", "snoozed_minutes", "today_minutes"].map(|key| status[key].clone())
}

#[test]
fn stored_files_of_every_version_open_whole() {
    for state in STORED_STATES {
        let sandbox = Sandbox::with("daily_limit_minutes = 60");
        sandbox.write(STATE, state);
        sandbox.write(HISTORY, include_str!("stored/history-1.jsonl"));
        assert_eq!(figures(&sandbox), [20, 30, 110]);
        assert_has(sandbox.ok(&["stats"]), &["1h50 worked", "1 of 1"]);
        assert_eq!(sandbox.mid_turn("/break")["continue"], Value::Null, "its turn is still running");
        assert_eq!(sandbox.work(155..195), [""; 0], "the daily limit has been told");
        sandbox
            .at(300)
            .hook(sandbox.event("UserPromptSubmit", json!({"session_id": "loop", "prompt": "ping"})));
        assert_eq!(sandbox.status()["since"], Value::Null, "the loop is still known");
    }
}

#[test]
fn a_reminder_that_version_2_had_shown_still_gets_its_notification_and_its_short_break() {
    let poll = |idle: &str, minute| {
        let sandbox = Sandbox::with("");
        sandbox.write(STATE, include_str!("stored/state-2-reminded.json"));
        let polled = sandbox.set("BREAK_TIME_IDLE", idle).at(minute).ok(&["watch", "--once"]);
        (polled.contains('☕'), sandbox.status()["worked_minutes"].take())
    };
    assert_eq!([poll("0", 95), poll("360", 98)], [(true, json!(95)), (false, json!(0))]);
}

#[test]
fn what_version_3_had_in_progress_goes_on() {
    // After so many minutes, a poll with so many idle seconds.
    let poll = |state: &str, minute, idle: &str| {
        let sandbox = Sandbox::with("");
        sandbox.write(STATE, state);
        sandbox
            .set("BREAK_TIME_IDLE", idle)
            .set("BREAK_TIME_CALL", if state.contains("other_uses") { "1" } else { "0" });
        (sandbox.at(minute).ok(&["watch", "--once"]), sandbox.status())
    };
    assert_has(poll(include_str!("stored/state-3-reminded.json"), 95, "0").0, &["☕", "95 minutes"]);
    assert_has(poll(include_str!("stored/state-3-announced.json"), 46, "360").0, &["break is over"]);
    assert_eq!(poll(include_str!("stored/state-3-putoff.json"), 93, "0").1["next_reminder_in_minutes"], 4);
    let (_, status) = poll(include_str!("stored/state-3-call.json"), 41, "1260");
    assert_eq!((&status["in_call"], &status["worked_minutes"]), (&json!(true), &json!(41)));
}

/// The limit on the size of a file lets it be rewritten, but not grow, as on a full disk.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_old_sessions_and_no_reminder() {
    let sandbox = Sandbox::with("thresholds = [10]");
    let build_event =
        |name, session: i32| sandbox.event(name, json!({"session_id": session.to_string(), "prompt": "go"}));
    (0..60).for_each(|session| drop(sandbox.hook(build_event("UserPromptSubmit", session))));
    let limit = format!("ulimit -f {}; exec \"$0\" hook", sandbox.read(STATE).len() / 512);
    let shown = (60..120).filter_map(|session| {
        sandbox.at(i64::from(session - 60) / 5);
        sandbox.shell(&limit, build_event("UserPromptSubmit", session).to_string()).hook_output();
        let output = sandbox.shell(&limit, build_event("Stop", session).to_string()).hook_output();
        output["systemMessage"].as_str().map(String::from)
    });
    let [reminder] = &Vec::from_iter(shown)[..] else { panic!("one reminder is expected") };
    assert_has(&**reminder, &["10 minutes"]);
}

#[test]
fn a_missing_field_or_an_unknown_client_costs_neither_the_streak_nor_the_snooze() {
    fn pointers(value: &Value, at: String) -> Vec<String> {
        let fields = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
        let items = value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, inner)| (index.to_string(), inner));
        let inner = fields.chain(items).flat_map(|(key, inner)| pointers(inner, format!("{at}/{key}")));
        Vec::from_iter(inner.chain([at.clone()]))
    }
    let sandbox = Sandbox::with("");
    for stored in STORED_STATES {
        let mut whole: Value = serde_json::from_str(stored).unwrap();
        whole["last_call"]["some-later-client"] = json!(1);
        whole["some_later_field"] = json!([]);
        let holds_them = [
            "timer",
            "presence",
            "activity",
            "breaks",
            "streak",
            "start",
            "schedule",
            "snoozed_until",
            "value",
        ];
        for pointer in pointers(&whole, String::new()) {
            let (mut state, (parent, key)) = (whole.clone(), pointer.rsplit_once('/').unwrap_or_default());
            state.pointer_mut(parent).unwrap().as_object_mut().map(|fields| fields.remove(key));
            sandbox.write(STATE, state.to_string());
            assert!(holds_them.contains(&key) || figures(&sandbox)[..2] == [20, 30], "without {pointer}");
        }
    }
}

#[test]
fn the_log_stays_small_and_the_state_shrinks_again() {
    let sandbox = Sandbox::with("");
    sandbox.write(".break-time/log", "an old line\n".repeat(5450));
    for number in 0..300 {
        let crons = [json!({"prompt": format!("tick {number}"), "next_fire_at": 1.7991e12})];
        sandbox
            .hook(sandbox.event("Stop", json!({"session_id": number.to_string(), "session_crons": crons})));
        sandbox.hook("junk");
    }
    sandbox.at(30 * 1440).prompt("go");
    assert!(sandbox.read(STATE).len() <= 2048);
    let log = sandbox.read(".break-time/log");
    assert!(log.len() <= 64 << 10 && log.matches("not a hook event").count() == 300);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_folder() {
    use std::os::unix::fs::PermissionsExt;
    for sandbox in [Sandbox::empty(), Sandbox::with("")] {
        sandbox.prompt("go");
        let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(".break-time"), mode(STATE)), (0o700, 0o600));
    }
}
