//! The skills that the home had at the last pass. It is kept outside `skills/`, so that their loss is noticed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::archive_log::ArchiveLog;
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::change::{self, Plan};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::usage::Activity;
use crate::hermes::{Home, archive};
use crate::store;

pub const FILE: &str = "upkeep/skills.json";
/// How long a skill that has gone is remembered, and so how slow a loss of many can be.
const REMEMBERED_DAYS: u64 = 60;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// By name.
    pub skills: BTreeMap<String, Known>,
    /// The usage records that were of no skill, live or archived.
    orphan_records: BTreeSet<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    /// Its folder, relative to the home.
    pub dir: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub used: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_hub: bool,
    /// When it took over a record that had no skill.
    #[serde(skip_serializing_if = "Option::is_none")]
    appeared: Option<Time>,
    /// When it was first missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed: Option<Time>,
    /// When it was reported as one of many that had gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed_with_others: Option<Time>,
}

impl Inventory {
    /// A damaged list is made anew.
    pub fn load(home: &Home) -> Self {
        store::load(&home.path(FILE)).ok().flatten().unwrap_or_default()
    }

    /// When a live skill of this name took over an older record, if it did.
    pub fn appeared(&self, name: &str, now: Time) -> Option<Time> {
        if self.orphan_records.contains(name) { Some(now) } else { self.skills.get(name)?.appeared }
    }

    /// The list as it is now: the live skills, and those that went missing lately. `safe_now` is never too late.
    pub fn updated(&self, home: &Home, now: Time, safe_now: Time) -> Result<Self> {
        let (usage, provenance, log) = (home.usage()?, home.provenance()?, ArchiveLog::load(home)?);
        let mut skills = BTreeMap::new();
        for skill in home.library().skills.iter().rev() {
            let Activity { uses, pinned, .. } = usage.activity(skill);
            let known = Known {
                dir: slashed(home.relative(&skill.dir)),
                // The usage records may be lost before the skill is.
                used: uses > 0 || self.skills.get(&skill.name).is_some_and(|known| known.used),
                pinned,
                from_hub: provenance.hub_entry(skill).is_some(),
                appeared: self.appeared(&skill.name, now),
                ..Known::default()
            };
            skills.insert(skill.name.clone(), known);
        }

        let mut archived = HashSet::new();
        for archive in home.archives()?.iter().filter(|archive| !archive.empty) {
            archived.extend([&archive.name, &archive.folder]);
            archived.extend(log.get(archive).into_iter().flat_map(|entry| &entry.along));
        }
        let is_there = |name: &String| skills.contains_key(name) || archived.contains(name);
        let orphan_records = usage.records.keys().filter(|key| !is_there(key)).cloned().collect();

        let mut missing = Vec::new();
        for (name, known) in self.skills.iter().filter(|(name, _)| !is_there(name)) {
            let has_another_name = home.path(&known.dir).join(SKILL_FILE).is_file();
            // Hermes archives a folder with the skills inside it, and records only the outer one.
            let went_inside_another = Path::new(&known.dir).ancestors().skip(1).any(|above| {
                let inner = Path::new(&known.dir).strip_prefix(above).unwrap_or(above);
                let outer = Path::new(archive::FOLDER).join(above.file_name().unwrap_or_default());
                home.path(outer).join(inner).join(SKILL_FILE).is_file()
            });
            let is_uninstalled =
                known.from_hub && home.path(HUB_LOCK).is_file() && !provenance.has_hub_entry(name, &known.dir);
            let is_long_ago = known.missed.is_some_and(|missed| safe_now - missed > time::days(REMEMBERED_DAYS));
            if has_another_name || went_inside_another || is_uninstalled || is_long_ago {
                continue;
            }
            let Activity { uses, pinned, .. } = usage.activity_under(&[name]);
            let missed = known.missed.or(Some(safe_now));
            let (used, pinned) = (known.used || uses > 0, known.pinned || pinned);
            missing.push((name.clone(), Known { used, pinned, missed, ..known.clone() }));
        }
        skills.extend(missing);
        Ok(Self { skills, orphan_records })
    }

    /// Takes the skills that a command removes off the list, since they are not lost. An undo is the exception: a
    /// skill that it takes away had been brought back, and is as lost as it was before.
    pub fn forget_removed(home: &Home, plan: &mut Plan) -> Result<()> {
        if plan.actions.iter().any(|it| it.action == "undo") {
            return Ok(());
        }
        let purged = plan.actions.iter().filter(|it| it.action == "purge");
        let mut removed: Vec<_> = purged.map(|it| it.subject.as_str()).collect();
        if let Some(after) = change::predict(home, plan) {
            let staying: HashSet<_> = after.iter().map(|skill| &skill.name).collect();
            removed.extend(home.library().iter().filter(|it| !staying.contains(&it.name)).map(|it| it.name.as_str()));
        }
        if removed.is_empty() {
            return Ok(());
        }
        let mut inventory = Self::load(home);
        let known = inventory.skills.len();
        for name in removed {
            inventory.skills.remove(name);
        }
        if inventory.skills.len() < known { plan.store(FILE, &inventory) } else { Ok(()) }
    }
}
