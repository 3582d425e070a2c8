//! When a reminder is due, and what it is about.

use serde::{Deserialize, Serialize};

use super::delivery::ReminderDelivery;
use super::pause::PRESENCE_TIMEOUT;
use super::shared::{Register, TOLERANCE, has_ticks, merge_latest, share_tick};
use super::situation::Situation;
use super::time::{DAY, Moment, Span, Tick};
use crate::settings::Settings;
use crate::settings::clock::ClockTime;

/// The least time between two reminders, unless the settings or a snooze ask for less.
const SPACING: Span = Span::minutes(15);

/// Longer than any snooze that a command can ask for.
const MAX_SNOOZE: Span = Span(8 * DAY);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reminder {
    pub at: Moment,
    /// Worked in the streak, or in the whole day if that is enough.
    pub minutes: i64,
    /// The daily limit or the time to stop has been reached.
    pub enough: bool,
    /// The time to stop, if it has been reached.
    pub stop_at: Option<ClockTime>,
    /// The minutes of a long pause that has just been counted as work with no desktop to ask.
    pub guess: Option<i64>,
    /// How many reminders came before it, in all and at the same firmness. These rotate the wording.
    pub number: u32,
    pub level_number: u32,
}

impl Reminder {
    /// At the time to stop, a day's total of under an hour is not worth giving.
    pub fn gives_minutes(&self) -> bool {
        self.stop_at.is_none() || self.minutes >= 60
    }
}

/// From 1 to 3: one more for each threshold or repeat that these minutes have passed.
pub fn firmness(minutes: i64, settings: &Settings) -> usize {
    let passed =
        settings.thresholds.iter().filter(|threshold| i64::from(**threshold) <= minutes).count() as i64;
    let step = i64::from(if settings.repeat_minutes == 0 { 30 } else { settings.repeat_minutes });
    let repeats = settings.thresholds.last().map_or(0, |last| (minutes - i64::from(*last)).max(0) / step);
    (passed + repeats).clamp(1, 3) as usize
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReminderSchedule {
    snoozed_until: Register<Tick>,
    /// The last reminder for a threshold or a repeat, and the last one for the daily limit.
    streak_reminded_at: Tick,
    limit_reminded_at: Tick,
    /// How many reminders have been given, in all and at each firmness.
    count: u32,
    count_by_firmness: [u32; 3],
}

/// The part of [`ReminderSchedule`] that a link carries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedSchedule {
    snooze: Option<Register<Tick>>,
    streak_reminder: Option<Tick>,
    limit_reminder: Option<Tick>,
}

has_ticks!(SharedSchedule: snooze, streak_reminder, limit_reminder);

/// When a reminder is due, and the least time that must have passed since the one before.
struct DueTime {
    at: Tick,
    spacing: Span,
}

impl ReminderSchedule {
    /// Drops what the rules could not have produced.
    pub fn validate(&mut self, now: Tick) {
        if self.snoozed_until.get() > now + MAX_SNOOZE {
            self.snooze(MAX_SNOOZE, now);
        }
        self.streak_reminded_at = self.streak_reminded_at.min(now);
    }

    /// A length of zero ends the snooze.
    pub fn snooze(&mut self, length: Span, now: Tick) {
        self.snoozed_until.set(now + length, now);
    }

    pub fn get_snooze_end(&self, now: Tick) -> Option<Tick> {
        Some(self.snoozed_until.get()).filter(|end| *end > now)
    }

    /// The streak's last reminder for a threshold or a repeat.
    pub fn get_streak_reminder_time(&self, situation: &Situation) -> Option<Tick> {
        situation
            .streak_start
            .filter(|start| self.streak_reminded_at > *start)
            .map(|_| self.streak_reminded_at)
    }

    /// When the next reminder comes if the user works on, counting from now if no streak is live.
    pub fn find_next_due(&self, situation: &Situation, delivery: &ReminderDelivery) -> Option<Tick> {
        self.find_due_from(situation.now.tick, situation, delivery)
    }

    /// Since when a reminder has been due, if one can be given now.
    pub fn find_overdue(&self, situation: &Situation, delivery: &ReminderDelivery) -> Option<Tick> {
        let from = situation.scope_start.filter(|_| situation.allows_reminder())?;
        self.find_due_from(from, situation, delivery).filter(|due| *due <= situation.now.tick)
    }

    /// The reminder that the streak would give after `wait` more of work.
    pub fn build_reminder(&self, wait: Span, situation: &Situation) -> Reminder {
        let (settings, at) = (situation.settings, situation.now.tick + wait);
        let is_reached = |time: Option<Tick>| time.is_some_and(|time| time <= at);
        let stop_at = settings.stop_at.filter(|_| is_reached(find_stop_time(situation)));
        let enough = stop_at.is_some() || is_reached(find_limit_time(situation));
        let worked = if enough { situation.sum_work_today() } else { situation.get_streak_length() };
        let minutes = (worked + wait).whole_minutes();
        let guess =
            situation.long_pause.filter(|pause| !pause.on_desktop && at - pause.end <= PRESENCE_TIMEOUT);
        Reminder {
            at: situation.now.to_wall(at),
            minutes,
            enough,
            stop_at,
            guess: guess.map(|pause| pause.length.whole_minutes()),
            number: self.count,
            level_number: self.count_by_firmness[firmness(minutes, settings) - 1],
        }
    }

    /// The last reminder in the same words as before, with the minutes as they are now.
    pub fn repeat_reminder(&self, situation: &Situation) -> Reminder {
        let next = self.build_reminder(Span::ZERO, situation);
        Reminder {
            number: next.number.saturating_sub(1),
            level_number: next.level_number.saturating_sub(1),
            ..next
        }
    }

    /// One reminder settles everything that is overdue.
    pub fn note_reminder(&mut self, situation: &Situation) {
        let now = situation.now.tick;
        if find_limit_time(situation).is_some_and(|reached| reached <= now) {
            self.limit_reminded_at = now;
        }
        if self.find_streak_due(situation).is_some_and(|due| due.at <= now) {
            self.streak_reminded_at = now;
        }
    }

    /// Moves the wording on, and returns the reminder that was counted.
    pub fn count_reminder(&mut self, situation: &Situation) -> Reminder {
        let reminder = self.build_reminder(Span::ZERO, situation);
        self.count = reminder.number.wrapping_add(1);
        self.count_by_firmness[firmness(reminder.minutes, situation.settings) - 1] =
            reminder.level_number.wrapping_add(1);
        reminder
    }

    pub fn share(&self, since: Tick) -> SharedSchedule {
        let share = |tick| share_tick(tick, since);
        SharedSchedule {
            snooze: self.snoozed_until.share(since),
            streak_reminder: share(self.streak_reminded_at),
            limit_reminder: share(self.limit_reminded_at),
        }
    }

    pub fn merge(&mut self, peer: &SharedSchedule) {
        self.snoozed_until.merge(peer.snooze);
        merge_latest(&mut self.streak_reminded_at, peer.streak_reminder);
        merge_latest(&mut self.limit_reminded_at, peer.limit_reminder);
    }

    /// The first time from `from` on at which a reminder is due.
    fn find_due_from(&self, from: Tick, situation: &Situation, delivery: &ReminderDelivery) -> Option<Tick> {
        let last = delivery.last().map(|last| last.at);
        let allowed = |due: DueTime| {
            let spaced = last.map_or(from, |last| last + due.spacing.min(SPACING));
            skip_quiet_hours(due.at.max(from).max(spaced).max(self.snoozed_until.get()), situation)
        };
        let limit = find_limit_time(situation).filter(|_| !self.was_limit_reminded(situation));
        let stop = find_stop_time(situation).filter(|stop| last < Some(*stop));
        let for_today =
            [limit, stop].into_iter().flatten().filter_map(|at| allowed(DueTime { at, spacing: SPACING }));
        let for_today = for_today.filter(|due| *due < situation.get_day_start() + Span::DAY);

        let is_put_off = situation.streak_start.is_some() && delivery.is_put_off();
        let put_off = is_put_off.then_some(DueTime { at: from, spacing: Span::ZERO });
        let for_streak = [self.find_streak_due(situation), put_off].into_iter().flatten().filter_map(allowed);
        for_today.chain(for_streak).min()
    }

    /// The next threshold, or after the last one the next repeat.
    fn find_streak_due(&self, situation: &Situation) -> Option<DueTime> {
        let start = situation.streak_start.unwrap_or(situation.now.tick);
        let (reminded_at, mut previous) = (self.get_streak_reminder_time(situation), Span::ZERO);
        for threshold in situation.settings.thresholds.iter().copied().map(Span::minutes) {
            // A linked machine that gave this reminder may have put the start a little earlier.
            if reminded_at.is_none_or(|reminded| reminded + TOLERANCE < start + threshold) {
                return Some(DueTime { at: start + threshold, spacing: threshold - previous });
            }
            previous = threshold;
        }
        let repeat = Some(Span::minutes(situation.settings.repeat_minutes)).filter(|it| *it > Span::ZERO)?;
        Some(DueTime { at: reminded_at? + repeat, spacing: repeat })
    }

    /// A reminder that came well short of today's limit was about a lower one, or about another time zone's day.
    fn was_limit_reminded(&self, situation: &Situation) -> bool {
        let limit = Span::minutes(situation.settings.daily_limit_minutes.unwrap_or(0));
        self.limit_reminded_at >= situation.get_day_start()
            && situation.sum_work_until(self.limit_reminded_at) + SPACING >= limit
    }
}

/// When today's work reached the daily limit, or will if the user works on.
fn find_limit_time(situation: &Situation) -> Option<Tick> {
    let limit = Span::minutes(situation.settings.daily_limit_minutes?);
    Some(situation.now.tick + limit - situation.sum_work_today())
}

fn find_stop_time(situation: &Situation) -> Option<Tick> {
    let (now, day_starts_at) = (situation.now, situation.settings.day_starts_at);
    let into_day =
        situation.settings.stop_at?.seconds_since_midnight() - day_starts_at.seconds_since_midnight();
    Some(now.tick - now.wall.since_day_start(day_starts_at) + Span(into_day.rem_euclid(DAY)))
}

/// The first time from `from` on that is outside quiet hours. `None` if they fill the whole week.
fn skip_quiet_hours(from: Tick, situation: &Situation) -> Option<Tick> {
    let mut allowed = from;
    while let Some(quiet) = situation.now.to_wall(allowed).left_in(&situation.settings.quiet_hours) {
        allowed = allowed + quiet;
        if allowed - from >= Span(7 * DAY) {
            return None;
        }
    }
    Some(allowed)
}
