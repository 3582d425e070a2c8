//! Starts and stops the watchers. Each holds the lease of its login.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, anyhow, ensure};
use notify::RecommendedWatcher;

use super::file_watch::watch_files;
use super::lease::{self, Lease};
use super::login::Login;
use super::program::Program;
use crate::store::files;
use crate::store::home::{Home, STATE};

const LEASE_PREFIX: &str = "login-";

const POLL_INTERVAL: Duration = Duration::from_secs(30);

/// A hook holds a free lock for a moment while it starts the watcher.
const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

/// Starts a watcher for `login`, unless it has one.
///
/// Hooks that run at the same moment may each start one. All but one then fail to get the lock, and exit.
pub fn start(home: &Home, login: &Login) -> Result<()> {
    let start = || -> Result<()> {
        match lease::open(home, &get_lease_name(login))?.try_lock() {
            Ok(()) => Ok(spawn(&env::current_exe()?, home, login, false)?),
            Err(fs::TryLockError::WouldBlock) => Ok(()),
            Err(error) => Err(error.into()),
        }
    };
    start().context("cannot start the watcher")
}

/// Replaces this login's watcher with one that has this process's variables. It runs until logout if the old one did.
pub fn restart(home: &Home, until_logout: bool) -> Result<()> {
    let login = Login::of_this_process();
    let name = get_lease_name(&login);
    let is_marked = || fs::metadata(lease::get_path(home, &name)).is_ok_and(|file| file.len() > 0);
    let until_logout = until_logout || lease::is_held(home, &name) && is_marked();
    lease::revoke(home, &name);
    spawn(&env::current_exe()?, home, &login, until_logout).context("cannot start the watcher")
}

/// Whether any login has a watcher.
pub fn is_running(home: &Home) -> bool {
    lease::is_any_held(home, LEASE_PREFIX)
}

pub fn is_running_for(home: &Home, login: &Login) -> bool {
    lease::is_held(home, &get_lease_name(login))
}

/// Stops the watchers and links of all logins and waits for them. False if one is still running.
pub fn stop(home: &Home) -> bool {
    lease::revoke(home, "")
}

fn spawn(program: &Path, home: &Home, login: &Login, until_logout: bool) -> io::Result<()> {
    let mut command = super::build_watcher_command(program, home, login);
    super::spawn(command.arg("watch").args(until_logout.then_some("--until-logout")))
}

fn get_lease_name(login: &Login) -> String {
    format!("{LEASE_PREFIX}{:016x}", login.id())
}

/// This process, as the watcher of its login.
pub struct Watcher<'a> {
    home: &'a Home,
    until_logout: bool,
    lease: Lease,
    lease_changed: Receiver<()>,
    /// Without it, a change to the lease is noticed at the next poll.
    _file_watch: Option<RecommendedWatcher>,
    program: Program,
}

impl<'a> Watcher<'a> {
    pub fn begin(home: &'a Home, until_logout: bool) -> Result<Self> {
        ensure!(home.path(STATE).exists(), "there is nothing to watch before the first prompt");
        let (program, name) = (Program::find()?, get_lease_name(&Login::of_this_process()));
        let lease = Lease::acquire(home, &name, LOCK_TIMEOUT).map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => anyhow!("a watcher is running already"),
            _ => files::cannot_use(&lease::get_path(home, &name), &error).into(),
        })?;
        // The file's length tells `restart` how long this watcher was to run.
        let _ = lease::open(home, &name).and_then(|file| file.set_len(until_logout.into()));
        lease::remove_stale(home);
        let (sender, lease_changed) = mpsc::sync_channel(1);
        let file_watch = watch_files(&[&lease.path], move || _ = sender.try_send(())).ok();
        Ok(Self { home, until_logout, lease, lease_changed, _file_watch: file_watch, program })
    }

    /// It was stopped, its data has gone, or its program was removed or replaced.
    pub fn should_exit(&self) -> bool {
        !self.lease.is_valid() || !self.home.path(STATE).exists() || self.program.is_changed()
    }

    /// Waits for the next poll, or until the lock file is deleted or touched.
    pub fn wait(&self) {
        if self.lease_changed.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Disconnected) {
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Gives up the lease. After an upgrade, the new program takes over.
    pub fn end(self) {
        let is_upgraded = self.lease.is_valid() && self.program.is_changed();
        drop(self.lease);
        if is_upgraded {
            let _ = spawn(&self.program.path, self.home, &Login::of_this_process(), self.until_logout);
        }
    }
}
