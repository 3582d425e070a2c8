//! Decides whether a model's reply may be shown. In doubt, the built-in text is shown instead.

use serde::{Deserialize, Serialize};

use crate::language::{Language, fold};
use crate::rules::occasion::{BreakKind, Occasion};
use crate::settings::{Settings, Style};
use crate::text::{contains_word, is_unprintable, unquoted};

const LISTS: &str = "language.txt";

pub const MAX_CHARACTERS: usize = 200;

/// A reply that shares this many letters in a row with the prompt is copying it.
const ECHO_LETTERS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub text: String,
    pub names_break: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    Empty,
    Cut,
    TooLong,
    Control,
    Markup,
    Echo,
    Script,
    Numbers,
    Outdoors,
    Weather,
    NotHaiku,
    Repeat,
}

pub fn check(
    reply: &str,
    prompt: &str,
    occasion: &Occasion,
    settings: &Settings,
) -> Result<Suggestion, Rejection> {
    let refuse = |fault: bool, why| if fault { Err(why) } else { Ok(()) };
    let language = settings.language;
    let reply = reply.trim().replace("\r\n", "\n").replace('*', "");
    refuse(reply.chars().count() > 4 * MAX_CHARACTERS, Rejection::TooLong)?;
    refuse(reply.contains(|c| c != '\n' && is_unprintable(c)), Rejection::Control)?;
    refuse(is_echo(&reply, prompt), Rejection::Echo)?;
    refuse(reply.contains(|c| "{}<>[]`#".contains(c)) || reply.contains("://"), Rejection::Markup)?;

    let (worked, rest) = (occasion.reminder.minutes, i64::from(settings.break_minutes));
    let worked = Some(worked).filter(|worked| *worked != rest);
    let lines = unquoted(&reply).lines().map(|line| without_minutes(line, worked, language));
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
    let text = lines.join(if settings.style == Style::Poetic { "\n" } else { " " });
    refuse(!text.contains(char::is_alphabetic), Rejection::Empty)?;
    refuse(text.chars().count() > MAX_CHARACTERS, Rejection::TooLong)?;
    refuse(text.ends_with([':', '：', ',', '、']), Rejection::Cut)?;
    // Chinese is written wholly in characters that Japanese uses too.
    let has_own_script = language.words(LISTS, "needs").all(|range| text.contains(|c| is_in(c, range)));
    refuse(script_share(&text, language) < 0.8 || !has_own_script, Rejection::Script)?;

    let numbers = numbers(&text, language);
    let given = |number: &i64| *number == rest || is_temperature(&text, *number, occasion);
    refuse(!numbers.iter().all(given), Rejection::Numbers)?;

    let mentions = |text: &str, list| language.words(LISTS, list).any(|word| contains_word(text, word));
    let folded = fold(&text);
    let meant =
        language.words(LISTS, "harmless").fold(folded.clone(), |text, phrase| text.replace(phrase, " "));
    let stays_in = !matches!(occasion.kind, BreakKind::Walk | BreakKind::Doorstep);
    refuse(stays_in && mentions(&meant, "outdoors"), Rejection::Outdoors)?;
    refuse(occasion.kind == BreakKind::Indoors && mentions(&meant, "walking"), Rejection::Outdoors)?;
    refuse(occasion.sky.is_none() && mentions(&folded, "weather"), Rejection::Weather)?;
    refuse(settings.style == Style::Poetic && lines.len() != 3, Rejection::NotHaiku)?;
    Ok(Suggestion { names_break: numbers.contains(&rest), text })
}

/// The share of the letters that are in this language's script.
pub fn script_share(text: &str, language: Language) -> f64 {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    let ranges = Vec::from_iter(language.words(LISTS, "script"));
    let in_script = letters().filter(|c| ranges.iter().any(|range| is_in(*c, range)));
    in_script.count() as f64 / letters().count().max(1) as f64
}

/// `range` is written as `a-z`.
fn is_in(c: char, range: &str) -> bool {
    (range.chars().next()..=range.chars().last()).contains(&Some(c))
}

fn is_echo(reply: &str, prompt: &str) -> bool {
    let letters = |text: &str| fold(text).chars().filter(|c| c.is_alphabetic()).collect::<String>();
    let (all_asked, said) = (letters(prompt), letters(reply).chars().collect::<Vec<_>>());
    let repeats_label =
        |line: &str| line.split_once(':').is_some_and(|(label, _)| reply.contains(&format!("{label}:")));
    let repeats_line =
        |line: &str| reply.lines().any(|said| letters(said).len() > 10 && letters(said) == letters(line));
    prompt.lines().any(|line| repeats_label(line) || repeats_line(line))
        || said.windows(ECHO_LETTERS).any(|run| all_asked.contains(&String::from_iter(run)))
}

/// Drops each sentence that gives the minutes worked. They will be out of date when the reminder is shown.
fn without_minutes(line: &str, worked: Option<i64>, language: Language) -> String {
    let gives_them = |sentence| worked.is_some_and(|worked| numbers(sentence, language).contains(&worked));
    let sentences = line.split_inclusive(['.', '!', '?', '。', '！', '？']);
    String::from_iter(sentences.filter(|sentence| !gives_them(sentence))).trim().to_owned()
}

/// Every number in digits, and the lengths of time that the language spells out.
fn numbers(text: &str, language: Language) -> Vec<i64> {
    let mut text = fold(text);
    let spelled = language.entries(LISTS).filter(|(key, _)| key.starts_with(|c: char| c.is_ascii_digit()));
    let spelled = spelled.flat_map(|(number, words)| words.split(", ").map(move |word| (word, number)));
    let mut spelled = Vec::from_iter(spelled);
    spelled.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
    for (word, number) in spelled {
        if contains_word(&text, word) {
            text = text.replace(word, &format!(" {number} "));
        }
    }
    let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    runs.map(|run| run.parse().unwrap_or(-1)).collect()
}

/// The temperature was in the prompt, but must not come back as a length of time.
fn is_temperature(text: &str, number: i64, occasion: &Occasion) -> bool {
    let with_unit = |unit: &&str| text.contains(&format!("{number}{unit}"));
    occasion.temperature.map(i64::abs) == Some(number)
        && ["°", " °", "℃", "度", "도", " degree"].iter().any(with_unit)
}
