//! A loopback stand-in for Ollama and Open-Meteo.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response};

pub struct Server {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
    listener: Arc<tiny_http::Server>,
}

#[derive(Default)]
struct Shared {
    /// `None` leaves requests hanging.
    reply: Option<(u16, String)>,
    seen: Vec<Seen>,
    hanging: Vec<Request>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub url: String,
    pub headers: String,
    pub body: Value,
}

impl Server {
    pub fn hung() -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server =
            Self { url: format!("http://{}", listener.server_addr()), shared: Arc::default(), listener };
        let (listener, shared) = (server.listener.clone(), server.shared.clone());
        thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let mut shared = shared.lock().unwrap();
                shared.seen.push(Seen {
                    url: request.url().into(),
                    headers: format!("{:?}", request.headers()),
                    body,
                });
                shared.hanging.push(request);
                shared.answer();
            }
        });
        server
    }

    pub fn answering(status: u16, body: impl ToString) -> Self {
        let server = Self::hung();
        server.answer(status, body);
        server
    }

    /// For hanging requests and later ones. The body of a redirect is its target.
    pub fn answer(&self, status: u16, body: impl ToString) {
        let mut shared = self.shared.lock().unwrap();
        shared.reply = Some((status, body.to_string()));
        shared.answer();
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.shared.lock().unwrap().seen.clone()
    }
}

impl Shared {
    fn answer(&mut self) {
        let Some((status, body)) = &self.reply else { return };
        for request in self.hanging.drain(..) {
            let mut response = Response::from_string(body).with_status_code(*status);
            if *status == 307 {
                response.add_header(Header::from_bytes("Location", body.as_str()).unwrap());
            }
            let _ = request.respond(response);
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.answer(500, "");
        self.listener.unblock();
    }
}

/// A loopback address where nothing listens. The port stays taken, so no other test can get it.
pub fn closed_port() -> String {
    static HELD: std::sync::OnceLock<(std::net::TcpStream, TcpListener)> = std::sync::OnceLock::new();
    let (client, _) = HELD.get_or_init(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        (std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener)
    });
    client.local_addr().unwrap().to_string()
}

pub fn wording(text: &str) -> Value {
    json!({"response": text, "done": true, "done_reason": "stop"})
}

pub fn forecast(code: u8) -> Value {
    json!({"current": {"time": "2027-01-04T10:15", "temperature_2m": 12.4, "apparent_temperature": 11.2,
        "precipitation": null, "weather_code": code, "is_day": 1, "wind_speed_10m": 8.0}})
}
