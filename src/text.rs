//! Cleans and searches text that comes from outside. Above all, such text must not control a terminal.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Control and format characters, and all else that Unicode says to ignore when drawing text.
pub fn is_unprintable(c: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let selects_variant = matches!(c, '\u{34f}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}');
    let fills =
        matches!(c, '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}');
    // Tags, more variation selectors, and what is set aside for their like.
    let is_reserved = matches!(c, '\u{2065}' | '\u{fff0}'..='\u{fff8}' | '\u{e0000}'..='\u{e0fff}');
    selects_variant
        || fills
        || is_reserved
        || matches!(c.general_category(), Control | Format | LineSeparator | ParagraphSeparator)
}

/// What a template gave, without unprintable characters but for line breaks and those that hold an emoji together.
pub fn visible(text: &str) -> String {
    let mut after_symbol = false;
    let keep = |c: &char| {
        if !is_unprintable(*c) {
            after_symbol = matches!(
                c.general_category(),
                GeneralCategory::OtherSymbol | GeneralCategory::ModifierSymbol
            );
            return true;
        }
        *c == '\n' || after_symbol && matches!(c, '\u{200d}' | '\u{fe0f}')
    };
    text.chars().filter(keep).collect()
}

/// A service's own words, made fit for one line of a terminal.
pub fn one_line(text: &str) -> String {
    text.chars().filter(|c| !is_unprintable(*c)).take(160).collect()
}

/// For the content of an element, not of an attribute.
pub fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Without a pair of quotes around the whole text.
pub fn unquoted(text: &str) -> &str {
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('「', '」')];
    let inside =
        |(open, close)| text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close));
    quotes.into_iter().find_map(inside).unwrap_or(text)
}

/// A Latin word counts where a word starts, so `rain` is in `raining` and not in `brain`.
pub fn contains_word(text: &str, word: &str) -> bool {
    let is_latin = |c: char| c.is_ascii_alphabetic();
    text.match_indices(word).any(|(at, _)| !(word.starts_with(is_latin) && text[..at].ends_with(is_latin)))
}
