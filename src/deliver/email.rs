//! Sends one email, by SMTP or `sendmail`, and gives up within seconds.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use lettre::Message;
use lettre::message::MultiPart;
use lettre::message::header::{HeaderName, HeaderValue};

use super::account::{Account, Login};
use super::email_message::EmailMessage;
use super::input;
use super::smtp::{self, Failure};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::messages::msg;

/// For the whole exchange. A timeout on each read would not stop a server that trickles, nor a
/// slow name lookup. It is less than another run waits for the home's lock.
const DEADLINE: Duration = Duration::from_secs(15);
/// How much of what `sendmail` says is kept.
const COMPLAINT_BYTES: u64 = 4096;

pub fn send(account: &Account, email: &EmailMessage) -> Result<()> {
    let message = compose(account, email)?;
    let server = account.server.clone();
    let (done, finished) = mpsc::channel();
    // A thread that misses the deadline is left behind, and ends with the process.
    let sending = std::thread::Builder::new().spawn(move || {
        done.send(server.map_or_else(|| by_sendmail(&message), |server| smtp::send(&server, &message))).ok();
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
        Failure::Other(crate::messages::Message::Text(cause)) if cause.contains("certificate") => {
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
