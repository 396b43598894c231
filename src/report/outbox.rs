//! What a job did. Looking at the home again would not find it, so it waits here until delivered.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::store;

pub const FILE: &str = "upkeep/outbox.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    /// The job that delivers it; `None` for whichever runs next.
    pub job: Option<String>,
    /// It is owed to the scheduled report, so a run by hand shows it but leaves it here.
    pub scheduled: bool,
    pub finding: Finding,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outbox {
    pub notices: Vec<Notice>,
}

impl Outbox {
    /// A damaged outbox is an empty one: archives are then found again from the folders.
    pub fn load(root: &Path) -> Self {
        store::load(&root.join(FILE)).ok().flatten().unwrap_or_default()
    }
}
