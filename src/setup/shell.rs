//! Our program's path in a command line: writing it, and reading back where it leads.

use std::env;
use std::path::{Path, PathBuf};

use super::Result;
use crate::message::message;
use crate::store::home::user_home;
use crate::store::writing::resolved;

/// How the path of the installed program ends, in each client whose settings name it.
pub const INSTALLED: &str = "skills/break-time/bin/break-time";

/// PowerShell ends a quoted string at any of these.
const APOSTROPHES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// A path as one word that sh and PowerShell read alike, from `~` if it can be, since people sync these files.
///
/// The word never starts with a quote: PowerShell would take it for a string, and not run it.
pub fn quote_path(path: &Path) -> Result<String> {
    let below = |home: PathBuf| path.strip_prefix(&home).or_else(|_| path.strip_prefix(resolved(&home))).ok();
    let in_home = user_home().ok().filter(|home| is_tilde(home)).and_then(below);
    let written = in_home.map_or_else(|| path.to_owned(), |rest| Path::new("~").join(rest));
    let text = with_slashes(to_unicode(&written)?);
    let (root, rest) = text.split_at(text.find('/').map_or(0, |slash| slash + 1));
    if rest.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return Ok(text);
    }
    let escaped = |c: char| if APOSTROPHES.contains(&c) { format!("'\"{c}\"'") } else { c.into() };
    Ok(format!("{root}'{}'", String::from_iter(rest.chars().map(escaped))))
}

pub fn to_unicode(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| message!("not_unicode", path = path.display()))
}

/// A command line's program, with the home directory filled in where a shell would do that, and its arguments.
pub fn split(line: &str) -> Option<(PathBuf, Vec<String>)> {
    let line = with_slashes(line.trim_start().trim_start_matches("& "));
    let mut words = shlex::split(&line)?.into_iter();
    let first = words.next()?;
    let is_expanded =
        |home: &&str| if *home == "~/" { line.starts_with(home) } else { !line.starts_with('\'') };
    let homes = ["~/", "$HOME/", "${HOME}/", "$env:USERPROFILE/"].into_iter().filter(is_expanded);
    let in_home =
        homes.filter_map(|home| first.strip_prefix(home)).find_map(|rest| Some(user_home().ok()?.join(rest)));
    Some((in_home.unwrap_or_else(|| first.into()), words.collect()))
}

/// A call of our directory's program within a longer command line.
pub struct ProgramCall<'a> {
    pub before: &'a str,
    pub word: &'a str,
    pub program: PathBuf,
    pub after: &'a str,
}

impl<'a> ProgramCall<'a> {
    pub fn is_alone(&self) -> bool {
        self.before.trim().is_empty() && self.after.trim().is_empty()
    }

    /// The last call with this ` verb`, wherever the user or another tool has moved it.
    pub fn find(command: &'a str, verb: &str) -> Option<Self> {
        const LONGEST_PATH: usize = 4096;
        let starts_word = |before: &str| {
            let before = before.strip_suffix(['\'', '"']).unwrap_or(before);
            before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "|;&({=".contains(c))
        };
        command.rmatch_indices(verb).find_map(|(end, _)| {
            command[..end].char_indices().rev().take(LONGEST_PATH).find_map(|(start, _)| {
                let (before, word) = command[..end].split_at(start);
                let (program, arguments) = starts_word(before).then(|| split(word))??;
                let is_ours = arguments.is_empty() && program.has_root() && is_installed(&program);
                is_ours.then(|| Self { before, word, program, after: &command[end + verb.len()..] })
            })
        })
    }
}

/// Whether a program is the one that `install` puts in a client's skills, and not a copy that the user manages.
pub fn is_installed(program: &Path) -> bool {
    program.with_extension("").ends_with(INSTALLED)
}

/// On Windows PowerShell's `~` is the profile, and Git Bash's is `HOME`.
fn is_tilde(home: &Path) -> bool {
    !cfg!(windows) || env::var_os("HOME").is_none_or(|other| Path::new(&other) == home)
}

fn with_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace('\\', "/") } else { text.into() }
}
