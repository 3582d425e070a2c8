//! The table of settings, which the file and `config set` share.

pub mod address;
pub mod clock;
pub mod duration;
pub mod file;
pub mod hours;
mod kinds;
pub mod presets;
pub mod shared;

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize, Serializer};

use crate::language::{Language, plain};
use crate::text;
use clock::ClockTime;
use hours::Hours;

/// Not a key in the file: it stands for `latitude` and `longitude`.
pub const LOCATION: &str = "location";

/// Each row is `key: type = default, kind;`, with an example after the kind where there is no default.
/// The kind is a parser in `kinds`, and the value is written as its type serialises. The catalogue has
/// `meaning.KEY`, and `takes.KIND` for what a kind accepts.
macro_rules! settings {
    ($($key:ident: $type:ty = $default:expr, $kind:ident $(, $example:literal)?;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        pub struct Settings { $(pub $key: $type),* }

        impl Default for Settings {
            fn default() -> Self { Self { $($key: $default),* } }
        }

        pub const KEYS: &[&str] = &[$(stringify!($key)),*];

        pub const TABLE: &[Setting] = &[$(Setting {
            key: stringify!($key),
            kind: stringify!($kind),
            example: [$(Some($example),)? None][0],
            assign: |settings, text| kinds::$kind(text).map(|value| settings.$key = value),
        }),*];
    };
}

// In the order that `config` lists them, with the rarely used ones last.
settings! {
    thresholds: Vec<u32> = vec![90], minute_list;
    repeat_minutes: u32 = 30, minutes_or_zero;
    break_minutes: u32 = 10, minutes;
    microbreak_minutes: Option<u32> = None, minutes_or_none, "20";
    microbreak_seconds: u32 = 20, seconds;
    style: Style = Style::Friendly, style;
    language: Language = Language::ENGLISH, language;
    quiet_hours: Vec<Hours> = Vec::new(), ranges;
    stop_at: Option<ClockTime> = None, clock_time, "\"18:00\"";
    daily_limit_minutes: Option<u32> = None, minutes_or_none, "480";
    day_starts_at: ClockTime = ClockTime(4 * 3600), time_of_day;
    late_hours: Vec<Hours> = vec![Hours::NIGHT], ranges;
    notify: Notify = Notify::Unseen, notify;
    banner: bool = true, switch;
    on_event: Vec<String> = Vec::new(), command;
    latitude: Option<f64> = None, latitude, "35.68";
    longitude: Option<f64> = None, longitude, "139.76";
    idle_gap_minutes: u32 = 15, minutes;
    scope: Scope = Scope::Agent, scope;
    sense_input: bool = true, switch;
    sense_calls: bool = true, switch;
    history: bool = true, switch;
    delivery: Delivery = Delivery::Auto, delivery;
    model: String = "gemma4:e2b-it-qat".into(), model;
    ollama_url: Option<String> = None, ollama_address, "\"http://127.0.0.1:11434\"";
    weather_url: String = "https://api.open-meteo.com/v1/forecast".into(), web_address;
    geocoding_url: String = "https://geocoding-api.open-meteo.com/v1/search".into(), web_address;
}

pub struct Setting {
    pub key: &'static str,
    pub kind: &'static str,
    /// As TOML.
    pub example: Option<&'static str>,
    assign: fn(&mut Settings, &str) -> Result<(), ParseError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Friendly,
    Poetic,
    Aggressive,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    Auto,
    Message,
    Agent,
}

/// Which streaks are reminded and recorded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Agent,
    All,
}

/// Which reminders raise a notification.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notify {
    Unseen,
    Always,
    Never,
}

impl Serialize for Notify {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unseen => serializer.serialize_str("unseen"),
            _ => serializer.serialize_bool(*self == Self::Always),
        }
    }
}

/// Why text is not taken as a value.
#[derive(Debug, PartialEq)]
pub enum ParseError {
    Invalid,
    /// Both readings, each written so that it has only one.
    Ambiguous([String; 2]),
}

impl ParseError {
    fn ambiguous(one: impl Display, other: impl Display) -> Self {
        Self::Ambiguous([one.to_string(), other.to_string()])
    }
}

/// Something wrong in the settings. `templates/settings.j2` puts it into words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Problem {
    UnknownKey { key: String, closest: Option<&'static str> },
    BadValue { key: &'static str, takes: &'static str },
    Ambiguous { key: &'static str, readings: [String; 2] },
    HalfLocation,
    Syntax { line: usize, look_alike: Option<char>, detail: String },
    Unreadable { too_large: bool },
}

/// As an error, it is why the settings file is left as it is. This wording is for the log.
impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("config.toml cannot be changed; see `break-time doctor`")
    }
}

impl std::error::Error for Problem {}

impl Setting {
    pub fn find(key: &str) -> Result<&'static Self, Problem> {
        TABLE.iter().find(|setting| setting.key == key).ok_or_else(|| {
            let key: String = key.chars().filter(|c| !text::is_unprintable(*c)).take(40).collect();
            let likeness = |known: &str| strsim::jaro_winkler(&key.to_lowercase(), known);
            let closest = KEYS.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            Problem::UnknownKey { closest: closest.filter(|known| likeness(known) > 0.8), key }
        })
    }

    /// Whether it says where data is sent.
    pub fn is_address(&self) -> bool {
        self.kind.ends_with("_address")
    }

    /// Whether it names a program to run. Its arguments may hold a token.
    pub fn is_command(&self) -> bool {
        self.kind == "command"
    }

    fn problem(&self, error: ParseError) -> Problem {
        match error {
            ParseError::Invalid => Problem::BadValue { key: self.key, takes: self.kind },
            ParseError::Ambiguous(readings) => Problem::Ambiguous { key: self.key, readings },
        }
    }
}

impl Settings {
    /// Sets one key from text as a person would type it. A refused value changes nothing.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), Problem> {
        let setting = Setting::find(key)?;
        (setting.assign)(self, plain(text).trim()).map_err(|error| setting.problem(error))
    }

    /// The value as `config.toml` holds it, or `None` for a key that has none.
    pub fn get(&self, key: &str) -> Option<toml::Value> {
        toml::Table::try_from(self).ok()?.remove(key)
    }

    pub fn location(&self) -> Option<(f64, f64)> {
        self.latitude.zip(self.longitude)
    }
}

/// What `config.toml` should hold for text as a person typed it. `None` means no line at all.
pub fn stored_value(key: &str, text: &str) -> Result<Option<toml::Value>, Problem> {
    let mut settings = Settings::default();
    settings.set(key, text)?;
    Ok(settings.get(key))
}
