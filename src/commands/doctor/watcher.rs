//! `doctor` on the watcher: what there is to read, whether it is running, and where notifications go.

use std::io::ErrorKind;

use crate::background::{login::Login, watcher};
use crate::commands::context::Context;
use crate::desktop::{self, Desktop, get_error_kind};
use crate::message::Finding::{self, Fine, Note};
use crate::message::{Message, message};
use crate::rules::Timer;
use crate::rules::time::Span;
use crate::sensor::{self, Sensors};
use crate::settings::{Notify, Settings};
use crate::store::links;
use crate::text::one_line;

/// The findings about the sensors, and those about the watcher.
pub fn check(context: &Context, timer: Option<&Timer>) -> [Vec<Finding>; 2] {
    let (home, settings) = (context.home, context.settings);
    if !settings.sense_input {
        return [vec![Fine(message!("switched_off", setting = "sense_input = false"))], Vec::new()];
    }
    let mut sensors = home.test_clock.is_none().then(Sensors::find);
    let (poll, idle) = match &mut sensors {
        Some(sensors) => sensors.read(settings, true),
        None => (sensor::read_test_poll(settings), Ok(None)),
    };
    let desktop = sensors.as_ref().map(|sensors| &sensors.desktop);
    let name = desktop.and_then(Desktop::name);
    // What this login lacks is then no loss, because the laptop's desktop does the sensing and notifying.
    let uses_laptop = name.is_none() && links::load_laptop_settings(home).is_some();

    let mut findings = Vec::from_iter(match (poll.desktop_idle, name.as_deref(), &idle) {
        (Some(idle), name, _) => Some(check_idle(name.unwrap_or("BREAK_TIME_IDLE"), idle, settings, timer)),
        (None, Some(name), Ok(_)) => Some(Fine(message!("desktop_reports", name = name))),
        (None, Some(name), Err(error)) => Some(Note(describe_desktop_error(name, error))),
        (None, None, _) => None,
    });
    findings.extend(poll.terminal_idle.map(|idle| Fine(message!("terminals_idle", seconds = idle.0))));
    if !uses_laptop && !findings.iter().any(|finding| matches!(finding, Fine(_))) {
        findings.push(Note(message!("no_sensor")));
    }
    if !uses_laptop && desktop.is_some() {
        findings.extend(desktop::suggest_link().map(Note));
    }
    findings.extend((!uses_laptop).then(|| check_calls(poll.call_count, settings, timer)));

    let status = if watcher::is_running_for(home, &Login::of_this_process()) {
        message!("watcher_running", hours = if name.is_some() { 24 } else { 1 })
    } else {
        message!(if watcher::is_running(home) { "watcher_elsewhere" } else { "watcher_waiting" })
    };
    let notifications =
        (!uses_laptop).then(|| check_notifications(desktop.filter(|_| idle.is_ok()), settings));
    [findings, [Fine(status)].into_iter().chain(notifications).collect()]
}

fn check_idle(name: &str, idle: Span, settings: &Settings, timer: Option<&Timer>) -> Finding {
    if timer.is_some_and(|timer| timer.needs_watching(false, settings) && !timer.trusts_desktop(idle)) {
        return Note(message!("desktop_doubted", name = name, seconds = idle.0));
    }
    Fine(message!("desktop_idle", name = name, seconds = idle.0))
}

fn describe_desktop_error(name: &str, error: &anyhow::Error) -> Message {
    match get_error_kind(error) {
        _ if Login::of_this_process().is_wsl => {
            message!("powershell_failed").then(Message::verbatim(one_line(&error.to_string())))
        }
        ErrorKind::TimedOut => message!("desktop_hung", name = name),
        ErrorKind::Unsupported => message!("desktop_unsupported", name = name),
        _ => message!("desktop_absent", name = name),
    }
}

fn check_calls(call_count: Option<u32>, settings: &Settings, timer: Option<&Timer>) -> Finding {
    match call_count {
        _ if !settings.sense_calls => Fine(message!("calls_off")),
        None => Note(message!("calls_unknown")),
        Some(0) => Fine(message!("call_absent")),
        Some(_) if timer.is_some_and(Timer::is_in_call) => Fine(message!("call_counted")),
        Some(_) => Fine(message!("call_not_counted")),
    }
}

fn check_notifications(desktop: Option<&Desktop>, settings: &Settings) -> Finding {
    match desktop.zip(desktop.and_then(Desktop::name)) {
        _ if settings.notify == Notify::Never => Fine(message!("notifications_off")),
        Some(_) if cfg!(target_os = "macos") => {
            Note(message!("notify_on_macos").then(message!("macos_hides_notifications")))
        }
        Some((desktop, name)) if desktop.has_notification_service() => {
            Fine(message!("can_notify", name = name))
        }
        Some((_, name)) => Note(message!("no_notification_service", name = name)),
        None => Note(message!("no_desktop_to_notify")),
    }
}

/// For `doctor --notify`. No desktop tells whether it showed a notification, so this claims only that it was sent.
pub fn send_test_notification(context: &Context) -> Vec<Finding> {
    let desktop = Desktop::find();
    let Some(name) = desktop.name().filter(|_| context.home.test_clock.is_none()) else {
        return vec![Note(message!("no_desktop_to_notify"))];
    };
    if desktop.notify(&context.renderer.translate("test_notification", &[])).is_err() {
        return vec![Note(message!("test_notification_failed", name = name))];
    }
    let mut findings = vec![Fine(message!("test_notification_sent", name = name))];
    findings.extend(cfg!(target_os = "macos").then(|| Note(message!("macos_hides_notifications"))));
    findings
}
