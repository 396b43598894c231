//! What the agent learned, forgot, created and changed since an earlier briefing.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::seen::{Reader, State};
use crate::base::time::Time;
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::history;
use crate::history::news::{Event, SkillNews};
use crate::job::{Context, ROUND};
use crate::memory::news::{self, MemoryNews};
use crate::messages::{Message, count, msg};
use crate::store::database::Database;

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
    /// The version of the home in the history.
    pub version: Option<u32>,
    /// Format 1 had the names of the skills in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    skills: Option<BTreeSet<String>>,
}

impl Baseline {
    /// What cannot be read now is taken over from `earlier`.
    pub fn of(home: &Home, now: Time, earlier: Option<&Self>) -> Self {
        let last_run = Database::of(home).and_then(Database::runs).ok().and_then(|mut runs| runs.pop());
        Self {
            at: now,
            entries: news::hashes(home).or_else(|| earlier?.entries.clone()),
            version: last_run.map(|run| run.number).or_else(|| earlier?.version),
            skills: None,
        }
    }
}

pub struct News<'a> {
    pub memory: MemoryNews,
    /// The new ones.
    pub skills: Vec<&'a Skill>,
    /// Those that were edited or removed. An archive is reported by itself.
    pub changed: Vec<SkillNews>,
}

impl<'a> News<'a> {
    /// `is_stored` says that `home-backup` has only just run.
    pub fn since(cx: Context<'a>, baseline: &Baseline, is_stored: bool) -> Self {
        let memory = baseline.entries.as_ref().map(|entries| news::since(cx, entries, baseline.at));
        let mut changed = history::news::since(cx, baseline.version.unwrap_or(1), is_stored).unwrap_or_default();
        let created: BTreeSet<_> = changed.extract_if(.., |it| it.change == Event::Created).map(|it| it.name).collect();
        changed.retain(|it| it.change != Event::Archived);
        let is_new = |skill: &&Skill| match &baseline.skills {
            Some(known) => {
                !known.contains(&skill.name) && matches!(cx.home.origin(skill), Ok(Origin::Agent | Origin::User))
            }
            None => created.contains(&skill.name),
        };
        Self { memory: memory.unwrap_or_default(), skills: cx.home.library().iter().filter(is_new).collect(), changed }
    }

    pub fn count(&self) -> NewsCount {
        NewsCount {
            learned: self.memory.learned.len(),
            forgot: self.memory.forgotten.len(),
            skills: self.skills.len(),
            changed: self.changed.len(),
            yours: self.changed.iter().filter(|skill| skill.yours).count(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct NewsCount {
    learned: usize,
    forgot: usize,
    skills: usize,
    changed: usize,
    /// Of those, how many the owner wrote.
    yours: usize,
}

impl NewsCount {
    pub fn plus(self, other: Self) -> Self {
        Self {
            learned: self.learned + other.learned,
            forgot: self.forgot + other.forgot,
            skills: self.skills + other.skills,
            changed: self.changed + other.changed,
            yours: self.yours + other.yours,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// `learned 3, forgot 2, 1 new skill`.
    pub fn message(self) -> Message {
        let Self { learned, forgot, skills, changed, yours } = self;
        let mut edits = msg!("news-changed", "changed {$skills}", skills = count::skills(changed));
        if yours > 0 {
            edits = msg!("news-changed-yours", "{$edits} ({$yours} of yours)", edits, yours);
        }
        let parts = [
            (changed, edits),
            (learned, msg!("news-learned", "learned {$learned}", learned)),
            (forgot, msg!("news-forgot", "forgot {$forgot}", forgot)),
            (skills, msg!("news-skills", "{$skills} new {$skills ->\n[one] skill\n*[other] skills\n}", skills)),
        ];
        Message::list(parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, part)| part))
    }
}
