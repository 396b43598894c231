//! The settings that say where a report goes.

use lettre::message::{Mailbox, Mailboxes};
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::file::{File, Written, WrittenEmail};
use super::lenient::{Positive, Texts};
use super::position::Step::{Item, Key};
use crate::base::error::Result;
use crate::messages::msg;

#[derive(Clone, Default)]
pub struct Delivery {
    pub route: Route,
    pub email: Email,
    pub ping_url: Option<PingUrl>,
}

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

/// The `email:` settings. What they leave out is looked up in the home's `.env` when a message is sent.
#[derive(Clone, Default, PartialEq)]
pub struct Email {
    pub to: Vec<Mailbox>,
    pub from: Option<Mailbox>,
    pub host: Option<String>,
    pub port: Option<u16>,
    pub security: Option<Security>,
    pub user: Option<String>,
    pub password_env: Option<String>,
    pub password_file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Security {
    Tls,
    Starttls,
    Plain,
    Sendmail,
}

/// Whoever knows a monitor's address can ping it, so it has no `Debug`, and messages name only its host.
#[derive(Clone, PartialEq)]
pub struct PingUrl(pub Uri);

impl Delivery {
    pub(super) const KEYS: &[&str] = &["deliver", "email", "ping_url"];

    pub(super) fn resolve(file: &File, written: &Written) -> Result<Self> {
        let not_url = |key| msg!("setting-not-url", "`{$key}` should be an http:// or https:// address", key);
        let ping_url = match &written.ping_url {
            Some(text) => Some(PingUrl::parse(text).ok_or_else(|| file.error(&[Key("ping_url")], not_url))?),
            None => None,
        };
        Ok(Self { route: written.deliver.unwrap_or_default(), email: Email::resolve(file, &written.email)?, ping_url })
    }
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

impl Email {
    fn resolve(file: &File, written: &WrittenEmail) -> Result<Self> {
        let too_high = |key| msg!("setting-port-too-high", "`{$key}` should be at most 65535", key);
        let port = match written.port {
            Some(Positive(port)) => {
                Some(port.try_into().map_err(|_| file.error(&[Key("email"), Key("port")], too_high))?)
            }
            None => None,
        };
        Ok(Self {
            to: addresses(file, "to", &written.to)?,
            from: addresses(file, "from", &written.from)?.into_iter().next(),
            host: written.host.clone(),
            port,
            security: written.security,
            user: written.user.clone(),
            password_env: written.password_env.clone(),
            password_file: written.password_file.clone(),
        })
    }

    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }
}

fn addresses(file: &File, key: &str, Texts(written): &Texts) -> Result<Vec<Mailbox>> {
    let mut all = Vec::new();
    for (index, text) in written.iter().enumerate() {
        let Some(found) = mailboxes(text) else {
            return Err(file.error(&[Key("email"), Key(key), Item(index)], |key| {
                msg!("setting-not-address", "`{$key}` should be an email address", key)
            }));
        };
        all.extend(found);
    }
    Ok(all)
}

/// The addresses in a comma-separated list; `None` if one of them is not an address.
pub fn mailboxes(text: &str) -> Option<Vec<Mailbox>> {
    match text.trim() {
        "" => Some(Vec::new()),
        text if text.contains(char::is_control) => None,
        text => text.parse::<Mailboxes>().ok().map(Vec::from),
    }
}

impl PingUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.trim().parse().ok()?;
        (matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some()).then_some(Self(uri))
    }
}
