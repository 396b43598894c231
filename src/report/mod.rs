//! What a run has to say: its findings, which of them are new, and how they read.

pub mod briefing;
pub mod items;
pub mod line;
pub mod list;
pub mod news;
pub mod numbers;
pub mod seen;
mod stake;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Deref;

use serde::Serialize;
use serde_json::{Map, Value};

use self::news::NewsCount;
use crate::base::error::Error;
use crate::change::Action;
use crate::finding::{Finding, FindingJson, Severity};
use crate::hermes::locate::Location;
use crate::job::{ROUND, UndoJson, WayBack};
use crate::messages::{Language, Message};
use crate::registry;

/// One home's report.
#[derive(Clone)]
pub struct Report {
    pub tool: &'static str,
    pub location: Location,
    pub dry_run: bool,
    /// That of its text. JSON is given its own.
    pub language: Language,
    /// Worst first.
    pub findings: Vec<Tracked>,
    /// Whether what was reported before is shown too.
    pub shows_all: bool,
    pub actions: Vec<Action>,
    /// The number of the change that was made, if it can be undone.
    pub change: Option<u64>,
    pub metrics: Map<String, Value>,
    /// What was measured after a change.
    pub verified: Vec<Message>,
    /// The rules in the `select` setting, whose notes a briefing treats as warnings.
    pub selected: Vec<String>,
    pub figures: Vec<Message>,
    pub news: NewsCount,
    /// Whether a briefing is due even without a new error or warning, as on the first run.
    pub must_be_sent: bool,
    /// Whether failures were taken out, to be said elsewhere.
    pub lacks_failures: bool,
}

/// A finding, and how it stands with the reader of a report.
#[derive(Clone)]
pub struct Tracked {
    pub finding: Finding,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It is why this job could not do its work, which is said on every run.
    Failure(&'static str),
    New,
    /// It was reported before, and is no worse.
    Known,
    Ignored,
}

impl Tracked {
    pub fn is_new(&self) -> bool {
        self.status <= Status::New
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Failure(_))
    }

    pub fn to_json_in(&self, language: Language) -> FindingJson {
        let mut json = self.finding.to_json_in(language);
        json.new = self.status != Status::Known;
        json
    }
}

impl Deref for Tracked {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

#[derive(Serialize)]
pub struct ReportJson<'a> {
    schema: u32,
    tool: &'static str,
    home: String,
    dry_run: bool,
    findings: Vec<FindingJson>,
    ignored: Vec<FindingJson>,
    actions: &'a [Action],
    metrics: &'a Map<String, Value>,
    verified: Vec<String>,
    undo: Option<UndoJson>,
}

impl Report {
    pub fn new(tool: &'static str, location: Location, dry_run: bool) -> Self {
        Self {
            tool,
            location,
            dry_run,
            language: Language::English,
            findings: Vec::new(),
            shows_all: false,
            actions: Vec::new(),
            change: None,
            metrics: Map::new(),
            verified: Vec::new(),
            selected: Vec::new(),
            figures: Vec::new(),
            news: NewsCount::default(),
            must_be_sent: false,
            lacks_failures: false,
        }
    }

    /// Adds findings that are new to the reader.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings.into_iter().map(|finding| Tracked { finding, status: Status::New }));
    }

    /// Records that `job` could not do its work.
    pub fn fail(&mut self, job: &'static str, error: &Error) {
        let finding = Finding::from_error(error, &self.location.root, job).data("job", job);
        self.findings.push(Tracked { finding, status: Status::Failure(job) });
    }

    /// Puts the worst first, keeping each job's own order within a rule, and drops what two jobs both said.
    pub fn arrange(&mut self) {
        self.findings.sort_by_key(|finding| finding.status);
        let mut said = HashSet::new();
        self.findings.retain(|finding| finding.status == Status::Ignored || said.insert(finding.key.clone()));
        self.findings
            .sort_by_cached_key(|finding| (finding.severity, registry::rules().position(|rule| rule == finding.rule)));
    }

    /// Everything that is open and not ignored.
    pub fn open(&self) -> impl Iterator<Item = &Tracked> {
        self.findings.iter().filter(|finding| finding.status != Status::Ignored)
    }

    /// What a list or the JSON has.
    pub fn shown(&self) -> impl Iterator<Item = &Tracked> {
        self.open().filter(|finding| self.shows_all || finding.is_new())
    }

    pub fn ignored(&self) -> impl Iterator<Item = &Tracked> {
        self.findings.iter().filter(|finding| finding.status == Status::Ignored)
    }

    pub fn without_failures(&self) -> Self {
        let mut rest = self.clone();
        rest.findings.retain(|finding| !finding.is_failure());
        rest.lacks_failures = rest.findings.len() < self.findings.len();
        rest
    }

    /// The command that shows this report's findings unfolded, less the flags that name the home.
    pub fn lists_all(&self) -> String {
        format!("{}{} --all", self.tool, if self.tool == ROUND { " run" } else { "" })
    }

    /// Whether a finding is more than a note for the record.
    pub fn is_notable(&self, finding: &Finding) -> bool {
        finding.severity != Severity::Info || self.selected.iter().any(|id| id == finding.rule.id)
    }

    pub fn has_warning_or_error(&self) -> bool {
        self.shown().any(|finding| finding.severity != Severity::Info)
    }

    /// Whether a list would have anything in it.
    pub fn speaks(&self) -> bool {
        self.shown().next().is_some() || (self.dry_run && !self.actions.is_empty())
    }

    pub fn way_back(&self) -> Option<WayBack<'_>> {
        WayBack::of([(&self.location, self.change)])
    }

    pub fn to_json(&self, language: Language) -> ReportJson<'_> {
        ReportJson {
            schema: 1,
            tool: self.tool,
            home: self.location.root.to_string_lossy().into_owned(),
            dry_run: self.dry_run,
            findings: self.shown().map(|finding| finding.to_json_in(language)).collect(),
            ignored: self.ignored().map(|finding| finding.to_json_in(language)).collect(),
            actions: &self.actions,
            metrics: &self.metrics,
            verified: self.verified.iter().map(|message| message.render_in(language)).collect(),
            undo: self.way_back().map(|way_back| way_back.json()),
        }
    }
}

/// The one way in which a report groups anything: the things that share a key, in the order of each key's first.
fn grouped<T, K: Copy + Eq + Hash>(things: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    let mut places = HashMap::new();
    for thing in things {
        let key = key(&thing);
        let place = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((_, members)) => members.push(thing),
            None => groups.push((key, vec![thing])),
        }
    }
    groups
}
