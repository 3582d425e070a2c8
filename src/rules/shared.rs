//! Values that linked machines both hold, and how two copies of one are reconciled.

use serde::{Deserialize, Serialize};

use super::time::{Interval, Span, Tick};

/// Two machines agree on a time to within this, so a smaller difference is no news.
pub const TOLERANCE: Span = Span(5);

/// Holds times, which must be converted when it passes to a machine with another clock.
pub trait HasTicks {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick));

    fn shift_ticks(&mut self, offset: Span) {
        self.visit_ticks(&mut |tick| *tick = *tick + offset);
    }
}

impl HasTicks for Tick {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        visit(self);
    }
}

impl HasTicks for Interval {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        visit(&mut self.start);
        visit(&mut self.end);
    }
}

impl<T: HasTicks> HasTicks for Option<T> {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        self.iter_mut().for_each(|value| value.visit_ticks(visit));
    }
}

impl<T: HasTicks> HasTicks for Vec<T> {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        self.iter_mut().for_each(|value| value.visit_ticks(visit));
    }
}

/// `has_ticks!(Type: field, field)` names the fields that hold times.
macro_rules! has_ticks {
    ($type:ty: $($field:ident),*) => {
        impl $crate::rules::shared::HasTicks for $type {
            fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut $crate::rules::time::Tick)) {
                $($crate::rules::shared::HasTicks::visit_ticks(&mut self.$field, visit);)*
            }
        }
    };
}
pub(super) use has_ticks;

/// `tick` as a link carries it: `None` unless it is after `since`.
pub fn share_tick(tick: Tick, since: Tick) -> Option<Tick> {
    (tick > since).then_some(tick)
}

/// Moves `own` on to the peer's time if that is clearly later. Returns whether it did.
pub fn merge_latest(own: &mut Tick, peer: Option<Tick>) -> bool {
    peer.filter(|peer| *peer - *own > TOLERANCE).map(|peer| *own = peer).is_some()
}

/// A value that either machine can set. The later change wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Register<T> {
    #[serde(default)]
    changed_at: Tick,
    value: T,
}

impl<T: Copy + Ord + HasTicks> Register<T> {
    pub fn get(&self) -> T {
        self.value
    }

    /// A change outranks the one that it replaces, even within the same second.
    pub fn set(&mut self, value: T, now: Tick) {
        *self = Self { changed_at: now.max(self.changed_at + Span(1)), value };
    }

    /// Corrects the value without counting as a change.
    pub fn replace(&mut self, value: T) {
        self.value = value;
    }

    pub fn share(&self, since: Tick) -> Option<Self> {
        Some(*self).filter(|register| register.changed_at > since)
    }

    pub fn merge(&mut self, peer: Option<Self>) {
        let Some(peer) = peer.filter(|peer| peer > self) else { return };
        // Our own change can come back by another link, or over a new connection, a little later than it left.
        let (lead, mut echo) = (peer.changed_at - self.changed_at, *self);
        echo.shift_ticks(lead);
        if lead > TOLERANCE || echo != peer {
            *self = peer;
        }
    }
}

impl<T: HasTicks> HasTicks for Register<T> {
    fn visit_ticks(&mut self, visit: &mut dyn FnMut(&mut Tick)) {
        visit(&mut self.changed_at);
        self.value.visit_ticks(visit);
    }
}
