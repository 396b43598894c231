//! Running our jobs on a schedule: by cron, by systemd, or by Hermes itself.

mod crontab;
pub mod destination;
pub mod hermes;
pub mod plugin;
mod program;
pub mod setup;
pub mod skill;
mod systemd;
mod wrapper;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::change::{Audience, Plan, Writer};
use crate::cron::When;
use crate::cron::wrapper::SIGNATURE;
use crate::hermes::Home;
use crate::job::ROUND;
use crate::messages::{Lines, Message, msg};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// A line in your crontab
    Crontab,
    /// A user service and timer
    Systemd,
    /// A no_agent job, delivered to your chat
    Hermes,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Crontab => "crontab",
            Self::Systemd => "systemd",
            Self::Hermes => "hermes",
        }
    }
}

/// One of our programs, to be run on one home at set times.
pub struct Task {
    pub tool: &'static str,
    pub home: PathBuf,
    /// The program, by its whole path, and its arguments.
    pub command: Vec<String>,
    pub when: When,
}

trait Scheduler {
    /// What [`Self::install`] would set up.
    fn show(&self, task: &Task) -> Result<Lines>;
    /// The time for which the task is installed, as it is written; empty where only a part of the task is there.
    fn find(&self, task: &Task) -> Result<Option<String>>;
    /// Tells whether anything had to change.
    fn install(&self, task: &Task) -> Result<bool>;
    /// Tells whether there was anything to remove.
    fn remove(&self, task: &Task) -> Result<bool>;
    /// The command that runs an installed task once, now.
    fn run_now(&self, task: &Task) -> String;
    /// What else must be so for it to run.
    fn caveat(&self) -> Lines {
        Lines::default()
    }
}

impl Task {
    /// What it runs, in a sentence.
    fn what(&self) -> Message {
        if self.tool == ROUND { msg!("schedule-the-round", "the round") } else { Message::text(self.tool) }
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

fn comment(note: Message) -> Message {
    msg!("schedule-comment", "# {$note}", note)
}

fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|cause| {
        Error::new(msg!("schedule-no-own-path", "cannot find this program: {$cause}", cause = cause.to_string()))
    })
}

/// This program by its whole path, with the settings that it must be given.
pub fn own_command(config: Option<&Path>) -> Result<Vec<String>> {
    let mut words = vec![word(&this_program()?)?];
    if let Some(file) = config {
        words.extend(["--config".to_owned(), word(file)?]);
    }
    Ok(words)
}

/// Makes the change that `fill` plans, on the home as it is once any interrupted change is finished. Tells whether
/// there was anything to do.
fn change(
    home: &Home,
    lock_timeout: Duration,
    title: Message,
    fill: impl Fn(&Home, &mut Plan) -> Result<()>,
) -> Result<bool> {
    let writer = Writer::open(&home.root, lock_timeout)?;
    let (plan, ..) = writer.change(&mut home.afresh(), Audience::default(), |home| {
        let mut plan = Plan::new(title.clone());
        fill(home, &mut plan)?;
        Ok((plan, ()))
    })?;
    Ok(!plan.is_empty())
}

/// Finishes a change that was interrupted. That may install something, so it comes before looking for what to remove.
pub fn finish_interrupted(home: &Home, lock_timeout: Duration) -> Result<()> {
    if crate::change::is_interrupted(&home.root) {
        change(home, lock_timeout, Message::default(), |_, _| Ok(()))?;
    }
    Ok(())
}

/// A path as a word of a command that a scheduler stores as one line of text.
fn word(path: &Path) -> Result<String> {
    let whole = std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    whole.filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        Error::new(msg!("schedule-odd-path", "cannot be scheduled: the path is not one line of text"))
            .at(path)
            .hint(msg!("schedule-odd-path-hint", "move or rename it"))
    })
}

/// The file at `path`, unless it is one that we did not write and so must not replace.
fn our_file(path: &Path) -> Result<Option<String>> {
    match crate::base::read::text(path, crate::base::read::TEXT_LIMIT)? {
        Some(text) if !text.contains(SIGNATURE) => {
            let error = Error::new(msg!("schedule-not-our-file", "was not written by `hermes-upkeep schedule`"))
                .nothing_changed();
            Err(error.at(path).hint(msg!("schedule-not-our-file-hint", "move it away, and run the command again")))
        }
        text => Ok(text),
    }
}
