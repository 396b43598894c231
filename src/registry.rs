//! The one list of jobs, and through them of rules.

use crate::base::text;
use crate::finding::{COMMON_RULES, Rule};
use crate::job::Job;
use crate::{cost, cron, disk, history, ledger, memory, skills, stray};

/// In the order of the round: the home is backed up before anything else can go wrong, and skills
/// are archived before they are measured or quoted.
pub static JOBS: &[&Job] = &[
    &memory::backup::JOB,
    &history::JOB,
    &skills::curator::JOB,
    &ledger::prune::JOB,
    &cron::audit::JOB,
    &memory::audit::JOB,
    &stray::JOB,
    &skills::index_size::JOB,
    &skills::lint::JOB,
    &cost::JOB,
    &disk::JOB,
];

/// The rules that the round raises itself.
pub static ROUND_RULES: &[&Rule] = &[&cron::unchecked_profiles::RULE];

pub fn job_names() -> Vec<&'static str> {
    JOBS.iter().map(|job| job.name).collect()
}

/// The name of the job that raises `rule`; `None` for a rule that is no one job's.
pub fn job_raising(rule: &Rule) -> Option<&'static str> {
    JOBS.iter().find(|job| job.rules.contains(&rule)).map(|job| job.name)
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let of_jobs = JOBS.iter().flat_map(|job| job.rules);
    COMMON_RULES.iter().chain(ROUND_RULES).chain(of_jobs).chain(skills::commands::verify::RULES).copied()
}

pub fn rule_ids() -> Vec<&'static str> {
    rules().map(|rule| rule.id).collect()
}

/// For a flag that names a job. Like the rest of clap's usage errors, the error is in English.
pub fn job(name: &str) -> Result<&'static Job, String> {
    let found = JOBS.iter().copied().find(|job| job.name == name);
    found.ok_or_else(|| unknown("job", name, &job_names(), &format!("the jobs are {}", job_names().join(", "))))
}

/// Likewise for a rule.
pub fn rule(id: &str) -> Result<&'static Rule, String> {
    let found = rules().find(|rule| rule.id == id);
    found.ok_or_else(|| unknown("rule", id, &rule_ids(), "`hermes-upkeep rules` lists them"))
}

fn unknown(kind: &str, name: &str, known: &[&str], otherwise: &str) -> String {
    let advice = match text::nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean {near}?"),
        None => otherwise.to_owned(),
    };
    format!("names no {kind}: {} ({advice})", text::label(name, 80))
}
