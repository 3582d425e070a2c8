//! One connection: the greeting, and then a snapshot each way whenever there is news. Both ends run the same loop.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::channel::{Channel, EndOfInput, Input};
use crate::background::lease::{self, Lease};
use crate::background::program::Program;
use crate::engine::Engine;
use crate::message::message;
use crate::rules::Timer;
use crate::rules::snapshot::Snapshot;
use crate::rules::time::{Span, Tick};
use crate::settings::shared::SharedSettings;
use crate::store::home::Home;
use crate::store::links::{self, SILENCE_TIMEOUT};
use crate::store::{config, state};

const PROTOCOL_VERSION: u64 = 1;

const LEASE_PREFIX: &str = "serve-";

const GREETING_TIMEOUT: Duration = Duration::from_secs(20);

/// The most that a login script may print before the greeting.
const MAX_PREAMBLE_BYTES: usize = 64 << 10;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(60);

/// The state is read no more often than this, however many hook calls change it.
const MIN_CHECK_INTERVAL: Duration = Duration::from_millis(700);

/// How long after it was sent a message may seem to arrive. Anything else shows that a clock has jumped.
const DELAY_RANGE: std::ops::RangeInclusive<Span> = Span(-5)..=Span(30);

/// The first line each way. Its form is the same in every version.
#[derive(Serialize, Deserialize)]
struct Greeting {
    break_time_link: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Update {
    /// The seconds since the laptop's greeting. The times in `state` are counted from this moment.
    elapsed: Span,
    state: Snapshot,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<SharedSettings>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Laptop,
    Server,
}

pub struct Session<'a> {
    home: &'a Home,
    role: Role,
    channel: Channel<'a>,
    /// The laptop's greeting, on this timer's clock. With one origin for both ends, a delay shifts no time.
    origin: Tick,
    last_sent: Option<(Snapshot, Option<SharedSettings>)>,
    sent_at: Instant,
    /// On both clocks, since `Instant` can stop while the machine sleeps.
    received_at: (Instant, Tick),
    peer_settings: Option<SharedSettings>,
}

/// The server's end, on standard input and output. It returns when the input ends.
pub fn serve(home: Home) -> Result<()> {
    Engine { home: &home, settings: &config::load(&home).settings }.create_state()?;
    // The line break ends whatever a login script has printed.
    writeln!(io::stdout(), "\n{}", build_greeting())?;
    let home = Home { in_background: true, ..home };
    let lease_name = format!("{LEASE_PREFIX}{:016x}", RandomState::new().hash_one(()));
    let lease = Lease::acquire(&home, &lease_name, state::SHELL_TIMEOUT)?;
    let channel = Channel::open(io::stdin(), io::stdout(), &home, Some(&lease))?;
    let result = Session::open(&home, Role::Server, channel).and_then(Session::run);
    drop(lease);
    // Another laptop may be connected, or this one again, if its old connection has only now timed out.
    if !lease::is_any_held(&home, LEASE_PREFIX) {
        links::remove_laptop_settings(&home);
    }
    result.or_else(|error| if error.is::<EndOfInput>() { Ok(()) } else { Err(error) })
}

impl<'a> Session<'a> {
    /// Returns once each end has had the other's first snapshot.
    pub fn open(home: &'a Home, role: Role, channel: Channel<'a>) -> Result<Self> {
        receive_greeting(&channel, role)?;
        let timer = state::read(home)?.timer;
        let (now, origin) = (Instant::now(), timer.get_tick());
        let mut session = Self {
            home,
            role,
            channel,
            origin,
            last_sent: None,
            sent_at: now,
            received_at: (now, origin),
            peer_settings: None,
        };
        if role == Role::Laptop {
            session.channel.send(build_greeting())?;
            session.send_news(&timer)?;
        }
        let line = session.channel.receive_line(Instant::now() + GREETING_TIMEOUT)?;
        session.receive_update(&line)?;
        Ok(session)
    }

    /// Returns only with an error.
    pub fn run(mut self) -> Result<()> {
        let program = Program::find()?;
        // The state may have changed while the session was opening.
        let (mut checked_at, mut is_changed) = (Instant::now(), true);
        loop {
            let deadline =
                if is_changed { checked_at + MIN_CHECK_INTERVAL } else { self.sent_at + HEARTBEAT_INTERVAL };
            match self.channel.receive(deadline)? {
                Input::Line(line) => self.receive_update(&line)?,
                Input::FileChanged => is_changed = true,
                Input::Timeout => {
                    (checked_at, is_changed) = (Instant::now(), false);
                    // The laptop then connects to the new program. Its own watcher sees to the laptop's upgrade.
                    let is_current = self.role == Role::Laptop || !program.is_changed();
                    ensure!(is_current, message!("link.upgraded"));
                    let timer = state::read(self.home)?.timer;
                    let silence = (timer.get_tick() - self.received_at.1).0.unsigned_abs();
                    let silence = Duration::from_secs(silence).max(self.received_at.0.elapsed());
                    ensure!(silence < SILENCE_TIMEOUT, message!("link.silent"));
                    self.send_news(&timer)?;
                }
            }
        }
    }

    fn receive_update(&mut self, line: &[u8]) -> Result<()> {
        self.channel.count_line()?;
        // serde's own message would quote the line.
        let update: Update = serde_json::from_slice(line).map_err(|_| message!("link.not_protocol"))?;
        let sent_at = self.origin + update.elapsed;
        let snapshot = update.state.to_absolute(sent_at).context(message!("link.out_of_range"))?;
        let settings = match (self.role, &update.settings) {
            (Role::Laptop, None) => config::load(self.home).settings,
            (Role::Server, Some(shared)) => {
                shared.apply(&config::load_own(self.home).settings).context(message!("link.out_of_range"))?
            }
            _ => bail!(message!("link.not_protocol")),
        };
        let engine = Engine { home: self.home, settings: &settings };
        let (has_new_activity, timer) = engine.merge(|timer| {
            let is_on_time = DELAY_RANGE.contains(&(timer.get_tick() - sent_at));
            is_on_time.then(|| timer.merge(snapshot.clone(), &settings))
        })?;
        let has_new_activity = has_new_activity.context(message!("link.out_of_step"))?;
        self.received_at = (Instant::now(), timer.get_tick());
        if let Some(shared) = &update.settings {
            // Of two laptops, the one where the user is decides.
            let is_in_use = has_new_activity || self.peer_settings != update.settings;
            links::save_laptop_settings(self.home, shared, is_in_use)?;
        }
        self.peer_settings = update.settings;
        // What the peer has just sent is no news to it.
        if let Some(last_sent) = self.last_sent.as_mut().filter(|_| timer.share(&settings) == snapshot) {
            last_sent.0 = snapshot;
        }
        self.send_news(&timer)
    }

    /// Also sends the heartbeat.
    fn send_news(&mut self, timer: &Timer) -> Result<()> {
        let (settings, now) = (config::load(self.home).settings, timer.get_tick());
        let snapshot = timer.share(&settings);
        let settings = (self.role == Role::Laptop).then(|| SharedSettings::new(&settings, timer.now.offset));
        let is_news =
            self.last_sent.as_ref().is_none_or(|last| snapshot.is_news_after(&last.0) || settings != last.1);
        if is_news || self.sent_at.elapsed() >= HEARTBEAT_INTERVAL {
            let update =
                Update { elapsed: now - self.origin, state: snapshot.clone().to_relative(now), settings };
            self.channel.send(serde_json::to_string(&update)?)?;
            (self.last_sent, self.sent_at) = (Some((snapshot, update.settings)), Instant::now());
        }
        Ok(())
    }
}

fn receive_greeting(channel: &Channel, role: Role) -> Result<()> {
    let (deadline, mut skipped_bytes) = (Instant::now() + GREETING_TIMEOUT, 0);
    let version = loop {
        let line = channel.receive_line(deadline)?;
        if let Ok(Greeting { break_time_link }) = serde_json::from_slice(&line) {
            break break_time_link;
        }
        skipped_bytes += line.len();
        ensure!(role == Role::Laptop && skipped_bytes <= MAX_PREAMBLE_BYTES, message!("link.not_protocol"));
    };
    let is_server_older = (version < PROTOCOL_VERSION) == (role == Role::Laptop);
    let key = if is_server_older { "link.upgrade_server" } else { "link.upgrade_laptop" };
    ensure!(version == PROTOCOL_VERSION, message!(key));
    Ok(())
}

fn build_greeting() -> String {
    serde_json::json!(Greeting { break_time_link: PROTOCOL_VERSION }).to_string()
}
