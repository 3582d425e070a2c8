//! Windows' idle time, calls and screen lock, as seen from WSL.
//!
//! PowerShell is too slow to start at every poll. So one stays, answers each line with a number, and exits
//! when its input ends.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::socket::Session;
use crate::desktop::powershell::{self, TIMEOUT};
use crate::store::home::variable;

/// A request is the name of a method in `wsl.cs`, which is passed in a variable so that it needs no quoting.
/// `Add-Type` fails if `LIB` names a missing directory. An error's id, unlike its text, is ASCII in every locale.
const SCRIPT: &str = "\
    trap { $_.FullyQualifiedErrorId; exit 1 }; \
    $env:LIB = $null; \
    Add-Type -TypeDefinition $env:SENSOR_SOURCE; \
    while ($method = [Console]::In.ReadLine()) { [Console]::Out.WriteLine([Sensor]::$method()) }";

/// A company's policy can forbid the script, and each start costs about a second of CPU. So after consecutive
/// failures 0, 1, 3, 7 and so on polls are skipped, up to 2 to this power.
const MAX_BACKOFF_EXPONENT: u32 = 6;

#[derive(Default)]
pub struct Windows {
    shell: Option<Shell>,
    backoff_exponent: u32,
    polls_to_skip: u32,
}

impl Windows {
    /// Only this starts PowerShell, so that a poll waits for one attempt at most.
    pub fn idle(&mut self) -> Result<Duration> {
        if self.shell.is_none() {
            self.polls_to_skip = self.polls_to_skip.saturating_sub(1);
            ensure!(self.polls_to_skip == 0, "PowerShell is restarted after a backoff");
            self.polls_to_skip = 1 << self.backoff_exponent;
            self.backoff_exponent = MAX_BACKOFF_EXPONENT.min(self.backoff_exponent + 1);
            self.shell = Some(Shell::start()?);
        } else {
            // It has survived a whole poll.
            (self.backoff_exponent, self.polls_to_skip) = (0, 0);
        }
        Ok(Duration::from_millis(self.request("GetIdleMilliseconds")?.into()))
    }

    pub fn count_calls(&mut self) -> Result<u32> {
        self.request("CountCalls")
    }

    pub fn is_locked(&mut self) -> Result<bool> {
        Ok(self.request("IsLocked")? == 1)
    }

    fn request(&mut self, method: &str) -> Result<u32> {
        let shell = self.shell.as_mut().context("PowerShell is not running")?;
        let reply = shell.session.exchange(|socket| {
            // If PowerShell has exited, its error is still there to read.
            let _ = socket.write_all(format!("{method}\n").as_bytes());
            let mut line = String::new();
            let _ = BufReader::new(socket.take(256)).read_line(&mut line);
            ensure!(!line.is_empty(), "powershell.exe exited with no output");
            line.trim().parse::<i64>().map_err(|_| anyhow!(line))
        });
        reply.inspect_err(|_| self.shell = None)?.try_into().with_context(|| format!("{method} failed"))
    }
}

struct Shell {
    process: Child,
    /// On its standard input and output.
    session: Session<UnixStream>,
}

impl Shell {
    fn start() -> Result<Self> {
        let (socket, other_end) = UnixStream::pair()?;
        let session = Session::open(socket, TIMEOUT, Ok)?;
        let (input, output) = (OwnedFd::from(other_end.try_clone()?), OwnedFd::from(other_end));
        let mut command = powershell::command(SCRIPT, &[("SENSOR_SOURCE", include_str!("wsl.cs"))]);
        Ok(Self { process: command.stdin(input).stdout(output).stderr(Stdio::null()).spawn()?, session })
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Each terminal has a relay process, whose socket is `PID_interop`. A relay outlives its shell while any
/// descendant runs, such as this watcher, so the socket alone proves nothing.
pub fn has_open_terminal() -> bool {
    let is_open = |socket: fs::DirEntry| {
        let relay_id: u32 = socket.file_name().to_str()?.strip_suffix("_interop")?.parse().ok()?;
        let name = fs::read_to_string(format!("/proc/{relay_id}/comm")).ok()?;
        Some(match name.strip_prefix("Relay(").and_then(|rest| rest.strip_suffix(")\n")) {
            Some(shell_id) => Path::new("/proc").join(shell_id).exists(),
            // Older versions do not name their relays. WSL's init process has id 1, or 2 under systemd.
            None => relay_id > 2,
        })
    };
    let directory = PathBuf::from(variable("WSL_INTEROP").unwrap_or_default()).with_file_name("");
    fs::read_dir(directory).into_iter().flatten().flatten().any(|socket| is_open(socket) == Some(true))
}
