//! Which of our programs run on a schedule, and when they last did, so that one that stops is missed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::base::time::{self, Time};
use crate::settings::Route;
use crate::store;

pub const FILE: &str = "upkeep/scheduled/roster.json";

/// Enough to span a weekend, for a job that runs on weekdays.
const RUNS_KEPT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct RunHistory {
    /// By the program's name.
    #[serde(rename = "duties")]
    pub tools: BTreeMap<String, ScheduledTool>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ScheduledTool {
    /// `None` for a schedule that was set up by hand.
    pub installed: Option<Installed>,
    /// The last run of each of the last few days on which it ran, oldest first.
    runs: Vec<Time>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Installed {
    pub at: Time,
    pub scheduler: String,
    pub route: Route,
    /// The longest that the schedule leaves between two runs.
    pub gap_days: u64,
    /// The schedule's `--config`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<PathBuf>,
}

impl RunHistory {
    /// A damaged history is an empty one, which the next scheduled runs fill again.
    pub fn load(root: &Path) -> Self {
        store::load(&root.join(FILE)).ok().flatten().unwrap_or_default()
    }

    /// Tells whether it changed anything. Installing what was there already does not restart the wait.
    pub fn record_installed(&mut self, tool: &str, installed: Installed, is_new: bool) -> bool {
        let scheduled = self.tools.entry(tool.to_owned()).or_default();
        let changes = is_new || scheduled.installed.as_ref().is_none_or(|old| old.scheduler != installed.scheduler);
        if changes {
            scheduled.installed = Some(installed);
        }
        changes
    }

    /// Forgets `tool`, unless another scheduler runs it. Tells whether it did.
    pub fn forget(&mut self, tool: &str, scheduler: &str) -> bool {
        let installed = self.tools.get(tool).and_then(|scheduled| scheduled.installed.as_ref());
        installed.is_none_or(|installed| installed.scheduler == scheduler) && self.tools.remove(tool).is_some()
    }

    pub fn record_scheduled_run(&mut self, tool: &str, now: Time) {
        let runs = &mut self.tools.entry(tool.to_owned()).or_default().runs;
        runs.retain(|run| run.date_naive() < now.date_naive());
        runs.push(now);
        runs.drain(..runs.len().saturating_sub(RUNS_KEPT));
    }
}

impl ScheduledTool {
    pub fn last_run(&self) -> Option<Time> {
        self.runs.last().copied()
    }

    /// The longest pause to expect: as installed, else as observed, else the usual week.
    pub fn gap(&self) -> TimeDelta {
        let gaps = self.runs.iter().zip(self.runs.iter().skip(1)).map(|(earlier, later)| *later - *earlier);
        match (&self.installed, gaps.max()) {
            (Some(installed), _) => time::days(installed.gap_days),
            (None, Some(longest)) if self.runs.len() > 2 => longest.max(time::days(1)),
            (None, longest) => longest.unwrap_or_default().max(time::days(7)),
        }
    }

    /// Since when it has been silent, if that is half as long again as its gap, and a day at least.
    pub fn missed_since(&self, now: Time) -> Option<Time> {
        let since = self.last_run().max(self.installed.as_ref().map(|installed| installed.at))?;
        (now - since > self.gap() + (self.gap() / 2).max(time::days(1))).then_some(since)
    }
}
