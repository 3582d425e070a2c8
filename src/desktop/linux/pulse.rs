//! Counts the processes that both record and play, by asking PulseAudio, or PipeWire in its place.

use std::collections::BTreeSet;
use std::fs;
use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pulseaudio::protocol::{
    self, AuthParams, AuthReply, ClientInfo, Command, CommandReply, MAX_VERSION, Prop, Props,
    SetClientNameReply, SinkInputInfoList, SourceInfoList, SourceOutputInfoList,
};
use rustix::net::SocketAddrUnix;

use super::socket::{self, Session, TIMEOUT};
use crate::store::home::variable;

pub struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

/// A browser records and plays through separate clients, so streams are matched by process.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum StreamOwner {
    /// Each sandbox numbers its own processes, so two Flatpak programs often have the same `id`.
    Process { id: Vec<u8>, binary: Option<Vec<u8>> },
    /// The index of a client that reports no process id.
    Client(u32),
}

impl Server {
    pub fn connect() -> Result<Session<Self>> {
        let directory =
            PathBuf::from(variable("XDG_RUNTIME_DIR").context("XDG_RUNTIME_DIR is not set")?).join("pulse");
        // Both servers write this file. Without it the socket is systemd's, and connecting would start a server.
        ensure!(directory.join("pid").exists(), "no sound server is running");
        let socket = socket::connect(&SocketAddrUnix::new(directory.join("native"))?)?;
        Session::open(socket, TIMEOUT, Self::authenticate)
    }

    pub fn count_calls(&mut self) -> Result<u32> {
        let mut recordings: SourceOutputInfoList = self.request(Command::GetSourceOutputInfoList)?;
        recordings.retain(|stream| !stream.corked);
        if recordings.is_empty() {
            return Ok(0);
        }
        // A monitor source records what the speakers play.
        let mut microphones: SourceInfoList = self.request(Command::GetSourceInfoList)?;
        microphones.retain(|source| source.monitor_of_sink_index.is_none());
        recordings.retain(|stream| microphones.iter().any(|source| source.index == stream.source_index));
        let mut playbacks: SinkInputInfoList = self.request(Command::GetSinkInputInfoList)?;
        playbacks.retain(|stream| !stream.corked);

        // A stream with no client is the server's own, such as a loopback or an echo canceller.
        let recorders = self.find_owners(recordings.iter().filter_map(|stream| stream.client_index))?;
        let players = self.find_owners(playbacks.iter().filter_map(|stream| stream.client_index))?;
        Ok(recorders.intersection(&players).count() as u32)
    }

    /// Asks the clients, because the stream of a native PipeWire client may lack the process's properties.
    fn find_owners(&mut self, client_indexes: impl Iterator<Item = u32>) -> Result<BTreeSet<StreamOwner>> {
        let find_owner = |index| {
            let client: ClientInfo = self.request(Command::GetClientInfo(index))?;
            let [id, binary] = [Prop::ApplicationProcessId, Prop::ApplicationProcessBinary]
                .map(|property| client.props.get(property).map(Vec::from));
            Ok(id.map_or(StreamOwner::Client(index), |id| StreamOwner::Process { id, binary }))
        };
        client_indexes.map(find_owner).collect()
    }

    fn authenticate(socket: UnixStream) -> Result<Self> {
        let mut server = Self { socket: BufReader::new(socket), version: MAX_VERSION };
        // The user's own server needs no cookie, but PulseAudio requires one of the right length.
        let cookie =
            pulseaudio::cookie_path_from_env().and_then(|path| fs::read(path).ok()).unwrap_or(vec![0; 256]);
        let auth = AuthParams { version: MAX_VERSION, supports_shm: false, supports_memfd: false, cookie };
        server.version = server.request::<AuthReply>(Command::Auth(auth))?.version.min(MAX_VERSION);
        let mut name = Props::new();
        name.set(Prop::ApplicationName, c"break-time");
        server.request::<SetClientNameReply>(Command::SetClientName(name))?;
        Ok(server)
    }

    fn request<T: CommandReply>(&mut self, command: Command) -> Result<T> {
        protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }
}
