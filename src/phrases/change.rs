//! Commands that change a setting: `break-time set style poetic`, and the same said as a sentence.

use super::tokens::{self, Token, starts_with_word};
use super::{Command, Naming, first_word, times};
use crate::language::plain;
use crate::settings::clock::TypedTime;
use crate::settings::{KEYS, LOCATION, Problem, stored_value};
use crate::text::unquoted;

const CHANGES: &str = "changes.txt";
const DAILY_LIMIT: &str = "daily_limit_minutes";

/// A message about the tool, given as the text on each side of its name.
pub fn read(before: &str, after: &str, naming: Naming) -> Option<Command> {
    let text = format!("{before} {after}");
    let mut said = Vec::new();
    let from_key = trim_words(&text, Side::Start, &mut said);
    // The form that a shell takes. Only this one gets an error message, since any other may be work.
    let literal = before.is_empty() && ["set", "unset", "config"].contains(&first_word(after).0.as_str());
    let implied = || implied_key(from_key).filter(|_| naming != Naming::Loose && said.contains(&"set"));
    let (key, rest) =
        known_key(from_key).or_else(implied).or_else(|| literal.then(|| first_word(from_key)))?;
    let value = trim_words(trim_words(rest, Side::Start, &mut said), Side::End, &mut said);
    let has = |meaning| said.contains(&meaning);
    // Whoever asks to clear their history does not want it switched back on.
    let (set, unset) = (has("set"), has("unset") || has("clear") && key != "history");
    let value = ["on", "off"].into_iter().find(|switch| value.is_empty() && has(switch)).unwrap_or(value);
    let accepted = stored_value(&key, &plain_value(&key, unquoted(value)));

    let is_ours = match &accepted {
        Err(Problem::UnknownKey { closest, .. }) if key != LOCATION => {
            let looks_like_one = closest.is_some() || key.contains('_') || is_plain(value);
            naming == Naming::Addressed || looks_like_one
        }
        _ => true,
    };
    let is_question = text.ends_with('?') && !set;
    if !is_ours || is_question || has("work") || naming == Naming::Loose && !set && !unset {
        return None;
    }
    if value.is_empty() {
        let listing = literal.then_some(Command::Settings { all: false });
        return if unset { Some(Command::Unset { key }) } else { listing };
    }
    let (word_count, is_told_to) = (value.split(' ').count(), naming != Naming::Loose && set && has("to"));
    let is_meant = match accepted {
        // Almost any word could name a model or a place, and other programs have such settings too.
        _ if key == LOCATION => (literal || is_told_to) && word_count <= 4,
        Ok(_) if key == "model" => literal || is_told_to && (is_plain(value) || value.contains(':')),
        // Only the key's own name says that a small number is minutes.
        Ok(Some(toml::Value::Integer(hours @ ..=16)))
            if key == DAILY_LIMIT && value == hours.to_string() && !text.contains("minutes") =>
        {
            return Some(Command::Ambiguous(["h", "m"].map(|unit| format!("set {key} {hours}{unit}"))));
        }
        Ok(_) | Err(Problem::Ambiguous { .. }) => true,
        Err(_) if key == "on_event" => literal,
        Err(_) => literal && (word_count == 1 || value.split(' ').all(is_plain)),
    };
    (is_meant && !unset && !has("get")).then(|| Command::Set { key, value: unquoted(value).into() })
}

/// `preset NAME` where no preset has that name, unless the word tells of the command, as "broken" does.
pub fn read_unknown_preset(name: &str) -> Option<Command> {
    let is_remark = tokens::words(CHANGES).any(|entry| entry == ("remark.preset", name));
    (!name.is_empty() && !name.contains([' ', '?']) && !is_remark).then(|| Command::Preset(Some(name.into())))
}

/// Whether a word looks like a value, and not like prose.
fn is_plain(word: &str) -> bool {
    word.contains(|c: char| c == '-' || c.is_numeric()) || ["on", "off", "true", "false"].contains(&word)
}

/// A value as its setting reads it, where it was said in words or in another language: `十分`, `午後6時`, `週末`.
pub fn plain_value(key: &str, typed: &str) -> String {
    let is_read = |value: &str| !matches!(stored_value(key, value), Err(Problem::BadValue { .. }));
    if is_read(typed) {
        return typed.into();
    }
    let text = plain(typed).to_ascii_lowercase();
    let named = tokens::words(CHANGES)
        .find_map(|(meaning, word)| meaning.strip_prefix("value.").filter(|_| word == text));
    let tokens = tokens::read(&text.replace(['~', '〜'], " to "), "").unwrap_or_default();
    let length = times::length(&tokens).map(|minutes| format!("{minutes}m"));
    let ends = tokens.split(|token| matches!(token, Token::To | Token::Until | Token::From));
    let ends = ends.filter(|end| !end.is_empty()).map(|end| times::time_of_day(end).map(as_typed));
    let clock = ends.collect::<Option<Vec<_>>>().map(|ends| ends.join("-")).filter(|clock| !clock.is_empty());
    let mut readings = [named.map(String::from), length, clock].into_iter().flatten();
    readings.find(|value| is_read(value)).unwrap_or(typed.into())
}

/// A time with no am or pm stays without one, so that the setting can ask which is meant.
fn as_typed(written: TypedTime) -> String {
    let time = written.time.to_string();
    if written.either_half { time.trim_start_matches('0').replace(":00", "").replace(':', ".") } else { time }
}

/// The key that the text begins with, by its own name or in words, and what follows it.
fn known_key(text: &str) -> Option<(String, &str)> {
    let spaced = text.to_ascii_lowercase().replace(['_', '-'], " ");
    let own = KEYS.iter().chain(&[LOCATION]).map(|key| (*key, key.replace('_', " ")));
    let named = tokens::words(CHANGES)
        .filter_map(|(meaning, word)| Some((meaning.strip_prefix("key.")?, word.to_owned())));
    let whole =
        |name: &String| starts_with_word(&spaced, name) && !text[name.len()..].starts_with(['_', '-']);
    let (key, name) = own.chain(named).filter(|(_, name)| whole(name)).max_by_key(|(_, name)| name.len())?;
    Some((key.into(), &text[name.len()..]))
}

/// A style or a language needs no key, as in "make break-time poetic".
fn implied_key(text: &str) -> Option<(String, &str)> {
    let value = trim_words(text, Side::End, &mut Vec::new());
    let takes_it = |key: &&str| stored_value(key, &plain_value(key, value)).is_ok();
    Some((["style", "language"].into_iter().find(takes_it)?.into(), text))
}

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

/// Takes verbs and filler off one side of the text, and notes what they meant.
fn trim_words<'a>(mut text: &'a str, side: Side, said: &mut Vec<&'static str>) -> &'a str {
    // A Latin word that runs into one of these is part of a value, such as the model `my-model:set`.
    let joins = |c: char| c.is_ascii_alphanumeric() || "-_/:.".contains(c);
    loop {
        text = text.trim_matches([' ', ',', '=', '、']).trim_end_matches(['.', '!', '?', '。']);
        let lower = text.to_ascii_lowercase();
        let without = |word: &str| {
            let (is_joined, rest) = match side {
                Side::Start => (lower.strip_prefix(word)?.starts_with(joins), &text[word.len()..]),
                Side::End => (lower.strip_suffix(word)?.ends_with(joins), &text[..text.len() - word.len()]),
            };
            (!(is_joined && word.is_ascii())).then_some(rest)
        };
        let around_values = tokens::words(CHANGES).filter(|(meaning, _)| !meaning.contains('.'));
        let trimmed = around_values.filter_map(|(meaning, word)| Some((meaning, without(word)?)));
        let Some((meaning, rest)) = trimmed.min_by_key(|(_, rest)| rest.len()) else { return text };
        said.push(meaning);
        text = rest;
    }
}
