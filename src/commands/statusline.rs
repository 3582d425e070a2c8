//! `statusline`: one segment for a status bar. It is as hot a path as the hook, so it uses no template.

use std::env;
use std::io::{self, Write};

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::write_line;
use crate::language::{Form, Language};
use crate::rules::status::Status;
use crate::store::files::{self, SMALL};
use crate::store::home::Home;
use crate::store::{config, state};

/// Columns that a client keeps free beside its status line, and the width of one that does not give its own.
const MARGIN: usize = 8;
const USUAL_COLUMNS: usize = 80;

/// Only `append` reads standard input, which a status bar may leave open for ever.
pub fn run(append: bool) -> Result<()> {
    if !append {
        return write_line(io::stdout(), current_segment()?.as_bytes());
    }
    let input = files::read_up_to(io::stdin(), SMALL)?;
    let theirs = input.trim_ascii_end();
    // The user's own status line must not suffer for our fault, so it is out before we do anything.
    let _ = io::stdout().write_all(theirs).and_then(|()| io::stdout().flush());
    let ours = current_segment().map(|segment| format!("{}{segment}", separator(theirs, &segment)));
    write_line(io::stdout(), ours.unwrap_or_default().as_bytes())
}

/// Clients cut a long line short, so the segment takes a line of its own where theirs leaves no room.
fn separator(theirs: &[u8], segment: &str) -> &'static str {
    let text = String::from_utf8_lossy(theirs);
    let Some(last_line) = text.lines().next_back() else { return "" };
    let needed = format!("{}  {segment}", anstream::adapter::strip_str(last_line)).width() + MARGIN;
    let columns = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    if needed <= columns.unwrap_or(USUAL_COLUMNS) { "  " } else { "\n" }
}

fn current_segment() -> Result<String> {
    let home = Home::locate()?;
    let settings = config::load(&home).settings;
    let status = state::read(&home)?.timer.get_status(&settings);
    Ok(segment(&status, settings.language))
}

fn segment(status: &Status, language: Language) -> String {
    if status.is_on_open_break {
        return language.text("break.open", &[]);
    }
    if let Some(left) = status.break_left_minutes {
        return language.text("break.left", &[("length", &language.length(left, Form::Short))]);
    }
    let next = status.next_reminder_in_minutes.filter(|_| status.since.is_some());
    // After a reminder, counting down to the next would read as "no break needed until then".
    let next =
        if status.reminded && status.snoozed_minutes == 0 && !status.quiet_hours { Some(0) } else { next };
    let parts = [
        ("worked", Some(status.worked_minutes)),
        (if next == Some(0) { "due" } else { "next" }, next),
        ("snoozed", Some(status.snoozed_minutes).filter(|minutes| *minutes > 0)),
    ];
    let worded = |(key, minutes): (&str, Option<i64>)| {
        let length = language.length(minutes?, Form::Tight);
        Some(language.text(&format!("line.{key}"), &[("length", &length)]))
    };
    parts.into_iter().filter_map(worded).collect::<Vec<_>>().join(" · ")
}
