//! Runs a scheduler's own command.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};
use crate::text::excerpt;

/// What it printed and how it ended. Only a program that cannot be run is an error.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Output> {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let finished = started.and_then(|mut child| {
        // A program that stops reading says why in its output.
        child.stdin.take().map(|mut stdin| stdin.write_all(input));
        child.wait_with_output()
    });
    finished.map_err(|cause| {
        let name = command.get_program().display();
        match cause.kind() {
            io::ErrorKind::NotFound => Error::new(format!("there is no `{name}` command on PATH"))
                .hint("add its folder to PATH, or choose another scheduler"),
            _ => Error::new(format!("cannot run `{name}`: {cause}")),
        }
    })
}

/// Runs a command that must succeed.
pub fn check(command: &mut Command, input: &[u8]) -> Result<Output> {
    let output = run(command, input)?;
    if output.status.success() { Ok(output) } else { Err(failure(command, &output)) }
}

pub fn failure(command: &Command, output: &Output) -> Error {
    let words = std::iter::once(command.get_program()).chain(command.get_args().take(4));
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let said = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes)).join(" ");
    let reason = if said.trim().is_empty() { output.status.to_string() } else { excerpt(&said, 300) };
    Error::new(format!("`{line}` failed: {reason}"))
}
