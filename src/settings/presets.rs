//! Named sets of values for the settings that decide the rhythm of reminders.

#[derive(Debug, PartialEq)]
pub struct Preset {
    pub name: &'static str,
    /// Each key with its value as `set` takes it. `None` unsets the key, and other keys are left alone.
    pub values: &'static [(&'static str, Option<&'static str>)],
}

pub const PRESETS: [Preset; 4] = [
    Preset {
        name: "default",
        values: &[
            ("thresholds", None),
            ("repeat_minutes", None),
            ("break_minutes", None),
            ("microbreak_minutes", None),
        ],
    },
    Preset {
        name: "hourly",
        values: &[("thresholds", Some("55")), ("repeat_minutes", Some("15")), ("break_minutes", Some("5"))],
    },
    Preset {
        name: "pomodoro",
        values: &[("thresholds", Some("25")), ("repeat_minutes", Some("10")), ("break_minutes", Some("5"))],
    },
    Preset { name: "eyes", values: &[("microbreak_minutes", Some("20"))] },
];
