//! `banner --json`: what a client's plugin should draw and send, and when it should ask again.
//!
//! With `--notify` the session offers to send a notification, and `banner --not-sent` gives one back.
//! The caller is Claude Code unless `--client=ID` names another.

use anyhow::Result;
use serde_json::json;

use super::context::Context;
use super::say;
use crate::clients::{Surface, claude, plugin, qualify_commands, terminal};
use crate::store::config;
use crate::store::home::{BANNER, CONFIG, Home};

pub fn run(flags: &[&str]) -> Result<()> {
    let home = Home::locate()?;
    let settings = config::load(&home).settings;
    let context = Context::new(&home, &settings);
    let (engine, renderer) = (context.create_engine(), &context.renderer);
    if flags.contains(&"--not-sent") {
        return engine.return_notification();
    }
    // Claude Code has its own ways to notify, and the other clients send our escape sequence.
    let is_claude = !flags.iter().any(|flag| flag.starts_with("--client="));
    let (can_notify, is_taken): (_, fn(&str) -> bool) = match is_claude.then(|| claude::surface("")) {
        Some(Surface::Nobody) => return Ok(()),
        Some(surface) => (surface == Surface::Terminal, claude::is_taken),
        None => (terminal::should_notify(), plugin::is_taken),
    };
    let update = engine.banner(flags.contains(&"--notify") && can_notify)?;
    let banner = update.banner.map(|banner| renderer.render_banner(&banner)).map(|banner| {
        let buttons =
            banner.buttons.iter().map(|(label, command)| json!({"label": label, "command": command}));
        let hint = qualify_commands(&banner.hint, is_taken);
        json!({"text": banner.text, "buttons": Vec::from_iter(buttons), "hint": hint})
    });
    // The text goes into an escape sequence, which a control character could end.
    let notification =
        update.notification.map(|it| renderer.render_notification(&it).replace(char::is_control, " "));
    let frames = update.microbreak.map(|(it, left)| renderer.render_microbreak_frames(it, left));
    let output = json!({
        "banner": banner,
        "notification": notification,
        "notification_sequence": notification.as_deref().map(terminal::notification),
        "microbreak_frames": frames.unwrap_or_default(),
        "ask_after_prompt": settings.microbreak_minutes.is_some(),
        "ask_again_in_seconds": update.ask_again_in.0,
        "banner_file": std::path::absolute(home.path(BANNER))?.to_string_lossy(),
        "settings_file": std::path::absolute(home.path(CONFIG))?.to_string_lossy(),
    });
    say(&output.to_string())
}
