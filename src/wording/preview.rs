//! The text of `preview`.

use minijinja::context;

use super::render::{Renderer, value};
use crate::rules::occasion::Occasion;
use crate::suggestion::{filter::Suggestion, ollama, weather};

pub struct Preview {
    pub occasion: Occasion,
    /// The model's text, or why there is none.
    pub wording: Result<Suggestion, String>,
    pub weather_error: Option<String>,
    /// How long the services took. `None` in chat, which does not wait.
    pub seconds: Option<f64>,
    /// Otherwise there is a hint on how to see it.
    pub shows_prompt: bool,
}

impl Renderer<'_> {
    /// The reminder and its source, and then what goes to which address.
    pub fn render_preview(&self, preview: Preview) -> String {
        let request = context! {
            part => "request",
            weather_error => preview.weather_error,
            whole => preview.shows_prompt,
            prompt => self.render_prompt(&preview.occasion),
            model => &self.settings.model,
            address => ollama::address(self.settings).ok(),
            weather_address => weather::endpoint(&self.settings.weather_url),
            coordinates => value(weather::coordinates(self.settings)),
            credit => preview.occasion.sky.is_some(),
        };
        // This is rendered first, so that `faults` includes those of its templates.
        let request = self.render("preview", request);
        let result = context! {
            part => "result",
            reminder => self.render_reminder(&preview.occasion, preview.wording.as_ref().ok(), None),
            cause => preview.wording.err(),
            seconds => preview.seconds.map(|seconds| format!("{seconds:.1}")),
            faults => value(self.get_faults()),
        };
        format!("{}\n{request}", self.render("preview", result))
    }
}
