//! A report printed for a Hermes job is only handed over. Whether it arrived shows afterwards, in
//! that job's record.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::wrapper;
use crate::hermes::Home;
use crate::hermes::channels::{Channels, Reach};
use crate::hermes::cron::{self, Job};
use crate::hermes::locate::{self, Location};

/// What was known when a report was handed over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeliveryAttempt {
    /// The program that printed it.
    tool: String,
    /// It was bound not to reach the job's reader, whatever has been fixed since.
    unheard: bool,
    /// If Hermes started us, the job's previous run. It is still the last if Hermes died meanwhile.
    previous_run: Option<String>,
}

/// The home whose job runs us, which under `--all-profiles` is not each home that is reported on.
pub struct HermesDelivery {
    home: Home,
    job_names: Vec<&'static str>,
}

impl HermesDelivery {
    pub fn of(home: &Location, job_names: &[&'static str]) -> Self {
        let named = std::env::var_os("HERMES_HOME").and_then(|_| locate::one(None, None).ok());
        let named = named.filter(|named| !has_started_us(home) && (has_started_us(named) || named.top() == home.top()));
        Self { home: Home::new(named.unwrap_or_else(|| home.clone())), job_names: job_names.to_vec() }
    }

    /// To be called before a report is printed. `is_watched`: it goes to a terminal.
    pub fn hand_over(&self, tool: &str, is_watched: bool) -> DeliveryAttempt {
        let jobs = self.jobs(tool);
        DeliveryAttempt {
            tool: tool.to_owned(),
            // Trying the job's command on a terminal must not use up its report.
            unheard: jobs.iter().any(|job| self.tells_nobody(job) || is_watched),
            previous_run: (!jobs.is_empty() && has_started_us(&self.home)).then(|| last_runs(&jobs)),
        }
    }

    /// In doubt it did not: a report twice is better than none.
    pub fn arrived(&self, attempt: &DeliveryAttempt) -> bool {
        let jobs = self.jobs(&attempt.tool);
        let lost = |job: &&Job| job.delivery_error().is_some() || job.has_failed() || self.tells_nobody(job);
        let never_finished = |before: &String| jobs.is_empty() || *before == last_runs(&jobs);
        self.home.cron_jobs().is_ok()
            && !attempt.unheard
            && !jobs.iter().any(lost)
            && !attempt.previous_run.as_ref().is_some_and(never_finished)
    }

    /// The jobs that run `tool`. Paused ones count only if there is no other.
    fn jobs(&self, tool: &str) -> Vec<&Job> {
        let all = self.home.cron_jobs().unwrap_or_default().iter();
        let ours = all.filter(|job| {
            wrapper::run_by(job, &self.home, &self.job_names).is_some_and(|run| run.tool == tool && !run.mails)
        });
        let (active, paused): (Vec<_>, _) = ours.partition(|job| job.is_active());
        if active.is_empty() { paused } else { active }
    }

    /// For any other target that leads nowhere, Hermes records a delivery error.
    fn tells_nobody(&self, job: &Job) -> bool {
        matches!(Channels::of(&self.home).reach(&job.targets(), job.origin()), Reach::Local | Reach::NoOrigin)
    }
}

/// Hermes starts a script in the script's own folder.
fn has_started_us(home: &Location) -> bool {
    let (scripts, here) = (home.root.join(cron::SCRIPTS).canonicalize(), Path::new(".").canonicalize());
    scripts.is_ok_and(|scripts| here.is_ok_and(|here| here.starts_with(scripts)))
}

fn last_runs(jobs: &[&Job]) -> String {
    jobs.iter().filter_map(|job| job.text("last_run_at")).collect::<Vec<_>>().join(" ")
}
