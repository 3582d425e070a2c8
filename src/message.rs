//! A message for the user, kept as keys of the catalogue and put into their language only when it is shown.

use std::error::Error;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind};

use crate::language::Language;

type Values = Vec<(&'static str, String)>;

/// One or more lines, each a key with the values for its placeholders.
#[derive(Clone, Debug, Default)]
pub struct Message(pub Vec<(&'static str, Values)>);

/// `message!("file_missing", path = shown(&path))`
macro_rules! message {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::message::Message(vec![($key, vec![$((stringify!($name), $value.to_string())),*])])
    };
}
pub(crate) use message;

impl Message {
    /// A name, a path, or text that is worded already.
    pub fn verbatim(text: impl Display) -> Self {
        message!("verbatim", text = text)
    }

    /// Goes on in a new line, so that a system's or a parser's own words never share one with ours.
    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    pub fn because(self, error: impl Into<anyhow::Error>) -> Self {
        let error = error.into();
        self.then(match error.root_cause().downcast_ref().map(io::Error::kind) {
            Some(ErrorKind::PermissionDenied) => message!("denied"),
            Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => message!("disk_full"),
            _ => Self::verbatim(error.root_cause()),
        })
    }

    pub fn worded(&self, language: Language) -> String {
        let line = |(key, values): &(&str, Values)| {
            let values = Vec::from_iter(values.iter().map(|(name, value)| (*name, value as &dyn Display)));
            language.text(key, &values)
        };
        Vec::from_iter(self.0.iter().map(line)).join("\n")
    }
}

/// For the log, which is in English.
impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.worded(Language::ENGLISH))
    }
}

impl Error for Message {}

impl From<anyhow::Error> for Message {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::verbatim(format!("{error:#}")))
    }
}

#[derive(Clone)]
pub enum Finding {
    Fine(Message),
    /// Worth knowing, but break-time works.
    Note(Message),
    /// What is wrong, and its fix.
    Fault(Message, Message),
}
