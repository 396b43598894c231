//! `skills/.archive/`, in all the layouts found in the wild: flat, by category, and with suffixes.

use std::path::{Path, PathBuf};

use super::library::{self, SKILL_FILE, Skill};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

pub const FOLDER: &str = "skills/.archive";

#[derive(Clone, Debug)]
pub struct Archived {
    /// The frontmatter's name, else the folder's without its suffix.
    pub name: String,
    /// The folder's name without its suffix.
    pub folder: String,
    /// The folder, relative to the home.
    pub dir: PathBuf,
    /// When it was archived, if the suffix says.
    pub stamped: Option<Time>,
    /// No `SKILL.md` is in it or below it.
    pub empty: bool,
}

impl Archived {
    /// The folders between `.archive` and the skill.
    pub fn category(&self) -> &Path {
        self.dir.parent().and_then(|parent| parent.strip_prefix(FOLDER).ok()).unwrap_or(Path::new(""))
    }
}

pub fn list(root: &Path) -> Result<Vec<Archived>> {
    below(root, Path::new(FOLDER), 0)
}

fn below(root: &Path, parent: &Path, depth: usize) -> Result<Vec<Archived>> {
    let mut found = Vec::new();
    for entry in read::folder(&root.join(parent))? {
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) || depth > read::DEPTH_LIMIT {
            continue;
        }
        let dir = parent.join(entry.file_name());
        let (folder, stamped) = unsuffixed(&entry.file_name().to_string_lossy());
        if let Some(content) = read::bytes(&entry.path().join(SKILL_FILE), read::TEXT_LIMIT).transpose() {
            let name = Skill::new(Path::new(""), Path::new(&folder), content).name;
            found.push(Archived { name, folder, dir, stamped, empty: false });
            continue;
        }
        let inner = if library::is_skipped(&entry.file_name()) { Vec::new() } else { below(root, &dir, depth + 1)? };
        if inner.iter().any(|archived| !archived.empty) {
            found.extend(inner);
        } else {
            found.push(Archived { name: folder.clone(), folder, dir, stamped, empty: true });
        }
    }
    Ok(found)
}

/// Splits off `-YYYYMMDDHHMMSS` or `-YYYYMMDD-HHMMSS`.
pub fn unsuffixed(folder: &str) -> (String, Option<Time>) {
    let split = [15, 16].into_iter().find_map(|length| {
        let (name, suffix) = folder.split_at_checked(folder.len().checked_sub(length).filter(|&at| at > 0)?)?;
        let (date, clock) = suffix.strip_prefix('-')?.split_at_checked(8)?;
        let clock = clock.strip_prefix('-').unwrap_or(clock);
        Some((name.to_owned(), Some(time::from_stamp(&format!("{date}-{clock}"))?)))
    });
    split.unwrap_or_else(|| (folder.to_owned(), None))
}

/// The suffix that Hermes gives an archive whose name is taken.
pub fn suffixed(name: &str, time: Time) -> String {
    format!("{name}-{}", time.format("%Y%m%d%H%M%S"))
}
