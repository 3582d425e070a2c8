//! A range of clock time that comes back each day or week: `22:00-07:00`, `sat-sun`, `mon-fri 12pm-1pm`.

use std::fmt;

use serde::{Serialize, Serializer};

use super::ParseError;
use super::clock::{ClockTime, DAY, HALF_DAY, TypedTime};

const DAY_NAMES: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const ALL_DAY: (ClockTime, ClockTime) = (ClockTime(0), ClockTime(DAY));

/// The start is inside the range and the end is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hours {
    /// The first and last day on which it starts, from Monday as 0. `None` is every day.
    pub(super) days: Option<(usize, usize)>,
    pub(super) start: ClockTime,
    pub(super) end: ClockTime,
}

impl Hours {
    pub const NIGHT: Self = Self { days: None, start: ClockTime(23 * 3600), end: ClockTime(5 * 3600) };

    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let text = text.trim().to_ascii_lowercase().replace(" to ", "-").replace(['–', '—', '~', '〜'], "-");
        let text = text.replace("noon", "12pm").replace("midnight", "12am");
        let (days, times) = match text.rsplit_once(' ') {
            Some((times, last)) if text.starts_with(char::is_numeric) && days(last).is_some() => {
                (last, times)
            }
            _ => text.split_at(text.find(char::is_numeric).unwrap_or(text.len())),
        };
        let days = if days.is_empty() { None } else { Some(self::days(days).ok_or(ParseError::Invalid)?) };
        let range =
            |(start, end): (ClockTime, ClockTime)| Self { days, start: ClockTime(start.0 % DAY), end };
        if times.is_empty() && days.is_some() {
            return Ok(range(ALL_DAY));
        }
        let ends =
            times.split_once('-').and_then(|(start, end)| TypedTime::parse(start).zip(TypedTime::parse(end)));
        let (start, end) = ends.ok_or(ParseError::Invalid)?;
        match readings(start, end, times.contains('m')) {
            (one, Some(other)) => Err(ParseError::ambiguous(range(one), range(other))),
            (only, None) => {
                Some(range(only)).filter(|hours| hours.start != hours.end).ok_or(ParseError::Invalid)
            }
        }
    }

    /// Seconds until the range ends, if it holds this local time. Days in a row end one by one.
    pub fn left(self, local: i64) -> Option<i64> {
        let since_start = (local - self.start.0).rem_euclid(DAY);
        // 1 January 1970 was a Thursday.
        let weekday = ((local - since_start).div_euclid(DAY) + 3).rem_euclid(7) as usize;
        let applies =
            self.days.is_none_or(|(first, last)| (weekday + 7 - first) % 7 <= (last + 7 - first) % 7);
        Some(length((self.start, self.end)) - since_start).filter(|left| applies && *left > 0)
    }

    /// The items of a list, each of which may hold several ranges with spaces between them.
    pub(super) fn parse_list(items: &[&str]) -> Result<Vec<Self>, ParseError> {
        let mut all = Vec::new();
        for item in items {
            let whole = Self::parse(item);
            if whole != Err(ParseError::Invalid) {
                all.push(whole?);
                continue;
            }
            let apart = item.split_whitespace().map(Self::parse).collect::<Result<Vec<_>, _>>()?;
            // Taken apart, `mon-fri 12-13 18-19` would make five whole days quiet.
            if apart.iter().any(|hours| hours.days.is_some()) && apart.iter().any(Self::has_times) {
                return Err(ParseError::Invalid);
            }
            all.extend(apart);
        }
        // In `mon, wed 12-13` the times may be for both days.
        let is_one_day = |hours: Self| hours.days.is_some_and(|(first, last)| first == last);
        let mut shared = all.clone();
        for at in (1..all.len()).rev() {
            if is_one_day(shared[at]) && is_one_day(all[at - 1]) && !all[at - 1].has_times() {
                shared[at - 1] = Self { days: all[at - 1].days, ..shared[at] };
            }
        }
        let quoted = |all: &[Self]| Vec::from_iter(all.iter().map(|hours| format!("\"{hours}\""))).join(", ");
        if shared == all { Ok(all) } else { Err(ParseError::ambiguous(quoted(&shared), quoted(&all))) }
    }

    fn has_times(&self) -> bool {
        (self.start, self.end) != ALL_DAY
    }
}

type Range = (ClockTime, ClockTime);

fn length((start, end): Range) -> i64 {
    (end.0 - start.0 - 1).rem_euclid(DAY) + 1
}

/// What two times mean as a range, and what else they could well mean.
fn readings(start: TypedTime, end: TypedTime, twelve_hour_clock: bool) -> (Range, Option<Range>) {
    let literal = (start.time, end.time);
    let (later_start, later_end) = ((start.time.opposite(), end.time), (start.time, end.time.opposite()));
    let shorter_first =
        |other| if length(other) < length(literal) { (other, literal) } else { (literal, other) };
    let hour = start.time.0 / 3600;
    match (start.either_half, end.either_half) {
        (true, false) if twelve_hour_clock => (shorter_first(later_start).0, None),
        (false, true) if twelve_hour_clock => {
            // `6pm-8` may end that evening or the next morning.
            let (short, long) = shorter_first(later_end);
            (short, (start.time.0 > HALF_DAY && short.1 > short.0).then_some(long))
        }
        (true, true) if hour < 12 && end.time <= start.time => (later_end, Some(later_start)),
        (_, true) if hour <= 12 && end.time <= start.time => (later_end, Some(literal)),
        (true, true) if hour <= 5 => ((later_start.0, later_end.1), Some(literal)),
        _ => (literal, None),
    }
}

fn days(text: &str) -> Option<(usize, usize)> {
    let day = |name: &str| {
        let name = name.trim().trim_end_matches('s');
        DAY_NAMES.iter().position(|full| name.len() >= 3 && full.starts_with(name))
    };
    match text.trim().trim_end_matches('s') {
        "weekday" => Some((0, 4)),
        "weekend" => Some((5, 6)),
        days => {
            let (first, last) = days.split_once('-').unwrap_or((days, days));
            day(first).zip(day(last))
        }
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |day: usize| &DAY_NAMES[day][..3];
        let days = self.days.map(|(first, last)| {
            if first == last { name(first).into() } else { format!("{}-{}", name(first), name(last)) }
        });
        let times = (self.has_times() || days.is_none()).then(|| format!("{}-{}", self.start, self.end));
        f.write_str(&Vec::from_iter(days.into_iter().chain(times)).join(" "))
    }
}

impl Serialize for Hours {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
