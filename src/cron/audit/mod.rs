//! `cron-audit`: jobs and approvals that nobody hears from. It only reads.

mod rules;

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::wrapper::{self, Wrapped};
use crate::base::error::Result;
use crate::base::text::{self, quote};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Rule};
use crate::hermes::channels::Channels;
use crate::hermes::cron;
use crate::job::{Job, JobContext, Outcome};
use crate::messages::{Message, count};

pub static JOB: Job = Job { name: "cron-audit", rules: &rules::RULES, writes: false, reads_bodies: false, decide };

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

/// What every rule is given, and where it raises its findings.
struct Audit<'a> {
    cx: JobContext<'a>,
    /// Every record in `jobs.json`, valid or not. Empty if the file cannot be read.
    jobs: &'a [cron::Job],
    channels: Channels,
    before: Memo,
    after: Memo,
    /// The rule's id and the subject of each open finding so far.
    raised: HashSet<(&'static str, String)>,
    outcome: Outcome,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let jobs = outcome.readable(cx.home.cron_jobs(), JOB.rules);
    let mut audit = Audit {
        cx: *cx,
        jobs: jobs.unwrap_or_default(),
        channels: Channels::of(cx.home),
        before: cx.recall(),
        after: Memo::default(),
        raised: HashSet::new(),
        outcome,
    };
    for check in rules::CHECKS {
        (check.run)(&mut audit);
    }
    if let Some(jobs) = jobs {
        let active = audit.active_jobs().len();
        audit.outcome.metric("jobs", jobs.len());
        audit.outcome.metric("active", active);
        audit.outcome.remember(&audit.after);
    }
    Ok(audit.outcome)
}

impl<'a> Audit<'a> {
    fn active_jobs(&self) -> Vec<&'a cron::Job> {
        self.jobs.iter().filter(|job| job.0.is_object() && job.is_active()).collect()
    }

    fn raise(&mut self, finding: Finding) {
        self.raised.insert((finding.rule.id, finding.subject.clone()));
        self.outcome.findings.push(finding);
    }

    /// Whether a rule that was checked earlier has found fault with this job.
    fn has_raised(&self, rule: &Rule, job: &cron::Job) -> bool {
        self.raised.contains(&(rule.id, subject(job).to_owned()))
    }

    /// For a fault that comes and goes: raises it if it is open, and keeps it in mind for a while if not.
    fn watch(&mut self, finding: Finding, is_open: bool) {
        if is_open {
            self.after.last_seen.insert(finding.key.clone(), self.cx.now);
            self.raise(finding);
        } else if let Some(&seen) = self.before.last_seen.get(&finding.key)
            && self.cx.now - seen < time::days(CALM_DAYS)
        {
            self.after.last_seen.insert(finding.key.clone(), seen);
            self.outcome.findings.push(finding.dormant());
        }
    }

    /// `hermes cron VERB ID`, with `more` already quoted.
    fn hermes(&self, verb: &str, job: &cron::Job, more: &str) -> String {
        self.cx.home.hermes_command(format!("cron {verb} {} {more}", quote(subject(job))).trim_end())
    }

    /// The program of ours that a job runs, if it runs one.
    fn our_program(&self, job: &cron::Job) -> Option<Wrapped> {
        wrapper::run_by(job, self.cx.home, self.cx.job_names)
    }

    /// A length of time up to now, in the largest unit that says something.
    fn since(&self, then: Time) -> Message {
        match self.cx.now - then {
            span if span.num_days() >= 2 => count::days(span.num_days()),
            span => count::hours(span.num_hours()),
        }
    }
}

fn subject(job: &cron::Job) -> &str {
    job.text("id").unwrap_or(job.label())
}

/// A job's name, short enough for a message.
fn name(job: &cron::Job) -> String {
    text::excerpt(job.label(), 40)
}

/// A finding about a job. Its subject is the job's id, so the message gives its name.
fn about(rule: &'static Rule, job: &cron::Job, message: Message) -> Finding {
    let id = subject(job);
    Finding::new(rule, id, message).path(cron::FILE).name(job.label()).cause(format!("cron job {id}"), None)
}
