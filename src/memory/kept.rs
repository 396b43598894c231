//! What the user has chosen to keep. Unlike seen-state this is their decision, so it has a file of its own.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text;
use crate::change::Plan;
use crate::hermes::Home;
use crate::store;

const FILE: &str = "upkeep/memory-kept.json";
/// Stands where a rule's id would, for an entry that is kept whatever is found about it.
pub const ENTRY: &str = "entry";
/// To keep one of these findings is to keep its entry.
const WOULD_TAKE_ENTRY: [&str; 7] = [
    ENTRY,
    "memory-config",
    "memory-covered",
    "memory-partly-covered",
    "memory-duplicate",
    "memory-stale",
    "memory-procedure",
];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// A [`key`] for each finding about an entry, and the fingerprint of any other.
    pub kept: BTreeSet<String>,
}

/// It stands for the rule and the text, whatever else changes.
pub fn key(rule: &str, entry: &str) -> String {
    text::md5(format!("{rule}\0{entry}"))
}

impl Kept {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }

    pub fn store(&self, plan: &mut Plan) -> Result<()> {
        store::encode(self).map(|bytes| plan.store_undoable(FILE, bytes))
    }

    /// Whether the entry is to stay in memory.
    pub fn holds(&self, entry: &str) -> bool {
        !self.kept.is_empty() && WOULD_TAKE_ENTRY.iter().any(|rule| self.kept.contains(&key(rule, entry)))
    }
}
