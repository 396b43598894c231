//! What a run has to say: its findings, which of them are new, and how they read.

pub mod briefing;
pub mod ignored;
pub mod items;
pub mod line;
pub mod list;
pub mod news;
pub mod numbers;
pub mod seen;

use serde_json::{Map, Value, json};

use self::news::NewsCount;
use crate::base::error::Error;
use crate::base::secrets::mask_strings;
use crate::change::Action;
use crate::finding::{Finding, Severity};
use crate::hermes::locate::Location;
use crate::job::{ROUND, WayBack};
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
    /// The number of the change that was made, if it can be undone.
    pub change: Option<u64>,
    pub metrics: Map<String, Value>,
    /// What was measured after a change.
    pub verified: Vec<Message>,
    /// What is open and not shown, since it was reported before.
    pub known: Vec<Finding>,
    /// What is open and not shown, since the owner has silenced it.
    pub ignored: Vec<Finding>,
    /// The rules in the `select` setting, whose notes a briefing treats as warnings.
    pub selected: Vec<String>,
    pub figures: Vec<Message>,
    pub news: NewsCount,
    /// Whether a briefing is due even without a new error or warning, as on the first run.
    pub must_be_sent: bool,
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
            change: None,
            metrics: Map::new(),
            verified: Vec::new(),
            known: Vec::new(),
            ignored: Vec::new(),
            selected: Vec::new(),
            figures: Vec::new(),
            news: NewsCount::default(),
            must_be_sent: false,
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

    /// Everything that is open and not ignored.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.known)
    }

    /// Whether a finding is more than a note for the record.
    pub fn is_notable(&self, finding: &Finding) -> bool {
        finding.severity != Severity::Info || self.selected.iter().any(|id| id == finding.rule.id)
    }

    /// Whether a list would have anything in it.
    pub fn speaks(&self) -> bool {
        !self.findings.is_empty() || (self.dry_run && !self.actions.is_empty())
    }

    pub fn way_back(&self) -> Option<WayBack<'_>> {
        WayBack::of([(&self.location, self.change)])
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
            "ignored": self.ignored.iter().map(|finding| finding.to_json_in(language)).collect::<Value>(),
            "actions": self.actions,
            "metrics": self.metrics,
            "verified": verified,
            "undo": self.way_back().map(|way_back| way_back.json()),
        });
        mask_strings(&mut document);
        document
    }
}
