//! What the watcher and a link cost a hook call. These run on the real clock.

use rustix::process::Signal;
use serde_json::json;

use crate::cases::add_link;
use crate::processes::find_watcher;
use crate::support::{Sandbox, assert_has};
use crate::timing::{Call, Table};

pub fn create_real_clock_sandbox(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("idle_gap_minutes = 120\n{config}"));
    sandbox.set("BREAK_TIME_NOW", "").set("TZ", ":/etc/localtime");
    sandbox
}

pub fn run_all(table: &Table) {
    let row = |name: &str, sandbox: &Sandbox, prepare: &dyn Fn()| {
        sandbox.prompt("go");
        let event = sandbox.new_turn().event("UserPromptSubmit", json!({"prompt": "go on ".repeat(150)}));
        sandbox.write("stdin", event.to_string());
        let call = Call { sandbox, arguments: &["hook"], expect: "", prepare };
        table.row(&format!("quiet prompt, {name}"), &call);
    };
    row("watcher off", &create_real_clock_sandbox("sense_input = false"), &|| ());
    row("watcher with no desktop", &create_real_clock_sandbox(""), &|| ());
    let sandbox = create_real_clock_sandbox("");
    sandbox.set("WAYLAND_DISPLAY", sandbox.path("wayland").to_str().unwrap());
    row("watcher running", &sandbox, &|| ());
    let kill = || {
        while let Some(watcher) = find_watcher(&sandbox) {
            let _ = rustix::process::kill_process(watcher, Signal::KILL);
        }
    };
    row("watcher to be started", &sandbox, &kill);

    let laptop = create_real_clock_sandbox("microbreak_minutes = 20\non_event = ['/bin/true']");
    let server = create_real_clock_sandbox("");
    add_link(&laptop, "devbox", &server);
    for (name, sandbox) in [("micro-breaks, on_event and a link", &laptop), ("on a linked server", &server)] {
        row(name, sandbox, &|| ());
        assert_has(laptop.ok(&["link", "list"]), &["devbox: connected"]);
    }
}
