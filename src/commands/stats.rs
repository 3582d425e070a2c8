//! `stats`: streaks, breaks and reminders by day.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use chrono::{Days, NaiveDate};
use serde::Serialize;

use super::context::Context;
use super::{say, say_in_colour, wants_colour};
use crate::calendar::{self, day_start};
use crate::message::{Message, message};
use crate::rules::Timer;
use crate::rules::days::{self, Totals, WorkDay};
use crate::rules::record::{Record, RecordKind};
use crate::rules::time::{DAY, MINUTE, Span};
use crate::store::home::iso;
use crate::store::{history, state};
use crate::wording::chart;

const MAX_DAYS: u16 = 36_600;
pub const WEEK: u16 = 7;

/// Lines fit a pane of 50 columns, of which a chat client keeps 10 for its margins.
const SHELL_WIDTH: i64 = 50;
pub const CHAT_WIDTH: i64 = 40;

#[derive(Serialize)]
struct DayReport {
    date: String,
    #[serde(flatten)]
    totals: Totals,
    streaks: Vec<StreakReport>,
}

#[derive(Serialize)]
struct StreakReport {
    start: String,
    minutes: i64,
}

pub fn build_usage_error() -> Message {
    message!("stats.usage", most = MAX_DAYS)
}

pub fn run(context: &Context, days: Option<u16>, json: bool) -> Result<()> {
    let count = days.unwrap_or(WEEK);
    ensure!(count <= MAX_DAYS, build_usage_error());
    let timer = state::read(context.home)?.timer;
    if !json {
        let text = render(context, &timer, count, SHELL_WIDTH)?;
        return if wants_colour() { say_in_colour(&chart::tinted(&text)) } else { say(&text) };
    }
    let streak =
        |streak: &Record| StreakReport { start: iso(streak.at), minutes: i64::from(streak.seconds) / MINUTE };
    let report = |(date, day): (NaiveDate, WorkDay)| DayReport {
        date: date.to_string(),
        totals: Totals::of([&day]),
        streaks: day.streaks.iter().map(streak).collect(),
    };
    let days = Vec::from_iter(load_days(context, &timer, count.into())?.into_iter().map(report));
    say(&serde_json::to_string(&BTreeMap::from([("days", days)]))?)
}

pub fn render(context: &Context, timer: &Timer, count: u16, width: i64) -> Result<String> {
    // The period before is there to compare with.
    let mut before = load_days(context, timer, 2 * u32::from(count))?;
    let days = before.split_off(count.into());
    Ok(context.renderer.render_stats(&days, &before, width))
}

/// The last `count` local days, oldest first.
fn load_days(context: &Context, timer: &Timer, count: u32) -> Result<Vec<(NaiveDate, WorkDay)>> {
    let today = calendar::today(timer.now.unix, context.settings.day_starts_at);
    let dates: Vec<_> =
        (today - Days::new(u64::from(count) - 1)).iter_days().take(count as usize + 1).collect();
    let starts: Vec<_> = dates.iter().map(|date| day_start(*date, context.settings.day_starts_at)).collect();
    // A streak that runs into the first day may have had its reminder the day before.
    let mut records = history::read(context.home, starts[0] - DAY)?;
    let open_streak = timer.get_open_streak(context.settings);
    let estimate = open_streak.filter(|_| timer.get_status(context.settings).is_estimate);
    records.extend(timer.pending_history.iter().copied().chain(open_streak));
    records.extend(estimate.map(|streak| Record::new(RecordKind::Estimate, streak.end(), Span::ZERO)));
    Ok(dates.into_iter().zip(days::tally(records, &starts, timer.now.unix)).collect())
}
