//! Built-in wording, and the user's own templates.

use break_time::clients::codex;
use break_time::language::{Form, Language};
use break_time::rules::occasion::{BreakKind, Occasion};
use break_time::rules::schedule::Reminder;
use break_time::settings::{Settings, Style};
use break_time::store::home::Home;
use break_time::suggestion::filter::{self, Suggestion};
use break_time::wording::reminder::MAX_CHARACTERS;
use break_time::wording::{Renderer, template_check};

use crate::support::server::closed_port;
use crate::support::{Sandbox, assert_has};

/// Calls `check` for every language, style, kind of break and firmness.
fn for_every_occasion(check: impl Fn(&Renderer, &Settings, Occasion)) {
    let sandbox = Sandbox::empty();
    let home = Home::at(sandbox.path(".break-time"));
    for language in Language::all() {
        for style in [Style::Friendly, Style::Poetic, Style::Aggressive] {
            let settings = Settings { language, style, ..Settings::default() };
            for ((kind, sky), minutes) in template_check::conditions()
                .flat_map(|condition| [94, 127, 1234].map(|minutes| (condition, minutes)))
            {
                let reminder = Reminder { minutes, ..Reminder::default() };
                check(
                    &Renderer::new(&home, &settings),
                    &settings,
                    Occasion { reminder, kind, sky, temperature: None },
                );
            }
        }
    }
}

#[test]
fn every_reminder_has_its_figures_its_shape_and_its_script_and_differs_from_the_last() {
    for_every_occasion(|renderer, settings, mut occasion| {
        let mut last = String::new();
        // These have no hint.
        for number in 11..20 {
            (occasion.reminder.number, occasion.reminder.level_number) = (number, number);
            let text = renderer.render_reminder(&occasion, None, None);
            let figures = if occasion.reminder.minutes == 1234 {
                ["20", "34"].map(String::from)
            } else {
                [occasion.reminder.minutes.to_string(), "☕".into()]
            };
            assert!(text.starts_with("☕ ") && figures.iter().all(|figure| text.contains(figure)), "{text}");
            assert!(occasion.kind == BreakKind::Enough || text.contains("10"), "{text}");
            assert_eq!(text.contains("Open-Meteo"), occasion.sky.is_some(), "{text}");
            assert_eq!(text.lines().count(), if settings.style == Style::Poetic { 4 } else { 1 }, "{text}");
            assert!(
                filter::script_share(
                    &text.replace("Open-Meteo.com", "").replace("break-time", ""),
                    settings.language
                ) > 0.7,
                "{text}"
            );
            assert!(text.chars().count() <= 250 && text != last, "{text}");
            last = text;
        }
    });
}

#[test]
fn the_longest_suggestion_with_hint_and_credit_is_within_the_limit() {
    let suggestion = Suggestion { text: "x".repeat(filter::MAX_CHARACTERS), names_break: false };
    for_every_occasion(|renderer, _, mut occasion| {
        for number in 3..8 {
            (occasion.reminder.number, occasion.reminder.guess) = (number, Some(120));
            let text = renderer.render_reminder(&occasion, Some(&suggestion), Some(&codex::CLIENT));
            assert!(
                text.chars().count() <= MAX_CHARACTERS
                    && (number < 5 || text.contains(&suggestion.text))
                    && text.contains("120"),
                "{text}"
            );
        }
    });
}

#[test]
fn every_language_has_every_file_and_each_works_as_a_starting_point_for_your_own() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["package", "."]);
    let names = |language: Language| {
        let files = sandbox.files(&format!("break-time/templates/{}", language.code()));
        Vec::from_iter(files.into_keys().map(|path| path.file_name().unwrap().to_owned()))
    };
    assert!(Language::all().all(|language| names(language) == names(Language::ENGLISH)));
    let home = Home::at(sandbox.path("break-time"));
    assert_eq!(
        (template_check::overrides(&home).0, template_check::faults(&home, &Settings::default())),
        (22, vec![])
    );
}

#[test]
fn your_own_template_is_used_and_cannot_drive_the_terminal() {
    let sandbox = Sandbox::with("thresholds = [5]");
    sandbox.write(
        ".break-time/templates/en/friendly.j2",
        "\u{feff}{{ kind | upper }}\u{1b}\u{2060}\u{e0041} 🧘\u{200d}♀\u{fe0f} after\u{3164} {{ minutes }}\r\n",
    );
    assert_eq!(
        sandbox.work(0..10),
        ["☕ STRETCH 🧘\u{200d}♀\u{fe0f} after 5 (Type /break now to take it, or /snooze 10 to put it off.)"]
    );
}

#[test]
fn a_broken_or_runaway_template_falls_back_and_its_line_is_named() {
    let cases = [
        ("fine\n{% if %}", "line 2"),
        ("fine\n\n{{ minuts }}", "line 3"),
        ("\n{% for a in range(9999) %}{% for b in range(9999) %}x{% endfor %}{% endfor %}", "line 2"),
        ("{{ 'x' * 99999999 }}", "line 1"),
        ("{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}", "line 1"),
        ("{{ 'x' * 401 }}", "more than"),
        ("", "no text"),
    ];
    for (template, fault) in cases {
        let sandbox = Sandbox::with("thresholds = [5]");
        sandbox.write(".break-time/templates/en/friendly.j2", template);
        assert_has(&*sandbox.work(0..10)[0], &["5 minutes", "10 minutes"]);
        assert_has(sandbox.ok(&["preview"]), &["en/friendly.j2", fault]);
        assert_has(sandbox.fails(&["doctor"]), &["en/friendly.j2", fault]);
    }
}

/// With the layouts of version 0.1 as the user's own, each marked so that its use shows.
fn with_first_layouts(config: &str) -> Sandbox {
    let sandbox = Sandbox::with(config);
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/program/stored/templates-1");
    for file in std::fs::read_dir(stored).unwrap().flatten() {
        let source = std::fs::read_to_string(file.path()).unwrap();
        sandbox
            .write(&format!(".break-time/templates/en/{}", file.file_name().display()), format!("§{source}"));
    }
    sandbox
}

#[test]
fn your_own_layouts_from_the_first_version_still_get_their_variables() {
    let sandbox = with_first_layouts("thresholds = [10]");
    sandbox.codex("codex-tui").work(0..5);
    assert_has(&*sandbox.work(12..13)[0], &["§(Was that 12-minute silence", "reset break-time"]);
    assert_has(sandbox.ok(&["snooze", "4h"]), &["§Snoozed for 240 min, until 13:12"]);
    assert_has(sandbox.ok(&["status"]), &["§12 min without a break, since 09:00", "240 more min"]);
    assert_has(sandbox.ok(&["stats"]), &["§Today: 12m worked", "Mon 01-04  ▌                        12m"]);
    assert_has(sandbox.ok(&["preview"]), &["§Reminder:", "because §the model is switched off"]);
    assert_has(sandbox.fails(&["config", "set", "style", "rude"]), &["§style takes friendly"]);
    assert_has(sandbox.fails(&["config", "set", "stop_at", "x"]), &["stop_at takes a time of day"]);
    assert_has(sandbox.fails(&["set", "microbreak_seconds", "x"]), &["takes seconds"]);
    assert_has(sandbox.fails(&["set", "microbreak_minutes", "x"]), &["takes minutes"]);
    assert_has(sandbox.fails(&["set", "scope", "x"]), &["agent or all"]);
    assert_has(sandbox.ok(&["stats", "month"]), &["§Today: 12m worked", "Mon 01-04"]);
    assert_has(sandbox.fails(&["snooze", "x"]), &["§Nothing was snoozed"]);
    assert_has(sandbox.ok(&["reset"]), &["§Enjoy the break"]);
    assert_has(sandbox.ok(&["resume"]), &["§Reminders are back on"]);
    for (message, answer) in
        [("break-time set style poetic", "Reminders are poetic"), ("break-time help", "Send any")]
    {
        assert!(sandbox.prompt(message)["stopReason"].as_str().unwrap().starts_with(answer));
    }
    let home = Home::at(sandbox.path(".break-time"));
    assert_eq!(
        (template_check::overrides(&home), template_check::faults(&home, &Settings::default())),
        ((7, vec![]), vec![])
    );
}

#[test]
fn a_layout_of_your_own_can_serve_every_language() {
    let sandbox = Sandbox::with("language = 'ja'");
    sandbox.write(".break-time/templates/status.j2", "{{ minutes | duration }} {{ say('line.due') }}");
    assert_eq!(sandbox.ok(&["status"]), "0分 休憩の時間\n");
}

#[test]
fn the_first_five_reminders_and_then_every_tenth_have_a_hint_in_that_clients_way() {
    for (codex, hints) in
        [(false, ["/break now", "/snooze 10"]), (true, ["taking a break", "snooze break-time 10"])]
    {
        let sandbox = Sandbox::with("thresholds = [5]\nrepeat_minutes = 5");
        let sandbox = if codex { sandbox.codex("codex-tui") } else { &sandbox };
        let shown = sandbox.work(0..65);
        let hinted = (0..shown.len()).filter(|at| hints.iter().all(|hint| shown[*at].contains(hint)));
        assert_eq!(Vec::from_iter(hinted), [0, 1, 2, 3, 4, 10]);
    }
}

#[test]
fn what_each_hint_says_to_send_works_in_every_language() {
    for language in Language::all() {
        let sandbox = Sandbox::with(&format!("language = '{}'", language.code()));
        let hint = language.text("footer.snooze_phrase", &[]);
        hint.split(['"', '「', '」', '“', '”'])
            .skip(1)
            .step_by(2)
            .for_each(|message| drop(sandbox.prompt(message)));
        let status = sandbox.status();
        assert_eq!([&status["break_left_minutes"], &status["snoozed_minutes"]], [10, 10], "{hint}");
    }
}

#[test]
fn from_three_hours_on_a_length_is_hours_and_minutes() {
    let lengths = [1, 179, 180, 241, 1500, 2880].map(|minutes| Language::ENGLISH.length(minutes, Form::Long));
    assert_eq!(lengths, ["1 minute", "179 minutes", "3 hours", "4 hours 1 minute", "1 day 1 hour", "2 days"]);
    let sandbox = Sandbox::with("language = 'ja'");
    sandbox.work(0..190);
    assert_has(sandbox.ok(&["snooze", "2d"]), &["2日スヌーズ"]);
    assert_has(sandbox.ok(&["status"]), &["休憩なしで3時間5分", "今日の合計は3時間5分"]);
    assert_has(sandbox.ok(&["statusline"]), &["☕ 3時間5分", "残り2日"]);
}

#[test]
fn an_error_in_a_japanese_answer_has_no_english_sentence() {
    let broken = Sandbox::with("language = 'ja'\nstyle = poetic");
    let blocked = Sandbox::with("language = 'ja'");
    blocked.write(".break-time/state.json/file", "");
    blocked.write(".break-time/config.lock/file", "");
    let template = Sandbox::with(&format!(
        "language = 'ja'\nlatitude = 1\nlongitude = 1\nweather_url = '{}'",
        closed_port()
    ));
    template.write(".break-time/templates/ja/friendly.j2", "{{ minuts }}");
    let answers = [
        broken.prompt("break-time set style poetic").to_string(),
        blocked.prompt("/snooze")["systemMessage"].to_string(),
        blocked.fails(&["snooze"]),
        blocked.fails(&["config", "set", "style", "poetic"]),
        template.ok(&["preview"]),
    ];
    for answer in answers {
        let prose = String::from_iter(answer.split('`').step_by(2));
        let is_english = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase());
        let words = Vec::from_iter(prose.split(' '));
        assert!(!answer.is_ascii() && !words.windows(2).any(|pair| pair.iter().all(is_english)), "{answer}");
    }
}

#[test]
fn your_own_layouts_from_version_three_still_get_their_variables() {
    let sandbox = Sandbox::with("thresholds = [10]");
    let stored = [
        ("stats.j2", include_str!("wording/stats-0.3.0.j2")),
        ("status.j2", include_str!("wording/status-0.3.0.j2")),
    ];
    for (name, source) in stored {
        sandbox.write(&format!(".break-time/templates/{name}"), format!("§{source}"));
    }
    sandbox.work(0..65);
    assert_has(sandbox.ok(&["stats", "month"]), &["§", "Mon 01-04 ██ ", "1h00    1h00      0  2"]);
    assert_has(sandbox.ok(&["status"]), &["§", "60 minutes without a break"]);
}
