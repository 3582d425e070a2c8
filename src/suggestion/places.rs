//! Looks up a place by its name, and picks the one in the region that the user gave.

use anyhow::Result;
use serde::Deserialize;

use super::filter::script_share;
use super::weather;
use crate::language::{Language, plain};
use crate::settings::Settings;
use crate::text::one_line;

#[derive(Deserialize)]
pub struct FoundPlace {
    name: String,
    admin1: Option<String>,
    country: Option<String>,
    country_code: Option<String>,
    pub latitude: f64,
    pub longitude: f64,
}

/// The places of one name, the best first.
#[derive(Default)]
pub struct Found {
    pub matching: Vec<FoundPlace>,
    /// Outside the region that was asked for.
    pub elsewhere: Vec<FoundPlace>,
}

impl FoundPlace {
    pub fn label(&self) -> String {
        let parts = [Some(&self.name), self.admin1.as_ref(), self.country.as_ref()];
        let mut parts = Vec::from_iter(parts.into_iter().flatten().map(String::as_str));
        parts.dedup();
        one_line(&parts.join(", "))
    }

    /// A short region must be a whole name or code: Portland, Maine is not in "OR".
    fn is_in(&self, region: &str) -> bool {
        let in_full = Language::ENGLISH
            .words("language.txt", "region")
            .find_map(|pair| pair.strip_prefix(region)?.strip_prefix(' '));
        let names = [&self.admin1, &self.country, &self.country_code].into_iter().flatten();
        names.map(|name| name.to_lowercase()).any(|name| {
            name == region || Some(name.as_str()) == in_full || region.len() > 3 && name.contains(region)
        })
    }
}

/// `search_text` is a name, and perhaps a region or country after each comma.
pub fn find(settings: &Settings, search_text: &str) -> Result<Found> {
    #[derive(Deserialize)]
    struct SearchResponse {
        #[serde(default)]
        results: Vec<FoundPlace>,
    }
    let search_text = plain(search_text);
    let mut parts = search_text.split([',', '、']).map(str::trim).filter(|part| !part.is_empty());
    let name = parts.next().unwrap_or_default();
    let regions = Vec::from_iter(parts.map(|region| region.to_lowercase().replace('.', "")));
    let count = if regions.is_empty() { "5" } else { "50" };
    // The service finds a name only in the language that it is written in.
    let mut languages = Vec::from_iter(Language::all().filter(|one| script_share(name, *one) > 0.5));
    languages.sort_by_key(|language| *language != settings.language);
    if languages.is_empty() {
        languages.push(settings.language);
    }
    let mut found = Found::default();
    for language in languages {
        let query = [("name", name), ("count", count), ("language", language.code())];
        let SearchResponse { results } = weather::get(&settings.geocoding_url, &query)?;
        let (matching, elsewhere): (Vec<_>, Vec<_>) =
            results.into_iter().partition(|place| regions.iter().all(|region| place.is_in(region)));
        found.elsewhere.extend(elsewhere);
        if !matching.is_empty() {
            return Ok(Found { matching, ..found });
        }
    }
    Ok(found)
}
