//! `cron-audit`: jobs and approvals that nobody hears from. It only reads.

mod rules;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::runs::{self, Run};
use super::wrapper::{self, Wrapped};
use crate::base::error::Result;
use crate::base::text::{self, quote};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Fix, FixKind, Rule};
use crate::hermes::Home;
use crate::hermes::channels::Channels;
use crate::hermes::cron;
use crate::hermes::edit::HermesEdit;
use crate::job::{Job, JobContext, Outcome};
use crate::messages::{Message, count, msg};

pub static JOB: Job = Job { name: "cron-audit", rules: &rules::RULES, writes: false, reads_bodies: false, decide };

/// How long a fault that comes and goes must stay away for its return to be news. A weekly job that
/// fails every other week is seen failing again within it.
const CALM_DAYS: u64 = 21;

/// Starts the key of a cause that is one job.
const OF_JOB: &str = "cron job ";

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// The names, by id, of the jobs that only a person or an accident removes.
    endless: BTreeMap<String, String>,
    /// When each fault that comes and goes was last seen, by its finding's key.
    last_seen: BTreeMap<String, Time>,
    /// The ids of those findings' rules, by the same keys.
    #[serde(default)]
    rules: BTreeMap<String, String>,
    /// The first release kept one key for a job's failure, whatever its cause. This is the cause that took it over.
    #[serde(default)]
    inherited: BTreeMap<String, String>,
    /// The last run whose failed delivery a report has seen, by its job's id.
    #[serde(default)]
    undelivered: BTreeMap<String, Time>,
    /// How often each recurring job had run at earlier reports, by its id.
    #[serde(default)]
    counts: BTreeMap<String, rules::missed::Counts>,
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
    /// The recent runs of each active job, by its subject.
    runs: HashMap<&'a str, Rc<[Run]>>,
    /// Whether no job at all is being run. Then none is blamed for being late.
    is_scheduler_down: bool,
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
        runs: HashMap::new(),
        is_scheduler_down: false,
        outcome,
    };
    audit.read_runs();
    for check in rules::CHECKS {
        (check.run)(&mut audit);
    }
    join_jobs_with_the_same_faults(&mut audit.outcome.findings);
    audit.keep_recent_faults();
    if let Some(jobs) = jobs {
        let active = audit.active_jobs().len();
        audit.outcome.metric("jobs", jobs.len());
        audit.outcome.metric("active", active);
        audit.outcome.remember(&audit.after);
    }
    Ok(audit.outcome)
}

/// Jobs with the same faults are one decision. A failure is its job's own, unless its cause is known to be shared.
fn join_jobs_with_the_same_faults(findings: &mut [Finding]) {
    let mut faults: HashMap<String, BTreeSet<&str>> = HashMap::new();
    for finding in findings.iter() {
        if let Some(cause) = finding.cause.as_ref().filter(|cause| cause.key.starts_with(OF_JOB)) {
            faults.entry(cause.key.clone()).or_default().insert(finding.rule.id);
        }
    }
    faults.retain(|_, ids| !ids.contains(rules::failing::RULE.id) && !ids.contains(rules::hidden_failure::RULE.id));
    for cause in findings.iter_mut().filter_map(|finding| finding.cause.as_mut()) {
        if let Some(ids) = faults.get(&cause.key) {
            cause.key = Vec::from_iter(ids.iter().copied()).join(" ");
        }
    }
}

impl<'a> Audit<'a> {
    fn active_jobs(&self) -> Vec<&'a cron::Job> {
        self.jobs.iter().filter(|job| job.0.is_object() && job.is_active()).collect()
    }

    fn read_runs(&mut self) {
        let home = self.cx.home;
        for job in self.active_jobs() {
            self.outcome.readable(home.executions(), &[&rules::failed_earlier::RULE]);
            let runs = self.outcome.readable(runs::of(home, job), &rules::NEED_RUNS);
            self.runs.insert(subject(job), runs.unwrap_or_default().into());
        }
    }

    /// Newest first.
    fn runs(&self, job: &cron::Job) -> Rc<[Run]> {
        self.runs.get(subject(job)).cloned().unwrap_or_default()
    }

    /// From when on a run counts as recent: a week and a day ago, or the last report if that was earlier.
    fn recent_since(&self, job: &cron::Job) -> Time {
        let usual = self.cx.now - time::days(8);
        let last_report = self.before.counts.get(subject(job)).and_then(rules::missed::Counts::last_taken);
        last_report.map_or(usual, |last| last.min(usual))
    }

    fn raise(&mut self, finding: Finding) {
        self.raised.insert((finding.rule.id, finding.subject.clone()));
        self.outcome.findings.push(finding);
    }

    /// Whether a rule that was checked earlier has found fault with this job.
    fn has_raised(&self, rule: &Rule, job: &cron::Job) -> bool {
        self.raised.contains(&(rule.id, subject(job).to_owned()))
    }

    /// Raises a fault that comes and goes. It is kept in mind for a while after it has gone.
    fn watch(&mut self, finding: Finding) {
        self.after.last_seen.insert(finding.key.clone(), self.cx.now);
        self.after.rules.insert(finding.key.clone(), finding.rule.id.to_owned());
        self.raise(finding);
    }

    /// Makes a watched finding a new one whenever its cause is.
    fn by_cause(&mut self, finding: Finding, cause: &str) -> Finding {
        let (key, cause) = (&finding.key, text::md5(cause));
        let is_from_first_release = self.before.last_seen.contains_key(key) && !self.before.rules.contains_key(key);
        if is_from_first_release || self.before.inherited.get(key) == Some(&cause) {
            self.after.inherited.insert(key.clone(), cause);
            return finding;
        }
        let identity = format!("{} {cause}", finding.subject);
        finding.identity(identity)
    }

    fn keep_recent_faults(&mut self) {
        for (key, &seen) in &self.before.last_seen {
            if self.after.last_seen.contains_key(key) || self.cx.now - seen >= time::days(CALM_DAYS) {
                continue;
            }
            self.after.last_seen.insert(key.clone(), seen);
            self.after.rules.extend(self.before.rules.remove_entry(key));
            self.after.inherited.extend(self.before.inherited.remove_entry(key));
            let id = self.after.rules.get(key).map_or(rules::failing::RULE.id, String::as_str);
            if let Some(rule) = JOB.rules.iter().find(|rule| rule.id == id) {
                let finding = Finding::new(rule, "", Message::text("")).dormant();
                self.outcome.findings.push(Finding { key: key.clone(), ..finding });
            }
        }
    }

    fn why(&self, job: &cron::Job) -> String {
        why_command(self.cx.home, job)
    }

    fn pause_fix(&self, job: &cron::Job) -> Option<Fix> {
        fix(HermesEdit::pause(self.cx.home, job), msg!("cron-fix-pause", "pause it"))
    }

    /// For a job that seems unable to work. There is none while its last run says otherwise.
    fn give_up_fix(&self, job: &cron::Job) -> Option<Fix> {
        if job.text("last_status") == Some("ok") { None } else { self.pause_fix(job) }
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
            span if span.num_hours() < 1 => msg!("cron-under-an-hour", "under an hour"),
            span => count::hours(span.num_hours()),
        }
    }
}

/// A fix that the owner must decide on, if this home's Hermes can make the edit.
fn fix(edit: Option<HermesEdit>, summary: Message) -> Option<Fix> {
    Some(Fix::in_hermes(FixKind::Choice, summary, edit?))
}

/// The command that explains a job's recent runs.
pub(super) fn why_command(home: &Home, job: &cron::Job) -> String {
    home.command(&format!("cron-audit why {}", text::operand(subject(job))))
}

pub(super) fn subject(job: &cron::Job) -> &str {
    job.text("id").unwrap_or(job.label())
}

/// A job's name, short enough for a message.
fn name(job: &cron::Job) -> String {
    text::excerpt(job.label(), 40)
}

/// A finding about a job. Its subject is the job's id, so the message gives its name.
fn about(rule: &'static Rule, job: &cron::Job, message: Message) -> Finding {
    let id = subject(job);
    Finding::new(rule, id, message).path(cron::FILE).name(job.label()).cause(format!("{OF_JOB}{id}"), None)
}
