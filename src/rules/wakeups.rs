//! The prompts that a session has scheduled for itself. When one fires, it looks just like a typed prompt.

use serde::{Deserialize, Serialize};

use super::event::Wakeup;
use super::id::{Id, Salt};
use super::time::{Moment, Span};

/// No client allows more.
const MAX_WAKEUPS: usize = 50;

/// How far from its announced time a wake-up fires in an idle session.
const SLACK: Span = Span(5);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wakeups(Vec<StoredWakeup>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredWakeup {
    text: Option<Id>,
    /// Unix seconds, since the client goes by the wall clock.
    at: Option<i64>,
    recurring: bool,
}

impl Wakeups {
    /// Every Stop announces the whole schedule again, so the soonest are enough.
    pub fn soonest(wakeups: &[Wakeup], salt: Salt) -> Self {
        let mut all = Vec::from_iter(wakeups.iter().map(|wakeup| StoredWakeup::of(wakeup, salt)));
        all.sort_by_key(|wakeup| wakeup.at);
        all.truncate(MAX_WAKEUPS);
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is still to come, or was due within the last day.
    pub fn are_expected(&self, now: Moment) -> bool {
        self.0.iter().filter_map(|wakeup| wakeup.at).any(|at| now.since(at) <= Span::DAY)
    }

    pub fn add(&mut self, wakeup: &Wakeup, salt: Salt) {
        let new = StoredWakeup::of(wakeup, salt);
        if self.0.iter().all(|known| known.text != new.text) && self.0.len() < MAX_WAKEUPS {
            self.0.push(new);
        }
    }

    /// Whether this prompt is one of them. One that does not recur is then used up.
    pub fn fire(&mut self, prompt: Id, now: Moment) -> bool {
        let Some(index) = self.0.iter().position(|wakeup| wakeup.matches(prompt, now)) else { return false };
        if !self.0[index].recurring {
            self.0.remove(index);
        }
        true
    }
}

impl StoredWakeup {
    fn of(wakeup: &Wakeup, salt: Salt) -> Self {
        let text = wakeup.opening.as_deref().map(|text| salt.id(&[text]));
        Self { text, at: wakeup.fires_at, recurring: wakeup.recurring }
    }

    fn matches(&self, prompt: Id, now: Moment) -> bool {
        let late = self.at.map(|at| now.since(at));
        let not_early = late.is_none_or(|late| late + SLACK >= Span::ZERO);
        match self.text {
            // A busy or sleeping session fires late, so known text has no latest time.
            Some(text) => text == prompt && not_early,
            None => not_early && late.is_some_and(|late| late <= SLACK),
        }
    }
}
