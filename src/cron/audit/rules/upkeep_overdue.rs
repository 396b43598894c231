//! Our own schedules, when they stop.

use super::scheduler::missed;
use crate::base::text::quote;
use crate::cron::audit::Audit;
use crate::cron::run_history::{self, RunHistory};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::job::ROUND;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "upkeep-overdue",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Upkeep that has stopped running",
    why: "While it does not run, silence does not mean that all is well.",
    explanation: "A scheduled round or job of ours has been silent for half as long again as its usual gap, and at \
                  least a day longer. `hermes-upkeep schedule … --remove` says that it was stopped on purpose.",
    example: "The nightly memory backup was lost when the crontab was replaced.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    let home = audit.cx.home;
    for (tool, scheduled) in RunHistory::load(&home.root).tools {
        let Some(since) = scheduled.missed_since(audit.cx.now) else { continue };
        if is_explained_by_hermes(audit, &tool) {
            continue;
        }
        let message = match scheduled.last_run() {
            Some(last) => msg!("upkeep-last-ran", "last ran on schedule {$span} ago", span = audit.since(last)),
            None => {
                msg!("upkeep-never-ran", "has not run since it was scheduled, {$span} ago", span = audit.since(since))
            }
        };
        let scheduler = scheduled.installed.as_ref().map_or("crontab", |installed| &installed.scheduler);
        let job = if tool == ROUND { String::new() } else { format!(" --job {}", quote(&tool)) };
        let command = home.command(&format!("hermes-upkeep schedule {}{job}", quote(scheduler)));
        let hint = msg!("upkeep-overdue-hint", "{$command} --install (or --remove, if that is meant)", command);
        audit.raise(Finding::new(&RULE, tool, message).path(run_history::FILE).hint(hint));
    }
}

/// A Hermes job that is paused is meant to be, and one that is late has been reported.
fn is_explained_by_hermes(audit: &Audit<'_>, tool: &str) -> bool {
    let mut ours = audit.jobs.iter().filter(|job| audit.our_program(job).is_some_and(|run| run.tool == tool));
    ours.any(|job| !job.is_active() || missed(job, audit.cx.now).is_some())
}
