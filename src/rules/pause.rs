//! A pause is the time between two activities. This is the one table of when it is a break.

use super::time::{Interval, Span, Tick};
use crate::settings::Settings;

/// Hands rest while people read, so a shorter pause is a break only if the user asks for that.
pub const SHORTEST_BREAK: Span = Span::minutes(5);

/// A pause follows a reminder if it begins this soon after it.
pub const FOLLOWS_WITHIN: Span = Span::minutes(15);

/// A user whose last activity is this recent is still there. So a reminder may be shown, and they may leave
/// for their break without touching anything.
pub const PRESENCE_TIMEOUT: Span = Span::minutes(5);

/// With no desktop, a shorter pause must also be the streak's longest. Otherwise it is only the user's pace.
const CLEARLY_A_BREAK: Span = Span::minutes(10);

#[derive(Clone, Copy, Default)]
pub struct Pause {
    pub start: Tick,
    pub end: Tick,
    /// What counts towards a break. With no desktop, the time that the focused session was running counts half,
    /// since the user may have been watching it.
    pub length: Span,
    pub on_desktop: bool,
    /// A desktop saw all of it, or the user announced it. Otherwise it is only a time with no known activity.
    pub is_observed: bool,
    pub announced_at: Option<Tick>,
    /// When the reminder that it follows was first and last shown.
    pub reminded: Option<Interval>,
    /// The `length` of the longest pause that the streak has counted as work.
    pub longest_earlier: Span,
}

impl Pause {
    /// Whether a pause from `start` follows a reminder that was shown over this interval.
    pub fn follows_reminder(start: Tick, shown: Interval) -> bool {
        (shown.start - PRESENCE_TIMEOUT..=shown.end + FOLLOWS_WITHIN).contains(&start)
    }

    /// How long the user was away. A pause that was a break before it was announced counts from the announcement.
    pub fn get_time_away(&self) -> Span {
        self.end - self.announced_at.filter(|at| *at - self.start > PRESENCE_TIMEOUT).unwrap_or(self.start)
    }

    /// False if it is a break only by the time before it was announced, as when no streak was running then.
    pub fn is_taken_break(&self, settings: &Settings) -> bool {
        self.is_break(settings)
            && self.get_time_away() >= self.length.min(get_announced_break_length(settings))
    }

    pub fn is_break(&self, settings: &Settings) -> bool {
        self.length >= self.get_required_length(settings)
    }

    /// The `length` at which this pause is a break.
    pub fn get_required_length(&self, settings: &Settings) -> Span {
        let suggested = Span::minutes(settings.break_minutes);
        // Idle time from before the reminder or the announcement is no answer to it.
        let from = |at: Tick, length: Span| (at - self.start).max(Span::ZERO) + length;

        let (always, after_reminder) = if self.on_desktop {
            let halved = suggested.half().max(SHORTEST_BREAK.min(suggested));
            (get_desktop_break_length(settings), self.reminded.map(|shown| from(shown.start, halved)))
        } else {
            // Only a pause that begins right at a reminder is taken for the break that it suggested.
            let near_reminder = self.reminded.filter(|shown| self.start - shown.end <= PRESENCE_TIMEOUT);
            let unusual = CLEARLY_A_BREAK.min(self.longest_earlier + Span(1)).max(SHORTEST_BREAK);
            (Span::minutes(settings.idle_gap_minutes), near_reminder.map(|_| suggested.max(unusual)))
        };
        let after_announcement = self.announced_at.map(|at| from(at, get_announced_break_length(settings)));
        [after_reminder, after_announcement].into_iter().flatten().fold(always, Span::min)
    }
}

/// Any pause of this length is a break, if a desktop shows it.
pub fn get_desktop_break_length(settings: &Settings) -> Span {
    Span::minutes(settings.break_minutes.min(settings.idle_gap_minutes)).max(SHORTEST_BREAK)
}

/// An announced break restarts the count after this long, whatever length was announced.
pub fn get_announced_break_length(settings: &Settings) -> Span {
    Span::minutes(settings.break_minutes).half()
}
