//! The detached process that fetches the weather and the wording before a reminder is due.

use std::time::Duration;

use anyhow::Result;

use crate::background;
use crate::rules::occasion::Occasion;
use crate::rules::schedule::Reminder;
use crate::rules::time::MINUTE;
use crate::store::home::{self, WORKER_LOCK};
use crate::store::{config, files, log};
use crate::suggestion::ollama::ModelError;
use crate::suggestion::{draft, weather};
use crate::wording::Renderer;

/// A reminder is shown a little after it falls due, and the weather must last until then.
const SHOWN_WITHIN: i64 = 5 * MINUTE;

/// Its life is bounded by the time-outs of its two requests.
pub fn run(minutes: i64, at: i64, number: u32) -> Result<()> {
    let home = &background::enter()?;
    let settings = &config::load(home).settings;
    let lock = home.open(WORKER_LOCK).map_err(|error| files::cannot_use(&home.path(WORKER_LOCK), &error))?;
    files::lock(&lock, Duration::ZERO)?;
    let weather = weather::current(home, settings, at + SHOWN_WITHIN).unwrap_or_else(|_| {
        log::write(home, "worker: no weather; see `break-time doctor`");
        None
    });
    let reminder = Reminder { at: home::moment(at), minutes, number, ..Reminder::default() };
    let occasion = Occasion::new(reminder, weather.as_ref(), settings);
    let wording = draft::ask(&Renderer::new(home, settings).render_prompt(&occasion), &occasion, settings);
    let result = match &wording {
        Ok(_) => "wording ready".to_owned(),
        Err(ModelError::Failed(_)) => "no wording (Failed)".to_owned(),
        Err(cause) => format!("no wording ({cause:?})"),
    };
    draft::save(home, draft::made_for(&occasion, settings), wording)?;
    log::write(home, &format!("worker: {result}"));
    Ok(())
}
