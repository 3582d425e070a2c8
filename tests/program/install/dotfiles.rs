//! Homes that other tools manage: marked blocks, read-only paths, git repositories, and a full disk.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use super::{FOLDER, HOOKS, SETTINGS, with_both_clients};
use crate::support::{Sandbox, assert_has};

const CONFIG: &str = ".codex/config.toml";
const THEIR_HOOK: &str = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'theirs'\n";

fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
}

fn parse_config(sandbox: &Sandbox) -> Value {
    toml::from_str(&sandbox.read(CONFIG)).unwrap()
}

#[test]
fn our_hooks_go_after_every_block_and_removing_them_keeps_every_comment() {
    let block = format!("# BEGIN other\n{THEIR_HOOK}# END other\n");
    let files = [
        block.clone(),
        format!("model = 'x'\n\n{block}\n[tui]\na = 1\n"),
        format!("{THEIR_HOOK}\n# >>> other >>>\n[mcp_servers.other]\nurl = 'x'\n\n# <<< other <<<\n"),
        block.replace('\n', "\r\n"),
    ];
    for theirs in files {
        let sandbox = Sandbox::with("");
        sandbox.write(CONFIG, &theirs);
        sandbox.ok(&["install"]);
        assert!(sandbox.read(CONFIG).starts_with(&theirs), "{}", sandbox.read(CONFIG));
        assert_eq!(parse_config(&sandbox)["hooks"]["Stop"][1]["hooks"][0]["statusMessage"], "break-time");

        let later = "# BEGIN later\n[later]\n# END later\n";
        let later = if theirs.contains('\r') { later.replace('\n', "\r\n") } else { later.into() };
        sandbox.write(CONFIG, sandbox.read(CONFIG) + &later);
        sandbox.ok(&["uninstall"]);
        assert_eq!(sandbox.read(CONFIG), theirs + &later);
    }
}

#[test]
fn an_upgrade_moves_our_hooks_out_of_a_block_and_changes_no_value() {
    let (sandbox, start) = (Sandbox::with(""), format!("# BEGIN other\n{THEIR_HOOK}"));
    sandbox.write(CONFIG, &start);
    sandbox.ok(&["install"]);
    sandbox.write(CONFIG, sandbox.read(CONFIG) + "# END other\n");
    let before = parse_config(&sandbox);
    assert_has(sandbox.ok(&["install"]), &["Move the hooks out", "keeps its trust"]);
    assert!(sandbox.read(CONFIG).starts_with(&format!("{start}# END other\n")));
    assert_eq!(parse_config(&sandbox), before);
}

#[test]
fn hooks_that_we_cannot_join_leave_ours_in_the_other_file_with_no_command_to_move_them() {
    let inline_block = "# BEGIN other\n[hooks]\nStop = [{ hooks = [{ command = 'theirs' }] }]\n# END other\n";
    for (theirs, mode) in [(inline_block, 0o644), (THEIR_HOOK, 0o444)] {
        let sandbox = Sandbox::with("");
        sandbox.write(CONFIG, theirs);
        set_mode(&sandbox, CONFIG, mode);
        for output in [sandbox.ok(&["install"]), sandbox.fails(&["doctor"])] {
            assert!(output.contains("Both still run") && !output.contains("uninstall --codex"), "{output}");
        }
        assert!(sandbox.read(CONFIG) == theirs && sandbox.path(HOOKS).exists());
    }
}

#[test]
fn doctor_says_when_a_fix_needs_a_read_only_file() {
    let sandbox = Sandbox::with("style = 1");
    sandbox.write(CONFIG, "");
    sandbox.ok(&["install"]);
    for (name, fix) in
        [(".break-time/config.toml", "config edit"), (CONFIG, "trust them"), (HOOKS, "install --codex")]
    {
        if name == HOOKS {
            sandbox.write(HOOKS, "{}");
        }
        assert!(!sandbox.fails(&["doctor"]).contains(&format!("{name} is read-only")));
        set_mode(&sandbox, name, 0o444);
        let report = sandbox.fails(&["doctor"]);
        let mut lines = report.lines().skip_while(|line| !line.contains(&format!("{name} is read-only")));
        assert_has(lines.nth(1).expect(&report), &[fix]);
    }
}

#[test]
fn a_read_only_directory_fails_only_its_client_and_the_dry_run_predicts_that() {
    let sandbox = with_both_clients();
    sandbox.write("store/skills/theirs/SKILL.md", "");
    symlink("../store/skills", sandbox.path(".claude/skills")).unwrap();
    set_mode(&sandbox, "store/skills", 0o555);
    let before = sandbox.files(".claude");
    for arguments in [&["install", "--statusline", "--dry-run"][..], &["install", "--statusline"]] {
        let output = sandbox.fails(arguments);
        assert!(!output.contains("/reload-plugins"), "{output}");
        assert_has(
            output,
            &["Not done: Claude Code", "~/.claude/skills is read-only", "Add the hooks: ~/.codex"],
        );
    }
    assert!(sandbox.files(".claude") == before && sandbox.read(HOOKS).contains("bin/break-time"));
    set_mode(&sandbox, "store/skills", 0o755);

    sandbox.ok(&["install"]);
    set_mode(&sandbox, FOLDER, 0o555);
    assert_has(sandbox.fails(&["uninstall", "--purge"]), &["Not done: Claude Code", "read-only"]);
    assert!(!sandbox.path(".codex/skills").exists() && sandbox.path(".break-time/config.toml").exists());
    set_mode(&sandbox, FOLDER, 0o755);
}

#[test]
fn the_program_stays_out_of_a_git_repository_but_not_out_of_a_package() {
    let sandbox = with_both_clients();
    sandbox.write("dotfiles/skills/.keep", "");
    symlink("../dotfiles/skills", sandbox.path(".claude/skills")).unwrap();
    assert_eq!(sandbox.shell("git init -q dotfiles", "").code, Some(0));
    assert_eq!(sandbox.ok(&["install"]).matches("out of your git repository").count(), 1);
    sandbox.ok(&["package", "dotfiles/out"]);
    let untracked = sandbox.shell("git -C dotfiles status --porcelain -uall", "").stdout;
    assert_eq!(
        Vec::from_iter(untracked.lines().filter(|line| line.contains("/bin/"))),
        ["?? out/break-time/bin/break-time"]
    );
}

#[test]
fn uninstall_restores_the_settings_and_their_mode_without_writing_a_byte() {
    let sandbox = with_both_clients();
    set_mode(&sandbox, SETTINGS, 0o640);
    let before = sandbox.files("");
    sandbox.ok(&["install", "--statusline", "--autostart"]);
    let output = sandbox.shell("ulimit -f 0; exec \"$0\" uninstall", "");
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    assert!(sandbox.files("") == before);
    assert_eq!(fs::metadata(sandbox.path(SETTINGS)).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_write_that_fails_names_its_file_and_leaves_the_program_for_the_hooks() {
    let sandbox = with_both_clients();
    sandbox.ok(&["install"]);
    sandbox.write(HOOKS, sandbox.read(HOOKS).replace("echo", "printf"));
    for (command, name) in [("uninstall", HOOKS), ("config set style poetic", ".break-time/config.toml")] {
        let output = sandbox.shell(&format!("ulimit -f 0; exec \"$0\" {command}"), "");
        assert_has(output.stderr, &[&format!("~/{name}")]);
    }
    let exists = |name| sandbox.path(".codex/skills/break-time").join(name).exists();
    assert_eq!(
        ["bin/break-time", "HOOKS-101.md"].map(exists),
        [true, false],
        "the documents make room first"
    );
    assert!(!sandbox.path(FOLDER).exists());
}
