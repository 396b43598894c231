//! A job that calls a model again and again, and has nothing to say.

use super::{about, id, is_slowed, name};
use crate::base::time::{self, Time};
use crate::cost::spending::JobSpending;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Fix, FixKind};
use crate::hermes::Home;
use crate::hermes::cron::Job;
use crate::hermes::cron_output::{self, Ending};
use crate::hermes::edit::HermesEdit;
use crate::messages::{Message, msg};

/// Fewer may have been silent by chance.
const LEAST_RUNS: usize = 6;

/// As `jobs.json` has it.
#[derive(serde::Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Schedule {
    Interval { minutes: u32 },
    Cron { expr: String },
}

pub fn check(audit: &Audit<'_>, spending: &JobSpending<'_>) -> Option<Finding> {
    let home = audit.cx.home;
    let job = spending.job;
    let since = audit.cx.now - time::days(7);
    let audited = home.model_runs().map(|runs| runs.of(id(job))).unwrap_or_default().iter();
    let mut silences: Vec<_> =
        audited.filter(|run| run.at > since && run.error.is_none()).map(|run| run.is_silent).collect();
    if silences.is_empty() {
        let outputs = cron_output::list(home, job).unwrap_or_default();
        let answered =
            outputs.iter().filter(|it| it.at > since && matches!(it.ending, Ending::Said(_) | Ending::Silent));
        silences = answered.map(|output| output.ending == Ending::Silent).collect();
    }
    let runs = silences.len();
    let silent = silences.iter().filter(|is_silent| **is_silent).count();
    if runs < LEAST_RUNS || silent * 20 < runs * 19 {
        return None;
    }
    let name = name(job);
    let spent = amounts::spent(&spending.week());
    let message = match silent == runs {
        true => msg!(
            "cost-cron-silent",
            "\"{$name}\" spent {$spent} in 7 days, and its last {$runs} runs said nothing",
            name,
            spent,
            runs
        ),
        false => msg!(
            "cost-cron-mostly-silent",
            "\"{$name}\" spent {$spent} in 7 days, and {$silent} of its last {$runs} runs said nothing",
            name,
            spent,
            silent,
            runs
        ),
    };
    let hint = msg!(
        "cost-cron-silent-hint",
        "run it less often, or give it a script that checks first and wakes the model only for news"
    );
    let mut finding =
        about(job, Some(spending), "silent", message).hint(hint).data("runs", runs).data("silent", silent);
    finding.fix = fix(home, spending, audit.cx.now);
    Some(finding)
}

/// It may be a watchdog, or do its work without a word, so either fix needs a decision.
fn fix(home: &Home, spending: &JobSpending<'_>, now: Time) -> Option<Fix> {
    let job = spending.job;
    let (edit, summary) = match hourly(job).filter(|(slower, _)| is_slowed(slower, spending, now)) {
        Some((slower, summary)) => (HermesEdit::schedule(home, job, &slower.schedule())?, summary),
        None => (HermesEdit::pause(home, job)?, msg!("cost-fix-pause", "pause it")),
    };
    Some(Fix::in_hermes(FixKind::Choice, summary, edit))
}

/// The job with one run in each of the hours that it runs in, and the words for that.
fn hourly(job: &Job) -> Option<(Job, Message)> {
    let mut summary = msg!("cost-fix-hourly", "run it once an hour");
    let schedule = match job.text("schedule.expr") {
        None => Schedule::Interval { minutes: 60 },
        Some(written) => {
            let [minutes, hours, days, months, weekdays] = written.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let minute: u8 = minutes.split([',', '-', '/']).next()?.parse().unwrap_or(0);
            let schedule = format!("{minute} {hours} {days} {months} {weekdays}");
            if let Ok(hour) = hours.parse::<u8>() {
                let time = format!("{hour:02}:{minute:02}");
                summary = msg!("cost-fix-one-time", "run it only at {$time}", time);
            } else if hours != "*" {
                summary = msg!("cost-fix-same-hours", "run it once in each of its hours ({$hours})", hours);
            }
            Schedule::Cron { expr: schedule }
        }
    };
    let mut slower = job.clone();
    slower.0.as_object_mut()?.insert("schedule".to_owned(), serde_json::to_value(schedule).ok()?);
    (slower.schedule() != job.schedule()).then_some((slower, summary))
}
