//! One machine's recent streaks and pauses, and the merge of two such timelines into one.
//!
//! The user was active whenever either machine saw them. So the pauses of the merged timeline are the times that are
//! a pause on both, and what remains is to say which of those are breaks.

use serde::{Deserialize, Serialize};

use super::shared::{HasTicks, TOLERANCE, has_ticks};
use super::time::{Interval, Span, Tick};

/// The input that ends a break is confirmed up to this late, so activity this far inside one is only the user's return.
const BREAK_MARGIN: Span = Span::minutes(2);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Timeline {
    /// The streaks that have ended and are in scope, oldest first.
    pub ended: Vec<Interval>,
    /// The start of the streak that has not ended.
    pub start: Option<Tick>,
    pub is_in_scope: bool,
    /// The long pauses that this streak has counted as work.
    pub pauses: Vec<Interval>,
    pub last_activity: Option<Tick>,
    /// The last time that the user restarted the count.
    pub reset: Option<Tick>,
}

has_ticks!(Timeline: ended, start, pauses, last_activity, reset);

/// What one machine has decided about a pause.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Work,
    /// It is still going on, and is no break yet.
    Open,
    Break,
}

impl Timeline {
    /// `min_break` is the length at which any observed pause is a break. In the result, `ended` may hold streaks
    /// that are out of scope.
    pub fn merge(&self, peer: &Self, min_break: Span, now: Tick) -> Self {
        let peer = self.align(peer);
        let (own_pauses, peer_pauses) = (self.list_pauses(now), peer.list_pauses(now));
        let mut merged = Self {
            last_activity: self.last_activity.max(peer.last_activity),
            reset: self.reset.max(peer.reset),
            ..Self::default()
        };
        for (own, other) in
            own_pauses.iter().flat_map(|own| peer_pauses.iter().map(move |other| (own, other)))
        {
            let pause = own.0.intersect(other.0);
            if pause.length() <= Span::ZERO {
                continue;
            }
            // A break stands if the other machine saw nothing in it. What is left of one must be long enough.
            let stands = |(whole, verdict): &(Interval, Verdict)| {
                *verdict == Verdict::Break
                    && whole.length() - pause.length() <= BREAK_MARGIN.min(pause.length().half())
            };
            let verdicts = [own.1, other.1];
            let is_left_over = verdicts.contains(&Verdict::Break) && !verdicts.contains(&Verdict::Work);
            if stands(own) || stands(other) || is_left_over && pause.length() >= min_break {
                merged.end_streak(pause.start);
                merged.start = Some(pause.end).filter(|end| *end <= now);
            } else if pause.end <= now {
                merged.pauses.push(pause);
            }
        }
        if let Some(reset) = merged.reset.filter(|reset| merged.start.is_some_and(|start| start < *reset)) {
            let later_pauses = Vec::from_iter(merged.pauses.extract_if(.., |pause| pause.start >= reset));
            merged.end_streak(reset);
            merged.start = Some(reset).filter(|reset| merged.last_activity > Some(*reset));
            merged.pauses = later_pauses;
        }
        merged
    }

    /// Whether a streak that is in scope here is part of `streak`.
    pub fn has_scope_in(&self, streak: Interval) -> bool {
        let latest = self.get_latest_streak().filter(|_| self.is_in_scope);
        self.ended.iter().chain(&latest).any(|own| own.intersect(streak).length() >= Span::ZERO)
    }

    /// Whether its times are in the order that the rules produce.
    pub fn is_ordered(&self) -> bool {
        let pauses = self.pauses.iter().flat_map(|pause| [pause.start, pause.end]);
        let is_complete = self.start.map_or(self.pauses.is_empty(), |_| self.last_activity.is_some());
        is_complete
            && self.start.into_iter().chain(pauses).chain(self.last_activity).is_sorted()
            && self.ended.iter().all(|streak| streak.start <= streak.end)
    }

    /// After a streak that was out of scope, its last activity is all that is kept of it.
    fn get_latest_streak(&self) -> Option<Interval> {
        self.last_activity.map(|end| Interval { start: self.start.unwrap_or(end), end })
    }

    fn end_streak(&mut self, end: Tick) {
        self.ended.extend(self.start.take().map(|start| Interval { start, end }));
        self.pauses.clear();
    }

    /// The peer's timeline with our own time wherever the two nearly agree, so that no exchange moves a time.
    fn align(&self, peer: &Self) -> Self {
        let (mut own_ticks, mut peer) = (Vec::new(), peer.clone());
        self.clone().visit_ticks(&mut |tick| own_ticks.push(*tick));
        peer.visit_ticks(&mut |tick| {
            let distance = |own: &Tick| own.abs_diff(*tick);
            let nearest = own_ticks.iter().copied().min_by_key(distance);
            *tick = nearest.filter(|own| distance(own) <= TOLERANCE).unwrap_or(*tick);
        });
        peer
    }

    /// All the time in which this machine saw no activity, in order. The last pause ends after `now`.
    fn list_pauses(&self, now: Tick) -> Vec<(Interval, Verdict)> {
        let mut streaks = Vec::from_iter(self.ended.iter().copied().chain(self.get_latest_streak()));
        streaks.sort_unstable();
        let (mut pauses, mut start) = (Vec::new(), Tick::ZERO);
        for streak in streaks {
            pauses.push((Interval { start, end: streak.start }, Verdict::Break));
            start = start.max(streak.end);
        }
        pauses.extend(self.pauses.iter().map(|pause| (*pause, Verdict::Work)));
        let verdict = if self.start.is_some() { Verdict::Open } else { Verdict::Break };
        pauses.push((Interval { start, end: now + Span(1) }, verdict));
        pauses
    }
}
