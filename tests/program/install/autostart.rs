//! The login item, the entry point, and the data that the clients share.

use std::fs;

use crate::support::{PROGRAM, Sandbox, assert_has};

const ENTRY_POINT: &str =
    if cfg!(windows) { ".break-time/bin/break-time.exe" } else { ".break-time/bin/break-time" };
const LINKS: [&str; 2] = [".break-time/links.json", ".break-time/links-status.json"];
const LOGIN_ITEM: &str = if cfg!(windows) {
    "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/break-time.cmd"
} else if cfg!(target_os = "macos") {
    "Library/LaunchAgents/break-time.plist"
} else {
    ".config/autostart/break-time.desktop"
};

#[test]
fn a_machine_with_no_client_gets_a_login_item_that_survives_an_upgrade() {
    let sandbox = Sandbox::empty();
    assert_has(sandbox.ok(&["install", "--autostart", "--dry-run"]), &["Add the login item", LOGIN_ITEM]);
    assert_eq!(sandbox.count_files(), 0);
    assert_has(sandbox.ok(&["install", "--autostart"]), &["next login", "watch --detach"]);
    assert_has(sandbox.read(LOGIN_ITEM), &[ENTRY_POINT, "--detach"]);
    assert_has(sandbox.ok(&["doctor"]), &[&format!("Login item: ~/{LOGIN_ITEM}")]);

    // A desktop's settings disable an item by editing it, and an upgrade must not undo that.
    let edited = sandbox.read(LOGIN_ITEM) + "Hidden=true\n";
    sandbox.write(LOGIN_ITEM, &edited);
    sandbox.write(ENTRY_POINT, "an older build");
    sandbox.ok(&["install"]);
    assert!(fs::read(sandbox.path(ENTRY_POINT)).unwrap() == fs::read(PROGRAM).unwrap());
    assert_eq!(sandbox.read(LOGIN_ITEM), edited);

    fs::remove_file(sandbox.path(ENTRY_POINT)).unwrap();
    assert_has(sandbox.fails(&["doctor"]), &["Login item", "install --autostart"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.count_files(), 0);
    assert!(cfg!(windows) || fs::read_dir(&sandbox.home).unwrap().count() == 0);
}

#[test]
fn the_users_own_login_item_is_restored() {
    let sandbox = Sandbox::with("");
    sandbox.write(LOGIN_ITEM, "mine");
    let before = sandbox.files("");
    for arguments in
        [&["uninstall"][..], &["install", "--autostart"], &["install", "--autostart"], &["uninstall"]]
    {
        sandbox.ok(arguments);
    }
    assert!(sandbox.files("") == before);
}

#[test]
fn shared_files_go_only_with_the_last_client() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--claude", "--codex", "--autostart"]);
    sandbox.ok(&["snooze"]);
    LINKS.iter().for_each(|name| sandbox.write(name, "{}"));
    let before = sandbox.files(".break-time");
    assert_has(
        sandbox.ok(&["uninstall", "--codex", "--purge"]),
        &["Keep: ~/.break-time", "used by Claude Code"],
    );
    assert!(sandbox.files(".break-time") == before && sandbox.path(LOGIN_ITEM).exists());

    assert_has(
        sandbox.ok(&["uninstall", "--claude"]),
        &["saved links", "login item", "--purge removes them"],
    );
    let exists = |name| sandbox.path(name).exists();
    assert_eq!([LINKS[0], LINKS[1], ENTRY_POINT, LOGIN_ITEM].map(exists), [false; 4]);
    assert!(exists(".break-time/history.jsonl"));
    sandbox.ok(&["uninstall", "--claude", "--purge"]);
    assert_eq!(sandbox.count_files(), 0);
}

#[test]
fn the_login_item_and_the_clients_are_removed_independently() {
    let sandbox = Sandbox::with("");
    let get_installed = || [LOGIN_ITEM, ENTRY_POINT, super::HOOKS].map(|name| sandbox.path(name).exists());
    sandbox.ok(&["install", "--autostart"]);
    assert_has(sandbox.ok(&["uninstall", "--codex", "--purge"]), &["still used by", LOGIN_ITEM]);
    assert_eq!(get_installed(), [true, true, false]);
    sandbox.ok(&["install", "--codex"]);
    sandbox.ok(&["uninstall", "--autostart"]);
    assert_eq!(get_installed(), [false, true, true]);
}

#[test]
fn the_entry_point_is_in_the_home_wherever_the_client_and_the_data_are() {
    let sandbox = Sandbox::empty();
    for (variable, name) in [("CODEX_HOME", "codex"), ("BREAK_TIME_HOME", "data")] {
        sandbox.set(variable, sandbox.path(name).to_str().unwrap());
    }
    sandbox.ok(&["install", "--codex"]);
    assert!(sandbox.command(sandbox.path(ENTRY_POINT), &["status"]).status().unwrap().success());
    sandbox.ok(&["uninstall"]);
    assert!(!sandbox.path(".break-time").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_entry_is_quoted_as_its_specification_says() {
    let sandbox = Sandbox::empty();
    sandbox.set("XDG_CONFIG_HOME", sandbox.path("xdg").to_str().unwrap());
    sandbox.set("BREAK_TIME_HOME", sandbox.path("a\\b `c` 100%\n").to_str().unwrap());
    sandbox.ok(&["install", "--autostart"]);
    let home = format!(r#"{}/it's my \\"집\\" \\$x"#, sandbox.home.parent().unwrap().display());
    let expected = format!(
        r#"Exec=env "BREAK_TIME_HOME={home}/a\\\\b \\`c\\` 100%%\n" "{home}/{ENTRY_POINT}" watch --detach"#
    );
    assert_eq!(sandbox.read("xdg/autostart/break-time.desktop").lines().last().unwrap(), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn wsl_is_told_that_it_has_no_login() {
    let sandbox = Sandbox::with("");
    sandbox.write("1_interop", "");
    sandbox.set("WSL_INTEROP", sandbox.path("1_interop").to_str().unwrap()).set("WSL_DISTRO_NAME", "Debian");
    assert_has(sandbox.fails(&["install", "--autostart", "--codex"]), &["WSL, which has no login"]);
    assert!(sandbox.path(super::HOOKS).exists() && !sandbox.path(LOGIN_ITEM).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_machine_with_no_desktop_is_told_to_link_a_laptop() {
    let sandbox = Sandbox::with("");
    let command = format!("break-time link add {}", rustix::system::uname().nodename().to_str().unwrap());
    assert_has(sandbox.ok(&["install", "--codex"]), &["estimate", &command]);
    assert!(!sandbox.set("XDG_SESSION_TYPE", "wayland").ok(&["install"]).contains("link add"));
}
