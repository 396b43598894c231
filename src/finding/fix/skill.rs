//! A change to a skill. Paths are relative to the home.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum SkillEdit {
    /// Changes lines of one of the skill's files.
    Text { skill: String, file: PathBuf, edits: Vec<LineEdit> },
    /// Changes lines of a file of instructions that is in no skill, such as `SOUL.md`.
    Instructions { file: PathBuf, edits: Vec<LineEdit> },
    /// Gives one of its files a name that nothing has.
    RenameFile { skill: String, from: PathBuf, to: PathBuf },
    /// Deletes some of its files. The ledger keeps the content.
    RemoveFiles { skill: String, files: Vec<PathBuf> },
    /// Moves a folder to where Hermes does not look.
    MoveFolder { from: PathBuf, to: PathBuf },
    /// Archives the skills in these folders, which need not have names of their own.
    Retire { dirs: Vec<PathBuf>, absorbed_into: Option<String> },
    /// Brings back the newest archive of this name.
    Restore { name: String },
    /// Deletes a folder that holds nothing of its own, and those above it inside `below` that this empties.
    RemoveFolder { dir: PathBuf, below: PathBuf },
    /// Deletes the usage record of the finding's subject, a skill that is gone.
    DropRecord,
}

/// Lines count from 1, in the file as it was checked, so that edits from different rules can be made together.
/// The file keeps its BOM and its line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LineEdit {
    /// Replaces the first `old` in the line.
    Replace {
        line: usize,
        old: String,
        new: String,
    },
    ReplaceAll {
        line: usize,
        old: String,
        new: String,
    },
    /// Adds lines after that one; after line 0 is at the top.
    InsertAfter {
        line: usize,
        text: String,
    },
    Delete {
        line: usize,
    },
}

impl LineEdit {
    pub fn replace(line: usize, old: &str, new: &str) -> Self {
        Self::Replace { line, old: old.to_owned(), new: new.to_owned() }
    }

    pub fn line(&self) -> usize {
        match self {
            Self::Replace { line, .. }
            | Self::ReplaceAll { line, .. }
            | Self::InsertAfter { line, .. }
            | Self::Delete { line } => *line,
        }
    }
}
