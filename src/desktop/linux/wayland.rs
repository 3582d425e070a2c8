//! The idle time of a Wayland compositor with `ext-idle-notify`: KDE, sway, Hyprland and others.
//!
//! The compositor cannot be asked for it. It tells a client that stays connected when input pauses and
//! resumes. Those events carry no time, so a thread receives them as they come.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::net::SocketAddrUnix;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_callback::WlCallback, wl_registry::WlRegistry, wl_seat::WlSeat};
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{
    Event, ExtIdleNotificationV1,
};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;

use super::Idle;
use super::socket::{self, Session, TIMEOUT};

/// The compositor reports a pause of this length.
const PAUSE: Duration = Duration::from_secs(2);

/// In version 1, a program that keeps the screen on, such as a video player, looks like input with no pause.
/// People pause, so this much of it is not trusted.
const MAX_UNBROKEN_INPUT: Duration = Duration::from_secs(60);

pub struct Compositor {
    socket: UnixStream,
    connection: Connection,
    queue: QueueHandle<Listener>,
}

struct Listener {
    input: Input,
    is_version_1: bool,
}

#[derive(Clone, Copy)]
enum Input {
    /// Nothing has been reported since connecting, at this time.
    Connected(Instant),
    /// There has been none since connecting.
    NoneYet,
    UnbrokenSince(Instant),
    Last(Instant),
}

impl Compositor {
    pub fn connect(path: &Path) -> Result<Self> {
        let socket = socket::connect(&SocketAddrUnix::new(path)?)?;
        let connection = Connection::from_socket(socket.try_clone()?)?;
        let (globals, mut events) =
            Session::open(socket.try_clone()?, TIMEOUT, |_| Ok(registry_queue_init(&connection)?))?.client;

        let (queue, unsupported) = (events.handle(), |_| io::Error::from(ErrorKind::Unsupported));
        let seat: WlSeat = globals.bind(&queue, 1..=1, ()).map_err(unsupported)?;
        let notifier: ExtIdleNotifierV1 = globals.bind(&queue, 1..=2, ()).map_err(unsupported)?;
        let mut listener =
            Listener { input: Input::Connected(Instant::now()), is_version_1: notifier.version() == 1 };
        if listener.is_version_1 {
            notifier.get_idle_notification(PAUSE.as_millis() as u32, &seat, &queue, ());
        } else {
            notifier.get_input_idle_notification(PAUSE.as_millis() as u32, &seat, &queue, ());
        }
        thread::spawn(move || while events.blocking_dispatch(&mut listener).is_ok() {});
        Ok(Self { socket, connection, queue })
    }

    /// A hung compositor reports no pause either, so the listener answers only when the compositor has.
    pub fn idle(&self) -> Idle {
        let (sender, answer) = mpsc::channel();
        self.connection.display().sync(&self.queue, sender);
        self.connection.flush()?;
        Ok(answer.recv_timeout(TIMEOUT).map_err(|_| io::Error::from(ErrorKind::TimedOut))?)
    }
}

/// Ends the listener's thread.
impl Drop for Compositor {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

type Answer = Sender<Option<Duration>>;

impl Dispatch<WlCallback, Answer> for Listener {
    fn event(
        state: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        answer: &Answer,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let _ = answer.send(match state.input {
            Input::NoneYet => None,
            Input::Connected(since) if since.elapsed() < 2 * PAUSE => None,
            Input::Connected(since) | Input::UnbrokenSince(since) => {
                (!state.is_version_1 || since.elapsed() < MAX_UNBROKEN_INPUT).then_some(Duration::ZERO)
            }
            Input::Last(input) => Some(input.elapsed()),
        });
    }
}

impl Dispatch<ExtIdleNotificationV1, ()> for Listener {
    fn event(
        state: &mut Self,
        _: &ExtIdleNotificationV1,
        event: Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        state.input = match (event, state.input) {
            // The first pause is counted from connecting, which was no input.
            (Event::Idled, Input::Connected(since)) if since.elapsed() < 2 * PAUSE => Input::NoneYet,
            (Event::Idled, _) => Input::Last(Instant::now() - PAUSE),
            _ => Input::UnbrokenSince(Instant::now()),
        };
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Listener {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Listener: ignore WlSeat);
delegate_noop!(Listener: ExtIdleNotifierV1);
