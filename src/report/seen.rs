//! What a job has already reported, and so what is new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text;
use crate::cron::hermes_delivery::DeliveryAttempt;
use crate::finding::FILE_UNREADABLE;
use crate::finding::Finding;
use crate::finding::StoredFinding;
use crate::settings::Route;
use crate::store;

/// Whom a report is for. Each has a state of its own, so that a report to one never uses up another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    ByHand,
    Scheduled(Route),
}

impl Reader {
    pub const ALL: [Self; 4] =
        [Self::Scheduled(Route::Hermes), Self::Scheduled(Route::Email), Self::Scheduled(Route::Stdout), Self::ByHand];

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub rule: String,
    pub path: Option<String>,
    pub band: u32,
    /// Tells one fault of a file from another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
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
    /// False in a file of the first release, which had one state for all scheduled runs.
    #[serde(default)]
    pub has_one_reader: bool,
}

impl State {
    /// Lost or damaged state means reporting again, never silence.
    pub fn load(root: &Path, job: &str, reader: Reader) -> Self {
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
    pub fn mark_new(&self, findings: &mut Vec<Finding>, unchecked: impl Fn(&Mark) -> bool) -> BTreeMap<String, Mark> {
        let kept = self.seen.iter().filter(|(_, mark)| unchecked(mark));
        let mut seen: BTreeMap<_, _> = kept.map(|(key, mark)| (key.clone(), mark.clone())).collect();
        for finding in findings.iter_mut() {
            let (mark, cause) = (self.seen.get(&finding.key), cause(finding));
            let before = mark.map(|mark| mark.band);
            let has_new_cause = mark.is_some_and(|mark| mark.cause.is_some() && mark.cause != cause);
            finding.new = has_new_cause || before.is_none_or(|band| finding.band > band);
            if before.is_some() || !finding.dormant {
                let band = finding.band.max(before.unwrap_or(0).min(finding.near_band));
                seen.insert(
                    finding.key.clone(),
                    Mark { rule: finding.rule.id.to_owned(), path: finding.path.clone(), band, cause },
                );
            }
        }
        findings.retain(|finding| !finding.dormant);
        seen
    }
}

/// What is wrong with an unreadable file, less its sizes and line numbers, which change while the fault stays.
fn cause(finding: &Finding) -> Option<String> {
    (*finding.rule == FILE_UNREADABLE).then(|| text::md5(finding.message.ids().join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values in a series of runs that were news.
    fn news(values: &[u8]) -> Vec<u8> {
        let mut reported = Reported::default();
        let mut is_news = |value: &u8| {
            let finding = Finding::new(&FILE_UNREADABLE, "s", crate::messages::Message::text("m")).banded(
                f64::from(*value),
                &[80.0, 90.0, 100.0],
                5.0,
            );
            let mut findings = Vec::from_iter(finding);
            reported.seen = reported.mark_new(&mut findings, |_| false);
            findings.iter().any(|finding| finding.new)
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
