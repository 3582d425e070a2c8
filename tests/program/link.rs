//! Links, on the real clock, with a shell in place of ssh. `tests/clients` has a real sshd.

use serde_json::{Value, json};

use crate::support::{PROGRAM, Sandbox, assert_has, wait_until};

const GREETING: &str = r#"{"break_time_link":1}"#;

/// A shell command that starts the server's end.
const SERVE: &str = r#"BREAK_TIME_HOME="$1" "$0" link serve"#;

struct Machines {
    laptop: Sandbox,
    server: Sandbox,
}

impl Machines {
    fn new(laptop_config: &str) -> Self {
        let [laptop, server] = [laptop_config, ""].map(Sandbox::with);
        laptop.set("BREAK_TIME_NOW", "").set("PATH", "/usr/bin:/bin");
        server.set("BREAK_TIME_NOW", "");
        Self { laptop, server }
    }

    /// The link runs `script` with a shell, from a file that can be changed later.
    fn try_add(&self, script: &str) -> (Option<i32>, String) {
        self.laptop.write("script", script);
        let data_directory = self.server.path(".break-time");
        let command =
            ["sh", "-c", r#"eval "$(cat "$HOME/script")""#, PROGRAM, data_directory.to_str().unwrap()];
        let output = self.laptop.feed(&[&["link", "add", "devbox", "--"], &command[..]].concat(), "");
        (output.code, output.stdout + &output.stderr)
    }

    #[track_caller]
    fn add(&self, script: &str) {
        assert_has(self.try_add(script).1, &["Linked to devbox"]);
        assert_has(self.laptop.ok(&["link", "list"]), &["devbox: connected"]);
    }

    #[track_caller]
    fn wait_for_list(&self, text: &str) -> String {
        wait_until(|| self.laptop.ok(&["link", "list"]).contains(text));
        self.laptop.ok(&["link", "list"])
    }
}

/// A prompt every 5 minutes, from so many minutes ago until now.
fn work_since(sandbox: &Sandbox, minutes: i64) {
    let now = chrono::Utc::now().timestamp();
    for minutes_ago in (0..=minutes).rev().step_by(5) {
        sandbox.set("BREAK_TIME_NOW", &(now - minutes_ago * 60 - 10).to_string()).prompt("a secret prompt");
        sandbox.stop();
    }
    sandbox.set("BREAK_TIME_NOW", "");
}

#[test]
fn both_sides_share_the_streak_a_snooze_a_break_and_a_reset_under_the_laptops_settings() {
    let machines = Machines::new("thresholds = [45]");
    let Machines { laptop, server } = &machines;
    work_since(server, 30);
    machines.add(SERVE);
    for side in [laptop, server] {
        wait_until(|| side.status()["next_reminder_in_minutes"] == 15);
        assert_eq!(side.status()["worked_minutes"], 30);
    }
    assert_has(server.ok(&["link", "list"]), &["A laptop is linked"]);

    assert_has(server.ok(&["set", "thresholds", "90"]), &["90 minutes", "on the laptop"]);

    laptop.ok(&["snooze", "20"]);
    wait_until(|| server.status()["snoozed_minutes"].as_i64() >= Some(20));
    server.ok(&["resume"]);
    wait_until(|| laptop.status()["snoozed_minutes"] == 0);
    server.ok(&["break", "7"]);
    wait_until(|| laptop.status()["break_left_minutes"] == 7);
    laptop.ok(&["reset"]);
    wait_until(|| server.status()["since"].is_null());
    for side in [laptop, server] {
        assert_eq!(side.read(".break-time/history.jsonl").matches("streak").count(), 1);
    }

    assert_has(laptop.ok(&["link", "remove", "devbox"]), &["Removed"]);
    wait_until(|| server.status()["next_reminder_in_minutes"] == 90);
    assert_has(laptop.ok(&["link", "list"]), &["No links"]);
    assert_has(laptop.fails(&["link", "remove", "devbox"]), &["no link named"]);
}

#[test]
fn messages_hold_durations_and_keywords_only() {
    let machines =
        Machines::new("quiet_hours = ['mon-fri 12:00-13:00']\nstop_at = '18:00'\nstyle = 'poetic'");
    work_since(&machines.server, 30);
    machines.laptop.ok(&["snooze"]);
    machines.add(&format!(r#"tee -a "$HOME/wire" | {SERVE} | tee -a "$HOME/wire""#));
    fn check(value: &Value) {
        match value {
            Value::Object(fields) => fields.values().for_each(check),
            Value::Array(items) => items.iter().for_each(check),
            Value::Number(number) => assert!(number.as_i64().unwrap().abs() <= 86_400, "{number}"),
            Value::String(text) => assert!(["agent", "poetic", "en"].contains(&&**text), "{text}"),
            Value::Null | Value::Bool(_) => {}
        }
    }
    let wire = machines.laptop.read("wire");
    let lines = Vec::from_iter(wire.lines().filter(|line| !line.is_empty()));
    assert!(lines.len() >= 4, "{wire}");
    lines[..4].iter().for_each(|line| check(&serde_json::from_str(line).unwrap()));
}

#[test]
fn a_login_scripts_output_is_skipped_and_a_dropped_connection_comes_back() {
    let machines = Machines::new("");
    machines.add(r#"printf 'Welcome\n\377 no line break'; echo $$ >"$HOME/pid"; export BREAK_TIME_HOME="$1"; exec "$0" link serve"#);
    machines.laptop.shell(r#"kill "$(cat pid)""#, "").hook_output();
    machines.wait_for_list("last error");
    machines.server.prompt("go");
    wait_until(|| machines.laptop.status()["since"].is_string());
    assert_has(machines.wait_for_list("devbox: connected"), &["last error", "failed or was closed"]);
}

#[test]
fn bad_input_closes_the_link_with_a_clear_error_and_costs_no_data() {
    let update = |last_activity: i64| {
        let timeline =
            json!({"ended": [], "pauses": [], "is_in_scope": false, "last_activity": last_activity});
        json!({"elapsed": 0, "state": {"timeline": timeline, "activity": {}, "schedule": {}, "microbreak": {}}})
    };
    let cases = [
        ("cat /dev/zero".to_owned(), "too long"),
        (format!("yes '{}'", update(-99_999)), "too many messages"),
        (format!("echo '{}'; cat >/dev/null", update(99_999_999_999)), "out of range"),
        (r"printf '\033]0;title\007\n'; cat >/dev/null".to_owned(), "not break-time's link protocol"),
        (r"printf '\033[31mdisk \302\233failure\033[0m\n' >&2".to_owned(), "disk "),
    ];
    let check = |(script, expected): (String, &str)| {
        let machines = Machines::new("");
        work_since(&machines.laptop, 20);
        machines.add(SERVE);
        machines.laptop.write("script", format!("echo '{GREETING}'; {script}"));
        machines.server.stop_watcher();
        let list = machines.wait_for_list(expected);
        assert!(!list.contains(|c: char| c.is_control() && c != '\n'), "{list:?}");
        assert_has(machines.laptop.feed(&["doctor"], "").stdout, &[expected]);
        assert_eq!(machines.laptop.status()["worked_minutes"], 20);
    };
    cases.into_iter().for_each(check);
}

#[test]
fn a_link_that_does_not_work_is_not_saved_and_the_error_says_what_to_do() {
    let machines = Machines::new("");
    for (script, expected) in [
        (r#"echo '{"break_time_link":2}'; cat"#, "upgrade it on the laptop"),
        (r#"echo '{"break_time_link":0}'; cat"#, "upgrade it there"),
        (r#"echo "error: unrecognized subcommand 'link'" >&2; exit 1"#, "upgrade it there"),
        ("exit 127", "run `break-time install` there"),
        (r#"printf '{"break_time_link":1}\n{"elapsed":'"#, "failed or was closed"),
        ("yes welcome", "not break-time's link protocol"),
    ] {
        let (code, output) = machines.try_add(script);
        assert_eq!(code, Some(1));
        assert_has(output, &["devbox was not linked", expected]);
    }
    for name in ["-oProxyCommand=x", "me@-x", "a b", "$(x)", ""] {
        assert_has(machines.laptop.fails(&["link", "add", name]), &["cannot start with"]);
    }
    assert_has(machines.laptop.ok(&["link", "list"]), &["No links"]);
}

#[test]
fn a_refused_key_is_not_tried_again() {
    let machines = Machines::new("");
    machines.add(SERVE);
    machines.laptop.write("script", "echo 'me@devbox: Permission denied (publickey).' >&2; exit 255");
    machines.server.stop_watcher();
    assert_has(machines.wait_for_list("not trying again"), &["Permission denied", "watch --detach"]);
    assert_has(machines.laptop.fails(&["doctor"]), &["not trying again"]);
    machines.laptop.write("script", SERVE);
    machines.laptop.ok(&["watch", "--detach"]);
    machines.wait_for_list("devbox: connected");
}

#[test]
fn the_laptops_settings_stay_on_the_server_when_another_connection_ends() {
    let machines = Machines::new("thresholds = [45]");
    work_since(&machines.server, 30);
    machines.add(SERVE);
    machines.server.ok(&["link", "serve"]);
    assert_eq!(machines.server.status()["next_reminder_in_minutes"], 15);
}

#[test]
fn uninstall_ends_the_links() {
    let machines = Machines::new("");
    machines.laptop.ok(&["install", "--claude"]);
    machines.add(SERVE);
    machines.laptop.ok(&["uninstall"]);
    wait_until(|| machines.server.ok(&["link", "list"]).contains("No links"));
    assert_has(machines.laptop.ok(&["link", "list"]), &["No links"]);
}

#[test]
fn serve_exits_when_its_input_ends_and_accepts_nothing_but_the_protocol() {
    let server = Machines::new("").server;
    assert_eq!(server.ok(&["link", "serve"]).trim(), GREETING);
    for input in ["snooze 30\n".to_owned(), format!("{GREETING}\n{{\"run\": \"rm\"}}\n")] {
        let output = server.feed(&["link", "serve"], input);
        assert_eq!(output.code, Some(1));
        assert_has(output.stderr, &["not break-time's link protocol"]);
    }
    assert_eq!(server.status()["snoozed_minutes"], 0);
}

#[test]
fn a_damaged_list_of_links_is_named_and_left_alone() {
    let machines = Machines::new("");
    machines.laptop.write(".break-time/links.json", "{\"version\":1,\n\"links\":");
    assert_has(machines.try_add(SERVE).1, &["line 2", "links.json"]);
    assert_eq!(machines.laptop.read(".break-time/links.json"), "{\"version\":1,\n\"links\":");
}
