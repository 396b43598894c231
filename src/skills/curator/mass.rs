//! The guard against mass archiving.
//!
//! A pass that would archive most of the library is taken for an accident, such as a long absence or a wrong clock.
//! The guard also looks ahead, so that no notice names a day on which it would then hold the skill.

use chrono::TimeDelta;

use crate::base::time::{self, Time};

/// More than this many, and more than half, are a mass.
const MASS: usize = 20;
/// Skills that come due between two weekly rounds go in one pass.
const DAYS_BETWEEN_PASSES: u64 = 7;

pub fn is_mass(leaving: usize, managed: usize) -> bool {
    leaving > MASS && leaving * 2 > managed
}

/// The time from which the guard holds every skill that comes due. Those that it holds stay due, and so hold the rest.
pub fn begins(mut due: Vec<Time>, managed: usize, now: Time) -> Option<Time> {
    due.sort();
    for (gone, &first) in due.iter().enumerate() {
        let wait = if first <= now { TimeDelta::zero() } else { time::days(DAYS_BETWEEN_PASSES) };
        let together = due.partition_point(|&time| time <= first + wait) - gone;
        if is_mass(together, managed - gone) {
            return Some(first);
        }
    }
    None
}
