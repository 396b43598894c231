//! The flags that the programs share, and the two settings that come from the environment.

use std::path::PathBuf;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::hermes::locate::{self, Location};
use crate::messages::{Language, Message, msg};
use crate::settings::Route;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One document for each home, on one line
    Json,
}

// On every program. (A doc comment here would replace each program's own description.)
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The Hermes home [default: $HERMES_HOME, else the active profile of ~/.hermes]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// A profile of that home; `default` is the home itself
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,
    /// The home and each of its profiles in turn
    #[arg(long, global = true, conflicts_with = "profile")]
    pub all_profiles: bool,
    /// Our settings [default: <home>/upkeep/config.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Say what a real run would do; write and send nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// The form of the output
    #[arg(long, global = true, value_enum, default_value_t, hide_possible_values = true, value_name = "text|json")]
    pub format: Format,
    /// The language of the output [default: the `language` setting, else Hermes's; English for JSON]
    #[arg(long, global = true, value_enum, hide_possible_values = true, value_name = "en|zh")]
    pub lang: Option<Language>,
}

impl Common {
    /// Scripts read JSON, so a setting does not change its language.
    pub fn json_language(&self) -> Language {
        self.lang.unwrap_or_default()
    }

    pub fn locations(&self) -> Result<Vec<Location>> {
        match self.all_profiles {
            true => locate::all(self.home.as_deref()),
            false => Ok(vec![self.location()?]),
        }
    }

    /// The home that is meant without `--all-profiles`.
    pub fn location(&self) -> Result<Location> {
        locate::one(self.home.as_deref(), self.profile.as_deref())
    }
}

// On every job, and on the round.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Report options")]
pub struct Reporting {
    /// A dry run that shows everything open, new or not
    #[arg(long)]
    pub all: bool,
    /// Like --all, and exit 3 if a warning or an error is open
    #[arg(long)]
    pub check: bool,
    /// Where the report goes [default: stdout]
    #[arg(long, value_enum, value_name = "ROUTE")]
    pub deliver: Option<Route>,
    /// Nobody is watching: remember what was reported apart from runs by hand, and archive only after six days' notice
    #[arg(long)]
    pub scheduled: bool,
}

impl Reporting {
    pub fn shows_all(&self) -> bool {
        self.all || self.check
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub now: Time,
    /// How long to wait for a lock.
    pub lock_timeout: Duration,
}

impl Clock {
    pub fn read() -> Result<Self> {
        let not_a_time = msg!("bad-upkeep-now", "UPKEEP_NOW should be a time such as 2026-05-01T09:00:00Z");
        let not_seconds = msg!("bad-upkeep-lock-wait", "UPKEEP_LOCK_WAIT should be a number of seconds");
        let now = variable("UPKEEP_NOW", time::parse, not_a_time)?;
        let wait = variable("UPKEEP_LOCK_WAIT", |text| text.parse().ok(), not_seconds)?;
        Ok(Self { now: now.unwrap_or_else(chrono::Utc::now), lock_timeout: Duration::from_secs(wait.unwrap_or(20)) })
    }
}

fn variable<T>(name: &str, parse: fn(&str) -> Option<T>, fault: Message) -> Result<Option<T>> {
    let Some(value) = std::env::var(name).ok().filter(|value| !value.is_empty()) else { return Ok(None) };
    parse(&value).map(Some).ok_or_else(|| Error::new(fault).hint(msg!("hint-bad-variable", "correct it, or unset it")))
}
