//! Help, suggestions and errors, and that chat and a shell take the same words.

use break_time::language::Language;

use crate::support::{Sandbox, assert_has};

#[test]
fn every_example_in_the_help_works_in_that_client() {
    for (language, is_codex) in Language::all().flat_map(|language| [(language, false), (language, true)]) {
        let sandbox = Sandbox::with(&format!("language = '{}'", language.code()));
        let sandbox = if is_codex { sandbox.codex("codex-tui") } else { &sandbox };
        let help = sandbox.prompt("break-time help")["stopReason"].as_str().unwrap().to_owned();
        let (rows, footer) = help.split_at(help.find("\n  break-time doctor").unwrap());
        assert_has(footer, &["break-time link add"]);
        let examples =
            Vec::from_iter(rows.lines().filter_map(|row| row.strip_prefix("  ")?.split_once("  ")));
        assert_eq!(examples.len(), 14, "{help}");
        for (example, purpose) in examples {
            assert!(example.starts_with('/') != is_codex && !purpose.contains("help."), "{help}");
            assert_eq!(sandbox.prompt(example)["continue"], false, "{example}");
        }
    }
}

#[test]
fn chat_and_a_shell_give_the_same_answer_to_the_same_words() {
    let start_streak = || {
        let sandbox = Sandbox::with("");
        sandbox.work(0..10);
        sandbox
    };
    for words in [
        "pause 2h",
        "off for today",
        "reset please",
        "status today",
        "break end",
        "done for today",
        "settings all",
        "presets",
        "preset Hourly",
        "use the pomodoro preset",
        "change style to poetic",
        "プリセット",
    ] {
        let in_shell = start_streak().ok(&Vec::from_iter(words.split(' ')));
        for name in ["break-time", "/break-time"] {
            let in_chat = start_streak().prompt(&format!("{name} {words}"))["stopReason"].take();
            assert_eq!(in_chat, in_shell.trim_end());
        }
    }
}

#[test]
fn configure_is_left_to_the_agent() {
    for prompt in ["/break configure", "/break-time configure"] {
        assert!(Sandbox::with("").prompt(prompt).is_null());
    }
    assert_has(Sandbox::with("").ok(&["configure"]), &["thresholds"]);
}

#[test]
fn a_mistyped_command_gets_a_suggestion_and_changes_nothing() {
    let sandbox = Sandbox::with("");
    for (typed, suggested) in [
        ("break-time snoze 10", "`break-time snooze 10`"),
        ("snoze break-time for 2 hours", "`break-time snooze for 2 hours`"),
        ("/break stauts", "`break-time status`"),
        ("/break edn", "`break-time break end`"),
        ("$break-time stats mnth", "`break-time stats month`"),
    ] {
        assert_has(sandbox.prompt(typed)["stopReason"].clone(), &[suggested]);
    }
    assert_has(sandbox.fails(&["snoze", "10"]), &["`break-time snooze 10`"]);
    assert_eq!(sandbox.status()["snoozed_minutes"], 0);
}

#[test]
fn no_error_echoes_a_control_character_or_repeats_the_name() {
    let sandbox = Sandbox::with("");
    let text = "a\u{9b}2J\u{1b}]0;\u{7}\u{202e}b";
    let is_clean = |output: &str| !output.contains(['\u{9b}', '\u{1b}', '\u{7}', '\u{202e}']);
    let verbs = "stats|stats --days|preview|preset|set style|unset|config get|config|completions|doctor|break|snooze|";
    for verb in verbs.split('|') {
        let error = sandbox.fails(&Vec::from_iter(verb.split_whitespace().chain([text])));
        assert!(is_clean(&error) && !error.starts_with("break-time: break-time"), "{verb}: {error:?}");
    }
    for prompt in [format!("/break-time preset {text}"), format!("/break-time set {text} 1")] {
        let answer = sandbox.prompt(&prompt)["stopReason"].as_str().unwrap().to_owned();
        // Claude Code puts the plugin's name before an answer.
        assert!(is_clean(&answer) && !answer.starts_with("break-time"), "{answer:?}");
    }
}

#[test]
fn the_agent_is_pre_approved_only_for_commands_that_run_no_program_and_send_no_data() {
    let files = [
        include_str!("../../../skill/SKILL.md"),
        include_str!("../../../commands/break.md"),
        include_str!("../../../commands/break-reset.md"),
        include_str!("../../../commands/snooze.md"),
    ];
    let patterns = files.iter().flat_map(|file| file.split("Bash(").skip(1));
    let patterns = Vec::from_iter(patterns.map(|rest| rest.split_once(')').unwrap().0));
    let sandbox = Sandbox::with("");
    for pattern in patterns {
        let words = Vec::from_iter(pattern.strip_prefix("break-time ").unwrap().split(' '));
        assert!(!["*", "link", "watch", "install", "uninstall", "set"].contains(&words[0]), "{pattern}");
        let Some((&"*", fixed)) = words.split_last() else { continue };
        for tail in ["on_event x", "set on_event x", "set ollama_url 127.0.0.1:1", "ollama_url 127.0.0.1:1"] {
            sandbox.fails(&[fixed, &Vec::from_iter(tail.split(' '))].concat());
        }
    }
    assert_eq!(sandbox.read(".break-time/config.toml"), "model = \"\"\n");
}
