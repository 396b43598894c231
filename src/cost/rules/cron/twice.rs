//! Two jobs that do the same thing at the same times, for the same reader.

use std::collections::{HashMap, HashSet};

use super::{about, id, name, spending_of, with_cost};
use crate::base::text::quote;
use crate::base::time;
use crate::cost::Audit;
use crate::cron::{When, runs};
use crate::finding::{Finding, Fix, FixKind};
use crate::hermes::cron::Job;
use crate::hermes::edit::HermesEdit;
use crate::hermes::value;
use crate::messages::msg;

/// Beside the prompt, the skills and the schedule, all that can make two runs differ.
const FIELDS: [&str; 12] = [
    "script",
    "no_agent",
    "monitor_script",
    "monitor_url",
    "workdir",
    "model",
    "provider",
    "base_url",
    "failure_deliver",
    "enabled_toolsets",
    "context_from",
    "schedule.run_at",
];

/// Of jobs that are alike, the oldest stays; but one that works stays before one that does not, and an endless one first.
pub fn check(audit: &Audit<'_>, active: &[&Job]) -> Vec<Finding> {
    let mut jobs = active.to_vec();
    let is_stuck = |job: &Job| job.time("next_run_at").is_none_or(|next| next < audit.cx.now - time::days(1));
    jobs.sort_by_key(|job| (!job.is_endless(), is_stuck(job), job.has_failed(), job.time("created_at")));
    let read_by_others: HashSet<_> = active.iter().flat_map(|job| value::strings(&job.0["context_from"])).collect();
    let mut kept_by_work = HashMap::<_, Vec<&Job>>::new();
    let mut findings = Vec::new();
    for job in jobs {
        let Some(work) = work(job) else { continue };
        let kept = kept_by_work.entry(work).or_default();
        // At other times and under another name, it is meant: one reminder for the morning, one for the evening.
        let together = kept.iter().find(|first| runs::fire_together(job, first));
        match together.or_else(|| kept.iter().find(|first| first.label() == job.label())) {
            None => kept.push(job),
            Some(first) if id(first) == id(job) || read_by_others.contains(id(job)) => {}
            Some(first) => findings.push(finding(audit, job, first)),
        }
    }
    findings
}

/// Equal for two jobs that are alike. `None` for one with nothing to do.
fn work(job: &Job) -> Option<Vec<String>> {
    let prompt = job.text("prompt").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    if prompt.is_empty() && job.text("script").is_none() && job.skills().is_empty() {
        return None;
    }
    let field =
        |key: &str| Some(value::at(&job.0, key)).filter(|it| value::truthy(it)).map(value::display).unwrap_or_default();
    let schedule = match job.text("schedule.expr") {
        Some(written) => When::parse(written).map_or_else(|_| written.to_owned(), |when| when.calendars().concat()),
        None => field("schedule.minutes"),
    };
    let mut targets = job.targets();
    targets.sort();
    let mut work = vec![prompt, schedule, job.skills().join(","), targets.join(",")];
    work.extend(FIELDS.map(field));
    // A bare platform, like `origin`, can mean the chat that the job was made in.
    if targets.iter().any(|target| !target.contains(':')) {
        work.extend(["origin.platform", "origin.chat_id", "origin.thread_id"].map(field));
    }
    Some(work)
}

fn finding(audit: &Audit<'_>, copy: &Job, first: &Job) -> Finding {
    let home = audit.cx.home;
    let spending = spending_of(audit, copy);
    let job = name(copy);
    let message = match copy.label() == first.label() {
        true => msg!("cost-cron-twice", "\"{$job}\" is scheduled twice", job),
        false => {
            msg!("cost-cron-repeats", "\"{$job}\" does just what \"{$first}\" does, as often", job, first = name(first))
        }
    };
    let mut finding = about(copy, spending, "twice", with_cost(message, spending)).data("same_as", id(first));
    let summary = msg!("cost-fix-pause-copy", "pause the copy");
    finding.fix = HermesEdit::pause(home, copy).map(|edit| Fix::in_hermes(FixKind::Choice, summary, edit));
    finding.hint_command(home.hermes_command(&format!("cron pause {}", quote(id(copy)))))
}
