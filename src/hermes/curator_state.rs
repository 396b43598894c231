//! `skills/.curator_state`, `skills/.curator_suppressed` and the curator's logs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Map, Value};

use super::value;
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

pub const FILE: &str = "skills/.curator_state";
/// Bundled skills that an update must not bring back, a name a line.
pub const SUPPRESSED: &str = "skills/.curator_suppressed";

/// A folder for each pass, with its `run.json` and `REPORT.md`.
pub const LOGS: &str = "logs/curator";

pub struct CuratorState(Map<String, Value>);

impl CuratorState {
    pub fn read(root: &Path) -> Result<Self> {
        read::json_object(&root.join(FILE)).map(Self)
    }

    pub fn paused(&self) -> bool {
        self.0.get("paused").is_some_and(value::truthy)
    }

    pub fn last_run_at(&self) -> Option<Time> {
        self.0.get("last_run_at").and_then(time::from_json)
    }

    pub fn run_count(&self) -> i64 {
        self.0.get("run_count").and_then(value::integer).unwrap_or(0)
    }
}

pub fn suppressed(root: &Path) -> Result<BTreeSet<String>> {
    let text = read::text(&root.join(SUPPRESSED), read::DATA_LIMIT)?.unwrap_or_default();
    Ok(text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect())
}

/// From when to when each of Hermes's own passes ran, as far as its logs can be read.
pub fn hermes_passes(root: &Path) -> Vec<RangeInclusive<Time>> {
    let span = |name: String| {
        let log = read::json(&root.join(LOGS).join(name).join("run.json")).ok()??;
        let started = time::from_json(&log["started_at"])?;
        let seconds = value::integer(&log["duration_seconds"]).unwrap_or(0);
        log["tool"].is_null().then(|| started..=started + chrono::TimeDelta::seconds(seconds.clamp(0, 86_400) + 1))
    };
    read::names(&root.join(LOGS)).unwrap_or_default().into_iter().filter_map(span).collect()
}
