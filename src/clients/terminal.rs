//! The escape sequences that get a reminder noticed in a terminal.

use std::env;

/// Bold, in an orange that can be read on white and on black. The theme's own yellow often cannot.
pub fn highlighted(line: &str) -> String {
    format!("\x1b[1;38;5;166m{line}\x1b[0m")
}

const BELL: &str = "\x07";

/// A bell shows no text, so it must not use up a notification that the desktop could show. Only on macOS is the
/// terminal asked while there is a desktop.
pub fn should_notify() -> bool {
    !cfg!(target_os = "macos") || notification("") != BELL
}

/// Terminals disagree on the sequence, and some would show two, so one is chosen.
pub fn notification(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let is_set = |name| env::var_os(name).is_some();
    let is_any = |variable, names: &[&str]| {
        env::var(variable).is_ok_and(|value| names.iter().any(|name| value.starts_with(name)))
    };
    let common = format!("\x1b]9;break-time: {text}\x07");
    if is_set("KITTY_WINDOW_ID") || is_any("TERM", &["xterm-kitty"]) {
        format!("\x1b]99;;break-time: {text}\x1b\\")
    } else if is_set("VTE_VERSION") || is_any("TERM", &["rxvt", "foot"]) {
        format!("\x1b]777;notify;break-time;{}\x07", text.replace(';', ","))
    } else if is_any("TERM_PROGRAM", &["iTerm", "WezTerm", "ghostty", "Warp"])
        || is_any("LC_TERMINAL", &["iTerm"])
        || is_any("TERM", &["xterm-ghostty", "wezterm"])
    {
        common
    } else if is_any("TERM_PROGRAM", &["Apple_Terminal", "vscode"])
        || is_any("TERM", &["alacritty", "linux"])
        || ["ALACRITTY_WINDOW_ID", "WT_SESSION", "XTERM_VERSION"].into_iter().any(is_set)
    {
        BELL.into()
    } else {
        // Over SSH or in tmux the terminal has no name, so it gets the bell as well.
        common + BELL
    }
}
