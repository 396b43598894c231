//! The jobs. Each takes a home and a time, and gives findings and a plan. None prints or writes.

pub mod cron_audit;
pub mod curator_run;
pub mod index_size;
pub mod ledger_prune;
pub mod memory_audit;
pub mod memory_backup;
pub mod skill_lint;
mod standing;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::change::{NewFolder, Plan};
use crate::clock::ClockCheck;
use crate::command::Scene;
use crate::error::{Error, Result};
use crate::hermes::Home;
use crate::report::{COMMON_RULES, Finding, Rule};
use crate::settings::Settings;
use crate::text;
use crate::time::Time;

/// In the order of the round: memory is backed up before anything else can go wrong, and skills
/// are archived before they are measured or quoted.
pub static ALL: [&Job; 7] = [
    &memory_backup::JOB,
    &curator_run::JOB,
    &ledger_prune::JOB,
    &cron_audit::JOB,
    &memory_audit::JOB,
    &index_size::JOB,
    &skill_lint::JOB,
];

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
    pub decide: fn(&Context<'_>) -> Result<Outcome>,
}

impl Job {
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = ALL.into_iter().find(|job| job.name == name);
        found.ok_or_else(|| {
            unknown(
                "job",
                name,
                ALL.iter().map(|job| job.name),
                &format!("the jobs are {}", ALL.map(Self::name).join(", ")),
            )
        })
    }

    /// `None` for a rule that any job may raise.
    pub fn raising(rule: &Rule) -> Option<&'static Self> {
        ALL.into_iter().find(|job| job.rules.iter().any(|own| own.id == rule.id))
    }
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    COMMON_RULES.iter().chain(ALL.iter().flat_map(|job| job.rules)).chain(crate::ctl::verify::RULES).copied()
}

pub fn rule(id: &str) -> Result<&'static Rule, String> {
    rules()
        .find(|rule| rule.id == id)
        .ok_or_else(|| unknown("rule", id, rules().map(|rule| rule.id), "`hermes-upkeep rules` lists them"))
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    let advice =
        text::nearest(name, known).map_or_else(|| otherwise.to_owned(), |near| format!("did you mean {near}?"));
    format!("names no {kind}: {} ({advice})", text::excerpt(name, 80))
}

/// All that a job may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub now: Time,
    /// Whether `now` can be trusted.
    pub clock: ClockCheck,
    /// Nobody is watching.
    pub scheduled: bool,
    /// For wording only ("would archive"): a dry run decides exactly as a real one.
    pub dry_run: bool,
    /// What the job remembered with the last report that was delivered.
    pub memo: &'a Value,
}

impl<'a> Context<'a> {
    pub fn scene(&self) -> Scene<'a> {
        Scene { home: self.home, settings: self.settings, now: self.now }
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
    pub plan: Plan,
    /// The part of the plan to carry out even while an interrupted change cannot be settled.
    pub urgent: Option<Vec<NewFolder>>,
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
    pub fn metric(&mut self, name: &str, value: impl Into<Value>) {
        self.metrics.insert(name.to_owned(), value.into());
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
