//! Not built yet.

use super::{Job, Outcome};

pub static JOB: Job = Job { name: "memory-audit", rules: &[], writes: false, decide: |_| Ok(Outcome::default()) };
