//! Jobs that send the same words to a chat all day.

use super::hidden_failure;
use crate::base::text::excerpt;
use crate::base::time;
use crate::cron::audit::{Audit, about, fix, name};
use crate::cron::runs::times_due;
use crate::finding::{Finding, Impact, Rule};
use crate::hermes::channels::Reach;
use crate::hermes::cron::Job;
use crate::hermes::edit::HermesEdit;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-same-message",
    impact: Impact::Cost,
    title: "Cron jobs that say the same all day",
    why: "A real alarm is missed among them.",
    explanation: "The job runs at least every two hours, day and night, or 24 times a day. Nine in ten of its runs in \
                  the last two days sent the same message, apart from its numbers.",
    example: "A disk check sends \"Space is fine: 31% used\" every half hour.",
    fix: Some("run them once a day"),
    ..Rule::USUAL
};

const LEAST_RUNS: usize = 12;

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        if let Some(finding) = finding(audit, job) {
            audit.watch(finding);
        }
    }
}

fn finding(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let now = audit.cx.now;
    let is_heard =
        audit.channels.reach(&job.targets(), job.origin()) == Reach::Somebody && job.delivery_error().is_none();
    let a_day = times_due(job, now, now + time::days(1))?;
    // An hourly reminder that keeps to the day is meant to say the same.
    let never_rests = (0..8).all(|n| times_due(job, now + time::hours(3 * n), now + time::hours(3 * n + 3)) > Some(0));
    if !is_heard || a_day < if never_rests { 12 } else { 24 } || audit.has_raised(&hidden_failure::RULE, job) {
        return None;
    }
    let runs = audit.runs(job);
    let recent = Vec::from_iter(runs.iter().filter(|run| now - run.at <= time::days(2)));
    let latest = recent.first()?.words()?;
    let same = recent.iter().filter(|run| run.words().is_some_and(|words| letters(words).eq(letters(latest)))).count();
    if recent.len() < LEAST_RUNS || same * 10 < recent.len() * 9 {
        return None;
    }
    let message = msg!(
        "cron-same-message",
        "\"{$job}\" sends the same message {$times} times a day: \"{$words}\"",
        job = name(job),
        times = a_day,
        words = excerpt(latest, 60)
    );
    let hint = msg!("cron-same-message-hint", "ask the agent to make this job speak only when something changes");
    let summary = msg!("cron-fix-daily", "run it only once a day, at 09:00");
    let fix = fix(HermesEdit::schedule(audit.cx.home, job, "0 9 * * *"), summary);
    Some(Finding { fix, ..about(&RULE, job, message).hint(hint) })
}

/// What is left of a message without its times and readings.
fn letters(message: &str) -> impl Iterator<Item = char> {
    message.chars().filter(|c| c.is_alphabetic())
}
