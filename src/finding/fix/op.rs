//! The one vocabulary of edits. Paths are relative to the home.

use std::path::PathBuf;

use super::lines::LineEdit;
use super::memory::MemoryEdit;
use crate::base::time::Time;
use crate::hermes::edit::HermesEdit;

#[derive(Clone, Debug)]
pub enum Op {
    Memory(MemoryEdit),
    /// Adds to a memory file what the file of that name in a backup has, and memory lacks.
    RestoreMemory {
        backup: String,
        file: String,
    },

    /// Changes lines of a file. Without `skill` it is in none, like `SOUL.md`.
    EditLines {
        skill: Option<String>,
        file: PathBuf,
        edits: Vec<LineEdit>,
    },
    /// Gives one of a skill's files a name that nothing has.
    RenameFile {
        skill: String,
        from: PathBuf,
        to: PathBuf,
    },
    /// Deletes some of a skill's files. The ledger keeps the content.
    RemoveFiles {
        skill: String,
        files: Vec<PathBuf>,
    },
    /// Moves a folder to where Hermes does not look.
    MoveFolder {
        from: PathBuf,
        to: PathBuf,
    },
    /// Deletes a folder that holds nothing of its own, and those above it inside `below` that this empties.
    RemoveFolder {
        skill: String,
        dir: PathBuf,
        below: PathBuf,
    },
    /// Archives the skills in these folders, which need not have names of their own.
    Archive {
        dirs: Vec<PathBuf>,
        absorbed_into: Option<String>,
    },
    /// Brings back the newest archive of this name.
    Restore {
        name: String,
    },
    BringBack {
        skills: Vec<LostSkill>,
    },

    Pin {
        name: String,
    },
    /// Makes the usage record and the list of suppressed skills say that the skill is live.
    MarkLive {
        name: String,
    },
    /// Likewise, that it is archived.
    MarkArchived {
        name: String,
        at: Option<Time>,
    },
    /// Deletes the usage record of a skill that is gone.
    DropRecord {
        name: String,
    },
    ResumeCurator,
    /// Takes the line with this MD5 out of the ledger.
    DropLedgerLine {
        md5: String,
    },

    /// Changes a cron job or one of Hermes's settings.
    Hermes {
        edit: HermesEdit,
    },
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
