//! The rules of `disk-audit`.

pub mod grew;
pub mod large;
pub mod low;

use super::kind::Remedy;
use super::measure::Part;
use crate::finding::{Finding, Rule};
use crate::hermes::Home;

pub static RULES: &[&Rule] = &[&low::RULE, &large::RULE, &grew::RULE];

const MEGABYTE: u64 = 1_000_000;

/// Makes `finding` one about `part`, with the way to bound it. A part's size and its growth are one decision.
fn about(home: &Home, finding: Finding, part: &Part) -> Finding {
    let Remedy { hint, fix } = part.kind.remedy(home);
    Finding { fix, ..finding.path(&part.path).hint(hint).cause(format!("disk {}", part.path), None) }
}

/// Each band is twice the one before.
fn bands(first: u64) -> [f64; 8] {
    std::array::from_fn(|band| first as f64 * f64::from(1_u32 << band))
}
