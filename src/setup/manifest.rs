//! The manifest lists the files that we wrote, each with its SHA-256, so that no file of the user's is ever lost.
//!
//! It may be missing or damaged. So a file also counts as ours if it is exactly what this release writes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use ring::digest::{SHA256, digest};

use super::plan::{Plan, Step, get_backup_path};
use super::program::{self, PROGRAM};
use crate::clients::registration::File;
use crate::store::writing::resolved;

/// In place of a hash, this marks a file that equals ours but was there before us.
const THEIRS: &str = "theirs";

pub struct InstallManifest {
    path: PathBuf,
    /// The names start here.
    root: PathBuf,
    text: String,
    /// The name and hash of each file that this release writes.
    released: BTreeSet<(String, String)>,
    /// Until then, even a file that equals ours is the user's.
    pub is_installed: bool,
}

#[derive(PartialEq)]
enum Origin {
    Absent,
    Ours,
    /// We wrote it, and the user has changed it.
    Edited,
    Theirs,
}

impl InstallManifest {
    /// `root` is our own directory, which holds the manifest, or the client's directory.
    pub fn open(path: PathBuf, root: &Path, files: &[File]) -> Self {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
        let released = files.iter().map(|(name, bytes)| (name.clone(), sha256(bytes))).collect();
        let mut manifest = Self { path, root: root.into(), text, released, is_installed: true };
        if manifest.is_in_our_directory() {
            let can_run = [PROGRAM, "hooks/hooks.json"].iter().any(|name| root.join(name).exists());
            let is_there = |(name, hash): &(String, String)| manifest.hash_file(name).as_ref() == Some(hash);
            manifest.is_installed =
                manifest.path.exists() || can_run && manifest.released.iter().any(is_there);
        }
        manifest
    }

    pub fn find_missing_file(&self) -> Option<PathBuf> {
        parse_entries(&self.text).map(|(name, _)| self.root.join(name)).find(|path| !path.exists())
    }

    /// The steps that leave exactly these files of ours. Moving a file of the user's aside is added to the plan.
    pub fn write(&self, plan: &mut Plan, expected: &[File]) -> Vec<Step> {
        let (mut listing, mut steps, mut skipped) = (String::new(), Vec::new(), BTreeSet::new());
        for file @ (name, bytes) in expected {
            let (path, origin) = (self.root.join(name), self.find_origin(name));
            let write = program::plan_write(&self.root, file);
            let is_current = write.is_none();
            match origin {
                _ if self.is_user_managed(name) => {
                    skipped.extend(name.split('/').next().filter(|_| !is_current));
                    continue;
                }
                _ if is_current => {}
                Origin::Theirs if !self.is_in_our_directory() => {
                    skipped.insert(name);
                    continue;
                }
                Origin::Theirs => plan.move_aside("keep_theirs", &path, &get_backup_path(&path)),
                Origin::Edited => plan.move_aside("keep_edited", &path, &path.with_added_extension("edited")),
                Origin::Ours | Origin::Absent => {}
            }
            let hash = if is_current && origin == Origin::Theirs { THEIRS.into() } else { sha256(bytes) };
            listing += &format!("{hash}  {name}\n");
            steps.extend(write);
        }
        for name in skipped {
            plan.add("keep_instead", &self.root.join(name), Vec::new());
        }
        if !steps.is_empty() {
            // Until the last file is written, each one may be the old or the new.
            steps.insert(0, self.plan_save(format!("{}\n{listing}", self.text)));
        }
        if !steps.is_empty() || self.text != listing {
            steps.push(self.plan_save(listing));
        }
        self.remove_others(plan, &Vec::from_iter(expected.iter().map(|file| file.0.as_str())), steps)
    }

    /// The steps that remove our files, except those that are `needed`. The manifest goes with the last of them.
    pub fn remove(&self, plan: &mut Plan, needed: &[&str]) -> Vec<Step> {
        let kept = parse_entries(&self.text).filter(|(name, hash)| needed.contains(name) || *hash == THEIRS);
        let listing = String::from_iter(kept.map(|(name, hash)| format!("{hash}  {name}\n")));
        let update =
            if needed.is_empty() { Step::Remove(self.path.clone()) } else { self.plan_save(listing) };
        self.remove_others(plan, needed, Vec::from_iter(self.path.exists().then_some(update)))
    }

    /// Removes our files that are not `kept`, updates the manifest, and only then puts the user's files back.
    /// In any other order, a run that is killed would leave a file of theirs listed as ours.
    fn remove_others(&self, plan: &mut Plan, kept: &[&str], update: Vec<Step>) -> Vec<Step> {
        let released = self.released.iter().map(|(name, _)| name.as_str()).chain([PROGRAM]);
        let mut names = BTreeSet::from_iter(parse_entries(&self.text).map(|(name, _)| name).chain(released));
        names.retain(|name| !self.is_user_managed(name) && (*name != PROGRAM || self.is_in_our_directory()));
        let mut others = Vec::from_iter(names.iter().filter(|name| !kept.contains(name)));
        // The program goes last, because hooks may still call it.
        others.sort_by_key(|name| **name == PROGRAM);

        let (mut removals, mut restores) = (Vec::new(), Vec::new());
        for name in others {
            let (path, origin) = (self.root.join(name), self.find_origin(name));
            let backup = get_backup_path(&path);
            if matches!(origin, Origin::Ours | Origin::Absent) && backup.symlink_metadata().is_ok() {
                restores.push(Step::Move(backup, path.clone()));
            }
            match origin {
                Origin::Ours => removals.push(Step::Remove(path)),
                Origin::Edited => plan.add("keep_changed", &path, Vec::new()),
                Origin::Absent | Origin::Theirs => {}
            }
        }
        if !removals.is_empty() || self.path.parent().is_some_and(Path::exists) {
            let dirs = BTreeSet::from_iter(names.iter().flat_map(|name| Path::new(name).ancestors().skip(1)));
            let dirs = dirs.into_iter().rev().filter(|dir| *dir != Path::new(""));
            plan.cleanup.extend(dirs.map(|dir| Step::Prune(self.root.join(dir))));
        }
        removals.into_iter().chain(update).chain(restores).collect()
    }

    fn find_origin(&self, name: &str) -> Origin {
        if self.root.join(name).symlink_metadata().is_err() {
            return Origin::Absent;
        }
        let Some(hash) = self.hash_file(name) else { return Origin::Theirs };
        let listed =
            Vec::from_iter(parse_entries(&self.text).filter(|entry| entry.0 == name).map(|entry| entry.1));
        // The program differs by build, so only the manifest can have its hash.
        let is_released =
            self.released.contains(&(name.into(), hash.clone())) || name == PROGRAM && listed.is_empty();
        if listed.contains(&hash.as_str()) {
            Origin::Ours
        } else if listed.contains(&THEIRS) || !self.is_installed {
            Origin::Theirs
        } else if is_released {
            Origin::Ours
        } else if !listed.is_empty() {
            Origin::Edited
        } else {
            Origin::Theirs
        }
    }

    /// Our directory may be a clone of the source, or have a subdirectory linked into dotfiles. The hooks work without
    /// these files, so there we leave them alone, unless we have a file of the user's to put back.
    fn is_user_managed(&self, name: &str) -> bool {
        const OPTIONAL: [&str; 5] = ["templates/", "commands/", "example-", "HOOKS-101.md", "LICENSE"];
        let path = self.root.join(name);
        let is_linked = || path.parent().is_some_and(|dir| !resolved(dir).starts_with(resolved(&self.root)));
        OPTIONAL.iter().any(|start| name.starts_with(start))
            && (self.root.join("Cargo.toml").exists() || is_linked())
            && !get_backup_path(&path).exists()
    }

    /// In our own directory, a file in our way is moved aside. In the client's it stays, and ours is left out.
    fn is_in_our_directory(&self) -> bool {
        self.path.parent() == Some(&self.root)
    }

    fn hash_file(&self, name: &str) -> Option<String> {
        let path = self.root.join(name);
        Some(sha256(&path.is_file().then(|| fs::read(&path))?.ok()?))
    }

    fn plan_save(&self, text: String) -> Step {
        Step::Write(self.path.clone(), text.into(), Some(0o644))
    }
}

/// Each name and its hash, from lines as `sha256sum` writes them. Skips a damaged line, and a name that leads outside.
fn parse_entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let (hash, name) = line.split_once("  ")?;
        let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        ((is_hash || hash == THEIRS) && is_inside && !name.is_empty()).then_some((name, hash))
    })
}

fn sha256(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
