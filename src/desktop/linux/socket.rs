//! Connections on local sockets, with one timeout for each whole exchange. No desktop is reached over the network.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use crate::desktop::get_error_kind;

pub const TIMEOUT: Duration = Duration::from_secs(2);

/// Fails at once if a hung server's queue is full, where `UnixStream::connect` would wait.
pub fn connect(address: &SocketAddrUnix) -> io::Result<UnixStream> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = UnixStream::from(net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?);
    net::connect(&socket, address)?;
    socket.set_nonblocking(false)?;
    Ok(socket)
}

/// A protocol's client, and the watchdog of its socket.
pub struct Session<Client> {
    pub client: Client,
    watchdog: Watchdog,
}

impl<Client> Session<Client> {
    pub fn open(
        socket: UnixStream,
        timeout: Duration,
        handshake: impl FnOnce(UnixStream) -> Result<Client>,
    ) -> Result<Self> {
        let watchdog = Watchdog::start(socket.try_clone()?, timeout)?;
        Ok(Self { client: watchdog.guard(|| handshake(socket))?, watchdog })
    }

    pub fn exchange<T>(&mut self, request: impl FnOnce(&mut Client) -> Result<T>) -> Result<T> {
        self.watchdog.guard(|| request(&mut self.client))
    }

    /// Uses the session in `cache`, because connecting costs far more than a request. A session that fails is
    /// dropped. Unless it timed out, the server may have restarted, so `request` is retried on a new one.
    pub fn exchange_cached<T>(
        cache: &mut Option<Self>,
        open: impl FnOnce() -> Result<Self>,
        request: impl Fn(&mut Client) -> Result<T>,
    ) -> Result<T> {
        let reply = match cache.as_mut().map(|session| session.exchange(&request)) {
            Some(Ok(reply)) => Ok(reply),
            Some(Err(error)) if get_error_kind(&error) == ErrorKind::TimedOut => Err(error),
            _ => open().and_then(|session| cache.insert(session).exchange(&request)),
        };
        reply.inspect_err(|_| *cache = None)
    }
}

/// A thread that shuts a socket down when an exchange exceeds `timeout`. That ends a wait in any library,
/// whether the server is silent, slow or never stops sending.
struct Watchdog {
    /// Gets one message when an exchange starts, and one when it ends.
    sender: Sender<()>,
    timeout: Duration,
}

impl Watchdog {
    fn start(socket: UnixStream, timeout: Duration) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            if receiver.iter().any(|()| receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout)) {
                let _ = socket.shutdown(Shutdown::Both);
            }
        })?;
        Ok(Self { sender, timeout })
    }

    fn guard<T>(&self, exchange: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        self.sender.send(())?;
        let reply = exchange();
        ensure!(started.elapsed() < self.timeout, io::Error::from(ErrorKind::TimedOut));
        self.sender.send(())?;
        reply
    }
}
