mod schedule;
mod test_delivery;

use crate::cli::flags::{Common, Reporting};
use crate::cli::{Exit, runner};
use crate::jobs::{self, Job};
use crate::settings::Settings;

/// Keep a Hermes Agent home healthy, and speak only when something is new
#[derive(clap::Parser)]
#[command(name = "hermes-upkeep", version, arg_required_else_help = true)]
#[command(after_help = "Examples:\n  hermes-upkeep demo\n  hermes-upkeep run --dry-run")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run every job, and make one report
    #[command(after_help = "Example:\n  hermes-upkeep run --skip ledger-prune")]
    Run(Round),
    Schedule(Box<schedule::Args>),
    TestDelivery(test_delivery::Args),
}

#[derive(Default, clap::Args)]
struct Round {
    /// Run only these jobs
    #[arg(long, value_name = "JOB,...", value_delimiter = ',', value_parser = Job::named)]
    only: Vec<&'static Job>,
    /// Leave these jobs out
    #[arg(long, value_name = "JOB,...", value_delimiter = ',', value_parser = Job::named)]
    skip: Vec<&'static Job>,
    #[command(flatten)]
    reporting: Reporting,
}

impl Args {
    pub fn run(self) -> Exit {
        match self.command {
            Command::Run(round) => round.run(&self.common),
            Command::Schedule(args) => args.run(&self.common),
            Command::TestDelivery(args) => args.run(&self.common),
        }
    }
}

impl Round {
    fn run(&self, common: &Common) -> Exit {
        let configure = |settings: &mut Settings| {
            let among = |job: &Job, jobs: &[&Job]| jobs.iter().any(|other| other.name == job.name);
            let wanted =
                |job: &Job| if self.only.is_empty() { !among(job, &settings.skip) } else { among(job, &self.only) };
            jobs::ALL.into_iter().filter(|job| wanted(job) && !among(job, &self.skip)).collect()
        };
        runner::Run { tool: crate::report::ROUND, common, reporting: &self.reporting, configure: &configure }.go()
    }
}
