//! The one vocabulary of edits. A fix is a list of them, and so is a plan that somebody has written.
//!
//! Paths are relative to the home. A plan can have only those ops that are not marked `skip_deserializing`: the others
//! act on any path that they are given, so only a rule may choose them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Leave, LineEdit};
use crate::base::error::Error;
use crate::base::time::Time;
use crate::finding::Rule;
use crate::hermes::edit::HermesEdit;
use crate::hermes::memory::Target;
use crate::messages::{Message, msg};

/// `entries` and `notes` are ids. An id is a hash of the text, so it holds whatever else changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Op {
    /// Moves entries to the notes file, word for word. Without a topic, each goes under its own opening words.
    Move {
        entries: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        topic: Option<String>,
    },
    /// Puts `text` in the place of the first entry or note, and removes the others.
    Rewrite {
        entries: Vec<String>,
        text: String,
        #[serde(flatten)]
        leave: Leave,
    },
    /// Removes entries or notes.
    Remove {
        entries: Vec<String>,
        #[serde(flatten)]
        leave: Leave,
    },
    /// Moves entries or notes, word for word, to the end of a skill.
    ToSkill { entries: Vec<String>, skill: String },
    /// Brings notes back to the files that they came from, to stay.
    #[serde(skip_deserializing)]
    Unmove { notes: Vec<String> },
    /// Moves reference facts to the notes file until the file is at this share of its limit, or none is left.
    #[serde(skip_deserializing)]
    MakeRoom { file: Target, percent: usize },
    /// Writes the file as Hermes would, without stray marks, padding or exact repeats.
    #[serde(skip_deserializing)]
    Reformat { file: Target },
    /// Makes the pointer lead to the notes file, and name all that is in it.
    #[serde(skip_deserializing)]
    Repoint,
    /// Moves our notes to another file, which is the notes file from then on.
    #[serde(skip_deserializing)]
    MoveNotes { to: PathBuf },
    /// Adds entries at the end of a memory file.
    #[serde(skip_deserializing)]
    AddEntries { file: Target, texts: Vec<String> },
    /// Adds to a memory file what the file of that name in a backup has, and memory lacks.
    #[serde(skip_deserializing)]
    RestoreMemory { backup: String, file: String },

    /// Moves sections of a skill to `references/`: those with these headings, or else enough to reach `target`.
    Split {
        skill: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        sections: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        file: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        target: Option<usize>,
    },
    /// Makes each skill a page of `into`, and archives it.
    Merge { skills: Vec<String>, into: String, description: Option<String> },
    Describe {
        skill: String,
        text: String,
        #[serde(default)]
        drop: bool,
    },
    /// Puts `text` in the place of one of a skill's files, or of the passage `replace` in it.
    Write {
        skill: String,
        file: String,
        replace: Option<String>,
        text: String,
        #[serde(default)]
        drop: bool,
    },
    /// Gives the skill in `dir` a name that no other has.
    #[serde(skip_deserializing)]
    RenameSkill { dir: PathBuf, name: String },
    /// Gives a skill a file that it lacks.
    #[serde(skip_deserializing)]
    CopyFile { skill: String, from: PathBuf, to: PathBuf },
    /// Changes lines of a file. Without `skill` it is in none, like `SOUL.md`.
    #[serde(skip_deserializing)]
    EditLines { skill: Option<String>, file: PathBuf, edits: Vec<LineEdit> },
    /// Gives one of a skill's files a name that nothing has.
    #[serde(skip_deserializing)]
    RenameFile { skill: String, from: PathBuf, to: PathBuf },
    /// Deletes some of a skill's files. The ledger keeps the content.
    #[serde(skip_deserializing)]
    RemoveFiles { skill: String, files: Vec<PathBuf> },
    /// Moves a folder to where Hermes does not look, or from there.
    #[serde(skip_deserializing)]
    MoveFolder { from: PathBuf, to: PathBuf },
    /// Deletes a folder that holds nothing of its own, and those above it inside `below` that this empties.
    #[serde(skip_deserializing)]
    RemoveFolder { skill: String, dir: PathBuf, below: PathBuf },
    /// Archives the skills in these folders, which need not have names of their own.
    #[serde(skip_deserializing)]
    Archive { dirs: Vec<PathBuf>, absorbed_into: Option<String> },
    /// Brings back the newest archive of this name.
    #[serde(skip_deserializing)]
    Restore { name: String },
    /// Makes good some losses from the history. Each is named by its path, and the last version that had it whole.
    #[serde(skip_deserializing)]
    BringBack { losses: Vec<(PathBuf, u32)> },

    #[serde(skip_deserializing)]
    Pin { name: String },
    /// Makes the usage record and the list of suppressed skills say that the skill is live.
    #[serde(skip_deserializing)]
    MarkLive { name: String },
    /// Likewise, that it is archived.
    #[serde(skip_deserializing)]
    MarkArchived { name: String, at: Option<Time> },
    /// Deletes the usage record of a skill that is gone.
    #[serde(skip_deserializing)]
    DropRecord { name: String },
    #[serde(skip_deserializing)]
    ResumeCurator,
    /// Takes the line with this MD5 out of the ledger.
    #[serde(skip_deserializing)]
    DropLedgerLine { md5: String },

    /// Deletes the saved outputs of a cron job that is gone.
    #[serde(skip_deserializing)]
    DeleteOutputs { dir: PathBuf },
    /// Changes a cron job or one of Hermes's settings.
    #[serde(skip_deserializing)]
    Hermes { edit: HermesEdit },
}

impl Op {
    /// The ids of the entries or notes that it names.
    pub fn entries(&self) -> &[String] {
        match self {
            Self::Move { entries, .. }
            | Self::ToSkill { entries, .. }
            | Self::Rewrite { entries, .. }
            | Self::Remove { entries, .. } => entries,
            _ => &[],
        }
    }

    /// Whether it is a step of a plan that has nothing to do with memory.
    pub fn is_on_a_skill(&self) -> bool {
        matches!(self, Self::Split { .. } | Self::Merge { .. } | Self::Describe { .. } | Self::Write { .. })
    }

    pub fn leave(&self) -> Option<&Leave> {
        match self {
            Self::Rewrite { leave, .. } | Self::Remove { leave, .. } => Some(leave),
            _ => None,
        }
    }
}

/// Who chose an op. That decides how much is taken on trust, and who is told of a fault.
#[derive(Clone, Copy)]
pub enum ChosenBy {
    /// It is a fix, which is left out if an earlier op has settled its finding.
    Rule(&'static Rule),
    /// The user named it in a command.
    Hand,
    /// It is a step of a plan, from 1.
    Plan { step: usize },
}

impl ChosenBy {
    /// As it stands in our records.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.id,
            Self::Hand => "by hand",
            Self::Plan { .. } => "plan",
        }
    }

    /// Makes the error name the step of a plan that caused it.
    pub fn blame(self, error: Error) -> Error {
        let Self::Plan { step } = self else { return error };
        Error { message: Box::new(Self::in_step(step, (*error.message).clone())), ..error }
    }

    pub fn in_step(step: usize, fault: Message) -> Message {
        msg!("memory-plan-step", "step {$step}: {$fault}", step, fault)
    }
}
