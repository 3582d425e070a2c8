//! Runs another program with a deadline.

use std::io::{self, ErrorKind, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::store::files;

const MAX_BYTES: u64 = 1 << 20;

/// What the program printed, if it succeeded within `timeout`.
pub fn output(command: &mut Command, timeout: Duration) -> Result<String> {
    // A pipe could fill up, or be held open by a process that the program leaves behind.
    let mut output = tempfile::tempfile()?;
    run(command.stdout(output.try_clone()?), timeout)?;
    output.rewind()?;
    Ok(String::from_utf8_lossy(&files::read_up_to(output, MAX_BYTES)?).into_owned())
}

/// Fails unless the program succeeds. One that is still running after `timeout` is killed.
pub fn run(command: &mut Command, timeout: Duration) -> Result<()> {
    let status =
        wait_or_kill(&mut spawn_group(command.stdin(Stdio::null()).stderr(Stdio::null()))?, timeout)?;
    ensure!(status.success(), "{status}");
    Ok(())
}

/// In a process group of its own, so that [`wait_or_kill`] also ends what it has started.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    // A console program would open a window, since a background process has no console to share.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command.spawn()
}

pub fn wait_or_kill(child: &mut Child, timeout: Duration) -> io::Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() <= timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        thread::sleep((started.elapsed() / 8).max(Duration::from_millis(2)));
    }
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    child.kill().and_then(|()| child.wait())?;
    Err(ErrorKind::TimedOut.into())
}
