//! What a job has already reported, and so what is new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Status, Tracked};
use crate::base::time::{self, Time};
use crate::cron::hermes_delivery::DeliveryAttempt;
use crate::finding::{Finding, Mark, Severity, StoredFinding};
use crate::settings::Route;
use crate::skills::curator;
use crate::{history, store};

/// Whom a report is for. Each has a state of its own, so that a report to one never uses up another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reader {
    #[default]
    ByHand,
    Scheduled(Route),
}

impl Reader {
    pub const ALL: [Self; 4] =
        [Self::Scheduled(Route::Hermes), Self::Scheduled(Route::Email), Self::Scheduled(Route::Stdout), Self::ByHand];

    pub fn is_scheduled(self) -> bool {
        self != Self::ByHand
    }

    /// The file of a job's state, relative to the home.
    pub fn path(self, job: &str) -> PathBuf {
        let folder = match self {
            Self::ByHand => PathBuf::new(),
            Self::Scheduled(Route::Stdout) => PathBuf::from("scheduled"),
            Self::Scheduled(route) => Path::new("scheduled").join(route.name()),
        };
        Path::new(store::FOLDER).join(folder).join(format!("{job}.last_state.json"))
    }
}

/// When a finding that is no worse is reported again.
#[derive(Clone, Copy)]
pub struct Repeats {
    pub now: Time,
    /// A briefing gives notice as the day comes near; a list gives it once, at the start.
    pub is_briefing: bool,
    pub remind_after_days: Option<u64>,
}

impl Repeats {
    /// Whether a finding that was reported as `mark` is due again.
    fn is_due(self, finding: &Finding, mark: &Mark) -> bool {
        let nearness = mark.nearness.or(self.is_briefing.then_some(0));
        let is_nearer = nearness.is_some_and(|before| finding.nearness(self.now) > Some(before));
        // A weekly job that starts a little early must not wait for another week.
        let is_time = |(at, days): (Time, u64)| self.now - at >= time::days(days) - time::hours(1);
        is_nearer
            || (finding.severity == Severity::Error
                && mark.reported_at.zip(self.remind_after_days).is_some_and(is_time))
    }

    fn record(self, finding: &Tracked, before: Option<&Mark>) -> Mark {
        let mut mark = Mark::of(finding);
        mark.band = mark.band.max(before.map_or(0, |before| before.band).min(finding.continuity.near_band));
        if self.is_briefing || before.is_some_and(|before| before.nearness.is_some()) {
            mark.nearness = finding.nearness(self.now);
        }
        if finding.severity == Severity::Error && self.remind_after_days.is_some() {
            let earlier =
                before.and_then(|before| before.reported_at).filter(|at| !finding.is_new() && *at <= self.now);
            mark.reported_at = earlier.or(Some(self.now));
        }
        mark
    }
}

/// What the reader has been reported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    /// By the findings' keys.
    pub seen: BTreeMap<String, Mark>,
    /// Whatever else the job remembers, such as the size that it last reported.
    pub memo: Value,
}

/// A report handed to Hermes, which may yet fail to deliver it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unconfirmed {
    #[serde(rename = "handover")]
    pub attempt: DeliveryAttempt,
    /// What to go back to if it did not arrive.
    pub before: Reported,
    pub notices: Vec<StoredFinding>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    #[serde(rename = "told")]
    pub reported: Reported,
    pub unconfirmed: Option<Unconfirmed>,
    /// What the job did and reported, in a report that did not arrive.
    #[serde(default)]
    pub owed: Vec<StoredFinding>,
    /// The memo with which the job last found something new. Some findings, such as growth, come only from comparing
    /// the home with it, and a reply must still find them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_memo: Option<Value>,
    /// False in a file of the first release, which had one state for all scheduled runs.
    #[serde(default)]
    pub has_one_reader: bool,
}

impl State {
    /// Lost or damaged state means reporting again, never silence.
    pub fn load(root: &Path, job: &str, reader: Reader) -> Self {
        if job == history::JOB.name && !root.join(reader.path(job)).exists() {
            // In format 1, lost skills were the curator's findings.
            let seen = Self::load(root, curator::JOB.name, reader).reported.seen;
            return Self { reported: Reported { seen, memo: Value::Null }, has_one_reader: true, ..Self::default() };
        }
        let read = |reader: Reader| store::load::<Self>(&root.join(reader.path(job)));
        let state = match read(reader) {
            Ok(None) if reader != Reader::ByHand => {
                read(Reader::Scheduled(Route::Stdout)).ok().flatten().filter(|shared| !shared.has_one_reader)
            }
            own => own.ok().flatten(),
        };
        Self { has_one_reader: true, ..state.unwrap_or_default() }
    }

    /// Takes back the last report if it did not arrive. Tells whether there was one to ask about.
    pub fn settle(&mut self, arrived: impl FnOnce(&DeliveryAttempt) -> bool) -> bool {
        let Some(Unconfirmed { attempt, before, notices }) = self.unconfirmed.take() else { return false };
        if !arrived(&attempt) {
            (self.reported, self.owed) = (before, notices);
        }
        true
    }
}

impl Reported {
    /// Marks which findings are new, drops the dormant ones, and gives what will have been seen once
    /// they are delivered. What is no longer found is forgotten, unless it was `unchecked`.
    pub fn mark_new(
        &self,
        findings: &mut Vec<Tracked>,
        repeats: Repeats,
        unchecked: impl Fn(&Mark) -> bool,
    ) -> BTreeMap<String, Mark> {
        let kept = self.seen.iter().filter(|(_, mark)| unchecked(mark));
        let mut seen: BTreeMap<_, _> = kept.map(|(key, mark)| (key.clone(), mark.clone())).collect();
        for finding in findings.iter_mut() {
            let before = self.seen.get(&finding.key).or_else(|| self.seen.get(finding.continuity.former_key.as_ref()?));
            if before.is_some_and(|mark| mark.covers(finding) && !repeats.is_due(finding, mark)) {
                finding.status = Status::Known;
            }
            if before.is_some() || !finding.is_dormant() {
                seen.insert(finding.key.clone(), repeats.record(finding, before));
            }
        }
        findings.retain(|finding| !finding.is_dormant());
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::FILE_UNREADABLE;

    /// The values in a series of runs that were news.
    fn news(values: &[u8]) -> Vec<u8> {
        let mut reported = Reported::default();
        let mut is_news = |value: &u8| {
            let finding = Finding::new(&FILE_UNREADABLE, "s", crate::messages::Message::text("m")).banded(
                f64::from(*value),
                &[80.0, 90.0, 100.0],
                5.0,
            );
            let mut findings = Vec::from_iter(finding.map(|finding| Tracked { finding, status: Status::New }));
            reported.seen = reported.mark_new(
                &mut findings,
                Repeats { now: Time::MIN_UTC, is_briefing: false, remind_after_days: None },
                |_| false,
            );
            findings.iter().any(Tracked::is_new)
        };
        values.iter().copied().filter(&mut is_news).collect()
    }

    #[test]
    fn only_getting_worse_by_a_band_is_news() {
        assert_eq!(news(&[70, 81, 85, 91, 100, 92, 82]), [81, 91, 100]);
    }

    #[test]
    fn hovering_at_a_threshold_is_told_once() {
        assert_eq!(news(&[79, 81, 79, 82, 90, 89, 91]), [81, 90]);
    }

    #[test]
    fn what_was_resolved_is_news_when_it_returns() {
        assert_eq!(news(&[95, 40, 94, 81, 93]), [95, 94, 93]);
    }
}
