//! Runs the user's `on_event` program. A process of ours stands between, to time it out and to record a failure.

use std::env;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use super::child;
use super::login::Login;
use crate::rules::event::TimerEvent;
use crate::rules::time::Span;
use crate::store::home::{EVENT_ERROR, Home, iso};
use crate::store::{config, files, log, writing};
use crate::text;

const TIMEOUT: Duration = Duration::from_secs(10);

/// Returns at once. `worked` is the length of the streak.
pub fn start(home: &Home, event: TimerEvent, worked: Span) -> Result<()> {
    let name = match event {
        TimerEvent::Reminder => "reminder",
        TimerEvent::Microbreak => "microbreak",
        TimerEvent::BreakStart => "break_start",
        TimerEvent::BreakEnd => "break_end",
    };
    let mut command = super::build_watcher_command(&env::current_exe()?, home, &Login::of_this_process());
    command
        .env("BREAK_TIME_EVENT", name)
        .env("BREAK_TIME_WORKED_MINUTES", worked.whole_minutes().to_string());
    super::spawn(command.arg("run-event")).context("cannot start on_event")
}

/// The process that [`start`] has started. The program inherits its variables.
pub fn run() -> Result<()> {
    let home = super::enter()?;
    let settings = config::load(&home).settings;
    let Some((program, arguments)) = settings.on_event.split_first() else { return Ok(()) };
    let Err(error) = child::run(Command::new(program).args(arguments).stdout(Stdio::null()), TIMEOUT) else {
        return Ok(writing::remove(&home.path(EVENT_ERROR))?);
    };
    // The arguments may hold a token, so they stay out of this.
    let cause = text::one_line(&format!("{program}: {error}"));
    log::write(&home, &format!("fault: on_event: {cause}"));
    files::save_cache(&home, EVENT_ERROR, &format!("{} {cause}", iso(home.now().unix)))
}

/// When and why the program failed, if it did at its last run.
pub fn read_last_error(home: &Home) -> Option<String> {
    files::load_cache(home, EVENT_ERROR).map(|error: String| text::one_line(&error))
}
