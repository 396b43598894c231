//! The two ways in which a program runs. [`jobs`] takes jobs from their settings to a delivered report;
//! [`by_hand`] runs what a person asks for by name.

pub mod by_hand;
mod delivery;
pub mod flags;
mod home_run;
pub mod jobs;

use std::io;

use crate::base::error::Error;
use crate::deliver::console;
use crate::job::Exit;

impl From<Exit> for std::process::ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Failed => 1,
            Exit::Open => 3,
        })
    }
}

impl Exit {
    /// Prints the error.
    pub fn failure(tool: &str, error: &Error) -> Self {
        console::error(tool, error);
        Self::Failed
    }

    /// After printing a result. A reader who has closed the pipe wants no more, and no complaint.
    pub fn printed(tool: &str, result: io::Result<()>) -> Self {
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Self::failure(tool, &Error::new(format!("cannot print: {error}")))
            }
            _ => Self::Done,
        }
    }
}
