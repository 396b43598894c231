//! Tells a monitor that a round has finished, so that it can raise an alarm when the rounds stop.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::is_loopback;
use crate::base::error::{Error, Result};
use crate::messages::msg;
use crate::settings::PingUrl;

const DEADLINE: Duration = Duration::from_secs(10);

/// Calls the monitor's address, with `/fail` added if the round `failed`.
pub fn send(url: &PingUrl, failed: bool) -> Result<()> {
    let host = url.0.host().unwrap_or_default();
    let agent = ureq::Agent::config_builder()
        .timeout_global(Some(DEADLINE))
        .user_agent(concat!("hermes-upkeep/", env!("CARGO_PKG_VERSION")))
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(host)))
        .tls_config(system_trust())
        .build()
        .new_agent();
    let address = if failed { failure_address(url) } else { url.0.to_string() };
    let Err(error) = agent.get(&address).call() else { return Ok(()) };
    let message = msg!("ping-failed", "warning: cannot ping {$host}: {$cause}", host, cause = error.to_string());
    Err(Error::new(message).hint(msg!("ping-failed-hint", "check `ping_url`")))
}

fn failure_address(url: &PingUrl) -> String {
    let whole = url.0.to_string();
    let (address, query) = whole.split_at_checked(whole.find('?').unwrap_or(whole.len())).unwrap_or_default();
    format!("{}/fail{query}", address.trim_end_matches('/'))
}

/// The same roots as for email: the system's, or those in `SSL_CERT_FILE`.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange; lettre uses it, and one provider is enough")]
fn system_trust() -> TlsConfig {
    let found = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = found.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fail_goes_after_the_path_and_before_the_query() {
        let failure = |text| PingUrl::parse(text).as_ref().map(failure_address);
        assert_eq!(failure("https://example.com/p/abc/").unwrap(), "https://example.com/p/abc/fail");
        assert_eq!(failure("http://example.com/abc?create=1").unwrap(), "http://example.com/abc/fail?create=1");
        assert_eq!([failure("example.com/abc"), failure("ftp://example.com")], [None, None]);
    }
}
