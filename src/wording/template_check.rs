//! Tries the user's own templates on made-up occasions, so that `doctor` finds a fault before its day.

use std::path::PathBuf;

use chrono::NaiveDate;

use super::messages::AgentNote;
use super::preview::Preview;
use super::render::can_override;
use super::{Fault, Renderer};
use crate::language::Language;
use crate::phrases::End;
use crate::rules::Timer;
use crate::rules::days::WorkDay;
use crate::rules::occasion::{BreakKind, Occasion, Sky};
use crate::rules::schedule::Reminder;
use crate::rules::time::Span;
use crate::settings::{Problem, Settings, Style};
use crate::store::home::{self, Home};
use crate::store::writing::paths_in;
use crate::suggestion::ollama::ModelError;

/// Every kind of break, with each weather that it can come with.
pub fn conditions() -> impl Iterator<Item = (BreakKind, Option<Sky>)> {
    let unknown = [BreakKind::Enough, BreakKind::WindDown, BreakKind::Stretch].map(|kind| (kind, None));
    let dry = [BreakKind::Doorstep, BreakKind::Walk].map(|kind| (kind, Some(Sky::Dry)));
    let foul = [Sky::Rain, Sky::Snow, Sky::Heat, Sky::Cold, Sky::Wind, Sky::Unsettled];
    unknown.into_iter().chain(dry).chain(foul.map(|sky| (BreakKind::Indoors, Some(sky))))
}

/// How many of the user's files override a template, and those that override none.
pub fn overrides(home: &Home) -> (usize, Vec<PathBuf>) {
    let root = home.path(home::TEMPLATES);
    let files =
        paths_in(&root).flat_map(|path| if path.is_dir() { paths_in(&path).collect() } else { vec![path] });
    let is_template = |path: &PathBuf| {
        path.strip_prefix(&root).is_ok_and(|name| can_override(&name.to_string_lossy().replace('\\', "/")))
    };
    let visible =
        files.filter(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    let (used, unused): (Vec<_>, Vec<_>) = visible.partition(is_template);
    (used.len(), unused)
}

/// The first fault in each file.
pub fn faults(home: &Home, settings: &Settings) -> Vec<Fault> {
    let dir = home.path(home::TEMPLATES);
    let has_overrides = |language: &Language| {
        dir.join(language.code()).exists() || *language == settings.language && dir.exists()
    };
    let mut faults = Vec::new();
    for language in Language::all().filter(has_overrides) {
        for style in [Style::Friendly, Style::Poetic, Style::Aggressive] {
            let settings =
                Settings { language, style, thresholds: vec![90], repeat_minutes: 30, ..settings.clone() };
            let renderer = Renderer::new(home, &settings);
            try_every_template(&renderer);
            faults.extend(renderer.get_faults());
        }
    }
    faults.sort_by(|a, b| a.file.cmp(&b.file));
    faults.dedup_by(|a, b| a.file == b.file);
    faults
}

fn try_every_template(renderer: &Renderer) {
    let mut timer = Timer::default();
    timer.advance(renderer.home.now());
    for (kind, sky) in conditions() {
        for (minutes, guess) in [(90, None), (120, None), (150, Some(12))] {
            let reminder = Reminder { minutes, guess, ..timer.build_reminder(Span::ZERO, renderer.settings) };
            let occasion = Occasion { reminder, kind, sky, temperature: sky.map(|_| 12) };
            let (wording, seconds) = (Err(renderer.render_model_error(&ModelError::NotRunning)), Some(0.0));
            renderer.render_preview(Preview {
                occasion,
                wording,
                seconds,
                weather_error: None,
                shows_prompt: true,
            });
        }
    }
    let status = timer.get_status(renderer.settings);
    renderer.render_status(&status);
    renderer.render_snooze(End::After(60), &status);
    renderer.render_answer("reset");
    renderer.render_help(true);
    renderer.render_file_problem(&Problem::HalfLocation);
    renderer.render_agent_note(AgentNote::Reminder, "…");
    renderer.render_stats(&[(NaiveDate::default(), WorkDay::default())], &[], 50);
}
