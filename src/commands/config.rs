//! `config`: list, read and change the settings, from a shell or from chat.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use clap::Subcommand;

use super::context::{Context, run_loaded};
use super::{say, say_text, with_context};
use crate::message::message;
use crate::phrases;
use crate::settings::presets::PRESETS;
use crate::settings::{self, LOCATION, Setting};
use crate::store::config::{self, Change};
use crate::store::files;
use crate::store::home::{CONFIG, Home, variable};
use crate::suggestion::places::{self, FoundPlace};
use crate::wording::Renderer;

#[derive(Subcommand)]
pub enum ConfigVerb {
    /// List every setting, and not only the main and the changed ones
    All,
    /// Print one setting
    Get { key: String },
    #[command(flatten)]
    Change(ChangeVerb),
    /// Print the path of the settings file
    Path,
    /// Open the settings file in $VISUAL or $EDITOR
    Edit,
}

/// These work with or without `config` before them.
#[derive(Subcommand)]
pub enum ChangeVerb {
    /// Change one setting; `location` takes a place's name, or coordinates
    Set {
        key: String,
        #[arg(required = true, allow_hyphen_values = true)]
        value: Vec<String>,
    },
    /// Give one setting its default again
    Unset { key: String },
}

pub fn run(action: Option<ConfigVerb>) -> Result<()> {
    match action {
        None | Some(ConfigVerb::All) => {
            with_context(|context| say_text(&context.renderer.render_settings(action.is_some())))
        }
        Some(ConfigVerb::Get { key }) => with_context(|context| print_value(context, &key)),
        Some(ConfigVerb::Change(change)) => run_change(|context| match change {
            ChangeVerb::Set { key, value } => match value.join(" ") {
                name if is_place(&key, &name) => set_place(context, &name),
                value => say_text(&change_value(context, &key, Some(&value))?),
            },
            ChangeVerb::Unset { key } => say_text(&change_value(context, &key, None)?),
        }),
        Some(ConfigVerb::Path) => say(&Home::locate()?.path(CONFIG).to_string_lossy()),
        Some(ConfigVerb::Edit) => run_change(edit),
    }
}

/// `None` unsets. A message in chat can be pasted or injected, so it cannot say where data is sent.
pub fn change_from_chat(context: &Context, key: &str, value: Option<&str>) -> Result<String> {
    ensure!(!Setting::find(key).is_ok_and(Setting::is_command), message!("config.file_only", key = key));
    if Setting::find(key).is_ok_and(Setting::is_address) {
        let verb = if value.is_some() { format!("set {key} URL") } else { format!("unset {key}") };
        bail!(message!("config.shell_only", key = key, verb = verb));
    }
    ensure!(!value.is_some_and(|value| is_place(key, value)), message!("place.shell_only"));
    change_value(context, key, value)
}

/// Warns of mistakes in the file only afterwards, since the change may be what fixes them.
fn run_change(change: impl FnOnce(&Context) -> Result<()>) -> Result<()> {
    run_loaded(|context, _| change(context))?;
    with_context(|_| Ok(()))
}

fn print_value(context: &Context, key: &str) -> Result<()> {
    let mut values = Vec::new();
    for key in if key == LOCATION { vec!["latitude", "longitude"] } else { vec![key] } {
        Setting::find(key)?;
        let bare = |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        values.extend(context.settings.get(key).map(bare));
    }
    say(&values.join(", "))
}

pub fn apply_preset(context: &Context, name: &str) -> Result<String> {
    let preset = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        message!("preset.unknown", name = name, names = PRESETS.map(|preset| preset.name).join(", "))
    })?;
    let effects = write_values(context, preset.values)?;
    Ok(context.renderer.translate("preset.applied", &[("name", &preset.name), ("effects", &effects)]))
}

fn change_value(context: &Context, key: &str, value: Option<&str>) -> Result<String> {
    if key == LOCATION {
        let [latitude, longitude] =
            value.and_then(parse_coordinates).map_or([None; 2], |pair| pair.map(Some));
        return write_values(context, &[("latitude", latitude), ("longitude", longitude)]);
    }
    // A misspelt key in the file can be removed like any other.
    if value.is_some() || !config::document(context.home)?.contains_key(key) {
        let setting = Setting::find(key)?;
        ensure!(value.is_none() || !setting.is_command(), message!("config.file_only", key = key));
    }
    write_values(context, &[(key, value)])
}

/// `None` unsets a key. Returns what will now happen, in the language that the file now names.
fn write_values(context: &Context, values: &[(&str, Option<&str>)]) -> Result<String> {
    let mut changes: Vec<Change> = Vec::new();
    for &(key, typed) in values {
        let stored = typed.map(|typed| settings::stored_value(key, &phrases::plain_value(key, typed)));
        changes.push((key.into(), stored.transpose()?.flatten()));
    }
    config::change(context.home, &changes)?;
    let (settings, in_effect) =
        (config::load_own(context.home).settings, config::load(context.home).settings);
    let renderer = Renderer::new(context.home, &settings);
    let effects = renderer.render_effects(values.iter().map(|(key, _)| *key));
    let is_overridden = values.iter().any(|(key, _)| settings.get(key) != in_effect.get(key));
    Ok(if is_overridden { effects + "\n" + &renderer.translate("link.overrides", &[]) } else { effects })
}

fn is_place(key: &str, value: &str) -> bool {
    key == LOCATION && parse_coordinates(value).is_none()
}

fn parse_coordinates(text: &str) -> Option<[&str; 2]> {
    let parts = Vec::from_iter(text.split([',', ' ']).filter(|part| !part.is_empty()));
    <[&str; 2]>::try_from(parts).ok().filter(|parts| parts.iter().all(|part| part.parse::<f64>().is_ok()))
}

fn set_place(context: &Context, query: &str) -> Result<()> {
    let renderer = &context.renderer;
    let not_found = || message!("place.not_found", place = query);
    ensure!(query.contains(char::is_alphanumeric), not_found());
    let found = places::find(context.settings, query)
        .map_err(|error| message!("place.failed", error = renderer.render_error(&error)))?;
    let labels =
        |places: &[FoundPlace]| Vec::from_iter(places.iter().take(4).map(FoundPlace::label)).join("; ");
    let Some((chosen, others)) = found.matching.split_first() else {
        ensure!(!found.elsewhere.is_empty(), not_found());
        bail!(message!("place.other_region", place = query, others = labels(&found.elsewhere)))
    };
    let changed =
        change_value(context, LOCATION, Some(&format!("{:.2},{:.2}", chosen.latitude, chosen.longitude)))?;
    say(&renderer.translate("place.chosen", &[("place", &chosen.label())]))?;
    say(&changed)?;
    if !others.is_empty() {
        say(&renderer.translate("place.others", &[("others", &labels(others))]))?;
    }
    Ok(())
}

fn edit(context: &Context) -> Result<()> {
    let path = context.home.path(CONFIG);
    let chosen = variable("VISUAL").or(variable("EDITOR")).and_then(|editor| editor.into_string().ok());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let failure = |key| message!(key, editor = editor);
    // On Windows a backslash parts folders and escapes nothing, and a path with spaces is often left unquoted.
    let line = if cfg!(windows) { editor.replace('\\', "\\\\") } else { editor.clone() };
    let command = if Path::new(&editor).is_file() {
        vec![editor.clone()]
    } else {
        shlex::split(&line).unwrap_or_default()
    };
    let (program, arguments) = command.split_first().ok_or_else(|| failure("config.no_editor"))?;
    if !path.exists() {
        context.home.create().map_err(|error| files::cannot_use(&context.home.dir, &error))?;
        files::replace(&path, context.renderer.render_starter_file().as_bytes(), None)?;
    }
    // Windows starts a script such as code.cmd only by its whole name.
    let program = which::which(program).unwrap_or_else(|_| program.into());
    let status = Command::new(program).args(arguments).arg(path).status();
    ensure!(status.map_err(|_| failure("config.no_editor"))?.success(), failure("config.editor_failed"));
    Ok(())
}
