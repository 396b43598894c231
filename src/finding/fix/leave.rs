//! What lets words leave memory: something else that has them, or the reader's leave to drop them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Leave {
    /// A skill that says the same. It is protected for as long as the words are out of memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    /// Whether what would stand nowhere else may go.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drop: bool,
    /// The lines of that skill which say it, where a rule has found them.
    #[serde(skip)]
    pub quotes: Vec<Quote>,
    /// The text of an entry or a note that says the same. It is protected likewise.
    #[serde(skip)]
    pub keeper: Option<String>,
}

/// A line of a skill that supports an entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quote {
    pub path: PathBuf,
    pub line: usize,
    pub text: String,
}

impl Leave {
    pub fn repeat_of(keeper: &str) -> Self {
        Self { keeper: Some(keeper.to_owned()), ..Self::default() }
    }
}
