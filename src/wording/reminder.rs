//! The text of a reminder, and the prompt that asks a model to word its suggestion.

use minijinja::{Value, context};

use super::Renderer;
use super::render::{run_on, value};
use crate::clients::Client;
use crate::rules::occasion::Occasion;
use crate::rules::reminding::Notification;
use crate::rules::schedule::{Reminder, firmness};
use crate::store::home;
use crate::suggestion::{draft, filter::Suggestion, weather};

const CUP: char = '☕';

pub const MAX_CHARACTERS: usize = 400;

/// The most that the hint and the credit may take of that.
const MAX_FOOTER: usize = 110;

/// The first reminders say how to answer them, and later ones now and then. One that ends the day does not.
const FIRST_HINTS: u32 = 5;
const HINT_EVERY: u32 = 10;

impl Renderer<'_> {
    pub fn render_notification(&self, notification: &Notification) -> String {
        match notification {
            Notification::Reminder(reminder) => self.render_due(reminder, None, false),
            Notification::Microbreak(microbreak) => self.render_microbreak(*microbreak),
            Notification::BreakOver => self.translate("break.over", &[]),
        }
    }

    /// With what the worker has cached. If an `agent_reads` it, a model's text would be taken for an instruction.
    pub fn render_due(&self, reminder: &Reminder, client: Option<&Client>, agent_reads: bool) -> String {
        let weather = weather::cached(self.home, self.settings, reminder.at.unix);
        let occasion = Occasion::new(reminder.clone(), weather.as_ref(), self.settings);
        let suggestion = draft::ready(self.home, &occasion, self.settings).ok().filter(|_| !agent_reads);
        self.render_reminder(&occasion, suggestion.as_ref(), client)
    }

    pub fn render_reminder(
        &self,
        occasion: &Occasion,
        suggestion: Option<&Suggestion>,
        client: Option<&Client>,
    ) -> String {
        let text = self.render_with_footer(occasion, suggestion, client);
        let number = occasion.reminder.number;
        if occasion.reminder.enough || number >= FIRST_HINTS && !number.is_multiple_of(HINT_EVERY) {
            return text;
        }
        // The phrase works in every client, so it serves where the client is not known.
        let slash = client.is_some_and(|client| client.has_slash_commands);
        let hint = self.translate(if slash { "footer.snooze_slash" } else { "footer.snooze_phrase" }, &[]);
        match after_first_line(&text, &hint) {
            hinted if hinted.chars().count() <= MAX_CHARACTERS => hinted,
            _ if suggestion.is_some() => self.render_reminder(occasion, None, client),
            _ => text,
        }
    }

    fn render_with_footer(
        &self,
        occasion: &Occasion,
        suggestion: Option<&Suggestion>,
        client: Option<&Client>,
    ) -> String {
        let (guess, credit) = (occasion.reminder.guess, occasion.sky.is_some());
        let context =
            context! { guess, credit, codex => client.is_some_and(|client| !client.has_slash_commands) };
        let footer = (guess.is_some() || credit).then(|| self.render_within("footer", context, MAX_FOOTER));
        let footer = footer.unwrap_or_default();
        let context = context! {
            worked => self.format_minutes(occasion.reminder.minutes),
            rest => self.format_minutes(self.settings.break_minutes.into()),
            suggestion => suggestion.map_or("", |suggestion| &suggestion.text),
            names_break => suggestion.is_some_and(|suggestion| suggestion.names_break),
            number => occasion.reminder.number,
            level_number => occasion.reminder.level_number,
            ..self.shared_variables(occasion)
        };
        let opening =
            occasion.reminder.stop_at.map(|time| self.translate("stop.reached", &[("time", &time)]));
        let prefix = format!("{CUP} {}", opening.as_ref().map_or(String::new(), |text| format!("{text} ")));
        let max_length = MAX_CHARACTERS - format!("{prefix} {footer}").chars().count();
        let body = if occasion.reminder.gives_minutes() {
            self.render_within(&value(self.settings.style).to_string(), context, max_length)
        } else {
            self.translate("stop.finish", &[])
        };
        let body = body.trim_start_matches([CUP, '\u{fe0f}']).trim_start();
        let (first, rest) = body.split_once('\n').unwrap_or((body, ""));
        let first = run_on(&format!("{}\n{first}", opening.unwrap_or_default()));
        after_first_line(&format!("{CUP} {first}\n{rest}"), &footer)
    }

    /// Everything that a model ever sees.
    pub fn render_prompt(&self, occasion: &Occasion) -> String {
        let context = context! {
            time => home::clock(occasion.reminder.at.unix),
            temperature => occasion.temperature,
            language => self.settings.language.words("language.txt", "name").next(),
            style => value(self.settings.style),
            ..self.shared_variables(occasion)
        };
        self.render("prompt", context)
    }

    fn shared_variables(&self, occasion: &Occasion) -> Value {
        context! {
            minutes => occasion.reminder.minutes,
            break_minutes => self.settings.break_minutes,
            firmness => firmness(occasion.reminder.minutes, self.settings),
            kind => value(occasion.kind),
            weather => occasion.sky.map_or(Value::from(""), value),
        }
    }
}

/// A haiku's lines stay bare, and empty ones go.
fn after_first_line(text: &str, addition: &str) -> String {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = run_on(&format!("{}\n{addition}", lines.next().unwrap_or_default()));
    lines.fold(first, |text, line| text + "\n" + line)
}
