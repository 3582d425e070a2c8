//! Turns text in any of the languages into tokens that belong to none, by the word lists in `templates/`.

use serde::Deserialize;
use serde::de::{IntoDeserializer, value};

use crate::language::Language;
use crate::settings::presets::PRESETS;

/// These go with every other list.
const COMMON_LISTS: [&str; 2] = ["times.txt", "filler.txt"];

/// In a word list, each key is the tokens that its words stand for, in snake case or as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Token {
    // The command.
    Status,
    Stats,
    Preview,
    Prompt,
    Help,
    Settings,
    Reset,
    Snooze,
    Resume,
    Cancel,
    On,
    Off,
    Going,
    Rest,
    Returned,
    Meal,
    Back,
    Finish,
    Preset,
    /// An index into `PRESETS`.
    #[serde(skip)]
    PresetName(usize),

    // How it is asked for.
    Filler,
    /// Filler only in a clause of its own: "stop, I'm debugging" is not "stop debugging".
    Reason,
    Please,
    Show,
    All,
    /// "Use" or "switch to", which go only with the name of a preset.
    Apply,
    /// "Keep", "make" or "please", which may start an order to the agent.
    Imperative,
    Question,
    /// The reminders, or only those on the desktop.
    Notifications,
    /// A word that is plainly about a reminder, such as "snooze".
    Reminder,
    /// Asks for more time, as in "5 more minutes".
    More,

    // Lengths of time.
    #[serde(skip)]
    Number(f64),
    /// As in 二十三, where it multiplies the number before it.
    Tens,
    Hundreds,
    /// The number 1 before a unit, and filler anywhere else.
    A,
    Half,
    /// Filler before a length only where a snooze is certain: "off by 5" is a bug report.
    By,
    Minute,
    Hour,
    Day,
    Week,

    // Clock times and days.
    /// The hour, the minute, and whether the hour has a leading zero.
    #[serde(skip)]
    Clock(u32, u32, bool),
    Oclock,
    Past,
    To,
    At,
    From,
    Until,
    Am,
    Pm,
    Noon,
    Night,
    Midnight,
    Today,
    Tomorrow,
    ThisWeek,
    Weekend,
    #[serde(skip)]
    Weekday(u32),
}

/// Each word of a list, in every language, with its key.
pub fn words(list: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let entries = Language::all().flat_map(move |language| language.entries(list));
    entries.flat_map(|(key, words)| words.split(", ").map(move |word| (key, word)))
}

/// The words of a list's first entry, in every language. This is fast enough for every prompt.
pub fn first_line(list: &str) -> impl Iterator<Item = &'static str> {
    let entries = Language::all().filter_map(move |language| language.entries(list).next());
    entries.flat_map(|(_, words)| words.split(", "))
}

/// `None` if any word is in neither this list nor a common one. Filler is left out, and this list wins a tie.
pub fn read(text: &str, list: &str) -> Option<Vec<Token>> {
    let text = text.to_ascii_lowercase().replace(" (", ", ");
    let found_in = |list| words(list).filter(|(key, word)| *key != "cue" && text.contains(word));
    let mut vocabulary = Vec::from_iter(COMMON_LISTS.into_iter().flat_map(found_in));
    let is_reason = |clause: &str| {
        let tokens = split(clause, &vocabulary).unwrap_or_default();
        clause != text && !tokens.is_empty() && tokens.iter().all(|token| *token == Token::Reason)
    };
    let clauses = text.split_inclusive([',', '.', '!', '-', '—', '、', '。']);
    let without_reasons = String::from_iter(clauses.filter(|clause| !is_reason(clause)));
    vocabulary.retain(|(key, _)| *key != "reason");
    vocabulary.extend(found_in(list));
    split(&without_reasons, &vocabulary)
}

fn split(text: &str, vocabulary: &[(&str, &str)]) -> Option<Vec<Token>> {
    let (mut tokens, mut rest, mut in_numeral) = (Vec::new(), text, false);
    while let Some(first) = rest.chars().next() {
        let known = vocabulary.iter().filter(|(_, word)| starts_with_word(rest, word));
        let length = if let Some((key, word)) = known.max_by_key(|(_, word)| word.len()) {
            for name in key.split(' ') {
                let token = named(name)?;
                push_spelled(&mut tokens, token, in_numeral);
                in_numeral = matches!(token, Token::Number(_) | Token::Tens | Token::Hundreds);
            }
            word.len()
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            let end = rest.find(|c: char| !c.is_ascii_digit() && !".:".contains(c)).unwrap_or(rest.len());
            let digits = rest[..end].trim_end_matches(['.', ':']);
            tokens.push(number_or_clock(digits)?);
            in_numeral = false;
            digits.len()
        } else {
            let is_emoji = matches!(first, '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f300}'..='\u{1faff}');
            let is_sign = first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
            if is_sign || !(is_emoji || " ,.:!?~-–—、。〜…".contains(first)) {
                return None;
            }
            tokens.extend((first == '?').then_some(Token::Question));
            in_numeral &= " -".contains(first);
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens.retain(|token| *token != Token::Filler);
    let is_unit = |at| matches!(tokens.get(at), Some(Token::Minute | Token::Hour | Token::Day | Token::Week));
    let settle_article = |(at, token): (usize, &Token)| match token {
        Token::A => is_unit(at + 1).then_some(Token::Number(1.0)),
        token => Some(*token),
    };
    Some(tokens.iter().enumerate().filter_map(settle_article).collect())
}

/// Removes every such token, and says whether there was one.
pub fn take(tokens: &mut Vec<Token>, target: Token) -> bool {
    tokens.extract_if(.., |token| *token == target).count() > 0
}

/// A Latin word must end where the text's word does. The other scripts put no spaces between words.
pub fn starts_with_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    text.strip_prefix(word).is_some_and(|after| !(word.ends_with(is_letter) && after.starts_with(is_letter)))
}

/// `None` for a key such as `work`, whose words make a message no command.
fn named(name: &str) -> Option<Token> {
    if let Some(weekday) = name.strip_prefix("weekday.") {
        return weekday.parse().ok().map(Token::Weekday);
    }
    if let Some(name) = name.strip_prefix("preset.") {
        return PRESETS.iter().position(|preset| preset.name == name).map(Token::PresetName);
    }
    let word = || Token::deserialize(IntoDeserializer::<value::Error>::into_deserializer(name)).ok();
    name.parse().ok().map(Token::Number).or_else(word)
}

fn number_or_clock(digits: &str) -> Option<Token> {
    let Some((hour, minute)) = digits.split_once(':') else { return digits.parse().ok().map(Token::Number) };
    let minute = minute.parse().ok().filter(|_| minute.len() == 2)?;
    Some(Token::Clock(hour.parse().ok()?, minute, hour.starts_with('0')))
}

/// Joins the words of one numeral, such as "forty-five" or 一百二十. "Two ten" and 两三 stay two numbers.
fn push_spelled(tokens: &mut Vec<Token>, token: Token, in_numeral: bool) {
    let so_far = match tokens.last() {
        Some(Token::Number(number)) if in_numeral => *number,
        _ => 0.0,
    };
    let (ones, below_hundred) = (so_far % 10.0, so_far % 100.0);
    let whole = match token {
        Token::Hundreds => so_far.max(1.0) * 100.0,
        Token::Tens if below_hundred < 10.0 => so_far - ones + ones.max(1.0) * 10.0,
        Token::Number(more) if below_hundred == 0.0 || ones == 0.0 && more < 10.0 => so_far + more,
        _ => return tokens.push(token),
    };
    if so_far > 0.0 {
        tokens.pop();
    }
    tokens.push(Token::Number(whole));
}
