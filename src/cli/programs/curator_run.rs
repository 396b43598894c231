use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::curator_run;

/// Not built yet
#[derive(clap::Parser)]
#[command(name = "curator-run", version)]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        runner::job(&curator_run::JOB, &self.common, &self.reporting, |_| {})
    }
}
