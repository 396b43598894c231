//! Skills that memory entries gave way to. Archiving one would lose what those entries said.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::hermes::Home;
use crate::store;

pub const FILE: &str = "upkeep/relied-on.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Relied {
    /// By the skill's name, how many entries were removed in its favour.
    pub skills: BTreeMap<String, usize>,
}

impl Relied {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }
}
