//! The command line: a file for each verb, and the only code that prints.

mod banner;
mod chat;
mod cli;
mod completions;
mod config;
mod context;
mod doctor;
mod hook;
mod install;
mod link;
mod preview;
mod stats;
mod status;
mod statusline;
mod stdin;
mod watch;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::Parser;
use clap::error::ErrorKind;

use crate::message::message;
use crate::phrases::{self, Command, End};
use crate::text;
use cli::{Cli, Verb};
use context::Context;

/// Takes the command line, and gives the exit code.
pub fn run(line: &[OsString]) -> u8 {
    // A file-size limit then fails the write, as a full disk does, and does not kill the process.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let arguments: Vec<_> =
        line.iter().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    // What runs at every prompt skips clap, which takes time and has its own ways to exit.
    let done = match arguments.as_slice() {
        all if is_hook_call(all) => dispatch(Verb::Hook),
        ["banner", flags @ ..] => banner::run(flags),
        ["statusline"] => statusline::run(false),
        ["statusline", "--append"] => statusline::run(true),
        _ => match Cli::try_parse_from(line) {
            Ok(cli) => dispatch(cli.verb),
            Err(help) if !help.use_stderr() => return u8::from(help.print().is_err()),
            Err(usage) => match read_as_chat(&usage, &arguments) {
                Some(command) => run_command(command),
                None => {
                    warn(usage.to_string().trim_end());
                    // Never clap's 2: if this is a mistyped hook, that would block the prompt.
                    return 1;
                }
            },
        },
    };
    match done {
        Ok(()) => 0,
        Err(error) => {
            let text = format!("{error:#}");
            warn(&if text.starts_with("break-time") { text } else { format!("break-time: {text}") });
            1
        }
    }
}

/// A shell takes the words that chat takes.
fn read_as_chat(usage: &clap::Error, arguments: &[&str]) -> Option<Command> {
    let has_unknown_word = matches!(usage.kind(), ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument);
    let has_flag = arguments.iter().any(|argument| argument.starts_with('-'));
    // In a shell, `stop` and `restart` would be about a process. `config` has its own list of words.
    let is_excluded = matches!(arguments, ["stop" | "restart"] | ["config" | "settings", ..]);
    let text = arguments.join(" ");
    phrases::read_arguments(&text)
        .or_else(|| phrases::suggest_arguments(&text))
        .filter(|_| has_unknown_word && !has_flag && !is_excluded)
}

fn run_command(command: Command) -> Result<()> {
    with_context(|context| match command {
        Command::Stats { days } => stats::run(context, days, false),
        Command::Preview { minutes, prompt } => preview::run(context, minutes, prompt),
        command => chat::run_in_shell(context, &command),
    })
}

/// Flags that a later release or a client may add are passed over.
fn is_hook_call(arguments: &[&str]) -> bool {
    arguments.iter().find(|argument| !argument.starts_with('-')) == Some(&"hook")
        && !arguments.iter().any(|argument| matches!(*argument, "-h" | "--help"))
}

fn dispatch(verb: Verb) -> Result<()> {
    match verb {
        Verb::Hook => {
            hook::run();
            Ok(())
        }
        Verb::Status { json } => with_context(|context| status::run(context, json)),
        Verb::Break { length } => run_command(phrases::take_break(&length.join(" "))),
        Verb::Done => run_command(Command::Done),
        Verb::Preset { name } => run_command(Command::Preset(name)),
        Verb::Reset => run_command(Command::Reset),
        Verb::Snooze { end } => run_command(phrases::snooze(&end.join(" "))),
        Verb::Off => run_command(Command::Snooze(End::REST_OF_THE_DAY)),
        Verb::Resume => run_command(Command::Resume),
        Verb::Change(change) => config::run(Some(config::ConfigVerb::Change(change))),
        Verb::Stats { period, days, json } => with_context(|context| {
            match phrases::read_arguments(&format!("stats {}", days.unwrap_or(period.join(" ")))) {
                Some(Command::Stats { days }) => stats::run(context, days, json),
                _ => Err(stats::build_usage_error().into()),
            }
        }),
        Verb::Preview { minutes, prompt } => {
            match phrases::read_arguments(&format!("preview {}", minutes.join(" "))) {
                Some(Command::Preview { minutes, .. }) => run_command(Command::Preview { minutes, prompt }),
                _ => with_context(|_| Err(message!("preview.usage").into())),
            }
        }
        Verb::Completions { shell } => completions::run(shell),
        Verb::Config { action } => config::run(action),
        Verb::Statusline { append } => statusline::run(append),
        Verb::Install { options, statusline } => install::install(&options, statusline),
        Verb::Uninstall { options, purge } => install::uninstall(&options, purge),
        Verb::Package { dir } => install::package(&dir),
        Verb::Link(verb) => link::run(verb),
        Verb::Watch(options) => watch::run(&options),
        Verb::RunEvent => crate::background::event_command::run(),
        Verb::Doctor { notify } => {
            context::run_loaded(|context, problems| doctor::run(context, problems, notify))
        }
        Verb::Worker { minutes, at, number } => worker::run(minutes, at, number),
    }
}

/// Loads the settings for a shell command, and warns of any mistakes in them.
fn with_context(command: impl FnOnce(&Context) -> Result<()>) -> Result<()> {
    context::run_loaded(|context, problems| {
        problems.iter().for_each(|problem| warn(&context.renderer.render_file_problem(problem)));
        command(context)
    })
}

fn say(text: &str) -> Result<()> {
    write_line(io::stdout(), text.as_bytes())
}

/// For text that may quote an argument or a file.
fn say_text(text: &str) -> Result<()> {
    say(&text::visible(text))
}

/// Colour is dropped where the output is no terminal, or `NO_COLOR` is set.
fn say_in_colour(text: &str) -> Result<()> {
    write_line(anstream::stdout(), text.as_bytes())
}

/// A reader that has gone, as after `| head`, must not stop the command halfway.
fn write_line(mut output: impl Write, line: &[u8]) -> Result<()> {
    match output.write_all(&[line, b"\n"].concat()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn wants_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Every error is printed here, so none can echo a control character.
fn warn(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text::visible(text));
}
