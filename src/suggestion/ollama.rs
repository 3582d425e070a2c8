//! Asks Ollama for wording, at the address that the user named and nowhere else.

use std::env;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::Error::{BodyExceedsLimit, ConnectionFailed, HostNotFound, Io, Timeout};

use super::filter::Rejection;
use super::http;
use crate::settings::{Settings, address};
use crate::text::one_line;

/// Closing the connection stops a model from loading, and a large model can take a minute and a half.
pub const TIMEOUT: Duration = Duration::from_secs(120);

const CHECK_TIMEOUT: Duration = Duration::from_secs(3);

/// Why there is no wording from the model. The catalogue gives each its fix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
pub enum ModelError {
    Off,
    NotPrepared,
    BadAddress,
    Cloud,
    NotRunning,
    TimedOut,
    MissingModel,
    Busy,
    NotOllama,
    Failed(String),
    Rejected(Rejection),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Generated {
    response: Option<String>,
    thinking: String,
    done: bool,
    done_reason: String,
    error: Option<String>,
}

/// The base URL, if the settings allow asking at all.
pub fn address(settings: &Settings) -> Result<String, ModelError> {
    let model = settings.model.to_ascii_lowercase();
    if model.is_empty() {
        return Err(ModelError::Off);
    }
    if model.rsplit_once(':').is_some_and(|(_, tag)| tag == "cloud" || tag.ends_with("-cloud")) {
        return Err(ModelError::Cloud);
    }
    let from_environment = || address::ollama_url(&env::var("OLLAMA_HOST").unwrap_or_default());
    settings.ollama_url.clone().or_else(from_environment).ok_or(ModelError::BadAddress)
}

pub fn generate(settings: &Settings, prompt: &str, timeout: Duration) -> Result<String, ModelError> {
    let started = Instant::now();
    let request = |think: Value, max_tokens: u32| {
        // `think` must be at the top level. `num_ctx` and `keep_alive` would disturb a shared model.
        let body = json!({"prompt": prompt, "stream": false, "think": think, "options": {"num_predict": max_tokens}});
        post(settings, "generate", body, timeout.saturating_sub(started.elapsed()))
    };
    let mut reply = request(false.into(), 160)?;
    // gpt-oss, under any name, ignores `false` and takes only a level, which other models reject. Its reasoning
    // counts towards `num_predict`.
    if reply.done_reason == "length" && !reply.thinking.is_empty() {
        reply = request("low".into(), 1024)?;
    }
    let text = reply.response.ok_or(ModelError::NotOllama)?;
    let is_complete = reply.done && reply.done_reason == "stop";
    if is_complete { Ok(text) } else { Err(ModelError::Rejected(Rejection::Cut)) }
}

/// Whether the model is there, without loading it.
pub fn check(settings: &Settings) -> Result<(), ModelError> {
    post(settings, "show", json!({}), CHECK_TIMEOUT).map(drop)
}

fn post(
    settings: &Settings,
    path: &str,
    mut body: Value,
    timeout: Duration,
) -> Result<Generated, ModelError> {
    let url = format!("{}/api/{path}", address(settings)?);
    // With this suffix a server refuses a model that it would forward to the cloud.
    body["model"] = json!(format!("{}:local", settings.model.trim_end_matches(":local")));
    let sent = http::agent(timeout, None).post(url).content_type("application/json").send(body.to_string());
    let (status, body) = sent.and_then(http::status_and_body).map_err(|error| match error {
        Timeout(_) => ModelError::TimedOut,
        Io(_) | HostNotFound | ConnectionFailed => ModelError::NotRunning,
        BodyExceedsLimit(_) => ModelError::Rejected(Rejection::TooLong),
        other => ModelError::Failed(one_line(&other.to_string())),
    })?;
    match (status, serde_json::from_slice::<Generated>(&body)) {
        (503, _) => Err(ModelError::Busy),
        (404, Ok(Generated { error: Some(_), .. })) => Err(ModelError::MissingModel),
        (_, Ok(Generated { error: Some(error), .. })) => Err(ModelError::Failed(one_line(&error))),
        (200, Ok(reply)) => Ok(reply),
        (500.., _) => Err(ModelError::Failed(format!("HTTP {status}"))),
        _ => Err(ModelError::NotOllama),
    }
}
