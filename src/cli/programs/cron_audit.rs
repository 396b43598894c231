use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::cron_audit;

/// Not built yet
#[derive(clap::Parser)]
#[command(name = "cron-audit", version)]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        runner::job(&cron_audit::JOB, &self.common, &self.reporting, |_| {})
    }
}
