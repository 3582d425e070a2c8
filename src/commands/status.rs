//! `status`.

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use super::say;
use crate::store::home::iso;
use crate::store::state;

pub fn run(context: &Context, json: bool) -> Result<()> {
    let status = state::read(context.home)?.timer.get_status(context.settings);
    if !json {
        return say(&context.renderer.render_status(&status));
    }
    let pause = status
        .long_pause
        .map(|last| json!({"minutes": last.minutes, "ended": iso(last.end), "seen": last.seen}));
    let object = json!({
        "worked_minutes": status.worked_minutes,
        "next_reminder_in_minutes": status.next_reminder_in_minutes,
        "next_microbreak_in_minutes": status.next_microbreak_in_minutes,
        "snoozed_minutes": status.snoozed_minutes,
        "since": status.since.map(iso),
        "today_minutes": status.today_minutes,
        "quiet_hours": status.quiet_hours,
        "last_long_silence": pause,
        "break_left_minutes": status.break_left_minutes,
        "in_call": status.in_call,
    });
    say(&format!("{object:#}"))
}
