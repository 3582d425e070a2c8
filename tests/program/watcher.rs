//! The watcher as a process, on the real clock: when there is one, what it holds, and how it ends.
//! What it reads and shows on real desktops is in `tests/clients`.

mod calls;
#[cfg(target_os = "linux")]
mod seen_in_proc;
#[cfg(target_os = "linux")]
mod wsl;

use std::path::PathBuf;
use std::time::Duration;

use break_time::background::watcher;
use break_time::sensor::sleep::Slept;
use break_time::store::home::Home;
use serde_json::json;

use crate::support::{Sandbox, assert_has, wait_until};

/// On the real clock, with a desktop that does not answer. That keeps a watcher running, and reads nothing real.
fn at_a_desktop(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(config);
    sandbox.set("BREAK_TIME_NOW", "").set("WAYLAND_DISPLAY", sandbox.path("wayland").to_str().unwrap());
    sandbox
}

fn is_watched(sandbox: &Sandbox) -> bool {
    watcher::is_running(&Home::at(sandbox.path(".break-time")))
}

fn lock_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let paths =
        sandbox.path(".break-time").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.file_name().unwrap().to_string_lossy().contains("watcher")).collect()
}

/// Waits for something that a poll brings about. Touching its lock file makes a watcher poll early.
#[cfg(target_os = "linux")]
#[track_caller]
fn wait_for_polls(sandbox: &Sandbox, done: impl Fn() -> bool) {
    wait_until(|| {
        for lock in lock_files(sandbox).iter().flat_map(std::fs::File::open) {
            lock.set_modified(std::time::SystemTime::now()).unwrap();
        }
        done()
    });
}

fn doctor(sandbox: &Sandbox) -> String {
    sandbox.feed(&["doctor"], "").stdout
}

#[test]
fn a_prompt_starts_the_watcher_and_uninstall_ends_it() {
    let sandbox = at_a_desktop("");
    sandbox.ok(&["install", "--claude"]);
    assert!(!is_watched(&sandbox));
    sandbox.prompt("go");
    wait_until(|| is_watched(&sandbox));
    assert_has(doctor(&sandbox), &["Watcher: running"]);
    assert_has(sandbox.fails(&["watch"]), &["running already"]);
    let lock = std::fs::File::open(&lock_files(&sandbox)[0]).unwrap();
    sandbox.ok(&["uninstall"]);
    assert!(lock.try_lock_shared().is_ok());
    assert_has(doctor(&sandbox), &["Watcher: not running"]);
}

#[test]
fn none_is_started_without_a_streak_with_the_sensor_off_or_on_the_test_clock() {
    let (unprompted, off, test_clock) =
        (at_a_desktop(""), at_a_desktop("sense_input = false"), at_a_desktop(""));
    unprompted.hook(unprompted.event("PostToolUse", json!({})));
    off.prompt("go");
    test_clock.at(0).prompt("go");
    assert_has(test_clock.fails(&["watch"]), &["--once"]);
    for sandbox in [unprompted, off, test_clock] {
        assert!(lock_files(&sandbox).is_empty());
    }
}

#[test]
fn another_programs_lock_file_in_a_shared_folder_is_left_alone() {
    let sandbox = at_a_desktop("");
    sandbox
        .set("BREAK_TIME_HOME", sandbox.path("shared").to_str().unwrap())
        .write("shared/watcher.lock", "theirs");
    sandbox.prompt("go");
    wait_until(|| watcher::is_running(&Home::at(sandbox.path("shared"))));
    sandbox.ok(&["uninstall", "--purge"]);
    assert_eq!(Vec::from_iter(sandbox.files("shared").into_values()), [b"theirs"]);
}

#[test]
fn a_purge_removes_the_lock_file_of_a_watcher_that_was_killed() {
    let sandbox = Sandbox::with("");
    sandbox.prompt("go");
    sandbox.write(".break-time/break-time-watcher-0123456789abcdef.lock", "");
    sandbox.ok(&["uninstall", "--purge"]);
    assert!(!sandbox.path(".break-time").exists());
}

#[test]
fn a_new_watcher_removes_old_lock_files_that_nobody_holds() {
    let sandbox = at_a_desktop("");
    let stale = sandbox.path(".break-time/break-time-watcher-0123456789abcdef.lock");
    let last_week = std::time::SystemTime::now() - Duration::from_secs(7 * 24 * 3600);
    std::fs::File::create(&stale).unwrap().set_modified(last_week).unwrap();
    sandbox.prompt("go");
    wait_until(|| !stale.exists());
    assert!(is_watched(&sandbox));
}

#[test]
fn sleep_counts_as_idle_time_until_there_is_input_again() {
    let mut slept = Slept::default();
    // The desktop's idle seconds, and the seconds since the last poll, awake and in all.
    let polls = [[5, 30, 30], [20, 30, 3630], [50, 30, 30], [80, 30, 630], [2, 30, 30], [32, 30, 0]];
    let idle = polls
        .map(|poll| poll.map(Duration::from_secs))
        .map(|[idle, awake, passed]| slept.added_to(idle, awake, passed).as_secs());
    assert_eq!(idle, [5, 3620, 50, 680, 2, 32]);
}
