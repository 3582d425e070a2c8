//! Follows HOOKS-101.md as a reader would, in a scratch home.
//!
//! An `sh` block is a script, saved under the last `~/` path that the text before it names. The
//! `console` blocks are typed into one shell, and must print what they show; `…` matches any text.
#![cfg(unix)]

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const TUTORIAL: &str = include_str!("../HOOKS-101.md");

struct Block {
    text_before: &'static str,
    body: &'static str,
}

fn blocks(language: &str) -> Vec<Block> {
    let parts: Vec<_> = TUTORIAL.split("\n```").collect();
    let mut found = Vec::new();
    for pair in parts.chunks_exact(2) {
        let (label, body) = pair[1].split_once('\n').expect("a block has a body");
        assert!(["sh", "console", "json"].contains(&label), "nothing checks a block marked {label:?}");
        if label == language {
            found.push(Block { text_before: pair[0], body });
        }
    }
    assert!(!found.is_empty(), "the tutorial has no {language} block");
    found
}

fn json_blocks() -> Vec<Value> {
    let parse = |body| serde_json::from_str(body).unwrap_or_else(|error| panic!("{error} in:\n{body}"));
    blocks("json").iter().map(|block| parse(block.body)).collect()
}

/// Each command of the transcripts, with the lines shown under it.
fn transcript() -> Vec<(&'static str, Vec<&'static str>)> {
    let mut steps = Vec::new();
    for line in blocks("console").iter().flat_map(|block| block.body.lines()) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command, Vec::new())),
            None => steps.last_mut().expect("a transcript starts with a command").1.push(line),
        }
    }
    steps
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, shown_rest)) = shown.split_once('…') else { return shown == printed };
    printed
        .strip_prefix(start)
        .is_some_and(|rest| (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|end| fits(shown_rest, end)))
}

/// A home folder with the tutorial's scripts saved in it.
struct Reader(TempDir);

impl Reader {
    fn new() -> Self {
        let home = tempfile::Builder::new().prefix("a reader ").tempdir().unwrap();
        for script in blocks("sh") {
            let (_, named) = script.text_before.rsplit_once("`~/").expect("the text says where to save it");
            let path = home.path().join(named.split('`').next().unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{}\n", script.body)).unwrap();
        }
        Self(home)
    }

    /// What the commands print. They must succeed, with nothing on standard error.
    fn shell(&self, commands: &str) -> String {
        let done = Command::new("/bin/sh")
            .args(["-c", commands, env!("CARGO_BIN_EXE_break-time")])
            .env_clear()
            .env("HOME", self.0.path())
            .env("PATH", "/usr/bin:/bin")
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.success() && errors.is_empty(), "{commands}\n{}\n{errors}", done.status);
        String::from_utf8(done.stdout).unwrap()
    }
}

/// One test, because a script cannot be run while another thread's child holds it open for writing.
#[test]
fn the_examples_do_what_the_text_shows() {
    let reader = Reader::new();
    reader.shell(r#""$0" package ~/.claude/skills"#);
    type_the_transcripts(&reader);
    run_the_registered_hooks(&reader);
    follow_the_links(&reader);
    assert!(!reader.0.path().join(".break-time/state.json").exists(), "the trial touched the real count");
}

fn type_the_transcripts(reader: &Reader) {
    let steps = transcript();
    let script: String = steps.iter().map(|(command, _)| format!("{command}\nprintf '\\0'\n")).collect();
    let printed = reader.shell(&script);
    let outputs: Vec<_> = printed.split_terminator('\0').collect();
    assert_eq!(outputs.len(), steps.len(), "the shell ended early");
    for ((command, shown), output) in steps.iter().zip(outputs) {
        let lines: Vec<_> = output.lines().collect();
        let same = lines.len() == shown.len() && shown.iter().zip(&lines).all(|(a, b)| fits(a, b));
        assert!(same, "$ {command}\nshown:   {shown:#?}\nprinted: {lines:#?}");
        for line in lines.iter().filter(|line| line.starts_with('{')) {
            assert!(serde_json::from_str::<Value>(line).is_ok(), "$ {command}\nnot JSON: {line}");
        }
    }
}

/// As a client would, on the real clock.
fn run_the_registered_hooks(reader: &Reader) {
    let files = json_blocks();
    let events = files.iter().filter_map(|file| file["hooks"].as_object()).flatten();
    let commands: Vec<_> =
        events.map(|(_, groups)| groups[0]["hooks"][0]["command"].as_str().unwrap()).collect();
    assert!(!commands.is_empty());
    for command in commands {
        let output = reader.shell(&format!("echo '{{}}' | {command}"));
        assert!(output.is_empty() || serde_json::from_str::<Value>(&output).is_ok(), "{command}: {output}");
    }
}

/// The tutorial is read in the skill folder, so it can link only to what is there.
fn follow_the_links(reader: &Reader) {
    let folder = reader.0.path().join(".claude/skills/break-time");
    let anchor = |heading: &str| heading.to_lowercase().replace(['.', ','], "").replace(' ', "-");
    let anchors: Vec<_> = TUTORIAL.lines().filter_map(|line| line.strip_prefix("## ")).map(anchor).collect();
    for link in TUTORIAL.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
        let found = match link.strip_prefix('#') {
            Some(name) => anchors.iter().any(|anchor| anchor == name),
            None => folder.join(link).exists(),
        };
        assert!(found, "the link to {link} leads nowhere");
    }
}

#[test]
fn every_json_block_parses_and_the_plugin_entry_is_the_real_one() {
    let files = (break_time::clients::claude::CLIENT.registration.files)();
    let (_, hooks) = files.iter().find(|(name, _)| name == "hooks/hooks.json").unwrap();
    let plugin: Value = serde_json::from_slice(hooks).unwrap();
    assert!(json_blocks().contains(&plugin["hooks"]["Stop"][0]["hooks"][0]));
}
