//! The weather and the place look-up, against a stand-in for Open-Meteo.

use serde_json::json;

use crate::model::wait_for_workers;
use crate::support::server::{Server, forecast};
use crate::support::{Sandbox, assert_has};

fn located(service: &Server) -> Sandbox {
    let url = &service.url;
    Sandbox::with(&format!(
        "thresholds = [20]\nlatitude = 35.68123\nlongitude = 139.7671\nweather_url = '{url}/v1?apikey=SECRET'"
    ))
}

#[test]
fn the_weather_steers_built_in_wording_and_is_credited() {
    let service = Server::answering(200, forecast(1));
    let sandbox = located(&service);
    sandbox.work(0..20);
    wait_for_workers(&sandbox, 1);
    assert_has(&*sandbox.work(20..25)[0], &["walk", "Open-Meteo"]);
    assert_has(
        &*service.seen()[0].url,
        &["apikey=SECRET&latitude=35.68&longitude=139.77&current=temperature_2m"],
    );
}

#[test]
fn a_key_that_the_service_quotes_back_is_not_shown() {
    let service = Server::answering(400, json!({"reason": "No plan for /v1?apikey=SECRET"}));
    let said = located(&service).ok(&["preview"]);
    assert!(said.contains("No plan for") && !said.contains("SECRET"), "{said}");
}

#[test]
fn it_is_cached_for_half_an_hour_and_never_used_stale_or_for_another_place() {
    let service = Server::answering(200, forecast(61));
    let sandbox = located(&service);
    let in_chat = || sandbox.prompt("/break-time preview --prompt")["stopReason"].to_string();
    sandbox.ok(&["snooze", "1d"]);
    assert_has(sandbox.ok(&["preview", "--prompt"]), &["Weather: rain, 11°C", "35.68"]);
    service.answer(429, json!({"error": true, "reason": "Daily limit exceeded"}));
    assert_has(sandbox.at(29).ok(&["preview", "--prompt"]), &["rain"]);
    assert_eq!(service.seen().len(), 1);

    sandbox.ok(&["config", "set", "latitude", "10"]);
    assert!(!in_chat().contains("rain"));
    sandbox.ok(&["config", "set", "latitude", "35.68"]);
    assert!(in_chat().contains("rain"));
    let stale = sandbox.at(30).ok(&["preview", "--prompt"]);
    assert!(
        stale.contains("Daily limit exceeded") && !stale.contains("rain") && !stale.contains("SECRET"),
        "{stale}"
    );
}

#[test]
fn an_answer_that_settles_nothing_is_no_weather() {
    for body in ["<html>", r#"{"current": {"weather_code": null, "is_day": 1}}"#] {
        assert_has(
            located(&Server::answering(200, body)).ok(&["preview", "--prompt"]),
            &["Say nothing about the weather"],
        );
    }
}

#[test]
fn set_location_shows_and_saves_the_place_that_it_chose() {
    let place = |region: &str, latitude: f64| json!({"name": "Paris", "admin1": region, "latitude": latitude, "longitude": 2.3488});
    let service = Server::answering(
        200,
        json!({"results": [place("Île-de-France", 48.85341), place("Texas", 33.66094)]}),
    );
    let sandbox = Sandbox::with(&format!("geocoding_url = '{}'", service.url));
    assert_has(
        sandbox.ok(&["config", "set", "location", "Paris"]),
        &["Paris, Île-de-France", "48.85", "Also found: Paris, Texas"],
    );
    sandbox.ok(&["config", "set", "location", "Paris,", "texas"]);
    assert_eq!(sandbox.ok(&["config", "get", "location"]), "33.66, 2.35\n");

    service.answer(200, "{}");
    assert_has(sandbox.fails(&["config", "set", "location", "東京&x=1"]), &["no place matches"]);
    assert_has(&*service.seen()[2].url, &["name=%E6%9D%B1%E4%BA%AC%26x%3D1&count=5&language=ja"]);
    assert_eq!(sandbox.ok(&["config", "get", "latitude"]), "33.66\n");
}

#[test]
fn a_region_may_be_abbreviated_and_one_that_is_not_known_shows_how_to_write_it() {
    let place = |region: &str, latitude: f64| json!({"name": "Portland", "admin1": region, "country": "United States", "country_code": "US", "latitude": latitude, "longitude": 1});
    let service = Server::answering(
        200,
        json!({"results": [place("Maine", 43.0), place("Oregon", 45.0), place("Texas", 27.0)]}),
    );
    let sandbox = Sandbox::with(&format!("geocoding_url = '{}'", service.url));
    for (typed, latitude) in
        [("Portland, OR", "45.0"), ("portland, tx, usa", "27.0"), ("Portland, Maine, United States", "43.0")]
    {
        sandbox.ok(&["config", "set", "location", typed]);
        assert_eq!(sandbox.ok(&["config", "get", "latitude"]).trim(), latitude);
    }
    assert_has(
        sandbox.fails(&["config", "set", "location", "Portland, Zz"]),
        &["in full", "Portland, Oregon, United States"],
    );

    let asked = service.seen().len();
    assert_has(
        sandbox.prompt("break-time set location Portland, OR")["stopReason"].clone(),
        &["coordinates", "in a shell"],
    );
    assert_has(
        sandbox.prompt("break-time set location 35.68, 139.76")["stopReason"].clone(),
        &["weather at 35.68, 139.76"],
    );
    assert_eq!(service.seen().len(), asked);
}
