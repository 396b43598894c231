//! What should have run by now: Hermes's ticker, its jobs, and our own schedules.

use super::{Audit, about};
use crate::base::text::{count, quote};
use crate::base::time::{self, Time};
use crate::cron::run_history::{self, RunHistory};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::job::ROUND;
use crate::schedule::wrapper;

pub static TICKER_DEAD: Rule = Rule::new(
    "cron-ticker-dead",
    Severity::Error,
    "Hermes is not running its jobs",
    "The gateway, which looks for due jobs every minute, has not done so for an hour; or it never has, and jobs are \
     overdue. This one finding stands for all the jobs that wait.",
);

pub static OVERDUE: Rule = Rule::new(
    "cron-overdue",
    Severity::Warning,
    "Cron jobs that are overdue",
    "The job was due over two hours ago and has not run, although the scheduler is alive. Paused and finished jobs \
     are never overdue.",
);

pub static UPKEEP_OVERDUE: Rule = Rule::new(
    "upkeep-overdue",
    Severity::Warning,
    "Upkeep that has stopped running",
    "A scheduled round or job of ours has been silent for half as long again as its usual gap, and at least a day \
     longer. `hermes-upkeep schedule … --remove` says that it was stopped on purpose.",
);

const HEARTBEAT_HOURS: u64 = 1;
/// A job may have to wait for another, which Hermes allows an hour.
const GRACE_HOURS: u64 = 2;

/// When the job should have run, if it is late.
fn missed(job: &Job, now: Time) -> Option<Time> {
    job.time("next_run_at").filter(|due| now - *due > time::hours(GRACE_HOURS))
}

pub fn check(audit: &mut Audit<'_>, active: &[&Job]) {
    let (home, now) = (audit.cx.home, audit.cx.now);
    let Some(heartbeat) = audit.outcome.readable(cron::heartbeat(&home.root), &[&TICKER_DEAD, &OVERDUE]) else {
        return;
    };
    let late: Vec<_> = active.iter().filter_map(|job| Some((*job, missed(job, now)?))).collect();
    let dues = || late.iter().map(|(_, due)| *due);
    let last_run = active.iter().filter_map(|job| job.time("last_run_at")).max();
    let silent_since = match heartbeat {
        Some(beat) => Some(beat).filter(|beat| now - *beat > time::hours(HEARTBEAT_HOURS) && !active.is_empty()),
        // `hermes cron tick`, run from outside, leaves no heartbeat. A later run shows that it works.
        None => dues().min().filter(|_| last_run <= dues().max()),
    };
    let Some(since) = silent_since else {
        for (job, due) in late {
            let finding = about(&OVERDUE, job, &format!("was due {} ago", audit.since(due)));
            audit.raise(finding.hint(audit.hermes("run", job, "")));
        }
        return;
    };
    let (waiting, span) = (count(active.len(), "job"), audit.since(since));
    let message = format!("has not looked for due jobs for {span} ({waiting}, {} overdue)", late.len());
    let finding = Finding::new(&TICKER_DEAD, "ticker", message).path(cron::HEARTBEAT).data("overdue", late.len());
    audit.raise(finding.hint(cron::gateway_command(home, if heartbeat.is_some() { "restart" } else { "install" })));
    audit.outcome.unchecked.push(&OVERDUE);
}

pub fn check_ours(audit: &mut Audit<'_>, jobs: &[Job]) {
    let (home, now) = (audit.cx.home, audit.cx.now);
    for (tool, duty) in RunHistory::load(&home.root).duties {
        let Some(since) = duty.missed_since(now) else { continue };
        // A Hermes job that is paused is meant to be, and one that is late has been reported.
        let mut carriers = jobs.iter().filter(|job| wrapper::run_by(job, home).is_some_and(|run| run.tool == tool));
        if carriers.any(|job| !job.is_active() || missed(job, now).is_some()) {
            continue;
        }
        let message = match duty.last_run() {
            Some(last) => format!("last ran on schedule {} ago", audit.since(last)),
            None => format!("has not run since it was scheduled, {} ago", audit.since(since)),
        };
        let scheduler = duty.installed.as_ref().map_or("crontab", |installed| &installed.scheduler);
        let job = if tool == ROUND { String::new() } else { format!(" --job {}", quote(&tool)) };
        let command = home.command(&format!("hermes-upkeep schedule {}{job}", quote(scheduler)));
        let finding = Finding::new(&UPKEEP_OVERDUE, tool, message).path(run_history::FILE);
        audit.raise(finding.hint(format!("{command} --install (or --remove, if that is meant)")));
    }
}
