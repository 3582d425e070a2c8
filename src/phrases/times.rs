//! Reads tokens as a length of time, a time of day, or the end of a snooze or break.

use super::tokens::Token::{self, *};
use super::tokens::take;
use crate::settings::clock::TypedTime;
use crate::settings::duration;

const UNITS: [(Token, char); 4] = [(Minute, 'm'), (Hour, 'h'), (Day, 'd'), (Week, 'w')];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// Minutes.
    After(u32),
    /// The next such time, on that day if one is named.
    At(TypedTime, Option<NamedDay>),
    /// When this day starts.
    StartOf(NamedDay),
    /// When this day ends.
    EndOf(NamedDay),
    /// When it is over, provided that it has begun.
    RestOf(Period),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NamedDay {
    Today,
    Tomorrow,
    /// From Monday as 0.
    Weekday(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Period {
    Morning,
    Afternoon,
    Evening,
    Weekend,
}

impl End {
    pub const REST_OF_THE_DAY: Self = Self::EndOf(NamedDay::Today);
}

/// Whole minutes, up to the longest snooze.
pub fn length(tokens: &[Token]) -> Option<u32> {
    duration::minutes(&as_typed(tokens)?)
}

/// A length as `duration` reads it, whatever its size.
pub fn as_typed(mut tokens: &[Token]) -> Option<String> {
    let mut typed = String::new();
    while !tokens.is_empty() {
        let (amount, unit, rest) = match tokens {
            [Half, Number(1.0), unit, rest @ ..] | [Half, unit, rest @ ..] => (0.5, unit, rest),
            [Number(whole), Half, unit, rest @ ..] | [Number(whole), unit, Half, rest @ ..] => {
                (whole + 0.5, unit, rest)
            }
            [Number(amount), unit, rest @ ..] => (*amount, unit, rest),
            [Number(amount)] if typed.is_empty() || typed.ends_with('h') => (*amount, &Minute, &[][..]),
            _ => return None,
        };
        let (_, letter) = UNITS.into_iter().find(|(known, _)| known == unit)?;
        typed += &format!("{amount}{letter}");
        tokens = rest;
    }
    Some(typed)
}

/// A time of day needs "until", unless it is `certain` that a snooze is meant: "stop at 6" is no snooze.
pub fn end(tokens: &[Token], certain: bool) -> Option<End> {
    let mut tokens = tokens.to_vec();
    if tokens.first() == Some(&To) {
        tokens[0] = Until;
    }
    let (until, today) = (take(&mut tokens, Until), take(&mut tokens, Today));
    if !until && let Some(minutes) = length(&tokens) {
        return Some(End::After(minutes));
    }
    take(&mut tokens, At);
    let day_of = |token: &Token| match token {
        Tomorrow => Some(NamedDay::Tomorrow),
        Weekday(weekday) => Some(NamedDay::Weekday(*weekday)),
        _ => None,
    };
    let days = Vec::from_iter(tokens.extract_if(.., |token| day_of(token).is_some()));
    // "Snooze tomorrow" is not "until tomorrow".
    if days.len() > usize::from(until) {
        return None;
    }
    match (tokens.as_slice(), days.first().and_then(day_of)) {
        ([], day) if today => Some(End::EndOf(day.unwrap_or(NamedDay::Today))),
        ([] | [Am], Some(day)) => Some(End::StartOf(day)),
        ([ThisWeek], None) => Some(End::EndOf(NamedDay::Weekday(6))),
        ([Am], None) if until => Some(End::REST_OF_THE_DAY),
        ([Am], None) => Some(End::RestOf(Period::Morning)),
        ([Pm], None) if !until => Some(End::RestOf(Period::Afternoon)),
        ([Night], None) if !until => Some(End::RestOf(Period::Evening)),
        ([Weekend], None) if !until => Some(End::RestOf(Period::Weekend)),
        // Without "until", a bare number is no time of day, and "2 to 4pm" is a range.
        ([Number(_), ..], _) if !until && !tokens.iter().any(|one| matches!(one, Oclock | Am | Pm)) => None,
        (time, _) if !until && time.contains(&To) => None,
        (time, day) => {
            let day = day.or(today.then_some(NamedDay::Today));
            time_of_day(time).filter(|_| until || certain).map(|time| End::At(time, day))
        }
    }
}

/// Writes the tokens as digits for [`TypedTime::parse`], which alone decides what a time means.
pub fn time_of_day(tokens: &[Token]) -> Option<TypedTime> {
    let mut tokens = tokens.to_vec();
    let parts = tokens.extract_if(.., |token| matches!(token, Am | Pm | Noon | Night | Midnight));
    let (part, mut early) = (parts.max_by_key(|part| *part == Midnight), 0.0);
    let (hour, minute) = match tokens[..] {
        [] if matches!(part, Some(Noon | Midnight)) => (12.0, 0.0),
        [Clock(hour, minute, _)] => (hour.into(), minute.into()),
        // `1530`, and `3.30`.
        [Number(digits)] if digits >= 100.0 => ((digits / 100.0).trunc(), digits % 100.0),
        [Number(hour)] | [Number(hour), Oclock] => (hour.trunc(), (hour.fract() * 100.0).round()),
        // `17h` and `15h30`. A smaller number would be a length.
        [Number(hour @ 13.0..), Hour] => (hour, 0.0),
        [Number(hour @ 13.0..), Hour, Number(minute)] => (hour, minute),
        [Number(hour), Oclock, Half] | [Half, Past, Number(hour)] => (hour, 30.0),
        [Number(hour), Number(minute)]
        | [Number(hour), Oclock, Number(minute)]
        | [Number(hour), Oclock, Number(minute), Minute]
        | [Number(minute), Past, Number(hour)]
        | [Number(minute), Minute, Past, Number(hour)] => (hour, minute),
        [Number(minute), To, Number(hour)] | [Number(minute), Minute, To, Number(hour)] if minute < 30.0 => {
            early = minute;
            (hour, 0.0)
        }
        _ => return None,
    };
    let suffix = match part {
        None => "",
        Some(Night | Midnight) if hour < 6.0 || hour == 12.0 => "am",
        Some(Noon) if hour == 10.0 || hour == 11.0 => "am",
        Some(Am) => "am",
        Some(_) => "pm",
    };
    let padding = if matches!(tokens[..], [Clock(_, _, true)]) { "0" } else { "" };
    // With a dot, `10:30` in chat may be either half of the day, which in the settings file it may not.
    let written = TypedTime::parse(&format!("{padding}{hour}.{minute:02}{suffix}"))?;
    Some(TypedTime { time: written.time.earlier(early as i64), ..written })
}
