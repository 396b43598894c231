//! Jobs that run less often than their schedule says, though none is overdue at the moment.

use serde::{Deserialize, Serialize};

use super::{invalid, scheduler, state};
use crate::base::text::excerpt;
use crate::base::time::{self, Time};
use crate::cron::audit::{Audit, about, name, subject};
use crate::cron::runs::{is_latest, times_due};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::hermes::value;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-missed-runs",
    impact: Impact::Harm,
    title: "Cron jobs that skip runs",
    why: "Hermes moves on to the next run, and lists the job as fine.",
    explanation: "The job has not run for two days although it was due twice, or it ran less than half as often as it \
                  was due, or it runs at most twice a week and skipped one run, \
                  or Hermes recorded that it could not start a run. Time during which it was seen paused, or \
                  with another schedule, is not counted. A last run that only started late is a note.",
    example: "The machine sleeps at night, and the 03:00 backup ran twice in two weeks.",
    ..Rule::USUAL
};

/// With fewer runs due, a share of them says little.
const LEAST_DUE: u64 = 4;
const DAYS_BETWEEN_COUNTS: u64 = 3;
const COUNTS_KEPT: usize = 10;

/// What earlier reports saw of one job.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Counts {
    /// `None` while it is paused.
    schedule: Option<String>,
    /// When it was first seen resumed, or with a new schedule. Nothing before that is held against it.
    restarted: Option<Time>,
    /// Hermes's count of its runs, oldest first.
    taken: Vec<(Time, u64)>,
}

impl Counts {
    pub fn last_taken(&self) -> Option<Time> {
        self.taken.last().map(|(at, _)| *at)
    }

    fn updated(before: Option<&Self>, job: &Job, now: Time) -> Self {
        let schedule = job.is_active().then(|| job.schedule());
        let mut counts = match before {
            Some(before) if before.schedule == schedule => before.clone(),
            _ => Self { schedule, restarted: before.map(|_| now), taken: Vec::new() },
        };
        let Some(count) = job.run_count().filter(|_| job.is_active()) else { return counts };
        // A clock that was wrong, or a list of jobs that was put back, leaves counts that mean nothing.
        counts.taken.retain(|(at, earlier)| *at <= now && *earlier <= count);
        if counts.last_taken().is_none_or(|last| now - last >= time::days(DAYS_BETWEEN_COUNTS)) {
            counts.taken.push((now, count));
            counts.taken.drain(..counts.taken.len().saturating_sub(COUNTS_KEPT));
        }
        counts
    }
}

pub fn check(audit: &mut Audit<'_>) {
    if audit.is_scheduler_down {
        audit.outcome.unchecked.push(&RULE);
    }
    for job in audit.jobs.iter().filter(|job| !job.schedule().is_empty()) {
        let mut counts = Counts::updated(audit.before.counts.get(subject(job)), job, audit.cx.now);
        let is_explained = audit.is_scheduler_down
            || [&invalid::RULE, &state::STOPPED, &scheduler::OVERDUE].iter().any(|rule| audit.has_raised(rule, job))
            || job.time("quota_hold_until").is_some();
        if is_explained {
            // These runs are accounted for, and must not be reported again once the cause has gone.
            counts.schedule = None;
        } else if let Some(finding) = fault(audit, job, &counts).filter(|_| job.is_active()) {
            let summary = msg!("cron-skip-together", "Cron jobs skip runs, as when the machine or the gateway is off");
            let hint =
                msg!("cron-missed-hint", "keep Hermes running when it is due; its runs: {$why}", why = audit.why(job));
            audit.watch(finding.cause("cron missed runs", Some(summary)).hint(hint));
        } else if let Some(finding) = rare_run_skipped(audit, job, &counts) {
            audit.watch(finding);
        }
        audit.after.counts.insert(subject(job).to_owned(), counts);
    }
}

fn fault(audit: &Audit<'_>, job: &Job, counts: &Counts) -> Option<Finding> {
    let skipped = not_started(job).or_else(|| silent(audit, job, counts)).or_else(|| too_seldom(audit, job, counts));
    if let Some(message) = skipped {
        return Some(about(&RULE, job, message));
    }
    job.text("last_dispatch.kind").filter(|kind| matches!(*kind, "late" | "catch_up"))?;
    let minutes = value::at(&job.0, "last_dispatch.lateness_seconds").as_f64()? as i64 / 60;
    let message =
        msg!("cron-started-late", "\"{$job}\" last started {$minutes} minutes late", job = name(job), minutes);
    let finding = about(&RULE, job, message).identity(format!("{} late", subject(job)));
    Some(finding.severity(Severity::Info).impact(Impact::Minor))
}

fn not_started(job: &Job) -> Option<Message> {
    let error = excerpt(job.text("last_fire_error.detail")?, 100);
    Some(msg!(
        "cron-not-started",
        "Hermes could not start \"{$job}\" when it was due: {$error}",
        job = name(job),
        error
    ))
}

fn silent(audit: &Audit<'_>, job: &Job, counts: &Counts) -> Option<Message> {
    let last_run = job.time("last_run_at");
    let since = last_run.max(job.time("created_at"))?.max(counts.restarted.unwrap_or_default());
    let due = times_due(job, since, audit.cx.now - time::hours(2))?;
    if due < 2 || audit.cx.now - since <= time::days(2) {
        return None;
    }
    let (job, span) = (name(job), audit.since(since));
    Some(match last_run {
        Some(_) => {
            msg!("cron-silent", "\"{$job}\" has not run for {$span}, though it was due {$due} times", job, span, due)
        }
        None => msg!(
            "cron-never-ran",
            "\"{$job}\" has never run, though it was due {$due} times in {$span}",
            job,
            span,
            due
        ),
    })
}

/// Of a weekly or monthly job, one skipped run is worth hearing of: the next is far off.
fn rare_run_skipped(audit: &Audit<'_>, job: &Job, counts: &Counts) -> Option<Finding> {
    let now = audit.cx.now;
    let next = job.time("next_run_at").filter(|next| job.is_active() && *next - now > time::days(1))?;
    let since = job.time("last_run_at").max(job.time("created_at"))?.max(counts.restarted.unwrap_or_default());
    // A job can have a time zone of its own, so the day after its last run does not count.
    let is_skipped = times_due(job, since + time::days(1), now - time::hours(2))? > 0;
    if !is_skipped || times_due(job, now, now + time::days(7))? > 2 {
        return None;
    }
    let message = msg!(
        "cron-skipped-rare",
        "\"{$job}\" skipped a run: it has not run for {$span}, and is next due on {$next}",
        job = name(job),
        span = audit.since(since),
        next = time::day(next)
    );
    let hint = msg!("cron-skipped-rare-hint", "run it now: {$run}", run = audit.hermes("run", job, ""));
    Some(about(&RULE, job, message).hint(hint))
}

fn too_seldom(audit: &Audit<'_>, job: &Job, counts: &Counts) -> Option<Message> {
    let now = audit.cx.now;
    let (since, ran) = counted(job, counts, now).or_else(|| recorded(audit, job, counts))?;
    let due = times_due(job, since, now)?;
    // A frequent job waits for its own last run, so no more than one run an hour is asked of it.
    let asked = due.min((now - since).num_hours().unsigned_abs());
    if due < LEAST_DUE || now - since < time::days(2) || ran.saturating_mul(2) >= asked {
        return None;
    }
    let span = audit.since(since);
    Some(msg!(
        "cron-seldom",
        "\"{$job}\" ran {$ran} of the {$due} times that it was due in {$span}",
        job = name(job),
        ran,
        due,
        span
    ))
}

/// The runs since the latest report that is long enough ago to judge by.
fn counted(job: &Job, counts: &Counts, now: Time) -> Option<(Time, u64)> {
    let is_long_ago = |at: Time| now - at >= time::days(2) && times_due(job, at, now) >= Some(LEAST_DUE);
    let (at, count) = counts.taken.iter().rfind(|(at, _)| is_long_ago(*at))?;
    let ran = job.run_count()?.saturating_sub(*count);
    // A count that has missed the last run is not being kept.
    (ran > 0 || job.time("last_run_at") <= Some(*at)).then_some((*at, ran))
}

/// The runs that Hermes's own records show, for a job that no report has counted yet.
fn recorded(audit: &Audit<'_>, job: &Job, counts: &Counts) -> Option<(Time, u64)> {
    let (runs, now) = (audit.runs(job), audit.cx.now);
    if counts.restarted.is_some() {
        return None;
    }
    // Its last two gaps are right, so an earlier gap was a pause, or another schedule.
    if runs.get(2).is_some_and(|third| times_due(job, third.at, now) <= Some(3)) {
        return None;
    }
    let is_whole = runs.len() > 2 && runs.first().is_some_and(|last| is_latest(job, last));
    if let Some(oldest) = runs.last().filter(|_| is_whole) {
        let since = oldest.at.max(now - time::days(30));
        return Some((since, runs.iter().filter(|run| run.at > since).count() as u64));
    }
    // Its whole life may hold pauses and other schedules, so only a count far below even a daily job's is believed.
    let (created, ran) = (job.time("created_at")?, job.run_count().filter(|ran| *ran > 0)?);
    let asked = times_due(job, created, now)?.min((now - created).num_days().unsigned_abs());
    (ran.saturating_mul(4) < asked).then_some((created, ran))
}
