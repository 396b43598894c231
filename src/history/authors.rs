//! Who made a change: we ourselves, by the undo log; or somebody else, by Hermes's ledger.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::parts::{self, Keys, Part};
use crate::base::time::{self, Time};
use crate::change::undo_log::{self, Entry, Moved, Record};
use crate::hermes::Home;
use crate::hermes::ledger::{self, FileRef, Row};
use crate::messages::{Message, msg};

/// Of several, the first here is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    Curator,
    Agent,
    User,
}

impl Author {
    fn of(row: &Row) -> Option<Self> {
        Self::deserialize(serde_json::Value::from(row.actor.as_str())).ok()
    }

    /// `what` was done by this author, if one is known.
    pub fn did(author: Option<Self>, what: Message) -> Message {
        match author {
            Some(Self::Curator) => msg!("history-by-curator", "{$what}, by the background review", what),
            Some(Self::Agent) => msg!("history-by-agent", "{$what}, by the agent", what),
            Some(Self::User) => msg!("history-by-user", "{$what}, by you", what),
            None => what,
        }
    }
}

/// What the ledger has from some time on. What cannot be read is passed over.
pub struct Ledger<'a> {
    home: &'a Home,
    since: Time,
    by_skill: HashMap<String, Vec<Row>>,
}

impl<'a> Ledger<'a> {
    pub fn since(home: &'a Home, since: Time) -> Self {
        let mut by_skill: HashMap<_, Vec<_>> = HashMap::new();
        for row in ledger::rows(home).into_iter().flatten().flatten().filter(|row| row.time() >= Some(since)) {
            by_skill.entry(row.skill.clone()).or_default().push(row);
        }
        Self { home, since, by_skill }
    }

    fn rows(&self, skill: &str) -> &[Row] {
        self.by_skill.get(skill).map_or(&[], Vec::as_slice)
    }

    /// Hermes 0.19 keeps no ledger, but it dates the agent's last patch.
    pub fn author(&self, skill: &str) -> Option<Author> {
        self.author_between(skill, self.since, Time::MAX_UTC).or_else(|| {
            let patched = time::from_json(&self.home.usage().ok()?.record(skill)?["last_patched_at"])?;
            (patched >= self.since).then_some(Author::Agent)
        })
    }

    pub fn author_between(&self, skill: &str, from: Time, to: Time) -> Option<Author> {
        let rows = self.rows(skill).iter().filter(|row| row.time().is_some_and(|time| (from..=to).contains(&time)));
        rows.filter_map(Author::of).min()
    }

    pub fn absorbed_into(&self, skill: &str) -> Option<&str> {
        self.rows(skill).last()?.evidence["absorbed_into"].as_str().filter(|name| !name.is_empty())
    }

    /// The files of a skill when it was deleted, with their hashes, if its last row did that.
    pub fn deleted_files(&self, skill: &str) -> Vec<(PathBuf, String)> {
        let Some(row) = self.rows(skill).last() else { return Vec::new() };
        if !row.after.is_empty() || !row.before.iter().any(FileRef::is_skill_file) {
            return Vec::new();
        }
        let phantoms = row.phantoms();
        let files = row.before.iter().filter(|file| !phantoms.contains(file));
        files.filter_map(|file| Some((ledger::resolve(self.home, &file.path)?, file.sha256.clone()))).collect()
    }
}

/// What our own commands have done since some change. The owner asked for that, so it is no loss and no news.
#[derive(Default)]
pub struct OwnChanges {
    /// By file, the parts that a change took out and put nowhere.
    dropped: HashMap<PathBuf, Keys>,
    /// What was deleted or moved away.
    taken: HashSet<PathBuf>,
    /// What was added or moved in.
    put: HashSet<PathBuf>,
    /// The hash that we last gave each file.
    written: HashMap<PathBuf, String>,
}

impl OwnChanges {
    pub fn after(home: &Home, number: u64) -> Self {
        let mut changes = Self::default();
        for entry in undo_log::entries(&home.root).into_iter().flatten().take_while(|entry| entry.number > number) {
            if let Ok(record) = &entry.record {
                changes.add(home, &entry, record);
            }
        }
        changes
    }

    fn add(&mut self, home: &Home, entry: &Entry, record: &Record) {
        for moved in &record.moves {
            match moved {
                Moved::Renamed { from, to } => {
                    self.taken.insert(from.clone());
                    self.put.insert(to.clone());
                }
                Moved::Removed { from, .. } => _ = self.taken.insert(from.clone()),
                Moved::Added { at, .. } => _ = self.put.insert(at.clone()),
                Moved::Carried { .. } => {}
            }
        }
        let contents = entry.contents(home).unwrap_or_default();
        let keys = |path: &Path, hash: &Option<String>| {
            let content = hash.as_ref().and_then(|hash| contents.get(hash));
            parts::keys(&parts::of(path, content.map_or(&[], Vec::as_slice)))
        };
        let after: Keys = record.files.iter().flat_map(|file| keys(&file.path, &file.after)).collect();
        for file in &record.files {
            self.dropped
                .entry(file.path.clone())
                .or_default()
                .extend(keys(&file.path, &file.before).difference(&after));
            match &file.after {
                Some(hash) => _ = self.written.entry(file.path.clone()).or_insert(hash.clone()),
                None => _ = self.taken.insert(file.path.clone()),
            }
        }
    }

    /// The parts of `old` that are not in `now`, and that we did not take out of the file at `path`.
    pub fn others_took(&self, path: &Path, old: &[Part], now: &[Part]) -> Vec<Part> {
        let mut standing = parts::keys(now);
        standing.extend(self.dropped.get(path).into_iter().flatten());
        old.iter().filter(|part| !part.is_in(&standing)).cloned().collect()
    }

    pub fn took(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.taken.contains(above))
    }

    /// Whether we left a file as it is now; `None` if it is not there.
    pub fn explain(&self, path: &Path, hash: Option<&String>) -> bool {
        match hash {
            Some(hash) => self.written.get(path) == Some(hash) || path.ancestors().any(|it| self.put.contains(it)),
            None => self.took(path),
        }
    }
}
