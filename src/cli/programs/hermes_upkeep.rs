mod answers;
mod demo;
mod reference;
mod reply;
mod schedule;
mod setup;
mod test_delivery;
mod undo;

use std::path::PathBuf;

use crate::deliver::console;
use crate::finding::Rule;
use crate::job::{Exit, Job, ROUND};
use crate::run::flags::{Common, Reporting};
use crate::run::jobs;
use crate::settings::Settings;

/// Keep a Hermes Agent home healthy, and speak only when something is new
#[derive(clap::Parser)]
#[command(name = "hermes-upkeep", version, arg_required_else_help = true)]
#[command(after_help = "Examples:\n  hermes-upkeep demo\n  hermes-upkeep setup")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    Setup(Box<setup::Args>),
    /// Run every job, and send one briefing
    #[command(after_help = "Example:\n  hermes-upkeep run --skip ledger-prune")]
    Run(Round),
    #[command(flatten)]
    Answer(answers::Command),
    /// Build a sample home in a temporary folder, and show a briefing, a fix and an undo
    #[command(after_help = "Example:\n  hermes-upkeep demo")]
    Demo,
    Undo(undo::Args),
    Reply(reply::Args),
    Schedule(Box<schedule::Args>),
    TestDelivery(test_delivery::Args),
    /// List the rules, or explain one
    #[command(after_help = "Example:\n  hermes-upkeep rules memory-covered")]
    Rules {
        /// The rule to explain
        #[arg(value_parser = crate::registry::rule)]
        id: Option<&'static Rule>,
        /// Print them all as a page of the docs
        #[arg(long, conflicts_with = "id")]
        markdown: bool,
    },
    /// Print shell completions for all the programs
    #[command(after_help = "Example:\n  hermes-upkeep completions bash > ~/.hermes-upkeep.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Write man pages for all the programs
    #[command(after_help = "Example:\n  hermes-upkeep man ~/.local/share/man/man1")]
    Man {
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
struct Round {
    /// Run only these jobs
    #[arg(long, value_name = "JOB,...", value_delimiter = ',', value_parser = crate::registry::job)]
    only: Vec<&'static Job>,
    /// Leave these jobs out
    #[arg(long, value_name = "JOB,...", value_delimiter = ',', value_parser = crate::registry::job)]
    skip: Vec<&'static Job>,
    #[command(flatten)]
    reporting: Reporting,
}

impl Args {
    pub fn run(self) -> Exit {
        let print = |text: String| Exit::printed(ROUND, console::out(&text));
        match self.command {
            Command::Demo => demo::run(&self.common).unwrap_or_else(|error| Exit::failure(ROUND, &error)),
            Command::Rules { markdown: true, .. } => print(reference::rules_page()),
            Command::Rules { id, .. } => print(reference::rules(id, &self.common)),
            Command::Completions { shell } => print(reference::completions(shell)),
            Command::Man { folder } => match reference::man_pages(&folder, self.common.dry_run) {
                Ok(done) => Exit::printed(ROUND, console::say(&done.into())),
                Err(error) => Exit::failure(ROUND, &error),
            },
            Command::Run(round) => round.run(&self.common),
            Command::Undo(args) => args.run(&self.common),
            Command::Reply(args) => args.run(&self.common),
            Command::Answer(answer) => answer.run(&self.common),
            Command::Setup(args) => args.run(&self.common),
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
                |job: &Job| if self.only.is_empty() { !settings.skips(job.name) } else { among(job, &self.only) };
            crate::registry::JOBS.iter().copied().filter(|job| wanted(job) && !among(job, &self.skip)).collect()
        };
        jobs::Run { tool: ROUND, common, reporting: &self.reporting, configure: &configure }.go()
    }
}
