//! What a job or a command is given, and what it gives back. Neither prints nor writes.

mod command;
pub mod silence;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::command::{Answer, Context, Exit, Proposal, UndoJson, WayBack, by_prefix};
use crate::base::error::{Error, Result};
use crate::base::time::Time;
use crate::change::Plan;
use crate::finding::{Finding, Rule};
use crate::hermes::Home;
use crate::messages::Message;
use crate::settings::Settings;
use crate::store::clock::ClockCheck;
use crate::store::database::Update;

/// The `tool` of a report from `hermes-upkeep run`.
pub const ROUND: &str = "hermes-upkeep";

#[derive(Debug)]
pub struct Job {
    pub name: &'static str,
    /// In the order in which a report shows them.
    pub rules: &'static [&'static Rule],
    /// Whether its plan may be other than empty.
    pub writes: bool,
    /// Whether it needs more of each `SKILL.md` than the frontmatter.
    pub reads_bodies: bool,
    /// An error means that it could not do its work at all.
    pub decide: fn(&JobContext<'_>) -> Result<Outcome>,
}

/// All that a job may look at.
#[derive(Clone, Copy)]
pub struct JobContext<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub now: Time,
    /// Whether `now` can be trusted.
    pub clock: ClockCheck,
    /// The names of all our jobs.
    pub job_names: &'a [&'static str],
    /// Nobody is watching.
    pub scheduled: bool,
    /// The report is a briefing, which shows a notice only once its day [is near](crate::finding::is_near).
    pub is_briefing: bool,
    /// For wording only ("would archive"): a dry run decides exactly as a real one.
    pub dry_run: bool,
    /// What the job remembered with the last report that was delivered.
    pub memo: &'a Value,
}

impl<'a> JobContext<'a> {
    pub fn context(&self) -> Context<'a> {
        Context { home: self.home, settings: self.settings, now: self.now }
    }

    pub fn recall<T: DeserializeOwned + Default>(&self) -> T {
        T::deserialize(self.memo).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Outcome {
    /// Everything that is open, new or not, worst first within each rule.
    pub findings: Vec<Finding>,
    pub metrics: Map<String, Value>,
    /// For the line of figures at the top of a briefing: `MEMORY 67%`.
    pub figures: Vec<Message>,
    pub plan: Plan,
    /// What to add to the history, unless this is a dry run.
    pub history: Option<Update>,
    /// What to remember once the report is delivered; `None` keeps what was remembered.
    pub memo: Option<Value>,
    /// Rules that could not be checked, so that what was reported under them is not forgotten.
    pub unchecked: Vec<&'static Rule>,
    /// Files that the job went on without. What was reported about them is not forgotten either.
    pub unreadable: Vec<Error>,
    /// Parts of its work that the job could not do. They are always printed, and the exit code is 1.
    pub failures: Vec<Error>,
}

impl Outcome {
    pub fn metric(&mut self, name: &str, value: impl Serialize) {
        self.metrics.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
    }

    pub fn remember(&mut self, memo: &impl Serialize) {
        self.memo = serde_json::to_value(memo).ok();
    }

    /// What was read, or else `None`, with the file reported and the `rules` that need it unchecked.
    pub fn readable<T>(&mut self, read: Result<T>, rules: &[&'static Rule]) -> Option<T> {
        read.map_err(|error| {
            self.unreadable.push(error);
            self.unchecked.extend(rules);
        })
        .ok()
    }
}
