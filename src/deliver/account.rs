//! Who mail goes to, and by which server: our `email:` settings, else Hermes's `EMAIL_*` in `.env`.

use std::fmt;

use clap::ValueEnum;
use lettre::message::{Mailbox, Mailboxes};

use super::is_loopback;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::hermes::Home;
use crate::hermes::dotenv::Dotenv;
use crate::settings::{self, Section};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Security {
    Tls,
    Starttls,
    Plain,
    Sendmail,
}

/// The `email:` settings as they are written.
#[derive(Clone, Default, PartialEq)]
pub struct Email {
    to: Vec<Mailbox>,
    from: Option<Mailbox>,
    host: Option<String>,
    port: Option<u16>,
    security: Option<Security>,
    user: Option<String>,
    password_env: Option<String>,
    password_file: Option<String>,
}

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
    pub login: Option<Login>,
}

/// No `Debug`, so that the password cannot be printed by accident.
#[derive(Clone, PartialEq)]
pub struct Login {
    pub user: String,
    pub password: String,
}

impl Email {
    pub fn read(ours: &mut Section<'_>) -> Result<Self> {
        let mut addresses = |key| -> Result<Vec<Mailbox>> {
            let mut all = Vec::new();
            for (index, text) in ours.texts(key)?.iter().enumerate() {
                all.extend(mailboxes(text).ok_or_else(|| ours.item_error(key, index, "should be an email address"))?);
            }
            Ok(all)
        };
        let (to, from) = (addresses("to")?, addresses("from")?.into_iter().next());
        let port = ours.number("port", 1)?.map(u16::try_from).transpose();
        Ok(Self {
            to,
            from,
            port: port.map_err(|_| ours.error("port", "should be at most 65535"))?,
            host: ours.text("host")?,
            security: ours.choice("security")?,
            user: ours.text("user")?,
            password_env: ours.text("password_env")?,
            password_file: ours.text("password_file")?,
        })
    }

    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    /// Whether the password is only in this process's environment, which a scheduler will not have.
    pub fn needs_this_shell(&self, env: &Dotenv) -> bool {
        let variable = self.password_env.as_deref().filter(|_| self.password_file.is_none());
        variable.is_some_and(|name| env.get(name).is_none())
    }

    pub fn account(&self, home: &Home) -> Result<Account> {
        // Settings that are complete need no `.env`, so a damaged one matters only if they are not.
        match home.env() {
            Ok(env) => self.resolve(home, env),
            Err(damage) => self.resolve(home, &Dotenv::default()).map_err(|_| damage),
        }
    }

    fn resolve(&self, home: &Home, env: &Dotenv) -> Result<Account> {
        let from_env = |key: &str| {
            let found = env.get(key).map_or(Some(Vec::new()), mailboxes);
            found.ok_or_else(|| wrong(key, "an email address"))
        };
        let server = (self.security != Some(Security::Sendmail)).then(|| self.server(home, env)).transpose()?;
        let to = if self.to.is_empty() { from_env("EMAIL_HOME_ADDRESS")? } else { self.to.clone() };
        let first = to.first().ok_or_else(|| missing("no recipient", "to", "EMAIL_HOME_ADDRESS"))?;
        // Most servers accept mail only from the address that logged in.
        let user = server.as_ref().and_then(|server| server.login.as_ref()?.user.parse().ok());
        Ok(Account { from: self.from.clone().or(user).unwrap_or_else(|| first.clone()), to, server })
    }

    fn server(&self, home: &Home, env: &Dotenv) -> Result<Server> {
        // Hermes's password is for Hermes's server, and must not go to another.
        let hermes = |key| env.get(key).filter(|_| self.host.is_none());
        let host = self.host.as_deref().or(hermes("EMAIL_SMTP_HOST"));
        let host = host.ok_or_else(|| missing("no mail server", "host", "EMAIL_SMTP_HOST"))?.trim().to_owned();
        let port = hermes("EMAIL_SMTP_PORT").map(|port| port.trim().parse()).transpose();
        let port = self.port.or(port.map_err(|_| wrong("EMAIL_SMTP_PORT", "a port number"))?);
        let security = hermes("EMAIL_SMTP_SECURITY").map(|name| {
            let known = Security::from_str(name.trim(), true).ok().filter(|it| *it != Security::Sendmail);
            known.ok_or_else(|| wrong("EMAIL_SMTP_SECURITY", "tls, starttls or plain"))
        });
        let usual = if port == Some(465) { Security::Tls } else { Security::Starttls };
        let security = self.security.or(security.transpose()?).unwrap_or(usual);

        let user = self.user.as_deref().or(hermes("EMAIL_ADDRESS")).map(str::to_owned);
        let password = self.password(home, env)?.or(hermes("EMAIL_PASSWORD").map(str::to_owned));
        let login = match (user.or_else(|| Some(self.from.as_ref()?.email.to_string())), password) {
            (Some(user), Some(password)) => Some(Login { user, password }),
            (None, Some(_)) => return Err(missing("a password but no user", "user", "EMAIL_ADDRESS")),
            (_, None) if self.user.is_some() => {
                return Err(missing("a user but no password", "password_env", "EMAIL_PASSWORD"));
            }
            (_, None) => None,
        };
        if login.is_some() && security == Security::Plain && !is_loopback(&host) {
            let error = Error::new(format!("will not send a password to {host} unencrypted"));
            return Err(error.hint("set `email.security` to starttls or tls"));
        }
        let usual_port = match security {
            Security::Tls => 465,
            Security::Starttls => 587,
            Security::Plain | Security::Sendmail => 25,
        };
        Ok(Server { host, port: port.unwrap_or(usual_port), security, login })
    }

    fn password(&self, home: &Home, env: &Dotenv) -> Result<Option<String>> {
        if let Some(file) = &self.password_file {
            let path = home.config_or_empty().path(file, &home.root);
            let text = read::text(&path, read::TEXT_LIMIT)?.unwrap_or_default();
            let line = text.lines().next().filter(|line| !line.is_empty()).map(str::to_owned);
            let empty = || Error::new("is missing or empty").at(&path).hint("put the mail password on its first line");
            return line.map(Some).ok_or_else(empty);
        }
        // The name is not repeated, in case the password itself was written there.
        let unset = || {
            Error::new("cannot send email: the variable that `email.password_env` names is not set")
                .hint("set it in the home's .env, where a scheduled run finds it too")
        };
        self.password_env.as_deref().map(|name| env.lookup(name).ok_or_else(unset)).transpose()
    }
}

impl Account {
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

fn mailboxes(text: &str) -> Option<Vec<Mailbox>> {
    match text.trim() {
        "" => Some(Vec::new()),
        text if text.contains(char::is_control) => None,
        text => text.parse::<Mailboxes>().ok().map(Vec::from),
    }
}

fn missing(fault: &str, key: &str, variable: &str) -> Error {
    let hint = format!("set `email.{key}` in {}, or {variable} in the home's .env", settings::FILE);
    Error::new(format!("cannot send email: there is {fault}")).hint(hint)
}

fn wrong(variable: &str, wanted: &str) -> Error {
    Error::new(format!("cannot send email: {variable} should be {wanted}")).hint("mend it in the home's .env")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hermes::locate::Location;

    fn server(email: &Email, env: &str) -> Result<Server> {
        email.server(&Home::new(Location::at("unread".into())), &Dotenv::parse(env))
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
