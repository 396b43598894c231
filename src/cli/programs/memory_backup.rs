use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::memory_backup;

/// Not built yet
#[derive(clap::Parser)]
#[command(name = "memory-backup", version)]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        runner::job(&memory_backup::JOB, &self.common, &self.reporting, |_| {})
    }
}
