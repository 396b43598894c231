//! A report printed for a Hermes job is only handed over. Whether it arrived shows afterwards, in
//! that job's record.

use serde::{Deserialize, Serialize};

use crate::hermes::channels::{Channels, Reach};
use crate::hermes::cron::{self, Job};
use crate::hermes::{Home, locate};
use crate::schedule::wrapper;

/// What was known when a report was handed over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handover {
    /// The program that printed it.
    tool: String,
    /// The job's target reached nobody, though it may have been mended since.
    unheard: bool,
    /// If Hermes started us, the job's previous run. It is still the last if Hermes died meanwhile.
    previous_run: Option<String>,
}

/// The home whose job runs us, which under `--all-profiles` is not each home that is reported on.
pub struct Courier(Home);

impl Courier {
    pub fn of(home: &Home) -> Self {
        let named = std::env::var_os("HERMES_HOME").and_then(|_| locate::one(None, None).ok());
        let related = named.filter(|named| named.top() == home.top());
        Self(Home::new(related.unwrap_or_else(|| (**home).clone())))
    }

    pub fn hand_over(&self, tool: &str) -> Handover {
        let jobs = self.jobs(tool);
        // Hermes starts a script in the script's own folder.
        let scripts = self.0.path(cron::SCRIPTS).canonicalize().ok();
        let by_hermes = scripts.zip(std::env::current_dir().and_then(|here| here.canonicalize()).ok());
        let by_hermes = !jobs.is_empty() && by_hermes.is_some_and(|(scripts, here)| here.starts_with(scripts));
        Handover {
            tool: tool.to_owned(),
            unheard: jobs.iter().any(|job| self.tells_nobody(job)),
            previous_run: by_hermes.then(|| last_runs(&jobs)),
        }
    }

    /// In doubt it did not: a report twice is better than none.
    pub fn arrived(&self, handover: &Handover) -> bool {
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

fn last_runs(jobs: &[&Job]) -> String {
    jobs.iter().filter_map(|job| job.text("last_run_at")).collect::<Vec<_>>().join(" ")
}
