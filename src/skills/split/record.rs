//! When each skill was split and how long it was, so that the saving can be measured later.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::time::Time;
use crate::change::Plan;
use crate::hermes::Home;
use crate::store;

const FILE: &str = "upkeep/splits.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Splits {
    /// The last split of each skill, by its name.
    pub skills: BTreeMap<String, Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub at: Time,
    /// How much shorter `SKILL.md` became.
    pub bytes_saved: usize,
    /// How much went into each file.
    pub bytes_moved: BTreeMap<String, usize>,
}

impl Splits {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }

    pub fn save(&self, plan: &mut Plan) -> Result<()> {
        store::encode(self).map(|bytes| plan.store_undoable(FILE, bytes))
    }
}
