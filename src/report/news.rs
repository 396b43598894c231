//! What the agent learned, forgot and created since an earlier briefing.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::seen::{Reader, State};
use crate::base::time::Time;
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::job::{Context, ROUND};
use crate::memory::news::{self, MemoryNews};
use crate::messages::{Message, msg};

/// What the round itself remembers for one reader, beside each job's state.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RoundMemo {
    /// The home at the last briefing.
    pub last: Option<Baseline>,
    /// Where the last news that was reported began, so that it can still be looked up.
    pub before: Option<Baseline>,
    /// The highest number of an item that the reader has been shown.
    pub last_number: u32,
}

impl RoundMemo {
    pub fn load(root: &Path, reader: Reader) -> Self {
        Self::of(&State::load(root, ROUND, reader))
    }

    pub fn of(state: &State) -> Self {
        Self::deserialize(&state.reported.memo).unwrap_or_default()
    }

    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Baseline {
    pub at: Time,
    /// The MD5 of each memory entry; `None` if memory could not be read.
    entries: Option<BTreeSet<String>>,
    /// The names of the skills, live or archived; `None` likewise.
    skills: Option<BTreeSet<String>>,
}

impl Baseline {
    /// What cannot be read now is taken over from `earlier`.
    pub fn of(home: &Home, now: Time, earlier: Option<&Self>) -> Self {
        let live = home.library().iter().map(|skill| skill.name.clone());
        let archives = home.archives().ok().filter(|_| home.library().faults.is_empty());
        let skills = archives.map(|archives| live.chain(archives.iter().map(|it| it.name.clone())).collect());
        Self {
            at: now,
            entries: news::hashes(home).or_else(|| earlier?.entries.clone()),
            skills: skills.or_else(|| earlier?.skills.clone()),
        }
    }
}

pub struct News<'a> {
    pub memory: MemoryNews,
    pub skills: Vec<&'a Skill>,
}

impl<'a> News<'a> {
    pub fn since(cx: Context<'a>, baseline: &Baseline) -> Self {
        let memory = baseline.entries.as_ref().map(|entries| news::since(cx, entries, baseline.at));
        let is_new = |skill: &&Skill| baseline.skills.as_ref().is_some_and(|known| !known.contains(&skill.name));
        // An update of Hermes, or an installation from the hub, is not the agent's doing.
        let is_homemade = |skill: &&Skill| matches!(cx.home.origin(skill), Ok(Origin::Agent | Origin::User));
        let skills = cx.home.library().iter().filter(is_new).filter(is_homemade).collect();
        Self { memory: memory.unwrap_or_default(), skills }
    }

    pub fn count(&self) -> NewsCount {
        NewsCount { learned: self.memory.learned.len(), forgot: self.memory.forgotten.len(), skills: self.skills.len() }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct NewsCount {
    learned: usize,
    forgot: usize,
    skills: usize,
}

impl NewsCount {
    pub fn plus(self, other: Self) -> Self {
        Self {
            learned: self.learned + other.learned,
            forgot: self.forgot + other.forgot,
            skills: self.skills + other.skills,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// `learned 3, forgot 2, 1 new skill`.
    pub fn message(self) -> Message {
        let Self { learned, forgot, skills } = self;
        let parts = [
            (learned, msg!("news-learned", "learned {$learned}", learned)),
            (forgot, msg!("news-forgot", "forgot {$forgot}", forgot)),
            (skills, msg!("news-skills", "{$skills} new {$skills ->\n[one] skill\n*[other] skills\n}", skills)),
        ];
        Message::list(parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, part)| part))
    }
}
