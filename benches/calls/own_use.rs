//! The CPU time, memory and disk writes of the watcher and of a link, while the user works and while they are away.
//!
//! The scenarios only wait, so they run side by side, each for `MINUTES`, or 2, after its warm-up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use rustix::process::Pid;
use serde_json::json;

use crate::desktops::Desktop;
use crate::processes::{find_watcher, list_tree, read_cpu_seconds, read_memory_mebibytes};
use crate::sshd::SshServer;
use crate::support::{Sandbox, terminal, wait_until, walk};
use crate::timing::{COPY, Table};
use crate::watcher::create_real_clock_sandbox;

/// The watcher searches the processes for agents, so the machine is given as many as a desktop has. One in ten
/// is on a terminal.
const OTHER_PROCESSES: usize = 500;

/// At work there is a key and a tool call in each step, and every so many steps a new turn.
const STEP: Duration = Duration::from_secs(10);
const STEPS_PER_TURN: usize = 18;

/// The last key may be the user's return for two minutes. A poll follows that.
const AWAY_WARM_UP: Duration = Duration::from_secs(150);

#[derive(Clone, Copy)]
struct Scenario {
    name: &'static str,
    start_desktop: fn(&Sandbox) -> Option<Desktop>,
    /// The agent runs on a server, which the laptop links over ssh.
    is_linked: bool,
    is_away: bool,
}

pub fn run_all(table: &Table) {
    let setups: [(_, fn(&_) -> _, _); 4] = [
        ("X11", Desktop::x11, false),
        ("GNOME", Desktop::gnome, false),
        ("sway", Desktop::sway, false),
        ("X11 with a link", Desktop::x11, true),
    ];
    let scenarios = setups.into_iter().flat_map(|(name, start_desktop, is_linked)| {
        [false, true].map(|is_away| Scenario { name, start_desktop, is_linked, is_away })
    });
    let scenarios =
        Vec::from_iter(scenarios.filter(|scenario| scenario.format_title().contains(&table.word)));
    if scenarios.is_empty() {
        return;
    }
    let (_keyboard, terminal) = terminal();
    let input = |number| if number % 10 == 0 { terminal.try_clone().unwrap().into() } else { Stdio::null() };
    let other = |number| Command::new("sleep").arg("7200").stdin(input(number)).spawn().unwrap();
    let others: Vec<Child> = (0..OTHER_PROCESSES).map(other).collect();
    let threads =
        Vec::from_iter(scenarios.into_iter().map(|scenario| thread::spawn(move || scenario.measure())));
    let results = Vec::from_iter(threads.into_iter().map(|thread| thread.join()));
    for mut other in others {
        other.kill().unwrap();
        other.wait().unwrap();
    }
    results.iter().flatten().flatten().flatten().for_each(|row| println!("{row}"));
    assert!(results.iter().all(Result::is_ok), "a scenario has failed");
}

impl Scenario {
    fn format_title(&self) -> String {
        format!("own use, {}, {}", if self.is_away { "away" } else { "at work" }, self.name)
    }

    /// Returns a row for each machine. `None` if a program is not installed.
    fn measure(self) -> Option<Vec<String>> {
        let [laptop, server] = ["", ""].map(create_real_clock_sandbox);
        let mut desktop = (self.start_desktop)(&laptop)?;
        let sshd = if self.is_linked { Some(SshServer::start(&laptop, &server)?) } else { None };
        let agent = if self.is_linked { &server } else { &laptop };
        if self.is_away {
            record_departure(&laptop);
        }
        let arguments: &[&str] =
            if self.is_linked { &["link", "add", "devbox"] } else { &["watch", "--detach"] };
        let output = laptop.command(&*COPY, arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        wait_until(|| find_watcher(&laptop).is_some());
        // A Wayland compositor gives no idle time until it has reported some input to the watcher.
        thread::sleep(STEP);
        desktop.press_key();

        let mut steps = 0..;
        let mut spend_time = |duration| {
            let started = Instant::now();
            for step in steps.by_ref().take_while(|_| started.elapsed() < duration) {
                if !self.is_away {
                    desktop.press_key();
                    send_events(agent, step);
                }
                thread::sleep(STEP);
            }
        };
        // Past the first poll, whose cost comes only once.
        spend_time(if self.is_away { AWAY_WARM_UP } else { STEP });
        let mut meters = vec![Meter::start("", &laptop, find_watcher(&laptop).unwrap())];
        meters.extend(sshd.iter().map(|sshd| Meter::start(", its server", &server, sshd.get_process_id())));
        let minutes = env::var("MINUTES").map_or(2, |minutes| minutes.parse().unwrap());
        spend_time(Duration::from_secs(60) * minutes);
        assert_eq!(agent.status()["since"].is_null(), self.is_away, "{}", self.format_title());
        Some(meters.iter().map(|meter| meter.format_row(&self.format_title())).collect())
    }
}

/// The user's last prompt was 20 minutes ago, and a poll has seen no input since.
fn record_departure(sandbox: &Sandbox) {
    let now = chrono::Utc::now().timestamp();
    sandbox.set("BREAK_TIME_NOW", &(now - 1200).to_string()).prompt("go");
    sandbox.set("BREAK_TIME_NOW", &now.to_string()).set("BREAK_TIME_IDLE", "1200").ok(&["watch", "--once"]);
    sandbox.set("BREAK_TIME_NOW", "");
}

fn send_events(agent: &Sandbox, step: usize) {
    if step.is_multiple_of(STEPS_PER_TURN) {
        agent.stop();
        agent.prompt("go on");
    }
    agent.hook(agent.event("PostToolUse", json!({"tool_name": "Bash"})));
}

/// What a process and its descendants use on one machine.
struct Meter<'a> {
    suffix: &'static str,
    sandbox: &'a Sandbox,
    processes: Vec<Pid>,
    started: Instant,
    cpu_seconds: f64,
    files: BTreeMap<PathBuf, SystemTime>,
}

impl<'a> Meter<'a> {
    fn start(suffix: &'static str, sandbox: &'a Sandbox, root: Pid) -> Self {
        let processes = list_tree(root);
        let cpu_seconds = processes.iter().copied().map(read_cpu_seconds).sum();
        let read_modified = |path: PathBuf| Some((path.clone(), path.metadata().ok()?.modified().ok()?));
        let files = walk(&sandbox.path(".break-time")).into_iter().filter_map(read_modified).collect();
        Self { suffix, sandbox, processes, started: Instant::now(), cpu_seconds, files }
    }

    fn format_row(&self, title: &str) -> String {
        let end = Self::start(self.suffix, self.sandbox, self.processes[0]);
        assert_eq!(end.processes, self.processes, "{title}: a process has ended or started");
        let seconds = (end.cpu_seconds - self.cpu_seconds) * 3600.0 / self.started.elapsed().as_secs_f64();
        let memory: f64 = self.processes.iter().copied().map(read_memory_mebibytes).sum();
        let modified = end.files.iter().filter(|(path, time)| self.files.get(*path) != Some(time));
        let modified = Vec::from_iter(modified.filter_map(|(path, _)| path.file_name()));
        let title = format!("{title}{}", self.suffix);
        format!("{title:<56}{seconds:>7.2} s of CPU an hour{memory:>6.1} MiB, modified: {modified:?}")
    }
}
