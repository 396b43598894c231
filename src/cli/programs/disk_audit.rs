use crate::disk;
use crate::job::Exit;
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};

/// Find what is big in the home, what grew, and when the disk will be full
#[derive(clap::Parser)]
#[command(name = "disk-audit", version, after_help = "Examples:\n  disk-audit --all\n  disk-audit --sizes")]
pub struct Args {
    /// List the home's largest parts, whatever their size
    #[arg(long, conflicts_with_all = ["check", "deliver", "scheduled"])]
    sizes: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

impl Args {
    pub fn run(self) -> Exit {
        if self.sizes {
            return by_hand::show(disk::JOB.name, &self.common, disk::list);
        }
        jobs::job(&disk::JOB, &self.common, &self.reporting, |_| {})
    }
}
