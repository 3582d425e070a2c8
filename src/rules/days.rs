//! History, added up by day.

use std::ops::Range;

use serde::Serialize;

use super::pause::{FOLLOWS_WITHIN, PRESENCE_TIMEOUT, SHORTEST_BREAK};
use super::record::{Record, RecordKind};
use super::time::{MINUTE, Span};

/// One day, with times in Unix seconds.
#[derive(Debug, Default)]
pub struct WorkDay {
    /// In order, and cut where the day starts and ends.
    pub streaks: Vec<Record>,
    /// The breaks between them. The night is not one.
    pub breaks: Vec<Range<i64>>,
    pub reminders: Vec<PastReminder>,
    snoozes: usize,
    /// In seconds, of the longest whole streak that has a part in this day.
    longest: u32,
    /// The seconds worked after the first reminder of each streak.
    past_reminder_seconds: i64,
    /// A streak was ended by a pause that no desktop observed.
    is_estimate: bool,
}

#[derive(Debug)]
pub struct PastReminder {
    pub at: i64,
    /// Whether a break began soon after. `None` while one still can.
    followed: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub worked_minutes: i64,
    pub longest_streak_minutes: i64,
    pub past_reminder_minutes: i64,
    pub breaks: usize,
    pub reminders: usize,
    pub reminders_followed: usize,
    /// Those that were followed, and those that can no longer be.
    #[serde(skip)]
    pub reminders_decided: usize,
    pub snoozes: usize,
    pub is_estimate: bool,
}

impl Totals {
    pub fn of<'a>(days: impl IntoIterator<Item = &'a WorkDay>) -> Self {
        let mut totals = Self::default();
        for day in days {
            let decided = day.reminders.iter().filter_map(|reminder| reminder.followed);
            totals.worked_minutes += worked(day.streaks.iter().copied()).whole_minutes();
            totals.longest_streak_minutes =
                totals.longest_streak_minutes.max(i64::from(day.longest) / MINUTE);
            totals.past_reminder_minutes += day.past_reminder_seconds / MINUTE;
            totals.breaks += day.breaks.len();
            totals.reminders += day.reminders.len();
            totals.reminders_decided += decided.clone().count();
            totals.reminders_followed += decided.filter(|followed| *followed).count();
            totals.snoozes += day.snoozes;
            totals.is_estimate |= day.is_estimate;
        }
        totals
    }
}

/// The median length of a break, which lunch does not stretch as it would the mean.
pub fn usual_break<'a>(days: impl IntoIterator<Item = &'a WorkDay>) -> Option<Span> {
    let mut lengths =
        Vec::from_iter(days.into_iter().flat_map(|day| &day.breaks).map(|it| it.end - it.start));
    let middle = lengths.len().checked_sub(1)? / 2;
    Some(Span(*lengths.select_nth_unstable(middle).1))
}

/// A minute that is in several `streaks` counts once.
pub fn worked(streaks: impl Iterator<Item = Record>) -> Span {
    Span(merge_streaks(streaks.collect()).iter().map(|streak| i64::from(streak.seconds)).sum())
}

/// Sorts `streaks` and joins those that overlap, as two machines that share a home directory can record them.
fn merge_streaks(mut streaks: Vec<Record>) -> Vec<Record> {
    streaks.sort();
    streaks.dedup_by(|next, merged| {
        let overlaps = next.at < merged.end() || next.at == merged.at;
        if overlaps {
            *merged = Record::new(merged.what, merged.at, Span(merged.end().max(next.end()) - merged.at));
        }
        overlaps
    });
    streaks
}

/// One day between each two neighbouring `starts`, as of `now`.
pub fn tally(mut records: Vec<Record>, starts: &[i64], now: i64) -> Vec<WorkDay> {
    let streaks = records.extract_if(.., |record| record.what == RecordKind::Streak).collect();
    records.extend(merge_streaks(streaks));
    // A hook that is killed after it wrote a record, and before it noted that, writes it again.
    records.sort();
    records.dedup();
    let breaks = breaks(&records, now);
    let reminders = records.iter().filter(|record| record.what == RecordKind::Reminder);
    let reminder_times = Vec::from_iter(reminders.map(|reminder| reminder.at));
    let mut days: Vec<WorkDay> = starts.windows(2).map(|_| WorkDay::default()).collect();
    let day_of = |at: i64| starts.partition_point(|start| *start <= at).checked_sub(1);
    for record in &records {
        let index = day_of(record.at);
        match (record.what, index.and_then(|index| days.get_mut(index))) {
            (RecordKind::Streak, _) => {
                let first_reminder = reminder_times.get(reminder_times.partition_point(|at| *at < record.at));
                for (day, hours) in days.iter_mut().zip(starts.windows(2)).skip(index.unwrap_or(0)) {
                    let Some(part) = record.part_in(hours[0]..hours[1]) else { break };
                    let gap = day.streaks.last().map(|before| before.end()..part.at);
                    day.breaks.extend(gap.filter(|gap| breaks.binary_search(&gap.start).is_ok()));
                    day.past_reminder_seconds +=
                        first_reminder.map_or(0, |at| (part.end() - part.at.max(*at)).max(0));
                    day.streaks.push(part);
                    day.longest = day.longest.max(record.seconds);
                }
            }
            (RecordKind::Reminder, Some(day)) => {
                let (from, to) = (record.at - PRESENCE_TIMEOUT.0, record.at + FOLLOWS_WITHIN.0);
                let followed =
                    breaks.get(breaks.partition_point(|at| *at < from)).is_some_and(|at| *at <= to);
                let followed = (followed || now > to).then_some(followed);
                day.reminders.push(PastReminder { at: record.at, followed });
            }
            (RecordKind::Followed, Some(day)) => {
                day.reminders.last_mut().into_iter().for_each(|reminder| reminder.followed = Some(true));
            }
            (RecordKind::Snooze, Some(day)) => day.snoozes += usize::from(record.seconds > 0),
            (RecordKind::Estimate, Some(day)) => day.is_estimate = true,
            (RecordKind::ShortBreak, _) | (_, None) => {}
        }
    }
    days
}

/// When each break began, in order. The short gap that a reset leaves between two streaks is no break.
fn breaks(records: &[Record], now: i64) -> Vec<i64> {
    let of_kind = |kind| records.iter().filter(move |record| record.what == kind);
    let next_starts = of_kind(RecordKind::Streak).skip(1).map(|next| next.at).chain([now]);
    let gaps = of_kind(RecordKind::Streak).map(|streak| streak.end()).zip(next_starts);
    let long = gaps.filter(|(end, next)| next.saturating_sub(*end) >= SHORTEST_BREAK.0).map(|gap| gap.0);
    let mut breaks = Vec::from_iter(long.chain(of_kind(RecordKind::ShortBreak).map(|short| short.at)));
    breaks.sort_unstable();
    breaks
}
