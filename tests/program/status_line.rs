//! Our segment beside the user's own status line, which must show whatever becomes of us.

use serde_json::json;

#[cfg(unix)]
use crate::install::FOLDER;
use crate::install::SETTINGS;
use crate::support::{Sandbox, assert_has};

fn command(sandbox: &Sandbox) -> String {
    sandbox.json(SETTINGS)["statusLine"]["command"].as_str().unwrap().to_owned()
}

fn set_command(sandbox: &Sandbox, command: &str) {
    sandbox.write(SETTINGS, json!({"statusLine": {"type": "command", "command": command}}).to_string());
}

fn installed_beside(theirs: &str) -> Sandbox {
    let sandbox = Sandbox::with("");
    set_command(&sandbox, theirs);
    sandbox.ok(&["install", "--statusline"]);
    sandbox
}

#[cfg(unix)]
fn shown(sandbox: &Sandbox) -> String {
    let ran = sandbox.shell(&command(sandbox), "{}");
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{}", command(sandbox));
    ran.stdout
}

#[test]
fn the_settings_get_no_home_path_and_no_interval() {
    let sandbox = installed_beside("echo mine");
    assert_has(command(&sandbox), &["echo mine", "~/.claude/skills/break-time/bin/break-time"]);
    assert_eq!(sandbox.json(SETTINGS)["statusLine"].as_object().unwrap().len(), 2);
}

#[test]
fn our_segment_alone_is_refreshed_each_minute_until_uninstall() {
    let sandbox = Sandbox::with("");
    let interval = || sandbox.json(SETTINGS)["statusLine"]["refreshInterval"].take();
    sandbox.write(SETTINGS, "{\"model\": \"x\"}");
    let before = sandbox.files("");
    sandbox.ok(&["install", "--statusline"]);
    assert_eq!(interval(), 60);
    sandbox.ok(&["uninstall"]);
    assert!(sandbox.files("") == before);

    sandbox.ok(&["install", "--statusline"]);
    set_command(&sandbox, &command(&sandbox));
    sandbox.ok(&["install"]);
    assert_eq!(interval(), 60, "an upgrade adds it");

    let installed = sandbox.read(SETTINGS);
    sandbox.write(SETTINGS, installed.replace("60", "5"));
    sandbox.ok(&["install"]);
    assert_eq!(interval(), 5);

    sandbox.write(SETTINGS, installed.replace("\"~/", "\"echo mine && ~/"));
    sandbox.ok(&["uninstall"]);
    assert_eq!((command(&sandbox).as_str(), interval()), ("echo mine && true", json!(null)));
}

#[test]
fn the_users_own_interval_stays_even_without_the_backup() {
    let sandbox = installed_beside("echo mine");
    std::fs::remove_file(sandbox.path(&format!("{SETTINGS}.before-break-time"))).unwrap();
    let line = json!({"type": "command", "command": command(&sandbox), "refreshInterval": 60});
    sandbox.write(SETTINGS, json!({"statusLine": line}).to_string());
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.json(SETTINGS)["statusLine"]["refreshInterval"], 60);
}

#[test]
fn the_segment_takes_its_own_line_where_theirs_leaves_no_room() {
    let sandbox = Sandbox::with("");
    let after =
        |theirs: String| sandbox.feed(&["statusline", "--append"], &theirs).stdout.replace(&theirs, "");
    assert_eq!(after("x".repeat(78)), "\n☕ 0m\n");
    sandbox.set("COLUMNS", "120");
    assert_eq!(after(format!("{}\n{}", "x".repeat(120), "\x1b[31mx\x1b[0m".repeat(78))), "  ☕ 0m\n");
    assert_eq!(after("休".repeat(58)), "\n☕ 0m\n");
    assert_eq!(sandbox.feed(&["statusline", "--append"], "").stdout, "☕ 0m\n");
}

#[test]
fn a_home_path_that_works_is_left_and_a_dead_one_is_noticed_and_fixed() {
    let sandbox = installed_beside("echo mine");
    let ours = command(&sandbox);
    let respelt = ours.replace("~/", "$HOME/");
    set_command(&sandbox, &respelt);
    sandbox.ok(&["install", "--statusline"]);
    assert_eq!(command(&sandbox), respelt);

    set_command(&sandbox, &ours.replace("~/", "/home/elsewhere/"));
    assert_has(sandbox.fails(&["doctor"]), &["status line", "stale path", "/home/elsewhere/"]);
    sandbox.ok(&["install"]);
    assert_eq!(command(&sandbox), ours);
}

#[cfg(unix)]
#[test]
fn theirs_shows_when_our_program_is_missing_or_cannot_run() {
    let sandbox = installed_beside("cat; echo ' mine' # a comment");
    assert_eq!(shown(&sandbox), "{} mine  ☕ 0m\n");
    let program = format!("{FOLDER}/bin/break-time");
    std::fs::remove_file(sandbox.path(&program)).unwrap();
    assert_eq!(shown(&sandbox), "{} mine\n");
    sandbox.write(&program, "");
    assert_eq!(shown(&sandbox), "{} mine\n");
    std::fs::set_permissions(sandbox.path(&program), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    assert_eq!(shown(&sandbox), "{} mine\n");
}

#[cfg(unix)]
#[test]
fn another_tool_can_put_its_words_before_a_plain_command() {
    let sandbox = installed_beside("echo mine");
    set_command(&sandbox, &format!("LANG=C /usr/bin/env {}", command(&sandbox)));
    assert_eq!(shown(&sandbox), "mine  ☕ 0m\n");
    sandbox.ok(&["uninstall"]);
    assert_eq!(command(&sandbox), "LANG=C /usr/bin/env echo mine");
}

#[cfg(unix)]
#[test]
fn theirs_shows_after_another_tool_has_wrapped_ours() {
    let wrappers: [fn(&str) -> String; 4] = [
        |ours| format!("{ours} | cat"),
        |ours| format!("true; {}", ours.replace("\n)", " )")),
        |ours| format!("line=$( {ours} ); echo \"$line\""),
        |ours| format!("sh -c {}", shlex::try_quote(ours).unwrap()),
    ];
    for (wrap, upgrades) in wrappers.into_iter().flat_map(|wrap| [(wrap, false), (wrap, true)]) {
        let sandbox = installed_beside("true; echo mine");
        set_command(&sandbox, &wrap(&command(&sandbox)));
        if upgrades {
            sandbox.ok(&["install", "--statusline"]);
        }
        assert_eq!(shown(&sandbox), "mine  ☕ 0m\n");
        sandbox.ok(&["uninstall"]);
        assert_eq!(shown(&sandbox), "mine\n");
    }
}

#[cfg(unix)]
#[test]
fn the_program_stays_while_a_call_that_cannot_be_removed_needs_it() {
    let sandbox = installed_beside("echo mine");
    set_command(&sandbox, &format!("cd ~ && echo mine | {FOLDER}/bin/break-time statusline --append"));
    assert_has(sandbox.fails(&["uninstall"]), &["another tool has wrapped", "stays"]);
    assert_eq!(shown(&sandbox), "mine  ☕ 0m\n");
}

#[cfg(unix)]
#[test]
fn a_line_that_the_user_built_around_our_segment_outlives_it() {
    let sandbox = installed_beside("");
    set_command(&sandbox, &format!("echo mine && {}", command(&sandbox)));
    sandbox.ok(&["install", "--statusline"]);
    assert_eq!(shown(&sandbox), "mine\n☕ 0m\n");
    sandbox.ok(&["uninstall"]);
    assert_eq!(shown(&sandbox), "mine\n");
}

#[test]
fn a_line_that_calls_the_users_own_copy_is_theirs() {
    for theirs in ["/opt/break-time/bin/break-time statusline", "date | break-time statusline --append"] {
        let sandbox = installed_beside(theirs);
        assert_eq!(command(&sandbox), theirs);
        sandbox.ok(&["uninstall"]);
        assert_eq!(command(&sandbox), theirs);
    }
}
