//! Sends one letter, by SMTP or `sendmail`, and gives up within seconds.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use lettre::Message;
use lettre::message::MultiPart;
use lettre::message::header::{HeaderName, HeaderValue};

use super::account::{Account, Login, Server};
use super::email_message::EmailMessage;
use super::{input, smtp};
use crate::base::error::{Error, Result};
use crate::base::text;

/// For the whole exchange. A timeout on each read would not stop a server that trickles, nor a
/// slow name lookup. It is less than another run waits for the home's lock.
const DEADLINE: Duration = Duration::from_secs(15);
/// How much of what `sendmail` says is kept.
const COMPLAINT_BYTES: u64 = 4096;

pub fn send(account: &Account, letter: &EmailMessage) -> Result<()> {
    let message = compose(account, letter)?;
    let (server, (done, finished)) = (account.server.clone(), mpsc::channel());
    // A thread that misses the deadline is left behind, and ends with the process.
    let sending = std::thread::Builder::new().spawn(move || {
        done.send(server.map_or_else(|| by_sendmail(&message), |server| by_smtp(&server, &message))).ok();
    });
    let late = |_| Err(format!("no answer within {} s", DEADLINE.as_secs()));
    let sent =
        sending.map_err(|error| error.to_string()).and_then(|_| finished.recv_timeout(DEADLINE).unwrap_or_else(late));
    sent.map_err(|cause| explain(account, cause))
}

fn compose(account: &Account, letter: &EmailMessage) -> Result<Message> {
    let unique = text::md5(format!("{:?} {} {}", std::time::SystemTime::now(), std::process::id(), letter.plain));
    let headers = Message::builder()
        .from(account.from.clone())
        .subject(&letter.subject)
        .message_id(Some(format!("<{unique}@{}>", account.from.email.domain())))
        // Keeps vacation replies, and an agent that reads this mailbox, from answering.
        .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()));
    let addressed = account.to.iter().fold(headers, |headers, to| headers.to(to.clone()));
    let message = addressed.multipart(MultiPart::alternative_plain_html(letter.plain.clone(), letter.html.clone()));
    message.map_err(|error| Error::new(format!("cannot compose the email: {error}")))
}

fn by_smtp(server: &Server, message: &Message) -> Result<(), String> {
    smtp::send(server, message).map_err(|error| match error.kind() {
        // Unix calls a read that timed out "resource temporarily unavailable".
        io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => format!("no answer within {} s", smtp::STEP.as_secs()),
        _ => error.to_string(),
    })
}

fn by_sendmail(message: &Message) -> Result<(), String> {
    let mut command = Command::new(sendmail().ok_or("it is not installed")?);
    command.arg("-i");
    if let Some(from) = message.envelope().from() {
        command.arg("-f").arg(from);
    }
    command.arg("--").args(message.envelope().to()).stdout(Stdio::null()).stderr(Stdio::piped());
    command.stdin(input::finished(&message.formatted()).map_err(|error| error.to_string())?);
    let mut complaint = Vec::new();
    let finished = command.spawn().and_then(|mut child| {
        if let Some(mut stderr) = child.stderr.take() {
            stderr.by_ref().take(COMPLAINT_BYTES).read_to_end(&mut complaint)?;
            io::copy(&mut stderr, &mut io::sink())?;
        }
        child.wait()
    });
    match finished.map_err(|error| error.to_string())? {
        status if status.success() => Ok(()),
        status if complaint.trim_ascii().is_empty() => Err(status.to_string()),
        _ => Err(String::from_utf8_lossy(&complaint).into_owned()),
    }
}

/// The `sendmail` program, which is usually in a folder that cron's `PATH` lacks.
pub fn sendmail() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin", "/usr/lib"].map(PathBuf::from));
    folders.map(|folder| folder.join("sendmail")).find(|program| program.is_file())
}

fn explain(account: &Account, mut cause: String) -> Error {
    // A server may quote what it was sent.
    if let Some(Login { user, password }) = account.server.as_ref().and_then(|server| server.login.as_ref()) {
        let encoded = [format!("\0{user}\0{password}"), password.clone()].map(|it| BASE64_STANDARD_NO_PAD.encode(it));
        cause = encoded.iter().chain([password]).fold(cause, |cause, secret| cause.replace(secret, "****"));
    }
    let says = |marks: &[&str]| marks.iter().any(|mark| cause.contains(mark));
    let hint = if account.server.is_none() {
        "check the local mail system, or name an SMTP server in `email.host`"
    } else if says(&["(530)", "(534)", "(535)"]) {
        "check the user and the password; many providers want an app password"
    } else if says(&["certificate"]) {
        "check the host name; for a private CA, point SSL_CERT_FILE at its certificate"
    } else if says(&["the server said no"]) {
        "check the addresses in `email.to` and `email.from`"
    } else {
        "check the host, the port and the security; `hermes-upkeep test-delivery` tries them"
    };
    let cause = text::excerpt(&cause, 300);
    Error::new(format!("cannot send email by {}: {cause}", account.carrier())).hint(hint)
}
