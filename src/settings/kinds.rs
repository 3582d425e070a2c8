//! The kinds of value that a setting can take, each read from text as a person would type it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::ParseError::{self, Invalid};
use super::clock::ClockTime;
use super::hours::Hours;
use super::{Notify, address, duration};
use crate::language::Language;

pub(super) use {variant as delivery, variant as scope, variant as style};

pub const MICROBREAK_SECONDS: RangeInclusive<u32> = 5..=300;

type Parsed<T> = Result<T, ParseError>;

pub fn minutes(text: &str) -> Parsed<u32> {
    duration::minutes(text).filter(|minutes| *minutes > 0).ok_or(Invalid)
}

pub fn minutes_or_zero(text: &str) -> Parsed<u32> {
    if is_off(text) { Ok(0) } else { duration::minutes(text).ok_or(Invalid) }
}

pub fn minutes_or_none(text: &str) -> Parsed<Option<u32>> {
    minutes_or_zero(text).map(|minutes| (minutes > 0).then_some(minutes))
}

pub fn seconds(text: &str) -> Parsed<u32> {
    let text = text.to_ascii_lowercase();
    let units = ["seconds", "second", "secs", "sec", "s", "秒間", "秒钟", "秒鐘", "秒", "초", ""];
    let in_seconds = units.iter().find_map(|unit| text.strip_suffix(unit)?.trim_end().parse().ok());
    let seconds = in_seconds.or_else(|| Some(duration::minutes(&text)? * 60));
    seconds.filter(|seconds| MICROBREAK_SECONDS.contains(seconds)).ok_or(Invalid)
}

/// Ascending, with no duplicates.
pub fn minute_list(text: &str) -> Parsed<Vec<u32>> {
    Ok(Vec::from_iter(BTreeSet::from_iter(parse_list(text, parse_lengths)?)))
}

fn parse_lengths(items: &[&str]) -> Parsed<Vec<u32>> {
    let listed = |all: &[u32]| Vec::from_iter(all.iter().map(u32::to_string)).join(", ");
    let mut all = Vec::new();
    for item in items {
        match (minutes(item), item.split_whitespace().rev().map(minutes).collect::<Parsed<Vec<_>>>()) {
            // `2h 45` is one length or two. With its unit, as in `2h 45m`, it is the usual way to write one.
            (Ok(whole), Ok(apart)) if apart.len() > 1 && item.ends_with(char::is_numeric) => {
                return Err(ParseError::ambiguous(listed(&apart), whole));
            }
            (Ok(whole), _) => all.push(whole),
            (Err(_), apart) => all.extend(apart?.into_iter().rev()),
        }
    }
    // In `1, 2, 3h` the unit may be for them all.
    let text = items.concat();
    let is_in_hours = text.rsplit(char::is_numeric).next().is_some_and(|unit| unit.trim().starts_with('h'));
    let last = all.last().copied().filter(|_| is_in_hours && !text.contains('m')).unwrap_or(0);
    let hours = Vec::from_iter(all.iter().map(|&one| if one * 60 < last { one * 60 } else { one }));
    if hours == all { Ok(all) } else { Err(ParseError::ambiguous(listed(&hours), listed(&all))) }
}

pub fn ranges(text: &str) -> Parsed<Vec<Hours>> {
    parse_list(text, Hours::parse_list)
}

pub fn clock_time(text: &str) -> Parsed<Option<ClockTime>> {
    if is_off(text) || text.is_empty() { Ok(None) } else { ClockTime::parse(text).map(Some) }
}

pub fn time_of_day(text: &str) -> Parsed<ClockTime> {
    ClockTime::parse(text)
}

pub fn switch(text: &str) -> Parsed<bool> {
    let on = ["true", "on", "yes", "1"].iter().any(|on| text.eq_ignore_ascii_case(on));
    (on || is_off(text) || text == "0").then_some(on).ok_or(Invalid)
}

pub fn notify(text: &str) -> Parsed<Notify> {
    switch(text).map(|on| if on { Notify::Always } else { Notify::Never }).or_else(|_| variant(text))
}

pub fn variant<T: DeserializeOwned>(text: &str) -> Parsed<T> {
    T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(text.to_lowercase())).or(Err(Invalid))
}

pub fn language(text: &str) -> Parsed<Language> {
    Language::find(text).ok_or(Invalid)
}

pub fn model(text: &str) -> Parsed<String> {
    if is_off(text) { Ok(String::new()) } else { parse_word(text) }
}

pub fn ollama_address(text: &str) -> Parsed<Option<String>> {
    if text.is_empty() { Ok(None) } else { address::ollama_url(text).map(Some).ok_or(Invalid) }
}

pub fn web_address(text: &str) -> Parsed<String> {
    if text.starts_with("https://") || text.starts_with("http://") { parse_word(text) } else { Err(Invalid) }
}

/// No typed text is a command line, so neither chat nor `set` can choose a program. `file` reads the array.
pub fn command(_text: &str) -> Parsed<Vec<String>> {
    Err(Invalid)
}

pub fn latitude(text: &str) -> Parsed<Option<f64>> {
    parse_degrees(text, 90.0).map(Some)
}

pub fn longitude(text: &str) -> Parsed<Option<f64>> {
    parse_degrees(text, 180.0).map(Some)
}

fn parse_degrees(text: &str, limit: f64) -> Parsed<f64> {
    text.parse().ok().filter(|degrees: &f64| degrees.abs() <= limit).ok_or(Invalid)
}

fn is_off(text: &str) -> bool {
    ["off", "none", "no", "false", "never"].iter().any(|off| text.eq_ignore_ascii_case(off))
}

fn parse_word(text: &str) -> Parsed<String> {
    text.chars().all(|c| c.is_ascii_graphic()).then(|| text.to_owned()).ok_or(Invalid)
}

/// Reads `a, b`, `a and b`, `a/b` or `["a", "b"]`.
///
/// Each quoted part is read alone. So `"mon", "wed 12-13"` is clear, while `"mon, wed 12-13"` is not.
fn parse_list<T>(text: &str, parse: fn(&[&str]) -> Parsed<Vec<T>>) -> Parsed<Vec<T>> {
    let text = if is_off(text) { "" } else { text.trim_matches(['[', ']']) };
    let mut all = Vec::new();
    for part in text.split(['"', '\'']).map(str::trim) {
        let items = part.split([',', '/', '、']).flat_map(|item| item.split(" and ")).map(str::trim);
        all.extend(parse(&Vec::from_iter(items.filter(|item| !item.is_empty())))?);
    }
    Ok(all)
}
