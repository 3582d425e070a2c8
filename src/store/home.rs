//! The data directory, and the clock that goes with it.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io};

use anyhow::{Context, Result};
use chrono::{DateTime, FixedOffset, Local, Utc};

use super::writing;
use crate::rules::time::{DAY, HOUR, Moment};

/// The default data directory, below the user's home.
pub const DEFAULT_DIRECTORY: &str = ".break-time";

pub const CONFIG: &str = "config.toml";
pub const CONFIG_LOCK: &str = "config.lock";
pub const STATE: &str = "state.json";
pub const HISTORY: &str = "history.jsonl";
pub const LOG: &str = "log";
pub const WEATHER: &str = "weather.json";
pub const DRAFT: &str = "draft.json";
pub const WORKER_LOCK: &str = "worker.lock";
pub const BANNER: &str = "banner";
pub const IMPORTED: &str = "imported";
pub const LINKS: &str = "links.json";
pub const LINKS_STATUS: &str = "links-status.json";
pub const LINKED_SETTINGS: &str = "linked-settings.json";
pub const EVENT_ERROR: &str = "event-error";
pub const FILE_LIST: &str = "break-time-files";
pub const TEMPLATES: &str = "templates";

/// The time zone of the laptop that is linked to this machine. It is global, as the system's own zone is.
static LINKED_ZONE: Mutex<Option<FixedOffset>> = Mutex::new(None);

#[derive(Clone)]
pub struct Home {
    pub dir: PathBuf,
    /// `BREAK_TIME_NOW`, which counts only beside `BREAK_TIME_HOME`.
    pub test_clock: Option<i64>,
    /// The watcher and the worker make no file once the state has gone, which would undo a purge.
    pub in_background: bool,
}

impl Home {
    /// On the real clock.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir, test_clock: None, in_background: false }
    }

    pub fn locate() -> Result<Self> {
        let Some(dir) = variable("BREAK_TIME_HOME") else {
            return Ok(Self::at(user_home()?.join(DEFAULT_DIRECTORY)));
        };
        let test_clock = variable("BREAK_TIME_NOW").map(|now| {
            parse_time(now.to_string_lossy().trim())
                .context("BREAK_TIME_NOW must be Unix seconds or RFC 3339, such as 2027-01-04T09:00:00Z")
        });
        Ok(Self { test_clock: test_clock.transpose()?, ..Self::at(std::path::absolute(dir)?) })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn now(&self) -> Moment {
        let now = moment(self.test_clock.unwrap_or_else(|| Utc::now().timestamp()));
        Moment { offset_change: find_offset_change(now), ..now }
    }

    /// Any other directory may hold other programs' files too.
    pub fn bears_our_name(&self) -> bool {
        self.dir.ends_with(DEFAULT_DIRECTORY)
    }

    /// Makes the directory, or closes one of our name that the user made by hand, so that only its owner can read it.
    pub fn create(&self) -> io::Result<()> {
        if self.in_background {
            return fs::metadata(self.path(STATE)).map(drop);
        }
        if self.dir.is_dir() && !self.bears_our_name() {
            return Ok(());
        }
        writing::create_dirs(&self.dir)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(&self.dir)?.permissions().mode();
            let shared_like_tmp = mode & 0o1000 != 0;
            if mode & 0o077 != 0 && !shared_like_tmp {
                fs::set_permissions(&self.dir, fs::Permissions::from_mode(mode & 0o700))?;
            }
        }
        Ok(())
    }

    /// Opens one of our files to read and write, making it and the directory on first use.
    pub fn open(&self, name: &str) -> io::Result<fs::File> {
        let (path, mut options) = (self.path(name), fs::OpenOptions::new());
        options.read(true).write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        match options.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.create()?;
                options.create(true).open(&path).inspect(|file| writing::chown_like(file, &self.dir))
            }
            opened => opened,
        }
    }

    /// Append mode keeps the lines of simultaneous processes apart.
    pub fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.open(name)?;
        fs::OpenOptions::new().append(true).open(self.path(name))?.write_all(bytes)
    }
}

/// A variable of the environment. An empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The clients ignore `HOME` on Windows, and `dirs` ignores `USERPROFILE`.
pub fn user_home() -> Result<PathBuf> {
    let variable = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    let home = env::var_os(variable).map(PathBuf::from).filter(|home| home.is_absolute());
    home.or_else(dirs::home_dir).with_context(|| format!("cannot find your home directory; set {variable}"))
}

/// A path as messages show it, with `~` for the home directory.
pub fn shown(path: &Path) -> String {
    let inside = user_home().ok().and_then(|home| path.strip_prefix(home).ok());
    inside.map_or_else(|| path.to_owned(), |inside| Path::new("~").join(inside)).display().to_string()
}

pub fn local(unix: i64) -> DateTime<FixedOffset> {
    let time = DateTime::from_timestamp(unix, 0).unwrap_or_default();
    let zone = LINKED_ZONE.lock().ok().and_then(|zone| *zone).or_else(test_zone);
    zone.map_or_else(|| time.with_timezone(&Local).fixed_offset(), |zone| time.with_timezone(&zone))
}

pub fn set_linked_zone(utc_offset: Option<i32>) {
    if let Ok(mut zone) = LINKED_ZONE.lock() {
        *zone = utc_offset.and_then(FixedOffset::east_opt);
    }
}

/// Windows has no `TZ`, so there a replaced clock that states an offset replaces the time zone too.
fn test_zone() -> Option<FixedOffset> {
    let is_test = cfg!(windows) && variable("BREAK_TIME_HOME").is_some();
    let now = is_test.then(|| env::var("BREAK_TIME_NOW").ok())??;
    Some(*DateTime::parse_from_rfc3339(now.trim()).ok()?.offset())
}

/// `14:05`, in local time.
pub fn clock(unix: i64) -> String {
    local(unix).format("%H:%M").to_string()
}

/// RFC 3339, in local time.
pub fn iso(unix: i64) -> String {
    local(unix).to_rfc3339()
}

pub fn moment(unix: i64) -> Moment {
    Moment { unix, offset: local(unix).offset().local_minus_utc(), offset_change: None }
}

/// The daylight-saving change in the 25 hours before `now`, which is the longest that a day lasts.
fn find_offset_change(now: Moment) -> Option<(i64, i32)> {
    let before = Some(moment(now.unix - DAY - HOUR)).filter(|before| before.offset != now.offset)?;
    // Zones change on a quarter of an hour.
    let mut quarters = (before.unix / 900..=now.unix / 900).map(|quarter| quarter * 900);
    quarters.find(|at| moment(*at).offset == now.offset).map(|at| (at, before.offset))
}

fn parse_time(text: &str) -> Option<i64> {
    let seconds = text.parse::<f64>().ok().map(|seconds| seconds as i64);
    let unix = seconds.or_else(|| Some(DateTime::parse_from_rfc3339(text).ok()?.timestamp()))?;
    (1..100_000_000_000).contains(&unix).then_some(unix)
}
