//! Edits TOML so that every comment stays where it is, since other tools delimit their blocks with comments.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item};

/// See `Document::set`. `text` has LF line ends.
pub fn set(text: &str, parents: &[&str], key: &str, new: &Value) -> Option<String> {
    // TOML has no null, so that gives `None`.
    let new = toml::Value::try_from(new).ok().and_then(|new| new.to_string().parse().ok()).map(Item::Value);
    let edited = match &new {
        Some(new) => append_table(text, parents, key, new),
        None => delete_tables(text, &[parents, &[key]].concat()),
    };
    edited.or_else(|| set_inline(text, parents, key, new))
}

/// Adds an array element as a `[[table]]` at the end of `text`. `None` for any other value, or an inline array.
fn append_table(text: &str, parents: &[&str], key: &str, new: &Item) -> Option<String> {
    let (name, element) = match key.parse::<usize>() {
        Ok(_) => (parents.join("."), new),
        Err(_) => ([parents, &[key]].concat().join("."), new.get(0)?),
    };
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    let before = if text.is_empty() { String::new() } else { format!("{text}{line_end}\n") };
    let text = format!("{before}[[{name}]]\n{}", element.clone().into_table().ok()?);
    Document::parse(&text).is_ok().then_some(text)
}

/// Deletes the lines of each table at `path`, and one blank line above it. `None` if the value there is inline.
fn delete_tables(text: &str, path: &[&str]) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let mut spans = list_table_spans(path.iter().try_fold(document.as_item(), |item, key| {
        key.parse::<usize>().map_or_else(|_| item.get(key), |index| item.get(index))
    })?);
    spans.sort_by_key(|span| span.start);
    let mut text = text.to_owned();
    for span in spans.iter().rev() {
        let start = text[..span.start].rfind('\n').map_or(0, |index| index + 1);
        let end = text[span.end..].find('\n').map_or(text.len(), |index| span.end + index + 1);
        text.replace_range(start - usize::from(text[..start].ends_with("\n\n"))..end, "");
    }
    (!spans.is_empty()).then_some(text)
}

/// The byte range of each table in `item`, from its header to its last value.
fn list_table_spans(item: &Item) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for table in item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten()) {
        let end = table.get_values().iter().filter_map(|(_, value)| Some(value.span()?.end)).max();
        let header = table.span().filter(|_| !table.is_implicit());
        spans.extend(header.map(|header| header.start..end.unwrap_or(header.end)));
        spans.extend(table.iter().flat_map(|(_, child)| list_table_spans(child)));
    }
    spans
}

fn set_inline(text: &str, parents: &[&str], key: &str, new: Option<Item>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let parent = parents.iter().try_fold(document.as_item_mut(), |item, key| match key.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => item.get_mut(key),
    })?;
    match (parent, new) {
        (Item::Value(toml_edit::Value::Array(list)), Some(new)) => list.push(new.into_value().ok()?),
        (Item::Value(toml_edit::Value::Array(list)), None) => drop(list.remove(key.parse().ok()?)),
        (table, Some(new)) => table[key] = new,
        (table, None) => drop(table.as_table_like_mut()?.remove(key)),
    }
    Some(document.to_string())
}

/// Whether a line that contains `needle` is in a block that ends with a comment such as `# END x` or `# <<< x`.
pub fn is_in_marked_block(text: &str, needle: &str) -> bool {
    let has_word = |line: &str, words: &[&str]| {
        let mut line_words = line.split(|c: char| !c.is_alphabetic() && !"<>".contains(c));
        line.trim_start().starts_with('#') && line_words.any(|word| words.contains(&&*word.to_lowercase()))
    };
    let mut follows_needle = false;
    text.lines().any(|line| {
        follows_needle =
            line.contains(needle) || follows_needle && !has_word(line, &["begin", "start", ">>>"]);
        follows_needle && has_word(line, &["end", "<<<"])
    })
}
