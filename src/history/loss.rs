//! A loss, as the history records it. The record stays for good, and keeps the last good version from expiring.
//! Whether it is still open is worked out from the home, so it closes however the text comes back.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::authors::Author;
use super::comparison::{content_in, live_skills, present_parts};
use super::parts::{self, Part};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::hermes::{Home, tree};
use crate::store::database::Database;

/// For how long a loss is reported, and is a part of `restore --all`.
pub const OPEN_DAYS: u64 = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Loss {
    /// A file, or the folder of a skill.
    pub path: PathBuf,
    /// The last run that found it whole; 0 if that was before the first.
    pub good: u32,
    /// The run that noticed, and when.
    pub run: u32,
    pub noticed: Time,
    /// The name and the folder of the skill that it is or was in.
    pub skill: Option<(String, PathBuf)>,
    pub by: Option<Author>,
    /// Whether it went together with the home's own history, as when the whole home is deleted.
    pub is_of_wipe: bool,
    /// Whether it is worth a finding by itself.
    pub is_reported: bool,
    /// Whether a later run has found it back. If it goes again, that is another loss.
    #[serde(default)]
    pub is_made_good: bool,
    pub kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Kind {
    /// A file has lost the parts with these indexes. With `is_relied_on`, a memory entry was removed because of one.
    Parts {
        lost: Vec<usize>,
        is_relied_on: bool,
    },
    /// A file, link or folder whose loss we do not judge.
    Gone,
    Skill(LostSkill),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LostSkill {
    pub was_used: bool,
    pub was_pinned: bool,
    /// How many skills there were.
    pub of: usize,
    pub merge: Option<Merge>,
    /// Its files in the ledger's blobs, which may be newer than ours.
    pub in_ledger: Vec<(PathBuf, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Merge {
    pub into: String,
    pub lines: usize,
    pub lost_lines: usize,
    /// The file that lost most, and the indexes of those parts.
    pub example: (PathBuf, Vec<usize>),
    pub is_archived: bool,
}

impl Loss {
    pub fn is_within(&self, days: u64, now: Time) -> bool {
        (now - self.noticed).abs() < time::days(days)
    }

    pub fn name(&self) -> Option<&str> {
        self.skill.as_ref().map(|(name, _)| name.as_str())
    }

    /// All the parts that `path` had when it was whole, and those of them at `indexes`.
    pub fn parts(&self, home: &Home, path: &Path, indexes: &[usize]) -> Result<(Vec<Part>, Vec<Part>)> {
        let database = Database::of(home)?;
        let content = content_in(database, &database.state_under(path, self.good)?, path)?;
        let all = parts::of(path, &content.unwrap_or_default());
        let lost = indexes.iter().filter_map(|&index| all.get(index).cloned()).collect();
        Ok((all, lost))
    }
}

/// The home's skills as they are, to tell what has come back.
pub struct Present<'a> {
    home: &'a Home,
    live: BTreeMap<&'a str, &'a Skill>,
    archived: HashSet<&'a str>,
}

impl<'a> Present<'a> {
    /// The skills are read only if one of `losses` has to do with a skill.
    pub fn of(home: &'a Home, losses: &[Loss]) -> Self {
        if losses.iter().all(|loss| loss.skill.is_none()) {
            return Self { home, live: BTreeMap::new(), archived: HashSet::new() };
        }
        let archives = home.archives().unwrap_or_default().iter().filter(|archive| !archive.empty);
        Self { home, live: live_skills(home), archived: archives.map(|archive| archive.name.as_str()).collect() }
    }

    /// Where what was lost belongs now. `None` for a file of a skill that is itself no longer there.
    pub fn place_of(&self, loss: &Loss) -> Option<PathBuf> {
        let Some((name, dir)) = loss.skill.as_ref().filter(|_| !matches!(loss.kind, Kind::Skill(_))) else {
            return Some(loss.path.clone());
        };
        if self.home.path(dir).join(SKILL_FILE).is_file() {
            return Some(loss.path.clone());
        }
        Some(tree::under(self.home.relative(&self.live.get(name.as_str())?.dir), loss.path.strip_prefix(dir).ok()?))
    }

    /// `None` if that cannot be told now.
    fn is_open(&self, loss: &Loss) -> Option<bool> {
        let place = self.place_of(loss)?;
        let name = loss.name().unwrap_or_default();
        Some(match &loss.kind {
            Kind::Gone => !read::exists(&self.home.path(place)).ok()?,
            Kind::Skill(skill) => {
                let is_archived = self.archived.contains(name) && skill.merge.is_none();
                !self.live.contains_key(name) && !is_archived && !self.home.path(place).join(SKILL_FILE).is_file()
            }
            Kind::Parts { lost, .. } => {
                let (_, lost) = loss.parts(self.home, &loss.path, lost).ok()?;
                let mut standing = parts::keys(&present_parts(self.home, &place));
                for file in self.live.get(name).iter().flat_map(|skill| skill.support_files()) {
                    standing.extend(parts::keys(&present_parts(self.home, self.home.relative(file))));
                }
                2 * lost.iter().filter(|part| !part.is_in(&standing)).count() > lost.len()
            }
        })
    }
}

/// Those of `losses` that are open, and those that have been made good. Of a skill that was lost twice, the later counts.
pub fn sort_out(home: &Home, losses: Vec<Loss>) -> (Vec<Loss>, Vec<Loss>) {
    let present = Present::of(home, &losses);
    let mut skills = HashSet::new();
    let mut open = Vec::new();
    let mut made_good = Vec::new();
    for loss in losses.into_iter().rev() {
        if matches!(loss.kind, Kind::Skill(_)) && !skills.insert(loss.path.clone()) {
            continue;
        }
        match present.is_open(&loss) {
            Some(true) => open.push(loss),
            Some(false) => made_good.push(Loss { is_made_good: true, ..loss }),
            None => {}
        }
    }
    open.reverse();
    (open, made_good)
}
