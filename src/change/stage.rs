//! Builds what a change will need, in staging folders that Hermes does not look at.
//!
//! There is one beside each place that things are moved to or from, because a rename cannot
//! cross file systems and any of those places may be a mount or a link.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::disk::{self, Disk, PRIVATE_FILE, PRIVATE_FOLDER, SHARED_FILE, SHARED_FOLDER};
use super::past::{Old, Past};
use crate::base::error::{IoContext, Operation, Result};
use crate::base::{read, sys};
use crate::hermes::snapshot::{self, Survey};
use crate::hermes::{curator_state, ledger, tree, value};
use crate::store;

/// Hermes neither scans `.hub` for skills nor replaces it in a rollback.
pub const SKILLS_STAGING: &str = "skills/.hub/upkeep-bench";
pub const BACKUP_STAGING: &str = "memories/_backups/.upkeep-bench";
pub const OWN_STAGING: &str = "upkeep/bench";
pub const BLOB_STAGING: &str = ".curator_backups/.upkeep-bench";
pub const STAGING_DIRS: [&str; 4] = [SKILLS_STAGING, BACKUP_STAGING, OWN_STAGING, BLOB_STAGING];

pub fn is_staged(path: &Path) -> bool {
    STAGING_DIRS.iter().any(|staging_dir| path.starts_with(staging_dir))
}

/// Each is open until its batch is synced, and macOS allows a process 256 open files.
const BLOBS_AT_ONCE: usize = 64;

/// Writes a file's content.
pub type Fill = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

pub enum Stage {
    /// A private file in a staging folder.
    File { at: PathBuf, fill: Fill },
    /// Likewise, with content that is known.
    Bytes { at: PathBuf, content: Vec<u8> },
    /// A file's content in the ledger's blobs. One that no row comes to name does no harm.
    Blob { from: PathBuf, sha256: String },
    /// A snapshot's tarball, and its manifest with the tarball's size added.
    Snapshot { at: PathBuf, survey: Survey, manifest: Value },
    /// Files, links and folders, by their paths in a staging folder.
    Built(Past),
}

impl Stage {
    pub fn bytes(at: PathBuf, content: Vec<u8>) -> Self {
        Self::Bytes { at, content }
    }
}

pub fn build(disk: &Disk, stages: &[Stage]) -> Result<()> {
    let root = disk.root();
    stages.iter().try_for_each(|stage| match stage {
        Stage::Blob { .. } => Ok(()),
        Stage::File { at, fill } => file(disk, &root.join(at), fill),
        Stage::Bytes { at, content } => file(disk, &root.join(at), |out| out.write_all(content)),
        Stage::Snapshot { at, survey, manifest } => {
            let tarball = root.join(at).join(snapshot::TARBALL);
            let mut manifest = manifest.clone();
            file(disk, &tarball, |out| survey.pack(root, out))?;
            let size = fs::metadata(&tarball).reading(&tarball)?.len();
            manifest.as_object_mut().map(|fields| fields.insert("archive_bytes".into(), size.into()));
            file(disk, &root.join(at).join(snapshot::MANIFEST), |out| out.write_all(&value::encode(manifest)))
        }
        Stage::Built(past) => tree(disk, past),
    })?;
    let wanted = stages
        .iter()
        .filter_map(|stage| if let Stage::Blob { from, sha256 } = stage { Some((sha256, from)) } else { None });
    blobs(disk, &wanted.collect())
}

fn file(disk: &Disk, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    make_staging_folder(disk, disk::parent(path))?;
    disk.create(path, PRIVATE_FILE, fill)?;
    disk.sync([disk::parent(path)])
}

fn make_staging_folder(disk: &Disk, path: &Path) -> Result<()> {
    if path.starts_with(disk.root().join(SKILLS_STAGING)) {
        disk.make_folder(disk::parent(&disk.root().join(SKILLS_STAGING)), SHARED_FOLDER)?;
    }
    disk.make_folder(path, PRIVATE_FOLDER)
}

fn blobs(disk: &Disk, wanted: &BTreeMap<&String, &PathBuf>) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let folder = disk.root().join(ledger::BLOBS);
    let staging_dir = disk.root().join(BLOB_STAGING);
    disk.make_folder(&folder, PRIVATE_FOLDER)?;
    disk.make_folder(&staging_dir, PRIVATE_FOLDER)?;
    for batch in Vec::from_iter(wanted).chunks(BLOBS_AT_ONCE) {
        let mut drafts = Vec::new();
        let mut copied = Vec::new();
        for &(&sha256, from) in batch {
            let blob = folder.join(sha256);
            if tree::hash_file(&blob)?.as_ref() == Some(sha256) {
                // Hermes deletes an old blob that no row names, and our row is not written yet.
                let file = File::options().write(true).open(&blob);
                file.and_then(|file| file.set_modified(SystemTime::now())).cannot(Operation::SetAttributes, &blob)?;
            } else if let Some((mut original, _)) = read::open(&disk.root().join(from))? {
                drafts.push(
                    disk.draft(&staging_dir.join(sha256), PRIVATE_FILE, |out| io::copy(&mut original, out).map(drop))?,
                );
                copied.push(sha256);
            }
        }
        drafts.into_iter().try_for_each(|draft| draft.sync().map(drop))?;
        for sha256 in copied {
            let copy = staging_dir.join(sha256);
            let blob = folder.join(sha256);
            // A file that has changed or gone since the plan is for the guards to find.
            if tree::hash_file(&copy)?.as_ref() == Some(sha256) {
                sys::rename(&copy, &blob).cannot(Operation::Write, &blob)?;
            }
        }
    }
    disk.sync([folder.as_path()])
}

fn tree(disk: &Disk, past: &Past) -> Result<()> {
    make_staging_folder(disk, &disk.root().join(SKILLS_STAGING))?;
    let mut folders = BTreeSet::new();
    for (path, old) in past {
        let path = disk.root().join(path);
        disk.make_folder(disk::parent(&path), SHARED_FOLDER)?;
        folders.insert(disk::parent(&path).to_owned());
        match old {
            Old::File { content, mode } => {
                disk.create(&path, mode.unwrap_or(SHARED_FILE), |out| out.write_all(content))?;
            }
            Old::Link { target } => {
                sys::symlink(target, &path).cannot(Operation::Create, &path)?;
                disk.claim(&path, None)?;
            }
            Old::Folder { .. } => disk.make_folder(&path, SHARED_FOLDER)?,
            Old::NowAt(_) | Old::Absent => {}
        }
    }
    disk.sync(folders.iter().map(PathBuf::as_path))?;
    // Innermost first, and last of all: a folder may be read-only.
    for (path, old) in past.iter().rev() {
        if let Old::Folder { mode } = old {
            disk.claim(&disk.root().join(path), Some(*mode))?;
        }
    }
    Ok(())
}

/// Empties every staging folder. Only to be called when no journal is open.
pub fn clear(disk: &Disk) -> Result<()> {
    disk.remove_temporary(&disk.root().join(store::FOLDER).join("lock"))?;
    disk.remove_temporary(&disk.root().join(curator_state::FILE))?;
    for staging_dir in STAGING_DIRS.map(|staging_dir| disk.root().join(staging_dir)) {
        if read::exists(&staging_dir)? {
            disk.remove(&staging_dir)?;
        }
    }
    // Hermes makes `.hub` when it needs it, and never leaves it empty.
    disk.remove_if_empty(disk::parent(&disk.root().join(SKILLS_STAGING))).map(drop)
}
