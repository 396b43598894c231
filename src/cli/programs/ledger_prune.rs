use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::ledger_prune;

/// Not built yet
#[derive(clap::Parser)]
#[command(name = "ledger-prune", version)]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        runner::job(&ledger_prune::JOB, &self.common, &self.reporting, |_| {})
    }
}
