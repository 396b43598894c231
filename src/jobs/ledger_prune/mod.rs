//! Not built yet.

use super::{Job, Outcome};

pub static JOB: Job = Job { name: "ledger-prune", rules: &[], writes: false, decide: |_| Ok(Outcome::default()) };
