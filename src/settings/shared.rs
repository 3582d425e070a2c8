//! The settings that a laptop gives its linked servers, as durations and keywords.

use serde::{Deserialize, Serialize};

use super::clock::{ClockTime, DAY};
use super::duration::MAX_MINUTES;
use super::hours::Hours;
use super::kinds::MICROBREAK_SECONDS;
use super::{Notify, Scope, Settings, Style};
use crate::language::Language;

/// A time of day is the seconds since midnight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedSettings {
    /// The seconds that the laptop's time zone is ahead of UTC.
    pub utc_offset: i32,
    thresholds: Vec<u32>,
    repeat_minutes: u32,
    break_minutes: u32,
    idle_gap_minutes: u32,
    daily_limit_minutes: Option<u32>,
    microbreak_minutes: Option<u32>,
    microbreak_seconds: u32,
    stop_at: Option<i64>,
    day_starts_at: i64,
    quiet_hours: Vec<SharedHours>,
    late_hours: Vec<SharedHours>,
    scope: Scope,
    /// `None` is [`Notify::Unseen`].
    notify: Option<bool>,
    banner: bool,
    history: bool,
    style: Style,
    language: String,
}

/// The first and last weekday, the start and the end.
type SharedHours = (Option<(usize, usize)>, i64, i64);

impl SharedSettings {
    pub fn new(settings: &Settings, utc_offset: i32) -> Self {
        let share =
            |all: &[Hours]| all.iter().map(|hours| (hours.days, hours.start.0, hours.end.0)).collect();
        Self {
            utc_offset,
            thresholds: settings.thresholds.clone(),
            repeat_minutes: settings.repeat_minutes,
            break_minutes: settings.break_minutes,
            idle_gap_minutes: settings.idle_gap_minutes,
            daily_limit_minutes: settings.daily_limit_minutes,
            microbreak_minutes: settings.microbreak_minutes,
            microbreak_seconds: settings.microbreak_seconds,
            stop_at: settings.stop_at.map(|time| time.0),
            day_starts_at: settings.day_starts_at.0,
            quiet_hours: share(&settings.quiet_hours),
            late_hours: share(&settings.late_hours),
            scope: settings.scope,
            notify: (settings.notify != Notify::Unseen).then_some(settings.notify == Notify::Always),
            banner: settings.banner,
            history: settings.history,
            style: settings.style,
            language: settings.language.code().into(),
        }
    }

    /// `own` with these in place of its values. `None` if one is out of range.
    pub fn apply(&self, own: &Settings) -> Option<Settings> {
        let time = |seconds: i64| (0..=DAY).contains(&seconds).then_some(ClockTime(seconds));
        let hours =
            |&(days, start, end): &SharedHours| Some(Hours { days, start: time(start)?, end: time(end)? });
        let are_days_valid = |hours: &SharedHours| hours.0.is_none_or(|(first, last)| first.max(last) < 7);
        let required =
            [self.break_minutes, self.idle_gap_minutes].into_iter().chain(self.thresholds.iter().copied());
        let mut lengths = required.chain(self.daily_limit_minutes).chain(self.microbreak_minutes);
        let is_valid = lengths.all(|minutes| (1..=MAX_MINUTES).contains(&minutes))
            && self.repeat_minutes <= MAX_MINUTES
            && self.thresholds.is_sorted()
            && self.quiet_hours.iter().chain(&self.late_hours).all(are_days_valid)
            && MICROBREAK_SECONDS.contains(&self.microbreak_seconds)
            && i64::from(self.utc_offset).abs() < DAY;
        is_valid.then_some(Settings {
            thresholds: self.thresholds.clone(),
            repeat_minutes: self.repeat_minutes,
            break_minutes: self.break_minutes,
            idle_gap_minutes: self.idle_gap_minutes,
            daily_limit_minutes: self.daily_limit_minutes,
            microbreak_minutes: self.microbreak_minutes,
            microbreak_seconds: self.microbreak_seconds,
            stop_at: self.stop_at.and_then(time),
            day_starts_at: time(self.day_starts_at)?,
            quiet_hours: self.quiet_hours.iter().map(hours).collect::<Option<_>>()?,
            late_hours: self.late_hours.iter().map(hours).collect::<Option<_>>()?,
            scope: self.scope,
            notify: self.notify.map_or(Notify::Unseen, |on| if on { Notify::Always } else { Notify::Never }),
            banner: self.banner,
            // Whoever keeps no history on one machine does not want that machine's time kept on the other.
            history: self.history && own.history,
            style: self.style,
            language: Language::find(&self.language)?,
            ..own.clone()
        })
    }
}
