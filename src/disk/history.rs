//! The sizes at earlier rounds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measure::Sizes;
use crate::base::time::{self, Time};
use crate::job::JobContext;
use crate::store::clock::ClockCheck;

/// How far back growth is counted: five weekly rounds, or the last monthly one.
const WINDOW_DAYS: u64 = 36;
const PARTS_KEPT: usize = 20;

/// At most one sample a day, within the window.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Oldest first.
    samples: Vec<Sample>,
}

#[derive(Serialize, Deserialize)]
struct Sample {
    at: Time,
    bytes: u64,
    /// The largest, by path.
    parts: BTreeMap<String, u64>,
}

pub struct Growth {
    pub bytes: u64,
    pub since: Time,
    /// The path of the part that grew most, and by how much.
    pub most: (String, u64),
}

impl History {
    /// Since the home was at its smallest in the window, so that a clean-up does not hide what came after it.
    pub fn growth(&self, cx: &JobContext<'_>, sizes: &Sizes) -> Option<Growth> {
        let past = || self.samples.iter().filter(|sample| sample.at <= cx.now);
        let recent = past().filter(|sample| cx.now - sample.at <= time::days(WINDOW_DAYS));
        let before = recent.min_by_key(|sample| sample.bytes).or_else(|| past().next_back())?;
        let grown = |path: &str, bytes: u64| bytes.saturating_sub(before.parts.get(path).copied().unwrap_or(0));
        let most = sizes.parts.iter().max_by_key(|part| grown(&part.path, part.bytes))?;
        Some(Growth {
            bytes: sizes.bytes().checked_sub(before.bytes)?,
            since: before.at,
            most: (most.path.clone(), grown(&most.path, most.bytes)),
        })
    }

    pub fn add(&mut self, cx: &JobContext<'_>, sizes: &Sizes) {
        let is_recent = |sample: &Sample| (cx.now - sample.at).abs() < time::hours(20);
        let is_clock_in_doubt = matches!(cx.clock, ClockCheck::Jumped { .. });
        if self.samples.last().is_some_and(|last| is_clock_in_doubt || is_recent(last)) {
            return;
        }
        self.samples.retain(|sample| sample.at <= cx.now && cx.now - sample.at <= time::days(WINDOW_DAYS));
        let parts = sizes.parts.iter().take(PARTS_KEPT).map(|part| (part.path.clone(), part.bytes)).collect();
        self.samples.push(Sample { at: cx.now, bytes: sizes.bytes(), parts });
    }
}
