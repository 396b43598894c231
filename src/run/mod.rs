//! The ways in which a program runs. [`jobs`] takes jobs from their settings to a delivered report;
//! [`by_hand`] runs what a person asks for by name; [`answers`] are those commands that answer a briefing.

pub mod answers;
mod brief;
pub mod by_hand;
mod delivery;
pub mod flags;
mod home_run;
pub mod jobs;
pub mod own_chat;
mod pending;
pub mod reply;

use std::io;

use self::flags::Common;
use crate::base::error::{Error, Result, system_cause};
use crate::deliver::console;
use crate::hermes::Home;
use crate::job::Exit;
use crate::messages::msg;
use crate::registry;
use crate::settings::{Known, Settings};

/// A home's settings, with the rules and jobs that they name checked. From here on the console speaks its language.
pub fn read_settings(home: &mut Home, common: &Common) -> Result<Settings> {
    let file = common.config.as_deref();
    let settings = Settings::read(home, file, Known { rules: &registry::rule_ids(), jobs: &registry::job_names() });
    let language = common.lang.unwrap_or_else(|| match &settings {
        Ok(settings) => settings.language,
        Err(_) => Settings::language_only(home, file),
    });
    console::set_language(language);
    Ok(Settings { language, ..settings? })
}

/// Likewise, for work outside any home.
pub fn read_settings_without_home(common: &Common) -> Result<Settings> {
    let known = Known { rules: &registry::rule_ids(), jobs: &registry::job_names() };
    let settings = Settings::without_home(common.config.as_deref(), known)?;
    let language = common.lang.unwrap_or(settings.language);
    console::set_language(language);
    Ok(Settings { language, ..settings })
}

fn cannot_print(error: &io::Error) -> Error {
    Error::new(msg!("cannot-print", "cannot print: {$cause}", cause = system_cause(error)))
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
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Self::failure(tool, &cannot_print(&error)),
            _ => Self::Done,
        }
    }
}
