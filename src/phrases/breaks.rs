//! Messages that only say that a break starts or is over, or that the day's work is.

use super::tokens::Token::{self, *};
use super::tokens::{self, take};
use super::{BreakEnd, Command, times};
use crate::text::contains_word;

const LEAVING: &str = "leaving.txt";
const ENDING: &str = "ending.txt";

/// A message that may be meant for the agent.
pub fn read_unnamed(text: &str) -> Option<Command> {
    // Every short prompt comes here, so one line of each language's list decides whether to read on.
    let lower = text.to_ascii_lowercase();
    tokens::first_line(LEAVING).find(|cue| contains_word(&lower, cue))?;
    read_leaving(text, &[Going, Rest])
        .filter(|command| *command != Command::Reset)
        .or_else(|| read_ending(text).filter(|command| *command == Command::Done))
}

/// A message that is sent during a break, and says that it is over.
pub fn read_return(text: &str) -> Option<Command> {
    read_ending(text).or_else(|| read_leaving(text, &[Returned, Rest]).map(|_| Command::EndBreak))
}

/// A message that names the tool, or answers a reminder.
pub fn read_addressed(text: &str) -> Option<Command> {
    [&[Going, Rest][..], &[Returned, Rest], &[Reminder]].iter().find_map(|needed| read_leaving(text, needed))
}

/// A break that starts now or has just ended, if the text has all the `needed` tokens.
pub fn read_leaving(text: &str, needed: &[Token]) -> Option<Command> {
    let mut rest = tokens::read(text, LEAVING).filter(|all| needed.iter().all(|one| all.contains(one)))?;
    // "Make lunch break 45" and "lunch break to 45" tell the agent to change a value.
    let is_order = rest.first() == Some(&Imperative) && matches!(needed, [Going | Reminder, ..])
        || rest.windows(3).any(|run| matches!(run, [Rest | Meal | Reminder, To, Number(_)]));
    let [has_ended, is_meal] = [Returned, Meal].map(|token| take(&mut rest, token));
    rest.retain(|token| !matches!(token, Going | Rest | Reminder | To | Imperative));
    let is_length = times::length(&rest).is_some_and(|minutes| minutes > 0);
    match rest[..] {
        _ if is_order => None,
        _ if has_ended => (rest.is_empty() || is_length).then_some(Command::Reset),
        [] => Some(Command::Break(if is_meal { BreakEnd::Open } else { BreakEnd::Usual })),
        [Today] => Some(Command::Done),
        // "Going to lunch at noon" is a plan for later.
        _ if !is_length && !rest.contains(&Until) => None,
        _ => Some(Command::Break(BreakEnd::Given(times::end(&rest, false)?))),
    }
}

/// `Command::EndBreak` or `Command::Done`.
pub fn read_ending(text: &str) -> Option<Command> {
    // As a clause of its own, "I'm back" would be dropped as a reason.
    let as_one_clause = text.replace([',', '.', '!', '—', '、', '。'], " ");
    let mut readings = vec![text, &as_one_clause];
    readings.dedup();
    readings.into_iter().find_map(|text| {
        let mut rest = tokens::read(text, ENDING)?;
        match [Back, Rest, Cancel, Finish, Today, Imperative].map(|token| take(&mut rest, token)) {
            _ if !rest.is_empty() => None,
            [false, _, false, true, true, _] => Some(Command::Done),
            // "Back" reports a return, but "back, please" asks the agent to revert.
            [true, _, false, _, false, false] => Some(Command::EndBreak),
            [_, true, cancel, finish, false, _] if cancel || finish => Some(Command::EndBreak),
            _ => None,
        }
    })
}
