//! Times one call, and prints its row.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, mem};

use break_time::store::files;

use crate::support::{PROGRAM, Sandbox};

const TRUE: &str = if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" };
const DEFAULT_ROUNDS: usize = 1001;

/// A slow call gets fewer rounds, but never under eleven.
const BUDGET: Duration = Duration::from_secs(3);

/// Clients run the copy that `install` writes, and Linux maps that faster than the linker's own file.
pub static COPY: LazyLock<String> = LazyLock::new(|| {
    let built = env::var("BREAK_TIME_BIN").unwrap_or(PROGRAM.into());
    let copy = concat!(env!("CARGO_TARGET_TMPDIR"), "/break-time");
    files::replace(copy.as_ref(), &fs::read(built).unwrap(), Some(0o755)).unwrap();
    copy.into()
});

pub struct Table {
    pub word: String,
}

pub struct Call<'a> {
    pub sandbox: &'a Sandbox,
    pub arguments: &'a [&'a str],
    /// Part of what it must print. Empty means that it must print nothing.
    pub expect: &'a str,
    /// Runs before each call, untimed.
    pub prepare: &'a dyn Fn(),
}

impl Table {
    /// The call's standard input is the sandbox's file `stdin`, through a pipe.
    pub fn row(&self, name: &str, call: &Call) {
        if name.contains(&self.word) {
            println!("{name:<56}{}", figures(name, call));
        }
    }

    /// For the clients that count only while they run on a terminal. This process plays the client.
    #[cfg(target_os = "linux")]
    pub fn row_on_terminal(&self, name: &str, call: &Call) {
        if !name.contains(&self.word) {
            return;
        }
        use rustix::stdio::{dup2_stdin, dup2_stdout};

        let ((_keyboard, terminal), screen) =
            (crate::support::terminal(), rustix::io::dup(io::stdout()).unwrap());
        dup2_stdin(&terminal).and_then(|()| dup2_stdout(&terminal)).unwrap();
        let figures = figures(name, call);
        dup2_stdout(screen).unwrap();
        println!("{name:<56}{figures}");
    }
}

fn figures(name: &str, call: &Call) -> String {
    let state = call.sandbox.path(".break-time/state.json");
    let saved = fs::read(&state).ok();
    let restore = || {
        (call.prepare)();
        if let Some(saved) = &saved {
            // A watcher or a link may be using the file.
            let mut file = File::options().write(true).open(&state).unwrap();
            file.lock().and_then(|()| file.write_all(saved)).unwrap();
            if file.metadata().unwrap().len() > saved.len() as u64 {
                file.set_len(saved.len() as u64).unwrap();
            }
        }
    };
    restore();
    let program = COPY.as_str();
    let memory = peak_memory(call, program);
    let (mut ours, mut baseline, started) = (Vec::new(), Vec::new(), Instant::now());
    let rounds = env::var("ROUNDS").map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().unwrap());
    while ours.len() < rounds && (ours.len() < 11 || started.elapsed() < BUDGET) {
        restore();
        // Whichever runs first finds colder caches, so they take turns.
        for is_ours in [ours.len() % 2 == 0, ours.len() % 2 == 1] {
            let (time, output) = time(call, if is_ours { program } else { TRUE });
            let right = if call.expect.is_empty() { output.is_empty() } else { output.contains(call.expect) };
            assert!(right || !is_ours, "{name} printed: {output}");
            if is_ours { &mut ours } else { &mut baseline }.push(time);
        }
    }
    restore();
    let (ours, baseline) = (median(ours), median(baseline));
    format!("{ours:>7.2} ms{baseline:>9.2} ms{:>7.2}x{memory:>5.1} MiB", ours / baseline)
}

fn time(call: &Call, program: &str) -> (Duration, String) {
    let (mut command, rest) = command(call, program);
    let started = Instant::now();
    let mut child = command.spawn().unwrap();
    drop(command);
    let output = exchange(&mut child, rest);
    child.wait().unwrap();
    (started.elapsed(), output)
}

/// A small input is in the pipe before the clock starts. The rest of a large one follows.
fn command(call: &Call, program: &str) -> (Command, impl FnOnce() + use<>) {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut input = File::open(call.sandbox.path("stdin")).or_else(|_| File::open("/dev/null")).unwrap();
    let is_small = io::copy(&mut (&input).take(4096), &mut writer).unwrap() < 4096;
    let writer = Some(writer).filter(|_| !is_small);
    let mut command = call.sandbox.command(program, call.arguments);
    command.stdin(reader).stderr(Stdio::null());
    (command, move || drop(writer.map(|mut writer| io::copy(&mut input, &mut writer))))
}

fn exchange(child: &mut Child, send_rest: impl FnOnce()) -> String {
    send_rest();
    io::read_to_string(child.stdout.take().unwrap()).unwrap()
}

#[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
fn peak_memory(call: &Call, program: &str) -> f64 {
    let (mut command, rest) = command(call, program);
    // SAFETY: the closure does nothing. It forces a fork, without which the child is charged with our memory.
    let mut child = unsafe { command.pre_exec(|| Ok(())) }.spawn().unwrap();
    drop(command);
    exchange(&mut child, rest);
    // SAFETY: all zeroes are a valid `rusage`, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::wait4(child.id() as i32, &mut 0, 0, &mut usage);
        usage
    };
    usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 }
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
