//! A job that calls a model again and again, and has nothing to say.

use super::{about, id, name, runs_a_week};
use crate::base::time::{self, Time};
use crate::cost::spending::JobSpending;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Fix};
use crate::hermes::Home;
use crate::hermes::cron::Job;
use crate::hermes::cron_output::{self, Ending};
use crate::hermes::edit::HermesEdit;
use crate::messages::msg;

/// Fewer may have been silent by chance.
const LEAST_RUNS: usize = 6;

pub fn check(audit: &Audit<'_>, spending: &JobSpending<'_>) -> Option<Finding> {
    let (home, job, since) = (audit.cx.home, spending.job, audit.cx.now - time::days(7));
    let audited = home.model_runs().map(|runs| runs.of(id(job))).unwrap_or_default().iter();
    let mut silences: Vec<_> =
        audited.filter(|run| run.at > since && run.error.is_none()).map(|run| run.is_silent).collect();
    if silences.is_empty() {
        let outputs = cron_output::list(home, job).unwrap_or_default();
        let answered =
            outputs.iter().filter(|it| it.at > since && matches!(it.ending, Ending::Said(_) | Ending::Silent));
        silences = answered.map(|output| output.ending == Ending::Silent).collect();
    }
    let (runs, silent) = (silences.len(), silences.iter().filter(|is_silent| **is_silent).count());
    if runs < LEAST_RUNS || silent * 20 < runs * 19 {
        return None;
    }
    let (name, spent) = (name(job), amounts::spent(&spending.week()));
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
    finding.fix = fix(home, job, audit.cx.now);
    Some(finding)
}

/// It may be a watchdog, or do its work without a word, so either fix needs a decision.
fn fix(home: &Home, job: &Job, now: Time) -> Option<Fix> {
    let hourly =
        match job.text("schedule.expr").map(|written| written.split_whitespace().collect::<Vec<_>>()).as_deref() {
            Some([minutes, rest @ ..]) if rest.len() == 4 && minutes.parse::<u8>().is_err() => {
                Some(format!("0 {}", rest.join(" ")))
            }
            Some(_) => None,
            None => (runs_a_week(job, now) >= Some(2 * 24 * 7)).then(|| "every 60m".to_owned()),
        };
    let (edit, summary) = match hourly {
        Some(schedule) => (HermesEdit::schedule(home, job, &schedule)?, msg!("cost-fix-hourly", "run it once an hour")),
        None => (HermesEdit::pause(home, job)?, msg!("cost-fix-pause", "pause it")),
    };
    Some(Fix::by_hermes(edit, summary, false))
}
