//! The timer as `status` and the status line show it.

use super::time::Span;
use super::timer::{Countdown, Timer};
use crate::settings::Settings;

/// Times here are Unix seconds.
#[derive(Debug, PartialEq)]
pub struct Status {
    pub since: Option<i64>,
    pub worked_minutes: i64,
    pub today_minutes: i64,
    pub long_pause: Option<PauseStatus>,
    pub break_left_minutes: Option<i64>,
    /// A break with no end has been announced, and the user has left.
    pub is_on_open_break: bool,
    /// No desktop is observing the streak, so its length is a guess from the prompts.
    pub is_estimate: bool,
    /// The streak has had no agent activity, so it is neither reminded nor recorded.
    pub is_out_of_scope: bool,
    pub in_call: bool,
    pub next_reminder_at: Option<i64>,
    pub next_reminder_in_minutes: Option<i64>,
    pub next_microbreak_in_minutes: Option<i64>,
    pub snoozed_minutes: i64,
    pub snoozed_until: Option<i64>,
    pub quiet_hours: bool,
    /// A break has been suggested in this streak, and not taken.
    pub reminded: bool,
}

/// The last pause of `break_minutes` or more that was counted as work.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct PauseStatus {
    pub minutes: i64,
    pub end: i64,
    /// A desktop measured it. Otherwise it is work on a guess.
    pub seen: bool,
}

impl Timer {
    pub fn get_status(&self, settings: &Settings) -> Status {
        let situation = self.get_situation(settings);
        let (now, countdown) = (situation.now, self.get_countdown(&situation));
        let is_out_of_scope = situation.streak_start.is_some() && situation.scope_start.is_none();
        let next = self.schedule.find_next_due(&situation, &self.delivery).filter(|_| !is_out_of_scope);
        let snooze_end = self.schedule.get_snooze_end(now.tick);
        let (to_unix, minutes_until) = (|at| now.to_wall(at).unix, |at| Span::minutes_left(at - now.tick));
        Status {
            since: situation.streak_start.map(to_unix),
            worked_minutes: situation.get_streak_length().whole_minutes(),
            today_minutes: situation.sum_work_today().whole_minutes(),
            long_pause: situation.long_pause.map(|pause| PauseStatus {
                minutes: pause.length.whole_minutes(),
                end: to_unix(pause.end),
                seen: pause.on_desktop,
            }),
            break_left_minutes: countdown.and_then(Countdown::get_time_left).map(Span::minutes_left),
            is_on_open_break: countdown == Some(Countdown::Open),
            is_estimate: self.breaks.streak().is_some() && !situation.pause.on_desktop,
            is_out_of_scope,
            in_call: self.is_in_call(),
            next_reminder_at: next.map(to_unix),
            next_reminder_in_minutes: next.map(minutes_until),
            next_microbreak_in_minutes: self.microbreaks.find_next_due(&situation).map(minutes_until),
            snoozed_minutes: snooze_end.map_or(0, minutes_until),
            snoozed_until: snooze_end.map(to_unix),
            reminded: self.schedule.get_streak_reminder_time(&situation).is_some(),
            quiet_hours: situation.is_quiet_hour(),
        }
    }
}
