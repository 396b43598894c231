//! Getting a report to a person.

pub mod account;
pub mod console;
pub mod email;
pub mod email_message;
pub mod input;
pub mod ping;
mod smtp;

use std::net::IpAddr;
use std::sync::Arc;

/// Whether traffic to `host` stays on this machine.
fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange; lettre uses it, and one provider is enough")]
fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
