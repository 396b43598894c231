//! `skills/.curator_state` and `skills/.curator_suppressed`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value};

use super::{read, value};
use crate::error::Result;
use crate::time::{self, Time};

pub const FILE: &str = "skills/.curator_state";
/// Bundled skills that an update must not bring back, a name a line.
pub const SUPPRESSED: &str = "skills/.curator_suppressed";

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
