//! The files of links: on a laptop, the saved links and how each is doing; on a server, the laptop's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::files::{self, SMALL};
use super::home::{Home, LINKED_SETTINGS, LINKS, LINKS_STATUS, shown};
use super::ownership;
use super::state::SHELL_TIMEOUT;
use super::writing::WATCHER_LOCK_PREFIX;
use crate::message::message;
use crate::settings::shared::SharedSettings;

const VERSION: u64 = 1;

/// A link with no message for this long is down. Its heartbeat is once a minute.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(150);

/// How a link reaches `break-time link serve`. A program's path is absolute, since a watcher's `PATH` can be any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// The link's name is the host.
    Ssh(PathBuf),
    Command(PathBuf, Vec<String>),
}

#[derive(Default, Serialize, Deserialize)]
struct SavedLinks {
    version: u64,
    links: BTreeMap<String, Link>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkStatus {
    pub state: LinkState,
    /// Its Unix time, and its text in the user's language.
    pub last_error: Option<(i64, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    #[default]
    Connecting,
    Connected,
    /// It is not tried again.
    Refused,
}

pub fn load(home: &Home) -> Result<BTreeMap<String, Link>> {
    let path = home.path(LINKS);
    let text = files::read_as_saved(&path, SMALL).map_err(|error| files::cannot_use(&path, &error))?;
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(BTreeMap::new()) };
    let saved: SavedLinks = serde_json::from_str(&text)
        .map_err(|error| message!("link.damaged", file = shown(&path), line = error.line()))?;
    ensure!(saved.version <= VERSION, message!("trouble.newer", file = shown(&path)));
    Ok(saved.links)
}

/// Saves `link` under `name`, or with `None` removes that link.
pub fn save(home: &Home, name: &str, link: Option<Link>) -> Result<()> {
    let _lock = lock(home)?;
    let mut links = load(home)?;
    links.remove(name);
    links.extend(link.map(|link| (name.to_owned(), link)));
    files::save_cache(home, LINKS, &SavedLinks { version: VERSION, links })?;
    let mut statuses = load_statuses(home);
    statuses.remove(name).map_or(Ok(()), |_| files::save_cache(home, LINKS_STATUS, &statuses))
}

pub fn load_statuses(home: &Home) -> BTreeMap<String, LinkStatus> {
    files::load_cache(home, LINKS_STATUS).unwrap_or_default()
}

/// The last error stays until there is another. One that repeats writes nothing.
pub fn save_status(home: &Home, name: &str, state: LinkState, error: Option<String>) -> Result<()> {
    let _lock = lock(home)?;
    let mut statuses = load_statuses(home);
    let status = statuses.entry(name.into()).or_default();
    if status.state == state && error.as_ref() == status.last_error.as_ref().map(|last| &last.1) {
        return Ok(());
    }
    status.state = state;
    status.last_error = error.map(|text| (home.now().unix, text)).or(status.last_error.take());
    files::save_cache(home, LINKS_STATUS, &statuses)
}

/// The settings of the laptop that is connected to this machine, if one is.
pub fn load_laptop_settings(home: &Home) -> Option<SharedSettings> {
    // A `link serve` that was killed leaves the file.
    let age = files::get_modified(&home.path(LINKED_SETTINGS))?.elapsed().unwrap_or_default();
    (age < SILENCE_TIMEOUT).then(|| files::load_cache(home, LINKED_SETTINGS))?
}

/// With `is_in_use`, `settings` replace another laptop's. Either way the file is kept from expiring.
pub fn save_laptop_settings(home: &Home, settings: &SharedSettings, is_in_use: bool) -> Result<()> {
    if load_laptop_settings(home).is_none_or(|saved| is_in_use && saved != *settings) {
        return files::save_cache(home, LINKED_SETTINGS, settings);
    }
    Ok(home.open(LINKED_SETTINGS)?.set_modified(SystemTime::now())?)
}

pub fn remove_laptop_settings(home: &Home) {
    if !ownership::is_foreign(home, LINKED_SETTINGS) {
        let _ = std::fs::remove_file(home.path(LINKED_SETTINGS));
    }
}

fn lock(home: &Home) -> Result<std::fs::File> {
    files::open_locked(home, &format!("{WATCHER_LOCK_PREFIX}links.lock"), SHELL_TIMEOUT)
}
