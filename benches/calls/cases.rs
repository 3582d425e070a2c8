//! The rows of the benchmark.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::server::{Server, closed_port, wording};
use crate::support::{NINE, Sandbox, wait_until};
use crate::timing::{COPY, Call, Table};

const CONFIG: &str = "thresholds = [90, 120]\nstyle = \"friendly\"\nquiet_hours = [\"03:00-03:01\"]\n";

pub fn run_all(table: &Table) {
    quiet_calls(table);
    reminders(table);
    for (age, years) in [("new", 0), ("ten years", 10)] {
        other_clients(table, age, years);
        plugins(table, age, &working(years));
        answers(table, age, &working(years));
        breaks(table, age, &working(years));
    }
    set_up(table);
}

fn call<'a>(sandbox: &'a Sandbox, arguments: &'a [&'a str], expect: &'a str) -> Call<'a> {
    Call { sandbox, arguments, expect, prepare: &|| () }
}

/// Half an hour into a streak, after so many years of eight streaks and five reminders every day.
fn working(years: i64) -> Sandbox {
    let sandbox = Sandbox::with(CONFIG);
    let mut history = BufWriter::new(File::create(sandbox.path(".break-time/history.jsonl")).unwrap());
    for (day, hour) in (1..=years * 365).rev().flat_map(|day| (0..8).map(move |hour| (day, hour))) {
        let start = NINE - day * 86_400 + hour * 5400;
        writeln!(history, "[1,\"streak\",{start},{}]", 3000 + (day * 37 + hour * 401) % 1500).unwrap();
        if hour < 5 {
            writeln!(history, "[1,\"reminder\",{},0]", start + 2900).unwrap();
        }
    }
    for tab in 0..years * 3 {
        sandbox.hook(sandbox.event("Stop", json!({"session_id": tab.to_string()})));
    }
    sandbox.work(0..30);
    sandbox.at(30).set("TZ", ":/etc/localtime");
    sandbox
}

fn send(sandbox: &Sandbox, name: &str, more: Value) {
    sandbox.write("stdin", sandbox.event(name, more).to_string());
}

/// `event` with a `field` that makes it about this many bytes long, written without holding it in memory.
fn send_sized(sandbox: &Sandbox, mut event: Value, field: &str, bytes: usize) {
    event[field] = json!("@");
    let event = event.to_string();
    let (head, tail) = event.split_once('@').unwrap();
    let line = r#"    let total = items.iter().map(|item| item.price(\"€\")).sum::<u64>();\n"#;
    let mut file = BufWriter::new(File::create(sandbox.path("stdin")).unwrap());
    let body = std::iter::repeat_n(line, (bytes - event.len()) / line.len());
    [head].into_iter().chain(body).chain([tail]).for_each(|part| file.write_all(part.as_bytes()).unwrap());
}

fn quiet_calls(table: &Table) {
    for (age, years) in [("new", 0), ("ten years", 10)] {
        let sandbox = working(years);
        let hook = call(&sandbox, &["hook"], "");
        for (size, bytes) in [("1 kB", 1000), ("10 MB", 10_000_000)] {
            for (name, field) in [
                ("UserPromptSubmit", "prompt"),
                ("PostToolUse", "tool_response"),
                ("Stop", "last_assistant_message"),
            ] {
                let turn = if field == "prompt" { sandbox.new_turn() } else { &sandbox };
                send_sized(&sandbox, turn.event(name, json!({})), field, bytes);
                table.row(&format!("quiet {name}, {size}, {age}"), &hook);
            }
            let tool = json!({"tool_name": "mcp__computer-use__screenshot"});
            send_sized(&sandbox, sandbox.event("PostToolUse", tool), "tool_response", bytes);
            table.row(&format!("quiet computer-use tool event, {size}, {age}"), &hook);
        }
    }
    let sandbox = working(0);
    let hook = call(&sandbox, &["hook"], "");
    send(sandbox.new_turn(), "UserPromptSubmit", json!({"prompt": "run the tests again"}));
    table.row("quiet short prompt (phrases tried)", &hook);
    sandbox.at(60);
    table.row("quiet prompt after a break (history written)", &hook);
    sandbox.at(30);
    for tab in 0..200 {
        let crons = [json!({"prompt": format!("check {tab}"), "next_fire_at": (NINE + 3600) * 1000})];
        sandbox.hook(sandbox.event("Stop", json!({"session_id": tab.to_string(), "session_crons": crons})));
    }
    table.row("quiet short prompt, 200 live loops", &hook);
}

/// Claude Code has the other rows. Each answer also shows that the client's calls count.
fn other_clients(table: &Table, age: &str, years: i64) {
    for (what, prompt, expect) in
        [("quiet prompt", "go on ".repeat(150), ""), ("status", "break-time status".into(), "min")]
    {
        let sandbox = working(years);
        let hook = call(&sandbox, &["hook"], expect);
        #[cfg(target_os = "linux")]
        for (client, event) in [("Gemini CLI", "BeforeAgent"), ("Copilot CLI", "UserPromptSubmit")] {
            let event =
                json!({"hook_event_name": event, "session_id": "two", "timestamp": "1", "prompt": prompt});
            sandbox.write("stdin", event.to_string());
            table.row_on_terminal(&format!("{what}, {client}, {age}"), &hook);
            sandbox.set("COPILOT_CLI", "1").set("COPILOT_LOADER_PID", &std::process::id().to_string());
        }
        send(sandbox.codex("codex-tui").new_turn(), "UserPromptSubmit", json!({"prompt": prompt}));
        // A long session, whose first line is as long as a real one.
        let start = json!({"payload": {"type": "task_started", "turn_id": "0", "turn_trigger": "user"}});
        let mut session =
            BufWriter::new(File::options().append(true).open(sandbox.path("rollout.jsonl")).unwrap());
        write!(session, "{:22000}", "").unwrap();
        for (when, last_line) in [("", &start), ("1 MB turn, ", &json!({}))] {
            (0..50_000).for_each(|_| write!(session, "\n{{\"type\":\"event_msg\"}}").unwrap());
            write!(session, "\n{last_line}").and_then(|()| session.flush()).unwrap();
            table.row(&format!("{what}, Codex, {when}{age}"), &hook);
        }
        if expect.is_empty() {
            sandbox.codex("codex_exec");
            table.row(&format!("quiet headless run, {age}"), &hook);
        }
    }
}

fn plugins(table: &Table, age: &str, sandbox: &Sandbox) {
    let long_prompt = "go on ".repeat(150);
    for (client, id) in [("OpenCode", "opencode"), ("Pi", "pi")] {
        for (name, event, prompt, expect) in [
            ("quiet prompt", "prompt", long_prompt.as_str(), ""),
            ("quiet tool event", "tool", "", ""),
            ("quiet stop", "stop", "", ""),
            ("status", "prompt", "break-time status", "min"),
            ("snooze button", "button", "/snooze", "Snoozed"),
        ] {
            let event = json!({"plugin_client": id, "event": event, "session_id": "two", "turn": "1", "prompt": prompt});
            sandbox.write("stdin", event.to_string());
            table.row(&format!("{name}, {client}, {age}"), &call(sandbox, &["hook"], expect));
        }
        let arguments = ["banner", "--json", &format!("--client={id}"), "--notify"];
        table.row(&format!("banner, {client}, {age}"), &call(sandbox, &arguments, "ask_again"));
    }
}

fn breaks(table: &Table, age: &str, sandbox: &Sandbox) {
    let chat_row = |prompt: &str, expect| {
        send(sandbox.new_turn(), "UserPromptSubmit", json!({"prompt": prompt}));
        table.row(&format!("chat {prompt}, {age}"), &call(sandbox, &["hook"], expect));
    };
    sandbox.ok(&["set", "microbreak_minutes", "20"]);
    send(sandbox.new_turn(), "UserPromptSubmit", json!({"prompt": "go on"}));
    table.row(&format!("prompt with a micro-break, {age}"), &call(sandbox, &["hook"], "👀"));
    sandbox.prompt("go on");
    table.row(&format!("banner with a micro-break, {age}"), &call(sandbox, &["banner", "--json"], "👀"));
    chat_row("done for today", "You worked");
    table.row(&format!("done, {age}"), &call(sandbox, &["done"], "You worked"));
    sandbox.ok(&["break"]);
    chat_row("/break end", "too short");
    table.row(&format!("break end, {age}"), &call(sandbox, &["break", "end"], "too short"));
}

fn reminders(table: &Table) {
    let (good, babble) =
        (wording("Roll your shoulders for 10 minutes."), wording(&"and 45 more ".repeat(30)));
    let (ready, babbling, hung) =
        (Server::answering(200, good), Server::answering(200, babble), Server::hung());
    // A slow model and a hung one are the same to the hook: the worker has not come back yet.
    let cases = [
        ("ready", ready.url.clone()),
        ("babbling", babbling.url.clone()),
        ("down", closed_port()),
        ("slow or hung", hung.url.clone()),
    ];
    for (state, address) in cases {
        let sandbox = Sandbox::empty();
        sandbox.set("OLLAMA_HOST", &address).write(".break-time/config.toml", CONFIG);
        sandbox.work(0..75);
        send(sandbox.at(76).new_turn(), "UserPromptSubmit", json!({"prompt": "go on"}));
        if state == "down" {
            let let_worker_end = &|| thread::sleep(Duration::from_millis(20));
            table.row(
                "quiet prompt that starts the worker",
                &Call { prepare: let_worker_end, ..call(&sandbox, &["hook"], "") },
            );
        }
        sandbox.work(76..90);
        wait_until(|| !hung.seen().is_empty() || sandbox.path(".break-time/draft.json").exists());
        send(sandbox.at(90), "Stop", json!({}));
        let expect = if state == "ready" { "your shoulders for" } else { "90 minutes" };
        table.row(&format!("reminder, Ollama {state}"), &call(&sandbox, &["hook"], expect));
    }
}

fn answers(table: &Table, age: &str, sandbox: &Sandbox) {
    for prompt in [
        "/break",
        "snooze break-time for 2 hours",
        "/break-reset",
        "/break-time preview",
        "/break-time stats",
        "/snooze until half past three",
        "break-time set style friendly",
        "break-time help",
        "break-time settings",
        "break-time preset",
        "break-time stats year",
        "break-time stauts",
    ] {
        send(sandbox.new_turn(), "UserPromptSubmit", json!({"prompt": prompt}));
        table.row(&format!("chat {prompt}, {age}"), &call(sandbox, &["hook"], "continue"));
    }
    table.row(&format!("banner, {age}"), &call(sandbox, &["banner", "--json"], "ask_again"));
    let commands = [
        "statusline",
        "watch --once",
        "status",
        "status --json",
        "snooze 30",
        "reset",
        "break",
        "preview",
        "stats",
        "stats month",
        "stats year",
        "stats --json",
        "stats --days 3650",
        "stats --days 3650 --json",
    ];
    for command in commands {
        table.row(&format!("{command}, {age}"), &call(sandbox, &Vec::from_iter(command.split(' ')), "\n"));
    }
}

/// Links `laptop` to `server` through `env`, in the place of `ssh`.
pub fn add_link(laptop: &Sandbox, name: &str, server: &Sandbox) {
    let data_directory = format!("BREAK_TIME_HOME={}", server.path(".break-time").display());
    laptop.ok(&["link", "add", name, "--", "/usr/bin/env", &data_directory, &COPY, "link", "serve"]);
}

fn set_up(table: &Table) {
    let sandbox = Sandbox::with(CONFIG);
    let config = sandbox.read(".break-time/config.toml");
    for command in [
        "help",
        "settings",
        "config get style",
        "config set style poetic",
        "preset",
        "preset pomodoro",
        "completions bash",
    ] {
        let prepare = &|| sandbox.write(".break-time/config.toml", &config);
        table.row(command, &Call { prepare, ..call(&sandbox, &Vec::from_iter(command.split(' ')), "\n") });
    }
    // Its message goes to standard error.
    table.row("a mistyped command", &call(&sandbox, &["stauts"], ""));
    for link_count in [1, 20] {
        let [laptop, server] = ["", ""].map(Sandbox::with);
        (0..link_count).for_each(|number| add_link(&laptop, &format!("server-{number}"), &server));
        table.row(&format!("link list, {link_count} saved"), &call(&laptop, &["link", "list"], "server-0"));
    }
    let install = ["install", "--claude", "--codex"];
    let (add, remove) = (&|| drop(sandbox.ok(&install)), &|| drop(sandbox.ok(&["uninstall"])));
    table.row("install, both clients", &Call { prepare: remove, ..call(&sandbox, &install, "skill folder") });
    table.row("uninstall", &Call { prepare: add, ..call(&sandbox, &["uninstall"], "Remove") });
    add();
    table.row("doctor", &call(&sandbox, &["doctor"], "Settings"));
    let clear = &|| drop(fs::remove_dir_all(sandbox.path("out")));
    table.row("package", &Call { prepare: clear, ..call(&sandbox, &["package", "out"], "skill folder") });
}
