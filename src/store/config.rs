//! `config.toml`: loading it, and changing keys while the user's comments and layout stay.

use std::fs;

use anyhow::{Result, bail, ensure};
use toml_edit::{DocumentMut, Item, Key, RawString, TomlError, Value};

use super::files::{self, SMALL};
use super::home::{self, CONFIG, CONFIG_LOCK, Home, shown};
use super::links;
use super::ownership::{self, Owner};
use super::state::SHELL_TIMEOUT;
use crate::message::message;
use crate::settings::file::{Loaded, syntax_problem};
use crate::settings::{Problem, Setting};

/// A key and its new value. `None` removes the key.
pub type Change = (String, Option<toml::Value>);

/// The settings that apply. While a laptop is linked to this machine, most are the laptop's, and so is the time zone.
pub fn load(home: &Home) -> Loaded {
    let (own, laptop) = (load_own(home), links::load_laptop_settings(home));
    home::set_linked_zone(laptop.as_ref().map(|laptop| laptop.utc_offset));
    Loaded { settings: laptop.and_then(|laptop| laptop.apply(&own.settings)).unwrap_or(own.settings), ..own }
}

/// The settings in this machine's file.
pub fn load_own(home: &Home) -> Loaded {
    match files::read_as_saved(&home.path(CONFIG), SMALL) {
        Ok(Some(text)) => Loaded::parse(&text),
        Ok(None) => Loaded::default(),
        Err(_) => Loaded::unreadable(is_too_large(home)),
    }
}

/// The file as it stands, or why it must not be written to.
pub fn document(home: &Home) -> Result<DocumentMut> {
    Ok(parse(&read(home)?)?)
}

/// A file in UTF-16 is written back in UTF-8.
pub fn change(home: &Home, changes: &[Change]) -> Result<()> {
    let path = home.path(CONFIG);
    // Checked before the lock is made, which would be litter in another program's directory.
    let sets_a_key = changes.iter().any(|(_, value)| value.is_some());
    let is_recorded = ownership::find_owner(home, CONFIG) == Owner::Us;
    if sets_a_key && !is_recorded && document(home).is_ok_and(|file| is_foreign(&file)) {
        bail!(message!("trouble.foreign", file = shown(&path)));
    }
    let _lock = files::open_locked(home, CONFIG_LOCK, SHELL_TIMEOUT)?;
    ensure!(!files::is_read_only(&path), message!("untouched.read_only", file = shown(&path)));

    let before = read(home)?;
    let mut document = parse(&before)?;
    for (key, value) in changes {
        match value {
            Some(value) => set(&mut document, key, value.to_string().parse()?),
            None => remove(&mut document, key),
        }
    }
    let after = files::with_line_ends_of(&before, &document.to_string());
    let fits = after.len() as u64 <= SMALL;
    ensure!(fits, message!("untouched.too_large", file = shown(&path), limit = SMALL >> 10));
    files::replace(&path, after.as_bytes(), None)?;
    if sets_a_key {
        // The settings are saved, so a failure here is not reported. It only makes `--purge` keep the file.
        let _ = ownership::record(home, CONFIG);
    }
    Ok(())
}

/// A file of ours can have a misspelt key or a later release's, but it has no table, and most of its keys are ours.
fn is_foreign(document: &DocumentMut) -> bool {
    let is_unlike_ours = |key| matches!(Setting::find(key), Err(Problem::UnknownKey { closest: None, .. }));
    let strays = document.iter().filter(|(key, _)| is_unlike_ours(key)).count();
    document.iter().any(|(_, item)| !item.is_value()) || strays > 0 && 2 * strays >= document.len()
}

fn is_too_large(home: &Home) -> bool {
    fs::metadata(home.path(CONFIG)).is_ok_and(|file| file.is_file() && file.len() > SMALL)
}

fn read(home: &Home) -> Result<String> {
    let unreadable = |_| Problem::Unreadable { too_large: is_too_large(home) };
    let text = files::read_as_saved(&home.path(CONFIG), SMALL).map_err(unreadable)?.unwrap_or_default();
    // Written back, a byte that could not be decoded would be lost.
    let is_utf8 = !text.contains(char::REPLACEMENT_CHARACTER);
    ensure!(is_utf8, message!("untouched.not_utf8", file = shown(&home.path(CONFIG))));
    Ok(text)
}

fn parse(text: &str) -> Result<DocumentMut, Problem> {
    text.parse().map_err(|error: TomlError| syntax_problem(text, error.span(), error.message()))
}

fn set(document: &mut DocumentMut, name: &str, mut value: Value) {
    if let Some(old) = document.get_mut(name).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
        return;
    }
    // Comments that end the file stay above the new line.
    let mut key = Key::new(name);
    if !document.iter().any(|(_, item)| item.is_table() || item.is_array_of_tables()) {
        let comments = raw(Some(document.trailing()));
        let line_end = if comments.is_empty() || comments.ends_with('\n') { "" } else { "\n" };
        key.leaf_decor_mut().set_prefix(comments + line_end);
        document.set_trailing("");
    }
    document.insert_formatted(&key, Item::Value(value));
}

/// The comments above a key belong to it in toml_edit, so they are handed on to what follows.
fn remove(document: &mut DocumentMut, name: &str) {
    let next = document.iter().skip_while(|(key, _)| *key != name).nth(1).filter(|(_, item)| item.is_value());
    let next = next.map(|(key, _)| key.to_owned());
    let Some((key, _)) = document.remove_entry(name) else { return };
    let comments = raw(key.leaf_decor().prefix());
    if let Some(mut next) = next.and_then(|next| document.key_mut(&next)) {
        let own = raw(next.leaf_decor().prefix());
        next.leaf_decor_mut().set_prefix(comments + &own);
    } else {
        let own = raw(Some(document.trailing()));
        document.set_trailing(comments + &own);
    }
}

fn raw(text: Option<&RawString>) -> String {
    text.and_then(RawString::as_str).unwrap_or_default().to_owned()
}
