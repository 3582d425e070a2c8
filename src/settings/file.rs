//! Reads the text of `config.toml`, so that a mistake affects only the key that it is in.

use std::ops::Range;

use toml::{Table, Value};

use super::{KEYS, ParseError, Problem, Setting, Settings};

const MAX_PROBLEMS: usize = 10;

#[derive(Debug, Default)]
pub struct Loaded {
    pub settings: Settings,
    pub problems: Vec<Problem>,
}

impl Loaded {
    pub fn parse(text: &str) -> Self {
        let mut loaded = Self::default();
        let table = text.parse::<Table>().unwrap_or_else(|error| {
            loaded.problems.push(syntax_problem(text, error.span(), error.message()));
            // One mistake must not switch back on what the user has switched off.
            text.lines().filter_map(|line| line.parse::<Table>().ok()).flatten().collect()
        });
        for (key, value) in &table {
            // Finding the closest key is slow, and a wrong file can have thousands.
            if loaded.problems.len() >= MAX_PROBLEMS && !KEYS.contains(&key.as_str()) {
                continue;
            }
            let applied = Setting::find(key).and_then(|setting| loaded.apply_value(setting, value));
            loaded.problems.extend(applied.err());
        }
        if table.contains_key("latitude") != table.contains_key("longitude") {
            loaded.problems.push(Problem::HalfLocation);
        }
        loaded.problems.truncate(MAX_PROBLEMS);
        loaded
    }

    fn apply_value(&mut self, setting: &Setting, value: &Value) -> Result<(), Problem> {
        let invalid = || setting.problem(ParseError::Invalid);
        if !setting.is_command() {
            return self.settings.set(setting.key, &as_typed(setting, value).ok_or_else(invalid)?);
        }
        // A program and its arguments are kept exactly as written.
        self.settings.on_event = value.clone().try_into().map_err(|_| invalid())?;
        Ok(())
    }

    /// The file may switch off the model, the sensor or history, so all three wait until it can be read.
    pub fn unreadable(too_large: bool) -> Self {
        let settings =
            Settings { model: String::new(), sense_input: false, history: false, ..Settings::default() };
        Self { settings, problems: vec![Problem::Unreadable { too_large }] }
    }
}

pub fn syntax_problem(text: &str, span: Option<Range<usize>>, message: &str) -> Problem {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start).min(text.trim_end().len())];
    let index = before.iter().filter(|byte| **byte == b'\n').count();
    // Pasted text and smart quotes look right, so the parser's own message would not help.
    let code = text.lines().nth(index).and_then(|line| line.split('#').next()).unwrap_or_default();
    let look_alike = code.chars().find(|c| "\u{a0}\u{3000}“”‘’＝".contains(*c));
    Problem::Syntax { line: index + 1, look_alike, detail: message.to_owned() }
}

/// A value as it would be given to `config set`.
fn as_typed(setting: &Setting, value: &Value) -> Option<String> {
    let is_text = matches!(setting.kind, "model" | "ollama_address");
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Boolean(on) if !(is_text && *on) => Some(on.to_string()),
        _ if is_text => None,
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Datetime(time) => Some(time.to_string()),
        Value::Array(items) => {
            // The quotes keep each item of a list apart from the others.
            let quote = if matches!(setting.kind, "ranges" | "minute_list") { "\"" } else { "" };
            let typed = |item| Some(format!("{quote}{}{quote}", as_typed(setting, item)?));
            Some(items.iter().map(typed).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => None,
    }
}
