//! Pi, whose events come through our extension.

mod setup;

use super::{Client, plugin, terminal};

pub static CLIENT: Client = Client {
    id: "pi",
    name: "Pi",
    programs: &["pi"],
    default_directory: ".pi/agent",
    folder_variable: ("PI_CODING_AGENT_DIR", None),
    has_slash_commands: true,
    can_notify: false,
    is_calling: |payload| payload.is(plugin::CLIENT_FIELD, CLIENT.id),
    read: plugin::read,
    highlight: terminal::highlighted,
    write: plugin::write,
    registration: setup::REGISTRATION,
};
