//! How a finding is compared with the same finding in an earlier report.
//!
//! A job speaks only when something is new or worse. So a finding says how bad it is, as a band, and what is kept of
//! it between runs is a small mark.

use serde::{Deserialize, Serialize};

use super::{FILE_UNREADABLE, Finding, key};
use crate::base::text;
use crate::base::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Continuity {
    /// The key that an earlier release gave it, so that an upgrade does not report it again.
    pub former_key: Option<String>,
    /// How bad it is. A higher band than was reported is news; a lower one is not.
    pub band: u32,
    /// The highest band that it is too close to for that to be forgotten.
    pub near_band: u32,
    /// Not open, but too lately or too nearly so for it to be news if it returns.
    pub dormant: bool,
}

impl Finding {
    pub fn former_identity(mut self, identity: impl AsRef<str>) -> Self {
        self.continuity.former_key = Some(key(self.rule, identity.as_ref()));
        self
    }

    /// Makes it news again when `band` is higher than the one that was reported.
    pub fn band(mut self, band: u32) -> Self {
        self.continuity.band = band;
        self
    }

    /// Places `value` among rising `thresholds`, so that it does not flap at one: a band that was
    /// reported is remembered until the value is `margin` below it. Under the first threshold the
    /// finding is dormant, and further under there is none.
    pub fn banded(mut self, value: f64, thresholds: &[f64], margin: f64) -> Option<Self> {
        self.continuity.band = band_of(value, thresholds);
        self.continuity.near_band = band_of(value + margin, thresholds);
        self.continuity.dormant = self.continuity.band == 0;
        (self.continuity.near_band > 0).then_some(self)
    }

    pub fn dormant(mut self) -> Self {
        self.continuity.dormant = true;
        self.continuity.near_band = u32::MAX;
        self
    }

    pub fn is_dormant(&self) -> bool {
        self.continuity.dormant
    }
}

fn band_of(value: f64, thresholds: &[f64]) -> u32 {
    thresholds.iter().filter(|&&threshold| value >= threshold).count() as u32
}

/// What is kept of a finding that was reported or ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub rule: String,
    pub path: Option<String>,
    pub band: u32,
    /// Tells one fault of a file from another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// For a notice that a briefing has dealt with: its [`Finding::nearness`] then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearness: Option<u8>,
    /// For an error that is to be repeated: when it was last reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reported_at: Option<Time>,
}

impl Mark {
    pub fn of(finding: &Finding) -> Self {
        // What is wrong with an unreadable file, less its sizes and line numbers, which change while the fault stays.
        let cause = (*finding.rule == FILE_UNREADABLE).then(|| text::md5(finding.message.ids().join(" ")));
        Self {
            rule: finding.rule.id.to_owned(),
            path: finding.path.clone(),
            band: finding.continuity.band,
            cause,
            nearness: None,
            reported_at: None,
        }
    }

    /// Whether the finding is no worse than it was, and has the same cause.
    pub fn covers(&self, finding: &Finding) -> bool {
        finding.continuity.band <= self.band && (self.cause.is_none() || self.cause == Self::of(finding).cause)
    }
}
