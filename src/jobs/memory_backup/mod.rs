//! Not built yet.

use super::{Job, Outcome};

pub static JOB: Job = Job { name: "memory-backup", rules: &[], writes: false, decide: |_| Ok(Outcome::default()) };
