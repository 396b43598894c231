//! The programs: their arguments, and the two ways that they run. [`runner`] takes jobs from
//! arguments to a delivered report; [`manual`] runs what a person asks for by name.

mod dispatch;
pub mod flags;
pub mod manual;
pub mod programs;
pub mod runner;
mod shift;

use std::io;

use crate::command::Exit;
use crate::deliver::console;
use crate::error::Error;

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
