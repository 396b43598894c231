//! A rule is declared once, beside its check. `hermes-upkeep rules` and the docs come from that.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something is broken or being lost now.
    Error,
    /// Worth acting on.
    Warning,
    /// For the record.
    Info,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
        })
    }
}

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// That of its findings, unless one says otherwise.
    pub severity: Severity,
    /// The heading over its findings.
    pub title: &'static str,
    /// What it finds, why that matters and what to do, in Markdown.
    pub explanation: &'static str,
    /// How many findings a report spells out before it folds the rest into a count.
    pub shown: usize,
    /// Off unless selected.
    pub opt_in: bool,
    /// The command that lists what was folded, where that is not its job with `--all`.
    pub listed_by: Option<&'static str>,
}

impl Rule {
    pub const fn new(id: &'static str, severity: Severity, title: &'static str, explanation: &'static str) -> Self {
        Self { id, severity, title, explanation, shown: 5, opt_in: false, listed_by: None }
    }

    pub const fn shown(self, shown: usize) -> Self {
        Self { shown, ..self }
    }

    pub const fn opt_in(self) -> Self {
        Self { opt_in: true, ..self }
    }

    pub const fn listed_by(self, command: &'static str) -> Self {
        Self { listed_by: Some(command), ..self }
    }
}

pub static FILE_UNREADABLE: Rule = Rule::new(
    "file-unreadable",
    Severity::Error,
    "Files that cannot be read",
    "A file is damaged, not permitted, or past a limit. Hermes reads most such files as empty, and so forgets \
     what they protect. Jobs that only read go on without it; nothing that depends on it is changed.",
);

pub static JOB_FAILED: Rule = Rule::new(
    "job-failed",
    Severity::Error,
    "Jobs that could not do their work",
    "A job stopped for a reason other than an unreadable file, such as a full disk or a lock that was never \
     released. It is reported on every run until the job works again.",
);

pub static CHANGE_RECOVERED: Rule = Rule::new(
    "change-recovered",
    Severity::Info,
    "Interrupted changes",
    "An earlier command was killed, or met a disk error, halfway through a change. The next command that writes \
     has finished or undone it from the journal. It is a warning if something needs a look.",
);

/// The rules that any job may raise.
pub static COMMON_RULES: &[&Rule] = &[&FILE_UNREADABLE, &JOB_FAILED, &CHANGE_RECOVERED];
