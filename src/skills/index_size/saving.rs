//! The skills that the index pays for and nobody uses, and exactly what being rid of them would save.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::time::Time;
use crate::hermes::Home;
use crate::hermes::index::{Index, View};
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::job::Context;
use crate::settings::Settings;
use crate::skills::curator::holds::Holds;
use crate::skills::status::SkillStatus;

/// Hermes's `/plan` command loads it.
const ESSENTIAL: &str = "plan";

pub struct Saving<'a> {
    /// Largest first.
    pub idle: Vec<Idle<'a>>,
    /// More than their lines add up to, where a category goes with its last skill.
    pub by_disabling: usize,
    /// By archiving those that can be.
    pub by_archiving: usize,
}

#[derive(Serialize)]
pub struct Idle<'a> {
    pub name: &'a str,
    pub bytes: usize,
    pub never_used: bool,
    pub archivable: bool,
}

impl<'a> Saving<'a> {
    /// Fails where a file that says what is in use cannot be read.
    pub fn of(home: &'a Home, settings: &Settings, now: Time, view: &View, index: &'a Index<'a>) -> Result<Self> {
        home.usage().and(home.provenance())?;
        let (library, holds, days) = (home.library(), Holds::new(Context { home, settings, now })?, &settings.curator);
        let statuses = SkillStatus::of_all(home);
        // Where no use was ever recorded, as in a home that has lost the file, a missing record proves nothing.
        let has_records = statuses.iter().any(|it| {
            it.activity.uses > 0 || it.activity.idle_days(now).is_some_and(|idle| idle >= days.stale_after_days)
        });
        let is_idle = |skill: &Skill, status: &SkillStatus| {
            let activity = &status.activity;
            // A new skill has not had its chance yet.
            let enough = if activity.uses == 0 { days.stale_after_days } else { days.archive_after_days };
            activity.idle_days(now).map_or(has_records && activity.uses == 0, |idle| idle >= enough)
                && !status.is_wanted()
                && skill.name != ESSENTIAL
                && home.version().can_disable(&skill.name)
                && holds.needed(skill).is_none()
        };
        let skills: BTreeMap<&Path, _> = library.iter().zip(&statuses).map(|it| (it.0.dir.as_path(), it)).collect();
        // Disabling a name hides every skill that has it as its name or its folder's.
        let in_use = skills.values().filter(|(skill, status)| !is_idle(skill, status));
        let in_use: HashSet<_> = in_use.flat_map(|(skill, _)| [&skill.name, &skill.folder]).collect();
        let holds_skills: HashSet<_> = skills.keys().flat_map(|dir| dir.ancestors().skip(1)).collect();

        let mut idle: BTreeMap<&str, Idle<'_>> = BTreeMap::new();
        for row in index.rows.iter().filter(|row| row.name == row.skill.name && !in_use.contains(&row.name)) {
            let Some((skill, status)) = skills.get(row.skill.dir.as_path()) else { continue };
            let archivable = status.origin != Some(Origin::Hub)
                && holds.immovable(skill).is_none()
                && !holds_skills.contains(skill.dir.as_path());
            let this = Idle { name: &row.name, bytes: row.bytes, never_used: status.activity.uses == 0, archivable };
            // A name that two skills have does not say which to archive.
            let merge = |same: &mut Idle<'_>| (same.bytes, same.archivable) = (same.bytes + row.bytes, false);
            idle.entry(&row.name).and_modify(merge).or_insert(this);
        }

        let saved_without = |is_gone: &dyn Fn(&Skill) -> bool| {
            let mut rest = library.clone();
            rest.skills.retain(|skill| !is_gone(skill));
            index.bytes().saturating_sub(Index::build(&rest, home, view).bytes())
        };
        let by_disabling =
            saved_without(&|it| idle.contains_key(it.name.as_str()) || idle.contains_key(it.folder.as_str()));
        let by_archiving =
            saved_without(&|it| !it.external && idle.get(it.name.as_str()).is_some_and(|idle| idle.archivable));
        let mut idle: Vec<_> = idle.into_values().collect();
        idle.sort_by_key(|idle| Reverse(idle.bytes));
        Ok(Self { idle, by_disabling, by_archiving })
    }
}
