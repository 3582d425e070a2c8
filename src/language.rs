//! The languages, which are the folders of `templates/`, with their catalogues and word lists.

use std::fmt::Display;

use include_dir::{Dir, File, include_dir};
use serde::Serialize;

/// The files of a language's catalogue, with the one that the hook reads first. No key is in two of them.
pub const CATALOGUE: [&str; 4] = ["words.txt", "setup.txt", "watcher.txt", "link.txt"];

pub static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Language(&'static str);

/// How much room a length of time may take.
#[derive(Clone, Copy)]
pub enum Form {
    /// `3h 5m`
    Tight,
    /// `3 h 5 min`
    Short,
    /// `3 hours 5 minutes`
    Long,
}

impl Language {
    pub const ENGLISH: Self = Self("en");

    pub fn all() -> impl Iterator<Item = Self> {
        TEMPLATES.dirs().filter_map(|dir| dir.path().to_str()).map(Self)
    }

    /// Understands a code, a locale such as `ja_JP.UTF-8`, or a name.
    pub fn find(text: &str) -> Option<Self> {
        let code = text.split(['-', '_', '.']).next()?;
        let named = |language: &Self| {
            language.words("language.txt", "name").any(|name| name.eq_ignore_ascii_case(text))
        };
        Self::all().find(|language| language.0.eq_ignore_ascii_case(code)).or_else(|| Self::all().find(named))
    }

    pub fn code(self) -> &'static str {
        self.0
    }

    /// The `key: value` lines of one of this language's `.txt` files.
    ///
    /// The quiet hook reads these, so they need neither a template engine nor a TOML parser.
    pub fn entries(self, file: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.lines(file).filter(|line| !line.starts_with(b"#")).filter_map(entry)
    }

    /// Still as bytes, so that finding one entry costs little for the rest of the file.
    fn lines(self, file: &str) -> impl Iterator<Item = &'static [u8]> + use<> {
        let mut files = TEMPLATES.get_dir(self.0).into_iter().flat_map(Dir::files);
        let has_name = |found: &&File| found.path().to_str().is_some_and(|path| path.ends_with(file));
        let bytes = files.find(has_name).map_or(&[][..], File::contents);
        bytes.split(|byte| *byte == b'\n')
    }

    /// One entry of a catalogue, with each `{name}` filled in and `\n` as a line break.
    ///
    /// English stands in for an entry that a language lacks. A value is never searched for placeholders.
    pub fn text(self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        let catalogue = |language: Self| CATALOGUE.into_iter().flat_map(move |file| language.lines(file));
        let lines = [self, Self::ENGLISH].into_iter().flat_map(catalogue);
        let mut likely = lines.filter(|line| line.starts_with(key.as_bytes())).filter_map(entry);
        let pattern = likely.find(|entry| entry.0 == key).map_or(key, |entry| entry.1);
        let pattern = pattern.replace("\\n", "\n");
        let fill = |piece: &str| {
            let filled = piece.split_once('}').and_then(|(name, after)| {
                values.iter().find(|value| value.0 == name).map(|(_, value)| format!("{value}{after}"))
            });
            filled.unwrap_or_else(|| format!("{{{piece}"))
        };
        let mut pieces = pattern.split('{');
        pieces.next().unwrap_or_default().to_owned() + &pieces.map(fill).collect::<String>()
    }

    /// Minutes up to three hours, and from there on hours and days too.
    pub fn length(self, minutes: i64, form: Form) -> String {
        let unit = |(name, n): (&str, i64)| {
            let key = format!("{}.{name}", ["tight", "short", "long"][form as usize]);
            let text = self.text(&key, &[("n", &n)]);
            text.split_once('|')
                .map_or(text.as_str(), |(one, many)| if n == 1 { one } else { many })
                .to_owned()
        };
        if minutes < 180 {
            return unit(("minutes", minutes));
        }
        let parts = [("days", minutes / 1440), ("hours", minutes / 60 % 24), ("minutes", minutes % 60)];
        let join = |larger, smaller| self.text("two_units", &[("larger", &larger), ("smaller", &smaller)]);
        parts.into_iter().filter(|(_, n)| *n > 0).map(unit).reduce(join).unwrap_or_default()
    }

    /// The comma-separated words of every line that has this key.
    pub fn words(self, file: &str, key: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        self.entries(file).filter(move |entry| entry.0 == key).flat_map(|entry| entry.1.split(", "))
    }
}

fn entry(line: &[u8]) -> Option<(&str, &str)> {
    let (key, value) = str::from_utf8(line.strip_suffix(b"\r").unwrap_or(line)).ok()?.split_once(':')?;
    Some((key, value.strip_prefix(' ')?))
}

/// Text with the full-width and typographic forms that input methods give made plain.
pub fn plain(text: &str) -> String {
    let plain = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        '\u{3000}' | '\u{a0}' => ' ',
        '’' | '‘' => '\'',
        _ => c,
    };
    text.chars().map(plain).collect()
}

/// Plain and in lower case, for comparing.
pub fn fold(text: &str) -> String {
    plain(text).to_ascii_lowercase()
}
