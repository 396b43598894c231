//! What a job has already reported, and so what is new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Finding;
use crate::deliver::hermes::Handover;
use crate::store;

/// Relative to the home. Scheduled runs have a state of their own, so that a run by hand never
/// uses up their report.
pub fn path(job: &str, scheduled: bool) -> PathBuf {
    let folder = Path::new(store::FOLDER).join(if scheduled { "scheduled" } else { "" });
    folder.join(format!("{job}.last_state.json"))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub rule: String,
    pub path: Option<String>,
    pub band: u32,
}

/// What the reader has been told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Told {
    /// By the findings' keys.
    pub seen: BTreeMap<String, Mark>,
    /// Whatever else the job remembers, such as the size that it last reported.
    pub memo: Value,
}

/// A report handed to Hermes, which may yet fail to deliver it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unconfirmed {
    pub handover: Handover,
    /// What to go back to if it did not arrive.
    pub before: Told,
    pub notices: Vec<Finding>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub told: Told,
    pub unconfirmed: Option<Unconfirmed>,
    /// What the job did and reported, in a report that did not arrive.
    #[serde(default)]
    pub owed: Vec<Finding>,
}

impl State {
    /// Lost or damaged state means reporting again, never silence.
    pub fn load(root: &Path, job: &str, scheduled: bool) -> Self {
        store::load(&root.join(path(job, scheduled))).ok().flatten().unwrap_or_default()
    }

    /// Takes back the last report if it did not arrive. Tells whether there was one to ask about.
    pub fn settle(&mut self, arrived: impl FnOnce(&Handover) -> bool) -> bool {
        let Some(Unconfirmed { handover, before, notices }) = self.unconfirmed.take() else { return false };
        if !arrived(&handover) {
            (self.told, self.owed) = (before, notices);
        }
        true
    }
}

impl Told {
    /// Marks which findings are new, drops the dormant ones, and gives what will have been seen once
    /// they are delivered. What is no longer found is forgotten, unless it was `unchecked`.
    pub fn sift(&self, findings: &mut Vec<Finding>, unchecked: impl Fn(&Mark) -> bool) -> BTreeMap<String, Mark> {
        let kept = self.seen.iter().filter(|(_, mark)| unchecked(mark));
        let mut seen: BTreeMap<_, _> = kept.map(|(key, mark)| (key.clone(), mark.clone())).collect();
        for finding in findings.iter_mut() {
            let before = self.seen.get(&finding.key).map(|mark| mark.band);
            finding.new = before.is_none_or(|band| finding.band > band);
            if before.is_some() || !finding.dormant {
                let band = finding.band.max(before.unwrap_or(0).min(finding.near_band));
                seen.insert(
                    finding.key.clone(),
                    Mark { rule: finding.rule.id.to_owned(), path: finding.path.clone(), band },
                );
            }
        }
        findings.retain(|finding| !finding.dormant);
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::rule::FILE_UNREADABLE;

    /// The values in a series of runs that were news.
    fn news(values: &[u8]) -> Vec<u8> {
        let mut told = Told::default();
        let mut is_news = |value: &u8| {
            let finding = Finding::new(&FILE_UNREADABLE, "s", "m").banded(f64::from(*value), &[80.0, 90.0, 100.0], 5.0);
            let mut findings = Vec::from_iter(finding);
            told.seen = told.sift(&mut findings, |_| false);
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
