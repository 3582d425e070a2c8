//! The verbs and flags of the command line. Their doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{config, install, link, watch};

/// A break reminder for people who lose hours to Claude Code and Codex.
#[derive(Parser)]
#[command(name = "break-time", version)]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Verb,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Show how long you have worked, and when the next reminder comes
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Start a break, or end it
    Break {
        /// 5, 20m, until 1pm, lunch or end [default: the setting break_minutes]
        length: Vec<String>,
    },
    /// Finish for today, and show the day's total
    Done,
    /// Restart the count, after a break that was not noticed
    Reset,
    /// Put reminders off; your time is still counted
    Snooze {
        /// 30, 2h, 1h30m, until 3pm or today, up to 7 days [default: 60]
        #[arg(allow_negative_numbers = true)]
        end: Vec<String>,
    },
    /// Put reminders off for the rest of the day
    Off,
    /// End a snooze
    #[command(visible_alias = "on")]
    Resume,
    /// Show today as a timeline, and recent days or weeks as bars
    Stats {
        /// A number of days, today included, or today, week, month or year [default: week]
        #[arg(conflicts_with = "days")]
        period: Vec<String>,
        /// The same as PERIOD
        #[arg(long)]
        days: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a sample reminder, and what would be sent to the model
    Preview {
        /// The minutes of work to show it for [default: those of the next reminder]
        minutes: Vec<String>,
        /// Show the whole prompt even where there is no model to send it to
        #[arg(long)]
        prompt: bool,
    },
    /// List, read or change the settings
    #[command(visible_alias = "settings", alias = "configure")]
    Config {
        #[command(subcommand)]
        action: Option<config::ConfigVerb>,
    },
    #[command(flatten)]
    Change(config::ChangeVerb),
    /// List the presets, or apply one
    Preset {
        /// default, hourly, pomodoro or eyes
        name: Option<String>,
    },
    /// Print one short segment for a status bar
    Statusline {
        /// Print standard input first, and add the segment to its last line
        #[arg(long)]
        append: bool,
    },
    /// Set up, or upgrade, each client that is found
    Install {
        #[command(flatten)]
        options: install::SetupOptions,
        /// Also add a segment to Claude Code's status line
        #[arg(long)]
        statusline: bool,
    },
    /// Remove what `install` added; settings and history stay
    Uninstall {
        #[command(flatten)]
        options: install::SetupOptions,
        /// Also delete settings, history and your own templates, unless another client still uses them
        #[arg(long)]
        purge: bool,
    },
    /// Write the ready-to-copy skill folder as DIR/break-time
    Package { dir: PathBuf },
    /// Join this laptop and the servers where your agents run into one count
    #[command(subcommand)]
    Link(link::LinkVerb),
    /// Check the setup, and say how to fix what is wrong
    Doctor {
        /// Also send a test notification
        #[arg(long)]
        notify: bool,
    },
    /// Print a script that completes commands and settings in your shell
    Completions { shell: clap_complete::Shell },
    /// Run the background watcher; the hook starts it by itself
    Watch(watch::WatchOptions),
    /// Read one hook event on standard input; always exits 0
    Hook,
    #[command(hide = true)]
    Worker { minutes: i64, at: i64, number: u32 },
    #[command(hide = true)]
    RunEvent,
}
