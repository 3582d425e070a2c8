//! `completions`: the script that teaches a shell the verbs, flags and settings.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Cli, say};
use crate::settings::{KEYS, LOCATION};

pub fn run(shell: Shell) -> Result<()> {
    // Only here are the keys a closed list: the command itself answers a wrong one with the closest.
    let keys = || PossibleValuesParser::new(KEYS.iter().chain(&[LOCATION]));
    let with_keys = |action: Command| {
        action.mut_args(|arg| if arg.get_id() == "key" { arg.value_parser(keys()) } else { arg })
    };
    let all = Cli::command().mut_subcommands(|verb| with_keys(verb).mut_subcommands(with_keys));
    let visible = all.get_subcommands().filter(|verb| !verb.is_hide_set()).cloned();
    let mut command = Command::new("break-time").version(env!("CARGO_PKG_VERSION")).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "break-time", &mut script);
    // For bash, clap_complete spells a name with a hyphen in two ways, and then completes nothing after a verb.
    say(String::from_utf8(script)?.replace("break__subcmd__time", "break__time").trim_end())
}
