//! What `stats` makes of a history: weeks, time past a reminder, and overlapping records.

use break_time::rules::days;
use break_time::rules::record::{Record, RecordKind};
use break_time::rules::time::Span;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::support::{NINE, Sandbox, assert_has};

const DAY: i64 = 24 * 60;

/// Each record is its kind, its start in minutes after nine, and its minutes.
fn create_history(config: &str, records: &[(&str, i64, i64)]) -> Sandbox {
    let sandbox = Sandbox::with(config);
    let line = |(kind, at, minutes): &(&str, i64, i64)| {
        format!("[1,\"{kind}\",{},{}]\n", NINE + at * 60, minutes * 60)
    };
    sandbox.write(".break-time/history.jsonl", String::from_iter(records.iter().map(line)));
    sandbox
}

fn get_days(sandbox: &Sandbox, period: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.ok(&["stats", "--json", period])).unwrap()["days"].take()
}

#[test]
fn time_past_the_first_reminder_of_each_streak_is_added_up() {
    let records = [
        ("streak", 0, 130),
        ("reminder", 90, 0),
        ("reminder", 120, 0),
        ("streak", 150, 60),
        // This one came as a notification, just after the user had left.
        ("reminder", 212, 0),
        ("streak", 240, 95),
        ("reminder", 330, 0),
    ];
    let sandbox = create_history("", &records);
    assert_eq!(get_days(sandbox.at(400), "today")[0]["past_reminder_minutes"], 45);
    assert_has(sandbox.ok(&["stats"]), &["over", "4h45    2h10   45m", "past the first reminder"]);
}

#[test]
fn time_past_a_reminder_is_split_where_the_day_turns() {
    let sandbox = create_history("", &[("streak", 17 * 60, 150), ("reminder", 18 * 60 + 40, 0)]);
    let days = get_days(sandbox.at(DAY), "2");
    assert_eq!([&days[0]["past_reminder_minutes"], &days[1]["past_reminder_minutes"]], [20, 30]);
    assert_eq!(get_days(&sandbox, "today")[0]["past_reminder_minutes"], 30);
}

#[test]
fn overlapping_streaks_count_once() {
    let records =
        [("streak", 0, 60), ("streak", 3, 60), ("streak", 10, 5), ("streak", 63, 10), ("streak", 100, 20)];
    let today = get_days(create_history("", &records).at(200), "today")[0].take();
    assert_eq!([&today["worked_minutes"], &today["longest_streak_minutes"], &today["breaks"]], [93, 63, 1]);
    // The running total for today adds up its streaks in the same way, in whatever order they come.
    let streaks = records
        .iter()
        .rev()
        .map(|(_, at, minutes)| Record::new(RecordKind::Streak, at * 60, Span(minutes * 60)));
    assert_eq!(days::worked(streaks), Span::minutes(93));
}

#[test]
fn a_period_over_two_weeks_has_a_row_for_each_week() {
    let day = |index: i64| [("streak", index * DAY, 300), ("reminder", index * DAY + 90, 0)];
    let records = Vec::from_iter((-60..3).flat_map(day));
    let sandbox = create_history("", &records);
    assert_has(sandbox.at(2 * DAY + 400).ok(&["stats", "14"]), &["Thu 12-24", "Wed 01-06"]);
    let text = sandbox.ok(&["stats", "month"]);
    let rows = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("Wk ")));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row[..5])),
        ["12-08", "12-14", "12-21", "12-28", "01-04"]
    );
    assert_has(rows[1], &["35h00    5h00 24h30"]);
    for language in break_time::language::Language::all() {
        let sandbox = create_history(&format!("language = '{}'", language.code()), &records[120..]);
        let text =
            sandbox.at(2 * DAY + 400).prompt("/break month")["stopReason"].as_str().unwrap().to_owned();
        assert!(text.contains("10h30") && text.lines().all(|line| line.width() <= 40), "{text}");
    }
}

#[test]
fn figures_from_pauses_that_no_desktop_observed_are_called_estimates() {
    let sandbox = create_history("", &[("streak", -DAY, 60), ("estimate", 60 - DAY, 0), ("streak", 0, 30)]);
    assert!(!sandbox.at(60).ok(&["stats", "today"]).contains("estimates"));
    assert_has(sandbox.ok(&["stats"]), &["These figures are estimates"]);
    let days = get_days(&sandbox, "2");
    assert_eq!([&days[0]["is_estimate"], &days[1]["is_estimate"]], [true, false]);

    sandbox.work(60..70);
    sandbox.write(".break-time/templates/stats.j2", "mine");
    assert_has(sandbox.ok(&["stats", "today"]), &["mine\n\nThese figures are estimates"]);
}
