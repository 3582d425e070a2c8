//! Brings a `state.json` of an older release up to date. Whatever is missing in it is left out.

use serde_json::{Map, Value, json};

use crate::rules::record::{Record, RecordKind};
use crate::rules::time::{DAY, Moment, Span};
use crate::settings::Settings;

/// Goes by the shape and not by the version number, which may be the part that is damaged.
pub fn to_latest(mut state: Value) -> Value {
    let timer = &mut state["timer"];
    if timer.get("activity").is_none() && timer.get("breaks").is_none() {
        if timer.get("presence").is_none() {
            if timer.get("recent_streaks").is_none() {
                to_version_2(timer);
            }
            to_version_3(timer);
        }
        to_version_4(timer);
        remove_nulls(timer);
        // The next step works it out again.
        state["banner"] = json!({});
    }
    state
}

fn to_version_2(timer: &mut Value) {
    let old = timer.clone();
    let unix = old["now"]["unix"].as_i64().or(old["clock"].as_i64()).unwrap_or_default();
    let clock = old["clock"].as_i64().unwrap_or(unix);
    timer["clock"] = json!({"now": clock, "skew": clock.saturating_sub(unix).max(0), "leader_heard": clock});

    // Version 1 kept only the sum of today's streaks. One streak from the day's start has the same sum.
    let offset = old["now"]["offset"].as_i64().unwrap_or_default() as i32;
    let then = Moment { unix: unix.clamp(0, 1 << 40), offset, offset_change: None };
    let day_start = then.unix - then.since_day_start(Settings::default().day_starts_at).0;
    let worked = Span(old["today"]["worked"].as_i64().unwrap_or_default().clamp(0, DAY));
    timer["recent_streaks"] = json!([Record::new(RecordKind::Streak, day_start, worked)]);
    timer["daily_limit_told"] = json!((old["today"]["limit_shown"] == true).then_some(clock));

    if let Some(streak) = timer.get_mut("streak").filter(|streak| streak.is_object()) {
        streak["long_silence"] = old["streak"]["lull"].clone();
        streak["reminder_waiting"] = json!(old["streak"]["owed"] == true);
    }
    for session in sessions(timer) {
        session["heard"] = json!(clock);
        session["state"] = json!(match (session["running"] == true, session["runs_on"] == true) {
            (false, false) => "over",
            (true, false) => "running",
            (true, true) => "running_unprompted",
            (false, true) => "between_unprompted",
        });
        // Its alarms are lists, which serde reads into the named fields in order.
    }
}

fn to_version_3(timer: &mut Value) {
    let old = timer.clone();
    let (streak, focused) = (&old["streak"], &old["sessions"]["watched"]);
    timer["pending_history"] = old["unfiled"].clone();
    timer["presence"] = json!({
        "last_activity": streak["last_sign"].as_i64().max(streak["last_act"].as_i64()),
        "last_prompt": streak["last_act"],
        "desktop_read": when(streak["by_desktop"] == true, &streak["sampled_at"]),
        "touch": streak["nudge"],
    });
    let last = json!({"at": old["last_reminder"], "shown_at": old["last_reminder"]});
    timer["reminders"] = json!({
        "count": old["reminders"],
        "last": when(old["last_reminder"].is_i64(), &last),
        "daily_limit_at": old["daily_limit_told"],
    });
    if streak.is_object() {
        let given = &streak["given"];
        let is_to_notify = given["notified"] != true && given["screen"] != "seen";
        let notify_at =
            given["fell_due"].as_i64().filter(|_| is_to_notify).map(|due| due.saturating_add(300));
        let phase = if given["screen"] == "not_yet" { "delivered" } else { "shown" };
        timer["streak"] = json!({
            "start": streak["start"],
            "longest_pause": streak["longest_silence"],
            // One that was `seen` had input in it, so it was no pause.
            "long_pause": when(streak["long_silence"]["seen"] != true, &streak["long_silence"]),
            "reminded_at": streak["reminded_at"],
            "reminders": u32::from(streak["reminded_at"].is_i64()),
            "phase": when(given.is_object(), &json!({phase: {"notify_at": notify_at}})),
            "last_chance": when(streak["reminder_waiting"] == true, &old["clock"]["now"]),
        });
    }
    for session in sessions(timer) {
        session["by_user"] = json!(session["id"] == *focused);
        session["since"] = session["heard"].clone();
        session["last_event"] = session["heard"].take();
        session["wakeups"] = session["alarms"].take();
    }
    if let Some(sessions) = timer.get_mut("sessions").filter(|sessions| sessions.is_object()) {
        sessions["focused"] = focused.clone();
        sessions["focused_run_end"] = sessions["watched_until"].take();
        sessions["last_use"] = sessions["watched_heard"].take();
    }
}

fn to_version_4(timer: &mut Value) {
    let old = timer.clone();
    let (presence, streak, reminders) = (&old["presence"], &old["streak"], &old["reminders"]);
    let now = &old["clock"]["now"];
    timer["activity"] = json!({
        "last_activity": presence["last_activity"].as_i64().max(presence["last_prompt"].as_i64()),
        "last_prompt": presence["last_prompt"],
        "last_agent_activity": presence["last_prompt"].as_i64().max(old["sessions"]["last_use"].as_i64()),
        "input_run": presence["touch"].as_i64().map(|touch| [touch, touch]),
        "last_poll": presence["last_poll"],
        "desktop_read": presence["desktop_read"],
        "last_call": old["microphone"]["last_in_call"],
        "calls": {
            "process_count": old["microphone"]["uses"],
            "call": when(old["microphone"]["call"].is_object(), &json!({
                "start": old["microphone"]["call"]["start"],
                "last_seen": old["microphone"]["read_at"],
                "baseline_count": old["microphone"]["call"]["other_uses"],
            })),
        },
    });
    let announcement = &old["announcement"];
    timer["announcement"] =
        json!(announcement["at"].as_i64().zip(announcement["length"].as_i64()).map(|(at, length)| {
            let value =
                json!({"at": at, "plan": {"for": length}, "is_notified": announcement["notified"] == true});
            json!({"changed_at": at, "value": value})
        }));
    timer["has_break_started"] = json!(announcement.is_object());
    timer["breaks"] = json!({
        "recent_streaks": old["recent_streaks"],
        "streak": when(streak.is_object(), &json!({
            "start": streak["start"],
            "agent_since": streak["start"],
            "welcome": streak["welcome"].as_i64().map(|away| json!({"away": away, "is_observed": true})),
            "longest_pause": streak["longest_pause"],
            "long_pause": streak["long_pause"],
        })),
    });
    let snooze = old["snoozed_until"].as_i64().filter(|until| *until > 0);
    timer["schedule"] = json!({
        "snoozed_until": snooze.map(|until| json!({"changed_at": now.as_i64().unwrap_or(0).min(until), "value": until})),
        "streak_reminded_at": streak["reminded_at"],
        "limit_reminded_at": reminders["daily_limit_at"],
        "count": reminders["count"],
        "count_by_firmness": reminders["count_by_firmness"],
    });
    let (last, phase) = (&reminders["last"], &streak["phase"]);
    let open = phase.get("shown").or(phase.get("delivered"));
    let notify_at = open.and_then(|open| open["notify_at"].as_i64());
    timer["delivery"] = json!({
        "last_screen_chance": streak["last_chance"],
        "last": when(last.is_object(), &json!({
            "at": last["at"],
            "screen_at": when(phase.get("delivered").is_none(), &last["shown_at"]),
            "notified_at": when(notify_at.is_none(), &last["shown_at"]),
            "notify_at": notify_at,
            "is_repeat": streak["reminders"].as_u64() >= Some(2),
            "phase": if open.is_some() { "open" } else if phase == "put_off" { "put_off" } else { "closed" },
        })),
    });
}

fn when(condition: bool, value: &Value) -> Value {
    if condition { value.clone() } else { Value::Null }
}

fn sessions(timer: &mut Value) -> impl Iterator<Item = &mut Value> {
    let known = timer.pointer_mut("/sessions/known").and_then(Value::as_array_mut);
    known.into_iter().flatten().filter(|session| session.is_object())
}

/// A missing field gets its default, but a null one would not be read.
fn remove_nulls(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(remove_nulls);
    if let Some(fields) = value.as_object_mut() {
        Map::retain(fields, |_, field| !field.is_null());
        fields.values_mut().for_each(remove_nulls);
    }
}
