//! The HTTP set-up that both services share.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

const MAX_REPLY: u64 = 1 << 20;

/// An agent that follows no redirect and trusts the system's certificates, a company's included.
pub fn agent(timeout: Duration, proxy: Option<Proxy>) -> Agent {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, which weather does not need, and builds in seconds"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = Agent::config_builder()
        .timeout_global(Some(timeout))
        .proxy(proxy)
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("break-time/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build());
    config.build().into()
}

pub fn status_and_body(mut response: Response<Body>) -> Result<(u16, Vec<u8>), ureq::Error> {
    Ok((response.status().as_u16(), response.body_mut().with_config().limit(MAX_REPLY).read_to_vec()?))
}

pub fn is_loopback(url: &str) -> bool {
    let uri = url.parse::<Uri>().unwrap_or_default();
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
