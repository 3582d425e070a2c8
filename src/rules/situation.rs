//! What the activity and the streak come to at one moment. Reminders and micro-breaks are decided from this.

use super::announcement::Announcement;
use super::days;
use super::pause::{PRESENCE_TIMEOUT, Pause};
use super::record::Record;
use super::streak::LongPause;
use super::time::{Now, Span, Tick};
use crate::settings::Settings;

pub struct Situation<'a> {
    pub settings: &'a Settings,
    pub now: Now,
    /// From the last activity, as if more came now.
    pub pause: Pause,
    /// The start of the streak, unless `pause` has become a break.
    pub streak_start: Option<Tick>,
    /// Since when that streak has been in scope.
    pub scope_start: Option<Tick>,
    /// The last long pause that it has counted as work.
    pub long_pause: Option<LongPause>,
    /// The streaks of the last 24 hours that are in scope, up to now.
    pub streaks: Vec<Record>,
    pub announcement: Option<Announcement>,
    /// When the user was last known to be at the screen.
    pub last_seen: Tick,
}

impl Situation<'_> {
    pub fn get_idle_time(&self) -> Span {
        self.now.tick - self.pause.start
    }

    pub fn is_user_present(&self) -> bool {
        self.now.tick - self.last_seen <= PRESENCE_TIMEOUT
    }

    pub fn get_streak_length(&self) -> Span {
        self.streak_start.map_or(Span::ZERO, |start| self.now.tick - start)
    }

    pub fn is_quiet_hour(&self) -> bool {
        self.now.wall.left_in(&self.settings.quiet_hours).is_some()
    }

    /// Whether there is a streak in scope, with no announced break or quiet hours to hold reminders back.
    pub fn allows_reminder(&self) -> bool {
        self.scope_start.is_some() && self.announcement.is_none() && !self.is_quiet_hour()
    }

    pub fn get_day_start(&self) -> Tick {
        self.now.to_tick(self.now.wall.find_day_start(self.settings.day_starts_at))
    }

    /// The work from the start of the day to `end`.
    pub fn sum_work_until(&self, end: Tick) -> Span {
        let hours = self.now.to_wall(self.get_day_start()).unix..self.now.to_wall(end).unix;
        days::worked(self.streaks.iter().filter_map(|streak| streak.part_in(hours.clone())))
    }

    pub fn sum_work_today(&self) -> Span {
        self.sum_work_until(self.now.tick + Span::DAY)
    }
}
