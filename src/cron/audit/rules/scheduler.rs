//! What should have run by now: Hermes's scheduler, and its jobs.

use crate::base::time::{self, Time};
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::messages::{count, msg};

pub static TICKER_DEAD: Rule = Rule {
    id: "cron-ticker-dead",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Hermes is not running its jobs",
    why: "No job runs until the scheduler works again.",
    explanation: "The gateway, which looks for due jobs every minute, has not done so for an hour; or it never has, and \
                  jobs are overdue. This one finding stands for all the jobs that wait.",
    example: "The gateway did not start again after a reboot.",
    ..Rule::USUAL
};

pub static OVERDUE: Rule = Rule {
    id: "cron-overdue",
    severity: Severity::Warning,
    impact: Impact::Harm,
    title: "Cron jobs that are overdue",
    why: "The scheduler is alive, but this work is not being done.",
    explanation: "The job was due over two hours ago and has not run, although the scheduler is alive. Paused and \
                  finished jobs are never overdue.",
    example: "A daily digest was due on Monday, and on Thursday it still is.",
    ..Rule::USUAL
};

const HEARTBEAT_HOURS: u64 = 1;
/// A job may have to wait for another, which Hermes allows an hour.
const GRACE_HOURS: u64 = 2;

/// When the job should have run, if it is late.
pub fn missed(job: &Job, now: Time) -> Option<Time> {
    job.time("next_run_at").filter(|due| now - *due > time::hours(GRACE_HOURS))
}

pub fn check_ticker(audit: &mut Audit<'_>) {
    let (home, now, active) = (audit.cx.home, audit.cx.now, audit.active_jobs());
    let Some(heartbeat) = audit.outcome.readable(cron::heartbeat(&home.root), &[&TICKER_DEAD, &OVERDUE]) else {
        return;
    };
    let dues: Vec<_> = active.iter().filter_map(|job| missed(job, now)).collect();
    let last_run = active.iter().filter_map(|job| job.time("last_run_at")).max();
    let silent_since = match heartbeat {
        Some(beat) => Some(beat).filter(|beat| now - *beat > time::hours(HEARTBEAT_HOURS) && !active.is_empty()),
        // `hermes cron tick`, run from outside, leaves no heartbeat. A later run shows that it works.
        None => dues.iter().copied().min().filter(|_| last_run <= dues.iter().copied().max()),
    };
    let Some(since) = silent_since else { return };
    let message = msg!(
        "cron-ticker-silent",
        "the scheduler has not run for {$span} ({$jobs}, {$overdue} overdue)",
        span = audit.since(since),
        jobs = count::jobs(active.len()),
        overdue = dues.len()
    );
    let finding = Finding::new(&TICKER_DEAD, "ticker", message).path(cron::HEARTBEAT).data("overdue", dues.len());
    let verb = if heartbeat.is_some() { "restart" } else { "install" };
    audit.raise(finding.hint_command(cron::gateway_command(home, verb)));
    audit.outcome.unchecked.push(&OVERDUE);
}

pub fn check_overdue(audit: &mut Audit<'_>) {
    if audit.outcome.unchecked.contains(&&OVERDUE) {
        return;
    }
    for job in audit.active_jobs() {
        if let Some(due) = missed(job, audit.cx.now) {
            let message =
                msg!("cron-was-due", "\"{$job}\" was due {$span} ago", job = name(job), span = audit.since(due));
            audit.raise(about(&OVERDUE, job, message).hint_command(audit.hermes("run", job, "")));
        }
    }
}
