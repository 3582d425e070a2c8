//! Desks that are joined by links, on simulated time. A link does what a real session does, with no process.

use std::collections::VecDeque;

use break_time::rules::event::Poll;
use break_time::rules::snapshot::Snapshot;
use break_time::rules::time::{Span, Tick};

use crate::desk::Desk;

/// The index of the machine whose desktop the user sits at, and of the one where their agent runs.
pub const LAPTOP: usize = 0;
pub const SERVER: usize = 1;

#[derive(Clone)]
pub struct Network {
    pub machines: Vec<Desk>,
    /// The seconds that a message takes from here on.
    pub delay: i64,
    pub message_count: usize,
    links: Vec<[End; 2]>,
    is_connected: bool,
    second: i64,
    last_key: i64,
}

#[derive(Clone, Default)]
struct End {
    machine: usize,
    origin: Tick,
    last_sent: Option<Snapshot>,
    /// Each message with the second of its arrival, and its `elapsed`.
    inbox: VecDeque<(i64, Span, String)>,
}

impl Network {
    /// A machine for each of `clock_offsets`, and a link for each pair of indices.
    pub fn new(config: &str, clock_offsets: &[i64], links: &[[usize; 2]]) -> Self {
        let create_machine = |clock_offset: &i64| {
            let mut desk = Desk::with(config);
            desk.clock_offset = *clock_offset;
            desk.at(0).clone()
        };
        let mut network = Self {
            machines: clock_offsets.iter().map(create_machine).collect(),
            delay: 0,
            message_count: 0,
            links: links.iter().map(|link| link.map(|machine| End { machine, ..End::default() })).collect(),
            is_connected: false,
            second: 0,
            last_key: -99_999,
        };
        network.connect();
        network
    }

    /// A laptop, and a server whose clock is 7 minutes ahead.
    pub fn pair(config: &str) -> Self {
        Self::new(config, &[0, 420], &[[LAPTOP, SERVER]])
    }

    pub fn disconnect(&mut self) -> &mut Self {
        self.is_connected = false;
        self
    }

    /// The server's origin is late by the time that the laptop's greeting takes.
    pub fn connect(&mut self) -> &mut Self {
        for link in &mut self.links {
            for (end, lag) in link.iter_mut().zip([0, self.delay.min(2)]) {
                let origin = self.machines[end.machine].timer.get_tick() + Span(lag);
                *end = End { machine: end.machine, origin, ..End::default() };
            }
        }
        self.is_connected = true;
        self.exchange()
    }

    /// Does something on one machine, which takes a key on the laptop unless the user `is_elsewhere`.
    pub fn act(&mut self, machine: usize, is_elsewhere: bool, action: impl FnOnce(&mut Desk)) -> &mut Self {
        if !is_elsewhere {
            self.last_key = self.second;
        }
        action(&mut self.machines[machine]);
        self.exchange()
    }

    pub fn on(&mut self, machine: usize, action: impl FnOnce(&mut Desk)) -> &mut Self {
        self.act(machine, false, action)
    }

    /// Time passes in steps of 10 seconds, with a poll on the laptop at every third.
    pub fn pass(&mut self, minutes: impl Into<f64>, is_typing: bool) -> &mut Self {
        for _ in 0..(minutes.into() * 6.0).round() as i64 {
            self.second += 10;
            self.last_key = if is_typing { self.second } else { self.last_key };
            self.machines.iter_mut().for_each(|desk| _ = desk.at(self.second as f64 / 60.0));
            if self.second % 30 == 0 {
                self.machines[LAPTOP].poll(self.second - self.last_key);
                self.machines[1..]
                    .iter_mut()
                    .for_each(|desk| desk.timer.poll(&Poll::default(), &desk.settings));
            }
            self.exchange();
        }
        self
    }

    /// A one-minute turn on `machine` every two minutes.
    pub fn work(&mut self, machine: usize, minutes: u32, is_elsewhere: bool) -> &mut Self {
        for _ in 0..minutes / 2 {
            self.act(machine, is_elsewhere, |desk| _ = desk.prompt()).pass(1, !is_elsewhere);
            self.act(machine, true, |desk| _ = desk.stop()).pass(1, !is_elsewhere);
        }
        self
    }

    /// One value for each machine.
    pub fn map<T>(&self, read: impl Fn(&Desk) -> T) -> Vec<T> {
        self.machines.iter().map(read).collect()
    }

    /// Sends all news and delivers what is due, until nothing moves.
    fn exchange(&mut self) -> &mut Self {
        for round in 0.. {
            assert!(round < 20, "the exchange does not come to rest");
            let mut has_moved = false;
            for (link, side) in (0..self.links.len()).flat_map(|link| [(link, 0), (link, 1)]) {
                has_moved |= self.is_connected && self.step_end(link, side);
            }
            if !has_moved {
                break;
            }
        }
        self
    }

    fn step_end(&mut self, link: usize, side: usize) -> bool {
        let end = &mut self.links[link][side];
        let desk = &mut self.machines[end.machine];
        while end.inbox.front().is_some_and(|message| message.0 <= self.second) {
            let (_, elapsed, line) = end.inbox.pop_front().unwrap();
            let snapshot = serde_json::from_str::<Snapshot>(&line).unwrap().to_absolute(end.origin + elapsed);
            desk.timer.merge(snapshot.unwrap_or_else(|| panic!("{line} is refused")), &desk.settings);
            desk.collect_events();
        }
        let (snapshot, now) = (desk.timer.share(&desk.settings), desk.timer.get_tick());
        if end.last_sent.as_ref().is_some_and(|last| !snapshot.is_news_after(last)) {
            return false;
        }
        let line = serde_json::to_string(&snapshot.clone().to_relative(now)).unwrap();
        let message = (self.second + self.delay, now - end.origin, line);
        end.last_sent = Some(snapshot);
        self.links[link][1 - side].inbox.push_back(message);
        self.message_count += 1;
        true
    }
}
