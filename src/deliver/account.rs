//! Who mail goes to, and by which server: our `email:` settings, else Hermes's own.

use std::fmt;

use lettre::message::Mailbox;

use super::is_loopback;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::hermes::channels::CONFIG_BLOCKS;
use crate::hermes::dotenv::Dotenv;
use crate::hermes::{Home, value};
use crate::messages::{Message, msg};
use crate::settings::{self, Email, Security, mailboxes};

/// All that is needed to send a message.
#[derive(Clone, PartialEq)]
pub struct Account {
    pub to: Vec<Mailbox>,
    pub from: Mailbox,
    /// `None` for the `sendmail` program.
    pub server: Option<Server>,
}

#[derive(Clone, PartialEq)]
pub struct Server {
    pub host: String,
    pub port: u16,
    pub security: Security,
    /// Off only where the owner has switched it off for Hermes's server.
    pub checks_certificate: bool,
    pub login: Option<Login>,
}

/// No `Debug`, so that the password cannot be printed by accident.
#[derive(Clone, PartialEq)]
pub struct Login {
    pub user: String,
    pub password: String,
}

impl Account {
    pub fn of(email: &Email, home: &Home) -> Result<Self> {
        // Settings that are complete need no `.env`, so a damaged one matters only if they are not.
        match home.env() {
            Ok(env) => Self::resolve(email, home, env),
            Err(damage) => Self::resolve(email, home, &Dotenv::default()).map_err(|_| damage),
        }
    }

    fn resolve(email: &Email, home: &Home, env: &Dotenv) -> Result<Self> {
        let server = match email.security {
            Some(Security::Sendmail) => None,
            _ => Some(Server::resolve(email, home, env)?),
        };
        let mut to = email.to.clone();
        if to.is_empty() {
            let not_address =
                || wrong_in_env(msg!("email-env-address", "EMAIL_HOME_ADDRESS should be an email address"));
            let hermes = HermesMail { home, env, applies: true };
            let address = hermes.get("home_address").or(hermes.get("home_channel.chat_id"));
            to = mailboxes(&address.unwrap_or_default()).ok_or_else(not_address)?;
        }
        let Some(first) = to.first() else {
            return Err(missing(msg!("email-no-recipient", "there is no recipient"), "to", "EMAIL_HOME_ADDRESS"));
        };
        // Most servers accept mail only from the address that logged in.
        let user = server.as_ref().and_then(|server| server.login.as_ref()?.user.parse().ok());
        Ok(Self { from: email.from.clone().or(user).unwrap_or_else(|| first.clone()), to, server })
    }

    pub fn recipients(&self) -> String {
        self.to.iter().map(|mailbox| mailbox.email.to_string()).collect::<Vec<_>>().join(", ")
    }

    /// What carries the mail, for a message.
    pub fn carrier(&self) -> String {
        self.server.as_ref().map_or_else(|| "sendmail".to_owned(), Server::to_string)
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} ({})", self.host, self.port, format!("{:?}", self.security).to_lowercase())
    }
}

impl Server {
    fn resolve(email: &Email, home: &Home, env: &Dotenv) -> Result<Self> {
        let hermes = HermesMail { home, env, applies: email.host.is_none() };
        let Some(host) = email.host.clone().or(hermes.get("smtp_host")) else {
            return Err(missing(msg!("email-no-server", "there is no mail server"), "host", "EMAIL_SMTP_HOST"));
        };
        let host = host.trim();
        let port = email.port.or(hermes.variable("EMAIL_SMTP_PORT").map(parse_port).transpose()?);
        let usual = if port == Some(465) { Security::Tls } else { Security::Starttls };
        let security = email.security.or(hermes.security()).unwrap_or(usual);
        let checks_certificate = hermes.get("smtp_tls_verify").and_then(|it| value::flag(&it.into())) != Some(false);

        let login = login(email, &hermes)?;
        if login.is_some() && security == Security::Plain && !is_loopback(host) {
            let error = Error::new(msg!("email-unencrypted", "will not send a password to {$host} unencrypted", host));
            return Err(error.hint(msg!("email-unencrypted-hint", "set `email.security` to starttls or tls")));
        }
        let usual_port = match security {
            Security::Tls => 465,
            Security::Plain if email.security.is_some() => 25,
            _ => 587,
        };
        Ok(Self { host: host.to_owned(), port: port.unwrap_or(usual_port), security, checks_certificate, login })
    }
}

/// Hermes's own mail settings.
struct HermesMail<'a> {
    home: &'a Home,
    env: &'a Dotenv,
    /// Its password is for its own server, so none of them counts once we name another.
    applies: bool,
}

impl HermesMail<'_> {
    fn variable(&self, name: &str) -> Option<&str> {
        self.env.get(name).filter(|_| self.applies)
    }

    /// `EMAIL_SMTP_HOST` in `.env`, else `smtp_host` among the platform's settings in `config.yaml`; and so on.
    fn get(&self, key: &str) -> Option<String> {
        if !self.applies {
            return None;
        }
        if let Some(text) = self.variable(&format!("EMAIL_{}", key.to_uppercase())) {
            return Some(text.trim().to_owned());
        }
        let keys = CONFIG_BLOCKS.map(|block| [format!("{block}.email.extra.{key}"), format!("{block}.email.{key}")]);
        let mut written = keys.iter().flatten().map(|key| self.home.config_or_empty().get(key));
        written.find(|it| !it.is_null() && it != "").map(|it| value::display(&it))
    }

    /// Like Hermes, it takes an unknown word for none, so a slip never means plain text.
    fn security(&self) -> Option<Security> {
        match self.get("smtp_security")?.to_lowercase().replace(['-', '_'], "").as_str() {
            "tls" | "ssl" | "implicit" => Some(Security::Tls),
            "starttls" => Some(Security::Starttls),
            "plain" | "none" => Some(Security::Plain),
            _ => None,
        }
    }
}

fn parse_port(text: &str) -> Result<u16> {
    text.trim().parse().map_err(|_| wrong_in_env(msg!("email-env-port", "EMAIL_SMTP_PORT should be a port number")))
}

fn login(email: &Email, hermes: &HermesMail<'_>) -> Result<Option<Login>> {
    let user = email.user.clone().or(hermes.get("address"));
    let user = user.or_else(|| Some(email.from.as_ref()?.email.to_string()));
    let password = password(email, hermes.home, hermes.env)?.or(hermes.variable("EMAIL_PASSWORD").map(str::to_owned));
    match (user, password) {
        (Some(user), Some(password)) => Ok(Some(Login { user, password })),
        (None, Some(_)) => {
            Err(missing(msg!("email-no-user", "there is a password but no user"), "user", "EMAIL_ADDRESS"))
        }
        (_, None) if email.user.is_some() => {
            Err(missing(msg!("email-no-password", "there is a user but no password"), "password_env", "EMAIL_PASSWORD"))
        }
        (_, None) => Ok(None),
    }
}

fn password(email: &Email, home: &Home, env: &Dotenv) -> Result<Option<String>> {
    if let Some(file) = &email.password_file {
        let path = home.config_or_empty().path(file, &home.root);
        let text = read::text(&path, read::TEXT_LIMIT)?.unwrap_or_default();
        let Some(line) = text.lines().next().filter(|line| !line.is_empty()) else {
            let error = Error::new(msg!("email-password-file-empty", "is missing or empty")).at(&path);
            return Err(error.hint(msg!("email-password-file-hint", "put the mail password on its first line")));
        };
        return Ok(Some(line.to_owned()));
    }
    let Some(variable) = &email.password_env else { return Ok(None) };
    // The name is not repeated, in case the password itself was written there.
    env.lookup(variable).map(Some).ok_or_else(|| {
        cannot_send(msg!("email-password-unset", "the variable that `email.password_env` names is not set"))
            .hint(msg!("email-password-unset-hint", "set it in the home's .env, where a scheduled run finds it too"))
    })
}

/// Whether the password is only in this process's environment, which a scheduler will not have.
pub fn needs_this_shell(email: &Email, env: &Dotenv) -> bool {
    let variable = email.password_env.as_deref().filter(|_| email.password_file.is_none());
    variable.is_some_and(|name| env.get(name).is_none())
}

fn cannot_send(reason: Message) -> Error {
    Error::new(msg!("email-cannot-send", "cannot send email: {$reason}", reason))
}

fn missing(reason: Message, key: &str, variable: &str) -> Error {
    let file = settings::FILE;
    cannot_send(reason).hint(msg!(
        "email-missing-hint",
        "set `email.{$key}` in {$file}, or {$variable} in the home's .env",
        key,
        file,
        variable
    ))
}

fn wrong_in_env(reason: Message) -> Error {
    cannot_send(reason).hint(msg!("email-env-hint", "correct it in the home's .env"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hermes::locate::Location;

    fn server(email: &Email, env: &str) -> Result<Server> {
        Server::resolve(email, &Home::new(Location::at("unread".into())), &Dotenv::parse(env))
    }

    const HERMES: &str = "EMAIL_ADDRESS=a@example.com\nEMAIL_PASSWORD=p\nEMAIL_SMTP_HOST=smtp.example.com\n";

    #[test]
    fn the_port_and_the_security_imply_each_other() {
        let shown = |more: &str| server(&Email::default(), &format!("{HERMES}{more}")).unwrap().to_string();
        assert_eq!(shown(""), "smtp.example.com:587 (starttls)");
        assert_eq!(shown("EMAIL_SMTP_PORT=465"), "smtp.example.com:465 (tls)");
        assert_eq!(shown("EMAIL_SMTP_SECURITY=TLS"), "smtp.example.com:465 (tls)");
    }

    #[test]
    fn a_password_goes_unencrypted_only_to_loopback() {
        let plain = |host: &str| {
            server(&Email::default(), &format!("{HERMES}EMAIL_SMTP_SECURITY=plain\nEMAIL_SMTP_HOST={host}")).is_ok()
        };
        assert_eq!(["localhost", "127.0.0.1", "::1"].map(plain), [true; 3]);
        assert_eq!(["smtp.example.com", "localhost.example.com", "127.0.0.1.example.com"].map(plain), [false; 3]);
    }

    #[test]
    fn the_password_of_hermes_stays_with_its_server() {
        let ours = Email { host: Some("other.example.com".into()), ..Email::default() };
        assert!(server(&ours, HERMES).unwrap().login.is_none());
    }
}
