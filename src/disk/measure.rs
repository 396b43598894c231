//! One walk over the home, which adds up the length of its files by part. No file is opened.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::path::Path;

use rayon::prelude::*;

use super::kind::Kind;
use crate::base::error::{IoContext, Result};
use crate::base::text::slashed;
use crate::base::{read, sys};

/// Each profile is a home of its own, and the other is Hermes's program.
const NOT_WALKED: [&str; 2] = ["profiles", "hermes-agent"];
/// How many of a folder's entries are held at once.
const BATCH: usize = 2048;

/// A file or folder of the home, less the parts inside it.
#[derive(serde::Serialize)]
pub struct Part {
    /// Relative to the home. It ends in `*` if it stands for several files.
    pub path: String,
    #[serde(skip)]
    pub kind: Kind,
    pub bytes: u64,
    pub files: u64,
}

pub struct Sizes {
    /// Largest first.
    pub parts: Vec<Part>,
}

/// What is in a folder: the parts, and the amount that belongs to none of them.
#[derive(Default)]
struct Found {
    bytes: u64,
    files: u64,
    parts: BTreeMap<String, Part>,
}

impl Sizes {
    /// What cannot be read counts as nothing. Symlinks are not followed, and mounts below the top level not entered.
    pub fn of(root: &Path) -> Result<Self> {
        fs::read_dir(root).reading(root)?;
        let mut parts: Vec<_> = walk(root, Path::new(""), None, Kind::Other).parts.into_values().collect();
        parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
        Ok(Self { parts })
    }

    pub fn bytes(&self) -> u64 {
        self.parts.iter().fold(0, |sum, part| sum.saturating_add(part.bytes))
    }

    pub fn files(&self) -> u64 {
        self.parts.iter().map(|part| part.files).sum()
    }
}

impl Found {
    fn plus(mut self, mut other: Self) -> Self {
        if self.parts.len() < other.parts.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.files += other.files;
        other.parts.into_values().for_each(|part| self.add_part(part));
        self
    }

    fn add_part(&mut self, part: Part) {
        match self.parts.get_mut(&part.path) {
            Some(same) => (same.bytes, same.files) = (same.bytes.saturating_add(part.bytes), same.files + part.files),
            None => drop(self.parts.insert(part.path.clone(), part)),
        }
    }
}

/// `within` is the kind of the part that `folder` is or is in.
fn walk(root: &Path, folder: &Path, device: Option<u64>, within: Kind) -> Found {
    let mut found = Found::default();
    let Ok(entries) = fs::read_dir(root.join(folder)) else { return found };
    let mut entries = entries.map_while(Result::ok);
    loop {
        let batch: Vec<_> = entries.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return found;
        }
        let each = batch.par_iter().filter_map(|entry| visit(root, folder, entry, device, within));
        found = found.plus(each.reduce(Found::default, Found::plus));
    }
}

fn visit(root: &Path, folder: &Path, entry: &DirEntry, device: Option<u64>, within: Kind) -> Option<Found> {
    let metadata = entry.metadata().ok()?;
    let name = entry.file_name();
    let is_top = device.is_none();
    let is_folder = metadata.is_dir();
    let is_too_deep = is_folder && folder.iter().count() >= read::DEPTH_LIMIT;
    let is_mount = is_folder && device.is_some_and(|device| device != sys::device(&metadata));
    if is_too_deep || is_mount || (is_top && NOT_WALKED.iter().any(|skipped| name == *skipped)) {
        return None;
    }
    let own_kind = Kind::of(folder, &name.to_string_lossy(), is_folder, within);
    let mut found = match is_folder {
        true => walk(root, &folder.join(&name), Some(sys::device(&metadata)), own_kind.unwrap_or(within)),
        false => Found { bytes: metadata.len(), files: 1, parts: BTreeMap::new() },
    };
    if let Some(kind) = own_kind {
        let path = kind.shared_path().map_or_else(|| slashed(&folder.join(&name)), str::to_owned);
        let bytes = std::mem::take(&mut found.bytes);
        let files = std::mem::take(&mut found.files);
        found.add_part(Part { path, kind, bytes, files });
    }
    Some(found)
}
