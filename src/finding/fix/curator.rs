//! A change to what the curator may do, or the return of something that was lost. Paths are relative to the home.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum CuratorEdit {
    /// Pins the skill with this name.
    Pin(String),
    Resume,
    BringBack(Vec<LostSkill>),
}

#[derive(Clone, Debug)]
pub struct LostSkill {
    pub name: String,
    pub dir: PathBuf,
    pub was_pinned: bool,
    pub copy: SkillCopy,
}

#[derive(Clone, Debug)]
pub enum SkillCopy {
    /// The id of the ledger row that deleted it.
    Row(String),
    /// A snapshot's tarball.
    Snapshot(PathBuf),
}

/// Adds to a memory file what a backup has and memory lacks.
#[derive(Clone, Debug)]
pub struct MemoryRestore {
    pub backup: String,
    /// Its name in the backup.
    pub file: String,
}
