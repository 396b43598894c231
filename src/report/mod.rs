//! What a run has to say: findings, the rules behind them, what is new, and how it reads.

pub mod render;
pub mod seen;

use serde_json::{Map, Value, json};

use crate::base::error::Error;
use crate::base::secrets::mask_strings;
use crate::change::Action;
use crate::finding::Finding;
use crate::hermes::locate::Location;
use crate::job::ROUND;

/// One home's report.
#[derive(Clone)]
pub struct Report {
    pub tool: &'static str,
    pub location: Location,
    pub dry_run: bool,
    /// What is shown, worst first.
    pub findings: Vec<Finding>,
    pub actions: Vec<Action>,
    pub metrics: Map<String, Value>,
    /// What was measured after a change.
    pub verified: Vec<String>,
    /// How many findings are open, shown or not.
    pub open: usize,
}

impl Report {
    pub fn new(tool: &'static str, location: Location, dry_run: bool) -> Self {
        Self {
            tool,
            location,
            dry_run,
            findings: Vec::new(),
            actions: Vec::new(),
            metrics: Map::new(),
            verified: Vec::new(),
            open: 0,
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

    pub fn to_json(&self) -> Value {
        let findings: Vec<_> = self.findings.iter().map(Finding::to_json).collect();
        let mut document = json!({
            "schema": 1,
            "tool": self.tool,
            "home": self.location.root.to_string_lossy(),
            "dry_run": self.dry_run,
            "findings": findings,
            "actions": self.actions,
            "metrics": self.metrics,
            "verified": self.verified,
        });
        mask_strings(&mut document);
        document
    }
}
