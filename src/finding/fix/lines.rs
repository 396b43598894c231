//! A change to one line of a text.

/// Lines count from 1, in the file as it was checked, so that edits from different rules can be made together.
/// The file keeps its BOM and its line ends.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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
