//! Upgrades, and folders that hold the user's files as well as ours.

use std::fs;
use std::io::ErrorKind;

use serde_json::json;

use crate::install::{FOLDER, HOOKS, SETTINGS};
use crate::support::{PROGRAM, Sandbox, assert_has, finish, wait_until};

const PROGRAM_NAME: &str = if cfg!(windows) { "bin/break-time.exe" } else { "bin/break-time" };

fn list_names(sandbox: &Sandbox, dir: &str) -> Vec<String> {
    let name = |path: std::path::PathBuf| {
        path.strip_prefix(sandbox.path(dir)).unwrap().to_str().unwrap().replace('\\', "/")
    };
    sandbox.files(dir).into_keys().map(name).collect()
}

#[test]
fn an_upgrade_replaces_and_removes_the_files_that_the_manifest_lists() {
    let (old, fresh) = (Sandbox::with(""), Sandbox::with(""));
    let names_in_manifest = [PROGRAM_NAME, "hooks/hooks.json", "templates/en/obsolete.txt"];
    let hash_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    names_in_manifest.iter().for_each(|name| old.write(&format!("{FOLDER}/{name}"), "abc"));
    old.write(
        &format!("{FOLDER}/.break-time-files"),
        names_in_manifest.map(|name| format!("{hash_of_abc}  {name}\n")).concat(),
    );
    assert_has(old.ok(&["install"]), &["Upgrade"]);
    fresh.ok(&["install", "--claude"]);
    assert_eq!(list_names(&old, ""), list_names(&fresh, ""));
}

#[test]
fn every_edit_is_kept_through_upgrades_and_uninstall() {
    let (sandbox, skill) = (Sandbox::with(""), format!("{FOLDER}/SKILL.md"));
    for edit in ["first", "second", "third"] {
        sandbox.ok(&["install", "--claude"]);
        assert_has(sandbox.read(&skill), &["name: break-time"]);
        sandbox.write(&skill, edit);
    }
    assert_has(sandbox.ok(&["uninstall"]), &["you have changed it", "SKILL.md"]);
    assert_eq!(list_names(&sandbox, FOLDER), ["SKILL.md", "SKILL.md.edited", "SKILL.md.edited.2"]);
    assert_eq!(Vec::from_iter(sandbox.files(FOLDER).into_values()), [&b"third"[..], b"first", b"second"]);
}

#[test]
fn files_that_were_there_before_us_stay_even_if_they_equal_ours() {
    let sandbox = Sandbox::with("");
    sandbox.write(&format!("{FOLDER}/LICENSE"), include_str!("../../LICENSE"));
    sandbox.write(&format!("{FOLDER}/commands/break.md"), include_str!("../../commands/break.md"));
    sandbox.write(&format!("{FOLDER}/commands/snooze.md"), "mine");
    let before = sandbox.files("");
    sandbox.ok(&["install"]);
    assert_has(sandbox.ok(&["install"]), &["Up to date"]);
    sandbox.ok(&["uninstall"]);
    assert!(sandbox.files("") == before);
}

#[test]
fn a_clone_of_the_source_keeps_its_files() {
    let sandbox = Sandbox::with("");
    sandbox.write(&format!("{FOLDER}/Cargo.toml"), "");
    sandbox.write(&format!("{FOLDER}/templates/en/friendly.j2"), "work in progress");
    let before = sandbox.files("");
    sandbox.ok(&["install"]);
    assert_eq!(sandbox.read(&format!("{FOLDER}/templates/en/friendly.j2")), "work in progress");
    sandbox.ok(&["uninstall"]);
    assert!(sandbox.files("") == before);
}

#[test]
fn a_manifest_that_is_missing_or_damaged_stops_neither_uninstall_nor_install() {
    type Damage = fn(&str) -> Option<Vec<u8>>;
    let damages: [Damage; 5] = [
        |_| None,
        |_| Some(Vec::new()),
        |_| Some(b"\xff\0 not  a list\n../../settings.json\nnotes.md\n".into()),
        |text| Some(text.split_inclusive('\n').take(3).collect::<String>().into()),
        |text| Some(text[..text.len() / 2].into()),
    ];
    let (sandbox, manifest) = (Sandbox::with(""), format!("{FOLDER}/.break-time-files"));
    sandbox.write(&format!("{FOLDER}/SKILL.md"), "my own skill");
    sandbox.write(&format!("{FOLDER}/notes.md"), "mine");
    let before = sandbox.files("");
    for (damage, repairs) in damages.into_iter().flat_map(|damage| [(damage, false), (damage, true)]) {
        sandbox.ok(&["install"]);
        let installed = sandbox.files("");
        match damage(&sandbox.read(&manifest)) {
            Some(bytes) => sandbox.write(&manifest, bytes),
            None => fs::remove_file(sandbox.path(&manifest)).unwrap(),
        }
        if repairs {
            sandbox.ok(&["install"]);
            assert!(sandbox.files("") == installed);
        }
        sandbox.ok(&["uninstall"]);
        assert!(sandbox.files("") == before, "{:?}", list_names(&sandbox, FOLDER));
    }
}

#[cfg(unix)]
#[test]
fn templates_that_are_linked_into_dotfiles_are_left_alone() {
    let sandbox = Sandbox::with("");
    sandbox.write("dotfiles/en/friendly.j2", "mine");
    fs::create_dir_all(sandbox.path(FOLDER)).unwrap();
    std::os::unix::fs::symlink(sandbox.path("dotfiles"), sandbox.path(FOLDER).join("templates")).unwrap();
    let before = sandbox.files("dotfiles");
    for verb in ["install", "install", "doctor", "uninstall"] {
        sandbox.ok(&[verb]);
        assert_eq!(sandbox.files("dotfiles"), before);
    }

    // The directory was moved into dotfiles with a backup in it.
    sandbox.ok(&["install"]);
    sandbox.write("dotfiles/en/friendly.j2.before-break-time", "mine");
    sandbox.write("dotfiles/en/friendly.j2", include_str!("../../templates/en/friendly.j2"));
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.files("dotfiles"), before);
}

#[cfg(unix)]
#[test]
fn a_folder_of_ours_that_became_a_link_keeps_what_it_leads_to() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--claude"]);
    fs::rename(sandbox.path(FOLDER).join("commands"), sandbox.path("mine")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("mine"), sandbox.path(FOLDER).join("commands")).unwrap();
    let before = sandbox.files("mine");
    sandbox.ok(&["uninstall"]);
    assert!(!before.is_empty() && sandbox.files("mine") == before);
}

#[cfg(unix)]
#[test]
fn clients_that_share_a_skills_folder_come_and_go_in_any_order() {
    let orders: [&[&[&str]]; 3] = [&[&["--claude"], &["--codex"]], &[&["--codex"], &["--claude"]], &[&[]]];
    for (installs, (leaving, staying)) in
        orders.iter().flat_map(|order| [(order, ("--codex", "--claude")), (order, ("--claude", "--codex"))])
    {
        let sandbox = Sandbox::with("");
        [".claude", ".codex"].iter().for_each(|dir| fs::create_dir(sandbox.path(dir)).unwrap());
        std::os::unix::fs::symlink("../.claude/skills", sandbox.path(".codex/skills")).unwrap();
        let has = |name| sandbox.path(FOLDER).join(name).exists();
        for flags in *installs {
            sandbox.ok(&[&["install"], *flags].concat());
        }
        assert!(has("hooks/hooks.json") && sandbox.path(HOOKS).exists());

        sandbox.ok(&["uninstall", leaving]);
        assert!(has(PROGRAM_NAME) && has("SKILL.md"));
        assert_eq!(
            (has("hooks/hooks.json"), sandbox.path(HOOKS).exists()),
            (staying == "--claude", staying == "--codex")
        );
        sandbox.ok(&["uninstall", staying]);
        assert_eq!(list_names(&sandbox, ".claude"), [""; 0]);
    }
}

#[test]
fn an_entry_that_works_stays_as_it_is_and_one_that_does_not_is_fixed_in_its_place() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--codex"]);
    let (fresh, rest) = (sandbox.read(HOOKS), format!(".codex/skills/break-time/{PROGRAM_NAME}"));
    assert_has(fresh.clone(), &[&format!("\"~/{rest} hook\"")]);
    let spelt =
        |word: &str| fresh.replace(&format!("\"~/{rest} hook\""), &json!(format!("{word} hook")).to_string());
    let absolute = sandbox.path(&rest).to_str().unwrap().replace('\\', "/");
    let quoted = shlex::try_quote(&absolute).unwrap().into_owned();

    let slower = |text: &str| text.replace("\"timeout\": 5", "\"timeout\": 9");
    let mut working =
        vec![format!("$HOME/{rest}"), format!("& {quoted}"), format!("${{ELSEWHERE:-$HOME}}/{rest}")];
    let mut dead = vec![format!("/home/elsewhere/{rest}"), format!("'~/{rest}'"), "break-time".into()];
    // PowerShell takes a line that opens with a quote for a string.
    if cfg!(windows) { &mut dead } else { &mut working }.extend([quoted, format!("\"$HOME/{rest}\"")]);
    for word in working {
        let text = slower(&spelt(&word));
        sandbox.write(HOOKS, &text);
        assert_has(sandbox.ok(&["install"]), &["keeps its trust"]);
        assert_eq!(sandbox.read(HOOKS), text);
    }
    for word in dead {
        sandbox.write(HOOKS, slower(&spelt(&word)));
        assert_has(sandbox.fails(&["doctor"]), &["stale path"]);
        sandbox.ok(&["install"]);
        assert_eq!(sandbox.read(HOOKS), slower(&fresh), "{word}");
    }
}

#[test]
fn an_entry_that_the_user_has_added_to_is_known_and_stays_theirs() {
    let ours = format!("~/.codex/skills/break-time/{PROGRAM_NAME} hook");
    for shape in ["@ 2>/dev/null || true", "env TZ=UTC @", "sh -c '@'"] {
        let sandbox = Sandbox::with("");
        sandbox.ok(&["install", "--codex"]);
        let text = sandbox.read(HOOKS).replace(&ours, &shape.replace('@', &ours));
        sandbox.write(HOOKS, &text);
        assert_has(sandbox.ok(&["install"]), &["keeps its trust"]);
        assert!(!sandbox.fails(&["doctor"]).contains("missing"));

        let text = text.replace("~/", "/home/elsewhere/");
        sandbox.write(HOOKS, &text);
        assert_has(sandbox.fails(&["doctor"]), &["stale path", "correct or remove"]);
        sandbox.ok(&["install"]);
        assert_has(sandbox.ok(&["uninstall"]), &["changed by hand"]);
        assert_eq!(sandbox.read(HOOKS), text);
    }
}

#[test]
fn a_blank_file_comes_back_blank() {
    let sandbox = Sandbox::with("");
    sandbox.write(HOOKS, "\n");
    let before = sandbox.files("");
    sandbox.ok(&["install"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.files(""), before);
}

#[test]
fn an_older_backup_is_never_written_over() {
    let sandbox = Sandbox::with("");
    sandbox.write(SETTINGS, "{\"model\": \"new\"}");
    sandbox.write(&format!("{SETTINGS}.before-break-time"), "{\"model\": \"old\"}");
    sandbox.ok(&["install", "--statusline"]);
    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(SETTINGS), "{\"model\": \"new\"}");
    assert_eq!(sandbox.read(&format!("{SETTINGS}.before-break-time.2")), "{\"model\": \"old\"}");
}

#[test]
fn the_older_tools_are_read_once() {
    let old_tool = |sandbox: &Sandbox| {
        sandbox.write(
            ".agent-recess/config.json",
            json!({"latitude": 35.68, "longitude": 139.76, "cooldownMinutes": 20}).to_string(),
        );
    };
    let is_imported = |sandbox: &Sandbox| {
        ["35.68", "= 20"].map(|value| {
            sandbox.read_optional(".break-time/config.toml").is_some_and(|text| text.contains(value))
        })
    };
    let sandbox = Sandbox::with("");
    old_tool(&sandbox);
    sandbox.ok(&["install", "--claude"]);
    assert_eq!(is_imported(&sandbox), [true; 2]);
    fs::remove_file(sandbox.path(".break-time/config.toml")).unwrap();
    for arguments in [&["install"][..], &["uninstall"], &["install"]] {
        sandbox.ok(arguments);
        assert_eq!(is_imported(&sandbox), [false; 2]);
    }

    fs::remove_dir_all(sandbox.path(".break-time")).unwrap();
    sandbox.ok(&["install"]);
    assert_eq!(is_imported(&sandbox), [false, true]);

    let removed_long_ago = Sandbox::with("");
    old_tool(&removed_long_ago);
    removed_long_ago.ok(&["config", "unset", "location"]);
    removed_long_ago.ok(&["install", "--claude"]);
    assert_eq!(is_imported(&removed_long_ago), [false, true]);
}

#[test]
fn the_program_is_upgraded_while_it_runs_and_uninstalls_itself() {
    let sandbox = Sandbox::with("");
    sandbox.ok(&["package", "out"]);
    let older = sandbox.path("out/break-time").join(PROGRAM_NAME);
    fs::write(&older, [fs::read(PROGRAM).unwrap(), b"older".into()].concat()).unwrap();
    let run = |program, arguments| {
        // Another test's child can hold a file that was just written open for a moment, which stops it from starting.
        let mut result = Err(ErrorKind::NotFound.into());
        wait_until(|| {
            result = sandbox.command(program, arguments).spawn();
            !matches!(&result, Err(error) if error.kind() == ErrorKind::ExecutableFileBusy)
        });
        result.unwrap()
    };
    assert_eq!(finish(run(&older, &["install", "--claude", "--codex"]), "").code, Some(0));

    let installed = sandbox.path(FOLDER).join(PROGRAM_NAME);
    let waiting = run(&installed, &["statusline", "--append"]);
    assert_has(sandbox.ok(&["install"]), &["Upgrade"]);
    assert_has(finish(waiting, "theirs").stdout, &["theirs  ☕"]);
    assert!(fs::read(&installed).unwrap() == fs::read(PROGRAM).unwrap());

    let output = finish(run(&installed, &["uninstall"]), "");
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    assert_eq!([list_names(&sandbox, ".claude"), list_names(&sandbox, ".codex")].concat(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_program_that_cannot_run_here_is_written_again() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with("");
    sandbox.ok(&["install", "--claude"]);
    fs::set_permissions(sandbox.path(FOLDER).join(PROGRAM_NAME), fs::Permissions::from_mode(0o644)).unwrap();
    for replacement in [None, Some(&b""[..]), Some(b"\0another system's")] {
        replacement.inspect(|bytes| sandbox.write(&format!("{FOLDER}/{PROGRAM_NAME}"), bytes));
        assert_has(sandbox.fails(&["doctor"]), &["not executable", "install --claude"]);
        sandbox.ok(&["install"]);
        sandbox.ok(&["doctor"]);
    }
}
