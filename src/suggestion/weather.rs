//! Open-Meteo: the weather at the user's location, and its cache.

use std::time::Duration;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ureq::Proxy;

use super::http;
use crate::message::message;
use crate::rules::occasion::Weather;
use crate::rules::time::MINUTE;
use crate::settings::Settings;
use crate::store::files;
use crate::store::home::{Home, WEATHER};
use crate::text::one_line;

const FRESH_FOR: i64 = 30 * MINUTE;
const TIMEOUT: Duration = Duration::from_secs(10);
const FIELDS: &str = "temperature_2m,apparent_temperature,precipitation,weather_code,is_day,wind_speed_10m";

#[derive(Serialize, Deserialize)]
struct Cached {
    at: i64,
    coordinates: [String; 2],
    weather: Weather,
}

/// The location as it is sent: two decimals, about a kilometre.
pub fn coordinates(settings: &Settings) -> Option<[String; 2]> {
    settings.location().map(|(latitude, longitude)| [format!("{latitude:.2}"), format!("{longitude:.2}")])
}

/// The stored weather, if it is for this location and still fresh at `needed_at`.
pub fn cached(home: &Home, settings: &Settings, needed_at: i64) -> Option<Weather> {
    let here = coordinates(settings)?;
    let cached: Cached = files::load_cache(home, WEATHER)?;
    let fresh = (0..FRESH_FOR).contains(&needed_at.saturating_sub(cached.at));
    (fresh && cached.coordinates == here).then_some(cached.weather)
}

/// From the cache or the service. `None` when no location is set.
pub fn current(home: &Home, settings: &Settings, needed_at: i64) -> Result<Option<Weather>> {
    #[derive(Deserialize)]
    struct Forecast {
        current: Weather,
    }
    let Some(coordinates) = coordinates(settings) else { return Ok(None) };
    if let Some(weather) = cached(home, settings, needed_at) {
        return Ok(Some(weather));
    }
    let query = [("latitude", coordinates[0].as_str()), ("longitude", &coordinates[1]), ("current", FIELDS)];
    let Forecast { current } = get(&settings.weather_url, &query)?;
    let cached = Cached { at: home.now().unix, coordinates, weather: current };
    // The caller can use the weather even if it cannot be stored.
    let _ = files::save_cache(home, WEATHER, &cached);
    Ok(Some(cached.weather))
}

/// An address without its user, password and query, where a paid plan keeps its key.
pub fn endpoint(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    // A password that was typed unescaped can hold any of the delimiters.
    let (user, from_host) = rest.rsplit_once('@').unwrap_or(("", rest));
    let may_be_in_query = user.contains('?');
    let shown = if may_be_in_query { "…" } else { from_host.split(['?', '#']).next().unwrap_or(from_host) };
    format!("{scheme}{shown}")
}

pub(super) fn get<T: DeserializeOwned>(url: &str, query: &[(&str, &str)]) -> Result<T> {
    #[derive(Deserialize)]
    struct ErrorResponse {
        reason: String,
    }
    let proxy = if http::is_loopback(url) { None } else { Proxy::try_from_env() };
    let sent = http::agent(TIMEOUT, proxy).get(url).query_pairs(query.iter().copied()).call();
    let shown = endpoint(url);
    let silent = |error: ureq::Error| {
        message!("service.silent", address = shown, detail = one_line(&error.to_string()))
    };
    let (status, body) = sent.and_then(http::status_and_body).map_err(silent)?;
    if status != 200 {
        let reason = serde_json::from_slice(&body).map(|ErrorResponse { reason }| format!(": {reason}"));
        // A service may quote the request, key and all.
        let hidden =
            url.split(['?', '&', '=', ':', '@', '/']).filter(|part| part.len() > 3 && !shown.contains(part));
        let reason = hidden.fold(reason.unwrap_or_default(), |reason, part| reason.replace(part, "…"));
        bail!(message!("service.refused", address = shown, status = status, detail = one_line(&reason)));
    }
    Ok(serde_json::from_slice(&body).map_err(|_| message!("service.unknown", address = shown))?)
}
