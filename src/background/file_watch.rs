//! Calls back when a file changes, so that a process can sleep until then.

use std::path::Path;

use anyhow::Result;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// `on_change` runs on another thread whenever one of `paths` is written, touched or deleted, until the result is
/// dropped.
pub fn watch_files(paths: &[&Path], on_change: impl Fn() + Send + 'static) -> Result<RecommendedWatcher> {
    // Without opening and closing, which each hook call does.
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| on_change(), config)?;
    paths.iter().try_for_each(|path| watcher.watch(path, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
