//! Cron jobs that spend tokens for nothing.

mod dearer;
mod script_only;
mod silent;
mod twice;

use std::collections::HashSet;

use crate::base::error::Result;
use crate::base::text::excerpt;
use crate::base::time::{self, Time};
use crate::cost::spending::{JobSpending, SpentJson};
use crate::cost::{Audit, amounts};
use crate::cron::runs;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::hermes::state_db::sessions::Spent;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cost-cron",
    impact: Impact::Cost,
    title: "Cron jobs that spend tokens for nothing",
    why: "Each run sends a whole prompt, with nobody watching the bill.",
    explanation: "A job is scheduled twice; or it spends more than `cost.job_tokens` a week, or a dollar, and almost \
                  never has anything to say; or a run costs twice what it used to; or it calls a model only to run a \
                  script. Any other job that spends four times that much is noted once.",
    example: "A job checks the inbox every five minutes, and sends 30,000 tokens each time to answer `[SILENT]`.",
    fix: Some("pause them, run them less often, or run them without a model"),
    for_agent: true,
    ..Rule::USUAL
};

/// This much money counts as `cost.job_tokens`, however few the tokens are.
const WORTH_A_WARNING_USD: f64 = 1.0;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let home = audit.cx.home;
    let least = audit.cx.settings.cost.job_tokens;
    let active: Vec<_> = home.cron_jobs()?.iter().filter(|job| job.is_active() && job.text("id").is_some()).collect();
    let mut plain = twice::check(audit, &active);
    plain.extend(active.iter().filter_map(|job| script_only::check(audit, job)));
    let explained: HashSet<_> = plain.iter().map(|finding| finding.subject.clone()).collect();

    // Each with what it is judged by, and the least of that to speak of.
    let mut by_amount = Vec::new();
    for spending in audit.spending.jobs.iter().filter(|it| it.job.is_active() && !explained.contains(id(it.job))) {
        let week = weight(&spending.week(), least);
        let mut found = Vec::new();
        // Far under the threshold, its outputs need not be read.
        if week >= least / 2 {
            found.extend(silent::check(audit, spending).map(|finding| (finding, week, least)));
        }
        found.extend(dearer::check(spending).map(|(finding, more)| (finding, weight(&more, least), least / 2)));
        if found.iter().all(|(_, value, least)| value < least) {
            found.push((note(spending), week, least.saturating_mul(4)));
        }
        if is_slowed(spending.job, spending, audit.cx.now) {
            plain.extend(found.into_iter().map(|(finding, ..)| finding.dormant()));
        } else {
            by_amount.append(&mut found);
        }
    }
    audit.outcome.findings.extend(plain);
    for (finding, value, least) in by_amount {
        audit.raise_from(finding, value, least);
    }
    Ok(())
}

fn note(spending: &JobSpending<'_>) -> Finding {
    let job = name(spending.job);
    let spent = amounts::spent(&spending.week());
    let message = msg!("cost-cron-dear", "\"{$job}\" spent {$spent} in the last 7 days", job, spent);
    about(spending.job, Some(spending), "dear", message).severity(Severity::Info)
}

/// Its subject is the job's id, so the message gives its name. `kind` tells one job's findings apart.
fn about(job: &Job, spending: Option<&JobSpending<'_>>, kind: &str, message: Message) -> Finding {
    let finding = Finding::new(&RULE, id(job), message).identity(format!("{} {kind}", id(job))).path(cron::FILE);
    let week = spending.map(JobSpending::week);
    let mut finding = finding.name(job.label()).cause(format!("cost of cron job {}", id(job)), None).data("kind", kind);
    finding.weekly_tokens = week.map(|week| week.tokens());
    finding.amount(week.map_or(0, |week| week.tokens())).data("week", week.map(SpentJson::from))
}

/// Adds what the job spent, where that is on record.
fn with_cost(message: Message, spending: Option<&JobSpending<'_>>) -> Message {
    let Some(spending) = spending else { return message };
    message.then(msg!("cost-cron-spent", "it spent {$spent} in 7 days", spent = amounts::spent(&spending.week())))
}

fn spending_of<'a>(audit: &'a Audit<'_>, job: &Job) -> Option<&'a JobSpending<'a>> {
    audit.spending.jobs.iter().find(|spending| id(spending.job) == id(job))
}

fn id(job: &Job) -> &str {
    job.text("id").unwrap_or_default()
}

fn name(job: &Job) -> String {
    excerpt(job.label(), 40)
}

/// Its tokens, or what its price is worth in them if that is more.
fn weight(spent: &Spent, least_tokens: u64) -> u64 {
    spent.tokens().max((spent.usd.unwrap_or(0.0) / WORTH_A_WARNING_USD * least_tokens as f64) as u64)
}

/// Whether `job` is due at most half as often as it ran, so that the last seven days say little of the next.
fn is_slowed(job: &Job, spending: &JobSpending<'_>, now: Time) -> bool {
    runs::times_due(job, now, now + time::days(7)).is_some_and(|due| due.max(1) * 2 <= spending.recent.len() as u64)
}
