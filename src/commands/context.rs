//! What a command works with: the data directory, the settings, the time and a renderer.

use anyhow::{Result, anyhow};

use crate::engine::Engine;
use crate::settings::{Problem, Settings};
use crate::store::{config, home::Home};
use crate::wording::Renderer;

pub struct Context<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    /// Unix seconds, read once so that an effect and its answer agree.
    pub now: i64,
    pub renderer: Renderer<'a>,
}

/// Loads the settings and passes `command` the mistakes in them. Its error is worded in the user's language.
pub fn run_loaded(command: impl FnOnce(&Context, &[Problem]) -> Result<()>) -> Result<()> {
    let home = Home::locate()?;
    let loaded = config::load(&home);
    let context = Context::new(&home, &loaded.settings);
    command(&context, &loaded.problems).map_err(|error| anyhow!(context.renderer.render_error(&error)))
}

impl<'a> Context<'a> {
    pub fn new(home: &'a Home, settings: &'a Settings) -> Self {
        Self { home, settings, now: home.now().unix, renderer: Renderer::new(home, settings) }
    }

    pub fn create_engine(&self) -> Engine<'a> {
        Engine { home: self.home, settings: self.settings }
    }
}
