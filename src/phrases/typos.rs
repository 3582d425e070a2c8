//! Finds the command that a message with one mistyped word was meant to be.

use super::sentence::PHRASES;
use super::{Command, Naming, read_around_name, tokens};

/// The words that a typo is corrected to.
const KEYWORDS: &str = "status stats snooze resume reset break done preview settings preset help set unset \
    config end today until week month all default hourly pomodoro eyes";

/// `text` is the message without the tool's name. It gets a suggestion only if one correction makes all of it a
/// command, so a sentence about the tool stays work.
pub fn suggest_command(text: &str) -> Option<Command> {
    let words = Vec::from_iter(text.split_whitespace());
    let corrections = words.iter().enumerate().flat_map(|(index, word)| {
        let word = word.trim_end_matches(['.', ',', '!', '?']).to_ascii_lowercase();
        KEYWORDS.split(' ').filter_map(move |keyword| is_typo(&word, keyword).then_some((index, keyword)))
    });
    corrections
        .map(|(index, keyword)| [&words[..index], &[keyword], &words[index + 1..]].concat().join(" "))
        .find(|corrected| read_around_name("", corrected, Naming::Exact).is_some())
        .map(Command::Suggestion)
}

/// One edit away, and not another word: "review", "helps" and "snoozed" are spelled correctly.
fn is_typo(word: &str, keyword: &str) -> bool {
    // Replacing a letter of a short word often gives another word, as in "stars" and "weak".
    let replaces_letter = word.len() == keyword.len() && strsim::levenshtein(word, keyword) == 1;
    word.get(..1) == keyword.get(..1)
        && (keyword.len() > 5 || !replaces_letter)
        && strsim::osa_distance(word, keyword) == 1
        && !matches!(word.strip_prefix(keyword), Some("s" | "d"))
        && !tokens::words(PHRASES).any(|(_, known)| known == word)
}
