//! Every program but `hermes-upkeep` is this launcher, which runs `hermes-upkeep NAME ARGUMENTS…`.
//!
//! Each program reports, delivers and undoes, so each would otherwise hold its own copy of most of the library.

use std::env::{self, consts::EXE_SUFFIX};
use std::io::{self, Write};
use std::process::{Command, ExitCode};

const NAME: &str = env!("CARGO_BIN_NAME");

pub fn main() -> ExitCode {
    let file_name = format!("hermes-upkeep{EXE_SUFFIX}");
    // The one that was installed with this file has its version. Only a launcher that was copied away needs `PATH`.
    let this_file = env::current_exe().and_then(|path| path.canonicalize());
    let beside = this_file.ok().map(|path| path.with_file_name(&file_name)).filter(|path| path.exists());
    let mut command = Command::new(beside.unwrap_or_else(|| file_name.into()));
    run(command.arg(NAME).args(env::args_os().skip(1))).unwrap_or_else(|cause| {
        let hint = "keep hermes-upkeep in the same folder as this program, or on PATH";
        writeln!(io::stderr(), "{NAME}: cannot run hermes-upkeep: {cause}\n  → {hint}").ok();
        ExitCode::FAILURE
    })
}

/// Becomes the command, so that signals and locks belong to one process.
#[cfg(unix)]
fn run(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn run(command: &mut Command) -> io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
