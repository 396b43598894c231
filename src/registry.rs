//! The one list of jobs, and through them of rules.

use crate::base::text;
use crate::finding::{COMMON_RULES, Rule};
use crate::job::Job;
use crate::{cron, ledger, memory, skills};

/// In the order of the round: memory is backed up before anything else can go wrong, and skills
/// are archived before they are measured or quoted.
pub static ALL: [&Job; 7] = [
    &memory::backup::JOB,
    &skills::curator::JOB,
    &ledger::prune::JOB,
    &cron::audit::JOB,
    &memory::audit::JOB,
    &skills::index_size::JOB,
    &skills::lint::JOB,
];

pub fn job(name: &str) -> Result<&'static Job, String> {
    let found = ALL.into_iter().find(|job| job.name == name);
    found.ok_or_else(|| {
        unknown("job", name, ALL.iter().map(|job| job.name), &format!("the jobs are {}", ALL.map(Job::name).join(", ")))
    })
}

pub fn job_names() -> Vec<&'static str> {
    ALL.map(Job::name).into()
}

/// `None` for a rule that any job may raise.
pub fn job_raising(rule: &Rule) -> Option<&'static Job> {
    ALL.into_iter().find(|job| job.rules.iter().any(|own| own.id == rule.id))
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    COMMON_RULES.iter().chain(ALL.iter().flat_map(|job| job.rules)).chain(skills::commands::verify::RULES).copied()
}

pub fn rule_ids() -> Vec<&'static str> {
    rules().map(|rule| rule.id).collect()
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
