//! Keeps the banners of the clients' sessions up to date, with as few runs of the program as possible.
//!
//! A session is told when the banner will change by itself. For any other change, it watches a small file.

use std::io::Write;

use anyhow::{Context, Result};

use super::{Engine, terminal_notifies};
use crate::rules::Timer;
use crate::rules::banner::{Banner, BannerSnapshot};
use crate::rules::microbreak::Microbreak;
use crate::rules::reminding::Notification;
use crate::rules::time::Span;
use crate::store::home::BANNER;
use crate::store::ownership;
use crate::store::state::{self, HOOK_TIMEOUT, State};

/// A session asks at least this often, and is told the time to within one step.
const LONGEST_WAIT: Span = Span::minutes(10);
const STEP: Span = Span(3);

pub struct BannerUpdate {
    pub banner: Option<Banner>,
    /// The micro-break that is counting down, and the time left. The session counts it down by itself.
    pub microbreak: Option<(Microbreak, Span)>,
    /// The time until the banner changes or a notification falls due, if nothing else happens.
    pub ask_again_in: Span,
    /// For this session alone to send through its terminal.
    pub notification: Option<Notification>,
}

impl Engine<'_> {
    pub fn banner(&self, can_notify: bool) -> Result<BannerUpdate> {
        let draw = |timer: &mut Timer| {
            timer.note_banner_drawn(self.settings);
            can_notify.then(|| self.terminal_notification(timer)).flatten()
        };
        // Most calls change nothing, and those need not write.
        let stored = state::read(self.home)?.timer;
        let mut drawn = stored.clone();
        draw(&mut drawn);
        drawn.take_events(self.settings);
        let (notification, timer) = if drawn == stored {
            (None, stored)
        } else {
            self.run(HOOK_TIMEOUT, |state| draw(&mut state.timer))?
        };
        let banner = timer.get_banner(self.settings);
        Ok(BannerUpdate {
            banner,
            microbreak: timer.get_microbreak_countdown().filter(|_| self.settings.banner),
            ask_again_in: self.time_to_change(timer, banner, can_notify),
            notification,
        })
    }

    /// Lets time pass on a copy of the timer, so that no rule has to be written a second time.
    fn time_to_change(&self, mut timer: Timer, banner: Option<Banner>, can_notify: bool) -> Span {
        let start = timer.now;
        let can_notify = can_notify && terminal_notifies(&timer);
        let mut waits = (STEP.0..LONGEST_WAIT.0).step_by(STEP.0 as usize).map(Span);
        let has_changed = |wait: &Span| {
            timer.advance(start.plus(*wait));
            timer.get_banner(self.settings) != banner
                || can_notify && timer.has_due_notification(self.settings)
        };
        waits.find(has_changed).unwrap_or(LONGEST_WAIT)
    }

    /// Returns whether the sessions must be told to ask again. Each has drawn either what they were last told to
    /// expect, or what time has made of that since, which is `before_step`.
    pub(super) fn note_banner(&self, state: &mut State, before_step: BannerSnapshot) -> bool {
        let snapshot = state.timer.get_banner_snapshot(self.settings);
        std::mem::replace(&mut state.banner, snapshot) != snapshot || before_step != snapshot
    }

    pub(super) fn tell_sessions(&self, state: &State) -> Result<()> {
        let write = || {
            ownership::ensure_ours(self.home, BANNER)?;
            // The line is always as long as the one before, so the file is never empty or half written.
            let id = state.timer.salt.id(&[&format!("{:?} {:?}", state.banner, state.timer.now)]);
            self.home.open(BANNER)?.write_all(format!("{}{id}\n", ownership::BANNER_OPENING).as_bytes())
        };
        write().context("cannot write the banner's file")
    }
}
