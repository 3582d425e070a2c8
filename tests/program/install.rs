//! `install`, `uninstall` and `package`.

mod autostart;
#[cfg(unix)]
mod dotfiles;

use std::fs;

use serde_json::{Value, json};

#[cfg(target_os = "linux")]
use crate::support::tracer::kill_when;
use crate::support::{PROGRAM, Sandbox, assert_has, finish};

pub const FOLDER: &str = ".claude/skills/break-time";
pub const HOOKS: &str = ".codex/hooks.json";
pub const SETTINGS: &str = ".claude/settings.json";

const THEIR_HOOKS: &str = "{\r\n\t\"description\": \"caf\\u00e9\",\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"echo break-time hook\"}]}\r\n\t\t],\r\n\t\t\"Interrupt\": []\r\n\t}\r\n}";
const THEIR_SETTINGS: &str = "\u{feff}{\n    \"statusLine\": {\"type\": \"command\", \"command\": \"cat; echo \\u0027 ok' # mine\"},\n    \"cleanupPeriodDays\": 1.50\n}\n";

pub fn with_both_clients() -> Sandbox {
    let sandbox = Sandbox::with("");
    sandbox.write(HOOKS, THEIR_HOOKS);
    sandbox.write(SETTINGS, THEIR_SETTINGS);
    sandbox
}

/// The file with each command as the examples give it.
fn as_example(mut file: Value) -> Value {
    for groups in file["hooks"].as_object_mut().unwrap().values_mut() {
        let hook = groups[0]["hooks"][0].as_object_mut().unwrap();
        let arguments = hook.shift_remove("args").map(|args| format!(" {}", args[0].as_str().unwrap()));
        let command = hook["command"].as_str().unwrap().to_owned() + &arguments.unwrap_or_default();
        assert!(command.contains("/bin/break-time") && command.ends_with(" hook"), "{command}");
        hook["command"] = json!("break-time hook");
    }
    file
}

#[test]
fn the_example_files_are_what_the_installer_produces() {
    let sandbox = Sandbox::empty();
    sandbox.ok(&["install", "--claude", "--codex"]);
    assert_eq!(as_example(sandbox.json(HOOKS)), sandbox.json(&format!("{FOLDER}/example-hooks.json")));
    assert_eq!(
        as_example(sandbox.json(&format!("{FOLDER}/hooks/hooks.json")))["hooks"],
        sandbox.json(&format!("{FOLDER}/example-settings.json"))["hooks"]
    );
    for manifest in [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"] {
        assert_eq!(sandbox.json(&format!("{FOLDER}/{manifest}"))["version"], env!("CARGO_PKG_VERSION"));
    }
    assert!(
        !sandbox.path(SETTINGS).exists() && !sandbox.path(".codex/skills/break-time/.claude-plugin").exists()
    );
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.count_files(), 0);
}

#[test]
fn install_sets_up_what_it_finds_shows_a_sample_and_says_what_is_left() {
    let sandbox = Sandbox::empty();
    assert_has(sandbox.fails(&["install"]), &["--claude, --codex"]);
    sandbox.write("other/config.toml", "");
    let said = sandbox.set("CODEX_HOME", sandbox.path("other").to_str().unwrap()).ok(&["install"]);
    assert_has(said, &["90 minutes", "/hooks", "from a shell"]);
    assert!(sandbox.path("other/hooks.json").exists() && !sandbox.path(".claude").exists());
    assert_has(sandbox.ok(&["install", "--claude"]), &["/reload-plugins"]);
}

#[test]
fn a_reader_that_has_gone_neither_cuts_install_short_nor_hides_a_fault() {
    let sandbox = Sandbox::with("");
    let unread = |arguments: &[&str]| {
        let (_, writer) = std::io::pipe().unwrap();
        sandbox.command(PROGRAM, arguments).stdout(writer).output().unwrap().status.code()
    };
    assert_eq!(unread(&["install", "--claude", "--codex"]), Some(0));
    assert!(sandbox.path(HOOKS).exists());
    assert_eq!(unread(&["doctor"]), Some(1), "Codex's hooks are not trusted yet");
    assert_eq!(unread(&["statusline"]), Some(0));
}

#[test]
fn a_dry_run_shows_the_same_plan_and_writes_nothing() {
    let sandbox = with_both_clients();
    for verb in [&["install", "--statusline"][..], &["uninstall", "--purge"]] {
        let before = sandbox.files("");
        let plan = sandbox.ok(&[verb, &["--dry-run"]].concat());
        assert!(sandbox.files("") == before);
        assert_has(&*plan, &[FOLDER, HOOKS, SETTINGS]);
        assert_has(sandbox.ok(verb), &Vec::from_iter(plan.lines().filter(|line| !line.contains("dry run"))));
    }
    assert!(!sandbox.path(".break-time").exists());
}

#[test]
fn ours_go_last_an_upgrade_changes_no_entry_and_uninstall_gives_back_the_same_bytes() {
    let sandbox = with_both_clients();
    let before = sandbox.files("");
    sandbox.ok(&["install", "--statusline"]);
    let hooks = sandbox.read(HOOKS);
    assert!(
        hooks.starts_with(&THEIR_HOOKS[..THEIR_HOOKS.find("]}\r\n").unwrap()])
            && !hooks.replace("\r\n", "").contains('\n')
    );
    assert_eq!(sandbox.json(HOOKS)["hooks"]["Stop"][1]["hooks"][0]["statusMessage"], "break-time");

    let installed = sandbox.files("");
    fs::remove_file(sandbox.path(".claude/skills/break-time/SKILL.md")).unwrap();
    assert_has(sandbox.ok(&["install", "--statusline"]), &["Upgrade", "keeps its trust"]);
    assert!(sandbox.files("") == installed);
    sandbox.ok(&["uninstall"]);
    assert!(sandbox.files("") == before);
}

#[test]
fn changes_made_since_install_survive_uninstall() {
    let sandbox = with_both_clients();
    sandbox.ok(&["install", "--statusline"]);
    sandbox.write(".claude/skills/break-time/notes.md", "mine");
    sandbox.write(SETTINGS, sandbox.read(SETTINGS).replace("1.50", "9"));
    let (mut hooks, later) =
        (sandbox.json(HOOKS), json!({"hooks": [{"type": "command", "command": "later"}]}));
    hooks["hooks"]["Interrupt"].as_array_mut().unwrap().push(later.clone());
    sandbox.write(HOOKS, hooks.to_string());

    assert_has(sandbox.ok(&["uninstall"]), &["trust them again"]);
    let mut expected: Value = serde_json::from_str(THEIR_HOOKS).unwrap();
    expected["hooks"]["Interrupt"] = json!([later]);
    assert_eq!(sandbox.json(HOOKS), expected);
    let settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)[3..]).unwrap();
    assert_eq!(
        settings,
        json!({"statusLine": {"type": "command", "command": "cat; echo ' ok' # mine"}, "cleanupPeriodDays": 9})
    );
    assert_eq!(sandbox.files(".claude/skills").len(), 1);
}

#[test]
fn a_broken_or_read_only_file_is_refused_with_its_name_and_the_snippet() {
    let cases = [
        ("{\"hooks\": {},}", "line 1"),
        ("// mine\n{}", "near \"// \""),
        ("\u{feff}{}", "byte-order mark"),
        ("[]", "object"),
        ("{\"Stop\": []}", "top-level key"),
        ("{\"hooks\": {\"Stop\": {}}}", "not a list"),
        ("{\"hooks\": {}, \"hooks\": {}}", "twice"),
        ("{}", "read-only"),
    ];
    let sandbox = Sandbox::with("");
    for (text, cause) in cases {
        sandbox.write(HOOKS, text);
        let mut permissions = fs::metadata(sandbox.path(HOOKS)).unwrap().permissions();
        if cause == "read-only" {
            permissions.set_readonly(true);
        }
        fs::set_permissions(sandbox.path(HOOKS), permissions).unwrap();
        assert_has(
            sandbox.fails(&["install"]),
            &["hooks.json", cause, "\"UserPromptSubmit\"", "bin/break-time"],
        );
        assert_eq!(sandbox.read(HOOKS), text);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_linked_into_a_read_only_folder_is_refused_with_the_snippet() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = with_both_clients();
    sandbox.write("store/hooks.json", "{}");
    fs::remove_file(sandbox.path(HOOKS)).unwrap();
    symlink("../store/hooks.json", sandbox.path(HOOKS)).unwrap();
    let set_mode =
        |mode| fs::set_permissions(sandbox.path("store"), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    assert_has(sandbox.fails(&["install"]), &["read-only", "\"UserPromptSubmit\""]);
    set_mode(0o755);
}

#[cfg(unix)]
#[test]
fn links_and_modes_stay_and_the_commands_run_in_a_shell() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = with_both_clients();
    fs::rename(sandbox.path(HOOKS), sandbox.path("dotfile.json")).unwrap();
    fs::set_permissions(sandbox.path("dotfile.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfile.json", sandbox.path(HOOKS)).unwrap();
    sandbox.ok(&["install", "--statusline"]);
    assert!(sandbox.path(HOOKS).is_symlink());
    assert_eq!(fs::metadata(sandbox.path("dotfile.json")).unwrap().permissions().mode() & 0o777, 0o640);

    let hook = sandbox.json(HOOKS)["hooks"]["Stop"][1]["hooks"][0]["command"].take();
    let prompt = sandbox.event("UserPromptSubmit", json!({"prompt": "/break"}));
    assert_eq!(sandbox.shell(hook.as_str().unwrap(), prompt.to_string()).hook_output()["continue"], false);
    let settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)[3..]).unwrap();
    let line = sandbox.at(5).shell(settings["statusLine"]["command"].as_str().unwrap(), "{}");
    assert_eq!(line.stdout, "{} ok  ☕ 5m · break in 85m\n");
}

#[cfg(target_os = "linux")]
#[test]
fn an_install_that_is_killed_can_be_run_again_and_undone() {
    use break_time::store::writing::{is_temporary, paths_in};
    let sandbox = with_both_clients();
    let before = sandbox.files("");
    let temporary_file_directories = [
        FOLDER,
        &format!("{FOLDER}/bin"),
        &format!("{FOLDER}/templates/ko"),
        ".claude",
        ".codex",
        ".break-time/bin",
    ];
    for directory in temporary_file_directories {
        let is_writing = || paths_in(&sandbox.path(directory)).any(|path| is_temporary(&path));
        assert!(
            kill_when(sandbox.command(PROGRAM, &["install", "--statusline"]), "", is_writing),
            "{directory}"
        );
        assert!(sandbox.json(HOOKS).is_object());
        sandbox.ok(&["install", "--statusline"]);
        sandbox.ok(&["uninstall"]);
        assert_eq!(Vec::from_iter(sandbox.files("").keys()), Vec::from_iter(before.keys()));
        assert!(sandbox.files("") == before);
    }
}

#[test]
fn runs_at_the_same_time_lose_nothing() {
    let sandbox = with_both_clients();
    sandbox.write(&format!("{FOLDER}/SKILL.md"), "my own skill");
    let before = sandbox.files("");
    for verb in ["install", "uninstall"].repeat(2) {
        let runs = [(); 3].map(|()| sandbox.command(PROGRAM, &[verb]).spawn().unwrap());
        assert_eq!(runs.map(|run| finish(run, "").code), [Some(0); 3]);
    }
    assert!(sandbox.files("") == before);
}

#[cfg(target_os = "linux")]
#[test]
fn an_uninstall_that_is_killed_still_gives_the_users_files_back() {
    let sandbox = with_both_clients();
    for name in ["HOOKS-101.md", "SKILL.md", "templates/zh/poetic.j2"] {
        sandbox.write(&format!("{FOLDER}/{name}"), "mine");
    }
    let before = sandbox.files("");
    for next in [&["uninstall"][..], &["install", "uninstall"]] {
        for removed_by_then in ["LICENSE", "HOOKS-101.md.before-break-time", ".break-time-files"] {
            sandbox.ok(&["install"]);
            let is_removed = || !sandbox.path(FOLDER).join(removed_by_then).exists();
            assert!(!is_removed() && kill_when(sandbox.command(PROGRAM, &["uninstall"]), "", is_removed));
            assert!(
                sandbox.path(&format!("{FOLDER}/SKILL.md.before-break-time")).exists(),
                "it had not finished"
            );
            next.iter().for_each(|verb| drop(sandbox.ok(&[verb])));
            assert!(sandbox.files("") == before, "{:?}", sandbox.files("").keys());
        }
    }
}

#[test]
fn uninstall_leaves_no_temporary_file_or_empty_folder() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--claude", "--codex"]);
    for dir in [".claude", ".codex", FOLDER, ".codex/skills/break-time/templates/ja"] {
        sandbox.write(&format!("{dir}/.break-time-tmpAbC123"), "half a file");
    }
    sandbox.ok(&["uninstall"]);
    assert_eq!([".claude", ".codex"].map(|dir| fs::read_dir(sandbox.path(dir)).unwrap().count()), [0, 0]);
}

#[test]
fn our_hooks_join_the_users_in_codexs_config_toml_in_each_form() {
    const CONFIG: &str = ".codex/config.toml";
    let forms = [
        "model = 'x' # mine\n\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'mine'\n\n[tui]\na = 1\n",
        "# mine\r\n[[hooks.Stop]]\r\nhooks = [{ type = 'command', command = 'mine' }]\r\n",
        "[hooks]\nStop = [{ hooks = [{ type = 'command', command = 'mine' }] }] # mine\n",
        "hooks = { Stop = [{ hooks = [{ type = 'command', command = 'mine' }] }] }\n",
    ];
    for theirs in forms {
        let sandbox = Sandbox::with("");
        sandbox.write(CONFIG, theirs);
        let before = sandbox.files("");
        sandbox.ok(&["install"]);
        let installed = sandbox.read(CONFIG);
        let hooks = toml::from_str::<Value>(&installed).unwrap()["hooks"].take();
        assert_eq!(hooks["Stop"][0]["hooks"][0]["command"], "mine");
        assert_eq!(hooks["Stop"][1]["hooks"][0]["statusMessage"], "break-time");
        assert_eq!((hooks.as_object().unwrap().len(), sandbox.path(HOOKS).exists()), (4, false));
        assert_has(sandbox.fails(&["doctor"]), &["not trusted"]);

        sandbox.write(CONFIG, installed.replace("~/", "/home/elsewhere/"));
        sandbox.ok(&["install"]);
        assert_eq!(sandbox.read(CONFIG), installed);
        sandbox.ok(&["uninstall"]);
        assert!(sandbox.files("") == before);

        sandbox.ok(&["install"]);
        sandbox.write(CONFIG, sandbox.read(CONFIG).replace("'mine'", "'changed'"));
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(CONFIG), theirs.replace("'mine'", "'changed'"));
    }
}

#[test]
fn hooks_that_codex_may_already_trust_are_moved_only_when_the_user_chooses() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--codex"]);
    let hooks = sandbox.read(HOOKS);
    sandbox.write(".codex/config.toml", "[[hooks.Stop]]\nhooks = [{ type = 'command', command = 'mine' }]\n");
    assert_has(sandbox.ok(&["install"]), &["keeps its trust", "warns at every start", "uninstall --codex"]);
    assert_eq!(sandbox.read(HOOKS), hooks);
    sandbox.ok(&["uninstall", "--codex"]);
    assert!(!sandbox.ok(&["install", "--codex"]).contains("warns") && !sandbox.path(HOOKS).exists());
}

#[cfg(unix)]
#[test]
fn antigravitys_folder_is_not_taken_for_gemini_clis() {
    let sandbox = Sandbox::with("");
    sandbox.write(".gemini/antigravity-cli/settings.json", "{}");
    sandbox.write(".gemini/GEMINI.md", "");
    assert_has(sandbox.fails(&["install"]), &["Antigravity is not supported"]);
    assert_has(sandbox.ok(&["doctor"]), &["Antigravity is not supported"]);
    sandbox.write(SETTINGS, "{}");
    assert!(!sandbox.ok(&["install"]).contains("Gemini") && !sandbox.path(".gemini/extensions").exists());
    sandbox.write(".gemini/settings.json", "{}");
    assert_has(sandbox.ok(&["install"]), &["Gemini CLI", "Antigravity is not supported"]);
}

#[test]
fn purge_removes_only_our_files() {
    let sandbox = with_both_clients();
    sandbox.write(".break-time/unrelated", "kept");
    sandbox.ok(&["snooze"]);
    sandbox.ok(&["uninstall", "--purge"]);
    assert_eq!(Vec::from_iter(sandbox.files(".break-time").into_values()), [b"kept"]);
}

#[test]
fn no_line_of_ours_is_left_in_english_for_another_language() {
    for language in ["ja", "ko", "zh"] {
        let sandbox = with_both_clients();
        sandbox.ok(&["config", "set", "language", language]);
        sandbox.prompt("go");
        let mut said = [sandbox.ok(&["install", "--statusline"]), sandbox.fails(&["doctor"])].concat();
        sandbox.write(HOOKS, "{\"Stop\": \"skills/break-time/bin/break-time\",}");
        said += &[sandbox.fails(&["doctor"]), sandbox.fails(&["uninstall"])].concat();
        for word in [" the ", " is ", " to ", " in ", " and ", "Fix", "FAULT", " ago", "_"] {
            let prose = said.lines().filter(|line| word != "_" || line.is_ascii());
            assert_eq!(Vec::from_iter(prose.filter(|line| line.contains(word))), [""; 0], "{language}");
        }
    }
}

#[cfg(windows)]
#[test]
fn on_windows_the_profile_is_the_home_whatever_home_says() {
    let sandbox = Sandbox::with("");
    sandbox.set("HOME", sandbox.path("msys").to_str().unwrap()).ok(&["install", "--codex"]);
    assert!(sandbox.path(HOOKS).exists() && !sandbox.path("msys").exists());
}

#[cfg(windows)]
#[test]
fn on_windows_the_editor_keeps_its_backslashes() {
    let sandbox = Sandbox::with("");
    sandbox.write("my tools/edit.cmd", "@echo %1> edited\r\n");
    let path = sandbox.home.join("my tools").join("edit.cmd").display().to_string();
    for (editor, first) in [(format!("\"{path}\" --wait"), "--wait"), (path, "config.toml")] {
        sandbox.set("EDITOR", &editor).ok(&["config", "edit"]);
        assert_has(String::from_utf8_lossy(&fs::read(sandbox.path("edited")).unwrap()), &[first]);
    }
}
