//! Running our jobs on a schedule.

pub mod roster;
pub mod wrapper;
