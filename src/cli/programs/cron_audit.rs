use crate::cron::audit;
use crate::job::Exit;
use crate::run::answers::why;
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};

/// Find cron jobs and approvals that nobody hears from
#[derive(clap::Parser)]
#[command(name = "cron-audit", version)]
#[command(after_help = "Examples:\n  cron-audit --all\n  cron-audit why digest\n  cron-audit --all-profiles --check")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show a job's recent runs, what each said, where that went, and why you heard nothing
    #[command(after_help = "Example:\n  cron-audit why 'nightly backup'")]
    Why {
        /// The job's name or id, or a part that only it has
        job: String,
    },
}

impl Args {
    pub fn run(self) -> Exit {
        match &self.command {
            None => jobs::job(&audit::JOB, &self.common, &self.reporting, |_| {}),
            Some(Command::Why { job }) => {
                by_hand::Command::run(audit::JOB.name, &self.common, false, |command| why::run(command, job))
            }
        }
    }
}
