//! Our own record of each archive. Undoing one must not depend on Hermes's ledger or snapshots,
//! which Hermes trims and the user may turn off.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::archive::Archived;
use crate::store;

const FILE: &str = "upkeep/archives.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    Curator,
    User,
}

impl Actor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Curator => "curator",
            Self::User => "user",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// The folder that it was in, relative to the home.
    pub from: PathBuf,
    pub at: Time,
    pub by: Actor,
    /// The names of skills inside its folder, which went with it.
    pub along: Vec<String>,
    /// The size of the index before.
    pub index_bytes: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ArchiveLog {
    /// By the archive's folder, relative to the home.
    archives: BTreeMap<String, Entry>,
    /// The time of the last archiving pass that we made or undid.
    pub last_pass: Option<Time>,
    /// By name, the latest time that the suffix of an archive gives.
    #[serde(skip)]
    latest_stamps: OnceLock<HashMap<String, Time>>,
}

impl ArchiveLog {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }

    pub fn save(&self, plan: &mut Plan) -> Result<()> {
        store::encode(self).map(|bytes| plan.store_undoable(FILE, bytes))
    }

    pub fn at(&self, dir: &Path) -> Option<&Entry> {
        self.archives.get(&slashed(dir))
    }

    /// Unless Hermes has since put another skill in that folder.
    pub fn get(&self, archived: &Archived) -> Option<&Entry> {
        self.at(&archived.dir).filter(|entry| entry.name == archived.name)
    }

    pub fn insert(&mut self, dir: &Path, entry: Entry) {
        self.archives.insert(slashed(dir), entry);
    }

    pub fn remove(&mut self, dir: &Path) {
        self.archives.remove(&slashed(dir));
    }

    /// When a skill was archived, if anything says, and by which of our commands; `None` for Hermes.
    pub fn when(&self, home: &Home, archived: &Archived) -> (Option<Time>, Option<Actor>) {
        let record = home.usage().ok().and_then(|usage| usage.record(&archived.name));
        let recorded = record.and_then(|record| time::from_json(&record["archived_at"]));
        // A record has one time for all the archives of its name: that of the latest.
        let latest = self.latest_stamps.get_or_init(|| latest_stamps(home)).get(&archived.name).copied();
        let recorded = recorded.filter(|_| latest <= archived.stamped);
        match self.get(archived) {
            Some(entry) if recorded.is_none_or(|recorded| recorded < entry.at + chrono::TimeDelta::seconds(1)) => {
                (Some(entry.at), Some(entry.by))
            }
            _ => (recorded.max(archived.stamped), None),
        }
    }
}

fn latest_stamps(home: &Home) -> HashMap<String, Time> {
    let mut latest = HashMap::new();
    for archived in home.archives().unwrap_or_default() {
        let Some(stamp) = archived.stamped else { continue };
        let known = latest.entry(archived.name.clone()).or_insert(stamp);
        *known = stamp.max(*known);
    }
    latest
}
