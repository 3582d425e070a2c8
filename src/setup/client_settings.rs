//! Our part of the user's own settings in a client: adding it after a backup, and taking it out again.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::document::Document;
use super::hooks::{self, Entry, read_entries};
use super::plan::{Plan, Step, get_backup_path};
use super::program::PROGRAM;
use super::{Result, directory, shell, statusline, toml_text};
use crate::clients::Client;
use crate::clients::registration::{hooks_like, is_toml};
use crate::message::{Message, message};
use crate::store::files;
use crate::store::home::shown;

/// The files in which this client's user can have hooks.
pub fn list_paths(client: &Client) -> Vec<PathBuf> {
    let names = client.registration.settings.iter().flat_map(|settings| settings.names);
    names.filter_map(|name| Some(client.config_dir().ok()?.join(name))).collect()
}

/// The file as the client reads it, or why the client would ignore it.
pub fn open(client: &Client, path: &Path) -> Result<Document> {
    let file = Document::open(path)?;
    let settings = client.registration.settings.as_ref().filter(|_| !is_toml(path));
    match settings.and_then(|settings| (settings.json_fault)(&file.text, &file.value)) {
        Some(fault) => Err(message!("ignored_by", client = client.name, path = shown(path)).then(fault)),
        None => Ok(file),
    }
}

/// Also goes by the text, so that a file which is broken for now still counts.
pub fn calls_us(path: &Path) -> bool {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(shell::INSTALLED)
        || read_entries(path).iter().any(Entry::is_ours)
}

/// The file that `install` edits. Our entries stay where they are, and new ones join the user's hooks if they can.
pub fn choose_path(client: &Client) -> Option<PathBuf> {
    list_paths(client).into_iter().min_by_key(|path| (!calls_us(path), !can_join_hooks(client, path)))
}

/// Whether the file has hooks, is writable, and has room for ours outside other tools' blocks.
fn can_join_hooks(client: &Client, path: &Path) -> bool {
    let after = Document::open(path).and_then(|file| Registrar::new(client, path)?.add_to(&file, false));
    !read_entries(path).is_empty()
        && files::find_read_only(path).is_none()
        && !after.is_ok_and(|after| is_in_marked_block(&after))
}

fn is_in_marked_block(file: &Document) -> bool {
    toml_text::is_in_marked_block(&file.text, shell::INSTALLED)
}

/// Codex warns at every start if both of its files have hooks. We do not move ours unasked: that ends its trust.
pub fn check_two_files(client: &Client) -> Option<Message> {
    let our_path = &choose_path(client).filter(|path| read_entries(path).iter().all(Entry::is_installed))?;
    let their_path =
        &list_paths(client).into_iter().find(|path| path != our_path && !read_entries(path).is_empty())?;
    let fix = if can_join_hooks(client, their_path) && files::find_read_only(our_path).is_none() {
        message!("move_hooks", id = client.id)
    } else {
        message!("cannot_move_hooks", from = shown(our_path), to = shown(their_path))
    };
    Some(message!("hooks_in_two_files", client = client.name).then(fix))
}

/// An open session keeps the hooks that it started with.
pub fn suggest_reload(client: &Client) -> Message {
    message!(client.registration.reload, client = client.name)
}

pub fn register(plan: &mut Plan, client: &Client, with_status_line: bool) -> Result<()> {
    let Some(path) = choose_path(client) else {
        plan.left_to_do.push(suggest_reload(client));
        return Ok(());
    };
    plan.sweep_beside(&path);
    let registrar = Registrar::new(client, &path)?;
    let with_status_line = with_status_line && registrar.has_status_line;
    let changed = open(client, &path).and_then(|file| registrar.plan_adding(plan, &file, with_status_line));
    match (changed, registrar.hooks.is_some()) {
        (Ok(true), true) => plan.left_to_do.push(message!("trust_hooks", client = client.name)),
        (Ok(false), true) => plan.left_to_do.push(message!("trust_kept", client = client.name)),
        (Ok(_), false) => plan.left_to_do.push(suggest_reload(client)),
        (Err(cause), false) if !with_status_line => {
            plan.left_to_do.extend([cause.then(message!("mend_and_rerun")), suggest_reload(client)])
        }
        (Err(cause), _) => {
            let snippet = registrar.add_to(&Document::parse(&path, String::new())?, with_status_line)?.text;
            plan.refusals.push(cause.then(message!("merge_by_hand", snippet = snippet.trim_end())));
        }
    }
    plan.left_to_do.extend(check_two_files(client));
    Ok(())
}

pub fn unregister(plan: &mut Plan, client: &Client) -> Result<()> {
    for path in list_paths(client) {
        plan.sweep_beside(&path);
        let registrar = Registrar::new(client, &path)?;
        let file = match Document::open(&path) {
            // A broken file that does not call us needs no change.
            Err(_) if fs::read(&path).is_ok() && !calls_us(&path) => continue,
            opened => opened?,
        };
        registrar.plan_removing(plan, &file)?;

        let entries = hooks::list_entries(&file.value);
        if entries.iter().any(|entry| entry.is_ours() && !entry.is_installed()) {
            plan.left_to_do.push(message!("remove_hand_made", path = shown(&path)));
        }
        let moves_another =
            entries.windows(2).any(|pair| pair[0].is_installed() && pair[0].event == pair[1].event);
        if registrar.hooks.is_some() && moves_another {
            plan.left_to_do.push(message!("trust_moved", client = client.name));
        }
    }
    Ok(())
}

/// Adds and removes our entries in one file.
struct Registrar {
    program: PathBuf,
    /// `None` if a file of our own registers the hooks.
    hooks: Option<Value>,
    has_status_line: bool,
    backup: Option<Document>,
}

impl Registrar {
    fn new(client: &Client, path: &Path) -> Result<Self> {
        let (program, settings) =
            (directory::get_path(client)?.join(PROGRAM), client.registration.settings.as_ref());
        let command = json!({"command": format!("{} hook", shell::quote_path(&program)?)});
        let example = settings.filter(|_| client.registration.hooks_file.is_none()).map(|it| it.example);
        let backup = fs::read_to_string(get_backup_path(path)).ok();
        Ok(Self {
            program,
            hooks: example.map(|example| hooks_like(example, &command)),
            has_status_line: settings.is_some_and(|settings| settings.has_status_line),
            backup: backup.and_then(|text| Document::parse(path, text).ok()),
        })
    }

    /// Returns whether any value in the file changes.
    fn plan_adding(&self, plan: &mut Plan, file: &Document, with_status_line: bool) -> Result<bool> {
        let (entries, path) = (hooks::list_entries(&file.value), shown(&file.path));
        if entries.iter().any(Entry::is_agent_recess) {
            plan.left_to_do.push(message!("remove_agent_recess", path = path));
        }
        let after = self.add_to(file, with_status_line)?;
        if after.text == file.text {
            return Ok(false);
        }
        let (write, backup) = (file.write(&after.text)?, get_backup_path(&file.path));
        let has_ours =
            entries.iter().any(Entry::is_installed) || statusline::find_program(&file.value).is_some();
        if file.path.exists() && !has_ours && self.find_original(file).is_none() {
            // A backup from an earlier install may hold something that the file no longer does.
            if backup.symlink_metadata().is_ok() {
                plan.move_aside("keep_theirs", &backup, &backup);
            }
            plan.add("back_up", &backup, vec![Step::Write(backup.clone(), file.text.clone().into(), None)]);
        }
        let changes_status_line = after.value["statusLine"] != file.value["statusLine"];
        let changes = [
            (entries.iter().any(Entry::is_old_script), "remove_old_hook"),
            (self.hooks.is_some(), if after.value == file.value { "move_out_of_block" } else { "add_hooks" }),
            (changes_status_line, if has_ours { "mend_status_line" } else { "add_status_line" }),
        ];
        let lines = changes.into_iter().filter(|change| change.0).map(|(_, key)| message!(key, path = path));
        plan.changes.push((lines.fold(Message::default(), Message::then), vec![write]));
        Ok(after.value != file.value)
    }

    /// Restores the backup if only we have changed the file since. Otherwise our part is taken out, and the user's
    /// later changes stay.
    fn plan_removing(&self, plan: &mut Plan, file: &Document) -> Result<()> {
        let (original, backup) = (self.find_original(file), get_backup_path(&file.path));
        let after = self.remove_from(original.unwrap_or(file))?;
        let has_old_hook = |value| hooks::list_entries(value).iter().any(Entry::is_old_script);
        if has_old_hook(self.get_backup_value()) && !has_old_hook(&after.value) {
            plan.left_to_do.push(message!("old_hook_in_backup", path = shown(&backup)));
        }
        let we_made_it = self.backup.is_none() && !file.path.is_symlink() && !is_toml(&file.path);
        let (key, steps) = match original {
            // A rename also works on a full disk.
            Some(original)
                if after.text == original.text && !file.path.is_symlink() && !backup.is_symlink() =>
            {
                file.ensure_writable()?;
                ("restore", vec![Step::Move(backup, file.path.clone())])
            }
            Some(_) => ("restore", vec![file.write(&after.text)?, Step::Remove(backup)]),
            None if after.text == file.text => return Ok(()),
            None if we_made_it && after.value == json!({}) => {
                ("remove_emptied", vec![Step::Remove(file.path.clone())])
            }
            None => ("remove_entries", vec![file.write(&after.text)?]),
        };
        plan.add(key, &file.path, steps);
        Ok(())
    }

    fn add_to(&self, file: &Document, with_status_line: bool) -> Result<Document> {
        let mut file = file.clone();
        hooks::remove(&mut file, Entry::is_old_script)?;
        if let Some(expected) = &self.hooks {
            hooks::add(&mut file, expected, &self.program)?;
            // The block's owner would delete them at its next update. If no value changes, Codex keeps its trust.
            if is_in_marked_block(&file) {
                let mut moved = self.remove_from(&file)?;
                hooks::add(&mut moved, expected, &self.program)?;
                file = if moved.value == file.value { moved } else { file };
            }
        }
        if with_status_line {
            statusline::add(&mut file, &self.program)?;
        }
        statusline::update(&mut file, &self.program)?;
        Ok(file)
    }

    fn remove_from(&self, file: &Document) -> Result<Document> {
        let mut file = file.clone();
        hooks::remove(&mut file, Entry::is_installed)?;
        statusline::remove(&mut file, &self.program, self.get_backup_value())?;
        Ok(file)
    }

    fn get_backup_value(&self) -> &Value {
        self.backup.as_ref().map_or(&Value::Null, |backup| &backup.value)
    }

    /// The backup, if only our edits differ: then making and undoing all of them gives the same text for both.
    fn find_original(&self, file: &Document) -> Option<&Document> {
        let round_trip = |file: &Document| {
            // We have not touched a status line that we cannot add to.
            let added = self.add_to(file, self.has_status_line).or_else(|_| self.add_to(file, false));
            Some(self.remove_from(&added.ok()?).ok()?.text)
        };
        let backup = self.backup.as_ref()?;
        (round_trip(backup)? == round_trip(file)?).then_some(backup)
    }
}
