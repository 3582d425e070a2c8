//! D-Bus: connecting and calling, GNOME's idle time, and whether the screen is locked.

use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::net::SocketAddrUnix;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::connection::Builder;
use zbus::wire::{OwnedVariant, Type};
use zbus::{Address, Connection, block_on};

use super::socket::{self, Session, TIMEOUT};
use crate::store::home::variable;

pub type Bus = Session<Connection>;

pub struct Interface {
    pub service: &'static str,
    pub object: &'static str,
    pub name: &'static str,
}

const IDLE_MONITOR: Interface = Interface {
    service: "org.gnome.Mutter.IdleMonitor",
    object: "/org/gnome/Mutter/IdleMonitor/Core",
    name: "org.gnome.Mutter.IdleMonitor",
};

/// `auto` is the caller's session or, if it is in none, the user's graphical one.
const SESSION_PROPERTIES: Interface = Interface {
    service: "org.freedesktop.login1",
    object: "/org/freedesktop/login1/session/auto",
    name: "org.freedesktop.DBus.Properties",
};

/// GNOME does not offer `ext-idle-notify`.
pub fn read_gnome_idle(cache: &mut Option<Bus>) -> Result<Duration> {
    let open = || connect(session_address()?, TIMEOUT);
    Bus::exchange_cached(cache, open, |bus| IDLE_MONITOR.call(bus, "GetIdletime", ()))
        .map(Duration::from_millis)
}

pub fn is_locked(cache: &mut Option<Bus>) -> Result<bool> {
    let property = ("org.freedesktop.login1.Session", "LockedHint");
    let request = |bus: &mut Connection| match SESSION_PROPERTIES.call::<OwnedVariant>(bus, "Get", property) {
        // There is no logind or no session. The connection works, so it stays in `cache`.
        Err(error) if matches!(error.downcast_ref(), Some(zbus::Error::MethodError(..))) => Ok(Err(error)),
        reply => reply.map(Ok),
    };
    Ok(Bus::exchange_cached(cache, || connect(Address::system()?, TIMEOUT), request)??.try_into()?)
}

/// With neither variable zbus would guess, and could find the bus of another login.
pub fn session_address() -> Result<Address> {
    variable("DBUS_SESSION_BUS_ADDRESS")
        .or(variable("XDG_RUNTIME_DIR"))
        .context("there is no session bus")?;
    Ok(Address::session()?)
}

pub fn connect(address: Address, timeout: Duration) -> Result<Bus> {
    let Transport::Unix(unix) = address.transport() else { bail!("the bus is not on a local socket") };
    let address = match unix.path() {
        UnixSocket::File(path) => SocketAddrUnix::new(path)?,
        UnixSocket::Abstract(name) => SocketAddrUnix::new_abstract_name(name.as_bytes())?,
        _ => bail!("the address is one that only a server can use"),
    };
    Bus::open(socket::connect(&address)?, timeout, |socket| {
        Ok(block_on(Builder::unix_stream(socket).build())?)
    })
}

impl Interface {
    pub fn call<T: DeserializeOwned + Type>(
        &self,
        bus: &Connection,
        method: &str,
        arguments: impl Serialize + Type,
    ) -> Result<T> {
        let reply =
            block_on(bus.call_method(Some(self.service), self.object, Some(self.name), method, &arguments))?;
        Ok(reply.body().deserialize()?)
    }
}
