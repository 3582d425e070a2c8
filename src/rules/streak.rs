//! A streak is the work between two breaks. [`BreakTimer`] starts and ends streaks, and records them.

use serde::{Deserialize, Serialize};

use super::days;
use super::pause::{FOLLOWS_WITHIN, PRESENCE_TIMEOUT, Pause, SHORTEST_BREAK};
use super::record::{Record, RecordKind};
use super::shared::{TOLERANCE, share_tick};
use super::time::{Interval, Now, Span, Tick};
use super::timeline::Timeline;
use crate::settings::{Scope, Settings};

/// Someone who was away for longer did not just take a break, and is not welcomed back.
const WELCOME_WITHIN: Span = Span::minutes(120);

/// A streak that starts this soon after agent activity is in scope.
pub const AGENT_SCOPE: Span = Span::HOUR;

/// A shorter streak is not recorded: it would only make one break look like two.
const MIN_STREAK: Span = Span::minutes(1);

const MAX_POLL_DELAY: Span = Span(30);

/// The most streaks, and the most pauses of one streak, that a timeline holds.
pub const MAX_INTERVALS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BreakTimer {
    streak: Option<Streak>,
    /// The streaks that have ended and can still be part of today, in whatever time zone it is asked for.
    recent_streaks: Vec<Record>,
    last_reset: Tick,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Streak {
    pub start: Tick,
    /// Since when it has had agent activity in it or shortly before it.
    agent_since: Option<Tick>,
    /// The break before it, until the user has been welcomed back.
    pub welcome: Option<Welcome>,
    pub longest_pause: Span,
    pub long_pause: Option<LongPause>,
    /// Those of five minutes or more, in which a linked machine may have seen a break.
    pauses: Vec<Interval>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Welcome {
    pub away: Span,
    /// False if all that is known is that no activity was seen.
    pub is_observed: bool,
}

/// The last pause of `break_minutes` or more that was counted as work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LongPause {
    pub end: Tick,
    pub length: Span,
    pub on_desktop: bool,
}

impl LongPause {
    fn from_pause(pause: &Pause, settings: &Settings) -> Option<Self> {
        let long_pause =
            Self { end: pause.end, length: pause.end - pause.start, on_desktop: pause.on_desktop };
        (long_pause.length >= Span::minutes(settings.break_minutes)).then_some(long_pause)
    }
}

impl Streak {
    /// `pause` is the one before it.
    fn new(pause: &Pause, is_break: bool, last_agent_activity: Tick) -> Self {
        let was_planned = is_break && (pause.announced_at.is_some() || pause.reminded.is_some());
        let welcome = Welcome { away: pause.get_time_away(), is_observed: pause.is_observed };
        // Input that a poll sees right after a reset has gone on since the reset.
        let start = if pause.on_desktop && pause.length <= MAX_POLL_DELAY { pause.start } else { pause.end };
        Self {
            start,
            agent_since: (start - last_agent_activity <= AGENT_SCOPE).then_some(start),
            welcome: (was_planned && welcome.away <= WELCOME_WITHIN).then_some(welcome),
            ..Self::default()
        }
    }

    /// Since when it is to be reminded and recorded. `None` while it is out of scope.
    pub fn get_scope_start(&self, settings: &Settings) -> Option<Tick> {
        if settings.scope == Scope::All { Some(self.start) } else { self.agent_since }
    }

    /// A long pause that the user can still turn into a break, with a reset.
    pub fn get_recent_long_pause(&self, now: Tick) -> Option<LongPause> {
        self.long_pause.filter(|pause| now - pause.end <= PRESENCE_TIMEOUT)
    }
}

/// The methods that end a streak return the records that history should get.
impl BreakTimer {
    pub fn streak(&self) -> Option<&Streak> {
        self.streak.as_ref()
    }

    pub fn recent_streaks(&self) -> &[Record] {
        &self.recent_streaks
    }

    pub fn expire(&mut self, now: Now) {
        self.recent_streaks.retain(|streak| now.wall.since(streak.end()) <= Span::DAY);
    }

    /// Drops what the rules could not have produced.
    pub fn validate(&mut self, last_activity: Tick) {
        self.streak.take_if(|streak| streak.start <= Tick::ZERO || streak.start > last_activity);
    }

    /// Ends the streak where `pause`, which is a break, began.
    pub fn end_streak(&mut self, pause: &Pause, now: Now, settings: &Settings) -> Vec<Record> {
        let streak = self.streak.take().filter(|streak| streak.get_scope_start(settings).is_some());
        streak.map_or_else(Vec::new, |streak| self.record_before_break(streak.start, pause, now, settings))
    }

    /// The user is active again after `pause`.
    pub fn resume(&mut self, pause: &Pause, last_agent_activity: Tick, settings: &Settings) {
        let Some(streak) = &mut self.streak else {
            self.streak = Some(Streak::new(pause, pause.is_taken_break(settings), last_agent_activity));
            return;
        };
        streak.longest_pause = streak.longest_pause.max(pause.length);
        streak.long_pause = LongPause::from_pause(pause, settings).or(streak.long_pause);
        if pause.end - pause.start >= SHORTEST_BREAK {
            streak.pauses.push(Interval { start: pause.start, end: pause.end });
            streak.pauses.drain(..streak.pauses.len().saturating_sub(MAX_INTERVALS));
        }
    }

    pub fn note_agent_activity(&mut self, at: Tick) {
        if let Some(streak) = self.streak.as_mut().filter(|streak| streak.start - at <= AGENT_SCOPE) {
            streak.agent_since.get_or_insert(at.max(streak.start));
        }
    }

    pub fn take_welcome(&mut self) -> Option<Welcome> {
        self.streak.as_mut()?.welcome.take()
    }

    /// Ends the streak now. If a long pause has just been counted as work, or `pause` is one, that was the break.
    pub fn reset(&mut self, pause: &Pause, now: Now, settings: &Settings) -> Vec<Record> {
        self.last_reset = now.tick;
        let Some(streak) = self.streak.take().filter(|streak| streak.get_scope_start(settings).is_some())
        else {
            return Vec::new();
        };
        let (mut records, mut start) = (Vec::new(), streak.start);
        if let Some(long) = LongPause::from_pause(pause, settings).or(streak.get_recent_long_pause(now.tick))
        {
            let (pause_start, length) = (long.end - long.length, long.length);
            let pause =
                Pause { start: pause_start, end: long.end, length, is_observed: true, ..Pause::default() };
            records = self.record_before_break(start, &pause, now, settings);
            start = long.end;
        }
        records.extend(self.record_streak(Interval { start, end: now.tick }, now));
        records
    }

    /// The timeline from `since` on.
    pub fn share(&self, last_activity: Tick, since: Tick, now: Now, settings: &Settings) -> Timeline {
        let to_interval =
            |streak: &Record| Interval { start: now.to_tick(streak.at), end: now.to_tick(streak.end()) };
        let mut ended =
            Vec::from_iter(self.recent_streaks.iter().map(to_interval).filter(|it| it.start > since));
        ended.sort_unstable();
        ended.drain(..ended.len().saturating_sub(MAX_INTERVALS));
        let streak = self.streak.as_ref().filter(|streak| streak.start > since);
        Timeline {
            ended,
            start: streak.map(|streak| streak.start),
            is_in_scope: streak.is_some_and(|streak| streak.get_scope_start(settings).is_some()),
            pauses: streak.map(|streak| streak.pauses.clone()).unwrap_or_default(),
            last_activity: share_tick(last_activity, since),
            reset: share_tick(self.last_reset, since),
        }
    }

    /// Takes over a merged timeline. Each streak in `ended` comes with the pause after it, and is recorded unless
    /// history has it already. `last_pause` is the one before `merged.start`.
    pub fn adopt(
        &mut self,
        merged: Timeline,
        ended: &[(Tick, Pause)],
        last_pause: &Pause,
        now: Now,
        settings: &Settings,
    ) -> Vec<Record> {
        self.last_reset = merged.reset.unwrap_or(self.last_reset);
        let mut records = Vec::new();
        for (start, pause) in ended {
            let known = self
                .recent_streaks
                .iter()
                .filter_map(|streak| streak.part_in(now.to_wall(*start).unix..now.to_wall(pause.start).unix));
            if pause.start - *start - days::worked(known) >= MIN_STREAK {
                records.extend(self.record_before_break(*start, pause, now, settings));
            }
        }
        let own = self
            .streak
            .take()
            .filter(|own| merged.start.is_some_and(|start| start <= own.start + MIN_STREAK));
        self.streak = merged.start.map(|start| {
            let pauses = Vec::from_iter(merged.pauses.into_iter().filter(|it| it.length() >= SHORTEST_BREAK));
            let own = own.unwrap_or_else(|| Streak::new(last_pause, true, Tick::ZERO));
            let is_left = |long: &LongPause| pauses.iter().any(|pause| pause.end == long.end);
            let (long_pause, welcome) =
                (own.long_pause.filter(is_left), own.welcome.filter(|_| own.start - start < MIN_STREAK));
            Streak { start, pauses, long_pause, welcome, ..own }
        });
        records
    }

    fn record_before_break(
        &mut self,
        start: Tick,
        pause: &Pause,
        now: Now,
        settings: &Settings,
    ) -> Vec<Record> {
        let marker = |kind, at: Tick| Record::new(kind, now.to_wall(at).unix, Span::ZERO);
        let mut records = Vec::from_iter(self.record_streak(Interval { start, end: pause.start }, now));
        let is_short = pause.get_required_length(settings).min(pause.length) < SHORTEST_BREAK;
        let is_reset = pause.start.abs_diff(self.last_reset) <= TOLERANCE;
        if !records.is_empty() && (!is_reset || pause.length >= SHORTEST_BREAK) {
            records.extend(is_short.then(|| marker(RecordKind::ShortBreak, pause.start)));
            records.extend(
                (!pause.is_observed && !pause.on_desktop).then(|| marker(RecordKind::Estimate, pause.start)),
            );
        }
        // History has only the time at which a reminder was first given.
        let followed_late = pause.reminded.filter(|shown| pause.start - shown.start > FOLLOWS_WITHIN);
        records.extend(followed_late.map(|shown| marker(RecordKind::Followed, shown.start)));
        records
    }

    fn record_streak(&mut self, streak: Interval, now: Now) -> Option<Record> {
        let record = (streak.length() >= MIN_STREAK).then(|| Record::from_streak(streak, now))?;
        self.recent_streaks.push(record);
        Some(record)
    }
}
