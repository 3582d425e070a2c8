//! A list of changes to the disk, so that the dry run and the real run follow the same plan.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use super::Result;
use crate::language::Language;
use crate::message::{Message, message};
use crate::store::home::{CONFIG, Home, shown, user_home};
use crate::store::{config, files, writing};

const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// One independent part of a command, such as one client. Its failure does not stop the other parts.
#[derive(Default)]
pub struct Plan {
    /// Names the part if it fails.
    pub subject: String,
    /// Why it could not be planned. Then none of its steps is applied.
    pub error: Option<Message>,
    /// It is skipped if an earlier part has failed.
    pub requires_success: bool,
    pub stops_watchers: bool,
    /// Frees disk space before the changes, which may need it.
    pub preparation: Vec<Step>,
    /// Each line to show, with the steps that make it true.
    pub changes: Vec<(Message, Vec<Step>)>,
    /// Removes temporary files and empty directories at the end, also those of a run that was killed.
    pub cleanup: Vec<Step>,
    /// What only the user can do.
    pub left_to_do: Vec<Message>,
    /// Files that will not be touched, each with the cause and what to do by hand.
    pub refusals: Vec<Message>,
    /// The language that this plan sets. The plan is shown in it too.
    pub language: Option<Language>,
}

/// Each step is atomic, and they are ordered so that stopping after any of them loses nothing.
pub enum Step {
    /// With no mode, a file keeps the one that it has, and a new file is private.
    Write(PathBuf, Vec<u8>, Option<u32>),
    Move(PathBuf, PathBuf),
    /// One file or link, never a directory.
    Remove(PathBuf),
    /// Removes our temporary files from a directory.
    Sweep(PathBuf),
    /// Sweeps a directory, and removes it if that leaves it empty.
    Prune(PathBuf),
    /// Writes one of our files in the data directory.
    SaveData(&'static str, Vec<u8>),
    Settings(Vec<config::Change>),
}

/// Keeps other runs waiting until the file is closed. A plan is only right while nobody else changes the files.
pub fn lock() -> Result<File> {
    // Locking the home directory leaves no file behind. Windows can only lock a file; `temp_dir` is per user there.
    let home = user_home()?;
    let file = if cfg!(windows) {
        File::create(env::temp_dir().join("break-time-setup.lock"))
    } else {
        File::open(home.ancestors().find(|dir| dir.exists()).unwrap_or(&home))
    };
    let locked = file.and_then(|file| files::lock(&file, LOCK_TIMEOUT).map(|()| file));
    locked.map_err(|error| message!("cannot_lock").because(error))
}

impl Plan {
    pub fn build(subject: impl Into<String>, add_steps: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut plan = Self { subject: subject.into(), ..Self::default() };
        plan.error = add_steps(&mut plan).err();
        plan
    }

    /// Finds the failures that can be predicted, so that the dry run reports them and the real run changes nothing.
    pub fn check(&self, home: &Home) -> Result<()> {
        let mut steps = self.preparation.iter().chain(self.changes.iter().flat_map(|change| &change.1));
        let read_only = steps.find_map(|step| match step {
            Step::Write(path, ..) | Step::Move(path, _) | Step::Remove(path) => {
                files::find_read_only_directory(path.parent()?)
            }
            Step::SaveData(name, _) => files::find_read_only(&home.path(name)),
            Step::Settings(_) => files::find_read_only(&home.path(CONFIG)),
            Step::Sweep(_) | Step::Prune(_) => None,
        });
        let read_only =
            read_only.map(|path| message!("make_writable", path = shown(&path)).then(message!("rerun")));
        self.error.clone().or(read_only).map_or(Ok(()), Err)
    }

    /// `key` is the catalogue's line about `path`.
    pub fn add(&mut self, key: &'static str, path: &Path, steps: Vec<Step>) {
        self.changes.push((message!(key, path = shown(path)), steps));
    }

    pub fn add_if_any(&mut self, key: &'static str, path: &Path, steps: Vec<Step>) {
        if !steps.is_empty() {
            self.add(key, path, steps);
        }
    }

    /// Renames `from` to `to`, or to a numbered name if that exists.
    pub fn move_aside(&mut self, key: &'static str, from: &Path, to: &Path) {
        let numbered = (2..u32::MAX).map(|number| to.with_added_extension(number.to_string()));
        let mut candidates = iter::once(to.into()).chain(numbered);
        let to = candidates.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        self.add(key, &to, vec![Step::Move(from.into(), to.clone())]);
    }

    /// If `file` is a symlink, a temporary file can also be beside its target.
    pub fn sweep_beside(&mut self, file: &Path) {
        let paths = [file, &writing::resolved(file)];
        self.cleanup.extend(paths.iter().filter_map(|path| Some(Step::Sweep(path.parent()?.into()))));
    }
}

impl Step {
    pub fn apply(&self, home: &Home) -> Result<()> {
        let (path, result) = match self {
            Self::Write(path, bytes, mode) => (path, writing::replace(path, bytes, *mode)),
            Self::Move(from, to) => (from, writing::rename(from, to)),
            Self::Remove(path) => (path, writing::remove(path)),
            Self::SaveData(name, bytes) => return Ok(files::save(home, name, bytes)?),
            Self::Settings(changes) => return Ok(config::change(home, changes)?),
            Self::Sweep(dir) | Self::Prune(dir) => {
                writing::sweep(dir);
                // Windows would remove a link to a directory, whatever is in it.
                if matches!(self, Self::Prune(_)) && !dir.is_symlink() {
                    let _ = fs::remove_dir(dir);
                }
                return Ok(());
            }
        };
        result.map_err(|error| message!("cannot_change", path = shown(path)).because(error))
    }
}

/// Where a file of the user's is kept while ours is in its place.
pub fn get_backup_path(path: &Path) -> PathBuf {
    path.with_added_extension("before-break-time")
}
