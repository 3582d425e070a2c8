//! `link`: adds, lists and removes this laptop's links, and serves one on a server.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};

use super::context::Context;
use super::{say_text, watch, with_context};
use crate::link::{self, client};
use crate::message::{Finding, Message, message};
use crate::store::home::{self, Home};
use crate::store::links::{self, Link, LinkState, LinkStatus};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub enum LinkVerb {
    /// Link this laptop to a server, through ssh or a command of your own
    Add {
        /// The host as you give it to ssh, or with COMMAND any name
        #[arg(allow_hyphen_values = true)]
        name: String,
        /// A command that ends up running `break-time link serve`, such as `docker exec -i dev break-time link serve`
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Show each link's state and last error
    List,
    /// Disconnect a link and forget it
    Remove { name: String },
    /// Be the server's end of a link, on standard input and output
    Serve,
}

pub fn run(verb: LinkVerb) -> Result<()> {
    match verb {
        LinkVerb::Add { name, command } => with_context(|context| add(context, &name, &command)),
        LinkVerb::List => with_context(list),
        LinkVerb::Remove { name } => with_context(|context| {
            ensure!(links::load(context.home)?.contains_key(&name), message!("link.unknown", name = name));
            links::save(context.home, &name, None)?;
            client::stop(context.home, &name);
            say_message(context, &message!("link.removed", name = name))
        }),
        LinkVerb::Serve => link::serve(Home::locate()?),
    }
}

fn add(context: &Context, name: &str, command: &[String]) -> Result<()> {
    // `ssh` can put the host into a shell's command line, as for `ProxyCommand`.
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-@:/[]%+".contains(c));
    let is_option = name.split(['@', '/']).any(|part| part.starts_with('-'));
    ensure!(is_plain && !is_option && (1..=255).contains(&name.len()), message!("link.bad_name"));
    ensure!(context.settings.sense_input, message!("watcher_switched_off"));
    let find = |program: &str| {
        let path = which::which(program).ok().and_then(|path| std::path::absolute(path).ok());
        path.with_context(|| message!("link.cannot_start", program = program))
    };
    let link = match command {
        [] => Link::Ssh(find("ssh")?),
        [program, arguments @ ..] => Link::Command(find(program)?, arguments.to_vec()),
    };
    links::load(context.home)?;
    context.create_engine().create_state()?;
    client::check(context.home, name, &link)
        .map_err(|failure| message!("link.not_added", name = name).then(failure.message))?;
    links::save(context.home, name, Some(link))?;
    client::stop(context.home, name);
    watch::restart(context, false)?;
    // So that `link list` shows the watcher's own connection from now on.
    let deadline = Instant::now() + CONNECT_TIMEOUT;
    let is_pending =
        || links::load_statuses(context.home).remove(name).unwrap_or_default() == LinkStatus::default();
    while context.home.test_clock.is_none() && is_pending() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    say_text(&message!("link.added", name = name).worded(context.settings.language))
}

fn list(context: &Context) -> Result<()> {
    let findings = check(context.home)?;
    if findings.is_empty() {
        return say_message(context, &message!("link.none"));
    }
    findings.into_iter().try_for_each(|finding| match finding {
        Finding::Fine(text) | Finding::Note(text) => say_message(context, &text),
        Finding::Fault(text, fix) => say_message(context, &text.then(fix)),
    })
}

/// The state of each link, for `link list` and `doctor`.
pub fn check(home: &Home) -> Result<Vec<Finding>> {
    let mut statuses = links::load_statuses(home);
    let check_link = |name: String| {
        let status = statuses.remove(&name).unwrap_or_default();
        let describe = |key| match &status.last_error {
            None => message!(key, name = name),
            Some((at, error)) => {
                let time = home::local(*at).format("%F %R");
                message!(key, name = name).then(message!("link.last_error", time = time, error = error))
            }
        };
        match status.state {
            _ if !client::is_running(home, &name) => {
                Finding::Fault(describe("link.not_running"), message!("link.start_watcher"))
            }
            LinkState::Connected => Finding::Fine(describe("link.connected")),
            LinkState::Connecting => Finding::Note(describe("link.connecting")),
            LinkState::Refused => {
                Finding::Fault(describe("link.given_up"), message!("link.add_again", name = name))
            }
        }
    };
    let mut findings = Vec::from_iter(links::load(home)?.into_keys().map(check_link));
    findings.extend(links::load_laptop_settings(home).map(|_| Finding::Fine(message!("link.serving"))));
    Ok(findings)
}

/// The lines after the first are indented, so that each link stands out in a list.
fn say_message(context: &Context, message: &Message) -> Result<()> {
    say_text(&message.worded(context.settings.language).replace('\n', "\n  "))
}
