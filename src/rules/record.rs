//! What history remembers: times, and nothing else.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::time::{Interval, Now, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Unix seconds.
    pub at: i64,
    pub what: RecordKind,
    pub seconds: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    #[default]
    Streak,
    Reminder,
    Snooze,
    /// The streak that ends at this time was ended by a break, however soon the next one starts.
    ShortBreak,
    /// The reminder at this time was shown again later, and a break followed that.
    Followed,
    /// The streak that ends at this time was ended by a pause that no desktop observed.
    Estimate,
}

impl Record {
    pub fn new(what: RecordKind, at: i64, length: Span) -> Self {
        Self { at, what, seconds: length.0 as u32 }
    }

    pub fn from_streak(streak: Interval, now: Now) -> Self {
        Self::new(RecordKind::Streak, now.to_wall(streak.start).unix, streak.length())
    }

    /// The part of a streak that lies in one day.
    pub fn part_in(self, day: Range<i64>) -> Option<Self> {
        let (start, end) = (self.at.max(day.start), self.end().min(day.end));
        (start < end || day.contains(&self.at)).then(|| Self::new(self.what, start, Span(end - start)))
    }

    pub fn end(self) -> i64 {
        self.at.saturating_add(i64::from(self.seconds))
    }
}
