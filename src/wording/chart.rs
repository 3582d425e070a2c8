//! The pictures in `stats`: today's timeline, and a bar for each day.

use serde::Serialize;

use crate::rules::days::{Totals, WorkDay};
use crate::rules::time::{HOUR, MINUTE};
use crate::settings::duration::compact;
use crate::store::home::clock;

/// The columns that a day's date and figures take.
pub const BESIDE_BAR: i64 = 34;

/// Light weeks are drawn against this many minutes, so that they look light.
const FULL_DAY: i64 = 8 * 60;

#[derive(Serialize)]
pub struct Timeline {
    hours: String,
    work: String,
    reminders: String,
    cell_minutes: i64,
}

impl Timeline {
    /// From the hour of the first work to that of the last. `None` for a day with none.
    pub fn draw(day: &WorkDay, day_start: i64, width: i64) -> Option<Self> {
        let first = day.streaks.first()?.at;
        let ends = day.streaks.iter().map(|streak| streak.end());
        let last = ends.chain(day.reminders.iter().map(|shown| shown.at)).max()?;
        let start = first - (first - day_start) % HOUR;
        let hours = (last - start) / HOUR + 1;
        let cell = [5, 6, 10, 12, 15, 20, 30]
            .into_iter()
            .find(|minutes| hours * 60 / minutes <= width)
            .unwrap_or(60)
            * MINUTE;
        let column = |at: i64| ((at - start).max(0) / cell) as usize;

        let mut work = vec!['·'; column(last) + 1];
        work[..column(first)].fill(' ');
        for streak in &day.streaks {
            work[column(streak.at)..=column(streak.at.max(streak.end() - 1))].fill('█');
        }
        // The break that we suggest can be shorter than a column, and must still show.
        for taken in &day.breaks {
            work[column(taken.start.midpoint(taken.end))] = '·';
        }
        let mut reminders = vec![' '; work.len()];
        day.reminders.iter().for_each(|shown| reminders[column(shown.at)] = '▲');

        let label_every = ("00:00 ".len() as u64).div_ceil((HOUR / cell) as u64) as i64 * HOUR;
        let label = |at: i64| format!("{:1$}", clock(at), (label_every / cell) as usize);
        let fits = |at: &i64| (column(*at) + "00:00".len()) as i64 <= width;
        Some(Self {
            hours: (start..=last).step_by(label_every as usize).filter(fits).map(label).collect(),
            work: String::from_iter(work).trim_end_matches('·').into(),
            reminders: String::from_iter(reminders).trim_end().into(),
            cell_minutes: cell / MINUTE,
        })
    }
}

/// A day's bar, against the longest day shown, in eighths of a column.
pub fn bar(worked: i64, most: i64, width: i64) -> String {
    let eighths = (worked * 8 * width / most.max(FULL_DAY)).max(i64::from(worked > 0)) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A ready-made row of 56 columns, for a user's own layout.
pub fn wide_row(day: &Totals, most: i64) -> String {
    format!("{:20}{}", bar(day.worked_minutes, most, 20), wide_figures(day))
}

pub fn wide_figures(totals: &Totals) -> String {
    let Totals { worked_minutes, longest_streak_minutes, breaks, reminders, .. } = *totals;
    if worked_minutes == 0 && reminders == 0 {
        return format!("{:>8}", "-");
    }
    format!("{:>8}{:>9}{breaks:>8}{reminders:>11}", compact(worked_minutes), compact(longest_streak_minutes))
}

/// Work in cyan and reminders in yellow. The shapes alone tell them apart too.
pub fn tinted(text: &str) -> String {
    let (mut tinted, mut current) = (String::with_capacity(text.len()), 39);
    for c in text.chars() {
        let colour = match c {
            '█'..='▏' => 36,
            '▲' => 33,
            _ => 39,
        };
        if std::mem::replace(&mut current, colour) != colour {
            tinted.push_str(&format!("\x1b[{colour}m"));
        }
        tinted.push(c);
    }
    tinted
}
