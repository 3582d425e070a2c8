//! Rebuilds when a file that is built into the program changes, and keeps a hook call quick on Linux.

use std::env;

fn main() {
    for embedded in ["commands", "skill", "templates"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    // Starting is most of what a hook call costs. This is C's `-static-libgcc`: one shared library less to load.
    let is = |name, value: &str| env::var(name).is_ok_and(|set| set == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && is("PROFILE", "release") {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
