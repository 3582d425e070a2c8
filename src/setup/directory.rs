//! The `break-time/` directory in a client. All of its files are built into the program.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::manifest::InstallManifest;
use super::plan::{Plan, Step};
use super::program::{GITIGNORE, PROGRAM};
use super::{Result, shell};
use crate::clients::registration::{File, embedded};
use crate::clients::{self, Client};
use crate::language::TEMPLATES;
use crate::message::message;
use crate::store::home::shown;
use crate::store::writing;

const MANIFEST: &str = ".break-time-files";

pub struct InstallDirectory {
    pub path: PathBuf,
    pub manifest: InstallManifest,
}

pub fn is_any_installed() -> bool {
    clients::ALL.iter().any(|client| InstallDirectory::of(client).is_ok_and(|it| it.manifest.is_installed))
}

pub fn get_path(client: &Client) -> Result<PathBuf> {
    let mut dir = client.config_dir()?;
    dir.extend(client.registration.folder.split('/'));
    Ok(dir)
}

impl InstallDirectory {
    pub fn at(path: PathBuf) -> Self {
        let files = [list_documents(&clients::ALL), vec![(GITIGNORE.0.into(), GITIGNORE.1.into())]].concat();
        Self { manifest: InstallManifest::open(path.join(MANIFEST), &path, &files), path }
    }

    pub fn of(client: &Client) -> Result<Self> {
        get_path(client).map(Self::at)
    }

    /// There can be several, because people link one client's skills to another's.
    pub fn list_clients(&self) -> Vec<&'static Client> {
        let is_here = |dir: PathBuf| writing::resolved(&dir) == writing::resolved(&self.path);
        clients::ALL.into_iter().filter(|client| get_path(client).is_ok_and(is_here)).collect()
    }

    /// `program_files` come first, so that no hook ever calls a missing file.
    pub fn write(&self, plan: &mut Plan, program_files: &[File], users: &[&Client]) {
        let files = [program_files, &list_documents(users)].concat();
        let steps = self.manifest.write(plan, &files);
        let key = match (steps.is_empty(), self.manifest.is_installed) {
            (true, _) => "up_to_date",
            (false, true) => "upgrade_folder",
            (false, false) => "write_folder",
        };
        plan.add(key, &self.path, steps);
        let is_in_git = writing::resolved(&self.path).ancestors().any(|path| path.join(".git").exists());
        if is_in_git && files[0].0 == GITIGNORE.0 && !self.path.join(GITIGNORE.0).exists() {
            plan.add("ignore_program", &self.path.join(PROGRAM), Vec::new());
        }
        plan.cleanup.push(Step::Sweep(self.path.clone()));
    }

    /// Leaves what the clients that are `remaining` need.
    pub fn remove(&self, plan: &mut Plan, remaining: &[&Client]) {
        if let Some(client) = remaining.first() {
            let files = list_documents(remaining);
            let needed =
                Vec::from_iter(files.iter().map(|file| file.0.as_str()).chain([PROGRAM, GITIGNORE.0]));
            let steps = self.manifest.remove(plan, &needed);
            let summary = message!("folder_shared", path = shown(&self.path), client = client.name);
            return plan.changes.push((summary, steps));
        }
        let mut steps = self.manifest.remove(plan, &[]);
        // No hook needs the documents, so they go before a settings file is rewritten on what may be a full disk.
        let is_program = |step: &Step| matches!(step, Step::Remove(path) if path.ends_with(PROGRAM));
        plan.preparation.extend(steps.drain(..steps.iter().position(is_program).unwrap_or(0)));
        plan.add_if_any("remove_folder", &self.path, steps);
        if self.path.exists() {
            // `skills` goes too if that leaves it empty, unless another client has a link to it.
            let levels = if self.list_clients().len() == 1 { 2 } else { 1 };
            plan.cleanup.extend(self.path.ancestors().take(levels).map(|dir| Step::Prune(dir.into())));
        }
    }

    /// Our files in the client's own directory, and their manifest.
    pub fn open_drop_ins(&self, client: &Client) -> Result<(Vec<File>, InstallManifest)> {
        let files = (client.registration.drop_ins)(&shell::quote_path(&get_path(client)?.join(PROGRAM))?);
        let path = self.path.join(format!("{MANIFEST}-{}", client.id));
        let manifest = InstallManifest::open(path, &client.config_dir()?, &files);
        Ok((files, manifest))
    }
}

/// All that these clients need beside the program, each file once.
fn list_documents(users: &[&Client]) -> Vec<File> {
    let shared = [
        ("HOOKS-101.md", include_str!("../../HOOKS-101.md")),
        ("LICENSE", include_str!("../../LICENSE")),
        ("example-settings.json", include_str!("../../example-settings.json")),
        ("example-hooks.json", include_str!("../../example-hooks.json")),
    ];
    let mut files = BTreeMap::from(shared.map(|(name, text)| (name.to_owned(), text.into())));
    files.extend(embedded(&TEMPLATES, "templates/"));
    files.extend(users.iter().flat_map(|client| (client.registration.files)()));
    files.into_iter().collect()
}
