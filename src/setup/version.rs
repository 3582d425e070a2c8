//! Asks each client for its version.

use std::process::Command;
use std::thread;
use std::time::Duration;

use crate::background::child;
use crate::clients::Client;
use crate::message::{Message, message};

/// A client that runs on Node can take seconds to start.
const TIMEOUT: Duration = Duration::from_secs(5);

type Version = [u32; 3];

/// For each client, what is wrong and its fix, if its version is known not to work. All are queried at once.
pub fn check_each(clients: &[&Client]) -> Vec<Option<(Message, Message)>> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(clients.iter().map(|client| scope.spawn(|| check(client))));
        threads.into_iter().map(|thread| thread.join().ok()?).collect()
    })
}

fn check(client: &Client) -> Option<(Message, Message)> {
    let oldest = client.registration.oldest;
    let [major, minor, patch] = query(client).filter(|version| Some(*version) < parse(oldest))?;
    let what = message!("too_old", client = client.name, version = format!("{major}.{minor}.{patch}"));
    Some((what, message!("upgrade_client", client = client.name, oldest = oldest)))
}

/// `None` for a client that is not on `PATH`, or does not answer within `TIMEOUT`.
fn query(client: &Client) -> Option<Version> {
    // Under sudo, whatever the client writes in the user's home would be out of their reach.
    #[cfg(unix)]
    if crate::store::writing::other_owner(&crate::store::home::user_home().ok()?).is_some() {
        return None;
    }
    let mut command = Command::new(client.find_program()?);
    // Even this makes some clients write in their directory, so they get a scratch one.
    let scratch = tempfile::tempdir().ok()?;
    command.arg("--version").env(client.folder_variable.0, scratch.path());
    parse(&child::output(&mut command, TIMEOUT).ok()?)
}

fn parse(text: &str) -> Option<Version> {
    text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
        let mut numbers = word.split('.').map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    })
}
