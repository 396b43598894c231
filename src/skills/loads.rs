//! The loads of each skill that `state.db` shows. Hermes's usage records miss some of them.

use std::collections::HashMap;

use crate::base::error::Result;
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::hermes::state_db::history::Loads;
use crate::hermes::usage::Activity;
use crate::store;

#[derive(Default)]
pub struct SkillLoads<'a> {
    /// By the last part of a name: each name that ends so, and its loads.
    named: HashMap<&'a str, Vec<(&'a str, &'a Loads)>>,
}

impl<'a> SkillLoads<'a> {
    pub fn read(home: &'a Home) -> Result<Self> {
        let mut named: HashMap<_, Vec<_>> = HashMap::new();
        for (name, loads) in &store::history::of(home)?.skills {
            named.entry(last_part(name)).or_default().push((name.as_str(), loads));
        }
        Ok(Self { named })
    }

    /// Under each name that it was loaded by.
    pub fn of(&self, skill: &Skill) -> Vec<&'a Loads> {
        let name = last_part(&skill.name);
        let keys = [Some(name), Some(skill.folder.as_str()).filter(|folder| *folder != name)];
        let candidates = keys.into_iter().flatten().filter_map(|key| self.named.get(key)).flatten();
        candidates.filter(|(spelling, _)| skill.answers_to(spelling)).map(|(_, loads)| *loads).collect()
    }

    /// What the usage records say of a skill, together with its last load.
    pub fn added_to(&self, activity: Activity, skill: &Skill) -> Activity {
        let loaded = self.of(skill).iter().map(|loads| loads.last).max();
        Activity { loaded, uses: activity.uses.max(loaded.is_some().into()), ..activity }
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\', ':']).find(|part| !matches!(*part, "" | "SKILL.md")).unwrap_or_default()
}
