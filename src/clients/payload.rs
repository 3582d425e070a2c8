//! The JSON object that a client sends to a hook. Fields that no wire type names are skipped unread.

use std::fmt;
use std::marker::PhantomData;

use anyhow::{Result, anyhow};
use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Clients send about a dozen fields, and allow 50 crons.
const MAX_ITEMS: usize = 256;

/// Long enough for any path.
const MAX_TEXT: usize = 4096;

/// Clients shorten the prompts that they announce, so prompts are compared by their first characters.
const OPENING: usize = 200;

/// The top-level fields, with each value still as it came.
pub struct Payload<'a>(Vec<(&'a str, &'a RawValue)>);

impl<'a> Payload<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        serde_json::from_str(text).map_err(refusal)
    }

    fn get(&self, field: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, value)| *name == field && value.get() != "null").map(|(_, value)| *value)
    }

    pub fn has(&self, field: &str) -> bool {
        self.get(field).is_some()
    }

    /// All of a field's text, or none. For a prompt, where typed words can follow an editor's note of any length.
    pub fn whole(&self, field: &str) -> Result<String> {
        self.get(field).map_or(Ok(String::new()), |value| value.deserialize_bytes(Lossy).map_err(refusal))
    }

    /// Whether a field is this text.
    pub fn is(&self, field: &str, text: &str) -> bool {
        self.whole(field).is_ok_and(|whole| whole == text)
    }

    /// A field that is itself an object.
    pub fn object(&self, field: &str) -> Option<Self> {
        Self::parse(self.get(field)?.get()).ok()
    }

    /// The fields as one client's wire type.
    pub fn fields<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(MapDeserializer::new(self.0.iter().copied())).map_err(refusal)
    }
}

/// serde's own message quotes the input, which must not reach the log.
fn refusal(error: serde_json::Error) -> anyhow::Error {
    anyhow!("stdin is not a hook event ({:?} error)", error.classify())
}

impl<'de> Deserialize<'de> for Payload<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> Visitor<'de> for Fields {
            type Value = Payload<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut fields = Vec::new();
                while let Some(field) = map.next_entry()? {
                    if fields.len() == MAX_ITEMS {
                        return Err(de::Error::custom("too many fields"));
                    }
                    fields.push(field);
                }
                Ok(Payload(fields))
            }
        }
        deserializer.deserialize_map(Fields)
    }
}

/// The first items of a JSON list, however long it is.
pub struct Few<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Few<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct First<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for First<T> {
            type Value = Few<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Few<T>, A::Error> {
                let items = std::iter::from_fn(|| list.next_element().transpose());
                let first = items.take(MAX_ITEMS).collect::<Result<Vec<T>, _>>()?;
                while first.len() == MAX_ITEMS && list.next_element::<IgnoredAny>()?.is_some() {}
                Ok(Few(first))
            }
        }
        deserializer.deserialize_seq(First(PhantomData))
    }
}

/// The start of a JSON string.
pub struct Text(pub String);

pub fn text(field: &Option<Text>) -> &str {
    field.as_ref().map_or("", |text| &text.0)
}

pub fn opening(prompt: &str) -> String {
    prompt.trim().chars().take(OPENING).collect()
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut text = deserializer.deserialize_bytes(Lossy)?;
        if let Some((end, _)) = text.char_indices().nth(MAX_TEXT) {
            text.replace_range(end.., "…");
        }
        Ok(Text(text))
    }
}

/// Reads a JSON string as bytes, because JavaScript writes lone surrogates, which a `String` refuses.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}
