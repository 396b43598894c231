//! Getting a report to a person.

pub mod account;
pub mod console;
pub mod email;
pub mod email_message;
pub mod hermes;
pub mod input;
pub mod ping;
mod smtp;

use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::settings::Section;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// Print it
    #[default]
    Stdout,
    /// Mail it, and print nothing
    Email,
    /// Print it for a Hermes no_agent job: failures included, exit 0; implies --scheduled
    Hermes,
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdout => "stdout",
            Self::Email => "email",
            Self::Hermes => "hermes",
        }
    }
}

/// The settings that concern delivery.
#[derive(Clone, Default)]
pub struct Delivery {
    pub route: Route,
    pub email: account::Email,
    pub ping_url: Option<ping::Url>,
}

impl Delivery {
    pub fn read(top: &mut Section<'_>) -> Result<Self> {
        let ping_url = top.text("ping_url")?.map(|text| {
            ping::Url::parse(&text).ok_or_else(|| top.error("ping_url", "should be an http:// or https:// address"))
        });
        Ok(Self {
            ping_url: ping_url.transpose()?,
            route: top.choice("deliver")?.unwrap_or_default(),
            email: top.section("email", account::Email::read)?,
        })
    }
}

/// Whether traffic to `host` stays on this machine.
fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange; lettre uses it, and one provider is enough")]
fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
