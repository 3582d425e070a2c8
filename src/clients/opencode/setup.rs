//! How break-time is registered in OpenCode.

use crate::clients::plugin;
use crate::clients::registration::{File, Registration, hooks_off, render_skill};

pub const REGISTRATION: Registration = Registration {
    oldest: "2.1.2",
    folder: "plugins/break-time",
    files: list_files,
    drop_ins: |program| vec![("skills/break-time/SKILL.md".into(), render_skill("OpenCode", program))],
    hooks_file: Some("plugins/break-time/tui.tsx"),
    settings: None,
    reload: "restart",
    check: |dir, _| hooks_off(&[dir.join("cli.json")], "plugins", "-break-time"),
    plugin: |_| None,
    other_program: |_| None,
};

fn list_files() -> Vec<File> {
    plugin::list_files(&[
        ("opencode-panel.tsx", include_str!("../../../plugins/opencode-panel.tsx")),
        ("server.ts", include_str!("../../../plugins/opencode-server.ts")),
        ("tui.tsx", include_str!("../../../plugins/opencode.tsx")),
    ])
}
