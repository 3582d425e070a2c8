//! The sensors of one login: the time since the last input, the screen lock, and calls.

pub mod sleep;
#[cfg(target_os = "linux")]
mod terminal;

use std::env;
use std::time::{Duration, Instant, SystemTime};

use crate::background::login::Login;
use crate::desktop::{Desktop, Idle};
use crate::rules::event::Poll;
use crate::rules::time::Span;
use crate::settings::Settings;
use sleep::Slept;

/// The screen lock matters only for input that a poll may not have seen yet, and for a call.
const RECENT_INPUT: Duration = Duration::from_secs(120);

pub struct Sensors {
    pub desktop: Desktop,
    #[cfg(target_os = "linux")]
    pub terminals: terminal::Terminals,
    /// When the desktop last gave its idle time, on a clock that stops during sleep and on one that does not.
    read_at: (Instant, SystemTime),
    slept: Slept,
    is_wsl: bool,
}

impl Sensors {
    pub fn find() -> Self {
        Self {
            desktop: Desktop::find(),
            #[cfg(target_os = "linux")]
            terminals: terminal::Terminals::default(),
            read_at: (Instant::now(), SystemTime::now()),
            slept: Slept::default(),
            is_wsl: Login::of_this_process().is_wsl,
        }
    }

    /// The second value tells why the desktop gave no idle time, if it gave none. Finding the agents' terminals is
    /// most of a poll's cost, so it is done only `with_terminals`.
    pub fn read(&mut self, settings: &Settings, with_terminals: bool) -> (Poll, Idle) {
        let idle = self.desktop.idle().map(|idle| Some(self.with_sleep(idle?)));
        let call_count = settings.sense_calls.then(|| self.desktop.count_calls().ok()).flatten();
        let has_recent_input = idle.as_ref().is_ok_and(|idle| idle.is_some_and(|idle| idle < RECENT_INPUT));
        let screen_locked =
            (has_recent_input || call_count > Some(0)) && self.desktop.is_locked().unwrap_or(false);
        let terminal_input = with_terminals.then(|| self.last_terminal_input()).flatten();
        let poll = Poll {
            // A slow answer about the microphone must not make the input seem later than it was.
            desktop_idle: idle.as_ref().ok().and_then(|idle| Some(span((*idle)? + self.read_at.0.elapsed()))),
            // An input in the future is from before the clock was set back.
            terminal_idle: terminal_input.and_then(|input| input.elapsed().ok()).map(span),
            call_count,
            screen_locked,
            is_first: false,
        };
        (poll, idle)
    }

    fn with_sleep(&mut self, idle: Duration) -> Duration {
        let (awake, passed) = (self.read_at.0.elapsed(), self.read_at.1.elapsed().unwrap_or_default());
        self.read_at = (Instant::now(), SystemTime::now());
        // Windows' counter runs on during sleep, while WSL's clock stops.
        if self.is_wsl { idle } else { self.slept.added_to(idle, awake, passed) }
    }

    #[cfg(target_os = "linux")]
    fn last_terminal_input(&mut self) -> Option<SystemTime> {
        self.terminals.last_input()
    }

    /// Here a local login has a desktop. That leaves only SSH, which names its terminal.
    #[cfg(not(target_os = "linux"))]
    fn last_terminal_input(&mut self) -> Option<SystemTime> {
        std::fs::metadata(env::var_os("SSH_TTY")?).ok()?.accessed().ok()
    }
}

/// Under the test clock, variables stand in for the sensors.
pub fn read_test_poll(settings: &Settings) -> Poll {
    let number = |name| env::var(name).ok()?.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    Poll {
        desktop_idle: number("BREAK_TIME_IDLE").map(|idle| Span((idle as u32).into())),
        call_count: number("BREAK_TIME_CALL").filter(|_| settings.sense_calls).map(|count| count as u32),
        screen_locked: number("BREAK_TIME_LOCKED") > Some(0.0),
        ..Poll::default()
    }
}

fn span(idle: Duration) -> Span {
    Span(idle.as_secs() as i64)
}
