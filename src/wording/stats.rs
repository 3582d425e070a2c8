//! The text of `stats`.

use chrono::{Datelike, NaiveDate, Weekday};
use minijinja::context;

use super::chart::{self, Timeline};
use super::render::{Renderer, value};
use crate::calendar::day_start;
use crate::rules::days::{self, Totals, WorkDay};
use crate::rules::time::Span;

/// A longer period is shown by week.
const MAX_DAY_ROWS: usize = 14;

type DatedDay = (NaiveDate, WorkDay);

impl Renderer<'_> {
    /// `days` ends with today, and `before` is as many days before them.
    pub fn render_stats(&self, days: &[DatedDay], before: &[DatedDay], width: i64) -> String {
        let timeline = days.last().and_then(|(date, today)| {
            Timeline::draw(today, day_start(*date, self.settings.day_starts_at), width)
        });
        let most = days.iter().map(|(_, day)| Totals::of([day]).worked_minutes).max().unwrap_or(0);
        let total = Totals::of(days.iter().map(|(_, day)| day));
        let before = Totals::of(before.iter().map(|(_, day)| day));
        // There can be thousands of rows, so the catalogue is asked once for each weekday.
        let label = |weekday| {
            self.translate("stats.day", &[("weekday", &self.translate(&format!("weekday.{weekday}"), &[]))])
        };
        let labels = Vec::from_iter((0..7).map(label));
        let row = |(date, day): &DatedDay| {
            let (total, weekday) = (Totals::of([day]), date.weekday().num_days_from_monday() as usize);
            let date = format!("{:02}-{:02}", date.month(), date.day());
            context! {
                label => labels[weekday].replace("{date}", &date),
                weekday,
                date,
                bar => chart::bar(total.worked_minutes, most, width - chart::BESIDE_BAR),
                chart => chart::wide_row(&total, most),
                total => value(total),
            }
        };
        let unused = days.iter().take_while(|(_, day)| day.streaks.is_empty() && day.reminders.is_empty());
        let in_use = &days[unused.count()..];
        let weeks = if days.len() > MAX_DAY_ROWS { sum_weeks(in_use) } else { Vec::new() };
        let week_row = |(date, total): &(NaiveDate, Totals)| {
            let label = self.translate("stats.week", &[("date", &date.format("%m-%d"))]);
            context! { label, total => value(total) }
        };
        let context = context! {
            width,
            timeline => value(timeline),
            days => in_use.iter().map(row).collect::<Vec<_>>(),
            weeks => weeks.iter().map(week_row).collect::<Vec<_>>(),
            most => weeks.iter().map(|(_, total)| total.worked_minutes).max().unwrap_or(most),
            today => value(Totals::of(days.last().map(|(_, day)| day))),
            total_figures => chart::wide_figures(&total),
            total => value(total),
            decided => total.reminders_decided,
            usual_break => days::usual_break(days.iter().map(|(_, day)| day)).map(Span::whole_minutes),
            before => value(before),
            decided_before => before.reminders_decided,
            period => days.len(),
            history => self.settings.history,
        };
        let text = self.render("stats", context);
        // This is outside the layout, so that a user's own layout says it too.
        if total.is_estimate { format!("{text}\n\n{}", self.translate("stats.estimate", &[])) } else { text }
    }
}

/// Weeks start on Monday. Each comes with the first of its dates that is in `days`.
fn sum_weeks(days: &[DatedDay]) -> Vec<(NaiveDate, Totals)> {
    let weeks = days.chunk_by(|_, (date, _)| date.weekday() != Weekday::Mon);
    weeks.map(|week| (week[0].0, Totals::of(week.iter().map(|(_, day)| day)))).collect()
}
