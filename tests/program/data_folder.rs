//! `BREAK_TIME_HOME` as a folder that others use too, `uninstall --purge`, and a run under `sudo`.

use std::fs;

use break_time::store::files::save_cache;
use break_time::store::home::Home;
use break_time::store::writing::WATCHER_LOCK_PREFIX;
use serde_json::{Value, json};

use crate::support::server::Server;
use crate::support::{NINE, Sandbox, assert_has};

/// Every name that we use, holding what another program might.
const THEIRS: [(&str, &str); 9] = [
    ("config.toml", "model = \"theirs\"\nport = 80\n[site]\n"),
    ("config.lock", "4711"),
    ("history.jsonl", "{\"display\":\"hello\"}\n"),
    ("log", "2027-01-04T09:00:00+00:00 info: started\n"),
    ("weather.json", "{\"at\":1,\"city\":\"Oslo\"}"),
    ("draft.json", "{\"title\":\"mine\"}"),
    ("imported", "photos"),
    ("templates/en/friendly.j2", "theirs"),
    ("templates/site/index.html", "theirs"),
];

fn with_data_directory(name: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.set("BREAK_TIME_HOME", sandbox.path(name).to_str().unwrap());
    sandbox
}

/// Makes us write the state, the history, the log and the worker's files.
fn write_data_files(sandbox: &Sandbox) {
    sandbox.work(0..10);
    sandbox.ok(&["reset"]);
    sandbox.feed(&["worker", "90", &(NINE + 5400).to_string(), "0"], "");
}

#[test]
fn nothing_of_another_programs_is_written_to_or_purged() {
    let sandbox = with_data_directory("shared");
    THEIRS.iter().for_each(|(name, text)| sandbox.write(&format!("shared/{name}"), text));
    sandbox.write(".agent-recess/config.json", "{}");
    let before = (sandbox.files("shared"), fs::metadata(sandbox.path("shared")).unwrap().permissions());
    let now = || (sandbox.files("shared"), fs::metadata(sandbox.path("shared")).unwrap().permissions());
    assert_has(sandbox.ok(&["uninstall", "--purge"]), &["nothing shows that it is ours"]);
    assert!(now() == before);

    sandbox.ok(&["install", "--claude"]);
    write_data_files(&sandbox);
    assert_has(sandbox.fails(&["config", "set", "style", "poetic"]), &["config.toml", "BREAK_TIME_HOME"]);
    assert_has(
        sandbox.fails(&["doctor"]),
        &["log is another program's", "history.jsonl is another", "BREAK_TIME_HOME"],
    );
    assert!(sandbox.path("shared/state.json").exists());
    sandbox.ok(&["uninstall", "--purge"]);
    assert_eq!(now(), before);
}

#[test]
fn settings_and_templates_that_would_suit_us_stay_where_we_never_ran_or_others_live() {
    for (we_ran, more) in [
        (false, "worker.lock"),
        (false, "config.lock"),
        (true, "notes.txt"),
        (true, "log/2026.txt"),
        (true, "templates/base.j2"),
    ] {
        let sandbox = with_data_directory("shared");
        for (name, text) in
            [("config.toml", "model = ''"), ("templates/en/friendly.j2", "theirs"), (more, "")]
        {
            sandbox.write(&format!("shared/{name}"), text);
        }
        let before = sandbox.files("shared");
        if we_ran {
            write_data_files(&sandbox);
        }
        sandbox.ok(&["uninstall", "--purge"]);
        assert_eq!(sandbox.files("shared"), before, "beside {more}");
    }
}

#[test]
fn a_folder_that_holds_only_ours_is_purged_whole() {
    let weather = json!({"current": {"temperature_2m": 20, "apparent_temperature": 20, "precipitation": 0, "weather_code": 0, "wind_speed_10m": 1, "is_day": 1}});
    let service = Server::answering(200, weather);
    for name in [".break-time", "my data"] {
        let sandbox = with_data_directory(name);
        sandbox.write(".agent-recess/config.json", json!({"latitude": 1, "longitude": 1}).to_string());
        sandbox.write(&format!("{name}/templates/ja/poetic.j2"), "mine");
        sandbox.ok(&["install", "--claude"]);
        sandbox.ok(&["config", "set", "weather_url", &service.url]);
        write_data_files(&sandbox);
        sandbox.write(&format!("{name}/{WATCHER_LOCK_PREFIX}0123456789abcdef.lock"), "");
        for file in ["links.json", "links-status.json", "event-error"] {
            save_cache(&Home::at(sandbox.path(name)), file, &json!({})).unwrap();
        }
        for file in ["weather.json", "draft.json", "history.jsonl", "log", "imported"] {
            assert!(sandbox.path(name).join(file).exists(), "{file} is not covered");
        }
        sandbox.ok(&["uninstall", "--purge"]);
        assert!(!sandbox.path(name).exists(), "{:?}", sandbox.files(name).keys());
    }
}

#[test]
fn a_folder_of_the_first_release_is_purged_whole() {
    let sandbox = with_data_directory("my data");
    let files = [
        ("state.json", include_str!("stored/state-1.json")),
        ("history.jsonl", include_str!("stored/history-1.jsonl")),
        ("log", "2027-01-04T09:00:00+00:00 reminder: shown\n"),
        ("config.toml", "style = 'poetic'"),
        ("worker.lock", ""),
        ("templates/en/status.j2", "mine"),
    ];
    files.iter().for_each(|(name, text)| sandbox.write(&format!("my data/{name}"), text));
    sandbox.ok(&["uninstall", "--purge"]);
    assert!(!sandbox.path("my data").exists());
}

#[test]
fn a_history_from_before_the_file_list_is_continued_however_it_starts() {
    let record = "[1,\"streak\",1799040000,600]\n";
    let truncated = (0..record.len() - 2).map(|length| (record[..length].to_owned(), 5));
    let first_lines =
        ["[1,\"short_break\",1799030000,0]\n", "[1,\"fol\n", "\0\0\0", "\u{feff}", "ak\",1,6]\r\n"];
    for (history, expected_minutes) in
        truncated.chain(first_lines.map(|line| (format!("{line}{record}"), 15)))
    {
        let sandbox = with_data_directory("my data");
        sandbox.write("my data/history.jsonl", &history);
        sandbox.work(0..10);
        sandbox.ok(&["reset"]);
        assert!(
            sandbox.read("my data/history.jsonl").ends_with("[1,\"streak\",1799053200,300]\n"),
            "{history:?}"
        );
        let stats: Value = serde_json::from_str(&sandbox.ok(&["stats", "--json", "--days", "1"])).unwrap();
        assert_eq!(stats["days"][0]["worked_minutes"], expected_minutes, "{history:?}");
    }
}

#[test]
fn a_file_that_we_created_stays_ours_whatever_it_holds_and_a_later_one_of_theirs_is_spared() {
    let sandbox = with_data_directory("shared");
    write_data_files(&sandbox);
    sandbox.ok(&["config", "set", "style", "poetic"]);
    for name in ["history.jsonl", "log"] {
        sandbox.write(&format!("shared/{name}"), b"\xff junk");
    }
    sandbox.write("shared/config.toml", "[notes]\n");
    sandbox.write("shared/links.json", "[\"theirs\"]");
    sandbox.ok(&["snooze"]);
    sandbox.ok(&["config", "set", "style", "poetic"]);
    assert_has(
        String::from_utf8_lossy(&fs::read(sandbox.path("shared/history.jsonl")).unwrap()),
        &["snooze"],
    );
    sandbox.write("shared/config.toml", "style = 'poetic'");
    sandbox.ok(&["uninstall", "--purge"]);
    assert_eq!(Vec::from_iter(sandbox.files("shared").into_values()), [b"[\"theirs\"]"]);
}

#[test]
fn a_setting_is_saved_while_a_hook_has_the_file_open() {
    let sandbox = Sandbox::with("");
    let reader = fs::File::open(sandbox.path(".break-time/config.toml")).unwrap();
    sandbox.ok(&["config", "set", "style", "poetic"]);
    drop(reader);
    assert_eq!(sandbox.read(".break-time/config.toml"), "model = \"\"\nstyle = \"poetic\"\n");
}

/// Only the superuser can give a file away, so for anyone else this checks that their files stay theirs.
#[cfg(unix)]
#[test]
fn all_that_is_written_belongs_to_the_homes_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let sandbox = Sandbox::empty();
    sandbox.write(crate::install::SETTINGS, "{}");
    for name in ["", ".claude", crate::install::SETTINGS] {
        let _ = chown(sandbox.path(name), Some(4711), Some(4712));
    }
    sandbox.ok(&["install", "--claude", "--codex", "--statusline"]);
    sandbox.ok(&["config", "set", "style", "poetic"]);
    write_data_files(&sandbox);
    let owner = |path: &std::path::Path| fs::metadata(path).map(|file| file.uid()).unwrap();
    for file in sandbox.files("").into_keys() {
        for path in file.ancestors().take_while(|path| *path != sandbox.home) {
            assert_eq!(owner(path), owner(&sandbox.home), "{}", path.display());
        }
    }
}

#[test]
fn a_settings_file_is_ours_despite_a_slip_and_anothers_despite_a_key_like_ours() {
    let cases = [
        ("stlye = 'poetic'", 0),
        ("model = ''\nhistory = true\nzzz = 1", 0),
        ("model = 'x'\nport = 80", 1),
        ("model = 'x'\nnotify = true\n[tui]", 1),
    ];
    for (text, code) in cases {
        let sandbox = with_data_directory("shared");
        sandbox.write("shared/config.toml", text);
        assert_eq!(sandbox.feed(&["config", "set", "language", "en"], "").code, Some(code), "{text}");
        assert_eq!(sandbox.read("shared/config.toml") == text, code == 1);
    }
}
