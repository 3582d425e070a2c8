//! The rules of counting and reminding: a pure function of state, event, time and settings.
//!
//! Each part owns its fields. `activity` says when the user was active, `pause` which pauses are breaks, and `streak`
//! keeps the work between two breaks. From the `situation` that these make, `schedule` and `microbreak` say what is
//! due, and `delivery` follows a reminder to the user. [`Timer`] holds the parts and passes facts between them.

mod activity;
mod announcement;
pub mod banner;
mod call;
pub mod days;
mod delivery;
pub mod event;
pub mod id;
pub mod microbreak;
pub mod occasion;
pub mod pause;
pub mod record;
pub mod reminding;
pub mod schedule;
mod sessions;
mod shared;
mod situation;
pub mod snapshot;
pub mod status;
pub mod step;
pub mod streak;
pub mod time;
mod timeline;
pub mod timer;
mod wakeups;

pub use timer::Timer;
