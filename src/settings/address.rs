//! Ollama's address, read the way Ollama reads `OLLAMA_HOST`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The base URL, with no trailing slash. Empty text gives the default address.
pub fn ollama_url(text: &str) -> Option<String> {
    let text = text.trim().trim_matches(['"', '\'']).trim();
    let (scheme, rest, default_port) = match text.split_once("://") {
        None => ("http", text, 11434),
        Some(("http", rest)) => ("http", rest, 80),
        Some(("https", rest)) => ("https", rest, 443),
        Some(_) => return None,
    };
    // The user's name would be taken for the host.
    if rest.contains('@') {
        return None;
    }
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, port.parse::<u16>().ok()),
        _ => (authority, None),
    };
    // A server that listens on every interface is reached on the loopback one.
    let host = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(IpAddr::V4(ip)) => if ip.is_unspecified() { Ipv4Addr::LOCALHOST } else { ip }.to_string(),
        Ok(IpAddr::V6(ip)) => format!("[{}]", if ip.is_unspecified() { Ipv6Addr::LOCALHOST } else { ip }),
        Err(_) if host.is_empty() => Ipv4Addr::LOCALHOST.to_string(),
        Err(_) if host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) => host.to_owned(),
        Err(_) => return None,
    };
    let plain_path = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~%".contains(c));
    plain_path
        .then(|| format!("{scheme}://{host}:{}{}", port.unwrap_or(default_port), path.trim_end_matches('/')))
}
