//! What a job will have told its reader, held back until the report has been delivered.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::Writer;
use crate::cron::hermes_delivery::DeliveryAttempt;
use crate::finding::outbox::{self, Outbox};
use crate::finding::{Finding, Mark, StoredFinding};
use crate::hermes::locate::Location;
use crate::job::Outcome;
use crate::registry;
use crate::report::Tracked;
use crate::report::seen::{Reader, Repeats, Reported, State, Unconfirmed};

pub struct Pending {
    pub job: &'static str,
    state: State,
    /// What to remember if a message is sent.
    pub if_sent: Reported,
    /// And if none is, as when a briefing has only notes. Those then stay new until the next one.
    pub if_silent: Reported,
    has_new_findings: bool,
    /// What the job has done, and still owes the reader.
    pub notices: Vec<Finding>,
}

impl Pending {
    /// `open` is what the job has found just now.
    pub fn new(job: &'static str, state: State, home: &Location, open: &[Finding]) -> Self {
        let mut waiting = Outbox::load(&home.root).notices;
        waiting.retain(|notice| notice.job.as_ref().is_none_or(|name| name == job));
        let stored = state.owed.iter().cloned().chain(waiting.into_iter().map(|notice| notice.finding));
        let mut notices: Vec<_> = stored.map(|finding| finding.into_finding(registry::rules())).collect();
        outbox::refresh_hints(&mut notices, open, home);
        Self {
            job,
            if_sent: state.reported.clone(),
            if_silent: state.reported.clone(),
            has_new_findings: false,
            state,
            notices,
        }
    }

    /// Whether the job has never told this reader anything.
    pub fn is_first(&self) -> bool {
        self.state.reported == Reported::default()
    }

    /// Marks which of `findings` are new, and drops the dormant ones.
    pub fn mark_new(&mut self, findings: &mut Vec<Tracked>, memo: Option<Value>, repeats: Repeats, gaps: &Gaps) {
        let before = &self.state.reported;
        let seen = before.mark_new(findings, repeats, |mark| gaps.hide(mark));
        self.if_sent = Reported { seen, memo: memo.unwrap_or_else(|| before.memo.clone()) };
        self.if_silent = self.if_sent.clone();
        for finding in findings.iter().filter(|finding| finding.is_new()) {
            self.has_new_findings = true;
            match before.seen.get(&finding.key) {
                Some(mark) => self.if_silent.seen.insert(finding.key.clone(), mark.clone()),
                None => self.if_silent.seen.remove(&finding.key),
            };
            // A note may come from comparing the home with the memo, and must come again.
            if finding.due.is_none() {
                self.if_silent.memo = before.memo.clone();
            }
        }
    }

    /// `attempt` is that of a message which was handed to Hermes.
    pub fn store(
        &self,
        writer: &Writer,
        reader: Reader,
        was_sent: bool,
        attempt: Option<&DeliveryAttempt>,
    ) -> Result<()> {
        let reported = if was_sent { &self.if_sent } else { &self.if_silent };
        if *reported == self.state.reported && self.notices.is_empty() {
            return Ok(());
        }
        let unconfirmed = attempt.filter(|_| was_sent).map(|attempt| Unconfirmed {
            attempt: attempt.clone(),
            before: self.state.reported.clone(),
            notices: self.notices.iter().map(StoredFinding::of).collect(),
        });
        let earlier_memo = if was_sent && self.has_new_findings {
            Some(self.state.reported.memo.clone()).filter(|memo| *memo != reported.memo)
        } else {
            self.state.earlier_memo.clone()
        };
        let state =
            State { reported: reported.clone(), unconfirmed, earlier_memo, owed: Vec::new(), has_one_reader: true };
        writer.store(&reader.path(self.job), &state)
    }
}

/// What a job could not look at. A finding that is missing there has not been settled.
pub struct Gaps {
    is_everything: bool,
    rules: HashSet<&'static str>,
    paths: Vec<String>,
}

impl Gaps {
    pub fn of(outcome: &Outcome, has_failed: bool, root: &Path) -> Self {
        let errors = outcome.unreadable.iter().chain(&outcome.failures);
        let paths = errors.filter_map(|error| error.path.as_ref()?.strip_prefix(root).ok()).map(slashed).collect();
        Self { is_everything: has_failed, rules: outcome.unchecked.iter().map(|rule| rule.id).collect(), paths }
    }

    pub fn hide(&self, mark: &Mark) -> bool {
        let is_below_gap = |path: &String| self.paths.iter().any(|gap| Path::new(path).starts_with(gap));
        self.is_everything || self.rules.contains(mark.rule.as_str()) || mark.path.as_ref().is_some_and(is_below_gap)
    }
}
