use crate::job::Exit;
use crate::run::flags::{Common, Reporting};
use crate::run::jobs;
use crate::skills::curator::JOB;

/// Age unused skills: mark them stale, then archive them
#[derive(clap::Parser)]
#[command(name = "curator-run", version, after_help = "Example:\n  curator-run --dry-run")]
pub struct Args {
    /// Go ahead even if more than 20 skills, and more than half, would be archived
    #[arg(long)]
    force: bool,
    /// Do nothing until `interval_hours` after the last pass; the first time, only start the clock
    #[arg(long)]
    if_due: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        jobs::job(&JOB, &self.common, &self.reporting, |settings| {
            settings.curator.force = self.force;
            settings.curator.if_due = self.if_due;
        })
    }
}
