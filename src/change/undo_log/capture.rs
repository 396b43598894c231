//! Makes a plan's entry, from the plan and from the home just before it is applied.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{FieldChange, FileChange, Moved, Pruning, RECORD, RUN, Record, UsageChange, numbers};
use crate::base::error::{IoContext, Result};
use crate::base::time::Time;
use crate::base::{read, sys, text};
use crate::change::disk::Disk;
use crate::change::plan::{Move, Plan, Recording};
use crate::change::stage::{self, OWN_STAGING, Stage, is_staged};
use crate::change::step::{RecordEdit, Source, Step};
use crate::change::{NewFolder, history};
use crate::hermes::edit::HermesEdit;
use crate::hermes::tree::{self, Tree};
use crate::hermes::{Home, curator_state, ledger, snapshot, usage};
use crate::messages::Message;
use crate::store::database::{Database, Item, owner};
use crate::{settings, store};

/// Among an entry's files in the history, the folder of contents by hash.
pub const CONTENTS: &str = "contents";
/// Backups, logs and our own notes, which an undo leaves as they are.
const BOOK_KEEPING: [&str; 5] = [store::FOLDER, "logs", "memories/_backups", snapshot::FOLDER, ".curator_backups"];
/// Installed packages can be installed again, and large ones would push every other change out of the log.
const MOST_PACKAGE_BYTES: u64 = 20_000_000;

struct Capture<'a> {
    plan: &'a Plan,
    root: &'a Path,
    record: Record,
    contents: BTreeMap<String, Vec<u8>>,
    /// What is removed: each path on the disk, and its name in the history.
    members: Vec<(PathBuf, PathBuf)>,
}

/// Stages the entry, and adds to the plan its arrival and the expiry of old ones. The plan's locks must be held.
pub fn add_entry(disk: &Disk, home: &Home, plan: &mut Plan) -> Result<()> {
    let (Recording::Whole(at) | Recording::Archiving(at)) = plan.recording else { return Ok(()) };
    let mut record = Record { locks: plan.locks.clone(), ..new_record(home, title(plan), at) };
    if let Some((title, earlier)) = &plan.undoes {
        record.title = title.clone();
        record.earlier = earlier.clone();
    }
    let mut capture = Capture { plan, root: disk.root(), record, contents: BTreeMap::new(), members: Vec::new() };
    for edit in &plan.hermes_edits {
        // One that somebody else has made already is not ours to reverse.
        if edit.progress(&home.afresh())? != crate::hermes::edit::Progress::Made {
            capture.record.hermes_edits.push(edit.clone());
        }
    }
    (0..plan.moves.len()).try_for_each(|index| capture.add_move(index))?;
    plan.steps.iter().try_for_each(|step| capture.add_step(step))?;
    let Capture { record, contents, members, .. } = capture;
    // An undo that finds nothing to reverse must still be remembered as made.
    if record.is_empty() && record.earlier.is_empty() {
        return Ok(());
    }

    let staged = Path::new(OWN_STAGING).join("undo");
    stage::build(disk, &[Stage::bytes(staged.join(RECORD), store::encode(&record)?)])?;
    let number = numbers::next(disk.root())?;
    let mut older = numbers::in_log(disk.root())?;
    if !contents.is_empty() || !members.is_empty() {
        history::write(disk, |database| {
            // Among them is what an earlier try left under this number.
            let mut expired = database.owners(owner::CHANGE)?;
            expired.retain(|it| it.parse().is_ok_and(|number| !older.contains(&number)));
            database.release(&Vec::from_iter(expired.iter().map(|it| format!("{}{it}", owner::CHANGE))))?;
            keep(database, &owner::change(number), &contents, &members)
        })?;
    }
    if let Some(undone) = record.earlier.last() {
        older.retain(|&number| number != undone.number);
        // After the undo's own steps, so that one which stops half way can be run again.
        plan.step(super::removal(super::folder_of(undone.number)));
    }
    plan.steps.extend(super::expiries(disk.root(), &older, number));
    plan.rename(staged, super::folder_of(number), None);
    plan.store(numbers::FILE, &numbers::Used { last: number })?;
    plan.number = (!record.is_empty()).then_some(number);
    Ok(())
}

/// Adds an entry for the edits that `hermes` made in a change that failed, and did not take back. Gives its number.
pub fn add_left_edits(disk: &Disk, home: &Home, title: Message, at: Time, edits: Vec<HermesEdit>) -> Result<u64> {
    let record = Record { hermes_edits: edits, ..new_record(home, title, at) };
    let number = numbers::next(disk.root())?;
    disk.store(Path::new(numbers::FILE), &store::encode(&numbers::Used { last: number })?)?;
    disk.add_folder(&NewFolder {
        path: super::folder_of(number),
        files: vec![(RECORD.into(), store::encode(&record)?)],
    })?;
    Ok(number)
}

fn new_record(home: &Home, title: Message, at: Time) -> Record {
    Record { title, at, run: RUN.clone(), profile: Some(home.profile_name().to_owned()), ..Record::default() }
}

/// What the log does not keep of `tree` when that is deleted from `dir`: folders of packages past a size. A
/// repository is kept whatever its size.
pub fn too_large_to_keep<'a>(dir: &Path, tree: &'a Tree) -> Vec<&'a Path> {
    let mut lost = Vec::new();
    for path in &tree.left_out {
        let mut bytes = 0;
        let mut has_repository = false;
        for entry in walk(&dir.join(path)).flatten() {
            bytes += entry.metadata().map_or(0, |file| file.len());
            has_repository |= entry.file_name() == ".git";
        }
        if bytes > MOST_PACKAGE_BYTES && !has_repository {
            lost.push(path.as_path());
        }
    }
    lost
}

fn walk(top: &Path) -> walkdir::IntoIter {
    walkdir::WalkDir::new(top).follow_root_links(false).sort_by_file_name().into_iter()
}

fn title(plan: &Plan) -> Message {
    if plan.title != Message::default() {
        return plan.title.clone();
    }
    Message::some_of(&Vec::from_iter(plan.actions.iter().map(|it| format!("{} {}", it.action, it.subject))), 3)
}

/// Where what is at `path` is once `moves` are made.
fn after_moves(path: &Path, moves: &[Move]) -> PathBuf {
    let mut path = path.to_owned();
    for step in moves {
        if let Ok(inner) = path.strip_prefix(&step.from) {
            path = tree::under(&step.to, inner);
        }
    }
    path
}

impl Capture<'_> {
    fn is_book_keeping(&self, path: &Path) -> bool {
        BOOK_KEEPING.iter().any(|folder| path.starts_with(folder))
            && !self.plan.undoable_files.contains(path)
            && path != Path::new(settings::FILE)
    }

    fn is_whole_plan(&self) -> bool {
        matches!(self.plan.recording, Recording::Whole(_))
    }

    fn add_move(&mut self, index: usize) -> Result<()> {
        let Some((Move { from, to, .. }, later)) = self.plan.moves.get(index..).and_then(<[_]>::split_first) else {
            return Ok(());
        };
        let in_home = if is_staged(from) { to } else { from };
        if self.is_book_keeping(in_home) {
            return Ok(());
        }
        let moved = if is_staged(from) {
            let tree = Tree::read(&self.root.join(from))?;
            Moved::Added { at: to.clone(), digest: super::lasting_digest(&tree), bulky: tree.left_out }
        } else if later.iter().any(|step| to.starts_with(&step.from)) {
            self.record.moves.push(Moved::Carried { from: from.clone(), to: after_moves(to, later) });
            return Ok(());
        } else if is_staged(to) {
            return self.add_removed(from);
        } else {
            Moved::Renamed { from: from.clone(), to: to.clone() }
        };
        self.record.moves.push(moved);
        self.add_missing_folders(to.parent().unwrap_or(to));
        Ok(())
    }

    fn add_removed(&mut self, from: &Path) -> Result<()> {
        let mut carried = Vec::new();
        for moved in &self.record.moves {
            if let Moved::Carried { from: inner, .. } = moved {
                carried.extend(inner.strip_prefix(from));
            }
        }
        let dir = self.root.join(from);
        let mut tree = Tree::read(&dir)?.omitting(|path, _| carried.contains(&path));
        tree.left_out.retain(|path| !carried.contains(&path.as_path()));
        let member = PathBuf::from(format!("removed-{}", self.record.moves.len()));
        for path in tree.nodes.keys() {
            self.members.push((tree::under(&dir, path), tree::under(&member, path)));
        }
        let lost = too_large_to_keep(&dir, &tree);
        for path in tree.left_out.iter().filter(|path| !lost.contains(&path.as_path())) {
            for entry in walk(&dir.join(path)) {
                let entry = entry.map_err(io::Error::from).reading(&dir)?;
                let kind = entry.file_type();
                // A socket or a FIFO holds nothing.
                if let Ok(inner) = entry.path().strip_prefix(&dir)
                    && (kind.is_file() || kind.is_dir() || kind.is_symlink())
                {
                    self.members.push((entry.path().to_owned(), member.join(inner)));
                }
            }
        }
        let lost = lost.into_iter().map(|path| text::slashed(path).into()).collect();
        self.record.moves.push(Moved::Removed { from: from.to_owned(), member, digest: tree.digest(), lost });
        Ok(())
    }

    /// Notes `folder`, and those above it, as far as they do not exist.
    fn add_missing_folders(&mut self, folder: &Path) {
        let missing = folder.ancestors().take_while(|above| self.root.join(above).symlink_metadata().is_err());
        self.record.folders_made.extend(missing.map(Path::to_owned));
    }

    fn add_step(&mut self, step: &Step) -> Result<()> {
        let root = self.root;
        match step {
            _ if self.is_book_keeping(step.path()) => {}
            Step::Write { path, source, mode, .. } => {
                let content = match source {
                    Source::Text(text) => text.clone().into(),
                    Source::File(file) => fs::read(root.join(file)).reading(&root.join(file))?,
                };
                let now = root.join(self.plan.before_moves(path)).metadata().map(|file| sys::mode(&file));
                self.add_file(path, Some(content), now.map(|now| step.mode_after(now)).ok().or(*mode))?;
            }
            Step::Remove { path, .. } => self.add_file(path, None, None)?,
            Step::Link { path, target } => {
                let was_at = self.plan.before_moves(path);
                self.add_missing_folders(was_at.parent().unwrap_or(&was_at));
                self.record.links_made.push((was_at, target.clone()));
            }
            Step::Folder { path, .. } => self.add_missing_folders(&self.plan.before_moves(path)),
            Step::Sweep { path, .. } => {
                if let Some(path) = self.plan.source_of(path)
                    && let Ok(folder) = root.join(&path).metadata()
                {
                    self.record.folders_removed.push((path, sys::mode(&folder)));
                }
            }
            Step::Append { path, lines } if path == Path::new(ledger::FILE) => {
                self.record.ledger_rows.extend_from_slice(lines)
            }
            Step::Usage { edits } => self.add_usage(edits)?,
            Step::Fields { path, set } if self.is_whole_plan() => self.add_fields(path, set)?,
            Step::Suppress { names } => {
                let before = curator_state::suppressed(root)?;
                self.record.suppressed.extend(names.iter().filter(|(name, on)| before.contains(name) != *on).cloned());
            }
            // An undo keeps no copy of the pruned ledger: `ledger-prune` makes it again.
            Step::SwapLedger { aside, .. } if is_staged(aside) => {}
            Step::SwapLedger { source, length, aside, .. } => {
                let source = root.join(source);
                self.record.pruning = Some(Pruning {
                    aside: aside.clone(),
                    old_length: *length,
                    new_length: source.metadata().reading(&source)?.len(),
                    new_sha256: tree::hash_file(&source)?.unwrap_or_default(),
                });
            }
            Step::Append { .. }
            | Step::RecordRemoved { .. }
            | Step::Fields { .. }
            | Step::Touch { .. }
            | Step::SettleBlobs { .. } => {}
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, after: Option<Vec<u8>>, mode_after: Option<u32>) -> Result<()> {
        let was_at = self.plan.before_moves(path);
        let whole = self.root.join(&was_at);
        let before = read::bytes(&whole, u64::MAX)?;
        let link = whole.read_link().ok().filter(|_| after.is_none());
        if before == after && link.is_none() {
            return Ok(());
        }
        if !path.starts_with(store::FOLDER) {
            self.add_missing_folders(was_at.parent().unwrap_or(&was_at));
        }
        let mode = whole.metadata().ok().map(|file| sys::mode(&file));
        let [before, after] = [before, after].map(|content| {
            let content = content?;
            let sha256 = text::sha256(&content);
            self.contents.insert(sha256.clone(), content);
            Some(sha256)
        });
        // Of two writes of one file, the later counts.
        self.record.files.retain(|earlier| earlier.path != path);
        self.record.files.push(FileChange { path: path.to_owned(), was_at, before, after, mode, mode_after, link });
        Ok(())
    }

    fn add_usage(&mut self, edits: &[RecordEdit]) -> Result<()> {
        let before = read::json_object(&self.root.join(usage::FILE))?;
        let (mut after, mut blanks) = (before.clone(), BTreeMap::new());
        for edit in edits {
            edit.make(&mut after);
            if self.is_whole_plan() || edit.archives().is_some() {
                blanks.entry(edit.key()).or_insert(edit.blank());
            }
        }
        for (key, blank) in blanks.into_iter().filter(|(key, _)| before.get(*key) != after.get(*key)) {
            self.record.usage.push(UsageChange {
                key: key.to_owned(),
                before: before.get(key).or(blank).cloned().unwrap_or_default(),
                is_new: !before.contains_key(key),
                after: after.get(key).cloned(),
            });
        }
        Ok(())
    }

    fn add_fields(&mut self, path: &Path, set: &Map<String, Value>) -> Result<()> {
        let fields = read::json_object(&self.root.join(path))?;
        for (name, after) in set.iter().filter(|(name, after)| fields.get(*name) != Some(after)) {
            let absent = if after.is_boolean() { false.into() } else { Value::Null };
            let before = fields.get(name).cloned().unwrap_or(absent);
            self.record.fields.push(FieldChange {
                path: path.into(),
                name: name.clone(),
                before,
                after: after.clone(),
            });
        }
        Ok(())
    }
}

fn keep(
    database: &Database,
    owner: &str,
    contents: &BTreeMap<String, Vec<u8>>,
    members: &[(PathBuf, PathBuf)],
) -> Result<()> {
    for (sha256, content) in contents {
        database.keep_file(owner, &Path::new(CONTENTS).join(sha256), content, 0)?;
    }
    for (path, member) in members {
        let metadata = path.symlink_metadata().reading(path)?;
        let mode = sys::mode(&metadata);
        if metadata.is_file() {
            database.keep_file(owner, member, &fs::read(path).reading(path)?, mode)?;
        } else {
            database.keep(owner, member, &Item { hash: None, mode, link: path.read_link().ok() })?;
        }
    }
    Ok(())
}
