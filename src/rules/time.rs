//! The two clocks, and lengths of time.
//!
//! A [`Moment`] is what the user's wall clock shows, and can jump either way. A [`Tick`] is on the
//! timer's own clock, which only goes forwards, so that setting the time moves no streak or snooze.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

use crate::settings::clock::ClockTime;
use crate::settings::hours::Hours;

/// Seconds, for the Unix times that history and caches hold.
pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// A length of time in seconds. Sums saturate, so no stored number can overflow one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span(pub i64);

impl Span {
    pub const ZERO: Self = Self(0);
    pub const HOUR: Self = Self(HOUR);
    pub const DAY: Self = Self(DAY);

    pub const fn minutes(minutes: u32) -> Self {
        Self(minutes as i64 * MINUTE)
    }

    pub fn half(self) -> Self {
        Self(self.0 / 2)
    }

    pub fn whole_minutes(self) -> i64 {
        self.0 / MINUTE
    }

    /// Rounded up, and never below zero.
    pub fn minutes_left(self) -> i64 {
        (self + Self(MINUTE - 1)).whole_minutes().max(0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(i64);

impl Tick {
    /// Long before anything that happened.
    pub const ZERO: Self = Self(0);

    pub fn abs_diff(self, other: Self) -> Span {
        self.max(other) - self.min(other)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $saturating:ident: $left:ty, $right:ty => $result:ident;)*) => {$(
        impl $operator<$right> for $left {
            type Output = $result;
            fn $method(self, other: $right) -> $result {
                $result(self.0.$saturating(other.0))
            }
        }
    )*};
}

arithmetic! {
    Add add saturating_add: Span, Span => Span;
    Sub sub saturating_sub: Span, Span => Span;
    Add add saturating_add: Tick, Span => Tick;
    Sub sub saturating_sub: Tick, Span => Tick;
    Sub sub saturating_sub: Tick, Tick => Span;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[Tick; 2]", into = "[Tick; 2]")]
pub struct Interval {
    pub start: Tick,
    pub end: Tick,
}

impl Interval {
    pub fn length(self) -> Span {
        self.end - self.start
    }

    /// Its length is negative if the two do not meet.
    pub fn intersect(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

impl From<[Tick; 2]> for Interval {
    fn from([start, end]: [Tick; 2]) -> Self {
        Self { start, end }
    }
}

impl From<Interval> for [Tick; 2] {
    fn from(interval: Interval) -> Self {
        [interval.start, interval.end]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Moment {
    pub unix: i64,
    /// Seconds ahead of UTC.
    pub offset: i32,
    /// A daylight-saving change in the last day: its Unix time, and the offset before it.
    #[serde(skip)]
    pub offset_change: Option<(i64, i32)>,
}

/// The present on both clocks.
#[derive(Clone, Copy)]
pub struct Now {
    pub tick: Tick,
    pub wall: Moment,
}

impl Now {
    pub fn to_wall(self, tick: Tick) -> Moment {
        self.wall.plus(tick - self.tick)
    }

    pub fn to_tick(self, unix: i64) -> Tick {
        self.tick - self.wall.since(unix)
    }
}

impl Moment {
    pub fn plus(self, span: Span) -> Self {
        Self { unix: self.unix.saturating_add(span.0), ..self }
    }

    pub fn since(self, unix: i64) -> Span {
        Span(self.unix) - Span(unix)
    }

    /// The time since the day began. Work after midnight can belong to the evening before.
    pub fn since_day_start(self, day_starts_at: ClockTime) -> Span {
        Span((self.local() - day_starts_at.seconds_since_midnight()).rem_euclid(DAY))
    }

    /// The Unix time at which the day began. A daylight-saving change since then makes the day shorter or longer.
    pub fn find_day_start(self, day_starts_at: ClockTime) -> i64 {
        let start = self.unix - self.since_day_start(day_starts_at).0;
        let Some((changed_at, offset_before)) = self.offset_change else { return start };
        let start_before_change = start + i64::from(self.offset - offset_before);
        if start_before_change < changed_at { start_before_change } else { start.max(changed_at) }
    }

    /// The time until the one of these ranges that holds this moment ends.
    pub fn left_in(self, ranges: &[Hours]) -> Option<Span> {
        ranges.iter().find_map(|hours| hours.left(self.local())).map(Span)
    }

    fn local(self) -> i64 {
        self.unix + i64::from(self.offset)
    }
}

/// Turns wall-clock times into ticks. Callers can disagree on the time, as a container and its host do,
/// so it follows the clock that is furthest ahead and lets no difference count twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    pub now: Tick,
    /// What to add to the leading clock's Unix time.
    skew: Span,
    leader_heard: Tick,
}

impl Clock {
    /// A clock that is no further behind than this is waited for.
    const DRIFT: Span = Span::minutes(5);

    /// A clock that stays behind for this long is taken to have been set back, and becomes the leader.
    const LEADER_GONE: Span = Span::HOUR;

    pub fn advance(&mut self, previous: Moment, wall: Moment) {
        let by_leader = Tick(wall.unix) + self.skew;
        if self.now - by_leader <= Self::DRIFT {
            self.now = self.now.max(by_leader);
            self.leader_heard = self.now;
            return;
        }
        self.now = self.now + wall.since(previous.unix).max(Span::ZERO);
        if self.now - self.leader_heard > Self::LEADER_GONE {
            self.skew = self.now - Tick(wall.unix);
        }
    }

    pub fn is_valid(&self) -> bool {
        [self.now.0, self.skew.0].iter().all(|seconds| (0..1 << 40).contains(seconds))
    }
}
