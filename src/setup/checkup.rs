//! Checks that a client will call the hook exactly once for each event, and that the program can run.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::detection::{self, find_plugin};
use super::directory::InstallDirectory;
use super::document::Document;
use super::hooks::{self, Entry};
use super::program::{self, PROGRAM};
use super::{Result, autostart, client_settings, directory, statusline, version};
use crate::clients::Client;
use crate::clients::registration::{Plugin, hooks_like, read_client_config};
use crate::message::Finding::{self, Fault, Fine, Note};
use crate::message::{Message, message};
use crate::store::files;
use crate::store::home::shown;

/// The findings for each client that break-time is set up in, even partly.
pub fn check_clients() -> Vec<(&'static Client, Vec<Finding>)> {
    let set_up = detection::find_set_up_clients();
    let findings = |(&client, version_fault): (_, Option<_>)| {
        let mut findings = check(client).unwrap_or_else(|cause| vec![Fault(cause, message!("mend_file"))]);
        findings.extend(version_fault.map(|(what, fix)| Fault(what, fix)));
        if !findings.iter().any(|finding| matches!(finding, Fault(..))) {
            let by_plugin = find_plugin(client).is_some_and(|plugin| plugin.enabled);
            findings.insert(0, Fine(message!(if by_plugin { "registered_as_plugin" } else { "registered" })));
        }
        (client, findings)
    };
    set_up.iter().zip(version::check_each(&set_up)).map(findings).collect()
}

pub fn check_autostart() -> Result<Finding> {
    let (path, entry_point) = (shown(&autostart::get_path()?), program::get_entry_point()?);
    Ok(if !autostart::is_registered() {
        Fine(message!("no_autostart"))
    } else if cannot_run(&entry_point) {
        let fix = message!("run", command = "break-time install --autostart");
        Fault(message!("not_executable", path = shown(&entry_point)), fix)
    } else {
        Fine(Message::verbatim(path))
    })
}

/// For a client that has both the plugin and what `install` writes.
pub fn describe_conflict(client: &Client, plugin: &Plugin) -> Message {
    let key = if plugin.hides_folder { "plugin_hides_folder" } else { "plugin_beside_folder" };
    message!(key, client = client.name).then(message!("keep_one", command = plugin.removal, id = client.id))
}

fn suggest_install(client: &Client) -> Message {
    let fix = message!("run", command = format!("break-time install --{}", client.id));
    files::require_writable(&directory::get_path(client).unwrap_or_default().join(PROGRAM), fix)
}

fn check(client: &Client) -> Result<Vec<Finding>> {
    let (dir, directory) = (client.config_dir()?, InstallDirectory::of(client)?);
    // For a client with a plugin of ours, it is that plugin's source.
    let has_hooks_file = client.registration.hooks_file.is_some_and(|name| match name.ends_with(".json") {
        true => read_client_config(&dir.join(name))["hooks"].to_string().contains("break-time"),
        false => dir.join(name).exists(),
    });
    let (mut findings, mut ours) = (Vec::new(), Vec::new());
    for path in client_settings::list_paths(client) {
        let file = client_settings::open(client, &path)?;
        findings.extend(check_settings(client, &file));
        let entries = hooks::list_entries(&file.value).into_iter().filter(Entry::is_ours);
        ours.extend(entries.map(|entry| (path.clone(), entry)));
    }
    findings.extend(check_events(client, has_hooks_file, &ours));

    let program = directory.path.join(PROGRAM);
    let missing =
        directory.manifest.find_missing_file().or(directory.open_drop_ins(client)?.1.find_missing_file());
    let missing = missing.or((has_hooks_file && !program.exists()).then(|| program.clone()));
    let to_fault = |key, path: &Path| Fault(message!(key, path = shown(path)), suggest_install(client));
    findings.extend(missing.map(|path| to_fault("file_missing", &path)));
    if program.exists() && (cannot_run(&program) || is_for_another_system(&program)) {
        findings.push(to_fault("not_executable", &program));
    }

    let positions = ours.iter().map(|(path, Entry { event, group, index, .. })| {
        format!("{}:{event}:{group}:{index}", path.file_name().unwrap_or_default().display())
    });
    findings.extend((client.registration.check)(&dir, &Vec::from_iter(positions)));
    findings.extend(client_settings::check_two_files(client).map(Note));
    Ok(findings)
}

/// Each event must reach us once: through our own hooks file, the plugin, or an entry in the settings.
fn check_events(client: &Client, has_hooks_file: bool, ours: &[(PathBuf, Entry)]) -> Vec<Finding> {
    let Some(settings) = &client.registration.settings else {
        let fault = Fault(message!("hooks_missing"), suggest_install(client));
        return if has_hooks_file { Vec::new() } else { vec![fault] };
    };
    let plugin = find_plugin(client);
    let is_hidden = has_hooks_file && plugin.as_ref().is_some_and(|plugin| plugin.hides_folder);
    let by_plugin = plugin.as_ref().is_some_and(|plugin| plugin.enabled);
    let (mut missing, mut doubled) = (Vec::new(), Vec::new());
    for Entry { event, .. } in hooks::list_entries(&hooks_like(settings.example, &Value::Null)) {
        let in_settings = ours.iter().filter(|(_, entry)| entry.event == event).count();
        match in_settings + usize::from(has_hooks_file && !is_hidden) + usize::from(by_plugin) {
            0 => missing.push(event),
            1 => {}
            _ => doubled.push(event),
        }
    }
    let mut findings = Vec::from_iter(match &plugin {
        Some(plugin) if missing.is_empty() => is_hidden.then(|| Note(describe_conflict(client, plugin))),
        Some(plugin) if is_hidden => {
            Some(Fault(message!("idle_plugin_hides_folder"), message!("run", command = plugin.removal)))
        }
        Some(_) => Some(Fault(message!("plugin_off"), message!("switch_plugin_on", client = client.name))),
        None if missing.is_empty() => None,
        None => {
            let path =
                client_settings::choose_path(client).filter(|_| client.registration.hooks_file.is_none());
            let fix =
                path.iter().fold(suggest_install(client), |fix, path| files::require_writable(path, fix));
            Some(Fault(message!("events_missing", events = missing.join(", ")), fix))
        }
    });
    if let Some((path, entry)) = ours.iter().rfind(|(_, entry)| doubled.contains(&entry.event)) {
        let fix = match plugin.filter(|_| by_plugin && entry.is_installed()) {
            Some(plugin) => message!("keep_one", command = plugin.removal, id = client.id),
            None => message!("remove_extra_entries", path = shown(path)),
        };
        findings.push(Fault(message!("events_doubled", events = doubled.join(", ")), fix));
    }
    findings
}

/// Finds commands of ours that cannot start, and hooks of the tools that break-time replaces.
fn check_settings(client: &Client, file: &Document) -> Vec<Finding> {
    let (entries, path) = (hooks::list_entries(&file.value), shown(&file.path));
    let install_writes_them = client.registration.hooks_file.is_none();
    let cannot_start = |entry: &&Entry| {
        cannot_run(&entry.program) && !entry.has_variable || install_writes_them && !entry.suits_any_shell
    };
    let mut faults = Vec::new();
    if let Some(entry) = entries.iter().filter(|entry| entry.is_ours()).find(cannot_start) {
        let install_fixes_it = install_writes_them && !entry.is_customised;
        let fix = if install_fixes_it { suggest_install(client) } else { message!("correct_entries") };
        faults.push((message!("stale_hook", path = path, program = shown(&entry.program)), fix));
    }
    if let Some(program) = statusline::find_program(&file.value).filter(|program| cannot_run(program)) {
        let what = message!("stale_status_line", path = path, program = shown(&program));
        faults.push((what, suggest_install(client)));
    }
    if entries.iter().any(Entry::is_agent_recess) {
        faults.push((message!("agent_recess_left", path = path), message!("remove_or_both")));
    }
    if entries.iter().any(Entry::is_old_script) {
        faults.push((message!("old_hook_left", path = path), suggest_install(client)));
    }
    faults.into_iter().map(|(what, fix)| Fault(what, files::require_writable(&file.path, fix))).collect()
}

fn cannot_run(program: &Path) -> bool {
    which::which(program).is_err()
}

/// As in a directory that was synced from a Mac. Each system's programs start with bytes of their own.
fn is_for_another_system(program: &Path) -> bool {
    let first_bytes = |path: &Path| File::open(path).and_then(|file| files::read_up_to(file, 1)).ok();
    first_bytes(program) != env::current_exe().ok().and_then(|ours| first_bytes(&ours))
}
