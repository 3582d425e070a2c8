//! Tells a command to break-time from work meant for the agent. In doubt, it is work.

mod breaks;
mod change;
mod sentence;
mod times;
mod tokens;
mod typos;

pub use change::plain_value;
pub use times::{End, NamedDay, Period};

use crate::language::plain;
use sentence::USUAL_SNOOZE;
use tokens::Token;

const TOOL: &str = "break-time";

/// No command is longer, in bytes.
const MAX_LENGTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Work,
    /// "I'm taking a break now".
    Leaving(BreakEnd),
    Command(Command),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Status,
    Snooze(End),
    /// A snooze whose end could not be read.
    BadSnooze,
    /// Both readings, each as the words after `break-time`.
    Ambiguous([String; 2]),
    /// What a mistyped command probably meant, as the words after `break-time`.
    Suggestion(String),
    Resume,
    Reset,
    Break(BreakEnd),
    /// A break whose length could not be read.
    BadBreak,
    EndBreak,
    /// Done for today.
    Done,
    Preview {
        minutes: Option<u32>,
        prompt: bool,
    },
    Stats {
        days: Option<u16>,
    },
    Help,
    Settings {
        all: bool,
    },
    /// With no name, it lists them.
    Preset(Option<String>),
    Set {
        key: String,
        value: String,
    },
    Unset {
        key: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BreakEnd {
    /// After `break_minutes`.
    Usual,
    /// A meal with no length.
    Open,
    Given(End),
}

/// How surely a message is meant for the tool.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// `/break-time …` or `$break-time …`.
    Addressed,
    Exact,
    /// "Break time" or "break reminder". These are ordinary words too, so they need a verb.
    Loose,
}

/// `is_ours` says whether a bare slash command such as `snooze` is break-time's in this client.
pub fn read(prompt: &str, is_ours: impl Fn(&str) -> bool) -> Meaning {
    let Some(text) = normalize_line(prompt) else { return Meaning::Work };
    let command = match text.strip_prefix('/') {
        Some(slash) => read_slash_command(slash, is_ours),
        None => read_named_command(&text),
    };
    command.map_or_else(|| classify_unnamed(breaks::read_unnamed(&text)), Meaning::Command)
}

/// The first message after a reminder, where `read` found work. It need not name the tool.
pub fn reply(prompt: &str) -> Meaning {
    classify_unnamed(
        normalize_line(prompt).and_then(|text| sentence::reply(&text).or(breaks::read_addressed(&text))),
    )
}

/// What follows `/break`, or `break` in a shell.
pub fn take_break(text: &str) -> Command {
    let text = plain(text);
    let start = || breaks::read_leaving(&text, &[]).filter(|command| *command != Command::Reset);
    let ending = breaks::read_ending(&format!("break {text}"));
    ending.or_else(|| sentence::read_period(&text)).or_else(start).unwrap_or(Command::BadBreak)
}

/// A message during a break, where `read` found work. At any other time, "I'm back" is for the agent.
pub fn read_during_break(prompt: &str) -> Meaning {
    classify_unnamed(normalize_line(prompt).and_then(|text| breaks::read_return(&text)))
}

/// The arguments of a shell command, read as the same words after `/break-time` are.
pub fn read_arguments(text: &str) -> Option<Command> {
    read_around_name("", &normalize_line(text)?, Naming::Addressed)
}

/// The command that a shell's arguments were meant to be, if they have one typo.
pub fn suggest_arguments(text: &str) -> Option<Command> {
    typos::suggest_command(&normalize_line(text)?)
}

/// What follows `/snooze`, or `snooze` in a shell. This can only mean a snooze, so every text gets an answer.
pub fn snooze(text: &str) -> Command {
    let text = plain(text).replace(['"', '“', '”'], "");
    // Any reason may follow an end, as in "20 min, pairing with Sam".
    let parts = [", ", " - ", " — ", " ("].into_iter().find_map(|mark| text.split_once(mark));
    let before_reason =
        || sentence::snooze(parts.filter(|parts| !parts.1.contains(char::is_numeric))?.0, None);
    sentence::snooze(&text, Some(USUAL_SNOOZE)).or_else(before_reason).unwrap_or(Command::BadSnooze)
}

fn normalize_line(prompt: &str) -> Option<String> {
    let line = prompt.trim();
    ((1..=MAX_LENGTH).contains(&line.len()) && !line.contains('\n')).then(|| plain(line))
}

fn classify_unnamed(command: Option<Command>) -> Meaning {
    match command {
        Some(Command::Break(end)) => Meaning::Leaving(end),
        command => command.map_or(Meaning::Work, Meaning::Command),
    }
}

fn read_slash_command(text: &str, is_ours: impl Fn(&str) -> bool) -> Option<Command> {
    let (name, arguments) = first_word(text);
    let qualified = name.strip_prefix("break-time:");
    let command = match (qualified.unwrap_or(&name), first_word(arguments)) {
        ("break" | TOOL, _) if arguments.is_empty() => Command::Status,
        ("break", _) => read_break_arguments(arguments)?,
        ("break-reset", _) if arguments.is_empty() => Command::Reset,
        ("snooze", _) => snooze(arguments),
        (TOOL, (verb, end)) if verb == "snooze" => snooze(end),
        (TOOL, _) => read_or_suggest("", arguments, Naming::Addressed)?,
        _ => return None,
    };
    (qualified.is_some() || name == TOOL || is_ours(&name)).then_some(command)
}

fn read_named_command(text: &str) -> Option<Command> {
    let lower = text.to_ascii_lowercase();
    let mut names = [TOOL].into_iter().chain(tokens::first_line(sentence::PHRASES));
    let (at, name) = names.find_map(|name| Some((lower.find(name)?, name)))?;
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    // Codex completes the name twice where it has found a plugin manifest.
    let after = after.strip_prefix(":break-time").unwrap_or(after);
    // These are code, not the tool: `my-break-time`, `BreakTime.reset`, `BreakTime::reset` and `breakTime`.
    let in_name = |c: char| c.is_ascii_alphanumeric() || "-_/".contains(c);
    let goes_on = after.trim_start_matches('.').starts_with(in_name) || after.starts_with("::");
    if before.ends_with(in_name) || goes_on || text.contains("breakTime") {
        return None;
    }
    if name != TOOL {
        // "The break time" and "break time counter" are some other program's, unless a word of ours goes with them.
        let is_part = ["timer", "counter", "count", "clock"].contains(&first_word(after).0.as_str());
        let is_a_thing = (lower[..at].ends_with("the ") || is_part)
            && !["remind", "snooze", "my break"].iter().any(|ours| lower.contains(ours));
        return read_around_name(before, after, Naming::Loose).filter(|_| !is_a_thing);
    }
    let naming = if before == "$" { Naming::Addressed } else { Naming::Exact };
    read_or_suggest(before.trim_end_matches('$'), after, naming)
}

/// `/break` takes every command of `/break-time`, but its "stop" and "done" are about the break.
fn read_break_arguments(text: &str) -> Option<Command> {
    // Only the agent can hold that conversation.
    if text.eq_ignore_ascii_case("configure") {
        return None;
    }
    match read_break_length(text) {
        Some(Command::EndBreak) => Some(Command::EndBreak),
        unread @ (None | Some(Command::BadBreak)) => read_or_suggest("", text, Naming::Addressed)
            .or_else(|| typos::suggest_command(&format!("break {text}")))
            .or(unread),
        start => read_arguments(text).or(start),
    }
}

fn read_or_suggest(before: &str, after: &str, naming: Naming) -> Option<Command> {
    read_around_name(before, after, naming).or_else(|| typos::suggest_command(&format!("{before} {after}")))
}

fn read_around_name(before: &str, after: &str, naming: Naming) -> Option<Command> {
    let text = format!("{before} {after}");
    let command = (naming != Naming::Loose).then(|| breaks::read_ending(&text)).flatten();
    let command = command.or_else(|| sentence::read(&text)).or_else(|| change::read(before, after, naming));
    let command = command.or_else(|| breaks::read_addressed(&text));
    if naming == Naming::Loose || !before.is_empty() {
        return command;
    }
    let (verb, arguments) = first_word(after);
    match (verb.as_str(), naming) {
        ("", _) => Some(Command::Status),
        ("snooze", Naming::Addressed) => sentence::snooze(arguments, Some(USUAL_SNOOZE))
            .or((!arguments.contains(' ')).then_some(Command::BadSnooze)),
        ("break", Naming::Addressed) => read_break_length(arguments),
        _ if command.is_some() => command,
        ("preset", _) => change::read_unknown_preset(arguments),
        _ if verb.starts_with("done") => breaks::read_ending(&format!("{after} for today")),
        _ => breaks::read_leaving(after, &[Token::Rest]).or_else(|| sentence::read_period(after)),
    }
}

/// Several words that do not begin with a length may be work, as in `/break it into 3 parts`.
fn read_break_length(text: &str) -> Option<Command> {
    let is_prose = text.contains(' ') && !text.split(' ').take(2).any(|word| word.contains(char::is_numeric));
    Some(take_break(text)).filter(|command| *command != Command::BadBreak || !is_prose)
}

/// In lower case, with the rest as it was typed.
fn first_word(text: &str) -> (String, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    (word.to_ascii_lowercase(), rest.trim())
}
