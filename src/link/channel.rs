//! Lines to and from a peer that is not trusted. Each direction has a thread, so that no wait is without a timeout.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use notify::RecommendedWatcher;

use crate::background::file_watch::watch_files;
use crate::background::lease::Lease;
use crate::message::message;
use crate::store::home::{Home, STATE};

const MAX_LINE_BYTES: u64 = 16 << 10;

/// A peer sends a line a second at most, and one in reply to each of ours.
const MAX_LINES_PER_WINDOW: u32 = 50;
const RATE_WINDOW: Duration = Duration::from_secs(10);

/// The lines that may wait for a peer that is not reading.
const MAX_UNSENT_LINES: usize = 8;

/// The peer has closed its end.
#[derive(Debug)]
pub struct EndOfInput;

impl std::fmt::Display for EndOfInput {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the input has ended")
    }
}

pub enum Input {
    Line(Vec<u8>),
    FileChanged,
    Timeout,
}

pub struct Channel<'a> {
    lease: Option<&'a Lease>,
    input: Receiver<Input>,
    output: SyncSender<Vec<u8>>,
    /// When the present window began, and the lines since.
    rate: (Instant, u32),
    _file_watch: RecommendedWatcher,
}

impl<'a> Channel<'a> {
    /// [`Self::receive`] also returns when the state changes, and fails once `lease` is revoked.
    pub fn open(
        reader: impl Read + Send + 'static,
        mut writer: impl Write + Send + 'static,
        home: &Home,
        lease: Option<&'a Lease>,
    ) -> Result<Self> {
        let (line_sender, input) = mpsc::sync_channel(1);
        let (change_sender, state_path) = (line_sender.clone(), home.path(STATE));
        let paths = Vec::from_iter(lease.map(|lease| &*lease.path).into_iter().chain([&*state_path]));
        let file_watch = watch_files(&paths, move || _ = change_sender.send(Input::FileChanged))?;
        thread::spawn(move || {
            let mut reader = BufReader::new(reader);
            loop {
                let mut line = Vec::new();
                // A read error leaves the line unfinished, as the end of the input does.
                let _ = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
                let is_last = !line.ends_with(b"\n");
                if line_sender.send(Input::Line(line)).is_err() || is_last {
                    return;
                }
            }
        });
        let (output, lines) = mpsc::sync_channel::<Vec<u8>>(MAX_UNSENT_LINES);
        thread::spawn(move || {
            lines.iter().try_for_each(|line| writer.write_all(&line).and_then(|()| writer.flush()))
        });
        Ok(Self { lease, input, output, rate: (Instant::now(), 0), _file_watch: file_watch })
    }

    /// Fails with [`EndOfInput`] at the end of the input, even if that comes in the middle of a line.
    pub fn receive(&self, deadline: Instant) -> Result<Input> {
        let timeout = deadline.saturating_duration_since(Instant::now());
        match self.input.recv_timeout(timeout).unwrap_or(Input::Timeout) {
            _ if !self.lease.is_none_or(Lease::is_valid) => bail!(message!("link.stopped")),
            Input::Line(line) if line.len() as u64 == MAX_LINE_BYTES => {
                bail!(message!("link.long_line", limit = MAX_LINE_BYTES >> 10))
            }
            Input::Line(line) if !line.ends_with(b"\n") => bail!(EndOfInput),
            input => Ok(input),
        }
    }

    pub fn receive_line(&self, deadline: Instant) -> Result<Vec<u8>> {
        loop {
            match self.receive(deadline)? {
                Input::Line(line) if Instant::now() <= deadline => return Ok(line),
                Input::FileChanged => {}
                _ => bail!(message!("link.silent")),
            }
        }
    }

    /// Counts a line against the rate limit.
    pub fn count_line(&mut self) -> Result<()> {
        if self.rate.0.elapsed() > RATE_WINDOW {
            self.rate = (Instant::now(), 0);
        }
        self.rate.1 += 1;
        ensure!(self.rate.1 <= MAX_LINES_PER_WINDOW, message!("link.flood"));
        Ok(())
    }

    /// A peer that has exited shows as the end of the input, with its own reason.
    pub fn send(&self, line: String) -> Result<()> {
        let result = self.output.try_send((line + "\n").into_bytes());
        ensure!(!matches!(result, Err(TrySendError::Full(_))), message!("link.not_reading"));
        Ok(())
    }
}
