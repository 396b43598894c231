//! The programs: their arguments, and the call that each leads to.

mod parse;
pub mod programs;
