use crate::job::Exit;
use crate::ledger::prune::JOB;
use crate::run::flags::{Common, Reporting};
use crate::run::jobs;

/// Bound the ledger of skill changes, and remove the contents that it no longer names
#[derive(clap::Parser)]
#[command(name = "ledger-prune", version, after_help = "Example:\n  ledger-prune --dry-run")]
pub struct Args {
    /// Free the space at once, instead of at the next run. Best while Hermes is stopped
    #[arg(long)]
    now: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        jobs::job(&JOB, &self.common, &self.reporting, |settings| {
            settings.ledger.free_now = self.now;
            settings.ledger.is_asked_for = true;
        })
    }
}
