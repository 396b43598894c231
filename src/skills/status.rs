//! Whose each skill is and how much it is used: what decides whether advice about it is worth giving.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::curator::holds::Hold;
use super::loads::SkillLoads;
use crate::base::error::{Error, Result};
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::hermes::usage::{Activity, Usage};
use crate::hermes::{Home, shipped, value};
use crate::messages::msg;

#[derive(Clone, Debug, Default)]
pub struct SkillStatus {
    /// `None` where the files that tell cannot be read.
    pub origin: Option<Origin>,
    pub activity: Activity,
    /// A cron job loads it.
    pub scheduled: bool,
    /// The agent has edited it.
    pub patched: bool,
    /// It is in no manifest, but came from Hermes or an installer, and the agent has not edited it since.
    pub left_as_installed: bool,
}

impl SkillStatus {
    /// For each skill of the home's library, in order. A damaged file counts as an empty one.
    pub fn of_all(home: &Home) -> Vec<Self> {
        let mut loaded: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for reference in home.cron_jobs().unwrap_or_default().iter().flat_map(|job| job.skills()) {
            let last = reference.rsplit(['/', '\\', ':']).find(|part| !matches!(*part, "" | "SKILL.md"));
            loaded.entry(last.unwrap_or_default().to_owned()).or_default().push(reference);
        }
        let loads = SkillLoads::read(home).unwrap_or_default();
        let of = |skill: &Skill| {
            let mut references = [&skill.name, &skill.folder].into_iter().filter_map(|key| loaded.get(key)).flatten();
            let status = Self::of(home, skill);
            Self {
                scheduled: references.any(|reference| skill.answers_to(reference)),
                activity: loads.added_to(status.activity, skill),
                ..status
            }
        };
        home.library().skills.par_iter().map(|skill| of(skill)).collect()
    }

    /// From the skill's records alone, without cron jobs and conversations.
    pub fn of(home: &Home, skill: &Skill) -> Self {
        let no_usage = Usage::default();
        let usage = home.usage().unwrap_or(&no_usage);
        let origin = home.provenance().ok().map(|provenance| provenance.origin(skill, usage));
        let record = usage.record(&skill.name);
        let patched = record.is_some_and(|record| value::truthy(&record["patch_count"]));
        let was_installed =
            shipped::has_shipped(&skill.name) || record.is_some_and(|record| record["created_by"] == "installed");
        Self {
            origin,
            patched,
            left_as_installed: origin == Some(Origin::User) && was_installed && !patched,
            activity: usage.activity(skill),
            scheduled: false,
        }
    }

    /// Only the owner's own skills are edited. A linked one may be shared with other homes, whose ledgers would know
    /// nothing of the change.
    pub fn check_editable(&self, skill: &Skill) -> Result<()> {
        let why = if let Some(fault) = &skill.fault {
            return Err(fault.clone());
        } else if self.activity.locked {
            Hold::Locked.message()
        } else if skill.linked {
            Hold::Linked.message()
        } else if skill.external || !self.is_homemade() {
            msg!("skill-not-own", "it is not one of your own, and an update could overwrite the change")
        } else {
            return Ok(());
        };
        let fault = msg!("skill-not-editable", "{$name} is not ours to edit: {$why}", name = &skill.name, why);
        Err(Error::new(fault).hint(msg!("skill-not-editable-hint", "leave it as it is, or change it by hand")))
    }

    /// Someone wants it kept, used or not.
    pub fn is_wanted(&self) -> bool {
        self.scheduled || self.activity.pinned || self.activity.locked
    }

    /// It has been loaded, or someone wants it kept.
    pub fn is_in_use(&self) -> bool {
        self.activity.uses > 0 || self.is_wanted()
    }

    /// Made in this home, by the user or the agent.
    pub fn is_homemade(&self) -> bool {
        matches!(self.origin, Some(Origin::Agent | Origin::User)) && !self.left_as_installed
    }

    /// Written by someone else, so that its faults are not the owner's to fix.
    pub fn is_vendored(&self) -> bool {
        matches!(self.origin, Some(Origin::Bundled | Origin::Hub)) || self.left_as_installed
    }

    /// It came with Hermes, unasked, and nobody has had a use for it.
    pub fn is_unused_default(&self) -> bool {
        (self.origin == Some(Origin::Bundled) || self.left_as_installed) && !self.is_in_use()
    }
}
