//! Reading with a limit, locking with a bounded wait, and caches.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use fs4::{FileExt, TryLockError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::home::{Home, shown};
use super::{ownership, writing};
use crate::message::{Message, message};

/// The limit on settings, templates and our own JSON files.
pub const SMALL: u64 = 64 << 10;

/// A file as any editor saves it, or `None` if there is none. A byte that is not UTF-8 becomes U+FFFD, so never
/// write that back.
pub fn read_as_saved(path: &Path, limit: u64) -> io::Result<Option<String>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let bytes = read_up_to(&file, limit)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} KiB", limit >> 10)));
    }
    Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// One byte more than `limit` shows that the input is larger.
pub fn read_up_to(input: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    // Room that is not used costs nothing, and growing costs a copy.
    let mut bytes = Vec::with_capacity(32 << 10);
    input.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Edited text with the line ends that it had `before`. toml_edit writes them as LF.
pub fn with_line_ends_of(before: &str, after: &str) -> String {
    let after = after.replace("\r\n", "\n");
    if before.contains("\r\n") { after.replace('\n', "\r\n") } else { after }
}

/// [`writing::replace`], with an error that names the file.
pub fn replace(path: &Path, bytes: &[u8], mode: Option<u32>) -> Result<()> {
    Ok(writing::replace(path, bytes, mode).map_err(|error| cannot_use(path, &error))?)
}

/// Why one of our files cannot be used, and what to do about it.
pub fn cannot_use(path: &Path, error: &io::Error) -> Message {
    if let Some(message) = error.get_ref().and_then(|inner| inner.downcast_ref::<Message>()) {
        return message.clone();
    }
    let key = match error.kind() {
        ErrorKind::TimedOut => "trouble.locked",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => "trouble.disk_full",
        _ => "trouble.no_access",
    };
    message!(key, file = shown(path))
}

/// Goes by the mode too, so that the superuser respects it.
pub fn is_read_only(path: &Path) -> bool {
    #[cfg(unix)]
    if path.exists() && rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_err() {
        return true;
    }
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly())
}

/// What prevents creating a file in `directory`: that, or its nearest existing ancestor.
pub fn find_read_only_directory(directory: &Path) -> Option<PathBuf> {
    let existing = directory.ancestors().find(|path| path.exists())?;
    // Windows ignores a directory's read-only attribute.
    (!existing.is_dir() || cfg!(unix) && is_read_only(existing)).then(|| existing.into())
}

/// What prevents replacing `file`: that, or the directory that its temporary file would be in.
pub fn find_read_only(file: &Path) -> Option<PathBuf> {
    if is_read_only(file) {
        Some(file.into())
    } else {
        find_read_only_directory(writing::resolved(file).parent()?)
    }
}

/// A `fix` that writes `file`, after the step that makes that possible.
pub fn require_writable(file: &Path, fix: Message) -> Message {
    let read_only = find_read_only(file).map(|path| message!("make_writable", path = shown(&path)));
    read_only.unwrap_or_default().then(fix)
}

pub fn get_modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// Holds the file until it is closed.
pub fn lock(file: &File, timeout: Duration) -> io::Result<()> {
    retry_lock(|| FileExt::try_lock(file), timeout)
}

/// Opens and locks `name` in the data directory, with an error that names the file.
pub fn open_locked(home: &Home, name: &str, timeout: Duration) -> Result<File> {
    let locked = home.open(name).and_then(|file| lock(&file, timeout).map(|()| file));
    Ok(locked.map_err(|error| cannot_use(&home.path(name), &error))?)
}

/// For a file that is open only to read, which NFS will not lock exclusively.
pub fn lock_shared(file: &File, timeout: Duration) -> io::Result<()> {
    retry_lock(|| FileExt::try_lock_shared(file), timeout)
}

fn retry_lock(try_lock: impl Fn() -> Result<(), TryLockError>, timeout: Duration) -> io::Result<()> {
    let mut first_try = None;
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        let waited = first_try.get_or_insert_with(Instant::now).elapsed();
        if waited >= timeout {
            return Err(io::Error::new(ErrorKind::TimedOut, "another process holds its lock"));
        }
        thread::sleep((waited / 4).clamp(Duration::from_micros(200), Duration::from_millis(5)));
    }
}

/// A cache file that is missing or damaged is simply not there.
pub fn load_cache<T: DeserializeOwned>(home: &Home, name: &str) -> Option<T> {
    serde_json::from_str(&read_as_saved(&home.path(name), SMALL).ok()??).ok()
}

pub fn save_cache(home: &Home, name: &str, value: &impl Serialize) -> Result<()> {
    save(home, name, &serde_json::to_vec(value)?)
}

/// Replaces one of our files in the data directory.
pub fn save(home: &Home, name: &str, bytes: &[u8]) -> Result<()> {
    home.create().map_err(|error| cannot_use(&home.dir, &error))?;
    ownership::ensure_ours(home, name).map_err(|error| cannot_use(&home.path(name), &error))?;
    replace(&home.path(name), bytes, None)
}
