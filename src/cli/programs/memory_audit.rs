use crate::deliver::console;
use crate::job::Exit;
use crate::memory::audit::{JOB, keep, listing};
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};

/// Find memory entries that do not earn their place in every prompt
#[derive(clap::Parser)]
#[command(name = "memory-audit", version, after_help = "Examples:\n  memory-audit --all\n  memory-audit --keep 3fa1c2")]
pub struct Args {
    /// List every entry with its id, size, scope and verdict
    #[arg(long, conflicts_with_all = ["keep", "check", "deliver", "scheduled"])]
    entries: bool,
    /// Silence these findings, or fix these entries in place, until the entries change
    #[arg(long, value_name = "FINGERPRINT|ENTRY", num_args = 1.., conflicts_with_all = ["all", "check", "deliver", "scheduled", "all_profiles"])]
    keep: Vec<String>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        if self.entries {
            by_hand::show(JOB.name, &self.common, |cx| {
                let (answer, errors) = listing::entries(cx);
                errors.iter().for_each(|error| console::error(JOB.name, error));
                Ok(answer)
            })
        } else if self.keep.is_empty() {
            jobs::job(&JOB, &self.common, &self.reporting, |_| {})
        } else {
            by_hand::change(JOB.name, &self.common, false, |cx| keep::propose(cx, &self.keep))
        }
    }
}
