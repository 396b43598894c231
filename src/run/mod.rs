//! The two ways in which a program runs. [`jobs`] takes jobs from their settings to a delivered report;
//! [`by_hand`] runs what a person asks for by name.

pub mod by_hand;
mod delivery;
pub mod flags;
mod home_run;
pub mod jobs;

use std::io;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::deliver::console;
use crate::hermes::Home;
use crate::job::Exit;
use crate::registry;
use crate::settings::{Known, Settings};

/// A home's settings, with the rules and jobs that they name checked. `file` is `--config`.
pub fn read_settings(home: &mut Home, file: Option<&Path>) -> Result<Settings> {
    Settings::read(home, file, Known { rules: &registry::rule_ids(), jobs: &registry::job_names() })
}

/// Likewise, for work outside any home.
pub fn read_settings_without_home(file: Option<&Path>) -> Result<Settings> {
    Settings::without_home(file, Known { rules: &registry::rule_ids(), jobs: &registry::job_names() })
}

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
