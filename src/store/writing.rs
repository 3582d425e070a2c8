//! Making, replacing and removing files: in one step, for their owner even under `sudo`, and while Windows has them open.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".break-time-tmp";

/// A watcher's lock file is temporary too: it is needed only while that watcher runs.
pub const WATCHER_LOCK_PREFIX: &str = "break-time-watcher-";

/// A link stays a link, and the file keeps its owner, and its mode unless one is given.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn replace(path: &Path, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
    let target = resolved(path);
    let dir = target.parent().unwrap_or(Path::new("."));
    create_dirs(dir)?;
    let mut temporary = temporary_in(dir)?;
    temporary.write_all(bytes)?;
    chown_like(temporary.as_file(), if target.exists() { &target } else { dir });
    let permissions = fs::metadata(&target).ok().map(|old| old.permissions());
    #[cfg(unix)]
    let permissions = mode.map(std::os::unix::fs::PermissionsExt::from_mode).or(permissions);
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file().sync_all()?;
    let mut temporary = temporary.into_temp_path();
    // Windows replaces no file that is open. A hook closes it in a moment; a running program has to be moved.
    for _ in 0..20 {
        match temporary.persist(&target) {
            Err(refused) if cfg!(windows) && target.is_file() => temporary = refused.path,
            done => return Ok(done?),
        }
        thread::sleep(Duration::from_millis(10));
    }
    move_into(dir, &target, || Ok(temporary.persist(&target)?))
}

/// Needs no disk space. As in [`replace`], a file at `to` passes on its owner and mode.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if to.is_file() && !from.is_symlink() {
        chown_like(&File::open(from)?, to);
        fs::set_permissions(from, fs::metadata(to)?.permissions())?;
    }
    fs::rename(from, to)
}

/// A file that is not there is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        // Windows lets a running program be moved, within its drive, but not deleted.
        Err(_) if cfg!(windows) && path.is_file() => {
            sweep(&env::temp_dir());
            let move_into = |dir: &Path| move_into(dir, path, || Ok(()));
            move_into(&env::temp_dir()).or_else(|_| move_into(path.parent().unwrap_or(path)))
        }
        removed => removed,
    }
}

/// Removes a file that is open. Windows may keep its name until it is closed, so there it is moved away first.
pub fn remove_open(path: &Path) -> io::Result<()> {
    if cfg!(windows) {
        move_into(path.parent().unwrap_or(path), path, || Ok(()))
    } else {
        fs::remove_file(path)
    }
}

/// Removes what a killed run, or a program that was still running, left in this directory.
pub fn sweep(dir: &Path) {
    paths_in(dir).filter(|path| is_temporary(path)).for_each(|path| drop(fs::remove_file(path)));
}

/// What a directory holds. One that is missing or cannot be read holds nothing.
pub fn paths_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(TEMPORARY_PREFIX) || name.starts_with(WATCHER_LOCK_PREFIX)
}

/// Each new directory gets the owner of the one that it is made in.
pub fn create_dirs(dir: &Path) -> io::Result<()> {
    let dir = resolved(dir);
    let missing = Vec::from_iter(dir.ancestors().take_while(|dir| !dir.exists()));
    fs::create_dir_all(&dir)?;
    for made in missing.into_iter().rev() {
        if let (Ok(directory), Some(parent)) = (File::open(made), made.parent()) {
            chown_like(&directory, parent);
        }
    }
    Ok(())
}

/// Gives a file that we made the owner of `like`. Only the superuser can, and only there is it needed.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn chown_like(file: &File, like: &Path) {
    #[cfg(unix)]
    if let Some((user, group)) = other_owner(like) {
        let _ = std::os::unix::fs::fchown(file, Some(user), Some(group));
    }
}

/// The user and group of a path, if we are the superuser and it is someone else's.
#[cfg(unix)]
pub fn other_owner(path: &Path) -> Option<(u32, u32)> {
    use std::os::unix::fs::MetadataExt;
    let metadata = rustix::process::geteuid().is_root().then(|| fs::metadata(path).ok())??;
    (metadata.uid() != 0).then(|| (metadata.uid(), metadata.gid()))
}

/// Where a path leads, through every link, though its end may not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    match (fs::canonicalize(path), path.parent(), path.components().next_back()) {
        (Ok(real), ..) => real,
        (Err(error), Some(parent), Some(last)) if error.kind() == ErrorKind::NotFound => {
            match fs::read_link(path) {
                Ok(target) => resolved(&parent.join(target)),
                Err(_) => resolved(parent).join(last),
            }
        }
        _ => path.to_owned(),
    }
}

fn temporary_in(dir: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(dir)
}

/// Moves a file to a temporary name, under which it is deleted now if it can be, and swept later if not. It comes
/// back if what should follow fails.
fn move_into(dir: &Path, path: &Path, next: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    let aside = temporary_in(dir)?.into_temp_path();
    fs::rename(path, &aside)?;
    next().inspect_err(|_| drop(fs::rename(&aside, path)))
}
