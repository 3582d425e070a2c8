//! Renders a template: the user's own if it works, and the built-in one if not.

use std::cell::RefCell;
use std::fmt::Display;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind, State, UndefinedBehavior, Value};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::language::{Form, Language, TEMPLATES};
use crate::settings::{Settings, duration};
use crate::store::files::{self, SMALL};
use crate::store::home::{self, Home};
use crate::text;

/// Bounds the time and the memory (about 64 bytes a unit) that a user's template can use.
const FUEL: u64 = 20_000;

/// Characters, for everything but a reminder.
const MAX_MESSAGE: usize = 8000;

pub struct Renderer<'a> {
    pub(super) home: &'a Home,
    pub(super) settings: &'a Settings,
    faults: RefCell<Vec<Fault>>,
}

/// Why one of the user's templates was not used.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub cause: String,
}

impl<'a> Renderer<'a> {
    pub fn new(home: &'a Home, settings: &'a Settings) -> Self {
        Self { home, settings, faults: RefCell::default() }
    }

    pub fn get_faults(&self) -> Vec<Fault> {
        self.faults.borrow().clone()
    }

    /// One entry of the catalogue, in the user's language.
    pub fn translate(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        self.settings.language.text(key, values)
    }

    pub(super) fn render(&self, template: &str, context: Value) -> String {
        self.render_within(template, context, MAX_MESSAGE)
    }

    pub(super) fn render_within(&self, template: &str, context: Value, limit: usize) -> String {
        let mut overrides =
            self.list_file_names(template).into_iter().take(2).filter(|name| can_override(name));
        let own = overrides.find_map(|name| self.render_override(&name, &context, limit));
        own.unwrap_or_else(|| self.render_built_in(template, context))
    }

    pub(super) fn render_built_in(&self, template: &str, context: Value) -> String {
        let file = self.list_file_names(template).into_iter().find_map(|name| TEMPLATES.get_file(name));
        let source = file.and_then(|file| file.contents_utf8()).expect("the template is built in");
        run(self.settings.language, source, context, None).expect("built-in templates render")
    }

    /// A language's own file comes before the layout that all share, and English stands in for either.
    fn list_file_names(&self, template: &str) -> [String; 3] {
        [&format!("{}/", self.settings.language.code()), "", "en/"]
            .map(|directory| format!("{directory}{template}.j2"))
    }

    fn render_override(&self, name: &str, context: &Value, limit: usize) -> Option<String> {
        let path = self.home.path(home::TEMPLATES).join(name);
        let source = files::read_as_saved(&path, SMALL).transpose()?;
        let run = |source: String| run(self.settings.language, &source, context.clone(), Some(FUEL));
        let (line, key, detail) = match source.map(run) {
            Err(error) => (1, "template.unreadable", error.to_string()),
            Ok(Err(error)) => {
                let key = match error.kind() {
                    ErrorKind::SyntaxError => "template.syntax",
                    ErrorKind::UndefinedError => "template.undefined",
                    _ => "template.failed",
                };
                let detail = error.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
                (error.line().unwrap_or(1), key, format!("{}{detail}", error.kind()))
            }
            Ok(Ok(text)) if text.is_empty() => (1, "template.empty", text),
            Ok(Ok(text)) if text.chars().count() > limit => (1, "template.too_long", text),
            Ok(Ok(text)) => return Some(text),
        };
        let cause = self.translate(key, &[("detail", &detail), ("limit", &limit)]);
        let fault = Fault { file: home::shown(&path), line, cause };
        let mut faults = self.faults.borrow_mut();
        if !faults.contains(&fault) {
            faults.push(fault);
        }
        None
    }
}

/// Whether a user's file of this name is used: `ja/poetic.j2`, `status.j2` or `ja/status.j2`.
pub(super) fn can_override(name: &str) -> bool {
    let layout = name.split_once('/').filter(|(code, _)| TEMPLATES.get_dir(code).is_some());
    name.ends_with(".j2")
        && (TEMPLATES.contains(name) || layout.is_some_and(|(_, name)| TEMPLATES.contains(name)))
}

fn run(language: Language, source: &str, context: Value, fuel: Option<u64>) -> Result<String, Error> {
    // Our own templates need no built-in filter, and registering those costs more than rendering.
    let mut environment = if fuel.is_some() { Environment::new() } else { Environment::empty() };
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(fuel);
    environment.set_recursion_limit(100);
    environment.add_function("say", move |key: &str, values: Kwargs| say(language, key, &values));
    environment.add_filter("duration", move |minutes: i64| language.length(minutes, Form::Short));
    environment.add_filter("in_words", move |minutes: i64| language.length(minutes, Form::Long));
    environment.add_filter("run_on", run_on);
    environment.add_filter("pick", pick);
    environment.add_filter("verse", |text: &str| text.replace(" / ", "\n"));
    environment.add_filter("span", duration::compact);
    environment.add_filter("bar", super::chart::bar);
    environment.add_filter("clock", home::clock);
    environment.add_filter("left", |text: String, width: u8| text.clone() + &padding(&text, width));
    environment.add_filter("right", |text: String, width: u8| padding(&text, width) + &text);
    environment.add_filter("inset", |text: &str| format!("    {}", text.replace('\n', "\n    ")));
    let text = environment.render_str(source, context)?;
    let printable = text::visible(&text);
    Ok(printable.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned())
}

fn say(language: Language, key: &str, values: &Kwargs) -> Result<String, Error> {
    let values = values.args().map(|name| Ok((name, values.get::<Value>(name)?)));
    let values = values.collect::<Result<Vec<_>, Error>>()?;
    Ok(language.text(key, &Vec::from_iter(values.iter().map(|(name, value)| (*name, value as _)))))
}

/// The lines of a block as one. Full-width punctuation brings its own space.
pub(super) fn run_on(block: &str) -> String {
    let join = |text: String, line: &str| {
        let touches = text.is_empty() || text.ends_with(['。', '？', '）']) || line.starts_with('（');
        text + if touches { "" } else { " " } + line
    };
    block.lines().map(str::trim).filter(|line| !line.is_empty()).fold(String::new(), join)
}

/// One line of a block, moving on by one at each reminder, or with the counter that is given.
fn pick(state: &State, block: &str, counter: Option<usize>) -> String {
    let lines: Vec<_> = block.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let number = counter.or_else(|| state.lookup("number")?.as_usize()).unwrap_or(0);
    lines.get(number % lines.len().max(1)).copied().unwrap_or_default().to_owned()
}

/// Counts terminal columns, so that tables line up in every script.
fn padding(text: &str, width: u8) -> String {
    " ".repeat(usize::from(width).saturating_sub(text.width()))
}

pub(super) fn value(data: impl Serialize) -> Value {
    Value::from(Serde(data))
}
