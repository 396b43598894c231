//! Jobs whose runs end in an error.

use super::script;
use crate::base::text::{excerpt, quote};
use crate::base::time;
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-failing",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that fail",
    why: "That work is not being done.",
    explanation: "The job's last run ended in an error. It is reported once, and again only if it fails after three \
                  good weeks.",
    example: "The provider refuses the API key, so the daily digest is never written.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let error = job.text("last_error").or(job.text("last_status")).unwrap_or_default();
        let is_explained = ["Script not found", "Blocked: script"].iter().any(|start| error.starts_with(start))
            && (audit.has_raised(&script::MISSING, job) || audit.has_raised(&script::UNRUNNABLE, job));
        let cause = gist(error);
        let message = match job.time("last_run_at").map(time::day) {
            Some(day) => msg!("cron-failed-on", "\"{$job}\" failed on {$day}: {$cause}", job = name(job), day, cause),
            None => msg!("cron-failed", "\"{$job}\" failed: {$cause}", job = name(job), cause),
        };
        audit.watch(about(&RULE, job, message).hint(hint(audit, job)), job.has_failed() && !is_explained);
    }
}

fn hint(audit: &Audit<'_>, job: &Job) -> Message {
    match job.output_folder().map(|folder| audit.cx.home.path(folder)).filter(|folder| folder.is_dir()) {
        Some(folder) => {
            msg!("cron-read-output", "read its last output in {$folder}", folder = quote(&folder.to_string_lossy()))
        }
        None => msg!("cron-fix-and-run", "fix the cause, then {$run}", run = audit.hermes("run", job, "")),
    }
}

/// An error on one line. A traceback says what went wrong at its end.
pub fn gist(error: &str) -> String {
    let stderr = error.split("\nstdout:\n").next().unwrap_or(error);
    let last = stderr.lines().next_back().filter(|_| stderr.contains("Traceback (most recent call last)"));
    excerpt(last.unwrap_or(&error.replace("\nstderr:\n", ": ").replace("\nstdout:\n", ": ")), 120)
}
