use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::skill_lint;

/// Not built yet
#[derive(clap::Parser)]
#[command(name = "skill-lint", version)]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        runner::job(&skill_lint::JOB, &self.common, &self.reporting, |_| {})
    }
}
