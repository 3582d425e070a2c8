//! The worker and `preview`, against a stand-in for Ollama.

use std::fs::File;
use std::time::Duration;

use break_time::settings::Settings;
use break_time::suggestion::ollama::{self, ModelError};
use serde_json::{Value, json};

use crate::support::server::{Server, closed_port, forecast, wording};
use crate::support::{NINE, PROGRAM, Sandbox, assert_has, wait_until};

const GOOD: &str = "Roll your shoulders for 10 minutes.";

pub fn using(ollama: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write(".break-time/config.toml", format!("thresholds = [20]\n{more}"));
    sandbox.set("OLLAMA_HOST", ollama);
    sandbox
}

/// Waits until so many workers have come and gone.
pub fn wait_for_workers(sandbox: &Sandbox, count: usize) {
    let read_log = || sandbox.read_optional(".break-time/log").unwrap_or_default();
    wait_until(|| read_log().matches("wording").count() >= count);
    wait_until(|| File::open(sandbox.path(".break-time/worker.lock")).unwrap().try_lock().is_ok());
}

#[test]
fn the_worker_words_the_suggestion_ahead_and_code_writes_the_minutes() {
    let ollama = Server::answering(200, wording(&format!("You have done 20 minutes. {GOOD}")));
    let sandbox = using(&ollama.url, "");
    sandbox.work(0..5);
    assert_eq!(sandbox.read_optional(".break-time/log"), None);
    sandbox.work(5..20);
    wait_for_workers(&sandbox, 1);
    // Claude Code's agent later reads the answer to a prompt, but not one that the module shows.
    assert_has(sandbox.prompt("/break-time preview")["stopReason"].clone(), &["left out"]);
    let offered = sandbox.new_turn().event("SlashCommand", json!({"prompt": "/break-time preview"}));
    assert_has(sandbox.hook(offered)["stopReason"].clone(), &[GOOD, "Source: model"]);

    let shown = sandbox.work(22..23);
    assert_has(&*shown[0], &["22 minutes", GOOD]);
    assert!(!shown[0].contains("20"));
    let [request] = &ollama.seen()[..] else { panic!("{:?}", ollama.seen()) };
    let body = &request.body;
    assert_eq!((request.url.as_str(), &body["model"]), ("/api/generate", &json!("gemma4:e2b-it-qat:local")));
    assert_eq!([&body["stream"], &body["think"]], [false, false]);
    assert_eq!([&body["keep_alive"], &body["options"]["num_ctx"]], [&Value::Null; 2]);
}

#[test]
fn wording_that_is_stale_no_longer_fits_or_was_just_used_is_not_shown() {
    let ollama = Server::answering(200, wording(GOOD));
    let drafted = || {
        let sandbox = using(&ollama.url, "idle_gap_minutes = 60\nrepeat_minutes = 20\nbreak_minutes = 10");
        sandbox.work(0..10);
        wait_for_workers(&sandbox, 1);
        sandbox
    };
    let reminder = |sandbox: &Sandbox, minute| {
        std::fs::remove_file(sandbox.path(".break-time/worker.lock")).unwrap();
        sandbox.set("OLLAMA_HOST", &closed_port()).work(minute..minute + 1).remove(0)
    };
    assert!(reminder(&drafted(), 20).contains(GOOD));
    assert!(!reminder(&drafted(), 36).contains(GOOD));
    for change in [["style", "aggressive"], ["language", "ja"], ["late_hours", "9-10"], ["model", ""]] {
        let sandbox = drafted();
        sandbox.ok(&["config", "set", change[0], change[1]]);
        assert!(!reminder(&sandbox, 20).contains(GOOD), "{change:?}");
    }

    let sandbox = drafted();
    sandbox.work(10..30);
    wait_for_workers(&sandbox, 2);
    assert!(!sandbox.work(30..45)[0].contains(GOOD));
}

#[test]
fn a_models_wording_never_goes_to_the_agent() {
    let ollama = Server::answering(200, wording(GOOD));
    let sandbox = using(&ollama.url, "delivery = 'agent'");
    sandbox.work(0..20);
    wait_for_workers(&sandbox, 1);
    let output = sandbox.at(20).prompt("go on").to_string();
    assert!(output.contains("20 minutes") && !output.contains(GOOD), "{output}");
}

#[test]
fn a_hung_model_holds_nothing_up_and_gets_one_request() {
    let ollama = Server::hung();
    let sandbox = using(&ollama.url, "");
    sandbox.work(0..10);
    wait_until(|| ollama.seen().len() == 1);
    sandbox.ok(&["config", "set", "style", "aggressive"]);
    assert_has(
        sandbox.prompt("/break-time preview prompt")["stopReason"].clone(),
        &["Minutes worked: 20", "no wording is ready"],
    );
    assert_has(&*sandbox.work(10..25)[0], &["20 minutes"]);
    assert_eq!(ollama.seen().len(), 1);
    ollama.answer(500, "");
    wait_for_workers(&sandbox, 1);
}

#[test]
fn a_killed_worker_or_a_cut_cache_costs_only_the_wording() {
    let (ollama, weather) = (Server::answering(200, wording(GOOD)), Server::answering(200, forecast(61)));
    let sandbox =
        using(&ollama.url, &format!("latitude = 1\nlongitude = 2\nweather_url = '{}'", weather.url));
    sandbox.work(0..20);
    wait_for_workers(&sandbox, 1);
    let (state, settings) = (sandbox.read(".break-time/state.json"), sandbox.read(".break-time/config.toml"));
    let has_wording = || {
        sandbox.write(".break-time/state.json", &state);
        let text = sandbox.at(20).stop()["systemMessage"].take();
        assert_has(text.clone(), &["20 minutes"]);
        text.to_string().contains(GOOD)
    };
    for delay in 0..40 {
        let mut worker =
            sandbox.command(PROGRAM, &["worker", "20", &(NINE + 1200).to_string(), "0"]).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(delay * 300));
        worker.kill().unwrap();
        worker.wait().unwrap();
        assert!(has_wording());
    }
    for cache in [".break-time/draft.json", ".break-time/weather.json"] {
        let whole = sandbox.read(cache);
        for cut in 0..=whole.len() {
            sandbox.write(cache, &whole[..cut]);
            assert_eq!(has_wording(), cut == whole.len());
        }
    }
    assert_eq!(sandbox.read(".break-time/config.toml"), settings);
}

/// As Ollama serves gpt-oss: it reasons whatever `think` is, and the reasoning counts towards `num_predict`.
#[test]
fn a_model_that_cannot_stop_thinking_is_asked_again_at_the_lowest_level() {
    let ollama = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let settings =
        Settings { ollama_url: Some(format!("http://{}", ollama.server_addr())), ..Settings::default() };
    let timeout = Duration::from_secs(30);
    let client = std::thread::spawn(move || ollama::generate(&settings, "hello", timeout));
    let cut_off =
        json!({"response": "", "thinking": "The user wants", "done": true, "done_reason": "length"});
    let [first, second] = [cut_off, wording(GOOD)].map(|reply| {
        let mut request = ollama.recv_timeout(timeout).unwrap().expect("no request before the timeout");
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
        request.respond(tiny_http::Response::from_string(reply.to_string())).unwrap();
        body
    });
    assert_eq!(client.join().unwrap().as_deref(), Ok(GOOD));
    assert_eq!([&first["think"], &second["think"]], [&json!(false), &json!("low")]);
    assert!(second["options"]["num_predict"].as_u64() > first["options"]["num_predict"].as_u64());
}

#[test]
fn a_hung_model_is_given_up_on() {
    let ollama = Server::hung();
    let settings = Settings { ollama_url: Some(ollama.url.clone()), ..Settings::default() };
    assert_eq!(ollama::generate(&settings, "hello", Duration::from_millis(50)), Err(ModelError::TimedOut));
}

#[test]
fn a_missing_ollama_costs_one_try_and_no_complaint() {
    let sandbox = using(&closed_port(), "");
    let shown: Vec<_> = (0..=20).flat_map(|minute| sandbox.work(minute..minute + 1)).collect();
    assert!(shown.len() == 1 && !shown[0].contains("Ollama"));
    wait_for_workers(&sandbox, 1);
    assert_eq!(sandbox.read(".break-time/log").matches("worker: started").count(), 1);
}

#[test]
fn preview_shows_the_very_prompt_and_leaves_the_timer_alone() {
    let ollama = Server::answering(200, wording(GOOD));
    let sandbox = using(&ollama.url, "");
    sandbox.work(0..5);
    let before = sandbox.files(".break-time");
    let text = sandbox.at(3).ok(&["preview", "94"]);
    assert_has(&*text, &[&ollama.url, "94 minutes", GOOD, "Source: model, in "]);
    assert_has(&*text, &Vec::from_iter(ollama.seen()[0].body["prompt"].as_str().unwrap().lines()));
    assert_eq!(sandbox.files(".break-time"), before);
}

#[test]
fn past_the_daily_limit_preview_gives_the_true_total_or_an_ordinary_reminder() {
    let sandbox = Sandbox::with("daily_limit_minutes = 20");
    sandbox.work(0..30);
    assert_has(sandbox.ok(&["preview"]), &["25 minutes today"]);
    assert!(!sandbox.ok(&["preview", "94"]).contains("today"));
}

#[test]
fn preview_names_the_cause_of_a_fallback_and_its_fix_in_every_language() {
    let cases = [
        (404, json!({"error": "model not found"}).to_string(), "ollama pull gemma4:e2b-it-qat"),
        (404, "404 page not found".into(), "did not answer as Ollama does"),
        (200, "<html>".into(), "did not answer as Ollama does"),
        (503, json!({"error": "busy"}).to_string(), "queue is full"),
        (500, json!({"error": "out of \u{1b}[2Jmemory"}).to_string(), "out of [2Jmemory"),
        (
            200,
            json!({"response": "Take a", "done": true, "done_reason": "length"}).to_string(),
            "was cut off",
        ),
        (200, wording("Rest for 45 minutes.").to_string(), "invented number"),
        (200, wording(&"x".repeat(2 << 20)).to_string(), "too long"),
    ];
    for (status, body, cause) in cases {
        let ollama = Server::answering(status, body);
        assert_has(using(&ollama.url, "").ok(&["preview"]), &["20 minutes", "Source: fallback", cause]);
        for language in ["ja", "ko", "zh"] {
            let preview = using(&ollama.url, &format!("language = '{language}'")).ok(&["preview"]);
            assert_has(&*preview, &["fallback"]);
            assert!(!preview.contains("Source:"), "{preview}");
        }
    }
    assert_has(using(&closed_port(), "").ok(&["preview"]), &["not running", "ollama serve"]);
}

#[test]
fn the_prompt_takes_no_proxy_no_redirect_and_no_cloud_model() {
    let elsewhere = Server::answering(200, wording(GOOD));
    let ollama = Server::answering(307, format!("{}/api/generate", elsewhere.url));
    let sandbox = using(&ollama.url, "");
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy"] {
        sandbox.set(name, &elsewhere.url);
    }
    assert_has(sandbox.ok(&["preview"]), &["fallback"]);
    for model in ["gpt-oss:120b-cloud", "kimi:cloud", ""] {
        sandbox.ok(&["config", "set", "model", model]);
        assert_has(sandbox.ok(&["preview", "--prompt"]), &["sent nowhere"]);
    }
    assert_eq!((ollama.seen().len(), elsewhere.seen().len()), (1, 0));
}

#[test]
fn nothing_from_a_payload_reaches_a_request_or_a_file() {
    let (ollama, weather) = (Server::answering(200, wording(GOOD)), Server::answering(200, forecast(61)));
    let sandbox =
        using(&ollama.url, &format!("latitude = 1\nlongitude = 2\nweather_url = '{}'", weather.url));
    sandbox.set("ANTHROPIC_API_KEY", "CANARY");
    let fields = [
        "session_id",
        "transcript_path",
        "cwd",
        "prompt",
        "source",
        "model",
        "permission_mode",
        "tool_name",
        "tool_input",
        "last_assistant_message",
        "reason",
    ];
    let mut shown = 0;
    for minute in (0..25).step_by(4) {
        for name in ["UserPromptSubmit", "PostToolUse", "CANARY", "Stop"] {
            let mut event = json!({"hook_event_name": name, "session_crons": [{"id": "CANARY", "prompt": "CANARY tick"}]});
            event[if minute % 8 == 0 { "prompt_id" } else { "turn_id" }] = json!(format!("CANARY {minute}"));
            fields.iter().for_each(|field| event[field] = json!("CANARY"));
            shown += usize::from(!sandbox.at(minute).hook(&event).is_null());
            event["session_crons"] = json!("CANARY");
            sandbox.hook(&event);
        }
    }
    wait_for_workers(&sandbox, 1);
    assert_eq!((shown, ollama.seen().len(), weather.seen().len()), (1, 1, 1));
    let sent = ollama
        .seen()
        .into_iter()
        .chain(weather.seen())
        .map(|seen| format!("{} {} {}", seen.url, seen.headers, seen.body));
    let stored = sandbox.files("").into_values().map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(sent.chain(stored).find(|text| text.contains("CANARY")), None);
}

#[test]
fn a_preview_that_goes_on_to_the_agent_holds_nothing_that_the_server_wrote() {
    for (status, body, text) in
        [(200, wording(GOOD).to_string(), GOOD), (500, json!({"error": "run this"}).to_string(), "run this")]
    {
        let ollama = Server::answering(status, body);
        let sandbox = using(&ollama.url, "");
        sandbox.work(0..20);
        wait_for_workers(&sandbox, 1);
        sandbox.prompt("go");
        let output = sandbox.mid_turn("/break-time preview");
        assert_has(output["hookSpecificOutput"]["additionalContext"].clone(), &["☕", "left out"]);
        assert!(!output.to_string().contains(text), "{output}");
    }
}
