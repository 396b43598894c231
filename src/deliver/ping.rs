//! Tells a dead-man monitor that a round has finished, so that silence can be told from death.

use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::is_loopback;
use crate::base::error::{Error, Result};

const DEADLINE: Duration = Duration::from_secs(10);

/// Whoever knows a monitor's address can ping it, so messages name only its host.
#[derive(Clone, PartialEq)]
pub struct Url(Uri);

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.trim().parse().ok()?;
        (matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some()).then_some(Self(uri))
    }

    fn after_failure(&self) -> String {
        let whole = self.0.to_string();
        let (address, query) = whole.split_at_checked(whole.find('?').unwrap_or(whole.len())).unwrap_or_default();
        format!("{}/fail{query}", address.trim_end_matches('/'))
    }

    pub fn ping(&self, failed: bool) -> Result<()> {
        let host = self.0.host().unwrap_or_default();
        let agent = ureq::Agent::config_builder()
            .timeout_global(Some(DEADLINE))
            .user_agent(concat!("hermes-upkeep/", env!("CARGO_PKG_VERSION")))
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(host)))
            .tls_config(system_trust())
            .build()
            .new_agent();
        let address = if failed { self.after_failure() } else { self.0.to_string() };
        let called = agent.get(&address).call();
        called
            .map(drop)
            .map_err(|error| Error::new(format!("warning: cannot ping {host}: {error}")).hint("check `ping_url`"))
    }
}

/// The same roots as for email: the system's, or those in `SSL_CERT_FILE`.
fn system_trust() -> TlsConfig {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = found.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(super::cryptography())
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fail_goes_after_the_path_and_before_the_query() {
        let failure = |text| Url::parse(text).map(|url| url.after_failure());
        assert_eq!(failure("https://example.com/p/abc/").unwrap(), "https://example.com/p/abc/fail");
        assert_eq!(failure("http://example.com/abc?create=1").unwrap(), "http://example.com/abc/fail?create=1");
        assert_eq!([failure("example.com/abc"), failure("ftp://example.com")], [None, None]);
    }
}
