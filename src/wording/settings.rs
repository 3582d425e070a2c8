//! The settings in words: their list, a file to start from, and what is wrong in them.

use minijinja::context;
use toml::Value;
use unicode_width::UnicodeWidthStr;

use super::render::{Renderer, value};
use crate::language::Language;
use crate::settings::{KEYS, Problem, Setting, Settings, TABLE};
use crate::store::files::SMALL;
use crate::store::home::{CONFIG, shown};
use crate::suggestion::weather;

const MAIN_KEYS: [&str; 8] = [
    "thresholds",
    "repeat_minutes",
    "break_minutes",
    "microbreak_minutes",
    "style",
    "language",
    "quiet_hours",
    "stop_at",
];

impl Renderer<'_> {
    /// Settings as TOML has them, each with its meaning. Unless `all`, only the main keys and the changed ones.
    pub fn render_settings(&self, all: bool) -> String {
        let is_default = |key: &str| self.settings.get(key) == Settings::default().get(key);
        let line = |key: &&str| {
            let origin =
                self.translate(if is_default(key) { "config.default" } else { "config.changed" }, &[]);
            let assignment = match self.get_displayable_value(key) {
                Some(value) => format!("{key} = {value}"),
                None => self.translate("config.not_set", &[("key", key)]),
            };
            append_comment(&assignment, &format!("{origin} · {}", self.get_meaning(key)))
        };
        let shown = KEYS.iter().filter(|key| all || MAIN_KEYS.contains(key) || !is_default(key));
        let mut lines = Vec::from_iter(shown.map(line));
        let hidden_count = KEYS.len() - lines.len();
        lines.extend((!all).then(|| self.translate("config.more", &[("count", &hidden_count)])));
        lines.join("\n")
    }

    /// Every line is valid with its first `#` taken off.
    pub fn render_starter_file(&self) -> String {
        let line = |setting: &Setting| {
            let default = Settings::default().get(setting.key).map(|value| value.to_string());
            let meaning = self.get_meaning(setting.key);
            let example = || self.translate("config.example", &[("meaning", &meaning)]);
            let comment = if default.is_some() { meaning.clone() } else { example() };
            let value = default.as_deref().or(setting.example).unwrap_or_default();
            format!("# {}\n", append_comment(&format!("{} = {value}", setting.key), &comment))
        };
        format!("## {}\n{}", self.translate("config.starter", &[]), String::from_iter(TABLE.iter().map(line)))
    }

    fn get_meaning(&self, key: &str) -> String {
        self.translate(&format!("meaning.{key}"), &[])
    }

    /// Without an address's query or a program's arguments: these may hold a token, and an agent may read this.
    pub(super) fn get_displayable_value(&self, key: &str) -> Option<Value> {
        let setting = Setting::find(key).ok()?;
        Some(match self.settings.get(key)? {
            Value::String(url) if setting.is_address() && weather::endpoint(&url) != url => {
                format!("{}…", weather::endpoint(&url)).into()
            }
            Value::Array(command) if setting.is_command() && command.len() > 1 => {
                vec![command[0].clone(), "…".into()].into()
            }
            value => value,
        })
    }

    pub fn render_problem(&self, problem: &Problem) -> String {
        self.render_problem_in(problem, None)
    }

    /// The same, saying where it is and what applies until it is fixed.
    pub fn render_file_problem(&self, problem: &Problem) -> String {
        self.render_problem_in(problem, Some(shown(&self.home.path(CONFIG))))
    }

    fn render_problem_in(&self, problem: &Problem, file: Option<String>) -> String {
        let languages = Language::all().map(Language::code).collect::<Vec<_>>().join(", ");
        let cause = match problem {
            Problem::Syntax { look_alike: Some(character), .. } => {
                let code = format!("{:04X}", u32::from(*character));
                self.translate("mistake.look_alike", &[("character", character), ("code", &code)])
            }
            Problem::Syntax { detail, .. } => self.translate("mistake.parser", &[("detail", detail)]),
            Problem::Unreadable { too_large: true } => {
                self.translate("mistake.too_large", &[("limit", &(SMALL >> 10))])
            }
            Problem::Unreadable { too_large: false } => self.translate("mistake.cannot_open", &[]),
            _ => String::new(),
        };
        let context = context! { file, languages, cause, keys => KEYS.join(", "), ..value(problem) };
        match problem {
            // A user's own layout that does not know these would say "takes true or false".
            Problem::Ambiguous { .. }
            | Problem::BadValue {
                takes: "clock_time" | "time_of_day" | "notify" | "command" | "scope",
                ..
            }
            | Problem::BadValue { key: "microbreak_minutes" | "microbreak_seconds", .. } => {
                self.render_built_in("settings", context)
            }
            _ => self.render("settings", context),
        }
    }
}

fn append_comment(text: &str, comment: &str) -> String {
    format!("{text}{} # {comment}", " ".repeat(30_usize.saturating_sub(text.width())))
}
