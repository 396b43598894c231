//! Starts `server.py`, and reads what it received.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{Home, Output, bin_dir, hermes_venv, run, venv};

pub const PASSWORD: &str = "correct horse";

pub struct Server {
    process: Child,
    folder: tempfile::TempDir,
    has_own_network: bool,
    pub port: u16,
}

impl Server {
    /// `kind` is `plain`, `starttls`, `tls`, `closed`, `mute`, `trickle`, `http`, `https`,
    /// `login` (plain, with only that way to log in) or a key of `ENDLESS`.
    pub fn start(kind: &str) -> Self {
        Self::launch(Command::new(venv().join("bin/python")), kind)
    }

    /// For Hermes: where that can be had, in a network with nothing else in it.
    pub fn offline(home: &Home, kind: &str) -> Self {
        Self::launch(home.offline(venv().join("bin/python")), kind)
    }

    fn launch(mut python: Command, kind: &str) -> Self {
        let (folder, has_own_network) = (tempfile::tempdir().unwrap(), python.get_program() == "unshare");
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/delivery/server.py")).arg(kind).arg(folder.path());
        python.args(has_own_network.then_some("--own-network"));
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let mut process = python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let port = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let port = port.unwrap_or_else(|| panic!("{:?}", fs::read_to_string(folder.path().join("log"))));
        Self { port: port.unwrap().parse().unwrap(), process, folder, has_own_network }
    }

    /// Runs a command that can reach this server, trusts it, and finds Hermes on its PATH.
    pub fn run(&self, home: &Home, line: &str) -> Output {
        let enter = if self.has_own_network { format!("nsenter -n -t {}", self.process.id()) } else { String::new() };
        let mut command = home.command(&format!("{enter} {line}"));
        command.env("PATH", format!("{}:/usr/bin:/bin:{}", bin_dir().display(), hermes_venv().join("bin").display()));
        run(command.env("SSL_CERT_FILE", self.folder.path().join("ca.pem")))
    }

    /// The lines of `.env` that make this Hermes's mail server.
    pub fn dotenv(&self) -> String {
        format!(
            "EMAIL_ADDRESS=bot@example.com\nEMAIL_PASSWORD='{PASSWORD}'\nEMAIL_SMTP_HOST=127.0.0.1\n\
             EMAIL_SMTP_PORT={}\nEMAIL_IMAP_HOST=127.0.0.1\nEMAIL_HOME_ADDRESS=me@example.com\n",
            self.port
        )
    }

    pub fn refuse(&self, refuse: bool) {
        let flag = self.folder.path().join("refuse");
        if refuse { fs::write(flag, "") } else { fs::remove_file(flag) }.unwrap();
    }

    /// What has arrived since it was last asked.
    pub fn take(&self) -> Vec<Value> {
        let path = self.folder.path().join("received");
        let received = fs::read_to_string(&path).unwrap_or_default();
        fs::write(path, "").unwrap();
        received.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn take_one(&self) -> Value {
        let [only] = self.take().try_into().expect("exactly one message");
        only
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

pub fn plain(message: &Value) -> &str {
    message["parts"]["text/plain"].as_str().unwrap()
}
