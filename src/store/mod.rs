//! Everything that break-time keeps on disk, in `~/.break-time`.

pub mod config;
pub mod files;
pub mod history;
pub mod home;
pub mod links;
pub mod log;
mod migrate;
pub mod ownership;
pub mod state;
pub mod writing;
