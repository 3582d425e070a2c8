//! Reads a command from a sentence, which may hold only its verbs, a time and polite filler.

use super::Command;
use super::times::{self, End};
use super::tokens::Token::{self, *};
use super::tokens::{self, take};
use crate::settings::presets::PRESETS;

pub const PHRASES: &str = "phrases.txt";
pub const USUAL_SNOOZE: End = End::After(60);

/// How a command is asked for. These may stand anywhere in it.
const MANNERS: [Token; 7] = [Please, Question, Notifications, More, All, Imperative, Reminder];

/// In the order that `read_query` and `read_order` match them.
const VERBS: [Token; 13] =
    [Status, Stats, Preview, Prompt, Help, Settings, Preset, Reset, Snooze, Resume, Cancel, On, Off];

/// A message with the tool's name taken out.
pub fn read(text: &str) -> Option<Command> {
    let mut rest = tokens::read(text, PHRASES)?;
    let mut verbs = take_verbs(&mut rest);
    let [please, question, notifications, more, all, imperative, _] = MANNERS.map(|it| take(&mut rest, it));
    // "Show the reset" and "break-time off?" talk about a command, and do not give it.
    let is_order = !take(&mut rest, Show) && (please || !question || !rest.is_empty());
    match (&verbs[..], &rest[..]) {
        ([On], []) if is_order && notifications => return ambiguous("on", "unset notify"),
        ([Off], []) if is_order && notifications => return ambiguous("off", "set notify false"),
        ([] | [Snooze], [_, ..]) if more && (please || !question) => {
            verbs = vec![Snooze];
            take(&mut rest, By);
        }
        _ => {}
    }
    // "Keep the break-time config" tells the agent what to do with it.
    let query = read_query(&verbs, &rest, all).filter(|_| !imperative);
    query.or_else(|| read_order(&verbs, &rest).filter(|_| is_order))
}

/// A reply to a reminder. A verb alone is not enough, since the agent too can be told to "stop" or "pause".
pub fn reply(text: &str) -> Option<Command> {
    let tokens = tokens::read(text, PHRASES)?;
    let has = |token| tokens.contains(&token);
    let is_ours = has(Reminder) || has(More) && (has(Minute) || has(Hour)) && !has(Off);
    read(text).filter(|command| is_ours && matches!(command, Command::Snooze(_) | Command::Reset))
}

/// What follows a word that can only mean a snooze. `usual` is its end if the text gives none.
pub fn snooze(text: &str, usual: Option<End>) -> Option<Command> {
    let mut rest = tokens::read(text, PHRASES)?;
    rest.retain(|token| !MANNERS.contains(token) && !matches!(token, Snooze | By));
    if let [Hour | Day | Week] = rest[..] {
        rest.insert(0, Number(1.0));
    }
    // "Off until 3" asks for quiet, though "off" alone ends the snooze.
    take(&mut rest, On);
    if rest.len() > 1 {
        take(&mut rest, Off);
    }
    if !rest.iter().any(|token| VERBS.contains(token)) {
        return snooze_until(&rest, usual, true);
    }
    rest.push(Snooze);
    let verbs = take_verbs(&mut rest);
    read_query(&verbs, &rest, false).or_else(|| read_order(&verbs, &rest))
}

/// A period alone, such as "week" or "month", asks for its stats.
pub fn read_period(text: &str) -> Option<Command> {
    let tokens = tokens::read(text, PHRASES)?;
    stats(&tokens).filter(|_| matches!(tokens[..], [Week | ThisWeek] | [Number(30.0 | 365.0), Day]))
}

fn take_verbs(tokens: &mut Vec<Token>) -> Vec<Token> {
    VERBS.into_iter().filter(|verb| take(tokens, *verb)).collect()
}

/// These change nothing, so they may be asked for with "show" or as a question.
fn read_query(verbs: &[Token], rest: &[Token], all: bool) -> Option<Command> {
    match (verbs, rest) {
        ([Status], [] | [Today]) | ([Status, Snooze], []) => Some(Command::Status),
        ([Stats], _) => stats(rest),
        ([Preview] | [Preview, Prompt], _) => {
            let minutes = if rest.is_empty() { None } else { Some(times::length(rest)?) };
            Some(Command::Preview { minutes, prompt: verbs.contains(&Prompt) })
        }
        ([Help], []) => Some(Command::Help),
        ([Preset], []) => Some(Command::Preset(None)),
        ([Settings], []) => Some(Command::Settings { all }),
        _ => None,
    }
}

fn read_order(verbs: &[Token], rest: &[Token]) -> Option<Command> {
    match (verbs, rest) {
        ([Preset], _) => match Vec::from_iter(rest.iter().filter(|token| !matches!(token, Apply | To)))[..] {
            [PresetName(index)] => Some(Command::Preset(Some(PRESETS[*index].name.into()))),
            _ => None,
        },
        ([Reset], []) => Some(Command::Reset),
        ([Snooze] | [Snooze, On], _) => snooze_until(rest, Some(USUAL_SNOOZE), false),
        ([Off], _) => snooze_until(rest, Some(End::REST_OF_THE_DAY), false),
        ([On] | [Resume] | [Resume, On] | [Snooze, Resume | Cancel | Off] | [Cancel, Off], []) => {
            Some(Command::Resume)
        }
        _ => None,
    }
}

fn ambiguous(one: &str, other: &str) -> Option<Command> {
    Some(Command::Ambiguous([one.into(), other.into()]))
}

fn snooze_until(rest: &[Token], usual: Option<End>, certain: bool) -> Option<Command> {
    if let [Clock(hour @ ..=6, minute, _)] = rest {
        let length = hour * 60 + minute;
        return ambiguous(&format!("snooze {length}m"), &format!("snooze until {hour}:{minute:02}"));
    }
    match if rest.is_empty() { usual } else { times::end(rest, certain) } {
        Some(End::After(0)) => Some(Command::Resume),
        Some(end) => Some(Command::Snooze(end)),
        // A length that is too long is a mistake. Anything else, the agent may understand.
        None => times::as_typed(rest).map(|_| Command::BadSnooze),
    }
}

fn stats(rest: &[Token]) -> Option<Command> {
    let days = match rest {
        [] | [Week | ThisWeek] => return Some(Command::Stats { days: None }),
        [Today] => 1.0,
        [Number(days)] | [Number(days), Day] | [Day, Number(days)] => *days,
        [Number(weeks), Week] => weeks * 7.0,
        // A month is the tokens for 30 days.
        [Number(count), Number(days @ (30.0 | 365.0)), Day] => count * days,
        _ => return None,
    };
    (days >= 1.0 && days.fract() == 0.0).then_some(Command::Stats { days: Some(days as u16) })
}
