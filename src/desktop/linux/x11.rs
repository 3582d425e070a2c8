//! X11's idle time.
//!
//! A video player resets the server's idle counters every few seconds to keep the screen on. So the counter
//! is used only if XInput has reported real input since it was last used.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::net::SocketAddrUnix;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::screensaver;
use x11rb::protocol::xinput::{self, Device, EventMask, XIEventMask};
use x11rb::rust_connection::{DefaultStream, PollMode, RustConnection, Stream};

use super::socket::{self, Session, TIMEOUT};

pub struct Display {
    pub number: u16,
    socket: PathBuf,
    session: Option<Session<RustConnection>>,
    /// The last input, and a thread that ends at the next one.
    last_input: Option<(Instant, JoinHandle<()>)>,
}

impl Display {
    pub fn new(socket: PathBuf, number: u16) -> Self {
        Self { number, socket, session: None, last_input: None }
    }

    pub fn idle(&mut self) -> Result<Duration> {
        let open = || connect(&self.socket, self.number);
        // Read every time, because a hung server reports no input either.
        let idle = Session::exchange_cached(&mut self.session, open, read_idle_counter)?;
        if let Some((input, _)) = self.last_input.as_ref().filter(|(_, next)| !next.is_finished()) {
            return Ok(input.elapsed());
        }
        self.last_input = Instant::now().checked_sub(idle).zip(open().and_then(wait_for_input).ok());
        Ok(idle)
    }
}

/// `x11rb::connect` has no timeout, and tries TCP if the socket at `path` is missing.
fn connect(path: &Path, display_number: u16) -> Result<Session<RustConnection>> {
    let socket = socket::connect(&SocketAddrUnix::new(path)?)
        .or_else(|_| socket::connect(&SocketAddrUnix::new_abstract_name(path.as_os_str().as_bytes())?))?;
    Session::open(socket, TIMEOUT, |socket| {
        let (stream, (family, host)) = DefaultStream::from_unix_stream(socket)?;
        let cookie = x11rb_protocol::xauth::get_auth(family, &host, display_number);
        let (scheme, secret) = cookie.ok().flatten().unwrap_or_default();
        Ok(RustConnection::connect_to_stream_with_auth_info(stream, 0, scheme, secret)?)
    })
}

fn read_idle_counter(server: &mut RustConnection) -> Result<Duration> {
    // Every client is told when the keyboard layout changes, and those events would accumulate.
    while server.poll_for_raw_event()?.is_some() {}
    let extension = server.extension_information(screensaver::X11_EXTENSION_NAME)?;
    ensure!(extension.is_some(), io::Error::from(ErrorKind::Unsupported));
    let info = screensaver::query_info(server, server.setup().roots[0].root)?.reply()?;
    Ok(Duration::from_millis(info.ms_since_user_input.into()))
}

/// The thread closes the connection as soon as an event arrives, and never reads it. So no key is seen.
fn wait_for_input(mut session: Session<RustConnection>) -> Result<JoinHandle<()>> {
    let keys_and_mouse = XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_BUTTON_PRESS | XIEventMask::RAW_MOTION;
    let touch = XIEventMask::RAW_TOUCH_BEGIN | XIEventMask::RAW_TOUCH_UPDATE | XIEventMask::RAW_TOUCH_END;
    let events = EventMask { deviceid: Device::ALL_MASTER.into(), mask: vec![keys_and_mouse | touch] };
    session.exchange(|server| {
        // From version 2.1, raw events arrive even while a menu or a game has grabbed the device.
        xinput::xi_query_version(server, 2, 2)?.reply()?;
        xinput::xi_select_events(server, server.setup().roots[0].root, &[events])?;
        Ok(server.flush()?)
    })?;
    let server = session.client;
    Ok(thread::spawn(move || drop(server.stream().poll(PollMode::Readable))))
}
