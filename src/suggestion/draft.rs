//! Wording that a model wrote ahead of time, kept in `draft.json` for one particular reminder.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::filter::{self, Rejection, Suggestion};
use super::ollama::{self, ModelError};
use crate::rules::occasion::Occasion;
use crate::rules::time::MINUTE;
use crate::settings::Settings;
use crate::store::files;
use crate::store::home::{DRAFT, Home};

const FRESH_FOR: i64 = 30 * MINUTE;

#[derive(Serialize, Deserialize)]
struct Draft {
    at: i64,
    made_for: String,
    wording: Result<Suggestion, ModelError>,
}

/// All that a draft depends on. The reminder's number is part of it, so a draft is shown once at most.
pub fn made_for(occasion: &Occasion, settings: &Settings) -> String {
    let Settings { style, language, model, break_minutes, .. } = settings;
    let Occasion { reminder, kind, sky, .. } = occasion;
    format!("{} {kind:?} {sky:?} {style:?} {} {model} {break_minutes}", reminder.number, language.code())
}

/// Waits for the model. Only the worker and `preview` in a shell may call this.
pub fn ask(prompt: &str, occasion: &Occasion, settings: &Settings) -> Result<Suggestion, ModelError> {
    let reply = ollama::generate(settings, prompt, ollama::TIMEOUT)?;
    filter::check(&reply, prompt, occasion, settings).map_err(ModelError::Rejected)
}

pub fn save(home: &Home, made_for: String, mut wording: Result<Suggestion, ModelError>) -> Result<()> {
    let previous = files::load_cache(home, DRAFT).filter(|draft: &Draft| draft.made_for != made_for);
    if wording.is_ok() && previous.is_some_and(|previous| previous.wording == wording) {
        wording = Err(ModelError::Rejected(Rejection::Repeat));
    }
    files::save_cache(home, DRAFT, &Draft { at: home.now().unix, made_for, wording })
}

/// The saved wording, if it is fresh and still fits.
pub fn ready(home: &Home, occasion: &Occasion, settings: &Settings) -> Result<Suggestion, ModelError> {
    ollama::address(settings)?;
    let is_usable = |draft: &Draft| {
        let age = home.now().unix.saturating_sub(draft.at);
        (0..FRESH_FOR).contains(&age) && draft.made_for == made_for(occasion, settings)
    };
    files::load_cache(home, DRAFT).filter(is_usable).ok_or(ModelError::NotPrepared)?.wording
}
