//! How much a finding matters in this home, on one scale, so that a briefing can lead with what matters most.
//!
//! The scale is tokens a week, which is what waste is measured in. A fault that has no such figure counts as a
//! typical amount for its kind.

use std::cmp::Reverse;

use crate::finding::{Finding, Impact, Severity};

const ERROR: u64 = 1_000_000;
const HARM: u64 = 100_000;
const RISK: u64 = 50_000;
const COST: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// The copies that can bring it back do not last, so nothing outweighs it.
    Loss,
    Fault,
    Note,
}

/// The greatest stake sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stake(Level, Reverse<u64>);

impl Stake {
    pub fn of(finding: &Finding) -> Self {
        let weight = finding.weekly_tokens.unwrap_or(match finding.impact {
            Impact::Loss | Impact::Harm => HARM,
            Impact::Risk => RISK,
            Impact::Cost => COST,
            Impact::Minor => 0,
        });
        let level = if finding.impact == Impact::Loss { Level::Loss } else { Level::Fault };
        match finding.severity {
            Severity::Error => Self(level, Reverse(weight.max(ERROR))),
            Severity::Warning => Self(level, Reverse(weight)),
            Severity::Info => Self(Level::Note, Reverse(weight)),
        }
    }

    /// What is left of it for the second, third or later item of one rule.
    pub fn in_turn(self, turn: u64) -> Self {
        Self(self.0, Reverse(self.1.0 / turn.max(1)))
    }
}
