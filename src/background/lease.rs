//! The lock file that a long-lived process holds. Deleting the file tells that process to exit.
//!
//! No process id or signal is used, because neither reaches a process in another container.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use same_file::Handle;

use crate::store::files;
use crate::store::home::Home;
use crate::store::writing::{self, WATCHER_LOCK_PREFIX};

/// A holder can be in the middle of a slow poll, and on a network drive it sees the deletion only at its next one.
const STOP_TIMEOUT: Duration = Duration::from_secs(40);

pub struct Lease {
    pub path: PathBuf,
    lock: Handle,
}

impl Lease {
    /// Waits up to `timeout` for the lock of `name`.
    pub fn acquire(home: &Home, name: &str, timeout: Duration) -> io::Result<Self> {
        let lock = open(home, name)?;
        files::lock(&lock, timeout)?;
        Ok(Self { path: get_path(home, name), lock: Handle::from_file(lock)? })
    }

    /// False once the file has been deleted, even if it has been made again.
    pub fn is_valid(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|named| named == self.lock)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_valid() {
            let _ = writing::remove_open(&self.path);
        }
    }
}

pub fn open(home: &Home, name: &str) -> io::Result<File> {
    home.open(&get_file_name(name))
}

/// Whether a lease whose name starts with `prefix` is held.
pub fn is_any_held(home: &Home, prefix: &str) -> bool {
    list_files(home, prefix).flat_map(File::open).any(|lock| is_locked(&lock))
}

pub fn is_held(home: &Home, name: &str) -> bool {
    File::open(get_path(home, name)).is_ok_and(|lock| is_locked(&lock))
}

/// Ends the leases whose names start with `prefix`, and waits for their holders. False if one is still running.
pub fn revoke(home: &Home, prefix: &str) -> bool {
    let (started, mut held) = (Instant::now(), Vec::new());
    loop {
        // Listed each time, because a holder that was just starting makes its file again.
        for path in list_files(home, prefix) {
            held.extend(File::open(&path));
            let _ = writing::remove_open(&path);
        }
        held.retain(is_locked);
        if held.is_empty() || started.elapsed() > STOP_TIMEOUT {
            return held.is_empty();
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// A process that is killed, as at shutdown, leaves its file. Only old files go, because a lock that is held in a
/// virtual machine may not be visible here.
pub fn remove_stale(home: &Home) {
    let cutoff = SystemTime::now() - Duration::from_secs(3 * 24 * 3600);
    for path in list_files(home, "").filter(|path| files::get_modified(path) < Some(cutoff)) {
        if File::open(&path).is_ok_and(|lock| !is_locked(&lock)) {
            let _ = fs::remove_file(path);
        }
    }
}

fn get_file_name(name: &str) -> String {
    format!("{WATCHER_LOCK_PREFIX}{name}.lock")
}

pub fn get_path(home: &Home, name: &str) -> PathBuf {
    home.path(&get_file_name(name))
}

fn list_files(home: &Home, prefix: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let prefix = format!("{WATCHER_LOCK_PREFIX}{prefix}");
    let has_prefix = move |path: &PathBuf| {
        path.file_name().and_then(OsStr::to_str).is_some_and(|it| it.starts_with(&prefix))
    };
    writing::paths_in(&home.dir).filter(has_prefix)
}

fn is_locked(lock: &File) -> bool {
    matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock))
}
