//! `on_event`: the user's own program, run at reminders and breaks.

use crate::support::{Sandbox, assert_has, wait_until};

fn with_script(script: &str) -> Sandbox {
    let sandbox =
        Sandbox::with(&format!("thresholds = [10]\non_event = ['sh', '-c', '''{script} ''', 'a; b $(c)']"));
    sandbox.set("PATH", "/usr/bin:/bin");
    sandbox
}

fn wait_for_lines(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let read_lines =
        || Vec::from_iter(sandbox.read_optional("events").unwrap_or_default().lines().map(String::from));
    wait_until(|| read_lines().len() >= count);
    read_lines()
}

#[test]
fn it_runs_once_for_each_event_with_its_arguments_as_they_are_and_no_api_key() {
    let sandbox =
        with_script(r#"echo "$BREAK_TIME_EVENT $BREAK_TIME_WORKED_MINUTES $0$API_KEY" >>"$HOME/events""#);
    sandbox.set("API_KEY", "secret").work(0..15);
    (0..3).for_each(|_| drop(sandbox.ok(&["banner", "--json"])));
    wait_for_lines(&sandbox, 1);
    sandbox.at(12).ok(&["break"]);
    wait_for_lines(&sandbox, 2);
    sandbox.at(20).prompt("go on");
    let expected = ["reminder 10", "break_start 12", "break_end 0"].map(|event| format!("{event} a; b $(c)"));
    assert_eq!(wait_for_lines(&sandbox, 3), expected);
}

#[test]
fn a_failure_goes_to_the_log_and_to_doctor_until_a_run_succeeds() {
    let sandbox = with_script(r#"test -e "$HOME/fixed" || exit 3"#);
    sandbox.ok(&["break"]);
    wait_until(|| sandbox.path(".break-time/event-error").exists());
    assert_has(sandbox.read(".break-time/log"), &["fault: on_event: sh: exit status: 3"]);
    let report = sandbox.fails(&["doctor"]);
    assert_has(&*report, &["on_event: the program failed", "exit status: 3"]);
    assert!(!report.contains("$(c)"), "an argument may hold a token");
    sandbox.write("fixed", "");
    sandbox.ok(&["break", "end"]);
    wait_until(|| !sandbox.path(".break-time/event-error").exists());
}

#[test]
fn a_program_that_hangs_holds_up_no_command_and_is_ended_with_its_children() {
    let sandbox = with_script(r#"sleep 600 & echo $! >"$HOME/events"; wait"#);
    sandbox.ok(&["break"]);
    let child = wait_for_lines(&sandbox, 1).remove(0);
    // A zombie has no command line, and a container may have nothing that reaps it.
    let is_running = || sandbox.shell(&format!("ps -o args= -p {child}"), "").stdout.starts_with("sleep 600");
    assert!(is_running());
    wait_until(|| !is_running() && sandbox.path(".break-time/event-error").exists());
    assert_has(sandbox.read(".break-time/event-error"), &["timed out"]);
}

#[test]
fn doctor_names_a_program_that_is_missing() {
    assert_has(
        Sandbox::with("on_event = ['no-such-player']").fails(&["doctor"]),
        &["cannot start no-such-player"],
    );
}
