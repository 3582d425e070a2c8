//! How break-time is registered in Pi.

use crate::clients::plugin;
use crate::clients::registration::{File, Registration, hooks_off};

pub const REGISTRATION: Registration = Registration {
    oldest: "1.0.3",
    folder: "extensions/break-time",
    files: list_files,
    drop_ins: |_| Vec::new(),
    hooks_file: Some("extensions/break-time/index.ts"),
    settings: None,
    reload: "restart",
    // This is what `pi config` writes.
    check: |dir, _| hooks_off(&[dir.join("settings.json")], "extensions", "-extensions/break-time/index.ts"),
    plugin: |_| None,
    other_program: |_| None,
};

fn list_files() -> Vec<File> {
    plugin::list_files(&[
        ("SKILL.md", include_str!("../../../skill/SKILL.md")),
        ("index.ts", include_str!("../../../plugins/pi-entry.ts")),
        ("pi.ts", include_str!("../../../plugins/pi.ts")),
        ("pi-widget.ts", include_str!("../../../plugins/pi-widget.ts")),
    ])
}
