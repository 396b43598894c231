//! Running our jobs on a schedule: by cron, by systemd, or by Hermes itself.

mod crontab;
pub mod hermes;
mod program;
mod systemd;
mod when;
pub mod wrapper;

use std::path::{Path, PathBuf};

pub use self::crontab::Crontab;
pub use self::systemd::Systemd;
pub use self::when::When;
use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::job::ROUND;

/// In every file that we write for a scheduler. One without it is somebody else's.
const SIGNATURE: &str = "Written by `hermes-upkeep schedule`, which overwrites any edits.";

/// One of our programs, to be run on one home at set times.
pub struct Task {
    pub tool: &'static str,
    pub home: PathBuf,
    /// The program, by its whole path, and its arguments.
    pub command: Vec<String>,
    pub when: When,
}

pub trait Scheduler {
    /// What [`Self::install`] would set up.
    fn show(&self, task: &Task) -> Result<String>;
    /// Tells whether anything had to change.
    fn install(&self, task: &Task) -> Result<bool>;
    /// Tells whether there was anything to remove.
    fn remove(&self, task: &Task) -> Result<bool>;
    /// The command that runs an installed task once, now.
    fn fire(&self, task: &Task) -> String;
    /// What else must be so for it to run.
    fn caveat(&self) -> Option<String> {
        None
    }
}

impl Task {
    /// What it runs, in a sentence.
    pub fn what(&self) -> &'static str {
        if self.tool == ROUND { "the round" } else { self.tool }
    }

    /// Its name within its home.
    fn name(&self) -> String {
        if self.tool == ROUND { ROUND.to_owned() } else { format!("{ROUND}-{}", self.tool) }
    }

    /// Its name among the tasks of all the user's homes.
    fn unique_name(&self) -> String {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if crate::base::sys::default_home().is_some_and(|usual| real(&usual) == real(&self.home)) {
            return self.name();
        }
        format!("{}-{:.6}", self.name(), crate::base::text::md5(real(&self.home).as_os_str().as_encoded_bytes()))
    }

    fn shell_command(&self) -> String {
        self.command.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    }
}

/// A path as a word of a command that a scheduler stores as one line of text.
pub fn word(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    whole.filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        Error::new("cannot be scheduled: the path is not one line of text").at(path).hint("move or rename it")
    })
}

/// The file at `path`, unless it is one that we did not write and so must not replace.
fn our_file(path: &Path) -> Result<Option<String>> {
    match crate::base::read::text(path, crate::base::read::TEXT_LIMIT)? {
        Some(text) if !text.contains(SIGNATURE) => {
            let error = Error::new("was not written by `hermes-upkeep schedule`; nothing was changed");
            Err(error.at(path).hint("move it away, and run the command again"))
        }
        text => Ok(text),
    }
}
