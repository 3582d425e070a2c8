//! The plans of `install`, `uninstall` and `package`.

use std::path::Path;

use super::directory::InstallDirectory;
use super::plan::{Plan, Step};
use super::{Result, autostart, checkup, client_settings, detection, import, program, purge, shell, version};
use crate::clients::{self, Client};
use crate::desktop;
use crate::message::{Message, message};
use crate::store::home::{Home, LINKS, LINKS_STATUS, shown};
use crate::store::ownership::{self, Owner};
use crate::store::writing;

type Clients = Vec<&'static Client>;

/// What the flags name.
pub struct Selection {
    pub clients: Clients,
    pub autostart: bool,
}

pub fn plan_install(home: &Home, selection: &Selection, with_status_line: bool) -> Result<Vec<Plan>> {
    let chosen =
        if selection.clients.is_empty() { detection::find_clients() } else { selection.clients.clone() };
    let has_status_line = |client: &Client| client.registration.settings.iter().any(|it| it.has_status_line);
    if chosen.is_empty() && !selection.autostart && !autostart::is_registered() {
        let no_client = message!("no_client", flags = format_flags(|_| true));
        return Err(detection::list_unsupported_programs().fold(no_client, Message::then));
    }
    if with_status_line && !chosen.iter().copied().any(has_status_line) {
        return Err(message!("no_status_line", flags = format_flags(has_status_line)));
    }
    // This waits for other programs, so it comes before any file that the plans depend on is read.
    let version_faults = version::check_each(&chosen);
    let program_files = program::read_files()?;

    // Settings come first, so that an install which is killed still counts as a first install.
    let mut plans = vec![Plan::build(shown(&home.dir), |plan| {
        // Windows cannot replace a running program. Elsewhere the watcher changes to the new one by itself.
        plan.stops_watchers = cfg!(windows);
        import::plan(plan, home)
    })];
    for (directory, owners, others) in group_by_directory(&chosen)? {
        plans.push(Plan::build(join_names(&owners), |plan| {
            directory.write(plan, &program_files, &[owners.as_slice(), &others].concat());
            for client in &owners {
                let (files, manifest) = directory.open_drop_ins(client)?;
                let steps = manifest.write(plan, &files);
                plan.add_if_any("write_drop_ins", &client.config_dir()?, steps);
                client_settings::register(plan, client, with_status_line)?;
                plan.left_to_do
                    .extend(detection::find_plugin(client).map(|it| checkup::describe_conflict(client, &it)));
            }
            Ok(())
        }));
    }
    let entry_point = program::get_entry_point()?;
    plans.push(Plan::build(shown(&entry_point), |plan| program::write_entry_point(plan, &program_files)));
    plans.push(Plan::build("--autostart", |plan| {
        // On Windows the first plan has stopped the watcher.
        if selection.autostart || cfg!(windows) && autostart::is_registered() {
            plan.left_to_do.push(message!("start_watcher", program = shell::quote_path(&entry_point)?));
        }
        if selection.autostart { autostart::register(plan, home) } else { Ok(()) }
    }));
    let mut left_to_do =
        Vec::from_iter(version_faults.into_iter().flatten().map(|(what, fix)| what.then(fix)));
    left_to_do.extend(desktop::suggest_link());
    left_to_do.extend(cfg!(target_os = "macos").then(|| message!("allow_script_editor")));
    let changes = detection::list_unsupported_programs().map(|line| (line, Vec::new())).collect();
    plans.push(Plan { changes, left_to_do, ..Plan::default() });
    Ok(plans)
}

pub fn plan_uninstall(home: &Home, selection: &Selection, purge: bool) -> Result<Vec<Plan>> {
    let is_everything = selection.clients.is_empty() && !selection.autostart;
    let chosen = if is_everything { &clients::ALL[..] } else { &selection.clients };
    let (removed, remaining) = partition(detection::find_set_up_clients(), chosen);
    let removes_autostart =
        is_everything || selection.autostart || remaining.is_empty() && !removed.is_empty();
    let is_last = remaining.is_empty() && (removes_autostart || !autostart::is_registered());

    // While a client remains, a watcher exits by itself if its program is removed.
    let mut plans = vec![Plan { stops_watchers: is_last || cfg!(windows), ..Plan::default() }];
    for (directory, owners, others) in group_by_directory(chosen)? {
        plans.push(Plan::build(join_names(&owners), |plan| {
            for client in &owners {
                // The directory stays for as long as a hook may call the program in it.
                client_settings::unregister(plan, client)
                    .map_err(|cause| cause.then(message!("folder_stays", path = shown(&directory.path))))?;
                let steps = directory.open_drop_ins(client)?.1.remove(plan, &[]);
                plan.add_if_any("remove_drop_ins", &client.config_dir()?, steps);
                plan.left_to_do
                    .extend(directory.manifest.is_installed.then(|| client_settings::suggest_reload(client)));
                let plugin = detection::find_plugin(client);
                plan.left_to_do
                    .extend(plugin.map(|plugin| message!("plugin_stays", command = plugin.removal)));
            }
            directory.remove(plan, &others);
            Ok(())
        }));
    }
    plans.extend(removes_autostart.then(|| Plan::build("--autostart", autostart::unregister)));
    let is_empty =
        |plan: &Plan| plan.changes.is_empty() && plan.left_to_do.is_empty() && plan.error.is_none();
    let is_absent = plans.iter().all(is_empty);
    plans.push(Plan::build(shown(&home.dir), |plan| {
        plan.requires_success = true;
        plan.changes.extend(is_absent.then(|| (message!("not_installed"), Vec::new())));
        if is_last {
            return remove_shared_files(plan, home, purge);
        }
        let users =
            if remaining.is_empty() { shown(&autostart::get_path()?) } else { join_names(&remaining) };
        plan.changes.push((message!("keep_shared_data", path = shown(&home.dir), users = users), Vec::new()));
        Ok(())
    }));
    Ok(plans)
}

fn remove_shared_files(plan: &mut Plan, home: &Home, purge: bool) -> Result<()> {
    let is_ours = |name: &&str| home.path(name).exists() && ownership::find_owner(home, name) == Owner::Us;
    let links = [LINKS, LINKS_STATUS].into_iter().filter(is_ours).map(|name| Step::Remove(home.path(name)));
    plan.add_if_any("remove_links", &home.path(LINKS), links.collect());
    let program_directory = program::remove_entry_point(plan)?;
    if purge && home.dir.exists() {
        purge::plan(plan, home, &program_directory);
    } else if writing::paths_in(&home.dir).any(|path| path != program_directory) {
        plan.add("keep_data", &home.dir, Vec::new());
    }
    Ok(())
}

pub fn plan_package(parent: &Path) -> Result<Vec<Plan>> {
    let (mut plan, directory) = (Plan::default(), InstallDirectory::at(parent.join("break-time")));
    // A package is meant to be committed whole, so it gets no `.gitignore`.
    let [_, program] = program::read_files()?;
    directory.write(&mut plan, &[program], &[clients::PACKAGED]);
    plan.left_to_do.push(message!("package_next", path = shell::quote_path(&directory.path)?));
    Ok(vec![Plan { subject: shown(&directory.path), ..plan }])
}

/// Such as `--claude, --codex`.
pub fn format_flags(filter: impl Fn(&Client) -> bool) -> String {
    let clients = clients::ALL.iter().filter(|client| filter(client));
    Vec::from_iter(clients.map(|client| format!("--{}", client.id))).join(", ")
}

fn join_names(clients: &[&Client]) -> String {
    Vec::from_iter(clients.iter().map(|client| client.name)).join(", ")
}

/// The `clients` that are in `chosen`, and the others.
fn partition(clients: Clients, chosen: &[&Client]) -> (Clients, Clients) {
    clients.into_iter().partition(|client| chosen.iter().any(|it| it.id == client.id))
}

/// Each directory once, with the chosen clients that load it, and the other clients that run from it.
fn group_by_directory(chosen: &[&'static Client]) -> Result<Vec<(InstallDirectory, Clients, Clients)>> {
    let mut groups = Vec::new();
    for client in chosen {
        let directory = InstallDirectory::of(client)?;
        let (owners, mut others) = partition(directory.list_clients(), chosen);
        others.retain(|other| detection::is_registered(other));
        if owners.first().is_some_and(|first| first.id == client.id) {
            groups.push((directory, owners, others));
        }
    }
    Ok(groups)
}
