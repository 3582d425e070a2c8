//! A small log of faults and decisions. Callers never pass it anything from a payload.

use std::io;

use super::home::{Home, LOG, iso};
use super::ownership::{self, LOG_TAG};

const MAX_BYTES: u64 = 64 << 10;

/// A log that cannot be written is no reason to fail.
pub fn write(home: &Home, line: &str) {
    let _ = try_write(home, line);
}

fn try_write(home: &Home, line: &str) -> io::Result<()> {
    ownership::ensure_ours(home, LOG)?;
    let file = home.open(LOG)?;
    let mut entry = format!("{} {LOG_TAG} {}\n", iso(home.now().unix), line.replace('\n', " ")).into_bytes();
    if file.metadata()?.len() + entry.len() as u64 > MAX_BYTES {
        let old = super::files::read_up_to(&file, MAX_BYTES)?;
        let newer_half = old[old.len() / 2..].splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        entry = [newer_half, &entry].concat();
        file.set_len(0)?;
    }
    home.append(LOG, &entry)
}
