//! The catalogues agree with each other, and with the code and the layouts that use their keys.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use break_time::language::{CATALOGUE, Language};
use break_time::settings::{Settings, TABLE};
use break_time::store::home::Home;
use break_time::wording::Renderer;

use crate::support::walk;

/// The keys that the code and the layouts put together as they run, worked out from the values that go into them.
fn list_composed_keys(source: &str) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for setting in TABLE {
        keys.extend([format!("meaning.{}", setting.key), format!("takes.{}", setting.kind)]);
    }
    for form in ["tight", "short", "long"] {
        keys.extend(["minutes", "hours", "days"].map(|unit| format!("{form}.{unit}")));
    }
    keys.extend((0..7).map(|weekday| format!("weekday.{weekday}")));
    keys.extend(["worked", "next", "due", "snoozed"].map(|part| format!("line.{part}")));
    keys.extend(list_variants(source, "ModelError").map(|variant| format!("cause.{variant}")));
    keys.extend(list_variants(source, "Rejection").map(|variant| format!("rejected.{variant}")));
    let answers = source.split("render_answer(\"").skip(1).map(|rest| rest.split_once('"').unwrap().0);
    keys.extend(answers.map(|answer| format!("answer.{answer}")));
    keys.extend(list_effect_keys());
    keys
}

/// An enum's variants in snake case, as serde names them.
fn list_variants(source: &str, name: &str) -> impl Iterator<Item = String> {
    let body = source.split_once(&format!("pub enum {name} {{")).unwrap().1.split_once("\n}").unwrap().0;
    let lines = body.lines().map(str::trim).filter(|line| line.starts_with(char::is_uppercase));
    lines.map(|line| {
        let letters = line.chars().take_while(char::is_ascii_alphabetic);
        let pieces = letters.map(|c| if c.is_uppercase() { format!("_{c}") } else { c.to_string() });
        String::from_iter(pieces)[1..].to_lowercase()
    })
}

/// The entries that describe some value of some setting. It fails if a value has no sentence.
fn list_effect_keys() -> Vec<String> {
    let values = "? off on 20 18:00 sat-sun poetic aggressive all message agent http://127.0.0.1:1";
    let home = Home::at("unused".into());
    let mut sentences = Vec::new();
    for (setting, value) in TABLE.iter().flat_map(|setting| values.split(' ').map(move |it| (setting, it))) {
        // A value that is refused leaves the default, which needs its sentence too.
        let mut settings = Settings::default();
        let _ = settings.set(setting.key, value);
        settings.longitude = settings.latitude;
        let sentence = Renderer::new(&home, &settings).render_effects([setting.key]);
        assert!(sentence.contains(' ') && !sentence.contains('{'), "{} = {value}: {sentence}", setting.key);
        sentences.push(sentence);
    }
    let is_rendered = |pattern: &str| {
        let literals = || pattern.split(['{', '}']).step_by(2);
        sentences.iter().any(|sentence| literals().all(|literal| sentence.contains(literal)))
    };
    let entries = Language::ENGLISH.entries("words.txt");
    entries
        .filter(|(key, text)| key.starts_with("effect.") && is_rendered(text))
        .map(|it| it.0.into())
        .collect()
}

fn keys(language: Language) -> Vec<&'static str> {
    CATALOGUE.into_iter().flat_map(|file| language.entries(file)).map(|entry| entry.0).collect()
}

/// All of the program's Rust, and its layouts.
fn source() -> String {
    let files = ["src", "templates"]
        .into_iter()
        .flat_map(|dir| walk(&Path::new(env!("CARGO_MANIFEST_DIR")).join(dir)));
    let code = files.filter(|path| path.extension().is_some_and(|ending| ending == "rs" || ending == "j2"));
    code.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_key_that_the_code_uses_is_in_every_language() {
    let source = source();
    let after_calls =
        ["message!(", "say(", ".text(", "translate("].into_iter().flat_map(|call| source.split(call).skip(1));
    let used = after_calls.filter_map(|rest| Some(rest.trim_start().strip_prefix('"')?.split_once('"')?.0));
    let composed = list_composed_keys(&source);
    // A key that ends in a dot is the first half of a composed one.
    let used =
        BTreeSet::from_iter(used.filter(|key| !key.ends_with('.')).chain(composed.iter().map(|it| &**it)));
    assert!(used.len() > 150, "only {} keys were found", used.len());
    for language in Language::all() {
        let known = keys(language);
        assert_eq!(Vec::from_iter(used.iter().filter(|key| !known.contains(key))), [&""; 0], "{language:?}");
    }
}

/// This also finds a misspelt key that reaches the catalogue through a variable.
#[test]
fn every_key_is_used_and_stands_once() {
    let (source, keys) = (source(), keys(Language::ENGLISH));
    let composed = list_composed_keys(&source);
    let is_used = |key: &str| source.contains(&format!("\"{key}\"")) || composed.contains(key);
    assert_eq!(Vec::from_iter(keys.iter().filter(|key| !is_used(key))), [&""; 0]);
    assert_eq!(BTreeSet::from_iter(&keys).len(), keys.len());
}

#[test]
fn every_catalogue_has_the_english_entries_with_the_same_placeholders() {
    let shape = |language: Language, file| {
        let placeholders = |text: &'static str| {
            let names = text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
            BTreeSet::from_iter(names.filter(|name| *name != "detail"))
        };
        BTreeSet::from_iter(language.entries(file).map(|(key, text)| (key, placeholders(text))))
    };
    for (language, file) in Language::all().flat_map(|language| CATALOGUE.map(|file| (language, file))) {
        let (own, english) = (shape(language, file), shape(Language::ENGLISH, file));
        assert_eq!(own.symmetric_difference(&english).next(), None, "{language:?} {file}");
    }
}
