//! `history.jsonl`: an append-only list of `[version, what, Unix time, seconds]`, one to a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};

use anyhow::Result;

use super::home::{HISTORY, Home, shown};
use super::ownership;
use crate::message::message;
use crate::rules::record::{Record, RecordKind};

const VERSION: u8 = 1;

/// Bounds the memory that a file of junk can take.
const MAX_LINE: u64 = 4096;

/// The caller holds the state lock.
pub fn append(home: &Home, records: &[Record]) -> io::Result<()> {
    ownership::ensure_ours(home, HISTORY)?;
    let mut file = home.open(HISTORY)?;
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    // A torn line is closed first, so that it spoils only itself.
    let mut lines = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
    for record in records {
        serde_json::to_writer(&mut lines, &(VERSION, record.what, record.at, record.seconds))?;
        lines.push(b'\n');
    }
    file.write_all(&lines)
}

/// The records that end at `since` or later. Lines that are torn or from another version are skipped.
pub fn read(home: &Home, since: i64) -> Result<Vec<Record>> {
    let path = home.path(HISTORY);
    match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        opened => opened
            .and_then(|file| parse_records(file, since))
            .map_err(|error| message!("cannot_read", path = shown(&path)).because(error).into()),
    }
}

fn parse_records(file: File, since: i64) -> io::Result<Vec<Record>> {
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let (mut records, mut line) = (Vec::new(), Vec::new());
    while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        // An editor's byte-order mark, or zeroes from a crash, can precede a whole record.
        let json = &line[memchr::memchr(b'[', &line).unwrap_or(0)..];
        if let Ok((VERSION, what, at, seconds)) = serde_json::from_slice::<(u8, RecordKind, i64, u32)>(json) {
            records.extend(Some(Record { at, what, seconds }).filter(|record| record.end() >= since));
        }
        line.clear();
    }
    Ok(records)
}
