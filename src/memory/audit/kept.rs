//! Findings that the user has overruled. Unlike seen-state this is their decision, so it has a file of its own.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::change::Plan;
use crate::hermes::Home;
use crate::store;

const FILE: &str = "upkeep/memory-kept.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    /// [`super::Item::token`]s.
    pub kept: BTreeSet<String>,
}

impl Kept {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }

    /// Plans to silence `items`.
    pub fn add(home: &Home, items: &[&super::Item], plan: &mut Plan) -> Result<()> {
        let mut file = Self::load(home)?;
        let before = file.kept.len();
        for item in items.iter().filter(|item| file.kept.insert(item.token.clone())) {
            plan.action("keep", &item.finding.subject);
        }
        if file.kept.len() > before { plan.store(FILE, &file) } else { Ok(()) }
    }
}
