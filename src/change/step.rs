//! The steps that follow a change's commit. Each can be run again, and none overwrites what
//! somebody else has written since the plan was made.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::disk::{self, Disk, PRIVATE_FILE, PRIVATE_FOLDER, SHARED_FILE, SHARED_FOLDER};
use super::{append, history, prune};
use crate::base::error::{IoContext, Operation, Result, if_present};
use crate::base::{read, sys, text};
use crate::hermes::{curator_state, ledger, library, tree, usage, value};
use crate::store::database;

/// What must be at a path for a step to go ahead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expect {
    Anything,
    Nothing,
    Hash(String),
}

impl Expect {
    /// The file as it was read; `None` for a missing one.
    pub fn content(bytes: Option<&[u8]>) -> Self {
        Self::hash(bytes.map(text::sha256))
    }

    pub fn hash(sha256: Option<String>) -> Self {
        sha256.map_or(Self::Nothing, Self::Hash)
    }

    pub(super) fn holds(&self, path: &Path) -> Result<bool> {
        Ok(*self == Self::Anything || *self == Self::hash(tree::hash_file(path)?))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Source {
    Text(String),
    File(PathBuf),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Write {
        path: PathBuf,
        source: Source,
        sha256: String,
        was: Expect,
        /// For a file that is new. One that exists keeps its own.
        mode: Option<u32>,
        /// Whether a file that exists is first closed to all but its owner.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        private: bool,
        /// Whether a file that exists gets `mode` too.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        sets_mode: bool,
    },
    Remove {
        path: PathBuf,
        was: Expect,
    },
    /// Makes a symlink, where nothing is.
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    /// Makes a folder if it is missing, and sets its mode.
    Folder {
        path: PathBuf,
        mode: u32,
    },
    Append {
        path: PathBuf,
        lines: Vec<String>,
    },
    /// Adds to the history's record of removed memory entries. Each is JSON.
    RecordRemoved {
        entries: Vec<String>,
    },
    Usage {
        edits: Vec<RecordEdit>,
    },
    /// Sets fields of the JSON object in a file.
    Fields {
        path: PathBuf,
        set: Map<String, Value>,
    },
    /// Each name, and whether it is to be in `.curator_suppressed`.
    Suppress {
        names: Vec<(String, bool)>,
    },
    /// Dates a folder now. One Hermes version purges archives by that date.
    Touch {
        path: PathBuf,
    },
    /// Removes `path` if it is an empty folder, and likewise those above it inside `below`.
    Sweep {
        path: PathBuf,
        below: PathBuf,
    },
    /// Replaces the first `length` bytes of the ledger, whose hash is `was`, with the file `source`.
    /// The old ledger stays as `aside`.
    SwapLedger {
        source: PathBuf,
        length: u64,
        was: String,
        aside: PathBuf,
    },
    /// Brings `take_back` from `expiring` into the blobs, and moves `unnamed` to `aside`. A blob that
    /// the ledger names after byte `late_from` is brought back, or left, whatever the lists say.
    SettleBlobs {
        expiring: PathBuf,
        take_back: Vec<String>,
        aside: PathBuf,
        unnamed: Vec<String>,
        late_from: u64,
    },
}

/// A change to one usage record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RecordEdit {
    /// `create` is the record to start from if there is none. A field is set only if it is as it `was`.
    Set {
        key: String,
        create: Option<Value>,
        was: Map<String, Value>,
        set: Map<String, Value>,
    },
    Remove {
        key: String,
        was: Value,
    },
    /// Puts `record` in the place of the one that `was` there, or of none.
    Replace {
        key: String,
        was: Option<Value>,
        record: Value,
    },
}

impl RecordEdit {
    pub(super) fn key(&self) -> &str {
        let (Self::Set { key, .. } | Self::Remove { key, .. } | Self::Replace { key, .. }) = self;
        key
    }

    /// The record that it starts from if there is none.
    pub(super) fn blank(&self) -> Option<&Value> {
        if let Self::Set { create, .. } = self { create.as_ref() } else { None }
    }

    /// Whether nothing that it changes has been changed by someone else.
    pub(super) fn fits(&self, records: &Map<String, Value>) -> bool {
        match self {
            Self::Remove { key, was } => records.get(key) == Some(was),
            Self::Replace { key, was, .. } => records.get(key) == was.as_ref(),
            Self::Set { key, create, was, .. } => {
                let record = records.get(key).filter(|record| record.is_object()).or(create.as_ref());
                record.is_some_and(|record| was.iter().all(|(field, value)| record[field] == *value))
            }
        }
    }

    /// The skill that it records as archived.
    pub(super) fn archives(&self) -> Option<&str> {
        match self {
            Self::Set { key, set, .. } if set.get("state").is_some_and(|state| state == "archived") => Some(key),
            _ => None,
        }
    }

    fn is_made(&self, records: &Map<String, Value>) -> bool {
        match self {
            Self::Remove { key, .. } => !records.contains_key(key),
            Self::Replace { key, record, .. } => records.get(key) == Some(record),
            Self::Set { key, set, .. } => {
                records.get(key).is_some_and(|record| set.iter().all(|(field, value)| record[field] == *value))
            }
        }
    }

    pub(super) fn make(&self, records: &mut Map<String, Value>) {
        match self {
            Self::Remove { key, was } if records.get(key) == Some(was) => drop(records.remove(key)),
            Self::Replace { key, was: None, record } => drop(records.entry(key).or_insert(record.clone())),
            // After an interruption, Hermes may have counted a use in between.
            Self::Replace { key, was: Some(was), record } => {
                let Some(now) = records.get_mut(key) else { return };
                if now == was {
                    *now = record.clone();
                } else if let (Some(now), Some(fields)) = (now.as_object_mut(), record.as_object()) {
                    for (field, value) in fields.iter().filter(|(field, value)| was[field] != **value) {
                        if now.get(field) == was.get(field) {
                            now.insert(field.clone(), value.clone());
                        }
                    }
                }
            }
            Self::Remove { .. } => {}
            Self::Set { key, create, was, set } => {
                if let Some(create) = create.as_ref().filter(|_| !records.get(key).is_some_and(Value::is_object)) {
                    records.insert(key.clone(), create.clone());
                }
                let Some(record) = records.get_mut(key).and_then(Value::as_object_mut) else { return };
                for (field, value) in set {
                    if record.get(field).or(Some(&Value::Null)) == was.get(field) {
                        record.insert(field.clone(), value.clone());
                    }
                }
            }
        }
    }
}

impl Step {
    /// The file that it replaces or removes, and what must be there.
    pub(super) fn expects(&self) -> Option<(&Path, Expect)> {
        match self {
            Self::Write { path, was, .. } | Self::Remove { path, was } => Some((path, was.clone())),
            _ => None,
        }
    }

    /// The mode that it leaves a file with, which has the mode `now`.
    pub(super) fn mode_after(&self, now: u32) -> u32 {
        match self {
            Self::Write { sets_mode: true, mode: Some(mode), .. } => *mode,
            Self::Write { private: true, .. } => now & 0o700,
            _ => now,
        }
    }

    pub(super) fn edits(&self) -> &[RecordEdit] {
        if let Self::Usage { edits } = self { edits } else { &[] }
    }

    /// For a step that will not be run, since an earlier one was refused.
    pub(super) fn abandon(&self, disk: &Disk) -> Result<()> {
        let Self::SettleBlobs { expiring, .. } = self else { return Ok(()) };
        prune::settle_blobs(disk, (expiring, &read::names(&disk.root().join(expiring))?), (expiring, &[]), 0)
    }

    /// The file that it changes.
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Write { path, .. }
            | Self::Remove { path, .. }
            | Self::Link { path, .. }
            | Self::Folder { path, .. }
            | Self::Append { path, .. }
            | Self::Fields { path, .. }
            | Self::Touch { path }
            | Self::Sweep { path, .. } => path,
            Self::RecordRemoved { .. } => Path::new(database::FILE),
            Self::SettleBlobs { .. } => Path::new(ledger::BLOBS),
            Self::Usage { .. } => Path::new(usage::FILE),
            Self::Suppress { .. } => Path::new(curator_state::SUPPRESSED),
            Self::SwapLedger { .. } => Path::new(ledger::FILE),
        }
    }

    /// `again` if an interrupted run may have got this far. Gives `false`, having done nothing, if
    /// its file has been changed by someone else.
    pub(super) fn run(&self, disk: &Disk, again: bool) -> Result<bool> {
        let (root, path) = (disk.root(), &disk.root().join(self.path()));
        let write_json =
            |fields: Map<_, _>| disk.replace(path, PRIVATE_FILE, |out| out.write_all(&value::encode(fields.into())));
        match self {
            Self::Write { .. } | Self::Remove { .. } | Self::Link { .. } if again && self.is_done(root)? => {
                disk.sync([disk::parent(path)])?
            }
            Self::Write { was, .. } | Self::Remove { was, .. } if !was.holds(path)? => return Ok(false),
            Self::Write { source, mode, .. } => {
                let is_skill = self.path().starts_with(library::FOLDER);
                let mode = mode.unwrap_or(if is_skill { SHARED_FILE } else { PRIVATE_FILE });
                // A file that others may read is a skill's too, in `skills.create_dir`.
                let is_shared = is_skill || mode & 0o044 != 0;
                disk.make_folder(disk::parent(path), if is_shared { SHARED_FOLDER } else { PRIVATE_FOLDER })?;
                let mode =
                    if_present(path.metadata()).reading(path)?.map_or(mode, |file| self.mode_after(sys::mode(&file)));
                disk.replace_with_mode(path, mode, |out| match source {
                    Source::Text(text) => out.write_all(text.as_bytes()),
                    Source::File(from) => io::copy(&mut File::open(root.join(from))?, out).map(drop),
                })?;
            }
            Self::Remove { .. } => disk.remove(path).and_then(|()| disk.sync([disk::parent(path)]))?,
            Self::Link { .. } if read::exists(path)? => return Ok(false),
            Self::Link { target, .. } => {
                disk.make_folder(disk::parent(path), SHARED_FOLDER)?;
                sys::symlink(target, path).cannot(Operation::Create, path)?;
                disk.claim(path, None)?;
                disk.sync([disk::parent(path)])?;
            }
            Self::Folder { .. } if path.symlink_metadata().is_ok_and(|there| !there.is_dir()) => return Ok(false),
            Self::Folder { mode, .. } => {
                disk.make_folder(path, SHARED_FOLDER)?;
                disk.claim(path, Some(*mode))?;
            }
            Self::Append { lines, .. } => append::lines(disk, path, lines, again)?,
            Self::RecordRemoved { entries } => {
                history::write(disk, |history| entries.iter().try_for_each(|entry| history.add_removed_entry(entry)))?
            }
            Self::Usage { edits } => {
                let mut records = read::json_object(path)?;
                edits.iter().for_each(|edit| edit.make(&mut records));
                write_json(records)?;
            }
            Self::Fields { set, .. } => write_json(read::json_object(path)?.into_iter().chain(set.clone()).collect())?,
            Self::Suppress { names } => suppress(disk, path, names)?,
            Self::Touch { .. } => match if_present(sys::touch_folder(path, SystemTime::now())) {
                // Only its owner may date a folder, and that is no reason to leave the change open.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                touched => drop(touched.cannot(Operation::SetAttributes, path)?),
            },
            Self::Sweep { below, .. } => {
                let below = root.join(below);
                for folder in path.ancestors().take_while(|folder| folder.starts_with(&below) && *folder != below) {
                    if !disk.remove_if_empty(folder)? {
                        break;
                    }
                }
            }
            Self::SwapLedger { source, length, was, aside } => {
                return prune::swap_ledger(disk, source, *length, was, aside);
            }
            Self::SettleBlobs { expiring, take_back, aside, unnamed, late_from } => {
                // Since the interruption Hermes may have rewritten the ledger, and moved every row.
                prune::settle_blobs(disk, (expiring, take_back), (aside, unnamed), if again { 0 } else { *late_from })?
            }
        }
        Ok(true)
    }

    /// Whether the disk shows what this step promises.
    pub(super) fn is_done(&self, root: &Path) -> Result<bool> {
        let path = &root.join(self.path());
        Ok(match self {
            Self::Write { sha256, .. } => Expect::Hash(sha256.clone()).holds(path)?,
            Self::Remove { .. } => !read::exists(path)?,
            Self::Link { target, .. } => path.read_link().is_ok_and(|found| found == *target),
            Self::Folder { .. } => path.is_dir(),
            Self::Append { lines, .. } => append::missing(path, lines)?.is_empty(),
            Self::Usage { edits } => {
                read::json_object(path).map(|records| edits.iter().all(|edit| edit.is_made(&records)))?
            }
            Self::Fields { set, .. } => {
                read::json_object(path).map(|now| set.iter().all(|(field, value)| now.get(field) == Some(value)))?
            }
            Self::Suppress { names } => {
                curator_state::suppressed(root).map(|now| names.iter().all(|(name, on)| now.contains(name) == *on))?
            }
            Self::SwapLedger { .. }
            | Self::SettleBlobs { .. }
            | Self::Touch { .. }
            | Self::Sweep { .. }
            | Self::RecordRemoved { .. } => true,
        })
    }
}

/// Keeps the file's other lines, comments too.
fn suppress(disk: &Disk, path: &Path, names: &[(String, bool)]) -> Result<()> {
    let text = read::text(path, read::DATA_LIMIT)?.unwrap_or_default();
    let named: BTreeSet<_> = names.iter().map(|(name, _)| name.as_str()).collect();
    let added = names.iter().filter(|(_, on)| *on).map(|(name, _)| name.as_str());
    let lines: String =
        text.lines().filter(|line| !named.contains(line.trim())).chain(added).flat_map(|line| [line, "\n"]).collect();
    if lines.is_empty() && !path.is_symlink() {
        return disk.remove(path).and_then(|()| disk.sync([disk::parent(path)]));
    }
    disk.replace(path, PRIVATE_FILE, |out| out.write_all(lines.as_bytes()))
}
