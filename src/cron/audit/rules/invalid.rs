//! Records in the list of jobs that make no sense.

use std::collections::HashSet;

use crate::base::text::{excerpt, quote};
use crate::base::time;
use crate::cron::When;
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::hermes::value;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-invalid",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that are not valid",
    why: "Hermes cannot run such a job as it was meant.",
    explanation: "A record in `cron/jobs.json` has no usable schedule, no id of its own, or no script although it is a \
                  `no_agent` job. Hermes skips or fails such a job, and a record that is not an object stops all jobs. \
                  It also fails on a quoted number, and takes a quoted \"false\" for true.",
    example: "The agent edited `jobs.json` itself, and wrote the hour as 25.",
    fix: Some("pause them"),
    for_agent: true,
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    let home = audit.cx.home;
    if !home.version().may_have_current_cron() && cron::is_keyed(&home.path(cron::FILE)) {
        let message = msg!("cron-keyed", "has its jobs keyed by id, but this version of Hermes reads only a list");
        audit.raise(Finding::new(&RULE, "jobs.json", message).path(cron::FILE).hint(by_hand(audit)));
    }
    let mut ids = HashSet::new();
    for (index, job) in audit.jobs.iter().enumerate() {
        let finding = match job.text("id") {
            None => Some(without_id(index, job).hint(by_hand(audit))),
            Some(id) if !ids.insert(id) => {
                let message = msg!("cron-id-taken", "\"{$job}\" has the id of an earlier job", job = name(job));
                Some(about(&RULE, job, message).hint(by_hand(audit)))
            }
            Some(_) if job.is_active() => fault(audit, job),
            Some(_) => None,
        };
        if let Some(finding) = finding {
            audit.raise(finding);
        }
    }
}

fn by_hand(audit: &Audit<'_>) -> Message {
    let path = audit.cx.home.path(cron::FILE);
    msg!("cron-edit-by-hand", "stop the gateway, then correct {$file}", file = path.display())
}

fn without_id(index: usize, job: &Job) -> Finding {
    let message = match job.0.is_object() {
        true => msg!("cron-no-id", "\"{$job}\" has no id", job = name(job)),
        false => msg!("cron-not-a-job", "is not a job: {$record}", record = excerpt(&job.0.to_string(), 40)),
    };
    Finding::new(&RULE, format!("jobs.json#{}", index + 1), message).identity(job.0.to_string()).path(cron::FILE)
}

fn fault(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    if let Some(key) = ["enabled", "no_agent"].into_iter().find(|key| value::is_quoted_no(&job.0[key])) {
        let message = msg!(
            "cron-quoted-no",
            "\"{$job}\" has `{$key}` in quotes, which Hermes takes for true",
            job = name(job),
            key
        );
        return Some(about(&RULE, job, message).hint(by_hand(audit)));
    }
    if let Some(key) = quoted_number(audit, job) {
        let message = msg!(
            "cron-quoted-number",
            "\"{$job}\" has the number `{$key}` in quotes, on which Hermes's scheduler fails",
            job = name(job),
            key
        );
        return Some(about(&RULE, job, message).hint(by_hand(audit)));
    }
    if !has_usable_schedule(job) {
        let written = job.text("schedule.expr").map_or_else(|| job.0["schedule"].to_string(), str::to_owned);
        let message = msg!(
            "cron-bad-schedule",
            "\"{$job}\" has a schedule that Hermes cannot use: {$schedule}",
            job = name(job),
            schedule = excerpt(&written, 60)
        );
        // A schedule that was written as bare text needs only to be given to Hermes again.
        let hint = match job.text("schedule") {
            Some(text) => Message::text(audit.hermes("edit", job, &format!("--schedule {}", quote(text)))),
            None => msg!("cron-ask-for-schedule", "tell the agent when \"{$job}\" should run", job = name(job)),
        };
        return Some(about(&RULE, job, message).hint(hint));
    }
    if job.is_no_agent() && job.text("script").is_none() {
        let message = msg!("cron-no-script", "\"{$job}\" is a no_agent job with no script", job = name(job));
        return Some(has_nothing_to_do(audit, job, message));
    }
    if job.0.get("prompt").is_some() && job.text("prompt").or(job.text("script")).is_none() && job.skills().is_empty() {
        let message = msg!("cron-no-work", "\"{$job}\" has no prompt, script or skill", job = name(job));
        return Some(has_nothing_to_do(audit, job, message));
    }
    None
}

/// Hermes calculates with these as they stand. Only the count of runs does a current Hermes repair.
fn quoted_number(audit: &Audit<'_>, job: &Job) -> Option<&'static str> {
    let mut keys = vec!["repeat.times"];
    if job.text("schedule.kind") == Some("interval") {
        keys.push("schedule.minutes");
    }
    if !audit.cx.home.version().may_have_current_cron() {
        keys.push("repeat.completed");
    }
    keys.into_iter().find(|key| job.text(key).is_some_and(|text| text.parse::<f64>().is_ok()))
}

fn has_nothing_to_do(audit: &Audit<'_>, job: &Job, message: Message) -> Finding {
    let pause = audit.hermes("pause", job, "");
    let hint = msg!("cron-ask-for-work", "tell the agent what it should do, or {$pause}", pause);
    Finding { fix: audit.pause_fix(job), ..about(&RULE, job, message).hint(hint) }
}

fn has_usable_schedule(job: &Job) -> bool {
    let field = |key| value::at(&job.0, key);
    match job.text("schedule.kind") {
        Some("cron") => job.text("schedule.expr").is_some_and(|it| is_plausible(it) && !When::never_comes(it)),
        Some("interval") => field("schedule.minutes").as_f64().is_some_and(|minutes| minutes > 0.0),
        Some("once") => job.time("next_run_at").or(time::from_json(field("schedule.run_at"))).is_some(),
        _ => false,
    }
}

/// Hermes takes more spellings than cron does, so only what no spelling allows is refused.
fn is_plausible(expression: &str) -> bool {
    let fields: Vec<_> = expression.split_whitespace().collect();
    let fits = |(field, most): (&&str, u32)| {
        let spans = field.split(',').filter_map(|part| part.split('/').next());
        spans
            .flat_map(|span| span.split('-'))
            .filter_map(|number| number.parse::<u32>().ok())
            .all(|number| number <= most)
    };
    let starts_well =
        fields.first().is_some_and(|minutes| minutes.starts_with(|c: char| c.is_ascii_digit() || "*RH".contains(c)));
    expression.starts_with('@')
        || (starts_well && (5..=7).contains(&fields.len()) && fields.iter().zip([59, 23, 31, 12, 7]).all(fits))
}
