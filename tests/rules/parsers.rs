//! Durations, time ranges, addresses and settings files, as people type them and as nobody should.

use break_time::settings::address::ollama_url;
use break_time::settings::duration::{MAX_MINUTES, compact, minutes};
use break_time::settings::file::Loaded;
use break_time::settings::hours::Hours;
use break_time::settings::shared::SharedSettings;
use break_time::settings::{KEYS, Notify, ParseError, Problem, Settings, Style, stored_value};
use break_time::setup::import::script_values;
use proptest::prelude::*;

#[test]
fn durations_read_as_people_type_them() {
    let good = [
        ("010", 10),
        ("30m", 30),
        ("45M", 45),
        ("2h", 120),
        ("1h30m", 90),
        ("1h30", 90),
        ("1.5 hours", 90),
        ("7d", 10080),
    ];
    for (text, expected) in good {
        assert_eq!(minutes(text), Some(expected), "{text}");
    }
    for text in [
        "", "abc", "-5", "+5", "1e308", "nan", "inf", "0x10", "1.5", "1 30", "30m1h", "10081", "8d", "h",
        ".", "30s",
    ] {
        assert_eq!(minutes(text), None, "{text}");
    }
}

#[test]
fn seconds_read_with_or_without_a_unit() {
    let read = |text| stored_value("microbreak_seconds", text).ok().flatten()?.as_integer();
    for text in ["20", "20s", "20 S", "20 sec", "20 seconds", "２０秒", "20초"] {
        assert_eq!(read(text), Some(20), "{text}");
    }
    assert_eq!(["1m", "2 minutes"].map(read), [Some(60), Some(120)]);
    assert_eq!(["4", "301", "6m", "-20", "s", "20ms", "20x"].map(read), [None; 7]);
}

#[test]
fn a_range_holds_its_start_and_not_its_end() {
    let night = Hours::parse("22:00 - 7:00").unwrap();
    assert_eq!([21, 22, 6, 7].map(|hour| night.left(hour * 3600)), [None, Some(9 * 3600), Some(3600), None]);
    for text in ["", "12:00", "12:00-12:00", "25:00-26:00", "12:60-13:00", "12:5-13:00", "noon-one", "+1-2"] {
        assert_eq!(Hours::parse(text), Err(ParseError::Invalid), "{text}");
    }
}

#[test]
fn a_range_belongs_to_the_day_on_which_it_starts() {
    // 5 January 1970 was a Monday.
    let left = |text, day: i64, hour: i64| Hours::parse(text).unwrap().left(((4 + day) * 24 + hour) * 3600);
    let held = |text, hour| Vec::from_iter((0..7).filter(|day| left(text, *day, hour).is_some()));
    assert_eq!((held("sat-sun", 0), held("sat-sun", 23)), (vec![5, 6], vec![5, 6]));
    assert_eq!(
        (held("mon-fri 12:00-13:00", 12), held("mon-fri 12:00-13:00", 13)),
        (vec![0, 1, 2, 3, 4], vec![])
    );
    assert_eq!(
        (held("fri-mon 6pm-8am", 19), held("fri-mon 6pm-8am", 7)),
        (vec![0, 4, 5, 6], vec![0, 1, 5, 6])
    );
    assert_eq!(left("sat-sun", 6, 20), Some(4 * 3600));
}

#[test]
fn days_and_times_are_stored_in_one_form() {
    let cases = [
        ("quiet_hours", "Weekends", r#"["sat-sun"]"#),
        ("quiet_hours", "Saturdays and Sundays", r#"["sat", "sun"]"#),
        ("quiet_hours", "sat sun", r#"["sat", "sun"]"#),
        ("quiet_hours", "Monday to Friday noon to 1pm", r#"["mon-fri 12:00-13:00"]"#),
        ("quiet_hours", "12-13 weekdays", r#"["mon-fri 12:00-13:00"]"#),
        ("quiet_hours", "sat-sun, 6pm-8am", r#"["sat-sun", "18:00-08:00"]"#),
        ("quiet_hours", "'mon', 'wed 12-13'", r#"["mon", "wed 12:00-13:00"]"#),
        (
            "quiet_hours",
            "6-8pm, 11-1pm, 10pm-7, 9am-5",
            r#"["18:00-20:00", "11:00-13:00", "22:00-07:00", "09:00-17:00"]"#,
        ),
        ("quiet_hours", "12-13 22-7 9-12", r#"["12:00-13:00", "22:00-07:00", "09:00-12:00"]"#),
        ("quiet_hours", "12:00-01:00, 11:00-10:00, 0-24", r#"["12:00-01:00", "11:00-10:00", "00:00-24:00"]"#),
        ("stop_at", "6.30 P.M.", r#""18:30""#),
        ("stop_at", "18", r#""18:00""#),
        ("stop_at", "midnight", r#""00:00""#),
        ("thresholds", "45m 1h30m 2h", "[45, 90, 120]"),
        ("thresholds", "1h 30m, 2h45", "[90, 165]"),
        ("notify", "Unseen", r#""unseen""#),
        ("notify", "always", "true"),
        ("notify", "never", "false"),
    ];
    for (key, typed, stored) in cases {
        assert_eq!(stored_value(key, typed).unwrap().unwrap().to_string(), stored);
    }
    assert_eq!(
        Loaded::parse("stop_at = 18:00:00").settings.stop_at.unwrap().seconds_since_midnight(),
        18 * 3600
    );
    assert_eq!(Loaded::parse("quiet_hours = ['mon', 'wed 12-13']").problems, []);
    assert!(stored_value("quiet_hours", "mon-fri 12-13 18-19").is_err());
}

#[test]
fn an_ambiguous_value_is_refused_with_two_readings_that_are_each_accepted() {
    let cases = [
        ("quiet_hours", "12-1", ["12:00-13:00", "12:00-01:00"]),
        ("quiet_hours", "mon-fri 9-5", ["mon-fri 09:00-17:00", "mon-fri 21:00-05:00"]),
        ("quiet_hours", "12:30-1:30", ["12:30-13:30", "12:30-01:30"]),
        ("quiet_hours", "1-2", ["13:00-14:00", "01:00-02:00"]),
        ("quiet_hours", "6pm-8", ["18:00-20:00", "18:00-08:00"]),
        (
            "quiet_hours",
            "mon,wed 12-13",
            [r#""mon 12:00-13:00", "wed 12:00-13:00""#, r#""mon", "wed 12:00-13:00""#],
        ),
        ("stop_at", "5:30", ["17:30", "05:30"]),
        ("stop_at", "10.30", ["22:30", "10:30"]),
        ("thresholds", "2h 45", ["45, 120", "165"]),
        ("thresholds", "1, 2 and 3 hours", ["60, 120, 180", "1, 2, 180"]),
    ];
    for (key, typed, readings) in cases {
        assert_eq!(
            stored_value(key, typed),
            Err(Problem::Ambiguous { key, readings: readings.map(String::from) })
        );
        assert!(readings.iter().all(|reading| stored_value(key, reading).is_ok()), "{readings:?}");
        for line in [format!("{key} = '{typed}'"), format!("{key} = ['{typed}']")] {
            let loaded = Loaded::parse(&line);
            assert_eq!(loaded.problems, [stored_value(key, typed).unwrap_err()], "{line}");
            assert_eq!(loaded.settings, Settings::default(), "{line}");
        }
    }
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    let cases = [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        ("box:1234", "http://box:1234"),
        (":1234", "http://127.0.0.1:1234"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::]", "http://[::1]:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::1]:1234", "http://[::1]:1234"),
        ("http://box", "http://box:80"),
        ("https://box/ollama/", "https://box:443/ollama"),
        (" \"box:1234\" ", "http://box:1234"),
        ("box:99999", "http://box:11434"),
    ];
    for (text, expected) in cases {
        assert_eq!(ollama_url(text).as_deref(), Some(expected), "{text}");
    }
    assert_eq!(["ftp://box", "https://jo:secret@box", "a b"].map(ollama_url), [None, None, None]);
}

#[test]
fn a_bad_value_or_key_costs_only_itself() {
    let loaded =
        Loaded::parse("thresholds = [45]\nstyle = 'rude'\nrepeat_minuts = 5\nlatitude = nan\nlongitude = 3");
    assert_eq!(
        loaded.settings,
        Settings { thresholds: vec![45], longitude: Some(3.0), ..Settings::default() }
    );
    assert_eq!(loaded.problems.len(), 3);
    assert!(
        loaded
            .problems
            .contains(&Problem::UnknownKey { key: "repeat_minuts".into(), closest: Some("repeat_minutes") })
    );
}

#[test]
fn a_file_of_unknown_keys_is_told_in_ten_lines_and_its_known_keys_apply() {
    let loaded = Loaded::parse(
        &((0..5000).map(|number| format!("a{number} = 1\n")).collect::<String>() + "notify = true"),
    );
    assert_eq!((loaded.problems.len(), loaded.settings.notify), (10, Notify::Always));
}

#[test]
fn a_syntax_error_does_not_switch_back_on_what_was_switched_off() {
    let loaded = Loaded::parse("model = \"\"\nstyle = poetic\nhistory = false\n");
    assert!(matches!(loaded.problems[..], [Problem::Syntax { line: 2, .. }]));
    assert_eq!(loaded.settings, Settings { model: String::new(), history: false, ..Settings::default() });
}

#[test]
fn a_look_alike_character_is_named() {
    for (text, code) in [("notify =\u{a0}true", '\u{a0}'), ("style = “poetic”", '“')] {
        let problems = Loaded::parse(text).problems;
        assert!(
            matches!(&problems[..], [Problem::Syntax { line: 1, look_alike: Some(found), .. }] if *found == code),
            "{problems:?}"
        );
    }
}

#[test]
fn a_file_as_an_editor_saves_it_reads_like_a_clean_one() {
    let loaded = Loaded::parse(
        "\u{feff}thresholds = \"90, 45\"\r\nstyle = \"Poetic\" # nice\r\nlanguage = \"ja-JP\"\r\n",
    );
    assert_eq!(loaded.problems, []);
    let Settings { thresholds, style, language, .. } = loaded.settings;
    assert_eq!((thresholds, style, language.code()), (vec![45, 90], Style::Poetic, "ja"));
}

#[test]
fn the_older_tools_file_is_read_as_data() {
    let text = "THRESHOLDS=\"45 90\"   # minutes\r\n# STYLE=poetic\r\nIDLE_GAP=5\r\nexport IDLE_GAP='$(touch x)'\r\n";
    let values: Vec<_> = script_values(text).into_iter().map(|(_, key, value)| (key, value)).collect();
    assert_eq!(values[0], ("thresholds", "45 90".to_owned()));
    assert!(values.len() == 2 && values[1].1.starts_with("$(touch"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_duration_is_in_range_and_reads_back(text in "[0-9 .dhmeinor+-]{0,9}|\\PC{0,12}") {
        if let Some(read) = minutes(&text) {
            prop_assert!(read <= MAX_MINUTES && !text.contains(['-', '+']));
            prop_assert_eq!(minutes(&compact(read.into())), Some(read));
        }
    }

    #[test]
    fn any_range_reads_back_and_ends_within_a_day(text in "[0-2]?[0-9](:[0-6][0-9])? ?[-~–] ?[0-2]?[0-9](:[0-6][0-9])?|\\PC{0,12}", at in 0..200_000i64) {
        if let Ok(hours) = Hours::parse(&text) {
            prop_assert_eq!(Hours::parse(&hours.to_string()), Ok(hours));
            prop_assert!(hours.left(at).is_none_or(|left| (1..=86_400).contains(&left)));
        }
    }

    #[test]
    fn what_config_set_accepts_loads_again_unchanged(key in prop::sample::select(KEYS), text in "[0-9:,/ hm.\"'\\[\\]-]{0,14}|(https?://)?[a-z:\\[\\]0-9./]{0,12}|\\PC{0,8}|on|off|ja|Poetic") {
        let mut settings = Settings::default();
        let accepted = settings.set(key, &text).is_ok();
        let line = settings.get(key).map(|value| format!("{key} = {value}")).unwrap_or_default();
        prop_assert_eq!(&Loaded::parse(&line).settings, &settings);
        prop_assert!(accepted || settings == Settings::default());
    }

    #[test]
    fn the_file_refuses_what_config_set_refuses(key in prop::sample::select(KEYS), text in "(mon|wed|sat|[123]|3h|45|12-13|9-5|, | | and |/){1,6}") {
        prop_assume!(key != "on_event", "only the file can hold it");
        let is_refused = stored_value(key, &text).is_err();
        for line in [format!("{key} = '{text}'"), format!("{key} = ['{text}']")] {
            let loaded = Loaded::parse(&line);
            prop_assert!(!is_refused || !loaded.problems.is_empty() && loaded.settings == Settings::default(), "{line}");
        }
    }

    #[test]
    fn any_settings_file_gives_usable_settings(text in "((thresholds|break_minutes|quiet_hours|\\PC{0,3}) ?= ?[0-9\\[\\],\"'{}.e 한-]{0,8}\r?\n){0,4}") {
        let settings = Loaded::parse(&text).settings;
        prop_assert!(settings.break_minutes > 0 && settings.thresholds.is_sorted() && !settings.thresholds.contains(&0));
    }

    #[test]
    fn any_older_settings_file_gives_each_key_once_at_most(text in "((export )?(THRESHOLDS|IDLE_GAP|STYLE|\\PC{0,3})=[0-9a-z \"'$()`#;\\\\한]{0,10}\r?\n?){0,5}") {
        // Whatever came before, a key has one entry, and the last assignment gives its value.
        let values = script_values(&format!("{text}\nIDLE_GAP=6\nIDLE_GAP=7\n"));
        let idle_gaps = values.iter().filter(|(_, key, _)| *key == "idle_gap_minutes");
        prop_assert_eq!(Vec::from_iter(idle_gaps.map(|(_, _, value)| value.as_str())), ["7"]);
    }
}

#[test]
fn a_laptops_settings_have_the_same_bounds_as_the_file() {
    let apply = |laptop: Settings| SharedSettings::new(&laptop, 0).apply(&Settings::default());
    let valid = Settings { repeat_minutes: 0, microbreak_seconds: 5, ..Settings::default() };
    assert_eq!(apply(valid.clone()), Some(valid.clone()));
    for invalid in [
        Settings { repeat_minutes: MAX_MINUTES + 1, ..valid.clone() },
        Settings { microbreak_seconds: 4, ..valid.clone() },
        Settings { microbreak_minutes: Some(0), ..valid.clone() },
        Settings { thresholds: vec![90, 45], ..valid.clone() },
        Settings { thresholds: vec![0], ..valid },
    ] {
        assert_eq!(apply(invalid), None);
    }
}
