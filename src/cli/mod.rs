//! The programs: their arguments, and the call that each leads to.

pub mod programs;
