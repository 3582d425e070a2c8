//! The watcher's processes, as `/proc` shows them.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::thread;

use rustix::process::{Pid, Signal, getsid, kill_process};

use super::*;
use crate::support::server::Server;
use crate::support::{PROGRAM, finish, wait_until};

fn proc(process: Pid, file: &str) -> PathBuf {
    format!("/proc/{}/{file}", process.as_raw_nonzero()).into()
}

fn words(process: Pid, file: &str) -> Vec<String> {
    let text = fs::read_to_string(proc(process, file)).unwrap_or_default();
    text.split_terminator('\0').map(String::from).collect()
}

/// The sandbox's processes that run this verb.
fn running(sandbox: &Sandbox, verb: &str) -> Vec<Pid> {
    let home = format!("HOME={}", sandbox.home.display());
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let all = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    all.filter(|process| words(*process, "cmdline").get(1).is_some_and(|word| word == verb))
        .filter(|process| words(*process, "environ").contains(&home))
        .collect()
}

/// Waits until there is just one, and it holds its lock.
#[track_caller]
fn the_watcher(sandbox: &Sandbox) -> Pid {
    wait_until(|| running(sandbox, "watch").len() == 1 && is_watched(sandbox));
    running(sandbox, "watch")[0]
}

#[track_caller]
fn ends_at_its_next_poll(sandbox: &Sandbox, watcher: Pid) {
    wait_for_polls(sandbox, || !running(sandbox, "watch").contains(&watcher));
}

fn prompt_through(program: &Path, sandbox: &Sandbox) {
    let event = sandbox.new_turn().event("UserPromptSubmit", json!({"prompt": "go"}));
    finish(sandbox.command(program, &["hook"]).spawn().unwrap(), event.to_string()).hook_output();
}

#[test]
fn sixty_four_hooks_at_once_leave_one_running() {
    let sandbox = at_a_desktop("");
    let mut hooks = Vec::from_iter((0..64).map(|_| sandbox.command(PROGRAM, &["hook"]).spawn().unwrap()));
    for (number, hook) in hooks.iter_mut().enumerate() {
        let event =
            sandbox.event("UserPromptSubmit", json!({"session_id": number.to_string(), "prompt": "go"}));
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    }
    hooks.into_iter().for_each(|hook| drop(finish(hook, "").hook_output()));
    let first = the_watcher(&sandbox);
    sandbox.stop();
    assert_eq!(the_watcher(&sandbox), first);
}

#[test]
fn after_a_kill_the_next_hook_starts_another() {
    let sandbox = at_a_desktop("");
    sandbox.prompt("go");
    let first = the_watcher(&sandbox);
    kill_process(first, Signal::KILL).unwrap();
    wait_until(|| !is_watched(&sandbox));
    sandbox.stop();
    assert_ne!(the_watcher(&sandbox), first);
}

#[test]
fn neither_it_nor_the_worker_holds_anything_of_the_clients() {
    let (sandbox, ollama) = (at_a_desktop(""), Server::hung());
    sandbox.write(".break-time/config.toml", "thresholds = [1]");
    sandbox.set("OLLAMA_HOST", &ollama.url).set("ANTHROPIC_API_KEY", "secret").set("https_proxy", "proxy");
    let event = sandbox.event("UserPromptSubmit", json!({"prompt": "go"}));
    sandbox.shell("\"$0\" hook 7>open-in-the-client", event.to_string()).hook_output();
    wait_until(|| !ollama.seen().is_empty());

    for process in [the_watcher(&sandbox), running(&sandbox, "worker")[0]] {
        let variables = words(process, "environ");
        let mut names = Vec::from_iter(variables.iter().map(|it| it.split('=').next().unwrap()));
        names.retain(|name| !["BREAK_TIME_NOW", "PATH", "SYSTEMROOT", "WAYLAND_DISPLAY"].contains(name));
        assert_eq!(names, ["BREAK_TIME_HOME", "HOME", "LANG", "OLLAMA_HOST", "TZ", "https_proxy"]);
        assert_eq!(fs::read_link(proc(process, "cwd")).unwrap(), Path::new("/"));
        assert_eq!(getsid(Some(process)).unwrap(), process);
        let files = fs::read_dir(proc(process, "fd")).unwrap().flatten();
        let files = format!("{:?}", Vec::from_iter(files.flat_map(|file| fs::read_link(file.path()))));
        assert!(!files.contains("open-in-the-client") && !files.contains("pipe:"), "{files}");
    }
    kill_process(running(&sandbox, "worker")[0], Signal::KILL).unwrap();
}

#[test]
fn it_ends_when_the_sensor_is_switched_off_and_removes_its_lock_file() {
    let sandbox = at_a_desktop("");
    sandbox.prompt("go");
    let watcher = the_watcher(&sandbox);
    sandbox.ok(&["config", "set", "sense_input", "false"]);
    ends_at_its_next_poll(&sandbox, watcher);
    assert!(lock_files(&sandbox).is_empty());
}

#[test]
fn it_ends_a_day_after_the_agents_were_last_used() {
    let sandbox = at_a_desktop("");
    let long_ago = chrono::Utc::now().timestamp() - 25 * 3600;
    sandbox.set("BREAK_TIME_NOW", &long_ago.to_string()).prompt("go");
    sandbox.stop();
    sandbox.set("BREAK_TIME_NOW", "").ok(&["watch"]);
    assert!(lock_files(&sandbox).is_empty());
}

#[test]
fn it_stays_for_hours_after_the_agents_were_last_used_and_saves_nothing_while_the_user_is_away() {
    let sandbox = at_a_desktop("");
    let long_ago = chrono::Utc::now().timestamp() - 3 * 3600;
    sandbox.set("BREAK_TIME_NOW", &long_ago.to_string()).prompt("go");
    let compositor = UnixListener::bind(sandbox.path("wayland")).unwrap();
    compositor.set_nonblocking(true).unwrap();
    let mut process = sandbox.set("BREAK_TIME_NOW", "").command(PROGRAM, &["watch"]).spawn().unwrap();
    // Each poll connects again, since the connection before was closed.
    let wait_for_two_polls = || (0..2).for_each(|_| wait_for_polls(&sandbox, || compositor.accept().is_ok()));
    let get_modified = || fs::metadata(sandbox.path(".break-time/state.json")).unwrap().modified().unwrap();
    wait_for_two_polls();
    let modified = get_modified();
    wait_for_two_polls();
    assert_eq!((get_modified(), process.try_wait().unwrap()), (modified, None));
    sandbox.stop_watcher();
    assert!(process.wait().unwrap().success());
}

#[test]
fn detach_needs_no_prompt_and_replaces_a_hooks_watcher_with_one_that_stays() {
    let sandbox = at_a_desktop("");
    assert_has(sandbox.ok(&["watch", "--detach"]), &["until you log out"]);
    let first = the_watcher(&sandbox);
    sandbox.ok(&["watch", "--detach"]);
    let second = the_watcher(&sandbox);
    assert_ne!(first, second);
    assert_eq!(words(second, "cmdline")[1..], ["watch", "--until-logout"]);
    sandbox.ok(&["set", "sense_input", "false"]);
    ends_at_its_next_poll(&sandbox, second);
    assert_has(sandbox.fails(&["watch", "--detach"]), &["sense_input true"]);
}

#[test]
fn it_ends_when_its_folder_is_deleted_and_does_not_make_it_again() {
    let sandbox = at_a_desktop("");
    sandbox.prompt("go");
    let watcher = the_watcher(&sandbox);
    fs::remove_dir_all(sandbox.path(".break-time")).unwrap();
    ends_at_its_next_poll(&sandbox, watcher);
    assert!(!sandbox.path(".break-time").exists());
}

#[test]
fn a_purge_ends_it_at_once_and_a_worker_that_was_fetching_the_weather_leaves_nothing() {
    let (sandbox, weather) = (at_a_desktop(""), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let place =
        format!("latitude = 1\nlongitude = 1\nweather_url = 'http://{}'", weather.local_addr().unwrap());
    sandbox.write(".break-time/config.toml", format!("thresholds = [1]\n{place}"));
    sandbox.prompt("go");
    weather.set_nonblocking(true).unwrap();
    let mut request = None;
    wait_until(|| {
        request = weather.accept().ok();
        request.is_some()
    });
    the_watcher(&sandbox);
    sandbox.ok(&["uninstall", "--purge"]);
    assert!(!is_watched(&sandbox));
    drop((request, weather));
    wait_until(|| running(&sandbox, "worker").is_empty() && running(&sandbox, "watch").is_empty());
    assert!(!sandbox.path(".break-time").exists());
}

#[test]
fn a_program_that_replaces_it_takes_over_and_one_that_is_removed_ends() {
    let sandbox = at_a_desktop("");
    // Copied by another process: a file that this one had open to write could not be run.
    let put_in_place = || sandbox.shell("cp \"$0\" new && mv new installed", "").hook_output();
    put_in_place();
    prompt_through(&sandbox.path("installed"), &sandbox);
    let old = the_watcher(&sandbox);
    put_in_place();
    ends_at_its_next_poll(&sandbox, old);
    let new = the_watcher(&sandbox);
    assert_eq!(fs::read_link(proc(new, "exe")).unwrap(), sandbox.path("installed"));

    fs::remove_file(sandbox.path("installed")).unwrap();
    ends_at_its_next_poll(&sandbox, new);
    assert!(!is_watched(&sandbox));
}

#[test]
fn it_finds_the_desktop_of_an_agent_whose_hooks_have_none() {
    let sandbox = at_a_desktop("");
    let compositor = UnixListener::bind(sandbox.path("wayland")).unwrap();
    compositor.set_nonblocking(true).unwrap();
    let (_keyboard, terminal) = crate::support::terminal();
    let mut agent =
        sandbox.command("/bin/bash", &["-c", "exec -a codex /bin/cat"]).stdin(terminal).spawn().unwrap();
    wait_until(|| words(Pid::from_child(&agent), "cmdline") == ["codex"]);
    sandbox.set("WAYLAND_DISPLAY", "").prompt("go");
    wait_for_polls(&sandbox, || compositor.accept().is_ok());
    agent.kill().and_then(|()| agent.wait()).unwrap();
}

#[test]
fn each_login_has_its_own_and_uninstall_ends_them_all() {
    let sandbox = at_a_desktop("");
    sandbox.prompt("go");
    the_watcher(&sandbox);
    sandbox.set("WAYLAND_DISPLAY", sandbox.path("another").to_str().unwrap());
    assert_has(doctor(&sandbox), &["only for another login"]);
    sandbox.prompt("go");
    wait_until(|| doctor(&sandbox).contains("Watcher: running"));
    assert_eq!(running(&sandbox, "watch").len(), 2);
    sandbox.ok(&["uninstall", "--purge"]);
    wait_until(|| running(&sandbox, "watch").is_empty());
    assert!(!sandbox.path(".break-time").exists());
}

#[test]
fn servers_that_are_silent_slow_or_endless_hold_up_neither_doctor_nor_uninstall() {
    let servers: [fn(&mut UnixStream) -> std::io::Result<()>; 3] = [
        |client| client.read_to_end(&mut Vec::new()).map(drop),
        |client| loop {
            client.write_all(&[1])?;
            thread::sleep(Duration::from_millis(200));
        },
        |client| loop {
            client.write_all(&[1, 0, 11, 0, 0, 0, 0, 0])?;
        },
    ];
    let check = |serve: fn(&mut UnixStream) -> std::io::Result<()>| {
        let sandbox = at_a_desktop("");
        sandbox.write("pulse/pid", "1");
        for name in ["wayland", "bus", "pulse/native"] {
            let listener = UnixListener::bind(sandbox.path(name)).unwrap();
            thread::spawn(move || {
                listener.incoming().flatten().for_each(|mut client| drop(serve(&mut client)))
            });
        }
        let folder = sandbox.home.parent().unwrap().join("run");
        std::os::unix::fs::symlink(&sandbox.home, &folder).unwrap();
        sandbox.set("XDG_RUNTIME_DIR", folder.to_str().unwrap()).prompt("go");
        the_watcher(&sandbox);
        assert_has(doctor(&sandbox), &["cannot tell whether a microphone", "no desktop to notify"]);
        sandbox.ok(&["uninstall", "--purge"]);
        wait_until(|| running(&sandbox, "watch").is_empty());
    };
    thread::scope(|scope| servers.into_iter().for_each(|serve| drop(scope.spawn(move || check(serve)))));
}
