//! One message over SMTP. lettre spells the commands and parses the replies, but its own connection reads a line of
//! any length into memory, so the connection is ours.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use lettre::Message;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::commands::{Auth, Data, Ehlo, Mail, Quit, Rcpt, Starttls};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter, ServerInfo};
use lettre::transport::smtp::response::Response;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::account::{Login, Server};
use crate::messages::{self, msg};
use crate::settings::Security;

/// For one connection or reply, so that a dead IPv6 route leaves time to try IPv4.
const STEP: Duration = Duration::from_secs(10);
/// For one reply, with all its lines.
const REPLY_BYTES: u64 = 64 << 10;

pub enum Failure {
    /// The server answered a command with an error.
    Refused {
        code: u16,
        words: String,
    },
    NoAnswer(Duration),
    /// Anything else. What a library or the system said is a `Message::text`.
    Other(messages::Message),
}

type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn quoting(cause: impl Display) -> Self {
        Self::Other(messages::Message::text(cause.to_string()))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            // Unix calls a read that timed out "resource temporarily unavailable".
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Self::NoAnswer(STEP),
            _ => Self::quoting(error),
        }
    }
}

pub fn send(server: &Server, message: &Message) -> Result<()> {
    let socket = connect(server)?;
    match server.security {
        Security::Tls => {
            let mut session = Session(BufReader::new(encrypt(socket, &server.host)?));
            session.reply()?;
            session.deliver(server, message)
        }
        Security::Starttls => {
            let mut plain = Session(BufReader::new(socket));
            plain.reply()?;
            if !plain.hello()?.supports_feature(Extension::StartTls) {
                return Err(Failure::Other(msg!("smtp-no-starttls", "the server does not offer STARTTLS")));
            }
            plain.command(Starttls)?;
            // Whatever else came unencrypted is dropped with the buffer.
            Session(BufReader::new(encrypt(plain.0.into_inner(), &server.host)?)).deliver(server, message)
        }
        Security::Plain | Security::Sendmail => {
            let mut session = Session(BufReader::new(socket));
            session.reply()?;
            session.deliver(server, message)
        }
    }
}

fn connect(server: &Server) -> Result<TcpStream> {
    let mut failure = Failure::Other(msg!("smtp-no-address", "the host has no address"));
    for address in (server.host.as_str(), server.port).to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, STEP) {
            Ok(socket) => {
                socket.set_read_timeout(Some(STEP))?;
                socket.set_write_timeout(Some(STEP))?;
                return Ok(socket);
            }
            Err(error) => failure = error.into(),
        }
    }
    Err(failure)
}

/// The certificate is checked against the system's roots, or those in `SSL_CERT_FILE`.
fn encrypt(socket: TcpStream, host: &str) -> Result<StreamOwned<ClientConnection, TcpStream>> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let versions = ClientConfig::builder_with_provider(super::cryptography()).with_safe_default_protocol_versions();
    let config = versions.map_err(Failure::quoting)?.with_root_certificates(roots).with_no_client_auth();
    let name = host.to_owned().try_into().map_err(Failure::quoting)?;
    Ok(StreamOwned::new(ClientConnection::new(Arc::new(config), name).map_err(Failure::quoting)?, socket))
}

struct Session<S>(BufReader<S>);

impl<S: Read + Write> Session<S> {
    fn deliver(&mut self, server: &Server, message: &Message) -> Result<()> {
        let offer = self.hello()?;
        if let Some(login) = &server.login {
            self.log_in(&offer, login)?;
        }
        let (envelope, text) = (message.envelope(), message.formatted());
        let mut options = Vec::new();
        if envelope.to().iter().chain(envelope.from()).any(|address| !address.to_string().is_ascii()) {
            if !offer.supports_feature(Extension::SmtpUtfEight) {
                return Err(Failure::Other(msg!("smtp-ascii-only", "the server takes only ASCII in addresses")));
            }
            options.push(MailParameter::SmtpUtfEight);
        }
        if !text.is_ascii() {
            options.push(MailParameter::Body(MailBodyParameter::EightBitMime));
        }
        self.command(Mail::new(envelope.from().cloned(), options))?;
        for to in envelope.to() {
            self.command(Rcpt::new(to.clone(), Vec::new()))?;
        }
        self.command(Data)?;
        self.exchange(&as_data(&text))?;
        // The message has been accepted, so there is no need to wait for an answer.
        self.write(Quit.to_string().as_bytes()).ok();
        Ok(())
    }

    fn hello(&mut self) -> Result<ServerInfo> {
        ServerInfo::from_response(&self.command(Ehlo::new(ClientId::default()))?).map_err(Failure::quoting)
    }

    fn log_in(&mut self, offer: &ServerInfo, Login { user, password }: &Login) -> Result<()> {
        let mechanism = offer.get_auth_mechanism(DEFAULT_MECHANISMS);
        let mechanism =
            mechanism.ok_or_else(|| Failure::Other(msg!("smtp-no-login", "the server offers no login by password")))?;
        let credentials = Credentials::new(user.clone(), password.clone());
        let mut answer = Auth::new(mechanism, credentials.clone(), None);
        for _ in 0..10 {
            let reply = self.command(answer.map_err(Failure::quoting)?)?;
            if !reply.has_code(334) {
                return Ok(());
            }
            answer = Auth::new_from_response(mechanism, credentials.clone(), &reply);
        }
        Err(Failure::Other(msg!("smtp-endless-login", "the server does not finish the login")))
    }

    fn command(&mut self, command: impl Display) -> Result<Response> {
        self.exchange(command.to_string().as_bytes())
    }

    fn exchange(&mut self, bytes: &[u8]) -> Result<Response> {
        self.write(bytes)?;
        self.reply()
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.get_mut().write_all(bytes)?;
        Ok(self.0.get_mut().flush()?)
    }

    /// A refusal is an error.
    fn reply(&mut self) -> Result<Response> {
        let (mut limited, mut bytes) = (self.0.by_ref().take(REPLY_BYTES), Vec::new());
        loop {
            let start = bytes.len();
            if limited.read_until(b'\n', &mut bytes)? == 0 || !bytes.ends_with(b"\n") {
                return Err(Failure::Other(match limited.limit() {
                    0 => msg!(
                        "smtp-reply-too-long",
                        "the server's reply is too long (over {$kib} KiB)",
                        kib = REPLY_BYTES >> 10
                    ),
                    _ => msg!("smtp-closed", "the server closed the connection"),
                }));
            }
            // Every line but the last has a hyphen after its code.
            if bytes.get(start + 3) != Some(&b'-') {
                break;
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        let reply: Response = text
            .parse()
            .map_err(|_| Failure::Other(msg!("smtp-not-smtp", "the reply is not SMTP: {$text}", text = &*text)))?;
        if reply.is_positive() {
            return Ok(reply);
        }
        let words = reply.message().collect::<Vec<_>>().join(" ");
        Err(Failure::Refused { code: reply.code().into(), words })
    }
}

/// A line with only a dot ends the message, so a line that starts with a dot gets another.
fn as_data(message: &[u8]) -> Vec<u8> {
    let mut data = Vec::new();
    for line in message.split_inclusive(|&byte| byte == b'\n') {
        data.extend(line.starts_with(b".").then_some(b'.'));
        data.extend(line);
    }
    if !data.ends_with(b"\r\n") {
        data.extend(b"\r\n");
    }
    data.extend(b".\r\n");
    data
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_of_a_message_can_end_it() {
        assert_eq!(as_data(b".a\r\n.\r\nb."), b"..a\r\n..\r\nb.\r\n.\r\n");
    }
}
