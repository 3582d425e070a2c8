//! Reads a hook's event without ever waiting long for it.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;

const MAX_BYTES: usize = 64 << 20;

/// Clients write the event at once, and give a hook 3 seconds at the least.
const TIMEOUT: Duration = Duration::from_secs(2);

/// A pipe's capacity.
const CHUNK: usize = 64 << 10;

/// No less than standard input's own buffer, where bytes would hide from `poll`.
const FIRST_CHUNK: usize = 8 << 10;

/// Reads until the input ends, a small event is complete, or the timeout passes.
pub fn read_event() -> Result<Vec<u8>> {
    #[cfg(not(unix))]
    let _reading = exit_unless_dropped_in_time();
    let (mut bytes, deadline) = (Vec::new(), Instant::now() + TIMEOUT);
    let mut chunk = vec![0; FIRST_CHUNK];
    while is_readable_by(deadline) {
        let count = io::stdin().read(&mut chunk)?;
        bytes.extend_from_slice(&chunk[..count]);
        ensure!(bytes.len() <= MAX_BYTES, "the event is larger than {} MiB", MAX_BYTES >> 20);
        if count == 0 || bytes.len() <= CHUNK && serde_json::from_slice::<IgnoredAny>(&bytes).is_ok() {
            break;
        }
        chunk.resize(CHUNK, 0);
    }
    Ok(bytes)
}

#[cfg(unix)]
fn is_readable_by(deadline: Instant) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};

    let (input, left) = (io::stdin(), deadline.saturating_duration_since(Instant::now()));
    !left.is_zero() && poll(&mut [PollFd::new(&input, PollFlags::IN)], left.try_into().ok().as_ref()) != Ok(0)
}

#[cfg(not(unix))]
fn is_readable_by(deadline: Instant) -> bool {
    Instant::now() < deadline
}

/// Windows cannot put a time limit on reading a pipe.
#[cfg(not(unix))]
fn exit_unless_dropped_in_time() -> impl Sized {
    let (guard, dropped) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(move || {
        if dropped.recv_timeout(TIMEOUT) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            std::process::exit(0);
        }
    });
    guard
}
