//! The built-in suggestions of the default style last for weeks before one comes again.

use std::collections::BTreeSet;

use break_time::language::{Form, Language, TEMPLATES};
use serde_json::{Value, json};

use crate::support::server::closed_port;
use crate::support::{NINE, Sandbox};

/// The template's lines that a reminder holds, apart from the one that gives the time worked.
fn suggestion(reminder: &str, language: Language) -> String {
    let template = TEMPLATES.get_file(format!("{}/friendly.j2", language.code())).unwrap();
    let lines = template.contents_utf8().unwrap().replace("{{ rest }}", &language.length(10, Form::Long));
    let suggestion = String::from_iter(lines.lines().filter(|line| reminder.contains(line)));
    assert!(!suggestion.is_empty(), "{reminder}");
    suggestion
}

/// The suggestions of 30 streaks, each of which lasts for `minutes` and has a reminder every five.
fn streaks(language: Language, late_hours: &str, weather: &Value, minutes: i64) -> Vec<Vec<String>> {
    let sandbox = Sandbox::with(&format!(
        "language = '{}'\nthresholds = [5]\nrepeat_minutes = 5\nlate_hours = '{late_hours}'\n\
         latitude = 1\nlongitude = 1\nweather_url = '{}'",
        language.code(),
        closed_port(),
    ));
    let streak = |start: i64| {
        let cached = json!({"at": NINE + start * 60, "coordinates": ["1.00", "1.00"], "weather": weather});
        sandbox.write(".break-time/weather.json", cached.to_string());
        let reminders = sandbox.work(start..start + minutes + 1).into_iter();
        let reminders = reminders.filter(|text| text.starts_with('☕'));
        Vec::from_iter(reminders.map(|reminder| suggestion(&reminder, language)))
    };
    (0..30).map(|day| streak(day * 24 * 60)).collect()
}

#[test]
fn no_first_reminder_repeats_within_thirty_and_each_firmer_level_has_several() {
    let eyes_and_walk =
        [("en", "eyes", "walk"), ("ja", "目", "歩"), ("ko", "눈", "걷"), ("zh", "眼睛", "散步")];
    for (code, eyes, walk) in eyes_and_walk {
        let streaks = streaks(Language::find(code).unwrap(), "off", &json!({}), 15);
        let [first, second, third] =
            [0, 1, 2].map(|level| BTreeSet::from_iter(streaks.iter().map(|streak| &streak[level])));
        assert_eq!((first.len(), second.len(), third.len()), (30, 7, 7), "{code}");
        assert!(first.is_disjoint(&second) && second.is_disjoint(&third), "{code}");
        let all = String::from_iter(first.into_iter().cloned());
        assert!(all.contains(eyes) && all.contains(walk), "{all}");
    }
}

#[test]
fn nor_does_one_repeat_in_any_weather_or_late_at_night() {
    let conditions = [
        ("off", json!({"weather_code": 0, "is_day": 1}), "walk"),
        ("off", json!({"weather_code": 0, "is_day": 0}), "door"),
        ("off", json!({"weather_code": 61, "is_day": 1}), "stay in"),
        ("08:00-12:00", json!({}), "late"),
    ];
    for (late_hours, weather, word) in conditions {
        let firsts = BTreeSet::from_iter(streaks(Language::ENGLISH, late_hours, &weather, 5).concat());
        assert_eq!(firsts.len(), 30, "{firsts:#?}");
        assert!(firsts.iter().all(|text| text.contains(word) && text.contains("walk") == (word == "walk")));
    }
}
