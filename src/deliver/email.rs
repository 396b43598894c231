//! Sends one email, by SMTP or `sendmail`, and gives up within seconds.

use std::error::Error as _;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use lettre::message::MultiPart;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::transport::smtp;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{Message, SmtpTransport, Transport};

use super::account::{Account, Login, Server};
use super::email_message::EmailMessage;
use super::input;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::messages::{self, msg};
use crate::settings::Security;

/// For the whole exchange. A timeout on each read would not stop a server that trickles, nor a
/// slow name lookup. It is less than another run waits for the home's lock.
const DEADLINE: Duration = Duration::from_secs(15);
/// For one connection or reply, so that a dead IPv6 route leaves time to try IPv4.
const STEP: Duration = Duration::from_secs(10);
/// How much of what `sendmail` says is kept.
const COMPLAINT_BYTES: u64 = 4096;

enum Failure {
    /// The server answered a command with an error.
    Refused {
        code: u16,
        words: String,
    },
    NoAnswer(Duration),
    /// Anything else. What a library or the system said is a `Message::text`.
    Other(messages::Message),
}

impl Failure {
    fn quoting(cause: impl Display) -> Self {
        Self::Other(messages::Message::text(cause.to_string()))
    }
}

impl From<smtp::Error> for Failure {
    fn from(error: smtp::Error) -> Self {
        let words = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        // Unix calls a read that timed out "resource temporarily unavailable".
        let kind = error.source().and_then(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
        if let Some(code) = error.status() {
            Self::Refused { code: code.into(), words }
        } else if error.is_timeout() || kind == Some(io::ErrorKind::WouldBlock) {
            Self::NoAnswer(STEP)
        } else if error.is_response() && words.contains("too large") {
            Self::Other(msg!("smtp-reply-too-long", "the server's reply is too long"))
        } else {
            Self::quoting(words)
        }
    }
}

pub fn send(account: &Account, email: &EmailMessage) -> Result<()> {
    let message = compose(account, email)?;
    let server = account.server.clone();
    let (done, finished) = mpsc::channel();
    // A thread that misses the deadline is left behind, and ends with the process.
    let sending = std::thread::Builder::new().spawn(move || {
        done.send(server.map_or_else(|| by_sendmail(&message), |server| by_smtp(&server, &message))).ok();
    });
    let sent = match sending {
        Ok(_) => finished.recv_timeout(DEADLINE).unwrap_or(Err(Failure::NoAnswer(DEADLINE))),
        Err(error) => Err(Failure::quoting(error)),
    };
    sent.map_err(|failure| explain(account, failure))
}

fn compose(account: &Account, email: &EmailMessage) -> Result<Message> {
    let unique = text::md5(format!("{:?} {} {}", std::time::SystemTime::now(), std::process::id(), email.plain));
    let headers = Message::builder()
        .from(account.from.clone())
        .subject(&email.subject)
        .message_id(Some(format!("<{unique}@{}>", account.from.email.domain())))
        // Keeps vacation replies, and an agent that reads this mailbox, from answering.
        .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()));
    let addressed = account.to.iter().fold(headers, |headers, to| headers.to(to.clone()));
    let message = addressed.multipart(MultiPart::alternative_plain_html(email.plain.clone(), email.html.clone()));
    message.map_err(|error| {
        Error::new(msg!("email-cannot-compose", "cannot compose the email: {$cause}", cause = error.to_string()))
    })
}

/// The certificate is checked against the system's roots, or those in `SSL_CERT_FILE`.
fn by_smtp(server: &Server, message: &Message) -> Result<(), Failure> {
    let trust = TlsParameters::builder(server.host.clone()).dangerous_accept_invalid_certs(!server.checks_certificate);
    let tls = match server.security {
        Security::Tls => Tls::Wrapper(trust.build()?),
        Security::Starttls => Tls::Required(trust.build()?),
        Security::Plain | Security::Sendmail => Tls::None,
    };
    let mut transport = SmtpTransport::builder_dangerous(&server.host).port(server.port).tls(tls).timeout(Some(STEP));
    if let Some(Login { user, password }) = server.login.clone() {
        transport = transport.credentials(Credentials::new(user, password));
    }
    transport.build().send(message)?;
    Ok(())
}

fn by_sendmail(message: &Message) -> Result<(), Failure> {
    let mut command =
        Command::new(sendmail().ok_or_else(|| Failure::Other(msg!("email-no-sendmail", "it is not installed")))?);
    command.arg("-i");
    if let Some(from) = message.envelope().from() {
        command.arg("-f").arg(from);
    }
    command.arg("--").args(message.envelope().to()).stdout(Stdio::null()).stderr(Stdio::piped());
    command.stdin(input::finished(&message.formatted()).map_err(|error| Failure::Other(error.describe()))?);
    let mut complaint = Vec::new();
    let finished = command.spawn().and_then(|mut child| {
        if let Some(mut stderr) = child.stderr.take() {
            stderr.by_ref().take(COMPLAINT_BYTES).read_to_end(&mut complaint)?;
            io::copy(&mut stderr, &mut io::sink())?;
        }
        child.wait()
    });
    match finished.map_err(Failure::quoting)? {
        status if status.success() => Ok(()),
        status if complaint.trim_ascii().is_empty() => Err(Failure::quoting(status)),
        _ => Err(Failure::quoting(String::from_utf8_lossy(&complaint))),
    }
}

/// The `sendmail` program, which is usually in a folder that cron's `PATH` lacks.
pub fn sendmail() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin", "/usr/lib"].map(PathBuf::from));
    folders.map(|folder| folder.join("sendmail")).find(|program| program.is_file())
}

fn explain(account: &Account, failure: Failure) -> Error {
    let hint = match &failure {
        _ if account.server.is_none() => {
            msg!("email-check-sendmail", "check the local mail system, or name an SMTP server in `email.host`")
        }
        Failure::Refused { code: 530 | 534 | 535, .. } => {
            msg!("email-check-login", "check the user and the password; many providers want an app password")
        }
        Failure::Refused { .. } => msg!("email-check-addresses", "check the addresses in `email.to` and `email.from`"),
        Failure::Other(messages::Message::Text(cause)) if cause.contains("certificate") => {
            msg!(
                "email-check-certificate",
                "check the host name; for a private CA, point SSL_CERT_FILE at its certificate"
            )
        }
        _ => msg!(
            "email-check-server",
            "check the host, the port and the security; `hermes-upkeep test-delivery` tries them"
        ),
    };
    let mut cause = match failure {
        Failure::Refused { code, words } => {
            msg!("smtp-refused", "the server said no ({$code}): {$words}", code = code.to_string(), words)
        }
        Failure::NoAnswer(wait) => msg!("smtp-no-answer", "no answer within {$seconds} s", seconds = wait.as_secs()),
        Failure::Other(cause) => cause,
    };
    cause.edit_text(&|said| *said = text::excerpt(&without_password(account, said), 300));
    Error::new(msg!("email-failed", "cannot send email by {$carrier}: {$cause}", carrier = account.carrier(), cause))
        .hint(hint)
}

/// A server may quote what it was sent.
fn without_password(account: &Account, said: &str) -> String {
    let mut said = said.to_owned();
    if let Some(Login { user, password }) = account.server.as_ref().and_then(|server| server.login.as_ref()) {
        let encoded = [format!("\0{user}\0{password}"), password.clone()].map(|it| BASE64_STANDARD_NO_PAD.encode(it));
        for secret in encoded.iter().chain([password]) {
            said = said.replace(secret, "****");
        }
    }
    said
}
