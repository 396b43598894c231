//! Runs a scheduler's own command.

use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::base::error::{Error, Result};
use crate::base::text::excerpt;
use crate::deliver;
use crate::messages::msg;

/// What it printed and how it ended. Only a program that cannot be run is an error.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { deliver::input::finished(input)?.into() };
    let finished = command.stdin(stdin).output();
    finished.map_err(|cause| {
        let name = command.get_program().to_string_lossy();
        match cause.kind() {
            io::ErrorKind::NotFound => {
                Error::new(msg!("schedule-no-command", "there is no `{$name}` command on PATH", name))
                    .hint(msg!("schedule-no-command-hint", "add its folder to PATH, or choose another scheduler"))
            }
            _ => Error::new(msg!(
                "schedule-cannot-run",
                "cannot run `{$name}`: {$cause}",
                name,
                cause = cause.to_string()
            )),
        }
    })
}

/// Runs a command that must succeed.
pub fn check(command: &mut Command, input: &[u8]) -> Result<Output> {
    let output = run(command, input)?;
    if output.status.success() { Ok(output) } else { Err(failure(command, &output)) }
}

pub fn failure(command: &Command, output: &Output) -> Error {
    let words = Path::new(command.get_program()).file_name().into_iter().chain(command.get_args().take(4));
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let said = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes)).join(" ");
    let reason = if said.trim().is_empty() { output.status.to_string() } else { excerpt(&said, 300) };
    Error::new(msg!("schedule-command-failed", "`{$line}` failed: {$reason}", line, reason))
}
