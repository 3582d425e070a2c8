//! OpenCode 2, whose events come through our plugin.

mod setup;

use super::{Client, plugin, terminal};

pub static CLIENT: Client = Client {
    id: "opencode",
    name: "OpenCode",
    // Version 2 installs both names, and version 1 may still have the second.
    programs: &["opencode2", "opencode"],
    default_directory: ".config/opencode",
    folder_variable: ("OPENCODE_CONFIG_DIR", None),
    has_slash_commands: true,
    can_notify: false,
    is_calling: |payload| payload.is(plugin::CLIENT_FIELD, CLIENT.id),
    read: plugin::read,
    highlight: terminal::highlighted,
    write: plugin::write,
    registration: setup::REGISTRATION,
};
