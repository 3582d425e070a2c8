//! Which clients are on this machine, and which of them break-time is set up in.

use super::client_settings;
use super::directory::InstallDirectory;
use crate::clients::registration::{OtherProgram, Plugin};
use crate::clients::{self, Client};
use crate::message::{Message, message};

pub fn find_clients() -> Vec<&'static Client> {
    let is_present = |client: &&Client| {
        let is_other_programs = find_other_program(client).is_some_and(|other| other.is_alone);
        client.config_dir().is_ok_and(|dir| dir.is_dir()) && !is_other_programs
            || client.find_program().is_some()
    };
    clients::ALL.into_iter().filter(is_present).collect()
}

/// Includes a plugin, and a partial install.
pub fn find_set_up_clients() -> Vec<&'static Client> {
    // A directory that several clients load does not show which of them it was installed for.
    let is_exclusive = |it: InstallDirectory| it.manifest.is_installed && it.list_clients().len() == 1;
    Vec::from_iter(clients::ALL.into_iter().filter(|client| {
        is_registered(client)
            || find_plugin(client).is_some()
            || InstallDirectory::of(client).is_ok_and(is_exclusive)
    }))
}

/// Whether `install` or the user has registered our hooks in this client. A plugin is not counted.
pub fn is_registered(client: &Client) -> bool {
    let hooks_file = client.registration.hooks_file.zip(client.config_dir().ok());
    hooks_file.is_some_and(|(name, dir)| dir.join(name).exists())
        || client_settings::list_paths(client).iter().any(|path| client_settings::calls_us(path))
}

pub fn find_plugin(client: &Client) -> Option<Plugin> {
    (client.registration.plugin)(&client.config_dir().ok()?)
}

/// One line for each program that uses a client's directory but does not run our hooks.
pub fn list_unsupported_programs() -> impl Iterator<Item = Message> {
    clients::ALL.into_iter().filter_map(find_other_program).map(|it| message!("unsupported", name = it.name))
}

fn find_other_program(client: &Client) -> Option<OtherProgram> {
    (client.registration.other_program)(&client.config_dir().ok()?)
}
