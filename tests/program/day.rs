//! `stats` and `statusline`.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::{NINE, PROGRAM, Sandbox, assert_has};

fn days(sandbox: &Sandbox, count: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.ok(&["stats", "--json", "--days", count])).unwrap()["days"].take()
}

/// One reminder is followed, and the other is ignored.
fn worked_day(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(config);
    sandbox.work(0..95);
    sandbox.work(120..235);
    sandbox.ok(&["snooze", "5"]);
    sandbox
}

#[test]
fn today_is_a_timeline_and_the_week_is_bars() {
    let text = worked_day("").ok(&["stats"]);
    let top = "\
Today: 3h20 worked, 1 break

09:00       10:00       11:00       12:00
██████████████████······██████████████████████
                  ▲                       ▲
";
    assert!(text.starts_with(top), "{text}");
    assert_has(&*text, &["Mon 01-04 ███▊       3h20    1h50   20m      1   2", "1 of 2"]);
    assert!(!text.contains("Sun"), "no rows before the first day of use: {text}");
    assert_has(worked_day("").at(3 * 1440).ok(&["stats", "14"]), &["Mon 01-04", "Tue 01-05", "Thu 01-07"]);
}

#[test]
fn a_reminder_was_followed_if_its_streak_ended_soon_and_a_break_came_after() {
    let followed = |ends: i64, back: Option<i64>, now: i64| {
        let sandbox = Sandbox::with("");
        let mut lines =
            format!("[1,\"streak\",{NINE},{}]\n[1,\"reminder\",{},0]\n", ends * 60, NINE + 90 * 60);
        lines.extend(back.map(|back| format!("[1,\"streak\",{},600]\n", NINE + back * 60)));
        sandbox.write(".break-time/history.jsonl", lines);
        days(sandbox.at(now), "1")[0]["reminders_followed"] == 1
    };
    let cases =
        [(105, Some(115), 200), (106, Some(130), 200), (92, Some(96), 200), (92, None, 96), (89, None, 99)];
    assert_eq!(cases.map(|(ends, back, now)| followed(ends, back, now)), [true, false, false, false, true]);
}

#[test]
fn a_break_shorter_than_a_column_still_shows() {
    let sandbox = Sandbox::with("");
    let streaks = [(NINE, 5 * 3600 + 120), (NINE + 5 * 3600 + 720, 10 * 3600)];
    sandbox.write(
        ".break-time/history.jsonl",
        streaks.map(|(at, length)| format!("[1,\"streak\",{at},{length}]\n")).concat(),
    );
    assert_has(sandbox.at(16 * 60).ok(&["stats"]), &["█·█", "█ 20 min of work"]);
}

#[test]
fn json_has_iso_dates_and_the_same_figures() {
    let streaks = [("09", 90), ("11", 110)].map(
        |(hour, minutes)| json!({"start": format!("2027-01-04T{hour}:00:00+00:00"), "minutes": minutes}),
    );
    let today = json!({"date": "2027-01-04", "worked_minutes": 200, "longest_streak_minutes": 110, "breaks": 1,
        "reminders": 2, "reminders_followed": 1, "snoozes": 1, "past_reminder_minutes": 20, "is_estimate": true,
        "streaks": streaks});
    assert_eq!(days(&worked_day(""), "1"), json!([today]));
}

#[test]
fn the_longest_day_fits_a_narrow_pane_in_every_language() {
    for language in break_time::language::Language::all() {
        let sandbox = Sandbox::with(&format!("language = '{}'", language.code()));
        for hours in [5, 11, 17, 23] {
            let (start, seconds) = (NINE - 5 * 3600, hours * 3600 - 1);
            sandbox.write(
                ".break-time/history.jsonl",
                format!("[1,\"streak\",{start},{seconds}]\n[1,\"reminder\",{},0]\n", start + seconds)
                    + &format!("[1,\"streak\",{},{seconds}]\n", start - 7 * 86_400),
            );
            let text = sandbox.at(18 * 60).ok(&["stats"]);
            assert!(text.lines().all(|line| line.width() <= 50) && !text.contains('\x1b'), "{text}");
            let in_chat = sandbox.prompt("break-time stats")["stopReason"].take();
            assert!(in_chat.as_str().unwrap().lines().all(|line| line.width() <= 40), "{in_chat}");
        }
    }
}

#[cfg(unix)]
#[test]
fn days_turn_at_four_and_durations_survive_daylight_saving_and_travel() {
    let sandbox = Sandbox::with("");
    // From 01:00 on 14 March in New York, for three real hours, across the jump from 02:00 to 03:00.
    sandbox.write(".break-time/history.jsonl", "[1,\"streak\",1805004000,10800]\n");
    let worked = |zone: &str| {
        let days = days(sandbox.set("TZ", zone).set("BREAK_TIME_NOW", "1805030000"), "2");
        [0, 1].map(|index| days[index]["worked_minutes"].clone())
    };
    assert_eq!(worked("EST5EDT,M3.2.0,M11.1.0"), [120, 60]);
    assert_eq!(worked("JST-9"), [0, 180]);
}

#[test]
fn with_history_off_nothing_is_kept() {
    let sandbox = worked_day("history = false\ndaily_limit_minutes = 210");
    assert_eq!(
        (sandbox.read_optional(".break-time/history.jsonl"), sandbox.read_optional(".break-time/log")),
        (None, None)
    );
    assert_has(sandbox.ok(&["stats"]), &["History is off"]);
    assert_has(&*sandbox.work(235..245)[0], &["3 hours 30 minutes"]);
}

#[test]
fn the_status_line_shows_time_worked_time_left_and_a_snooze() {
    let sandbox = Sandbox::with("");
    assert_eq!(sandbox.ok(&["statusline"]), "☕ 0m\n");
    sandbox.work(0..35);
    sandbox.ok(&["snooze", "20"]);
    assert_eq!(sandbox.ok(&["statusline"]), "☕ 30m · break in 60m · snoozed 20m\n");
    sandbox.work(35..90);
    assert_eq!(
        sandbox.at(91).feed(&["statusline", "--append"], "one\nmain\n").stdout,
        "one\nmain  ☕ 91m · break due\n"
    );
}

#[test]
fn a_break_stays_due_until_it_is_taken() {
    let sandbox = Sandbox::with("");
    sandbox.work(0..105);
    assert_eq!(sandbox.ok(&["statusline"]), "☕ 100m · break due\n");
    sandbox.work(130..135);
    assert_eq!(sandbox.ok(&["statusline"]), "☕ 0m · break in 90m\n");
}

#[test]
fn the_status_line_does_not_wait_for_standard_input() {
    let sandbox = Sandbox::with("");
    let mut child = sandbox.command(PROGRAM, &["statusline"]).spawn().unwrap();
    let _open = child.stdin.take();
    assert!(child.wait().unwrap().success());
}

#[test]
fn stats_give_the_usual_break_and_compare_with_the_days_before() {
    let sandbox = Sandbox::with("");
    let last_week = NINE - 7 * 86_400;
    let streaks =
        [(last_week, 150), (NINE, 60), (NINE + 68 * 60, 52), (NINE + 132 * 60, 48), (NINE + 240 * 60, 30)];
    let lines = streaks.map(|(at, minutes)| format!("[1,\"streak\",{at},{}]\n", minutes * 60)).concat();
    sandbox.write(".break-time/history.jsonl", lines + &format!("[1,\"reminder\",{},0]\n", last_week + 5400));
    let text = sandbox.at(300).ok(&["stats"]);
    assert!(
        text.ends_with("\n\nUsual break: 12 minutes\nPrevious 7 days: longest 2h30, followed 0 of 1\nOver: 0m, and 1h00 before\n"),
        "{text}"
    );
}

#[test]
fn a_night_shift_is_one_day() {
    let sandbox = Sandbox::with("day_starts_at = '14:00'");
    sandbox.write(".break-time/history.jsonl", format!("[1,\"streak\",{},28800]\n", NINE + 13 * 3600));
    let today = days(sandbox.at(22 * 60), "1")[0].take();
    assert_eq!((&today["date"], &today["worked_minutes"]), (&json!("2027-01-04"), &json!(480)));
}

#[cfg(unix)]
#[test]
fn status_and_stats_give_the_same_total_on_a_daylight_saving_day() {
    // In Berlin the clocks change at 01:00 UTC on these days, in the working day that began at 04:00 the day before.
    for (change, day_length_hours) in [("2027-03-28T01:00:00Z", 23), ("2027-10-31T01:00:00Z", 25)] {
        let sandbox = Sandbox::with("thresholds = []");
        let change = (chrono::DateTime::parse_from_rfc3339(change).unwrap().timestamp() - NINE) / 60;
        let day_start = change + if day_length_hours == 23 { 60 } else { 120 } - day_length_hours * 60;
        sandbox.set("TZ", "Europe/Berlin").work(day_start - 30..day_start + 31);
        sandbox.work(change..change + 21);
        assert_eq!([&sandbox.status()["today_minutes"], &days(&sandbox, "1")[0]["worked_minutes"]], [50, 50]);
    }
}
