//! A report printed for a Hermes job is only handed over. Whether it arrived shows afterwards, in
//! that job's record.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::console;
use crate::hermes::Home;
use crate::hermes::channels::{Channels, Reach};
use crate::hermes::cron::{self, Job};
use crate::hermes::locate::{self, Location};
use crate::schedule::wrapper;

/// What was known when a report was handed over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeliveryAttempt {
    /// The program that printed it.
    tool: String,
    /// It was bound not to reach the job's reader, whatever has been mended since.
    unheard: bool,
    /// If Hermes started us, the job's previous run. It is still the last if Hermes died meanwhile.
    previous_run: Option<String>,
}

/// The home whose job runs us, which under `--all-profiles` is not each home that is reported on.
pub struct HermesDelivery(Home);

impl HermesDelivery {
    pub fn of(home: &Location) -> Self {
        let named = std::env::var_os("HERMES_HOME").and_then(|_| locate::one(None, None).ok());
        let named = named.filter(|named| !has_started_us(home) && (has_started_us(named) || named.top() == home.top()));
        Self(Home::new(named.unwrap_or_else(|| home.clone())))
    }

    pub fn hand_over(&self, tool: &str) -> DeliveryAttempt {
        let jobs = self.jobs(tool);
        DeliveryAttempt {
            tool: tool.to_owned(),
            // Trying the job's command on a terminal must not use up its report.
            unheard: jobs.iter().any(|job| self.tells_nobody(job) || console::is_watched()),
            previous_run: (!jobs.is_empty() && has_started_us(&self.0)).then(|| last_runs(&jobs)),
        }
    }

    /// In doubt it did not: a report twice is better than none.
    pub fn arrived(&self, handover: &DeliveryAttempt) -> bool {
        let jobs = self.jobs(&handover.tool);
        let lost = |job: &&Job| job.delivery_error().is_some() || job.has_failed() || self.tells_nobody(job);
        let never_finished = |before: &String| jobs.is_empty() || *before == last_runs(&jobs);
        self.0.cron_jobs().is_ok()
            && !handover.unheard
            && !jobs.iter().any(lost)
            && !handover.previous_run.as_ref().is_some_and(never_finished)
    }

    /// The jobs that run `tool`. Paused ones count only if there is no other.
    fn jobs(&self, tool: &str) -> Vec<&Job> {
        let all = self.0.cron_jobs().unwrap_or_default().iter();
        let ours = all.filter(|job| wrapper::run_by(job, &self.0).is_some_and(|run| run.tool == tool && !run.mails));
        let (active, paused): (Vec<_>, _) = ours.partition(|job| job.is_active());
        if active.is_empty() { paused } else { active }
    }

    /// For any other target that leads nowhere, Hermes records a delivery error.
    fn tells_nobody(&self, job: &Job) -> bool {
        matches!(Channels::of(&self.0).reach(&job.targets(), job.origin()), Reach::Local | Reach::NoOrigin)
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
