//! `cron-audit`: jobs and approvals that nobody hears from. It only reads.

mod approvals;
mod copied;
mod delivery;
mod needs;
mod records;
mod timing;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text::{self, quote};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Rule};
use crate::hermes::channels::Channels;
use crate::hermes::cron;
use crate::job::{Job, JobContext, Outcome};

pub static JOB: Job = Job {
    name: "cron-audit",
    rules: &[
        &timing::TICKER_DEAD,
        &records::VANISHED,
        &records::INVALID,
        &needs::SCRIPT_MISSING,
        &needs::SCRIPT_UNRUNNABLE,
        &delivery::FAILING,
        &delivery::DELIVERY_FAILED,
        &delivery::UNDELIVERED,
        &needs::SKILL_MISSING,
        &timing::OVERDUE,
        &timing::UPKEEP_OVERDUE,
        &copied::OTHER_HOME,
        &approvals::WAITING,
    ],
    writes: false,
    reads_bodies: false,
    decide,
};

/// How long a fault that comes and goes must stay away for its return to be news. A weekly job that
/// fails every other week is seen failing again within it.
const CALM_DAYS: u64 = 21;

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// The names, by id, of the jobs that only a person or an accident removes.
    endless: BTreeMap<String, String>,
    /// When each fault that comes and goes was last seen, by its finding's key.
    last_seen: BTreeMap<String, Time>,
}

struct Audit<'a> {
    cx: JobContext<'a>,
    channels: Channels,
    before: Memo,
    after: Memo,
    outcome: Outcome,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (channels, outcome) = (Channels::of(cx.home), Outcome::default());
    let mut audit = Audit { cx: *cx, channels, before: cx.recall(), after: Memo::default(), outcome };
    approvals::check(&mut audit);
    let Some(jobs) = audit.outcome.readable(cx.home.cron_jobs(), JOB.rules) else {
        timing::check_ours(&mut audit, &[]);
        return Ok(audit.outcome);
    };
    let active: Vec<_> = jobs.iter().filter(|job| job.0.is_object() && job.is_active()).collect();
    records::check(&mut audit, jobs);
    timing::check(&mut audit, &active);
    timing::check_ours(&mut audit, jobs);
    for job in &active {
        let script_is_sound = needs::check_script(&mut audit, job);
        needs::check_skills(&mut audit, job);
        copied::check(&mut audit, job);
        delivery::check(&mut audit, job, script_is_sound);
    }
    audit.outcome.metric("jobs", jobs.len());
    audit.outcome.metric("active", active.len());
    audit.outcome.remember(&audit.after);
    Ok(audit.outcome)
}

impl Audit<'_> {
    fn raise(&mut self, finding: Finding) {
        self.outcome.findings.push(finding);
    }

    /// Raises a fault that comes and goes if it is open, and keeps it in mind for a while if not.
    fn watch(&mut self, finding: Finding, is_open: bool) {
        let lately =
            self.before.last_seen.get(&finding.key).filter(|seen| self.cx.now - **seen < time::days(CALM_DAYS));
        if let Some(seen) = is_open.then_some(self.cx.now).or(lately.copied()) {
            self.after.last_seen.insert(finding.key.clone(), seen);
            self.raise(if is_open { finding } else { finding.dormant() });
        }
    }

    /// `hermes cron VERB ID`, with `more` already quoted.
    fn hermes(&self, verb: &str, job: &cron::Job, more: &str) -> String {
        self.cx.home.hermes_command(format!("cron {verb} {} {more}", quote(subject(job))).trim_end())
    }

    /// A length of time up to now, in the largest unit that says something.
    fn since(&self, then: Time) -> String {
        match self.cx.now - then {
            span if span.num_days() >= 2 => text::count(span.num_days(), "day"),
            span => text::count(span.num_hours(), "hour"),
        }
    }
}

fn subject(job: &cron::Job) -> &str {
    job.text("id").unwrap_or(job.label())
}

/// A finding about a job. `predicate` follows the job's name, by which people know it.
fn about(rule: &'static Rule, job: &cron::Job, predicate: &str) -> Finding {
    let message = format!("\"{}\" {predicate}", text::excerpt(job.label(), 40));
    Finding::new(rule, subject(job), message).path(cron::FILE).name(job.label())
}
