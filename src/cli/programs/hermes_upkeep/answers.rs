//! The commands that answer a briefing.

use crate::job::{Exit, ROUND};
use crate::run::answers::fix::Choice;
use crate::run::answers::{fix, ignore, news, show, status};
use crate::run::by_hand;
use crate::run::flags::Common;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the briefing of all that is open now
    #[command(after_help = "Example:\n  hermes-upkeep status --all")]
    Status {
        /// List every item, however small
        #[arg(long)]
        all: bool,
    },
    /// Show an item's evidence, and what its fix would change
    #[command(after_help = "Example:\n  hermes-upkeep show 3", allow_negative_numbers = true)]
    Show {
        /// The items' numbers in a briefing
        #[arg(value_name = "N", required = true)]
        numbers: Vec<String>,
        /// List all its findings, and not the first 20
        #[arg(long)]
        all: bool,
    },
    /// Apply the fixes of items, as one change that `undo` reverses
    #[command(after_help = "Examples:\n  hermes-upkeep fix 1 2\n  hermes-upkeep fix --all")]
    Fix {
        #[command(flatten)]
        items: Items,
        /// The fix of one finding, by its fingerprint in the JSON
        #[arg(long, value_name = "FINGERPRINT", group = "Items")]
        finding: Vec<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Silence items until they get worse
    #[command(after_help = "Examples:\n  hermes-upkeep ignore 3\n  hermes-upkeep ignore --remove 3")]
    Ignore {
        #[command(flatten)]
        items: Items,
        /// List what is ignored or snoozed
        #[arg(long, group = "Items", conflicts_with = "remove")]
        list: bool,
        /// Report these items again
        #[arg(long)]
        remove: bool,
        /// Accepted for scripts: it never asks
        #[arg(short, long)]
        yes: bool,
    },
    /// Silence items for a time
    #[command(after_help = "Example:\n  hermes-upkeep snooze 3 --days 14")]
    Snooze {
        #[command(flatten)]
        items: Items,
        /// For how long
        #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3650))]
        days: u64,
        /// Accepted for scripts: it never asks
        #[arg(short, long)]
        yes: bool,
    },
    /// Show what the agent has learned, forgotten and created lately
    #[command(after_help = "Example:\n  hermes-upkeep news")]
    News,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Items {
    /// The items' numbers in a briefing
    #[arg(value_name = "N", allow_negative_numbers = true)]
    numbers: Vec<String>,
    /// Every open item. For `fix`, only the fixes that lose nothing
    #[arg(long)]
    all: bool,
}

impl Items {
    /// `None` for all.
    fn numbers(&self) -> Option<&[String]> {
        (!self.all).then_some(&self.numbers)
    }
}

impl Command {
    pub fn run(&self, common: &Common) -> Exit {
        let yes = matches!(
            self,
            Self::Fix { yes: true, .. } | Self::Ignore { yes: true, .. } | Self::Snooze { yes: true, .. }
        );
        by_hand::Command::run(ROUND, common, yes, |command| match self {
            Self::Status { all } => status::run(command, *all),
            Self::Show { numbers, all } => show::run(command, numbers, *all),
            Self::Fix { finding, .. } if !finding.is_empty() => fix::run(command, Choice::Findings(finding)),
            Self::Fix { items, .. } => fix::run(command, items.numbers().map_or(Choice::All, Choice::Numbers)),
            Self::Ignore { list: true, .. } => ignore::list(command),
            Self::Ignore { items, remove: true, .. } => ignore::remove(command, items.numbers()),
            Self::Ignore { items, .. } => ignore::add(command, items.numbers(), None),
            Self::Snooze { items, days, .. } => ignore::add(command, items.numbers(), Some(*days)),
            Self::News => news::run(command),
        })
    }
}
