//! Lengths of time as people type them: `30`, `30m`, `2h`, `1h30m`, `1.5 hours`.

use crate::language::fold;

/// Seven days: the longest snooze, and the ceiling of every setting in minutes.
pub const MAX_MINUTES: u32 = 7 * 24 * 60;

/// Whole minutes, or `None` for anything else and for more than [`MAX_MINUTES`].
pub fn minutes(text: &str) -> Option<u32> {
    let text = fold(text);
    let mut rest = text.trim();
    let mut total = 0.0;
    let mut previous_unit = f64::INFINITY;
    loop {
        let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
        let (unit, after) = split_while(after.trim_start(), |c| c.is_ascii_alphabetic());
        let unit = match unit {
            "" | "m" | "min" | "mins" | "minute" | "minutes" => 1.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => 60.0,
            "d" | "day" | "days" => 1440.0,
            "w" | "week" => 10080.0,
            _ => return None,
        };
        // Each part is less than the unit before it: `1h30` is 90 minutes, and `1h 90m` is two lengths.
        let part = number.parse::<f64>().ok()? * unit;
        if unit.max(part) >= previous_unit {
            return None;
        }
        previous_unit = unit;
        total += part;
        rest = after.trim_start();
        if rest.is_empty() {
            let whole = (total - total.round()).abs() < 1e-9;
            return (whole && total <= f64::from(MAX_MINUTES)).then_some(total.round() as u32);
        }
    }
}

/// `45m` or `1h05`: short enough for a status bar or a chart.
pub fn compact(minutes: i64) -> String {
    if minutes < 60 { format!("{minutes}m") } else { format!("{}h{:02}", minutes / 60, minutes % 60) }
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}
