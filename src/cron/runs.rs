//! A job's recent runs, put together from all that Hermes records, and how often it should have run.

use chrono::TimeDelta;

use super::cause::Cause;
use super::when::When;
use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::hermes::cron::Job;
use crate::hermes::cron_output::{self, Ending};
use crate::hermes::cron_runs::{Execution, Status};
use crate::hermes::{Home, value};

/// The name of an output has whole seconds only.
const SLACK: TimeDelta = TimeDelta::seconds(1);
/// A job and its copy are made, and run, one after the other.
const MOST_SECONDS_APART: i64 = 5 * 60;

pub struct Run {
    pub at: Time,
    pub ending: Ending,
    /// The error of the script that gathers data for the model, after which Hermes still records `ok`.
    pub script_error: Option<String>,
    /// As [`Execution::delivery`].
    pub delivery: Option<String>,
}

impl Run {
    pub fn error(&self) -> Option<&str> {
        match &self.ending {
            Ending::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// A failure that Hermes does not count as one: its text, and its cause.
    pub fn hidden_error(&self, job: &Job) -> Option<(&str, Cause)> {
        if let Some(error) = self.script_error.as_deref().filter(|_| self.error().is_none()) {
            return Some((error, Cause::of_script(error)));
        }
        // A job may well report another thing's error, so only what is never a report counts.
        let words = self.words()?;
        let opening = words.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_error = match job.is_no_agent() {
            true => words.starts_with("Traceback (most recent call last)"),
            false => {
                ["API call failed", "Error code: ", "CRON_FAILURE]"].iter().any(|start| opening.starts_with(start))
            }
        };
        is_error.then(|| (words, Cause::of_run(job, words)))
    }

    pub fn words(&self) -> Option<&str> {
        match &self.ending {
            Ending::Said(words) => Some(words),
            _ => None,
        }
    }
}

/// Newest first. A database that cannot be read is left out: the caller reports it.
pub fn of(home: &Home, job: &Job) -> Result<Vec<Run>> {
    let executions = home.executions().map(|all| all.of(job.text("id").unwrap_or_default())).unwrap_or_default();
    let mut executions = executions.iter().rev().peekable();
    let mut runs = Vec::new();
    for output in cron_output::list(home, job)? {
        // An output is saved when its run ends, so it belongs to the last run that began before it.
        while let Some(later) = executions.next_if(|it| it.at > output.at + SLACK) {
            runs.extend(unsaved(later));
        }
        let mut run = Run { at: output.at, ending: output.ending, script_error: output.script_error, delivery: None };
        if let Some(execution) = executions.next_if(|it| output.at - it.at < time::hours(12)) {
            run.delivery.clone_from(&execution.delivery);
            if let Some(error) = execution.error.clone().filter(|_| execution.status == Status::Failed) {
                run.ending = Ending::Failed(error);
            }
        }
        runs.push(run);
    }
    runs.extend(executions.filter_map(unsaved));

    // The job's own record outlasts the other two.
    let last_failure = time::from_json(value::at(&job.0, "last_failure.at")).zip(job.text("last_failure.detail"));
    let last_error = job.time("last_run_at").filter(|_| job.has_failed()).zip(job.text("last_error"));
    for (at, error) in last_error.into_iter().chain(last_failure) {
        if !runs.iter().any(|run| run.error().is_some() && (at - run.at).abs() < time::hours(1)) {
            runs.push(Run { at, ending: Ending::Failed(error.to_owned()), script_error: None, delivery: None });
        }
    }
    runs.sort_by_key(|run| std::cmp::Reverse(run.at));
    Ok(runs)
}

/// Whether `run` is the one that the job's record describes, or a later one.
pub fn is_latest(job: &Job, run: &Run) -> bool {
    job.time("last_run_at").is_none_or(|last| last - run.at < time::hours(1))
}

/// A run of which no output is kept. `None` while it is still running.
fn unsaved(execution: &Execution) -> Option<Run> {
    let ending = match execution.status {
        Status::Running => return None,
        Status::Completed => Ending::Unknown,
        Status::Failed | Status::Unknown => Ending::Failed(execution.error.clone().unwrap_or_default()),
    };
    Some(Run { at: execution.at, ending, script_error: None, delivery: execution.delivery.clone() })
}

/// How often a recurring job is due after `from` and until `to`. `None` for a schedule that we cannot follow.
pub fn times_due(job: &Job, from: Time, to: Time) -> Option<u64> {
    match job.text("schedule.kind")? {
        "interval" => {
            let minutes = value::integer(value::at(&job.0, "schedule.minutes")).filter(|minutes| *minutes > 0)?;
            Some(((to - from).num_minutes() / minutes).try_into().unwrap_or(0))
        }
        "cron" => {
            let expression = job.text("schedule.expr").filter(|text| text.split_whitespace().count() == 5)?;
            let when = When::parse(expression).ok().filter(When::is_read_alike_by_hermes)?;
            let local = |time: Time| time.with_timezone(&job.zone()).naive_local();
            Some(when.times_between(local(from), local(to)))
        }
        _ => None,
    }
}

/// Whether two jobs with the same schedule fire at the same moments. An interval counts from each job's own last run,
/// and a cron expression is read in the zone of each job's profile.
pub fn fire_together(job: &Job, other: &Job) -> bool {
    let apart = job.time("next_run_at").zip(other.time("next_run_at")).map(|(one, two)| (one - two).num_seconds());
    let Some(minutes) = value::integer(value::at(&job.0, "schedule.minutes")).filter(|minutes| *minutes > 0) else {
        return apart == Some(0) || job.zone() == other.zone();
    };
    let period = minutes.saturating_mul(60);
    let offset = apart.map(|apart| apart.rem_euclid(period));
    offset.is_some_and(|offset| offset.min(period - offset) <= (period / 10).min(MOST_SECONDS_APART))
}
