//! The second, short timer, for the eyes and hands. It follows the streak and never changes it.

use serde::{Deserialize, Serialize};

use super::shared::{has_ticks, merge_latest, share_tick};
use super::situation::Situation;
use super::time::{Span, Tick};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MicrobreakTimer {
    given_at: Tick,
    skipped_at: Tick,
    /// When the countdown of the last one that a prompt showed ends.
    countdown_end: Tick,
    count: u32,
}

/// The part of [`MicrobreakTimer`] that a link carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedMicrobreaks {
    given: Option<Tick>,
    skipped: Option<Tick>,
}

has_ticks!(SharedMicrobreaks: given, skipped);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Microbreak {
    /// How many came before it. This rotates the wording.
    pub number: u32,
}

impl MicrobreakTimer {
    /// When the next one is due, counting from now if no streak is live. `None` if they are switched off.
    pub fn find_next_due(&self, situation: &Situation) -> Option<Tick> {
        let interval = Span::minutes(situation.settings.microbreak_minutes?);
        let now = situation.now.tick;
        Some(
            situation
                .streak_start
                .map_or(now, |start| start.max(self.given_at.max(self.skipped_at).min(now)))
                + interval,
        )
    }

    pub fn skip(&mut self, now: Tick) {
        self.skipped_at = now;
    }

    pub fn give(&mut self, countdown: Span, now: Tick) -> Microbreak {
        let microbreak = Microbreak { number: self.count };
        (self.given_at, self.countdown_end, self.count) = (now, now + countdown, self.count.wrapping_add(1));
        microbreak
    }

    /// The micro-break that is counting down, and the time that is left of it.
    pub fn get_countdown(&self, now: Tick) -> Option<(Microbreak, Span)> {
        let microbreak = Microbreak { number: self.count.wrapping_sub(1) };
        (self.given_at..self.countdown_end).contains(&now).then_some((microbreak, self.countdown_end - now))
    }

    pub fn share(&self, since: Tick) -> SharedMicrobreaks {
        SharedMicrobreaks {
            given: share_tick(self.given_at, since),
            skipped: share_tick(self.skipped_at, since),
        }
    }

    /// Returns whether the other machine has just given one.
    pub fn merge(&mut self, peer: SharedMicrobreaks, now: Tick) -> bool {
        merge_latest(&mut self.skipped_at, peer.skipped);
        merge_latest(&mut self.given_at, peer.given) && now - self.given_at <= Span::minutes(1)
    }
}
