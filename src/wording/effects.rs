//! What a setting's present value makes break-time do, as a sentence.

use toml::Value;

use super::Renderer;
use crate::settings::presets::PRESETS;
use crate::settings::{KEYS, Settings};

impl Renderer<'_> {
    /// Keys that share a sentence, such as `latitude` and `longitude`, get it once.
    pub fn render_effects<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> String {
        let mut sentences = Vec::from_iter(keys.into_iter().map(|key| self.render_effect(key)));
        sentences.dedup();
        super::render::run_on(&sentences.join("\n"))
    }

    pub fn render_presets(&self) -> String {
        let lines = PRESETS.iter().map(|preset| {
            let mut settings = Settings { language: self.settings.language, ..Settings::default() };
            for (key, value) in preset.values.iter().filter_map(|(key, value)| Some((key, (*value)?))) {
                settings.set(key, value).expect("a preset holds valid values");
            }
            let keys = preset.values.iter().map(|(key, _)| *key);
            format!("\n  {:9} {}", preset.name, Renderer::new(self.home, &settings).render_effects(keys))
        });
        self.translate("preset.list", &[]) + &String::from_iter(lines)
    }

    /// The catalogue has `effect.KEY`, with `.off` for no value, and `.VALUE` where each value has its own sentence.
    fn render_effect(&self, key: &str) -> String {
        let settings = self.settings;
        let (key, value) = match key {
            "thresholds" | "repeat_minutes" => return self.render_schedule(),
            "latitude" | "longitude" => {
                ("location", settings.location().map(|(lat, lon)| format!("{lat}, {lon}").into()))
            }
            "microbreak_seconds" if settings.microbreak_minutes.is_some() => {
                ("microbreak_minutes", settings.get("microbreak_minutes"))
            }
            _ if !KEYS.contains(&key) => return self.translate("effect.removed", &[("key", &key)]),
            _ => (key, self.get_displayable_value(key)),
        };
        let text = match &value {
            Some(Value::Integer(minutes)) if key.ends_with("_minutes") => self.format_minutes(*minutes),
            Some(Value::Array(items)) => Vec::from_iter(items.iter().filter_map(Value::as_str)).join(", "),
            Some(Value::String(text)) => text.clone(),
            None | Some(Value::Boolean(false)) => String::new(),
            Some(value) => value.to_string(),
        };
        let entry = match key {
            _ if text.is_empty() => format!("effect.{key}.off"),
            "style" | "scope" | "notify" | "delivery" => format!("effect.{key}.{text}"),
            _ => format!("effect.{key}"),
        };
        self.translate(&entry, &[("value", &text), ("seconds", &settings.microbreak_seconds)])
    }

    fn render_schedule(&self) -> String {
        let first = match self.settings.thresholds[..] {
            [] => return self.translate("schedule.none", &[]),
            [only] => self.translate_length("schedule.one", only.into()),
            ref all => {
                let minutes = Vec::from_iter(all.iter().map(u32::to_string)).join(", ");
                self.translate("schedule.several", &[("minutes", &minutes)])
            }
        };
        let repeat = self.settings.repeat_minutes;
        let key = if repeat == 0 { "schedule.no_repeat" } else { "schedule.repeat" };
        self.translate(key, &[("first", &first), ("length", &self.format_minutes(repeat.into()))])
    }
}
