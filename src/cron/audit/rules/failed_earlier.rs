//! Failures between two reports, which a later success has hidden.

use chrono::TimeDelta;

use super::{failing, hidden_failure};
use crate::base::time;
use crate::cron::audit::{Audit, about, name};
use crate::cron::cause::{Cause, Known};
use crate::cron::runs::{self, Run};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::channels::Reach;
use crate::hermes::cron::Job;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-failed-earlier",
    impact: Impact::Risk,
    title: "Cron jobs that failed and recovered",
    why: "That work was not done, and the job's status no longer shows it.",
    explanation: "The job's last run worked, but others since the last report did not. It is a warning if the job keeps \
                  failing now and then: at least one run in ten, and either lately or on and off. It is a note \
                  otherwise, and for one passing outage of which Hermes told you. A failure that was reported while \
                  it lasted is left out.",
    example: "The daily digest failed on Tuesday and Friday, and the round is on Monday.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs().into_iter().filter(|job| !job.has_failed()) {
        if audit.has_raised(&hidden_failure::RULE, job) {
            continue;
        }
        let (all, since) = (audit.runs(job), audit.recent_since(job));
        let recent: Vec<_> = all.iter().filter(|run| run.at > since).collect();
        let mut failures: Vec<_> = recent.iter().filter_map(|run| Some((run.at, cause(job, run)?))).collect();
        failures.retain(|(_, cause)| !was_reported(audit, job, cause));
        let Some((last, known)) = failures.first() else { continue };

        let message = msg!(
            "cron-failed-earlier",
            "\"{$job}\" works now, but failed {$times ->\n[one] on\n*[other] {$times} times, last on\n} {$day}: {$cause}",
            job = name(job),
            times = failures.len(),
            day = time::day(*last),
            cause = known.describe()
        );
        let finding = failing::with_cause(audit, job, about(&RULE, job, message), known).data("runs", failures.len());
        // Where only the failures are on record, the schedule says how many runs there were.
        let has_whole_record = recent.iter().any(|run| run.error().is_none());
        let due = runs::times_due(job, since, audit.cx.now).filter(|_| !has_whole_record);
        let total = due.unwrap_or(recent.len() as u64);
        let passes = known.known.is_some_and(Known::passes_by_itself);
        let was_told = audit.channels.reach(&job.failure_targets(), job.origin()) == Reach::Somebody;
        let is_rare = failures.len() as u64 * 10 < total || (failures.len() == 1 && passes && was_told);
        let is_note = is_rare || has_healed(job, &recent, audit.cx.now - *last);
        let finding = if passes { finding.hint_look(audit.why(job)) } else { finding };
        // What is over is one note for all the jobs, whatever each one's cause was.
        let finding = if is_note {
            Finding { cause: None, ..finding }.severity(Severity::Info).impact(Impact::Minor)
        } else {
            finding
        };
        // A note that grows into a warning is news.
        let mut finding = finding.band(u32::from(!is_note));
        finding.continuity.near_band = 1;
        audit.watch(finding);
    }
}

/// Whether the job has worked for long enough since. One that failed on and off has longer to go than one outage.
fn has_healed(job: &Job, runs: &[&Run], since_last_failure: TimeDelta) -> bool {
    let failed: Vec<_> = runs.iter().map(|run| cause(job, run).is_some()).collect();
    let outages = failed.chunk_by(bool::eq).filter(|stretch| stretch.contains(&true)).count();
    since_last_failure >= time::hours(if outages > 1 { 84 } else { 48 })
}

fn cause(job: &Job, run: &Run) -> Option<Cause> {
    run.error().map(|error| Cause::of_run(job, error)).or_else(|| Some(run.hidden_error(job)?.1))
}

fn was_reported(audit: &mut Audit<'_>, job: &Job, cause: &Cause) -> bool {
    [&failing::RULE, &hidden_failure::RULE].into_iter().any(|rule| {
        let finding = audit.by_cause(about(rule, job, Message::text("")), &cause.identity());
        audit.before.last_seen.contains_key(&finding.key)
    })
}
