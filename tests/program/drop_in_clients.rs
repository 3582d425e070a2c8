//! Copilot CLI and Gemini CLI, through the hook commands that `install` writes. A shell on a terminal plays the client.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, terminal};

struct Client {
    id: &'static str,
    hooks_file: &'static str,
    /// Where that file has the command.
    command: &'static str,
    variables: &'static str,
    events: [&'static str; 2],
    /// The fields of a message and of an answer.
    shows: [&'static str; 2],
}

const COPILOT: Client = Client {
    id: "--copilot",
    hooks_file: ".copilot/hooks/break-time.json",
    command: "/hooks/Stop/0/bash",
    variables: "COPILOT_CLI=1",
    events: ["UserPromptSubmit", "Stop"],
    shows: ["message", "responseContent"],
};

const GEMINI: Client = Client {
    id: "--gemini",
    hooks_file: ".gemini/extensions/break-time/hooks/hooks.json",
    command: "/hooks/AfterAgent/0/hooks/0/command",
    variables: "GEMINI_SESSION_ID=one",
    events: ["BeforeAgent", "AfterAgent"],
    shows: ["systemMessage", "reason"],
};

impl Client {
    fn installed(&self, config: &str) -> Sandbox {
        let sandbox = Sandbox::with(config);
        sandbox.ok(&["install", self.id]);
        sandbox
    }

    /// The lines that the hook prints. `first` is run by the client before it, and `option` is given to the client.
    fn send(&self, sandbox: &Sandbox, event: &Value, first: &str, option: &str) -> Vec<Value> {
        let (_keyboard, terminal) = terminal();
        let hook = sandbox.json(self.hooks_file).pointer(self.command).unwrap().as_str().unwrap().to_owned();
        let line =
            format!(r#"{first}; echo "$EVENT" | {} /bin/bash -c "$HOOK" >out 2>&1; exit"#, self.variables);
        let mut client = sandbox.command("/bin/bash", &["-c", &line, "client", option]);
        client.env("EVENT", event.to_string()).env("HOOK", hook);
        assert!(client.stdin(terminal.try_clone().unwrap()).stdout(terminal).status().unwrap().success());
        sandbox.read("out").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn event(&self, index: usize, prompt: &str, stamp: u32) -> Value {
        let timestamp = format!("2027-01-04T09:00:00.{stamp:03}Z");
        json!({"hook_event_name": self.events[index], "session_id": "one", "timestamp": timestamp, "prompt": prompt})
    }

    fn prompt(&self, sandbox: &Sandbox, text: &str, stamp: u32) -> Vec<Value> {
        self.send(sandbox, &self.event(0, text, stamp), ":", "")
    }

    fn stop(&self, sandbox: &Sandbox) -> Vec<Value> {
        self.send(sandbox, &self.event(1, "", 0), ":", "")
    }
}

#[test]
fn each_continues_claude_codes_streak_and_shows_the_reminder_in_its_own_way() {
    for (client, opening) in [(COPILOT, "\x1b[1;"), (GEMINI, "**")] {
        let sandbox = client.installed("thresholds = [10]");
        sandbox.set("NO_COLOR", "").work(0..10);
        assert!(client.prompt(sandbox.at(10), "go on", 1).is_empty());
        let reminder = client.stop(&sandbox)[0][client.shows[0]].take();
        assert!(reminder.as_str().unwrap().starts_with(opening), "{reminder}");
        assert_has(reminder, &["10 minutes"]);
        assert!(client.stop(&sandbox).is_empty());
    }
}

#[test]
fn a_reminder_for_the_agent_is_context_in_the_field_that_each_reads() {
    for (client, field) in
        [(COPILOT, "/additionalContext"), (GEMINI, "/hookSpecificOutput/additionalContext")]
    {
        let sandbox = client.installed("thresholds = [10]\ndelivery = 'agent'");
        sandbox.work(0..10);
        assert_has(
            client.prompt(sandbox.at(10), "go on", 1)[0].pointer(field).unwrap().clone(),
            &["10 minutes"],
        );
    }
}

#[test]
fn a_repeated_command_is_answered_again_and_a_doubled_hook_is_not() {
    for client in [COPILOT, GEMINI] {
        let sandbox = client.installed("");
        for stamp in [1, 2] {
            assert_has(
                client.prompt(&sandbox, "break-time snooze 30", stamp)[0][client.shows[1]].take(),
                &["30 min"],
            );
        }
        assert!(client.prompt(&sandbox, "break-time snooze 30", 2).is_empty());
    }
}

#[test]
fn a_headless_run_does_not_count() {
    for (client, first, option) in [
        (COPILOT, ":", "-p"),
        (COPILOT, "exec </dev/null", ""),
        (COPILOT, ":", "--prompt=go"),
        (GEMINI, "exec </dev/null", ""),
        (GEMINI, "exec >/dev/null", ""),
        (GEMINI, "export CI=true", ""),
        (GEMINI, ":", "-p"),
    ] {
        let sandbox = client.installed("");
        assert!(client.send(&sandbox, &client.event(0, "break-time status", 1), first, option).is_empty());
        assert_eq!(sandbox.status()["since"], Value::Null, "{} {first} {option}", client.id);
    }
}

#[test]
fn a_prompt_that_mentions_the_option_is_not_a_headless_run() {
    for client in [COPILOT, GEMINI] {
        let sandbox = client.installed("");
        for option in ["fix mkdir -p", "-p is what?", "--prompt-interactive=explain -p"] {
            assert!(
                !client.send(&sandbox, &client.event(0, "break-time status", 1), ":", option).is_empty(),
                "{option}"
            );
            client.send(&sandbox, &client.event(1, "", 2), ":", option);
        }
    }
}

#[test]
fn a_question_that_copilots_autopilot_answers_is_not_the_person() {
    for (answer, is_the_person) in
        [("User responded: yes", true), ("The user is not available to respond.", false)]
    {
        let sandbox = COPILOT.installed("");
        let event = json!({
            "hook_event_name": "PostToolUse", "session_id": "one", "timestamp": "2027-01-04T09:00:00Z",
            "tool_name": "AskUserQuestion", "tool_result": {"text_result_for_llm": answer},
        });
        COPILOT.send(&sandbox, &event, ":", "");
        assert_eq!(!sandbox.status()["since"].is_null(), is_the_person);
    }
}

#[test]
fn copilots_own_prompts_and_its_subagents_do_not_count() {
    let sandbox = COPILOT.installed("");
    for prompt in [
        "[Scheduled prompt #1]\ntick",
        "<system_notification>\nShell command \"x\" has completed.\n</system_notification>",
        "You have not yet marked the task as complete using the task_complete tool.",
    ] {
        COPILOT.prompt(&sandbox, prompt, 1);
    }
    let mut in_a_subagent = COPILOT.event(0, "look around", 2);
    in_a_subagent["agent_id"] = json!("a");
    COPILOT.send(&sandbox, &in_a_subagent, ":", "");
    assert_eq!(sandbox.status()["since"], Value::Null);
}

#[test]
fn a_persons_own_snooze_skill_in_copilot_stays_theirs() {
    let invoked = |sandbox: &Sandbox| {
        let skill = sandbox.read(".copilot/skills/snooze/SKILL.md");
        let prompt = format!(
            "The user explicitly invoked the \"/snooze\" skill. Follow its instructions now.\n\n\
             <skill-context name=\"snooze\">\n{skill}\n\nARGUMENTS: 30\n</skill-context>"
        );
        COPILOT.prompt(sandbox, &prompt, 1);
        sandbox.status()["snoozed_minutes"].take()
    };
    assert_eq!(invoked(&COPILOT.installed("")), 30);
    let sandbox = Sandbox::with("");
    sandbox.write(".copilot/skills/snooze/SKILL.md", "Silence the pager.");
    sandbox.ok(&["install", "--copilot"]);
    assert_eq!(invoked(&sandbox), 0);
}

#[test]
fn gemini_hears_nothing_from_a_program_that_is_broken_or_gone() {
    let sandbox = GEMINI.installed("");
    let program = ".gemini/extensions/break-time/bin/break-time";
    sandbox.write(program, b"\x7fELF\0");
    assert!(GEMINI.prompt(&sandbox, "go", 1).is_empty());
    fs::remove_file(sandbox.path(program)).unwrap();
    assert!(GEMINI.prompt(&sandbox, "go", 2).is_empty());
    assert_has(sandbox.fails(&["doctor"]), &["bin/break-time", "install --gemini"]);
}

#[test]
fn install_finds_each_where_its_variable_says_and_uninstall_leaves_nothing() {
    let sandbox = Sandbox::empty();
    for (variable, dir) in [("COPILOT_HOME", "a"), ("GEMINI_CLI_HOME", "b")] {
        sandbox.set(variable, sandbox.path(dir).to_str().unwrap());
    }
    sandbox.write("a/settings.json", "{}");
    sandbox.write("b/.gemini/settings.json", "{}");
    sandbox.ok(&["install"]);
    assert!(sandbox.path("a/hooks/break-time.json").exists());
    assert!(sandbox.path("b/.gemini/extensions/break-time/gemini-extension.json").exists());
    sandbox.ok(&["uninstall", "--purge"]);
    assert_eq!(sandbox.count_files(), 2);
}

#[test]
fn drop_ins_that_have_outlived_our_folder_are_reported_and_removed() {
    for verbs in [&["uninstall"][..], &["install", "uninstall"]] {
        let sandbox = COPILOT.installed("");
        fs::remove_dir_all(sandbox.path(".copilot/skills/break-time")).unwrap();
        assert_has(sandbox.fails(&["doctor"]), &["bin/break-time is missing", "install --copilot"]);
        verbs.iter().for_each(|verb| drop(sandbox.ok(&[verb])));
        assert_eq!(sandbox.files(".copilot").len(), 0);
    }
}

#[test]
fn doctor_sees_each_way_of_switching_the_hooks_off() {
    for (client, file, content, fix) in [
        (COPILOT, ".copilot/settings.json", "// mine\n{\"disableAllHooks\": true}", "disableAllHooks"),
        (COPILOT, COPILOT.hooks_file, "", "the hooks are missing"),
        (GEMINI, GEMINI.hooks_file, "{", "the hooks are missing"),
        (GEMINI, ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#, "hooksConfig.enabled"),
        (
            GEMINI,
            ".gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["break-time"]}}"#,
            "hooksConfig.disabled",
        ),
        (
            GEMINI,
            ".gemini/extensions/extension-enablement.json",
            r#"{"break-time": {"overrides": ["!/*"]}}"#,
            "gemini extensions enable",
        ),
    ] {
        let sandbox = client.installed("");
        sandbox.ok(&["doctor"]);
        sandbox.write(file, content);
        assert_has(sandbox.fails(&["doctor"]), &[fix]);
    }
}
