//! Tells what a person typed from what a client wrote around it, or wrote all by itself.

use crate::rules::event::Sender;

/// How one client marks its own writing.
pub struct Markup {
    /// Elements that an editor puts ahead of typed text.
    pub notes: &'static [&'static str],
    /// The openings of prompts that nobody typed. An opening with `<` is an element's name, followed by its
    /// first attribute if the name is a common one.
    pub composed: &'static [(&'static str, Sender)],
}

impl Markup {
    /// The prompt without the notes ahead of it.
    pub fn typed<'a>(&self, prompt: &'a str) -> &'a str {
        let mut text = prompt.trim();
        let past_note = |text: &'a str, note: &str| {
            opens(text, note).then(|| text.split_once(&closing(note)).map(|(_, after)| after))?
        };
        while let Some(after) = self.notes.iter().find_map(|note| past_note(text, note)) {
            text = after.trim_start();
        }
        text
    }

    /// Who wrote a prompt, if nobody typed it.
    pub fn composer(&self, prompt: &str) -> Option<Sender> {
        let typed = self.typed(prompt);
        self.composer_of_all(if typed.is_empty() { prompt.trim() } else { typed })
    }

    /// A person who pastes a client's markup adds words of their own, so it counts only if nothing else follows.
    fn composer_of_all(&self, text: &str) -> Option<Sender> {
        let (opening, sender) = self.composed.iter().find(|(opening, _)| opens(text, opening))?;
        if !opening.starts_with('<') {
            return Some(*sender);
        }
        let is_all = match text.rsplit_once(&closing(opening)) {
            Some((_, after)) => after.is_empty() || self.composer_of_all(after.trim_start()).is_some(),
            None => {
                // A person who names a tag gives it no attribute, or leaves a space after it.
                let (tag, beside) = text.lines().next()?.split_once('>').unwrap_or_default();
                let runs_on = tag.contains('=') && !beside.starts_with(' ');
                runs_on || beside.trim().is_empty() || beside.trim().starts_with('<')
            }
        };
        is_all.then_some(*sender)
    }
}

/// A tag's name must end where `opening` does: `<tick` does not open `<ticket>`.
fn opens(text: &str, opening: &str) -> bool {
    let is_name = opening.starts_with('<') && !opening.contains(' ');
    text.strip_prefix(opening).is_some_and(|rest| !is_name || rest.starts_with(['>', ' ', '\t', '\r', '\n']))
}

fn closing(opening: &str) -> String {
    format!("</{}>", opening[1..].split(' ').next().unwrap_or_default())
}
