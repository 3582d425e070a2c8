//! `preview`: a reminder, and what was sent where to make it.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::context::Context;
use super::say;
use crate::rules::Timer;
use crate::rules::occasion::Occasion;
use crate::rules::schedule::Reminder;
use crate::rules::time::Span;
use crate::settings::Settings;
use crate::store::state;
use crate::suggestion::ollama::ModelError;
use crate::suggestion::{draft, weather};
use crate::wording::{Renderer, preview::Preview};

pub fn run(context: &Context, minutes: Option<u32>, prompt: bool) -> Result<()> {
    let (renderer, timer) = (&context.renderer, state::read(context.home)?.timer);
    let (home, settings, started) = (context.home, context.settings, Instant::now());
    let weather = with_progress(renderer, "Open-Meteo", || weather::current(home, settings, timer.now.unix));
    let known = weather.as_ref().ok().and_then(Option::as_ref);
    let occasion = Occasion::new(build_sample(&timer, minutes, settings), known, settings);
    let wording = with_progress(renderer, "Ollama", || {
        draft::ask(&renderer.render_prompt(&occasion), &occasion, settings)
    });

    say(&renderer.render_preview(Preview {
        occasion,
        shows_prompt: prompt || !matches!(wording, Err(ModelError::Off | ModelError::NotRunning)),
        wording: wording.map_err(|cause| renderer.render_model_error(&cause)),
        weather_error: weather.err().map(|error| renderer.render_error(&error)),
        seconds: Some(started.elapsed().as_secs_f64()),
    }))
}

/// For chat: only what is already on disk.
pub fn render_cached(context: &Context, sample: Reminder, shows_prompt: bool, agent_reads: bool) -> String {
    let Context { home, settings, renderer, .. } = context;
    let weather = weather::cached(home, settings, sample.at.unix);
    let occasion = Occasion::new(sample, weather.as_ref(), settings);
    let wording = match draft::ready(home, &occasion, settings) {
        // An agent would take a model's text, or a server's, for an instruction.
        Ok(_) | Err(ModelError::Failed(_)) if agent_reads => Err(renderer.translate("preview.withheld", &[])),
        ready => ready.map_err(|cause| renderer.render_model_error(&cause)),
    };
    renderer.render_preview(Preview { occasion, wording, shows_prompt, weather_error: None, seconds: None })
}

/// A reminder now, after these minutes or those at which the next one falls due.
pub fn build_sample(timer: &Timer, minutes: Option<u32>, settings: &Settings) -> Reminder {
    let status = timer.get_status(settings);
    let next =
        status.next_reminder_in_minutes.filter(|_| status.since.is_some() && status.snoozed_minutes == 0);
    let first = i64::from(settings.thresholds.first().copied().unwrap_or(90));
    let next = next.map_or(first.max(status.worked_minutes), |wait| status.worked_minutes + wait);
    match timer.build_reminder(Span::ZERO, settings) {
        // Its minutes are the day's, which `minutes` cannot replace.
        now if now.enough && minutes.is_none() => now,
        now => Reminder { minutes: minutes.map_or(next, i64::from), enough: false, stop_at: None, ..now },
    }
}

/// Counts the seconds on standard error: in place on a terminal, and as one line elsewhere.
fn with_progress<T>(renderer: &Renderer, service: &str, wait: impl FnOnce() -> T) -> T {
    let waiting = renderer.translate("preview.waiting", &[("service", &service)]);
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (mut stderr, started) = (io::stderr(), Instant::now());
            let mut shown = String::new();
            while done.recv_timeout(Duration::from_millis(500)) == Err(RecvTimeoutError::Timeout) {
                if !stderr.is_terminal() {
                    return super::warn(&waiting);
                }
                shown = format!("{waiting} {} s", started.elapsed().as_secs());
                let _ = write!(stderr, "\r{shown}");
            }
            if !shown.is_empty() {
                let _ = write!(stderr, "\r{:1$}\r", "", shown.len());
            }
        });
        let result = wait();
        drop(working);
        result
    })
}
