//! The `hermes` program.

use std::io::{Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::locate::Location;
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::{sys, text};
use crate::messages::{Message, msg};

/// It needs a second or two. We hold locks meanwhile, so one that hangs must be stopped.
const TIMEOUT: Duration = Duration::from_secs(60);

/// On `PATH`, or where Hermes's installer puts it, since a scheduler's `PATH` is often short.
static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let for_user = std::env::home_dir().map(|home| home.join(".local").join("bin"));
    let in_home = sys::default_home().filter(|_| sys::WINDOWS).map(|home| home.join("bin"));
    let names: &[&str] = if sys::WINDOWS { &["hermes.exe", "hermes.cmd"] } else { &["hermes"] };
    let folders = std::env::split_paths(&path).chain(in_home).chain(for_user).filter(|folder| folder.is_absolute());
    folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).find(|program| program.is_file())
});

pub fn is_installed() -> bool {
    PROGRAM.is_some()
}

/// `hermes` for this home. Without `-p`, it would follow `active_profile`.
pub fn command(home: &Location) -> Command {
    let mut command = Command::new(PROGRAM.as_deref().unwrap_or("hermes".as_ref()));
    command.env("HERMES_HOME", home.top()).args(["-p", home.profile_name()]);
    // On Windows, Python would write to a file or a pipe in the local code page.
    command.env("PYTHONIOENCODING", "utf-8");
    command
}

/// Runs it, and gives what it said. Its exit code is no guide to what it did: the caller must read the home.
pub fn run(home: &Location, arguments: &[String]) -> Result<Message> {
    if !is_installed() {
        let error = Error::new(msg!("hermes-missing", "there is no `hermes` command on PATH"));
        return Err(error.hint(msg!("hermes-missing-hint", "add its folder to PATH")));
    }
    // A pipe would fill, or be held open by a program that it starts.
    let mut output = tempfile::tempfile().cannot(Operation::Create, &std::env::temp_dir())?;
    let cannot_run = |cause: std::io::Error| {
        Error::new(msg!("hermes-cannot-run", "cannot run `hermes`: {$cause}", cause = cause.to_string()))
    };
    let ours = sys::owner(&output.metadata().map_err(cannot_run)?);
    if !ours.is_same_user(sys::owner(&home.root.metadata().reading(&home.root)?)) {
        let fault = msg!("hermes-other-user", "belongs to another user, who could not read what `hermes` wrote now");
        return Err(Error::new(fault).at(&home.root).hint(msg!("hermes-other-user-hint", "run as the home's owner")));
    }

    let mut command = command(home);
    command.args(arguments).env("NO_COLOR", "1").stdin(Stdio::null());
    command.stdout(output.try_clone().map_err(cannot_run)?).stderr(output.try_clone().map_err(cannot_run)?);
    let mut child = command.spawn().map_err(cannot_run)?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().map_err(cannot_run)? {
            break status;
        }
        if started.elapsed() > TIMEOUT {
            child.kill().and_then(|()| child.wait()).map_err(cannot_run)?;
            return Ok(msg!("hermes-timeout", "it was stopped after {$seconds} s", seconds = TIMEOUT.as_secs()));
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.take(1 << 16).read_to_end(&mut bytes)).map_err(cannot_run)?;
    let said = String::from_utf8_lossy(&bytes);
    // After a traceback, only the last line gives the cause.
    let cause = if said.contains("Traceback (") { said.trim().lines().next_back().unwrap_or_default() } else { &said };
    Ok(Message::text(if cause.trim().is_empty() { status.to_string() } else { text::excerpt(cause, 300) }))
}
