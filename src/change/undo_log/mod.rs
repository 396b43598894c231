//! What is needed to reverse each change. An entry is one folder, named by the change's number. It arrives with the
//! change's own moves, so there is never a change without its entry, nor an entry without its change. The old
//! content is in the history, which gets it first.
//!
//! An undo is a change too. Its entry takes the place of the one that it reverses, and remembers that one's number.

mod capture;
mod numbers;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::capture::too_large_to_keep;
pub(super) use self::capture::{add_entry, add_left_edits};
pub use self::numbers::last as last_number;
use super::plan::Earlier;
use super::{Expect, Lock, Plan, Step};
use crate::base::error::{Error, Result};
use crate::base::time::Time;
use crate::hermes::Home;
use crate::hermes::edit::HermesEdit;
use crate::hermes::tree::{self, Tree};
use crate::messages::{Message, msg};
use crate::store;
use crate::store::database::{self, Database, Item, owner};

pub const FOLDER: &str = "upkeep/undo";
const RECORD: &str = "change.json";
const MOST_ENTRIES: usize = 50;
/// The newest entry is kept whatever its size.
const MOST_BYTES: u64 = 100_000_000;

const BY_REPLY: &str = "-reply";

/// Names this run of a program. Later runs sort after it.
static RUN: LazyLock<String> = LazyLock::new(|| {
    // What the agent runs in a conversation is an answer too, such as the plan that ends a review.
    let is_reply =
        crate::base::chat::is_relayed() || std::env::var_os("HERMES_SESSION_ID").is_some_and(|id| !id.is_empty());
    let mark = if is_reply { BY_REPLY } else { "" };
    format!("{}-{}{mark}", chrono::Utc::now().format("%Y%m%d%H%M%S%9f"), std::process::id())
});

/// Whether the run of this name was asked for in a chat.
pub fn is_by_reply(run: &str) -> bool {
    run.ends_with(BY_REPLY)
}

/// One change. Paths are relative to the home.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub title: Message,
    pub at: Time,
    /// The same in each profile that one command changed.
    pub run: String,
    /// The profile that it was made in, since a clone of a profile has a copy of the log.
    pub profile: Option<String>,
    /// For an undo: the first change, whose title it has, and each undo since. Each reversed the one before it.
    pub earlier: Vec<Earlier>,
    pub locks: BTreeSet<Lock>,
    pub hermes_edits: Vec<HermesEdit>,
    /// In the order in which they were made.
    pub moves: Vec<Moved>,
    /// Likewise.
    pub files: Vec<FileChange>,
    pub links_made: Vec<(PathBuf, PathBuf)>,
    pub folders_made: BTreeSet<PathBuf>,
    /// Empty folders, with their modes.
    pub folders_removed: Vec<(PathBuf, u32)>,
    pub usage: Vec<UsageChange>,
    pub fields: Vec<FieldChange>,
    /// Each name, and whether it was put in `.curator_suppressed` or taken out.
    pub suppressed: Vec<(String, bool)>,
    pub ledger_rows: Vec<String>,
    pub pruning: Option<Pruning>,
}

#[derive(Serialize, Deserialize)]
pub enum Moved {
    Renamed {
        from: PathBuf,
        to: PathBuf,
    },
    /// `digest` is its [`lasting_digest`].
    Added {
        at: PathBuf,
        digest: String,
        /// The repositories and installed packages that came with it.
        #[serde(default)]
        bulky: Vec<PathBuf>,
    },
    /// The history has it as `member`, but for what is `lost`: see [`too_large_to_keep`].
    Removed {
        from: PathBuf,
        member: PathBuf,
        digest: String,
        lost: Vec<PathBuf>,
    },
    /// A `.git` or the like, which went from a folder that was then removed to the one that took its place.
    Carried {
        from: PathBuf,
        to: PathBuf,
    },
}

/// A file that was written or deleted. Contents are in the history, by hash.
#[derive(Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    /// Where it was before the moves.
    pub was_at: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    pub mode: Option<u32>,
    pub mode_after: Option<u32>,
    /// Where it led, if it was a symlink and was deleted.
    pub link: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct UsageChange {
    pub key: String,
    /// For a record that the change made, the blank one that it started from.
    pub before: Value,
    pub is_new: bool,
    pub after: Option<Value>,
}

/// A field of the JSON object in a file.
#[derive(Serialize, Deserialize)]
pub struct FieldChange {
    pub path: PathBuf,
    pub name: String,
    pub before: Value,
    pub after: Value,
}

/// The ledger's first `old_length` bytes, still in the file `aside`, were replaced by `new_length` bytes.
#[derive(Serialize, Deserialize)]
pub struct Pruning {
    pub aside: PathBuf,
    pub old_length: u64,
    pub new_length: u64,
    pub new_sha256: String,
}

pub struct Entry {
    pub number: u64,
    /// An entry that is damaged must still be seen, or the change before it would pass for the last.
    pub record: Result<Record>,
}

/// Newest first.
pub fn entries(root: &Path) -> Result<impl Iterator<Item = Entry>> {
    let load = move |number| {
        let file = root.join(folder_of(number)).join(RECORD);
        let missing = || Error::damaged(&file, msg!("undo-record-missing", "is missing"));
        Entry { number, record: store::load(&file).and_then(|record| record.ok_or_else(missing)) }
    };
    // The next `ledger-prune` deletes what the last one set aside.
    let has_expired = move |entry: &Entry| {
        let record = entry.record.as_ref().ok().filter(|record| !record.changes_more_than_ledger());
        let pruning = record.and_then(|record| record.pruning.as_ref());
        pruning.is_some_and(|pruning| !root.join(&pruning.aside).exists())
    };
    Ok(numbers::in_log(root)?.into_iter().rev().map(load).filter(move |entry| !has_expired(entry)))
}

impl Record {
    /// Whether it takes the first change back. The undo of an undo makes that change again.
    pub fn is_undo(&self) -> bool {
        self.earlier.len() % 2 == 1
    }

    pub fn is_empty(&self) -> bool {
        !self.changes_more_than_ledger() && self.pruning.is_none()
    }

    pub fn changes_more_than_ledger(&self) -> bool {
        !(self.hermes_edits.is_empty()
            && self.moves.is_empty()
            && self.files.is_empty()
            && self.links_made.is_empty()
            && self.folders_made.is_empty()
            && self.folders_removed.is_empty()
            && self.usage.is_empty()
            && self.fields.is_empty()
            && self.suppressed.is_empty())
    }
}

impl Entry {
    /// Relative to the home.
    pub fn folder(&self) -> PathBuf {
        folder_of(self.number)
    }

    /// The earlier changes that it stands for, and then its own.
    pub fn chain(&self) -> Vec<Earlier> {
        let Ok(record) = &self.record else {
            return vec![Earlier { number: self.number, run: String::new(), at: Time::default() }];
        };
        let mut chain = record.earlier.clone();
        chain.push(Earlier { number: self.number, run: record.run.clone(), at: record.at });
        chain
    }

    /// The contents of its [`FileChange`]s, by the hash that they had. A secret may have been erased from one since.
    pub fn contents(&self, home: &Home) -> Result<HashMap<String, Vec<u8>>> {
        let mut contents = HashMap::new();
        for (name, item) in self.kept(home, Path::new(capture::CONTENTS))? {
            contents.insert(
                name.to_string_lossy().into_owned(),
                Database::of(home)?.content(&item.hash.unwrap_or_default())?,
            );
        }
        Ok(contents)
    }

    /// What the history has of it at and under `member`, by the path from there.
    pub fn kept(&self, home: &Home, member: &Path) -> Result<BTreeMap<PathBuf, Item>> {
        let all = Database::of(home)?.kept(&owner::change(self.number))?;
        Ok(all
            .into_iter()
            .filter_map(|(path, item)| Some((path.strip_prefix(member).ok()?.to_owned(), item)))
            .collect())
    }

    /// Plans to take it out of the log. Its number stays used.
    pub fn remove(&self, root: &Path, plan: &mut Plan) -> Result<()> {
        plan.store(numbers::FILE, &numbers::Used { last: numbers::last(root)? })?;
        plan.step(removal(self.folder()));
        Ok(())
    }
}

/// Like [`Tree::digest`], and the same after a script in the tree has been run.
pub fn lasting_digest(tree: &Tree) -> String {
    tree.omitting(|path, _| tree::is_cached(path)).digest()
}

fn removal(path: PathBuf) -> Step {
    Step::Remove { path, was: Expect::Anything }
}

fn folder_of(number: u64) -> PathBuf {
    Path::new(FOLDER).join(format!("{number:06}"))
}

/// The steps that make room for the entry `new` beside those with these `numbers`.
fn expiries(root: &Path, numbers: &[u64], new: u64) -> Vec<Step> {
    let database = Database::open(&root.join(database::FILE)).ok().flatten();
    let size = |number| database.as_ref().and_then(|it| it.kept_bytes(&owner::change(number)).ok()).unwrap_or(0);
    let mut bytes = size(new);
    let mut steps = Vec::new();
    for (newer, &number) in numbers.iter().rev().enumerate() {
        bytes = bytes.saturating_add(size(number));
        if newer + 1 >= MOST_ENTRIES || bytes > MOST_BYTES {
            steps.push(removal(folder_of(number)));
        }
    }
    steps
}
