//! Notifications, through the service that every Linux desktop has on its session bus.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use zbus::wire::Variant;

use super::bus::{self, Interface};
use super::socket::TIMEOUT;
use crate::desktop::TITLE;
use crate::text::escape_xml;

const BUS: Interface = Interface {
    service: "org.freedesktop.DBus",
    object: "/org/freedesktop/DBus",
    name: "org.freedesktop.DBus",
};

const NOTIFICATIONS: Interface = Interface {
    service: "org.freedesktop.Notifications",
    object: "/org/freedesktop/Notifications",
    name: "org.freedesktop.Notifications",
};

/// The bus may have to start the service first.
const SEND_TIMEOUT: Duration = Duration::from_secs(5);

/// Whether one is running, or the bus would start one. Asking starts none.
pub fn has_service() -> Result<bool> {
    bus::connect(bus::session_address()?, TIMEOUT)?.exchange(|bus| {
        let can_start: Vec<String> = BUS.call(bus, "ListActivatableNames", ())?;
        Ok(can_start.iter().any(|name| name == NOTIFICATIONS.service)
            || BUS.call(bus, "NameHasOwner", NOTIFICATIONS.service)?)
    })
}

pub fn send(text: &str) -> Result<()> {
    const REPLACES_NONE: u32 = 0;
    const DEFAULT_TIME: i32 = -1;

    bus::connect(bus::session_address()?, SEND_TIMEOUT)?.exchange(|bus| {
        let capabilities: Vec<String> = NOTIFICATIONS.call(bus, "GetCapabilities", ())?;
        let has_markup = capabilities.iter().any(|capability| capability == "body-markup");
        let body = if has_markup { escape_xml(text) } else { text.to_owned() };
        let (icon, actions, hints) = ("", Vec::<&str>::new(), HashMap::<&str, Variant>::new());
        let arguments = (TITLE, REPLACES_NONE, icon, TITLE, body, actions, hints, DEFAULT_TIME);
        NOTIFICATIONS.call::<u32>(bus, "Notify", arguments).map(drop)
    })
}
