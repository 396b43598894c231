//! A rule is declared once, beside its check. `hermes-upkeep rules` and the docs come from that.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Review;
use crate::messages::Message;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

/// What is at stake, most first. Severity says how sure we are that the owner should act; this says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// Something that the owner or the agent wrote is gone. A briefing leads with it.
    #[serde(rename = "harm")]
    Loss,
    /// Something has been exposed, or does not work now.
    Harm,
    /// That will happen if nothing is done.
    Risk,
    /// Tokens or disk space are spent for nothing.
    Cost,
    /// It is untidy, or only worth knowing.
    Minor,
}

/// How a briefing presents a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// As a numbered item, for the owner to answer.
    Decision,
    /// As something that a job has done.
    Done,
    /// As notice of something that a job will do.
    Notice,
}

/// Declare one as `Rule { id: …, ..Rule::USUAL }`.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// That of its findings, unless one says otherwise.
    pub severity: Severity,
    /// Likewise.
    pub impact: Impact,
    pub role: Role,
    /// The heading over its findings: "Skills with broken links".
    pub title: &'static str,
    /// Why the owner should care, as one short sentence that is true of one finding or of many.
    pub why: &'static str,
    /// What it finds, why that matters and what to do, in Markdown.
    pub explanation: &'static str,
    /// One case in which it is raised, in Markdown.
    pub example: &'static str,
    /// If some of its findings have a [`Fix`](super::Fix), what it does to several: "switch them off".
    pub fix: Option<&'static str>,
    /// Set if its findings can be settled only by somebody who reads the text, or in that way too.
    pub review: Option<Review>,
    /// Whether the owner's agent can carry out its hints, so that a briefing in a chat offers `review N`.
    pub for_agent: bool,
    /// How many findings a report spells out before it folds the rest into a count.
    pub shown: usize,
    /// Off unless selected.
    pub opt_in: bool,
    /// The command that lists what was folded, where that is not its job with `--all`.
    pub listed_by: Option<&'static str>,
}

impl Rule {
    pub const USUAL: Self = Self {
        id: "",
        severity: Severity::Warning,
        impact: Impact::Minor,
        role: Role::Decision,
        title: "",
        why: "",
        explanation: "",
        example: "",
        fix: None,
        review: None,
        for_agent: false,
        shown: 5,
        opt_in: false,
        listed_by: None,
    };

    pub fn title(&self) -> Message {
        self.message("title", self.title)
    }

    pub fn why(&self) -> Message {
        self.message("why", self.why)
    }

    pub fn explanation(&self) -> Message {
        self.message("explanation", self.explanation)
    }

    pub fn example(&self) -> Message {
        self.message("example", self.example)
    }

    pub fn fix(&self) -> Option<Message> {
        self.fix.map(|english| self.message("fix", english))
    }

    /// A translation has the rule's id, and each text as an attribute of it.
    fn message(&self, attribute: &str, english: &'static str) -> Message {
        Message::new(format!("rule-{}.{attribute}", self.id), english, Vec::new())
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A rule, and the function that checks it. A job lists these, one for each of its rules.
#[derive(Clone, Copy)]
pub struct Check<F> {
    pub rule: &'static Rule,
    pub run: F,
}

/// The rules alone, for a job's `static`.
pub const fn rules_of<F: Copy, const N: usize>(checks: &[Check<F>]) -> [&'static Rule; N] {
    let mut rules = [&Rule::USUAL; N];
    let mut index = 0;
    while index < N {
        rules[index] = checks[index].rule;
        index += 1;
    }
    rules
}
