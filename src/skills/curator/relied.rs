//! Skills that cover memory entries which were then removed. Archiving one would lose what those entries said.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::hermes::Home;
use crate::store::{self, removed_entries};

pub const FILE: &str = "upkeep/relied-on.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Relied {
    /// By the skill's name, how many entries were removed because it covers them.
    pub skills: BTreeMap<String, usize>,
}

impl Relied {
    /// Counts only the entries that are still out of memory.
    pub fn load(home: &Home) -> Result<Self> {
        let mut relied = Self::ever(home)?;
        if relied.skills.is_empty() {
            return Ok(relied);
        }
        let mut counted = HashSet::new();
        // Counting down, so that a removal whose row is lost or damaged holds its skill still.
        let mut logged: BTreeMap<String, (usize, usize)> = BTreeMap::new();
        for row in removed_entries::load(home).unwrap_or_default() {
            let Some(skill) = row.skill else { continue };
            let (rows, absent) = logged.entry(skill.clone()).or_default();
            *rows += 1;
            *absent += usize::from(!row.is_back && counted.insert((skill, row.text)));
        }
        for (skill, entries) in &mut relied.skills {
            let (rows, absent) = logged.get(skill).copied().unwrap_or_default();
            *entries = entries.saturating_sub(rows) + absent;
        }
        relied.skills.retain(|_, entries| *entries > 0);
        Ok(relied)
    }

    /// As stored: every removal, undone or not.
    pub fn ever(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }
}
