//! Which messages are commands, in four languages, and which are work.

use break_time::calendar;
use break_time::language::fold;
use break_time::phrases::{self, BreakEnd, Command, End, Meaning};
use break_time::settings::Settings;
use chrono::{Local, TimeZone};
use proptest::prelude::*;

fn meaning(prompt: &str) -> String {
    described(phrases::read(prompt, |_| true))
}

fn meaning_after_a_reminder(prompt: &str) -> String {
    match phrases::read(prompt, |_| true) {
        Meaning::Work => described(phrases::reply(prompt)),
        meaning => described(meaning),
    }
}

/// The state in which the most messages are commands.
fn meaning_during_a_break(prompt: &str) -> String {
    match (phrases::read(prompt, |_| true), phrases::read_during_break(prompt)) {
        (Meaning::Work, Meaning::Work) => described(phrases::reply(prompt)),
        (Meaning::Work, meaning) | (meaning, _) => described(meaning),
    }
}

/// An end is given in minutes from 09:00 on a Monday.
fn described(meaning: Meaning) -> String {
    let now = Local.with_ymd_and_hms(2027, 1, 4, 9, 0, 0).unwrap().timestamp();
    let minutes_to = |end| {
        calendar::end_time(end, now, Settings::default().day_starts_at)
            .map_or("not now".into(), |at| ((at - now) / 60).to_string())
    };
    let command = match meaning {
        Meaning::Command(command) => command,
        Meaning::Leaving(BreakEnd::Given(end @ End::At(..))) => {
            return format!("leaving {}", minutes_to(end));
        }
        Meaning::Leaving(BreakEnd::Open) => return "leaving open".into(),
        Meaning::Leaving(_) => return "leaving".into(),
        Meaning::Work => return "work".into(),
    };
    let with =
        |name: &str, number: Option<u32>| number.map_or(name.into(), |number| format!("{name} {number}"));
    match command {
        Command::Snooze(end) => format!("snooze {}", minutes_to(end)),
        Command::Break(BreakEnd::Usual) => "break".into(),
        Command::Break(BreakEnd::Open) => "break open".into(),
        Command::EndBreak => "end".into(),
        Command::Settings { all } => if all { "settings all" } else { "settings" }.into(),
        Command::Preset(name) => name.map_or("presets".into(), |name| format!("preset {name}")),
        Command::Suggestion(command) => format!("suggest {command}"),
        Command::Break(BreakEnd::Given(end)) => format!("break {}", minutes_to(end)),
        Command::BadSnooze | Command::BadBreak => "usage".into(),
        Command::Ambiguous(readings) => readings.join(" or "),
        Command::Preview { minutes, prompt } => with(if prompt { "prompt" } else { "preview" }, minutes),
        Command::Stats { days } => with("stats", days.map(u32::from)),
        Command::Set { key, value } => format!("set {key} {}", phrases::plain_value(&key, &value)),
        Command::Unset { key } => format!("unset {key}"),
        command => format!("{command:?}").to_lowercase(),
    }
}

/// The cases are model-written: a message, a tab, and its meaning.
fn misread(table: &str, meaning: fn(&str) -> String) -> Vec<(&str, &str, String)> {
    let cases = table.lines().map(|line| line.split_once('\t').unwrap());
    cases.map(|(prompt, meant)| (prompt, meant, meaning(prompt))).filter(|case| case.1 != case.2).collect()
}

#[test]
fn each_message_means_what_it_says() {
    let wrong = misread(include_str!("phrases.tsv"), meaning);
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// These were written before the grammar. A command that it misses must reach the agent, never do something else.
#[test]
fn everyday_phrasings_are_carried_out_and_no_work_is_swallowed() {
    let wrong = misread(include_str!("everyday.tsv"), meaning);
    // Someone with a project of that name could mean this as work.
    assert_eq!(wrong, [("check break-time", "status", "work".into())]);
}

#[test]
fn a_plain_reply_to_a_reminder_needs_no_name_and_no_work_is_swallowed() {
    let wrong = misread(include_str!("replies.tsv"), meaning_after_a_reminder);
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn messages_that_control_a_break_are_understood_and_no_similar_work_is_swallowed() {
    let wrong = misread(include_str!("control.tsv"), meaning_during_a_break);
    assert!(wrong.is_empty(), "{wrong:?}");
}

/// These are model-labelled, each before its first run, and keep their labels.
#[test]
fn commands_are_told_from_work_that_resembles_them() {
    let wrong = misread(include_str!("lookalikes.tsv"), meaning_during_a_break);
    let expected = [
        // A typo is corrected only next to the tool's name.
        ("i'm bakc", "end", "work"),
        ("done for tody", "done", "work"),
        // This could be about a line or a version.
        ("back in 15", "leaving", "work"),
        // Either label is defensible for these three. `control.tsv` has them or their like as commands.
        ("back", "work", "end"),
        ("call it a day", "work", "done"),
        ("stop the break", "work", "end"),
        // `/break` takes the commands of `/break-time`, where `resume` ends a snooze.
        ("/break resume", "end", "resume"),
        ("break-time ?", "help", "work"),
        // These are the documented forms `stats PERIOD` and `preview MINUTES`.
        ("break-time stats 404", "work", "stats 404"),
        ("break-time preview 2", "work", "preview 2"),
    ];
    assert_eq!(wrong, expected.map(|(message, label, meaning)| (message, label, meaning.into())));
}

#[test]
fn a_return_is_work_unless_a_break_is_running() {
    for message in ["I'm back", "戻りました", "돌아왔어요", "我回来了"] {
        assert_eq!((meaning(message), meaning_during_a_break(message)), ("work".into(), "end".into()));
    }
}

#[test]
fn each_reading_on_offer_is_a_command() {
    let mut messages = Vec::new();
    for unclear in ["/snooze 1:30", "turn on break-time notifications", "break-time set daily limit 8"] {
        messages.extend(meaning(unclear).split(" or ").map(|reading| format!("break-time {reading}")));
    }
    assert_eq!(messages.len(), 6);
    for (meant, message) in messages.iter().map(|message| (meaning(message), message)) {
        assert!(meant != "work" && meant != "usage" && !meant.contains(" or "), "{message}: {meant}");
    }
}

#[test]
fn a_second_line_makes_it_work() {
    assert_eq!(meaning("snooze break-time\nand fix the test"), "work");
    assert_eq!(meaning("  snooze break-time\n"), "snooze 60");
}

#[test]
fn a_bare_name_that_the_person_has_taken_stays_theirs() {
    assert_eq!(phrases::read("/snooze 30", |_| false), Meaning::Work);
    assert_eq!(
        phrases::read("/break-time:snooze 30", |_| false),
        Meaning::Command(Command::Snooze(End::After(30)))
    );
}

const PIECES: [&str; 22] = [
    "break-time",
    "snooze",
    "reset",
    "status",
    " ",
    " ",
    " ",
    "for",
    "2",
    "hours",
    "$",
    "/",
    ":",
    ".",
    "スヌーズ",
    "時間",
    "半",
    "시간",
    "暂停",
    "３",
    "、",
    "\u{3000}",
];

fn near_commands() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(&PIECES[..]).prop_map(String::from), 1 => "\\PC"];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_verb_is_a_command_only_with_the_name_or_a_slash(prompt in near_commands()) {
        let folded = fold(prompt.trim());
        let is_command = matches!(phrases::read(&prompt, |_| true), Meaning::Command(_));
        prop_assert!(!is_command || folded.replace(['-', ' '], "").contains("breaktime") || folded.starts_with('/'));
    }

    #[test]
    fn a_message_that_also_asks_for_work_is_never_answered(before in near_commands(), after in near_commands()) {
        let prompt = format!("{before} fix it {after}");
        prop_assert!(meaning(&prompt) == "work" || fold(prompt.trim()).starts_with('/'));
    }
}
