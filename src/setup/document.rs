//! Edits a client's JSON or TOML file, and keeps the order, layout and comments of everything else in it.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::plan::Step;
use super::{Result, toml_text};
use crate::clients::registration::{MAX_SETTINGS_BYTES, is_toml};
use crate::message::{Message, message};
use crate::store::files::{self, without_bom};
use crate::store::home::shown;

#[derive(Clone)]
pub struct Document {
    pub path: PathBuf,
    /// Empty if there is no such file.
    pub text: String,
    pub value: Value,
}

impl Document {
    /// Takes only UTF-8, as the clients do. Text in another encoding could not be written back unchanged.
    pub fn open(path: &Path) -> Result<Self> {
        let fault = |key| message!(key, path = shown(path));
        let bytes = match File::open(path).and_then(|file| files::read_up_to(file, MAX_SETTINGS_BYTES)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| fault("cannot_read").because(error))?,
        };
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(fault("too_large"));
        }
        Self::parse(path, String::from_utf8(bytes).map_err(|_| fault("not_utf8"))?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let fault = |key| message!(key, path = shown(path));
        let value: Value = match without_bom(&text) {
            blank if blank.trim().is_empty() => json!({}),
            toml if is_toml(path) => toml::from_str(toml).map_err(|_| fault("not_toml"))?,
            json => serde_json::from_str(json).map_err(|error| {
                let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
                let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
                let near = format!("{:?}", String::from_iter(rest.chars().take(3)));
                message!("not_json", path = shown(path), line = error.line(), near = near)
            })?,
        };
        value.is_object().then(|| Self { path: path.into(), text, value }).ok_or(fault("no_json_object"))
    }

    /// Sets the value at a JSON pointer, such as `/hooks/Stop/0`. Null removes it, and a new index appends it.
    pub fn set(&mut self, pointer: &str, new: &Value) -> Result<()> {
        if self.value.pointer(pointer).unwrap_or(&Value::Null) == new {
            return Ok(());
        }
        let mut parents = Vec::from_iter(pointer.split('/').skip(1));
        let key = parents.pop().unwrap_or_default();
        let before = without_bom(&self.text);
        let byte_order_mark = &self.text[..self.text.len() - before.len()];
        let after = if is_toml(&self.path) {
            let after = toml_text::set(&before.replace("\r\n", "\n"), &parents, key, new);
            after.map(|after| files::with_line_ends_of(before, &after))
        } else {
            set_in_json(before, &parents, key, new)
        };
        let after = after.ok_or_else(|| self.cannot_edit(message!("key_twice", key = pointer)))?;
        *self = Self::parse(&self.path, format!("{byte_order_mark}{after}"))?;
        Ok(())
    }

    pub fn cannot_edit(&self, cause: Message) -> Message {
        message!("cannot_edit", path = shown(&self.path)).then(cause)
    }

    pub fn ensure_writable(&self) -> Result<()> {
        files::find_read_only(&self.path)
            .map_or(Ok(()), |path| Err(message!("read_only", path = shown(&path))))
    }

    pub fn write(&self, text: &str) -> Result<Step> {
        self.ensure_writable()?;
        Ok(Step::Write(self.path.clone(), text.into(), None))
    }
}

/// `None` if a key on the way is there twice: clients take the last one, and the edit would go to the first.
fn set_in_json(text: &str, parents: &[&str], key: &str, new: &Value) -> Option<String> {
    let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &Default::default());
    let root = root.ok()?;
    let child = |node: CstNode, key: &&str| match node.as_array() {
        Some(list) => list.elements().into_iter().nth(key.parse().ok()?),
        None => {
            let mut named = node.as_object()?.properties();
            named.retain(|property| property.decoded_name().as_deref() == Some(key));
            named.first().filter(|_| named.len() == 1)?.value()
        }
    };
    let parent = parents.iter().try_fold(root.value()?, child)?;
    match (parent.as_array(), parent.as_object().and_then(|object| object.get(key))) {
        (Some(_), _) if new.is_null() => child(parent, &key)?.remove(),
        (Some(list), _) => drop(list.append(to_json_input(new))),
        (None, None) => drop(parent.as_object()?.append(key, to_json_input(new))),
        (None, Some(property)) if new.is_null() => property.remove(),
        (None, Some(property)) => property.set_value(to_json_input(new)),
    }
    Some(root.to_string())
}

fn to_json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), to_json_input(value))).collect(),
        ),
    }
}
