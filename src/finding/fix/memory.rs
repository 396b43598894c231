//! A change to a memory file.

use std::path::PathBuf;

use crate::hermes::memory::{Place, Target};

#[derive(Clone, Debug)]
pub enum MemoryEdit {
    /// Writes the file as Hermes would, without stray marks, padding or exact repeats.
    Reformat(Target),
    Remove {
        place: Place,
        replaced_by: Option<Replacement>,
    },
    /// In `text`, a line with only `§` starts another entry. `replaced_by` says what the new text leaves out.
    Rewrite {
        place: Place,
        text: String,
        replaced_by: Option<Replacement>,
    },
    /// Moves the entry to the notes file, word for word.
    Move(Place),
    /// Moves entries to the notes file until the file is at this share of its limit, or only what must stay is left.
    Relieve {
        target: Target,
        percent: usize,
    },
    /// Takes a note out of the notes file.
    RemoveNote {
        text: String,
        replaced_by: Replacement,
    },
    /// Makes the pointer name the topics that the notes file has.
    Repoint,
}

/// What says the same as the words that an edit takes out. It is protected for as long as they are out.
#[derive(Clone, Debug)]
pub enum Replacement {
    Entry(Place),
    /// The text of a note in the notes file.
    Note(String),
    Skill {
        name: String,
        quotes: Vec<Quote>,
    },
}

/// A line of a skill that supports an entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quote {
    pub path: PathBuf,
    pub line: usize,
    pub text: String,
}

impl MemoryEdit {
    /// The entry that it changes, if that is one entry.
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Remove { place, .. } | Self::Rewrite { place, .. } | Self::Move(place) => Some(*place),
            _ => None,
        }
    }

    pub fn replacement(&self) -> Option<&Replacement> {
        match self {
            Self::Remove { replaced_by, .. } | Self::Rewrite { replaced_by, .. } => replaced_by.as_ref(),
            Self::RemoveNote { replaced_by, .. } => Some(replaced_by),
            _ => None,
        }
    }

    /// The entry that stays in the place of the one that it removes.
    pub fn keeper(&self) -> Option<Place> {
        match self.replacement()? {
            Replacement::Entry(place) => Some(*place),
            _ => None,
        }
    }
}
