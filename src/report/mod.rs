//! What a run has to say: its findings, which of them are new, and how they read.

pub mod line;
pub mod list;
pub mod seen;

use serde_json::{Map, Value, json};

use crate::base::error::Error;
use crate::base::secrets::mask_strings;
use crate::change::Action;
use crate::finding::Finding;
use crate::hermes::locate::Location;
use crate::job::ROUND;
use crate::messages::{Language, Message};

/// One home's report.
#[derive(Clone)]
pub struct Report {
    pub tool: &'static str,
    pub location: Location,
    pub dry_run: bool,
    /// That of its text. JSON is given its own.
    pub language: Language,
    /// What is shown, worst first.
    pub findings: Vec<Finding>,
    pub actions: Vec<Action>,
    pub metrics: Map<String, Value>,
    /// What was measured after a change.
    pub verified: Vec<Message>,
    /// What is open and not shown, since it was reported before.
    pub known: Vec<Finding>,
}

impl Report {
    pub fn new(tool: &'static str, location: Location, dry_run: bool) -> Self {
        Self {
            tool,
            location,
            dry_run,
            language: Language::English,
            findings: Vec::new(),
            actions: Vec::new(),
            metrics: Map::new(),
            verified: Vec::new(),
            known: Vec::new(),
        }
    }

    /// Puts the worst first, keeping each job's own order within a rule, and drops what two jobs
    /// both said.
    pub fn arrange(&mut self) {
        self.findings.sort_by_key(|finding| (finding.failed_job.is_none(), !finding.new));
        let mut said = std::collections::HashSet::new();
        self.findings.retain(|finding| said.insert(finding.key.clone()));
        self.findings.sort_by_cached_key(|finding| {
            (finding.severity, crate::registry::rules().position(|rule| rule.id == finding.rule.id))
        });
    }

    /// Records that `job` could not do its work.
    pub fn fail(&mut self, job: &'static str, error: &Error) {
        let finding = Finding::from_error(error, &self.location.root, job);
        self.findings.push(Finding { failed_job: Some(job), ..finding }.data("job", job));
    }

    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.failed_job.is_some())
    }

    /// The command that shows this report's findings unfolded, less the flags that name the home.
    pub fn lists_all(&self) -> String {
        format!("{}{} --all", self.tool, if self.tool == ROUND { " run" } else { "" })
    }

    pub fn without_failures(&self) -> Self {
        let mut rest = self.clone();
        rest.findings.retain(|finding| finding.failed_job.is_none());
        rest
    }

    /// Whether there is anything to tell a person.
    pub fn speaks(&self) -> bool {
        !self.findings.is_empty() || (self.dry_run && !self.actions.is_empty())
    }

    pub fn to_json(&self, language: Language) -> Value {
        let findings: Vec<_> = self.findings.iter().map(|finding| finding.to_json_in(language)).collect();
        let verified: Vec<_> = self.verified.iter().map(|message| message.render_in(language)).collect();
        let mut document = json!({
            "schema": 1,
            "tool": self.tool,
            "home": self.location.root.to_string_lossy(),
            "dry_run": self.dry_run,
            "findings": findings,
            "actions": self.actions,
            "metrics": self.metrics,
            "verified": verified,
        });
        mask_strings(&mut document);
        document
    }
}
