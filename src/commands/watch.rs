//! `watch`: polls the sensors, and sends a notification when the rules ask for one.

use anyhow::{Result, ensure};
use serde_json::json;

use super::context::Context;
use super::{say, with_context};
use crate::background;
use crate::background::watcher::{self, Watcher};
use crate::desktop::Desktop;
use crate::engine::Polled;
use crate::link::client::RunningLinks;
use crate::message::message;
use crate::rules::event::Poll;
use crate::rules::reminding::Notification;
use crate::sensor::{self, Sensors};
use crate::store::{config, links, log};

/// The watcher exits after so many polls in a row that had nothing to read or could not be saved. It does not
/// exit at the first, or every hook call would start another.
const MAX_USELESS_POLLS: u32 = 3;

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct WatchOptions {
    /// Poll once, and print the result as JSON
    #[arg(long)]
    once: bool,
    /// Start it in the background, to run until you log out
    #[arg(long)]
    detach: bool,
    #[arg(long, hide = true)]
    until_logout: bool,
}

pub fn run(options: &WatchOptions) -> Result<()> {
    if options.once {
        with_context(poll_once)
    } else if options.detach {
        with_context(|context| {
            restart(context, true)?;
            say(&context.renderer.translate("watcher_detached", &[]))
        })
    } else {
        poll_until_done(options.until_logout)
    }
}

/// Leaves this login with a new watcher.
pub fn restart(context: &Context, until_logout: bool) -> Result<()> {
    ensure!(context.settings.sense_input, message!("watcher_switched_off"));
    // A watcher needs the state, which no hook may have made yet.
    context.create_engine().create_state()?;
    if context.home.test_clock.is_none() { watcher::restart(context.home, until_logout) } else { Ok(()) }
}

fn poll_until_done(until_logout: bool) -> Result<()> {
    let home = background::enter()?;
    ensure!(home.test_clock.is_none(), "BREAK_TIME_NOW stands still; use `break-time watch --once`");
    let (watcher, mut sensors) = (Watcher::begin(&home, until_logout)?, Sensors::find());
    let (mut is_first, mut needs_terminals, mut useless_poll_count) = (true, true, 0);
    let mut links = RunningLinks::default();
    let log_fault = |error: &anyhow::Error| log::write(&home, &format!("fault: watcher: {error:#}"));
    loop {
        let settings = config::load(&home).settings;
        if watcher.should_exit() || !settings.sense_input {
            break;
        }
        let poll =
            Poll { is_first: std::mem::take(&mut is_first), ..sensors.read(&settings, needs_terminals).0 };
        // Codex runs hooks in a daemon, with the variables of whichever login started that. So the login
        // where the user is typing may have no watcher yet.
        #[cfg(target_os = "linux")]
        if let Some(login) = sensors.terminals.new_login() {
            let _ = watcher::start(&home, &login).inspect_err(log_fault);
        }
        let (context, has_desktop) = (Context::new(&home, &settings), sensors.desktop.name().is_some());
        let polled = context.create_engine().poll(&poll, has_desktop).inspect_err(log_fault).ok();
        if let Some(polled) = &polled {
            needs_terminals = polled.needs_terminals;
            notify(&context, Some(&sensors.desktop), polled);
        }
        // After the poll, so that a link starts with what the user has just done.
        let has_links = links.start_saved(&home);
        let has_sensor = has_desktop || poll.terminal_idle.is_some() || poll.call_count.is_some();
        useless_poll_count = if has_sensor && polled.is_some() { 0 } else { useless_poll_count + 1 };
        let is_done =
            polled.is_some_and(|polled| !polled.watching) || useless_poll_count >= MAX_USELESS_POLLS;
        if is_done && !until_logout && !has_links || sensors.desktop.has_ended() {
            break;
        }
        watcher.wait();
    }
    links.stop_all(&home);
    watcher.end();
    Ok(())
}

fn poll_once(context: &Context) -> Result<()> {
    let settings = context.settings;
    let mut sensors = context.home.test_clock.is_none().then(Sensors::find);
    let poll = match &mut sensors {
        _ if !settings.sense_input => Poll::default(),
        Some(sensors) => sensors.read(settings, true).0,
        None => sensor::read_test_poll(settings),
    };
    let desktop = sensors.as_ref().map(|sensors| &sensors.desktop);
    let has_desktop = desktop.map_or(poll.desktop_idle.is_some(), |desktop| desktop.name().is_some());
    let polled = context.create_engine().poll(&poll, has_desktop)?;
    let notification = notify(context, desktop, &polled);
    let watching = polled.watching || settings.sense_input && !links::load(context.home)?.is_empty();
    say(&json!({"watching": watching, "notification": notification}).to_string())
}

/// Sends the poll's notification, if it has one, and returns the text. No desktop tells whether it was shown.
fn notify(context: &Context, desktop: Option<&Desktop>, polled: &Polled) -> Option<String> {
    let notification = polled.notification.as_ref()?;
    let text = context.renderer.render_notification(notification);
    let Some(desktop) = desktop else { return Some(text) };
    if desktop.notify(&text).is_ok() {
        log::write(context.home, "notification: sent");
    } else {
        log::write(context.home, "notification: not sent; see `break-time doctor`");
        // A micro-break is never repeated.
        if !matches!(notification, Notification::Microbreak(_)) {
            let _ = context.create_engine().return_notification();
        }
    }
    Some(text)
}
