//! What should have run by now: Hermes's scheduler, and its jobs.

use crate::base::text::excerpt;
use crate::base::time::{self, Time};
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::hermes::cron_ticker::{self, Ticker};
use crate::hermes::locate::Location;
use crate::messages::{count, msg};

pub static PAUSED: Rule = Rule {
    id: "cron-scheduler-paused",
    impact: Impact::Harm,
    title: "Hermes is paused",
    why: "No job runs until you resume Hermes.",
    explanation: "`hermes pause` stops every job until `hermes resume`, while each is still listed as active. This one \
                  finding stands for all the jobs that wait.",
    example: "Hermes was paused during an incident, and never resumed.",
    ..Rule::USUAL
};

pub static TICKER_DEAD: Rule = Rule {
    id: "cron-ticker-dead",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Hermes is not running its jobs",
    why: "No job runs until the scheduler works again.",
    explanation: "The gateway, which looks for due jobs every minute, has not done so for an hour; or each attempt ends \
                  in an error; or it never has, and jobs are overdue. This one finding stands for all the jobs that wait.",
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

pub fn check_paused(audit: &mut Audit<'_>) {
    let jobs = audit.active_jobs().len();
    let Some(pause) = cron_ticker::pause(audit.cx.home).filter(|_| jobs > 0) else { return };
    let jobs = count::jobs(jobs);
    let message = match pause.since.map(|since| audit.since(since)) {
        Some(span) => {
            msg!("cron-paused-for", "The scheduler has been paused for {$span}, with {$jobs} waiting", span, jobs)
        }
        None => msg!("cron-paused", "The scheduler is paused, with {$jobs} waiting", jobs),
    };
    let paused = Home::new(Location::at(pause.file.parent().unwrap_or(&pause.file).to_owned()));
    let finding = Finding::new(&PAUSED, "ticker", message).path(audit.cx.home.relative(&pause.file));
    stop_all(audit, finding.hint_command(paused.hermes_command("resume")));
}

/// Raises the one finding that stands for every job that is late.
fn stop_all(audit: &mut Audit<'_>, finding: Finding) {
    audit.raise(finding.cause("cron scheduler", None).standing_alone());
    audit.is_scheduler_down = true;
    audit.outcome.unchecked.push(&OVERDUE);
}

pub fn check_ticker(audit: &mut Audit<'_>) {
    let (home, now, active) = (audit.cx.home, audit.cx.now, audit.active_jobs());
    let Some(ticker) = audit.outcome.readable(Ticker::read(&home.root), &[&TICKER_DEAD, &OVERDUE]) else { return };
    // A pause explains jobs that are late, but not a heartbeat that has stopped.
    let last_run = active.iter().filter_map(|job| job.time("last_run_at")).max();
    let heartbeat = ticker.heartbeat;
    if active.is_empty() || (audit.is_scheduler_down && heartbeat.is_none()) {
        return;
    }
    let dues: Vec<_> = active.iter().filter_map(|job| missed(job, now)).collect();
    let silent_since = match heartbeat {
        // A job that has run since is as good a sign of life.
        Some(beat) => last_run.max(Some(beat)).filter(|sign| now - *sign > time::hours(HEARTBEAT_HOURS)),
        // `hermes cron tick`, run from outside, leaves no heartbeat. A later run shows that it works.
        None => dues.iter().copied().min().filter(|_| last_run <= dues.iter().copied().max()),
    };
    let Some(since) = silent_since else { return check_ticks(audit, &ticker, &dues) };
    let message = msg!(
        "cron-ticker-silent",
        "No cron job has run for {$span} ({$jobs}, {$overdue} overdue)",
        span = audit.since(since),
        jobs = count::jobs(active.len()),
        overdue = dues.len()
    );
    let finding = Finding::new(&TICKER_DEAD, "ticker", message).path(cron::HEARTBEAT).data("overdue", dues.len());
    let verb = if heartbeat.is_some() { "restart" } else { "install" };
    stop_all(audit, finding.hint_command(cron_ticker::gateway_command(home, verb)));
}

/// The gateway lives, and each of its ticks fails. `dues` are the times at which the late jobs should have run.
fn check_ticks(audit: &mut Audit<'_>, ticker: &Ticker, dues: &[Time]) {
    let never_worked = || dues.iter().copied().min().filter(|_| ticker.last_error.is_some());
    let Some((beat, since)) = ticker.heartbeat.zip(ticker.last_success.or_else(never_worked)) else { return };
    if beat - since <= time::hours(HEARTBEAT_HOURS) {
        return;
    }
    let span = audit.since(since);
    let message = match &ticker.last_error {
        Some(error) => msg!(
            "cron-ticks-fail-with",
            "The scheduler has failed for {$span}, so no job runs: {$error}",
            span,
            error = excerpt(error, 100)
        ),
        None => msg!("cron-ticks-fail", "The scheduler has failed for {$span}, so no job runs", span),
    };
    let finding = Finding::new(&TICKER_DEAD, "ticker", message).identity("failing ticks").path(cron::HEARTBEAT);
    let restart = cron_ticker::gateway_command(audit.cx.home, "restart");
    stop_all(audit, finding.data("overdue", dues.len()).hint_command(restart));
}

pub fn check_overdue(audit: &mut Audit<'_>) {
    if audit.outcome.unchecked.contains(&&OVERDUE) {
        return;
    }
    for job in audit.active_jobs() {
        if let Some(due) = missed(job, audit.cx.now).filter(|_| !audit.has_raised(&super::state::STOPPED, job)) {
            let message =
                msg!("cron-was-due", "\"{$job}\" was due {$span} ago", job = name(job), span = audit.since(due));
            audit.raise(about(&OVERDUE, job, message).hint_command(audit.hermes("run", job, "")));
        }
    }
}
