//! Jobs whose working folder is gone.

use crate::base::text::excerpt;
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Impact, Rule};
use crate::hermes::config;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-workdir-missing",
    impact: Impact::Harm,
    title: "Cron jobs whose folder is gone",
    why: "Hermes runs the job in another folder, and records ok.",
    explanation: "The job's `workdir` does not exist. Hermes runs the job without it, so the project's files and \
                  instructions are missing.",
    example: "The repository that a nightly job tests was renamed.",
    for_agent: true,
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let Some(written) = job.text("workdir") else { continue };
        let folder = config::expand_path(written, |_| None);
        // A folder that we may not look into may well be there.
        if folder.is_relative() || !matches!(folder.try_exists(), Ok(false)) {
            continue;
        }
        let message = msg!(
            "cron-workdir-gone",
            "\"{$job}\" works in {$folder}, which does not exist",
            job = name(job),
            folder = excerpt(written, 80)
        );
        let clear = audit.hermes("edit", job, "--workdir ''");
        let hint = msg!("cron-workdir-hint", "put the folder back, or do without: {$clear}", clear);
        audit.raise(about(&RULE, job, message).hint(hint));
    }
}
