//! `memory-tidy` and `skill-tidy`: the ways in which a user chooses ops. They name findings, entries or a target, or
//! give a plan.

pub mod by_hand;
pub mod choice;
mod names;
pub mod reviewed;
pub mod skills;
pub mod target;

pub const TOOL: &str = "memory-tidy";
