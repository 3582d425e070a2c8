//! `uninstall --purge`: finds our files in the data directory, which other programs may use too.

use std::path::{Path, PathBuf};

use super::plan::{Plan, Step};
use crate::language::TEMPLATES;
use crate::settings::KEYS;
use crate::store::home::{self, CONFIG, CONFIG_LOCK, Home};
use crate::store::ownership::{self, Owner};
use crate::store::{config, writing};

/// `program_directory` is removed by the caller.
pub fn plan(plan: &mut Plan, home: &Home, program_directory: &Path) {
    let is_ours = |name| ownership::find_owner(home, name) == Owner::Us;
    let mut names = Vec::from_iter(ownership::FILES.iter().map(|file| file.0));
    // A blank file, such as a lock, is removed only from a directory that we have used.
    let was_used = names.iter().any(|name| is_ours(name));
    names.retain(|name| was_used && home.path(name).is_file() && !ownership::is_foreign(home, name));
    let data = Vec::from_iter(names.into_iter().map(|name| home.path(name)));

    // The user writes the settings and templates, so only their directory shows that they are for us.
    let (templates, dirs) = find_templates(home);
    let has_only_our_keys = config::document(home)
        .is_ok_and(|file| !file.is_empty() && file.iter().all(|(key, _)| KEYS.contains(&key)));
    let settings =
        Some(home.path(CONFIG)).filter(|path| path.is_file() && (has_only_our_keys || home.bears_our_name()));
    let known = Vec::from_iter(data.iter().chain(&templates).chain(&dirs).chain(&settings));
    let is_known =
        |path: PathBuf| known.contains(&&path) || path == program_directory || writing::is_temporary(&path);
    let has_only_ours =
        was_used && dirs.iter().chain([&home.dir]).flat_map(|dir| writing::paths_in(dir)).all(is_known);

    let mut files =
        Vec::from_iter(settings.filter(|_| has_only_ours || is_ours(CONFIG) || is_ours(CONFIG_LOCK)));
    if has_only_ours || home.bears_our_name() {
        files.extend(templates);
        plan.cleanup.extend(dirs.into_iter().rev().chain([home.dir.clone()]).map(Step::Prune));
    }
    files.extend(data);
    let key = match (has_only_ours, files.is_empty()) {
        (true, _) => "remove_data",
        (false, false) => "remove_our_data",
        (false, true) => "no_data_of_ours",
    };
    plan.add(key, &home.dir, files.into_iter().map(Step::Remove).collect());
}

/// The files that override a built-in template, and their directories, outermost first. No symlink is followed.
fn find_templates(home: &Home) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let root = home.path(home::TEMPLATES);
    if root.is_symlink() {
        return (Vec::from_iter(home.bears_our_name().then_some(root)), Vec::new());
    }
    let mut dirs = vec![root.clone()];
    dirs.extend(TEMPLATES.dirs().map(|language| root.join(language.path())));
    dirs.retain(|dir| dir.is_dir() && !dir.is_symlink());
    let is_override = |path: &PathBuf| {
        let name = path.strip_prefix(&root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        // A layout can be overridden for one language, as `en/status.j2`.
        let is_known = TEMPLATES.contains(&name) || path.file_name().is_some_and(|it| TEMPLATES.contains(it));
        path.is_file() && (is_known || home.bears_our_name() && name.ends_with(".j2"))
    };
    (dirs.iter().flat_map(|dir| writing::paths_in(dir)).filter(is_override).collect(), dirs)
}
