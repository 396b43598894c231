//! The list of jobs itself: records that make no sense, and records that have gone.

use std::collections::HashSet;

use super::{Audit, about};
use crate::base::text::{count, excerpt, slashed, some_of};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::hermes::{snapshot, value};
use crate::job::ROUND;

pub static INVALID: Rule = Rule::new(
    "cron-invalid",
    Severity::Error,
    "Cron jobs that are not valid",
    "A record in `cron/jobs.json` has no usable schedule, no id of its own, or no script although it is a `no_agent` \
     job. Hermes skips or fails such a job, and a record that is not an object stops all jobs. It also takes a quoted \
     \"false\" for true.",
);

pub static VANISHED: Rule = Rule::new(
    "cron-jobs-vanished",
    Severity::Error,
    "Cron jobs that have gone",
    "Recurring jobs with no repeat limit were there at the last report and are gone. It is an error when at least two, \
     and at least half, went at once; fewer are a note, since they were probably removed on purpose.",
);

pub fn check(audit: &mut Audit<'_>, jobs: &[Job]) {
    let mut ids = HashSet::new();
    let by_hand = format!("stop the gateway, then mend {}", audit.cx.home.path(cron::FILE).display());
    if !audit.cx.home.version().may_have_current_cron() && cron::is_keyed(&audit.cx.home.path(cron::FILE)) {
        let message = "has its jobs keyed by id, but this version of Hermes reads only a list";
        audit.raise(Finding::new(&INVALID, "jobs.json", message).path(cron::FILE).hint(&by_hand));
    }
    for (index, job) in jobs.iter().enumerate() {
        let anonymous = |message: String| {
            let finding = Finding::new(&INVALID, format!("jobs.json#{}", index + 1), message);
            finding.identity(job.0.to_string()).path(cron::FILE).hint(&by_hand)
        };
        let invalid = |predicate: &str| about(&INVALID, job, predicate);
        let finding = match (job.text("id"), schedule_fault(job)) {
            _ if !job.0.is_object() => anonymous(format!("is not a job: {}", excerpt(&job.0.to_string(), 40))),
            (None, _) => anonymous(format!("\"{}\" has no id", excerpt(job.label(), 40))),
            (Some(id), _) if !ids.insert(id) => invalid("has the id of an earlier job").hint(&by_hand),
            _ if !job.is_active() => continue,
            _ if let Some(key) = ["enabled", "no_agent"].into_iter().find(|key| value::is_quoted_no(&job.0[key])) => {
                invalid(&format!("has `{key}` in quotes, which Hermes takes for true")).hint(&by_hand)
            }
            (_, Some(fault)) => invalid(&fault).hint(audit.hermes("edit", job, "--schedule WHEN")),
            _ if job.is_no_agent() && job.text("script").is_none() => {
                invalid("is a no_agent job with no script").hint(audit.hermes("edit", job, "--script FILE"))
            }
            _ => continue,
        };
        audit.raise(finding);
    }
    check_vanished(audit, jobs);
}

fn schedule_fault(job: &Job) -> Option<String> {
    let field = |key| value::at(&job.0, key);
    let is_usable = match job.text("schedule.kind") {
        Some("cron") => job.text("schedule.expr").is_some_and(is_plausible),
        Some("interval") => field("schedule.minutes").as_f64().is_some_and(|minutes| minutes > 0.0),
        Some("once") => job.time("next_run_at").or(crate::base::time::from_json(field("schedule.run_at"))).is_some(),
        _ => false,
    };
    let shown = job.text("schedule.expr").map_or_else(|| field("schedule").to_string(), str::to_owned);
    (!is_usable).then(|| format!("has a schedule that Hermes cannot use: {}", excerpt(&shown, 60)))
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

fn check_vanished(audit: &mut Audit<'_>, jobs: &[Job]) {
    // Ours are `upkeep-overdue`'s to miss, which knows when they were removed on purpose.
    let endless = jobs.iter().filter(|job| job.is_endless() && !job.label().starts_with(ROUND));
    audit.after.endless =
        endless.filter_map(|job| Some((job.text("id")?.to_owned(), excerpt(job.label(), 40)))).collect();

    let before = &audit.before.endless;
    let present: HashSet<_> = jobs.iter().filter_map(|job| job.text("id")).collect();
    // A job that was made anew under its old name is no loss.
    let remade: HashSet<_> =
        audit.after.endless.iter().filter(|(id, _)| !before.contains_key(*id)).map(|(_, name)| name).collect();
    let gone = before.iter().filter(|(id, name)| !present.contains(id.as_str()) && !remade.contains(name));
    let (ids, names): (Vec<_>, Vec<_>) = gone.map(|(id, name)| (id.as_str(), name.as_str())).unzip();
    if ids.is_empty() {
        return;
    }
    let message = format!("lost {} of its {}: {}", ids.len(), count(before.len(), "recurring job"), some_of(&names, 5));
    let is_mass = ids.len() >= 2 && ids.len() * 2 >= before.len();
    let mut finding = Finding::new(&VANISHED, "jobs.json", message)
        .identity(ids.join(" "))
        .severity(if is_mass { Severity::Error } else { Severity::Info })
        .path(cron::FILE);
    let copies = snapshot::list(&audit.cx.home.root).unwrap_or_default().into_iter();
    let holds_one = |path: &std::path::PathBuf| {
        cron::read_jobs(path).unwrap_or_default().iter().any(|job| job.text("id").is_some_and(|id| ids.contains(&id)))
    };
    let copy = copies.map(|it| audit.cx.home.path(it.dir).join(snapshot::CRON_JOBS)).filter(holds_one).max();
    finding.hint = copy.map(|path| format!("there is a copy in {}", slashed(&path)).into());
    audit.raise(finding.data("ids", ids).data("names", names));
}
