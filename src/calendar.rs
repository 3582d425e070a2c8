//! Days and clock times in the user's time zone, where daylight saving skips some and repeats others.

use chrono::{Datelike, Days, NaiveDate, NaiveTime, TimeDelta, Timelike};

use crate::phrases::{End, NamedDay, Period};
use crate::rules::time::{DAY, HOUR, MINUTE};
use crate::settings::clock::ClockTime;
use crate::store::home::{local, moment};

/// The date on which the present day began.
pub fn today(now: i64, day_starts_at: ClockTime) -> NaiveDate {
    (local(now).naive_local() - TimeDelta::seconds(moment(now).since_day_start(day_starts_at).0)).date()
}

pub fn day_start(date: NaiveDate, day_starts_at: ClockTime) -> i64 {
    instants(date, day_starts_at.seconds_since_midnight())[0]
}

/// The Unix time at which a snooze or break that begins now ends. `None` if it is over, or has not begun.
pub fn end_time(end: End, now: i64, day_starts_at: ClockTime) -> Option<i64> {
    let today = today(now, day_starts_at);
    let weekday = today.weekday().num_days_from_monday();
    let date_of = |day| match day {
        NamedDay::Today => today,
        NamedDay::Tomorrow => today + Days::new(1),
        NamedDay::Weekday(target) => today + Days::new(((target + 7 - weekday) % 7).into()),
    };
    let end_of = |day| day_start(date_of(day) + Days::new(1), day_starts_at);
    let (day, times) = match end {
        End::After(minutes) => return Some(now + i64::from(minutes) * MINUTE),
        End::EndOf(day) => return Some(end_of(day)),
        End::RestOf(period) => {
            // People speak of each a little before it starts, and of the weekend from Friday on.
            let (date, hour) = (local(now).date_naive(), local(now).hour());
            let oclock = |hour| instants(date, hour * HOUR)[0];
            return match period {
                Period::Morning => (4..12).contains(&hour).then(|| oclock(12)),
                Period::Afternoon => (11..18).contains(&hour).then(|| oclock(18)),
                Period::Evening => (hour >= 16 || date > today).then(|| end_of(NamedDay::Today)),
                Period::Weekend => (weekday >= 4).then(|| end_of(NamedDay::Weekday(6))),
            };
        }
        End::At(written, Some(NamedDay::Today)) => {
            return end_time(End::At(written, None), now, day_starts_at)
                .filter(|at| *at <= end_of(NamedDay::Today));
        }
        End::StartOf(day) => (Some(day), vec![day_starts_at.seconds_since_midnight()]),
        End::At(written, day) => {
            let both = [written.time, written.time.opposite()].map(|time| time.seconds_since_midnight());
            // On a named day, "5" is not the small hours, and midnight is that day's end.
            let by_day = |time: &i64| day.is_none() || *time >= 6 * HOUR;
            let times = match both {
                [0, _] if !written.either_half => vec![DAY],
                both if written.either_half => both.into_iter().filter(by_day).collect(),
                [time, _] => vec![time],
            };
            (day, times)
        }
    };
    let step = if matches!(day, Some(NamedDay::Weekday(_))) { 7 } else { 1 };
    let dates = day.map_or(today, date_of).iter_days().step_by(step).take(3);
    let candidates = dates.flat_map(|date| times.iter().flat_map(move |time| instants(date, *time)));
    candidates.filter(|at| *at > now).min()
}

/// When the clock shows this, earliest first: twice in the hour that repeats, and at the jump if it is skipped.
fn instants(date: NaiveDate, seconds: i64) -> Vec<i64> {
    let local_time = date.and_time(NaiveTime::MIN) + TimeDelta::seconds(seconds);
    let shown = |minutes| {
        let time = local_time + TimeDelta::minutes(minutes);
        // The offsets of the day before and the day after cover both sides of a change.
        let as_utc = time.and_utc().timestamp();
        let both = [-DAY, DAY].into_iter().map(|away| as_utc - i64::from(moment(as_utc + away).offset));
        let mut instants = Vec::from_iter(both.filter(|at| local(*at).naive_local() == time));
        instants.sort_unstable();
        (!instants.is_empty()).then_some(instants)
    };
    (0..=24 * 60).find_map(shown).unwrap_or_else(|| vec![local_time.and_utc().timestamp()])
}
