use crate::cron::audit;
use crate::job::Exit;
use crate::run::flags::{Common, Reporting};
use crate::run::jobs;

/// Find cron jobs and approvals that nobody hears from
#[derive(clap::Parser)]
#[command(name = "cron-audit", version)]
#[command(after_help = "Examples:\n  cron-audit --all\n  cron-audit --all-profiles --check")]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        jobs::job(&audit::JOB, &self.common, &self.reporting, |_| {})
    }
}
