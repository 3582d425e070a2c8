//! The engine behind the `break-time` program. The command line is the public interface; these
//! modules are open only for the project's tests and may change in any release.
//!
//! Dependencies run one way: `commands`, `link`, `engine`, the edges, then `rules`, `settings` and `phrases`,
//! which use no clock, disk, environment or network.

pub mod commands;

pub mod link;

pub mod engine;

pub mod background;
pub mod calendar;
pub mod clients;
pub mod desktop;
pub mod sensor;
pub mod setup;
pub mod store;
pub mod suggestion;
pub mod wording;

pub mod language;
pub mod message;
pub mod phrases;
pub mod rules;
pub mod settings;
pub mod text;
