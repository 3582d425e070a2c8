//! Copies of this program. Each client has one, and the entry point is one at a fixed path, which a login item, a
//! link's `ssh` command and the user's `PATH` can name whichever clients are installed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::plan::{Plan, Step};
use super::{Result, shell};
use crate::clients::registration::File;
use crate::message::message;
use crate::store::home::{DEFAULT_DIRECTORY, user_home};

pub const PROGRAM: &str = if cfg!(windows) { "bin/break-time.exe" } else { "bin/break-time" };

/// Keeps the program out of a dotfiles repository. It is in `bin/`, since a client may skip skills that git ignores.
pub const GITIGNORE: (&str, &str) = ("bin/.gitignore", "*\n");

/// The contents of `bin/`, in the order in which they are written.
pub fn read_files() -> Result<[File; 2]> {
    let program = env::current_exe().and_then(fs::read);
    let program = program.map_err(|error| message!("cannot_copy_program").because(error))?;
    Ok([(GITIGNORE.0.into(), GITIGNORE.1.into()), (PROGRAM.into(), program)])
}

/// `None` if the file in `root` is up to date.
pub fn plan_write(root: &Path, (name, bytes): &File) -> Option<Step> {
    let path = root.join(name);
    let is_current = fs::read(&path).is_ok_and(|present| present == *bytes)
        && (name != PROGRAM || which::which(&path).is_ok());
    (!is_current).then(|| Step::Write(path, bytes.clone(), Some(if name == PROGRAM { 0o755 } else { 0o644 })))
}

pub fn get_entry_point() -> Result<PathBuf> {
    Ok(get_entry_root()?.join(PROGRAM).components().collect())
}

pub fn write_entry_point(plan: &mut Plan, files: &[File]) -> Result<()> {
    let (root, directory) = (get_entry_root()?, get_entry_root()?.join("bin"));
    let steps = files.iter().filter_map(|file| plan_write(&root, file));
    plan.add_if_any("write_program", &get_entry_point()?, steps.collect());
    if which::which("break-time").is_err() {
        plan.left_to_do.push(if cfg!(windows) {
            message!("add_to_path", path = directory.display())
        } else {
            message!("add_to_profile", path = shell::quote_path(&directory)?)
        });
    }
    plan.cleanup.push(Step::Sweep(directory));
    Ok(())
}

/// Returns the directory that it was in.
pub fn remove_entry_point(plan: &mut Plan) -> Result<PathBuf> {
    let (root, directory) = (get_entry_root()?, get_entry_root()?.join("bin"));
    let files = [PROGRAM, GITIGNORE.0].map(|name| root.join(name)).into_iter().filter(|path| path.exists());
    plan.add_if_any("remove_data", &get_entry_point()?, files.map(Step::Remove).collect());
    plan.cleanup.extend([Step::Prune(directory.clone()), Step::Prune(root)]);
    Ok(directory)
}

/// It ignores `BREAK_TIME_HOME`, which a remote command cannot know.
fn get_entry_root() -> Result<PathBuf> {
    Ok(user_home()?.join(DEFAULT_DIRECTORY))
}
