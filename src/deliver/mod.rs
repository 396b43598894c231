//! Getting a report to a person.

pub mod account;
pub mod console;
pub mod email;
pub mod email_message;
pub mod input;
pub mod ping;

use std::net::IpAddr;

/// Whether traffic to `host` stays on this machine.
fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
