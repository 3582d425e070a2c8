//! The program as people and clients call it, always in a scratch home.

mod banner;
mod breaks;
mod catalogue;
mod chat;
mod config;
mod data_folder;
mod day;
mod doctor;
mod drop_in_clients;
#[cfg(unix)]
mod event_command;
mod hook;
mod install;
#[cfg(unix)]
mod link;
mod migrate;
mod model;
mod origin;
mod status_line;
mod storage;
mod suggestions;
mod support;
mod upgrade;
mod watcher;
mod weather;
mod wording;
