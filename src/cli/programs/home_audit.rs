use crate::job::Exit;
use crate::run::flags::{Common, Reporting};
use crate::run::jobs;
use crate::stray;

/// Find what Hermes never reads, or no longer finds
#[derive(clap::Parser)]
#[command(name = "home-audit", version, after_help = "Examples:\n  home-audit --all")]
pub struct Args {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        jobs::job(&stray::JOB, &self.common, &self.reporting, |_| {})
    }
}
