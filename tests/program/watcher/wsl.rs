//! WSL, with a shell script in place of Windows PowerShell. `.ci/windows` runs the real script in PowerShell.

use std::fs;
use std::process::Child;

use super::*;

/// Answers each request with the file of that name, and logs its starts, requests and notifications.
const POWERSHELL: &str = r#"#!/bin/sh
cd "$HOME"
case $WSLENV in
*TOAST_TEXT*) printf %s "$TOAST_TEXT" >toast ;;
*)
    echo "$WSL_INTEROP" >>started
    while read -r method; do
        echo "$method" >>requests
        read -r reply <"$method" || exit 1
        printf '%s\r\n' "$reply"
    done
    ;;
esac
"#;

/// It has WSLg's display too, which must not be used.
fn in_wsl(config: &str) -> Sandbox {
    let sandbox = at_a_desktop(config);
    sandbox.write("script", POWERSHELL);
    for method in ["GetIdleMilliseconds", "CountCalls", "IsLocked"] {
        sandbox.write(method, "0\n");
    }
    for name in ["started", "requests", "WSL/1_interop"] {
        sandbox.write(name, "");
    }
    // Written by another process: a file that this one had open to write could not be run.
    sandbox.shell("install -D script windows/powershell.exe", "").hook_output();
    sandbox.set("PATH", sandbox.path("windows").to_str().unwrap());
    sandbox.set("WSL_INTEROP", sandbox.path("WSL/1_interop").to_str().unwrap());
    sandbox
}

/// The two processes of a WSL terminal. Each ends when its standard input is closed.
struct Terminal {
    shell: Child,
    relay: Child,
    socket: PathBuf,
}

impl Terminal {
    fn open(sandbox: &Sandbox) -> Self {
        let spawn = |program: &PathBuf| sandbox.command(program, &["-c", "read line"]).spawn().unwrap();
        let shell = spawn(&"/bin/sh".into());
        let relay_program = sandbox.path(&format!("Relay({})", shell.id()));
        std::os::unix::fs::symlink("/bin/sh", &relay_program).unwrap();
        let relay = spawn(&relay_program);
        let socket = sandbox.path(&format!("WSL/{}_interop", relay.id()));
        fs::write(&socket, "").unwrap();
        sandbox.set("WSL_INTEROP", socket.to_str().unwrap());
        Self { shell, relay, socket }
    }

    fn close_window(mut self) {
        self.shell.wait().and(self.relay.wait()).unwrap();
        fs::remove_file(self.socket).unwrap();
    }
}

fn count_requests(sandbox: &Sandbox, method: &str) -> usize {
    sandbox.read("requests").matches(method).count()
}

#[test]
fn doctor_shows_the_idle_time_and_calls_of_windows() {
    let sandbox = in_wsl("");
    sandbox.write("GetIdleMilliseconds", "420000\n");
    sandbox.write("CountCalls", "1\n");
    let expected = [
        "Windows (WSL) answers",
        "last input was 42",
        "a program records and plays",
        "notifications to Windows",
    ];
    assert_has(doctor(&sandbox), &expected);
}

#[test]
fn with_calls_switched_off_windows_is_not_asked_about_them() {
    let sandbox = in_wsl("sense_calls = false");
    assert_has(doctor(&sandbox), &["calls are not detected"]);
    assert_eq!(["GetIdleMilliseconds", "CountCalls"].map(|method| count_requests(&sandbox, method)), [1, 0]);
}

#[test]
fn a_failure_of_wasapi_is_unknown_and_does_not_restart_powershell() {
    let sandbox = in_wsl("");
    sandbox.write("CountCalls", "-1\n");
    sandbox.prompt("go");
    wait_for_polls(&sandbox, || count_requests(&sandbox, "CountCalls") >= 3);
    assert_eq!(sandbox.read("started").lines().count(), 1);
    assert_has(doctor(&sandbox), &["Windows (WSL) answers", "cannot tell whether"]);
}

#[test]
fn a_reminder_becomes_a_toast() {
    let sandbox = in_wsl("");
    let now = chrono::Utc::now().timestamp();
    for minutes_ago in (4..=40).rev().step_by(4) {
        sandbox.set("BREAK_TIME_NOW", &(now - minutes_ago * 60).to_string()).prompt("go");
    }
    sandbox.set("BREAK_TIME_NOW", "").ok(&["config", "set", "thresholds", "30"]);
    sandbox.ok(&["watch", "--once"]);
    assert_has(sandbox.read("toast"), &["☕", "40 minutes"]);
    assert_has(sandbox.read(".break-time/log"), &["notification: sent"]);
}

#[test]
fn all_terminals_share_one_powershell_which_is_restarted_without_the_closed_terminal() {
    let sandbox = in_wsl("");
    let first_terminal = Terminal::open(&sandbox);
    sandbox.prompt("go");
    wait_until(|| count_requests(&sandbox, "CountCalls") > 0);
    let _second_terminal = Terminal::open(&sandbox);
    sandbox.prompt("go");
    wait_for_polls(&sandbox, || count_requests(&sandbox, "CountCalls") > 1);
    assert_eq!(sandbox.read("started").trim_end(), first_terminal.socket.to_str().unwrap());

    // PowerShell ends with the terminal through which it was started.
    first_terminal.close_window();
    fs::remove_file(sandbox.path("CountCalls")).unwrap();
    wait_for_polls(&sandbox, || sandbox.read("started").contains("/1_interop"));
}

/// The relay and its socket stay while the watcher runs, and keep the virtual machine running.
#[test]
fn the_watcher_ends_after_the_shell_of_the_last_terminal() {
    let sandbox = in_wsl("");
    let [mut first_terminal, mut second_terminal] = [(); 2].map(|()| Terminal::open(&sandbox));
    sandbox.prompt("go");
    second_terminal.shell.wait().unwrap();
    wait_until(|| count_requests(&sandbox, "CountCalls") > 0);
    // Longer than the 10 seconds after which a login with no terminal has ended.
    let started = std::time::Instant::now();
    wait_for_polls(&sandbox, || {
        std::thread::sleep(Duration::from_millis(200));
        started.elapsed() > Duration::from_secs(12)
    });
    assert!(is_watched(&sandbox));
    first_terminal.shell.wait().unwrap();
    wait_for_polls(&sandbox, || {
        std::thread::sleep(Duration::from_millis(200));
        !is_watched(&sandbox)
    });
}

#[test]
fn doctor_reports_a_powershell_that_exits_with_no_output() {
    let sandbox = in_wsl("");
    fs::remove_file(sandbox.path("GetIdleMilliseconds")).unwrap();
    assert_has(doctor(&sandbox), &["PowerShell failed", "exited with no output"]);
}

#[test]
fn a_stale_interop_socket_is_replaced_with_that_of_init() {
    let sandbox = in_wsl("");
    Terminal::open(&sandbox).close_window();
    assert_has(doctor(&sandbox), &["Windows (WSL) answers"]);
    assert_has(sandbox.read("started"), &["/1_interop"]);
}

#[test]
fn a_powershell_that_keeps_failing_is_retried_with_backoff_until_it_works() {
    let sandbox = in_wsl("");
    let _terminal = Terminal::open(&sandbox);
    sandbox.write("GetIdleMilliseconds", "CannotDefineNewType\n");
    sandbox.prompt("go");
    wait_for_polls(&sandbox, || count_requests(&sandbox, "GetIdleMilliseconds") >= 3);
    assert_eq!(count_requests(&sandbox, "CountCalls"), 0);
    assert_has(doctor(&sandbox), &["PowerShell failed", "CannotDefineNewType", "cannot tell whether"]);
    sandbox.write("GetIdleMilliseconds", "0\n");
    wait_for_polls(&sandbox, || count_requests(&sandbox, "CountCalls") > 0);
}
