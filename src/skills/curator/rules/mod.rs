//! The rules of `curator-run`. Most of them report what the pass decided about a skill.

pub mod archived;
pub mod held;
pub mod paused;
pub mod reactivated;
pub mod stale;
mod verdict;

use crate::finding::Rule;

pub static ALL: &[&Rule] = &[&archived::RULE, &stale::RULE, &held::RULE, &reactivated::RULE, &paused::RULE];
