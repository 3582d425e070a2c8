//! The kind of break, from the hour and the weather.

use serde::{Deserialize, Serialize};

use super::schedule::Reminder;
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakKind {
    /// The daily limit, or the time to stop.
    Enough,
    WindDown,
    Stretch,
    Indoors,
    Doorstep,
    Walk,
}

/// Conditions as Open-Meteo names them, in °C, mm and km/h. Any of them can be missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weather {
    pub temperature_2m: Option<f64>,
    pub apparent_temperature: Option<f64>,
    pub precipitation: Option<f64>,
    pub weather_code: Option<f64>,
    pub is_day: Option<f64>,
    pub wind_speed_10m: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sky {
    Dry,
    Rain,
    Snow,
    Heat,
    Cold,
    Wind,
    /// A code that is not known to be dry.
    Unsettled,
}

impl Weather {
    pub fn feels_like(&self) -> Option<f64> {
        self.apparent_temperature.or(self.temperature_2m)
    }

    /// `None` when the readings settle nothing.
    pub fn sky(&self) -> Option<Sky> {
        let code = self.weather_code.map(|code| code as i64);
        let feels = self.feels_like();
        Some(match code {
            Some(71..=77 | 85 | 86) => Sky::Snow,
            Some(50..=99) => Sky::Rain,
            _ if self.precipitation > Some(0.0) => Sky::Rain,
            _ if feels >= Some(33.0) => Sky::Heat,
            _ if feels.is_some_and(|feels| feels <= -10.0) => Sky::Cold,
            _ if self.wind_speed_10m >= Some(50.0) => Sky::Wind,
            Some(0..=3 | 45 | 48) => Sky::Dry,
            Some(_) => Sky::Unsettled,
            None => return None,
        })
    }
}

/// A reminder with everything that code decides about it.
#[derive(Clone, Debug)]
pub struct Occasion {
    pub reminder: Reminder,
    pub kind: BreakKind,
    /// Set only where the weather decided the kind.
    pub sky: Option<Sky>,
    pub temperature: Option<i64>,
}

impl Occasion {
    pub fn new(reminder: Reminder, weather: Option<&Weather>, settings: &Settings) -> Self {
        let sky = weather.and_then(Weather::sky);
        let (kind, sky) = match (sky, weather.and_then(|weather| weather.is_day)) {
            _ if reminder.enough => (BreakKind::Enough, None),
            _ if reminder.at.left_in(&settings.late_hours).is_some() => (BreakKind::WindDown, None),
            (None, _) | (Some(Sky::Dry), None) => (BreakKind::Stretch, None),
            (Some(Sky::Dry), Some(0.0)) => (BreakKind::Doorstep, sky),
            (Some(Sky::Dry), _) => (BreakKind::Walk, sky),
            _ => (BreakKind::Indoors, sky),
        };
        let temperature =
            sky.and(weather).and_then(Weather::feels_like).map(|degrees| degrees.round() as i64);
        Self { reminder, kind, sky, temperature }
    }
}
