//! A time of day, and the ways that people write one: `18:00`, `6pm`, `6.30 p.m.`, `noon`.

use std::fmt;

use serde::{Serialize, Serializer};

use super::ParseError;

pub(super) const HALF_DAY: i64 = 12 * 3600;
pub(super) const DAY: i64 = 2 * HALF_DAY;

/// From 00:00 to 24:00, which can end a range.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct ClockTime(pub(super) i64);

/// A time as it was written, which may leave open whether it is before or after noon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypedTime {
    pub time: ClockTime,
    pub either_half: bool,
}

impl ClockTime {
    pub fn seconds_since_midnight(self) -> i64 {
        self.0 % DAY
    }

    /// Twelve hours later.
    pub fn opposite(self) -> Self {
        Self((self.0 + HALF_DAY) % DAY)
    }

    pub fn earlier(self, minutes: i64) -> Self {
        Self(self.0 - minutes * 60 + if self.0 < minutes * 60 { DAY } else { 0 })
    }

    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let TypedTime { time, either_half } = TypedTime::parse(text).ok_or(ParseError::Invalid)?;
        if either_half { Err(ParseError::ambiguous(time.opposite(), time)) } else { Ok(Self(time.0 % DAY)) }
    }
}

impl TypedTime {
    /// `07` and `10:30` are on the 24-hour clock, as the file has them. `7`, `7:30` and `10.30` may not be.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase().replace("noon", "12pm").replace("midnight", "12am");
        let (digits, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let digits = digits.trim_end();
        let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
        // TOML's own times have seconds.
        let minute = minute.strip_suffix(":00").unwrap_or(minute);
        if minute.len() != 2 || !hour.bytes().chain(minute.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let is_padded = hour.starts_with('0') || hour.len() == 2 && digits.contains(':');
        let (hour, minute) = (i64::from(hour.parse::<u8>().ok()?), minute.parse::<i64>().ok()?);
        let either_half = suffix.is_empty() && (1..=12).contains(&hour) && !is_padded;
        let hour = match (suffix.trim_end_matches('.'), hour) {
            ("am" | "a.m", ..=12) => hour % 12,
            ("pm" | "p.m", ..12) => hour + 12,
            ("" | "pm" | "p.m", _) => hour,
            _ => return None,
        };
        let seconds = hour * 3600 + minute * 60;
        (minute < 60 && seconds <= DAY).then_some(Self { time: ClockTime(seconds), either_half })
    }
}

impl fmt::Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / 3600, self.0 / 60 % 60)
    }
}

impl Serialize for ClockTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
