//! Setting break-time up in each client, taking it out again, and checking the set-up.

mod autostart;
pub mod checkup;
mod client_settings;
pub mod detection;
mod directory;
mod document;
mod hooks;
pub mod import;
mod manifest;
pub mod plan;
pub mod planner;
mod program;
mod purge;
mod shell;
mod statusline;
mod toml_text;
mod version;

pub type Result<T> = std::result::Result<T, crate::message::Message>;
