//! The desktop of this process's login: its idle time, calls and screen lock, and notifications.
//!
//! Each system has a `Desktop` with the same functions, and each function has a timeout. `count_calls` gives the
//! number of processes that both record from a microphone and play sound. An `Err` means that it is unknown.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "macos"))]
mod powershell;
#[cfg(windows)]
mod windows;

use std::io::{self, ErrorKind};
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use linux::Desktop;
#[cfg(target_os = "macos")]
pub use macos::Desktop;
#[cfg(windows)]
pub use windows::Desktop;

use crate::message::{Message, message};

const TITLE: &str = "break-time";

/// The time since the last input. `None` from a desktop that answers, but cannot tell yet.
pub type Idle = anyhow::Result<Option<Duration>>;

/// For a login with no desktop: the count is an estimate, and a link from the user's laptop makes it exact.
pub fn suggest_link() -> Option<Message> {
    let host = crate::text::one_line(&gethostname::gethostname().to_string_lossy());
    let host = shlex::try_quote(&host).ok()?;
    Desktop::find().name().is_none().then(|| message!("link_suggestion", host = host))
}

pub fn get_error_kind(error: &anyhow::Error) -> ErrorKind {
    error.downcast_ref().map_or(ErrorKind::Other, io::Error::kind)
}

/// Tells a logout from a restart: the login must be gone at consecutive checks that span 10 seconds.
#[cfg(unix)]
#[derive(Default)]
struct LogoutTimer(Option<std::time::Instant>);

#[cfg(unix)]
impl LogoutTimer {
    fn has_expired(&mut self, is_gone: bool) -> bool {
        self.0 = is_gone.then(|| self.0.unwrap_or_else(std::time::Instant::now));
        self.0.is_some_and(|gone_since| gone_since.elapsed() > Duration::from_secs(10))
    }
}

/// A call into the system's audio service cannot be cancelled, so `count` runs on a thread that can be abandoned.
#[cfg(not(target_os = "linux"))]
fn count_with_timeout(count: fn() -> anyhow::Result<u32>) -> anyhow::Result<u32> {
    use std::sync::atomic::{AtomicBool, Ordering};
    static IS_RUNNING: AtomicBool = AtomicBool::new(false);

    anyhow::ensure!(!IS_RUNNING.swap(true, Ordering::Relaxed), "the previous request has not returned");
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let result = count();
        IS_RUNNING.store(false, Ordering::Relaxed);
        sender.send(result)
    });
    receiver.recv_timeout(Duration::from_secs(2))?
}
