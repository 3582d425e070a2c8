//! The laptop's end: runs each link's command on a thread of the watcher, and runs it again when it ends.

use std::collections::BTreeMap;
use std::io::Read;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::channel::{Channel, EndOfInput};
use super::session::{Role, Session};
use super::ssh;
use crate::background::file_watch::watch_files;
use crate::background::lease::{self, Lease};
use crate::background::login::Login;
use crate::background::{self, child};
use crate::message::{Message, message};
use crate::rules::id::Salt;
use crate::store::config;
use crate::store::home::{Home, STATE};
use crate::store::links::{self, Link, LinkState};
use crate::text;

/// The delay before the next try doubles from the first of these to the last. While the user is at work, it is cut
/// to the second.
const FIRST_RETRY_DELAY: Duration = Duration::from_secs(1);
const ACTIVE_RETRY_DELAY: Duration = Duration::from_secs(60);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30 * 60);

/// How long the command has to exit once its input has ended.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

const MAX_STDERR_BYTES: u64 = 64 << 10;

/// The shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

pub struct Failure {
    pub message: Message,
    is_refusal: bool,
}

/// The links that this watcher runs. Each has a lease, so that one watcher runs it however many logins there are.
#[derive(Default)]
pub struct RunningLinks(BTreeMap<String, JoinHandle<()>>);

impl RunningLinks {
    /// Starts the saved links that no watcher is running. Returns whether any link is saved.
    pub fn start_saved(&mut self, home: &Home) -> bool {
        let saved = links::load(home).unwrap_or_default();
        for (name, link) in saved.clone() {
            if let Ok(lease) = Lease::acquire(home, &get_lease_name(&name), Duration::ZERO) {
                let home = home.clone();
                self.0
                    .insert(name.clone(), thread::spawn(move || keep_connected(&home, &name, &link, &lease)));
            }
        }
        !saved.is_empty()
    }

    pub fn stop_all(self, home: &Home) {
        self.0.iter().filter(|(_, thread)| !thread.is_finished()).for_each(|(name, _)| stop(home, name));
    }
}

pub fn is_running(home: &Home, name: &str) -> bool {
    lease::is_held(home, &get_lease_name(name))
}

/// Ends the link's connection, whichever watcher has it, and waits for that.
pub fn stop(home: &Home, name: &str) {
    lease::revoke(home, &get_lease_name(name));
}

/// Connects, exchanges one snapshot each way, and disconnects.
pub fn check(home: &Home, name: &str, link: &Link) -> Result<(), Failure> {
    connect(home, name, link, None, |_| Ok(()))
}

fn get_lease_name(name: &str) -> String {
    format!("link-{}", Salt::default().id(&[name]))
}

fn keep_connected(home: &Home, name: &str, link: &Link, lease: &Lease) {
    let save_status = |state, error| _ = links::save_status(home, name, state, error);
    let mut delay = FIRST_RETRY_DELAY;
    save_status(LinkState::Connecting, None);
    while lease.is_valid() {
        let started = Instant::now();
        let result = connect(home, name, link, Some(lease), |session| {
            save_status(LinkState::Connected, None);
            session.run()
        });
        let Some(failure) = result.err().filter(|_| lease.is_valid()) else { return };
        let state = if failure.is_refusal { LinkState::Refused } else { LinkState::Connecting };
        save_status(state, Some(failure.message.worded(config::load(home).settings.language)));
        if started.elapsed() > ACTIVE_RETRY_DELAY {
            delay = FIRST_RETRY_DELAY;
        }
        wait_to_retry(home, lease, delay);
        // The lease is kept, so that no watcher tries again.
        while failure.is_refusal && lease.is_valid() {
            wait_to_retry(home, lease, MAX_RETRY_DELAY);
        }
        delay = MAX_RETRY_DELAY.min(delay * 2);
    }
}

/// Returns early if `lease` is revoked. The state changes only while the user or an agent is at work.
fn wait_to_retry(home: &Home, lease: &Lease, mut delay: Duration) {
    let (sender, changes) = mpsc::sync_channel(1);
    // `sender` stays, so that `changes` still times out if there is no file watch.
    let (change_sender, started) = (sender.clone(), Instant::now());
    let _file_watch = watch_files(&[&home.path(STATE), &lease.path], move || _ = change_sender.try_send(()));
    while lease.is_valid() && started.elapsed() < delay {
        if changes.recv_timeout(delay.saturating_sub(started.elapsed()).min(ACTIVE_RETRY_DELAY / 2)).is_ok() {
            delay = delay.min(ACTIVE_RETRY_DELAY);
        }
    }
}

fn connect(
    home: &Home,
    name: &str,
    link: &Link,
    lease: Option<&Lease>,
    use_session: impl FnOnce(Session) -> Result<()>,
) -> Result<(), Failure> {
    let (program, arguments) = match link {
        Link::Ssh(program) => (program, ssh::build_arguments(name)),
        Link::Command(program, arguments) => (program, arguments.clone()),
    };
    let mut command = background::build_watcher_command(program, home, &Login::of_this_process());
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = child::spawn_group(&mut command).map_err(|error| Failure {
        message: message!("link.cannot_start", program = program.display()).because(error),
        is_refusal: false,
    })?;
    let (stderr_sender, stderr) = mpsc::channel();
    let (stdin, stdout, stderr_pipe) = (process.stdin.take(), process.stdout.take(), process.stderr.take());
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stderr_pipe.map(|pipe| pipe.take(MAX_STDERR_BYTES).read_to_end(&mut bytes));
        stderr_sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    let talk = || {
        let channel = Channel::open(stdout.context("no pipe")?, stdin.context("no pipe")?, home, lease)?;
        use_session(Session::open(home, Role::Laptop, channel)?)
    };
    let result = talk();
    let exit_code = child::wait_or_kill(&mut process, EXIT_TIMEOUT).ok().and_then(|status| status.code());
    match result {
        Err(error) if error.is::<EndOfInput>() => {
            Err(explain_exit(exit_code, &stderr.recv_timeout(EXIT_TIMEOUT).unwrap_or_default()))
        }
        result => result.map_err(|error| Failure { message: error.into(), is_refusal: false }),
    }
}

/// The last line of `stderr` is the only text of the server's that is ever shown.
fn explain_exit(exit_code: Option<i32>, stderr: &str) -> Failure {
    let is_refusal = ssh::is_authentication_failure(exit_code, stderr);
    let key = match exit_code {
        Some(NOT_FOUND) => "link.not_installed",
        _ if is_refusal => "link.refused",
        _ => "link.closed",
    };
    let plain = anstream::adapter::strip_str(stderr).to_string();
    let last_line = plain.lines().map(text::one_line).rfind(|line| !line.trim().is_empty());
    let message = match last_line {
        _ if stderr.contains("unrecognized subcommand 'link'") => message!("link.upgrade_server"),
        None => message!(key),
        Some(line) => message!(key).then(Message::verbatim(line)),
    };
    Failure { message, is_refusal }
}
