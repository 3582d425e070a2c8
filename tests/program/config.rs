//! `config`.

use crate::support::{PROGRAM, Sandbox, assert_has, finish};

const FILE: &str = ".break-time/config.toml";

#[test]
fn settings_all_lists_every_setting_with_its_meaning_and_whether_it_is_the_default() {
    let listing = Sandbox::with("style = 'poetic'").ok(&["settings", "all"]);
    assert_eq!(listing.lines().count(), break_time::settings::KEYS.len());
    let changed = listing.lines().filter(|line| !line.contains("# default · "));
    assert_eq!(Vec::from_iter(changed.map(|line| &line[..5])), ["style", "model"]);
    assert_has(listing, &["# default · the time to stop work for the day"]);
}

#[test]
fn settings_lists_the_main_keys_and_the_changed_ones() {
    let listing = Sandbox::with("history = false").ok(&["settings"]);
    assert_has(&*listing, &["thresholds = [90]", "history = false", "settings all"]);
    assert_eq!((listing.lines().count(), listing.contains("sense_calls")), (11, false), "{listing}");
}

#[test]
fn set_and_unset_say_what_will_now_happen() {
    let sandbox = Sandbox::with("");
    for (line, answer) in [
        ("set thresholds 60", "First reminder after 60 minutes, then every 30 minutes."),
        ("set repeat_minutes off", "First reminder after 60 minutes, and no more after that."),
        ("set thresholds 45,90", "Reminders after 45, 90 minutes, and no more after that."),
        ("set thresholds off", "No reminder comes, however long you work."),
        ("set microbreak_minutes 20", "A micro-break of 20 seconds comes every 20 minutes."),
        ("set microbreak_seconds 30s", "A micro-break of 30 seconds comes every 20 minutes."),
        ("unset microbreak_minutes", "Micro-breaks are off."),
        ("set daily_limit_minutes 8h", "After 8 hours of work in a day, you are told that it is enough."),
        ("set weather_url http://127.0.0.1:1/v1?key=SECRET", "The weather comes from http://127.0.0.1:1/v1…"),
    ] {
        assert_eq!(sandbox.ok(&Vec::from_iter(line.split(' '))).trim_end(), answer);
    }
}

#[test]
fn a_preset_writes_its_own_keys_and_default_unsets_all_four() {
    let sandbox = Sandbox::with("style = 'poetic' # mine\n");
    let before = sandbox.read(FILE);
    assert_has(sandbox.ok(&["preset"]), &["default", "hourly", "pomodoro", "eyes", "after 55 minutes"]);
    assert_has(sandbox.fails(&["preset", "tomato"]), &["no preset", "hourly, pomodoro"]);
    assert_has(sandbox.prompt("break-time preset tomato")["stopReason"].clone(), &["no preset"]);
    assert_eq!(sandbox.read(FILE), before);

    assert_has(sandbox.ok(&["preset", "eyes"]), &["every 20 minutes"]);
    let answer = sandbox.prompt("break-time preset pomodoro")["stopReason"].take();
    assert_has(answer, &["after 25 minutes, then every 10", "break of 5 minutes"]);
    let written = "microbreak_minutes = 20\nthresholds = [25]\nrepeat_minutes = 10\nbreak_minutes = 5\n";
    assert_eq!(sandbox.read(FILE), before.clone() + written);
    sandbox.ok(&["preset", "default"]);
    assert_eq!(sandbox.read(FILE), before);
}

#[test]
fn on_event_is_an_array_that_is_kept_as_written() {
    let loaded = break_time::settings::file::Loaded::parse("on_event = ['ｓａｙ', ' a, \"b\" ', '']");
    assert_eq!(loaded.settings.on_event, ["ｓａｙ", " a, \"b\" ", ""]);
    for value in ["'paplay bell.oga'", "['sleep', 1]", "true"] {
        let warning = Sandbox::with(&format!("on_event = {value}")).feed(&["status"], "").stderr;
        assert_has(warning, &["on_event takes", r#"["paplay", "bell.oga"]"#]);
    }
}

#[test]
fn each_on_event_example_in_the_manual_is_a_valid_setting() {
    let manual = include_str!("../../docs/settings.md");
    let examples = Vec::from_iter(manual.lines().filter(|line| line.starts_with("on_event = ")));
    assert_eq!(examples.len(), 6);
    for example in examples {
        assert!(break_time::settings::file::Loaded::parse(example).settings.on_event.len() > 1, "{example}");
    }
}

#[test]
fn no_command_sets_on_event_and_no_listing_shows_its_arguments() {
    let sandbox = Sandbox::with("on_event = ['notify', 'SECRET']");
    let before = sandbox.read(FILE);
    assert_has(sandbox.fails(&["config", "set", "on_event", "['x']"]), &["only in the settings file"]);
    for prompt in
        [r#"break-time set on_event ["x", "y"]"#, "/break set on-event x", "break-time unset on_event"]
    {
        assert_has(sandbox.prompt(prompt)["stopReason"].clone(), &["only in the settings file"]);
    }
    assert_eq!(sandbox.read(FILE), before);
    for listing in [sandbox.ok(&["config"]), sandbox.prompt("break-time settings all").to_string()] {
        assert!(listing.contains("on_event = [") && !listing.contains("SECRET"), "{listing}");
    }
    assert_has(sandbox.ok(&["unset", "on_event"]), &["No program runs"]);
}

#[test]
fn set_takes_values_as_people_type_them() {
    let sandbox = Sandbox::empty();
    let cases: [(&[&str], &str); 12] = [
        (&["thresholds", "45,90,120"], "[45, 90, 120]"),
        (&["thresholds", "1h", "90m"], "[60, 90]"),
        (&["thresholds", "45/1h30m/2 hours"], "[45, 90, 120]"),
        (&["thresholds", "４５，２ｈ"], "[45, 120]"),
        (&["repeat_minutes", "off"], "0"),
        (&["style", "Poetic"], "poetic"),
        (&["language", "Japanese"], "ja"),
        (&["quiet_hours", "12-13,", "22:00 - 7:00"], r#"["12:00-13:00", "22:00-07:00"]"#),
        (&["late_hours", "[]"], "[]"),
        (&["notify", "yes"], "true"),
        (&["model", ""], ""),
        (&["location", "-33.87,", "151.21"], "-33.87, 151.21"),
    ];
    for (words, stored) in cases {
        sandbox.ok(&[&["config", "set"], words].concat());
        assert_eq!(sandbox.ok(&["config", "get", words[0]]), format!("{stored}\n"));
    }
}

#[test]
fn a_refused_value_says_what_is_allowed_and_changes_nothing() {
    let sandbox = Sandbox::with("");
    assert_has(sandbox.fails(&["config", "set", "style", "rude"]), &["friendly, poetic or aggressive"]);
    assert_has(sandbox.fails(&["config", "set", "treshold", "5"]), &["Did you mean thresholds?"]);
    assert_has(sandbox.fails(&["config", "set", "location", "95,10"]), &["-90 to 90"]);
    assert_has(sandbox.fails(&["config", "unset", "colour"]), &["no setting"]);
    assert_eq!(sandbox.read(FILE), "model = \"\"\n");
}

#[test]
fn set_and_unset_keep_comments_and_line_ends() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        FILE,
        "# Mine\r\nnotify = true\r\n\r\n# Levels\r\nthresholds = [5]  # short\r\nstlye = 1\r\n# The end",
    );
    sandbox.ok(&["config", "set", "thresholds", "45"]);
    sandbox.ok(&["config", "unset", "notify"]);
    sandbox.ok(&["config", "unset", "stlye"]);
    sandbox.ok(&["config", "set", "history", "off"]);
    assert_eq!(
        sandbox.read(FILE),
        "# Mine\r\n\r\n# Levels\r\nthresholds = [45]  # short\r\n# The end\r\nhistory = false\r\n"
    );
}

#[test]
fn a_file_that_cannot_be_read_is_never_overwritten() {
    let sandbox = Sandbox::empty();
    let too_large = "# padding\n".repeat(7000);
    for (bytes, cause) in [(b"\nstyle = poetic".as_slice(), "line 2"), (too_large.as_bytes(), "64 KiB")] {
        sandbox.write(FILE, bytes);
        assert_has(sandbox.fails(&["config", "set", "notify", "on"]), &["config.toml", cause]);
        assert_has(sandbox.feed(&["status"], "").stderr, &["config.toml", cause]);
        assert_eq!(std::fs::read(sandbox.path(FILE)).unwrap(), bytes);
    }
}

#[test]
fn simultaneous_sets_all_land() {
    let sandbox = Sandbox::empty();
    let keys = [
        "repeat_minutes",
        "idle_gap_minutes",
        "break_minutes",
        "daily_limit_minutes",
        "latitude",
        "longitude",
    ];
    let running = keys.map(|key| sandbox.command(PROGRAM, &["config", "set", key, "7"]).spawn().unwrap());
    assert_eq!(running.map(|child| finish(child, "").code), [Some(0); 6]);
    assert_eq!(sandbox.read(FILE).lines().count(), 6);
}

#[cfg(unix)]
#[test]
fn edit_opens_the_file_and_reports_mistakes() {
    let sandbox = Sandbox::empty();
    let ran = sandbox.set("EDITOR", r#"/bin/sh -c 'echo "style = 7" >> "$0"'"#).feed(&["config", "edit"], "");
    assert_has(ran.stderr, &["style takes"]);
    assert_eq!(sandbox.ok(&["config", "path"]).trim_end(), sandbox.path(FILE).to_str().unwrap());
}

#[test]
fn set_rewrites_utf_16_as_utf_8_and_leaves_bytes_that_it_cannot_decode() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        FILE,
        Vec::from_iter("\u{feff}# café\nbanner = false\n".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    sandbox.ok(&["config", "set", "style", "poetic"]);
    assert_eq!(sandbox.read(FILE), "# café\nbanner = false\nstyle = \"poetic\"\n");
    sandbox.write(FILE, b"# caf\xe9\n");
    assert_has(sandbox.fails(&["config", "set", "style", "poetic"]), &["save it as UTF-8"]);
    assert_eq!(std::fs::read(sandbox.path(FILE)).unwrap(), b"# caf\xe9\n");
}

#[cfg(unix)]
#[test]
fn the_file_that_edit_starts_is_valid_with_every_line_uncommented() {
    let sandbox = Sandbox::empty();
    sandbox.set("EDITOR", "/bin/sh -c :").ok(&["config", "edit"]);
    let uncommented = String::from_iter(sandbox.read(FILE).split_inclusive('\n').map(|line| &line[1..]));
    let loaded = break_time::settings::file::Loaded::parse(&uncommented);
    assert_eq!(loaded.problems, []);
    assert!(break_time::settings::KEYS.iter().all(|key| loaded.settings.get(key).is_some()), "{uncommented}");
}

#[test]
fn the_list_keeps_a_services_key_to_itself() {
    let sandbox = Sandbox::with("weather_url = 'http://127.0.0.1:1/v1?apikey=SECRET'");
    assert_has(sandbox.ok(&["config"]), &["\"http://127.0.0.1:1/v1…\""]);
    let answer = sandbox.prompt("break-time settings").to_string();
    assert!(answer.contains("/v1…") && !answer.contains("SECRET"), "{answer}");
}

#[cfg(unix)]
#[test]
fn bash_completes_the_verbs_and_the_keys() {
    let sandbox = Sandbox::empty();
    let script = sandbox.ok(&["completions", "bash"]);
    for (before, typed, offered) in [("", "res", "reset resume\n"), ("config set", "st", "style stop_at\n")] {
        let press_tab = format!(
            "COMP_WORDS=(break-time {before} {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _break__time break-time {typed} ''; echo ${{COMPREPLY[@]}}"
        );
        assert_eq!(sandbox.shell("bash", format!("{script}{press_tab}")).stdout, offered);
    }
    assert!(!script.contains("worker"));
}
