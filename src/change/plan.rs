//! A change, described and not yet made. Paths are relative to the home.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::disk;
use super::history::Keeping;
use super::lock::Lock;
use super::stage::{OWN_STAGING, Stage};
use super::step::{Expect, RecordEdit, Source, Step};
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::time::Time;
use crate::base::{read, sys, text};
use crate::finding::Finding;
use crate::hermes::curator_state;
use crate::hermes::edit::HermesEdit;
use crate::hermes::ledger::{self, Row};
use crate::hermes::tree::{self, Tree};
use crate::hermes::usage::{self, Usage};
use crate::messages::{Message, msg};
use crate::store;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
    /// [`Tree::digest`] of what is moved, where the plan depends on it.
    pub digest: Option<String>,
}

/// Something that a run did, or in a dry run would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub action: String,
    pub subject: String,
}

/// What of a plan goes into the undo log.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Recording {
    #[default]
    Nothing,
    Whole(Time),
    /// The archives of a pass, without its marks and its clock.
    Archiving(Time),
}

/// A change whose entry has given way to that of its undo.
#[derive(Clone, Serialize, Deserialize)]
pub struct Earlier {
    pub number: u64,
    pub run: String,
    pub at: Time,
}

#[derive(Default)]
pub struct Plan {
    /// Names the change if it is interrupted or undone: "archive gif-search".
    pub title: Message,
    pub actions: Vec<Action>,
    /// What to report once it is done, even by a later run.
    pub notices: Vec<Finding>,
    /// Once it is made: its number in the undo log, if there is anything to undo.
    pub number: Option<u64>,
    /// For an undo: the title of the first change, and the changes that it follows.
    pub undoes: Option<(Message, Vec<Earlier>)>,
    /// What goes into the history before anything else is written.
    pub keeping: Keeping,
    pub(super) stages: Vec<Stage>,
    pub(super) locks: BTreeSet<Lock>,
    pub(super) hermes_edits: Vec<HermesEdit>,
    pub(super) moves: Vec<Move>,
    pub(super) steps: Vec<Step>,
    /// Where the moves lead.
    pub(super) destinations: BTreeSet<PathBuf>,
    /// Where they start.
    sources: BTreeSet<PathBuf>,
    pub(super) recording: Recording,
    /// Those of our own files that an undo takes back.
    pub(super) undoable_files: BTreeSet<PathBuf>,
    /// The places in `steps` of the one [`Step::Usage`] and the one [`Step::Suppress`].
    usage_step: Option<usize>,
    suppress_step: Option<usize>,
    guarded_files: Vec<(PathBuf, Expect)>,
    guarded_records: Vec<(String, Option<Value>)>,
}

impl Plan {
    pub fn new(title: impl Into<Message>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Makes this the change that `hermes-upkeep undo` reverses next, unless it only backs up or keeps books.
    pub fn record_for_undo(&mut self, now: Time) {
        self.recording = Recording::Whole(now);
    }

    /// Likewise for the archives of a curator's pass. Its marks and its clock are not undone.
    pub fn record_archiving_for_undo(&mut self, now: Time) {
        self.recording = Recording::Archiving(now);
    }

    pub fn is_empty(&self) -> bool {
        self.keeping.is_empty() && self.needs_no_journal()
    }

    pub(super) fn needs_no_journal(&self) -> bool {
        self.hermes_edits.is_empty() && self.moves.is_empty() && self.steps.is_empty() && self.undoes.is_none()
    }

    pub fn action(&mut self, action: &str, subject: impl Into<String>) {
        self.actions.push(Action { action: action.to_owned(), subject: subject.into() });
    }

    pub fn lock(&mut self, lock: Lock) {
        self.locks.insert(lock);
    }

    pub fn stage(&mut self, stage: Stage) {
        self.stages.push(stage);
    }

    /// Has `hermes` make an edit, before all moves. If it does not, the rest of the plan is not carried out.
    pub fn ask_hermes(&mut self, edit: HermesEdit) {
        self.hermes_edits.push(edit);
    }

    /// Steps run in the order given, after all moves.
    pub fn step(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Goes ahead only if this file, which the plan does not write, is still as it was read.
    pub fn guard_file(&mut self, path: impl Into<PathBuf>, expect: Expect) {
        self.guarded_files.push((path.into(), expect));
    }

    /// Goes ahead only if this usage record is still as it was read.
    pub fn guard_record(&mut self, usage: &Usage, key: &str) {
        self.lock(Lock::Usage);
        self.guarded_records.push((key.to_owned(), usage.records.get(key).cloned()));
    }

    /// Renames a folder or a file. With `tree`, it must be that before and after.
    pub fn rename(&mut self, from: impl Into<PathBuf>, to: impl Into<PathBuf>, tree: Option<&Tree>) {
        let step = Move { from: from.into(), to: to.into(), digest: tree.map(Tree::digest) };
        self.sources.insert(step.from.clone());
        self.destinations.insert(step.to.clone());
        self.moves.push(step);
    }

    /// Renames before all other moves, which may take away the folder that it is in.
    pub(super) fn rename_first(&mut self, from: PathBuf, to: PathBuf) {
        self.rename(from, to, None);
        self.moves.rotate_right(1);
    }

    /// Deletes a folder in one step, by way of a staging folder on the same file system.
    pub fn discard(&mut self, path: impl Into<PathBuf>, staging_dir: &str, tree: Option<&Tree>) {
        self.rename(path, Path::new(staging_dir).join(format!("discarded-{}", self.moves.len())), tree);
    }

    /// Whether an earlier part of the plan writes or removes this file.
    pub fn writes(&self, path: &Path) -> bool {
        self.steps.iter().filter_map(Step::expects).any(|(written, _)| written == path)
    }

    /// Whether an earlier part of the plan moves something to `path`.
    pub fn fills(&self, path: &Path) -> bool {
        self.destinations.contains(path)
    }

    /// Whether it moves something to `folder` or into it.
    pub(super) fn fills_part_of(&self, folder: &Path) -> bool {
        self.destinations.range(folder.to_owned()..).next().is_some_and(|to| to.starts_with(folder))
    }

    /// Whether it moves away what is now at `path`.
    pub fn vacates(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.sources.contains(above))
    }

    pub fn write(&mut self, path: impl Into<PathBuf>, content: Vec<u8>, was: Expect) {
        self.write_with_mode(path, content, was, None);
    }

    /// Writes a file that only its owner may then read, whatever mode it had.
    pub fn write_private(&mut self, path: impl Into<PathBuf>, text: String, was: Expect) {
        let sha256 = text::sha256(text.as_bytes());
        self.step(Step::Write {
            path: path.into(),
            source: Source::Text(text),
            sha256,
            was,
            mode: None,
            private: true,
            sets_mode: false,
        });
    }

    /// `mode` is for a skill's file that is new.
    pub fn write_with_mode(&mut self, path: impl Into<PathBuf>, content: Vec<u8>, was: Expect, mode: Option<u32>) {
        self.write_file(path.into(), content, was, mode, false);
    }

    /// Gives the file this mode, whatever mode it had.
    pub fn write_setting_mode(&mut self, path: impl Into<PathBuf>, content: Vec<u8>, was: Expect, mode: u32) {
        self.write_file(path.into(), content, was, Some(mode), true);
    }

    fn write_file(&mut self, path: PathBuf, content: Vec<u8>, was: Expect, mode: Option<u32>, sets_mode: bool) {
        let sha256 = text::sha256(&content);
        let source = match String::from_utf8(content) {
            Ok(text) => Source::Text(text),
            Err(error) => {
                let at = Path::new(OWN_STAGING).join(self.steps.len().to_string());
                self.stage(Stage::bytes(at.clone(), error.into_bytes()));
                Source::File(at)
            }
        };
        self.step(Step::Write { path, source, sha256, was, mode, private: false, sets_mode });
    }

    /// What a step writes.
    pub(super) fn content_of<'a>(&'a self, source: &'a Source) -> &'a [u8] {
        let file = match source {
            Source::Text(text) => return text.as_bytes(),
            Source::File(file) => file,
        };
        let staged = self.stages.iter().find_map(|stage| match stage {
            Stage::Bytes { at, content } if at == file => Some(content.as_slice()),
            _ => None,
        });
        staged.unwrap_or_default()
    }

    /// Replaces one of our own files.
    pub fn store(&mut self, path: &str, value: &impl Serialize) -> Result<()> {
        store::encode(value).map(|bytes| self.write(path, bytes, Expect::Anything))
    }

    /// Replaces one of our own JSON files with `bytes` from [`store::encode`], so that `undo` takes that back too.
    pub fn store_undoable(&mut self, path: impl Into<PathBuf>, bytes: Vec<u8>) {
        let path = path.into();
        self.make_undoable(&path);
        self.write(path, bytes, Expect::Anything);
    }

    /// Has `undo` take back what the plan does to this file, though it is one of our own.
    pub fn make_undoable(&mut self, path: &Path) {
        self.undoable_files.insert(path.to_owned());
    }

    /// Adds a line to a log. No two lines of a log may be equal.
    pub fn append(&mut self, log: &str, line: String) {
        match self.steps.last_mut() {
            Some(Step::Append { path, lines }) if path == Path::new(log) => lines.push(line),
            _ => self.step(Step::Append { path: log.into(), lines: vec![line] }),
        }
    }

    /// Adds a row to the ledger. Its files' contents must be given to [`Self::keep_blobs`].
    pub fn ledger(&mut self, row: &Row) {
        self.lock(Lock::Ledger);
        self.append(ledger::FILE, row.encode());
    }

    /// Puts the files of `tree`, now at `dir`, in the ledger's blobs.
    pub fn keep_blobs(&mut self, dir: &Path, tree: &Tree) {
        for (path, sha256) in ledger::recorded(tree) {
            self.stage(Stage::Blob { from: tree::under(dir, path), sha256: sha256.to_owned() });
        }
    }

    /// Puts content that is not yet in any file in the ledger's blobs, and gives its hash.
    pub fn blob(&mut self, content: Vec<u8>) -> String {
        let (from, sha256) =
            (Path::new(OWN_STAGING).join(format!("blob-{}", self.stages.len())), text::sha256(&content));
        self.stage(Stage::bytes(from.clone(), content));
        self.stage(Stage::Blob { from, sha256: sha256.clone() });
        sha256
    }

    /// Sets fields of a usage record, making the record if there is none.
    pub fn set_record(&mut self, usage: &Usage, key: &str, now: Time, fields: Value) {
        let create = usage.record(key).is_none().then(|| usage::new_record(now));
        let current = usage.record(key).or(create.as_ref()).unwrap_or(&Value::Null);
        let set = if let Value::Object(set) = fields { set } else { Map::new() };
        let was = set.keys().map(|field| (field.clone(), current[field].clone())).collect();
        self.edit_usage(RecordEdit::Set { key: key.to_owned(), create, was, set });
    }

    pub fn remove_record(&mut self, usage: &Usage, key: &str) {
        if let Some(was) = usage.records.get(key) {
            self.edit_usage(RecordEdit::Remove { key: key.to_owned(), was: was.clone() });
        }
    }

    /// Replaces a usage record whole, or with `None` removes it.
    pub fn replace_record(&mut self, usage: &Usage, key: &str, record: Option<Value>) {
        let Some(record) = record else { return self.remove_record(usage, key) };
        self.edit_usage(RecordEdit::Replace { key: key.to_owned(), was: usage.records.get(key).cloned(), record });
    }

    fn edit_usage(&mut self, edit: RecordEdit) {
        self.lock(Lock::Usage);
        let at = *self.usage_step.get_or_insert(self.steps.len());
        match self.steps.get_mut(at) {
            Some(Step::Usage { edits }) => edits.push(edit),
            _ => self.step(Step::Usage { edits: vec![edit] }),
        }
    }

    /// Puts a name on the list of bundled skills that an update must not bring back, or takes it off.
    pub fn suppress(&mut self, name: &str, suppressed: bool) {
        let at = *self.suppress_step.get_or_insert(self.steps.len());
        match self.steps.get_mut(at) {
            Some(Step::Suppress { names }) => names.push((name.to_owned(), suppressed)),
            _ => self.step(Step::Suppress { names: vec![(name.to_owned(), suppressed)] }),
        }
    }

    /// Sets fields of `.curator_state`.
    pub fn set_curator_state(&mut self, fields: Value) {
        if let Value::Object(set) = fields {
            self.step(Step::Fields { path: curator_state::FILE.into(), set });
        }
    }

    /// Where the file that will be at `path` after the moves is before them.
    pub fn before_moves(&self, path: &Path) -> PathBuf {
        self.source_of(path).unwrap_or_else(|| path.to_owned())
    }

    /// Likewise, but `None` if the moves leave nothing at `path`.
    pub(super) fn source_of(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        if !self.vacates(&path) && !path.ancestors().any(|above| self.fills(above)) {
            return Some(path);
        }
        for step in self.moves.iter().rev() {
            if let Ok(rest) = path.strip_prefix(&step.to) {
                path = tree::under(&step.from, rest);
            } else if path.starts_with(&step.from) {
                return None;
            }
        }
        Some(path)
    }

    /// Refuses now what would be refused after the commit, where it would hold up every later change.
    pub(super) fn check_permitted(&self, root: &Path) -> Result<()> {
        for step in self.steps.iter().filter(|step| !matches!(step, Step::Touch { .. } | Step::Sweep { .. })) {
            let path = disk::through_links(&root.join(self.before_moves(step.path())))?;
            let is_in_place = matches!(step, Step::Append { .. } | Step::SettleBlobs { .. });
            let Some(nearest) = path.ancestors().skip(usize::from(!is_in_place)).find(|above| above.exists()) else {
                continue;
            };
            if nearest != path && !nearest.is_dir() {
                let error = Error::new(msg!("change-not-folder", "should be a folder")).at(nearest);
                return Err(error.hint(msg!("change-not-folder-hint", "move it away")));
            }
            sys::may_write(nearest).cannot(Operation::Write, nearest)?;
        }
        Ok(())
    }

    /// The first path that is no longer as it was when the plan was made.
    pub(super) fn first_stale(&self, root: &Path) -> Result<Option<PathBuf>> {
        let written = self.steps.iter().filter_map(Step::expects).map(|(path, was)| (self.before_moves(path), was));
        for (path, expect) in self.guarded_files.iter().cloned().chain(written) {
            if !expect.holds(&root.join(&path))? {
                return Ok(Some(path));
            }
        }
        if self.locks.contains(&Lock::Usage) {
            let records = read::json_object(&root.join(usage::FILE))?;
            let mut edits = self.steps.iter().flat_map(Step::edits);
            if self.guarded_records.iter().any(|(key, was)| records.get(key) != was.as_ref())
                || !edits.all(|edit| edit.fits(&records))
            {
                return Ok(Some(usage::FILE.into()));
            }
        }
        let stale = |step: &Move| {
            if read::exists(&root.join(&step.to))? && !self.vacates(&step.to) {
                return Ok(Some(step.to.clone()));
            }
            Ok((!step.is_whole_at(&root.join(&step.from))?).then(|| step.from.clone()))
        };
        self.moves.par_iter().find_map_first(|step| stale(step).transpose()).transpose()
    }
}

impl Move {
    /// Whether what is moved is at `path`, unchanged.
    pub(super) fn is_whole_at(&self, path: &Path) -> Result<bool> {
        match &self.digest {
            Some(digest) => Ok(Tree::read(path)?.digest() == *digest),
            None => read::exists(path),
        }
    }
}
