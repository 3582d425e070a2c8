//! Starts this program in the background, so that it holds nothing of the client's: not its terminal,
//! its project folder, its open files or its environment, which has API keys.

pub mod child;
pub mod event_command;
pub mod file_watch;
pub mod lease;
pub mod login;
pub mod program;
pub mod watcher;

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, io, thread};

use anyhow::{Context, Result};

use crate::rules::schedule::Reminder;
use crate::store::home::{Home, variable};
use crate::store::log;
use login::Login;

/// The variables that a background process keeps, in upper or lower case.
const KEPT: [&[&str]; 4] = [
    &["HOME", "BREAK_TIME_NOW", "TZ", "TZDIR", "LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"],
    &["OLLAMA_HOST", "ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"],
    // Where some systems keep the C library.
    &["LD_LIBRARY_PATH", "NIX_LD", "NIX_LD_LIBRARY_PATH"],
    // Windows needs these for the network and for PowerShell.
    &["SYSTEMROOT", "WINDIR", "SYSTEMDRIVE", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"],
];

/// What a watcher gets too, for the programs that it runs: `on_event`, and `ssh` or `docker` for a link.
const WATCHER_VARIABLES: [&str; 6] =
    ["PATH", "SSH_AUTH_SOCK", "KRB5CCNAME", "DOCKER_HOST", "KUBECONFIG", "PROGRAMDATA"];

pub fn start_worker(home: &Home, reminder: &Reminder) -> Result<()> {
    let numbers = [reminder.minutes, reminder.at.unix, reminder.number.into()].map(|n| n.to_string());
    spawn(build_command(&env::current_exe()?, home).arg("worker").args(numbers))
        .context("cannot start the worker")?;
    log::write(home, "worker: started");
    Ok(())
}

/// The first thing that a background process does.
pub fn enter() -> Result<Home> {
    #[cfg(unix)]
    close_inherited_files();
    Ok(Home { in_background: true, ..Home::locate()? })
}

/// `program`, with the variables of `login`'s watcher.
pub fn build_watcher_command(program: &Path, home: &Home, login: &Login) -> Command {
    let mut command = build_command(program, home);
    command.envs(WATCHER_VARIABLES.into_iter().filter_map(|name| Some((name, variable(name)?))));
    command.envs(&login.variables);
    command
}

fn build_command(program: &Path, home: &Home) -> Command {
    let is_kept = |name: &str| KEPT.iter().copied().flatten().any(|kept| kept.eq_ignore_ascii_case(name));
    let mut command = Command::new(program);
    command.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)));
    // It stays unset if it was, because setting it would switch on the test clock.
    if variable("BREAK_TIME_HOME").is_some() {
        command.env("BREAK_TIME_HOME", &home.dir);
    }
    command.current_dir(program.ancestors().last().unwrap_or(program));
    // A child that kept the hook's streams would hold up the client.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn spawn(command: &mut Command) -> io::Result<()> {
    let mut child = spawn_detached(command)?;
    // A watcher outlives the workers that it starts, and they would stay as zombies.
    thread::Builder::new().spawn(move || child.wait()).map(drop)
}

/// In a session of its own, the child outlives the terminal, and a client that ends its hook's process group.
#[cfg(unix)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;

    // SAFETY: `setsid` is one system call, which is safe between `fork` and `exec`.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }.spawn()
}

#[cfg(windows)]
fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    use std::os::windows::{io::AsRawHandle, process::CommandExt};
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    // Windows hands a child every inheritable handle, whatever its own streams are set to.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the handle is this process's own, and only a flag on it changes.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let mut spawn = |more| command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | more).spawn();
    // A client's job ends all its processes with it, and not every job may be left.
    spawn(CREATE_BREAKAWAY_FROM_JOB).or_else(|_| spawn(0))
}

/// The child does this itself, so that the hook does not pay for it.
#[cfg(unix)]
fn close_inherited_files() {
    let list = std::fs::read_dir(if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" });
    let names = list.into_iter().flatten().flatten().map(|entry| entry.file_name());
    let open: Vec<i32> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > libc::STDERR_FILENO) {
        // SAFETY: what this program opens is marked close-on-exec, so nothing in it owns one that is not.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
}
