//! Which files in the data directory are ours, since `BREAK_TIME_HOME` can name one that other programs use too.
//!
//! There each file's name is recorded in `FILE_LIST` before the first write. From then on its content is irrelevant.

use std::fs::{self, File};
use std::io;

use super::home::{self, FILE_LIST, Home, shown};
use crate::message::message;

pub const LOG_TAG: &str = "break-time";
pub const BANNER_OPENING: &str = "break-time banner ";

/// Every file that we create, with samples of how its lines start if versions before 0.4.0, which kept no list,
/// wrote it too. Any number matches the numbers in a sample.
pub const FILES: &[(&str, &[&str])] = &[
    (home::STATE, &[r#"{"version":1,"timer":"#]),
    (home::HISTORY, &HISTORY_SAMPLES),
    (home::LOG, &LOG_SAMPLES),
    (home::WEATHER, &[r#"{"at":1,"coordinates":[""#]),
    (home::DRAFT, &[r#"{"at":1,"made_for":"#]),
    (home::IMPORTED, &["# break-time has taken over"]),
    (home::BANNER, &[BANNER_OPENING]),
    (home::CONFIG_LOCK, &["break-time"]),
    (home::WORKER_LOCK, &[]),
    (home::LINKS, &[]),
    (home::LINKS_STATUS, &[]),
    (home::LINKED_SETTINGS, &[]),
    (home::EVENT_ERROR, &[]),
    // Last, so that an interrupted purge can be resumed.
    (FILE_LIST, &[]),
];
const HISTORY_SAMPLES: [&str; 5] =
    [r#"[1,"streak","#, r#"[1,"reminder","#, r#"[1,"snooze","#, r#"[1,"short_break","#, r#"[1,"followed","#];
const LOG_SAMPLES: [&str; 6] = [
    "1-1-1T1:1:1+1:1 break-time ",
    "1-1-1T1:1:1+1:1 fault: ",
    "1-1-1T1:1:1+1:1 break: ",
    "1-1-1T1:1:1+1:1 reminder: ",
    "1-1-1T1:1:1+1:1 snooze: ",
    "1-1-1T1:1:1+1:1 worker: ",
];

#[derive(PartialEq)]
pub enum Owner {
    Us,
    OtherProgram,
    /// The file is missing or blank, so writing to it destroys nothing.
    Unknown,
}

pub fn find_owner(home: &Home, name: &str) -> Owner {
    if is_recorded(home, name) {
        return Owner::Us;
    }
    let (path, mut bytes) = (home.path(name), Vec::new());
    let mut read = || io::copy(&mut io::Read::take(File::open(&path)?, 64 << 10), &mut bytes);
    if path.symlink_metadata().is_ok() && (!path.is_file() || read().is_err()) {
        return Owner::OtherProgram;
    }
    // A crash can leave a file truncated, or filled with zeroes.
    let text = mask_numbers(String::from_utf8_lossy(&bytes).replace(['\0', '\u{feff}'], "").trim());
    let samples = FILES.iter().filter(|file| file.0 == name).flat_map(|file| file.1);
    let matches =
        |sample: String| sample.starts_with(&text) || text.lines().any(|it| it.starts_with(&sample));
    match text.is_empty() {
        true => Owner::Unknown,
        false if samples.map(|sample| mask_numbers(sample)).any(matches) => Owner::Us,
        false => Owner::OtherProgram,
    }
}

pub fn is_foreign(home: &Home, name: &str) -> bool {
    find_owner(home, name) == Owner::OtherProgram
}

/// Must precede each write to `name`. Fails if that is another program's file.
pub fn ensure_ours(home: &Home, name: &str) -> io::Result<()> {
    if is_foreign(home, name) {
        return Err(io::Error::other(message!("trouble.foreign", file = shown(&home.path(name)))));
    }
    record(home, name)
}

/// For a caller that has checked the file's content itself.
pub fn record(home: &Home, name: &str) -> io::Result<()> {
    if is_recorded(home, name) { Ok(()) } else { home.append(FILE_LIST, format!("{name}\n").as_bytes()) }
}

/// A directory that bears our name needs no list.
fn is_recorded(home: &Home, name: &str) -> bool {
    let is_listed =
        |list: Vec<u8>| name == FILE_LIST || String::from_utf8_lossy(&list).lines().any(|it| it == name);
    home.bears_our_name() || fs::read(home.path(FILE_LIST)).is_ok_and(is_listed)
}

/// Replaces each run of digits and signs with one `0`.
fn mask_numbers(text: &str) -> String {
    let mut masked = Vec::from_iter(text.chars().map(|c| if "123456789+-".contains(c) { '0' } else { c }));
    masked.dedup_by(|a, b| (*a, *b) == ('0', '0'));
    String::from_iter(masked)
}
