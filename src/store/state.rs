//! `state.json`: read, changed and written back under one lock.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::home::{Home, STATE, shown};
use super::{files, history, log, migrate, ownership};
use crate::message::message;
use crate::rules::Timer;
use crate::rules::banner::BannerSnapshot;
use crate::rules::id::{Id, Salt};
use crate::rules::record::RecordKind;

const VERSION: u64 = 4;

/// Above two copies of what the most sessions, with the most wake-ups each, can come to.
const MAX_BYTES: u64 = 8 << 20;

/// A kill can cut a write short, but only between pages.
const PAGE: usize = 4096;

/// About a month of records.
const MAX_PENDING: usize = 500;

/// How long to wait for the lock.
pub const HOOK_TIMEOUT: Duration = Duration::from_millis(400);
pub const SHELL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    #[serde(default)]
    version: u64,
    pub timer: Timer,
    /// The faults in the settings that the user has been told of.
    #[serde(default)]
    pub told: Vec<Id>,
    /// Unix seconds, by client.
    #[serde(default)]
    pub last_call: BTreeMap<String, i64>,
    /// What the last worker was started for, and when.
    pub prepared: Option<(Id, i64)>,
    /// What the sessions that draw a banner were last told to expect.
    #[serde(default)]
    pub banner: BannerSnapshot,
    /// The file was damaged, and this is a fresh start.
    #[serde(skip)]
    pub healed: bool,
    /// The file holds this version of the state.
    #[serde(skip)]
    is_stored: bool,
}

/// The state as of now. Nothing is written.
pub fn read(home: &Home) -> Result<State> {
    let bytes = match File::open(home.path(STATE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        opened => opened.and_then(|file| {
            files::lock_shared(&file, SHELL_TIMEOUT).and_then(|()| files::read_up_to(&file, MAX_BYTES))
        }),
    };
    decode(home, &bytes.map_err(|error| files::cannot_use(&home.path(STATE), &error))?)
}

/// Runs `change` on the state as of now. Its result and the new state are returned only once that is saved.
/// If `change` changes nothing, nothing is written.
pub fn update<T>(
    home: &Home,
    keep_history: bool,
    timeout: Duration,
    change: impl FnOnce(&mut State) -> T,
) -> Result<(T, State)> {
    let cannot_use = |error| files::cannot_use(&home.path(STATE), &error);
    let file = home.open(STATE).map_err(cannot_use)?;
    files::lock(&file, timeout).map_err(cannot_use)?;
    let mut bytes = files::read_up_to(&file, MAX_BYTES).map_err(cannot_use)?;
    let mut state = decode(home, &bytes)?;
    if !state.is_stored {
        ownership::record(home, STATE).map_err(cannot_use)?;
    }
    let (before, already_waiting) = (state.clone(), state.timer.pending_history.len());
    let result = change(&mut state);

    // With history off, new records are dropped here, so the log does not become a history either.
    let mut new = state.timer.pending_history.split_off(already_waiting);
    new.retain(|_| keep_history);
    state.timer.pending_history.extend(&new);
    let lost = state
        .timer
        .pending_history
        .drain(..state.timer.pending_history.len().saturating_sub(MAX_PENDING))
        .count();
    if state != before || !state.is_stored {
        overwrite(&file, &mut bytes, &mut state).map_err(cannot_use)?;
    }
    if state.healed {
        log::write(home, "fault: state.json was damaged and starts afresh");
    }
    if lost > 0 {
        log::write(home, &format!("fault: {lost} of the records that wait for history.jsonl are lost"));
    }
    for record in &new {
        let minutes = record.seconds / 60;
        let decision = match record.what {
            RecordKind::Streak => format!("break: a streak of {minutes} min has ended"),
            RecordKind::Reminder => "reminder: shown".to_owned(),
            RecordKind::ShortBreak | RecordKind::Followed | RecordKind::Estimate => continue,
            RecordKind::Snooze => format!("snooze: {minutes} min"),
        };
        log::write(home, &decision);
    }
    // Records wait in the state until history has them, so a kill or a full disk loses none.
    if keep_history && !state.timer.pending_history.is_empty() {
        match history::append(home, &std::mem::take(&mut state.timer.pending_history)) {
            Ok(()) => drop(overwrite(&file, &mut bytes, &mut state)),
            Err(_) if new.is_empty() => {}
            Err(error) => log::write(home, &format!("fault: history.jsonl cannot be written: {error}")),
        }
    }
    Ok((result, state))
}

/// The clock is read here, inside the lock, so that hooks apply their events in time order.
fn decode(home: &Home, bytes: &[u8]) -> Result<State> {
    let stored = match parse::<State>(bytes).filter(|state| state.version == VERSION) {
        None => decode_other(home, bytes)?,
        current => current.map(|state| State { is_stored: true, ..state }),
    };
    let mut state = stored.unwrap_or_else(|| State {
        timer: Timer::new(Salt(RandomState::new().hash_one(()))),
        healed: !bytes.trim_ascii().is_empty(),
        ..State::default()
    });
    state.version = VERSION;
    state.timer.resume(home.now());
    Ok(state)
}

/// The whole file, or else the whole copy in a large one that was cut short as it was written.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let lines = bytes.rsplit(|byte| *byte == b'\n');
    [bytes].into_iter().chain(lines).find_map(|text| serde_json::from_slice(text).ok())
}

/// An older version, or `None` for a file of ours that is empty or damaged. Any other must be left alone.
fn decode_other(home: &Home, bytes: &[u8]) -> Result<Option<State>> {
    let stored: Value = parse(bytes).unwrap_or_default();
    let file = shown(&home.path(STATE));
    ensure!(stored["version"].as_u64() <= Some(VERSION), message!("trouble.newer", file = file));
    if ["salt", "snoozed_until", "schedule"].iter().any(|key| stored["timer"].get(key).is_some()) {
        return Ok(State::deserialize(migrate::to_latest(stored)).ok());
    }
    let is_ours = stored.get("version").is_none() && !ownership::is_foreign(home, STATE);
    ensure!(is_ours, message!("trouble.foreign", file = file));
    Ok(None)
}

/// Writes in place, padded with spaces. `bytes` is the file's content, before and after.
///
/// A rename or emptying the file makes some file systems flush, which costs more than the whole call. Room is claimed
/// first, so a full disk leaves the old state whole. A large state has a copy on a second line while it is written.
fn overwrite(mut file: &File, bytes: &mut Vec<u8>, state: &mut State) -> io::Result<()> {
    let old_length = bytes.len();
    *bytes = serde_json::to_vec(state)?;
    let mut length = bytes.len().next_multiple_of(1024);
    if let Err(error) = claim_room(file, bytes, old_length, length) {
        // On a full disk the reminders matter more than that copy, or than the sessions that no longer fit.
        length = old_length;
        file.set_len(length as u64)?;
        while bytes.len() > length {
            if !state.timer.forget_oldest_session() {
                return Err(error);
            }
            *bytes = serde_json::to_vec(state)?;
        }
    }
    let written_length = old_length.max(length);
    bytes.resize(written_length, b' ');
    file.rewind()?;
    file.write_all(bytes)?;
    if written_length > PAGE {
        file.set_len(length as u64)?;
        bytes.truncate(length);
    }
    Ok(())
}

/// Pads the file from `old_length` to `length`, and appends the copy of a large state.
fn claim_room(mut file: &File, bytes: &[u8], old_length: usize, length: usize) -> io::Result<()> {
    if length > old_length {
        file.seek(SeekFrom::Start(old_length as u64))?;
        file.write_all(&vec![b' '; length - old_length])?;
    }
    if old_length.max(length) > PAGE {
        file.seek(SeekFrom::End(0))?;
        file.write_all(b"\n").and_then(|()| file.write_all(bytes))?;
    }
    Ok(())
}
