//! Calls. A call is a process that has both recorded and played sound for two minutes.

use serde::{Deserialize, Serialize};

use super::time::{Span, Tick};

/// A call starts after this much use, and ends after this long without.
pub const CALL_DEBOUNCE: Span = Span::minutes(2);

/// Some tools hold the microphone all day, so one use counts for no longer than this.
const MAX_CALL_LENGTH: Span = Span::minutes(150);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallDetector {
    /// The last reading. `None` if there has been none since the watcher started.
    process_count: Option<u32>,
    call: Option<Call>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Call {
    start: Tick,
    last_seen: Tick,
    /// The count before it began. It lasts while the count is higher.
    baseline_count: u32,
}

impl Call {
    fn is_confirmed(&self) -> bool {
        self.last_seen - self.start >= CALL_DEBOUNCE
    }
}

impl CallDetector {
    /// Returns whether this reading shows a confirmed call.
    pub fn read(&mut self, count: u32, now: Tick) -> bool {
        self.call.take_if(|call| {
            let has_stopped = count <= call.baseline_count
                && (!call.is_confirmed() || now - call.last_seen >= CALL_DEBOUNCE);
            has_stopped || now - call.start > MAX_CALL_LENGTH
        });
        let previous_count = self.process_count.replace(count).filter(|previous| count > *previous);
        let new_call =
            previous_count.map(|baseline_count| Call { start: now, last_seen: now, baseline_count });
        self.call = self.call.or(new_call);
        let Some(call) = self.call.as_mut().filter(|call| count > call.baseline_count) else { return false };
        call.last_seen = now;
        call.is_confirmed()
    }

    /// Whether a call, or what may become one, has been seen just now.
    pub fn is_active(&self, now: Tick) -> bool {
        self.call.is_some_and(|call| now - call.last_seen < CALL_DEBOUNCE)
    }

    /// The start of a use that will be backdated if it goes on.
    pub fn get_unconfirmed_start(&self, now: Tick) -> Option<Tick> {
        self.call.filter(|call| !call.is_confirmed() && self.is_active(now)).map(|call| call.start)
    }
}
