//! Jobs whose last run ended in an error.

use super::{blocked, script, state};
use crate::base::time;
use crate::cron::audit::{Audit, about, name};
use crate::cron::cause::Cause;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::hermes::value;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-failing",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that fail",
    why: "That work is not being done.",
    explanation: "The job's last run ended in an error. A well-known error is named with its remedy. Each cause is \
                  reported once, and again only if it returns after three weeks.",
    example: "The provider refuses the API key, so the daily digest is never written.",
    fix: Some("pause those that fail every time"),
    ..Rule::USUAL
};

/// After this many failures in a row, the next is no longer worth trying.
const HOPELESS_STREAK: usize = 5;

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs().into_iter().filter(|job| job.has_failed()) {
        let error = job.text("last_error").or(job.text("last_status")).unwrap_or_default();
        if is_explained(audit, job, error) {
            continue;
        }
        let (known, times) = (Cause::of_run(job, error), streak(audit, job));
        let (job_name, cause) = (name(job), known.describe());
        let message = match job.time("last_run_at").map(time::day) {
            _ if times > 1 => {
                msg!(
                    "cron-failed-times",
                    "\"{$job}\" failed {$times} times in a row: {$cause}",
                    job = job_name,
                    times,
                    cause
                )
            }
            Some(day) => msg!("cron-failed-on", "\"{$job}\" failed on {$day}: {$cause}", job = job_name, day, cause),
            None => msg!("cron-failed", "\"{$job}\" failed: {$cause}", job = job_name, cause),
        };
        // Where the cause is known, its remedy is the better answer.
        let fix = audit.pause_fix(job).filter(|_| known.known.is_none() && times >= HOPELESS_STREAK);
        let finding = with_cause(audit, job, about(&RULE, job, message), &known);
        audit.watch(Finding { fix, ..finding });
    }
}

/// Whether an earlier rule has named what is behind this error.
pub fn is_explained(audit: &Audit<'_>, job: &Job, error: &str) -> bool {
    let is_about_script =
        ["Script not found", "Script path is not", "Blocked: script"].iter().any(|it| error.starts_with(it));
    (is_about_script && audit.has_raised(&script::MISSING, job))
        || ((is_about_script || error.starts_with("Script exited")) && audit.has_raised(&script::UNRUNNABLE, job))
        || (blocked::is_block(error) && audit.has_raised(&blocked::RULE, job))
        || (job.text("state") == Some("error") && audit.has_raised(&state::STOPPED, job))
}

/// Gives a finding its cause's identity and remedy, and makes one item of the jobs that share the cause.
pub fn with_cause(audit: &mut Audit<'_>, job: &Job, finding: Finding, cause: &Cause) -> Finding {
    let remedy = cause.known.and_then(|known| known.remedy(audit.cx.home, &audit.hermes("run", job, "")));
    let finding = audit.by_cause(finding, &cause.identity());
    let finding = match remedy {
        Some(remedy) => finding.hint(remedy),
        None => finding.hint_look(audit.why(job)),
    };
    match cause.known.filter(|known| known.is_shared()) {
        Some(known) => {
            let summary = msg!("cron-fail-together", "Cron jobs fail because {$cause}", cause = known.describe());
            finding.cause(format!("cron error {}", cause.identity()), Some(summary))
        }
        None => finding,
    }
}

fn streak(audit: &Audit<'_>, job: &Job) -> usize {
    let recorded = value::integer(&job.0["failure_streak"]).and_then(|streak| streak.try_into().ok());
    recorded.unwrap_or_else(|| audit.runs(job).iter().take_while(|run| run.error().is_some()).count())
}
