use std::path::PathBuf;

use super::memory_tidy::follow_plan;
use crate::base::error::Result;
use crate::draft::Draft;
use crate::finding::fix::{ChosenBy, Op};
use crate::job::{Context, Exit};
use crate::run::by_hand;
use crate::run::flags::Common;
use crate::tidy::skills::{self, TOOL};

/// Split, merge and mend your own skills, with no word lost. Without --apply it only shows what it would do
#[derive(clap::Parser)]
#[command(
    name = TOOL,
    version,
    after_help = "Examples:\n  skill-tidy\n  skill-tidy split books --apply\n  skill-tidy merge vat payroll --into books --apply\n  skill-tidy --plan plan.json --apply"
)]
pub struct Args {
    /// Make the change
    #[arg(long, global = true)]
    apply: bool,
    /// Follow a reviewed plan, as `--format json` prints one; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "all_profiles")]
    plan: Option<PathBuf>,
    /// Tell only of this skill
    #[arg(long = "skill", value_name = "NAME", conflicts_with_all = ["plan", "apply"])]
    skills: Vec<String>,
    /// Accepted, as by every command that changes something; this one does not ask
    #[arg(short, long, global = true)]
    yes: bool,
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Move whole sections of a long skill into a few files under references/
    #[command(after_help = "Example:\n  skill-tidy split books --target 8000 --apply")]
    Split {
        name: String,
        /// How long SKILL.md may stay [default: a third of its length, from 6000 to 12000]
        #[arg(long, value_name = "CHARS")]
        target: Option<usize>,
    },
    /// Make skills pages of another skill, and archive them
    #[command(
        after_help = "Example:\n  skill-tidy merge vat payroll --into books --description 'Books, VAT and payroll.' --apply"
    )]
    Merge {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
        /// The skill that stays
        #[arg(long, value_name = "NAME")]
        into: String,
        /// Its new description. The agent sees the first 60 characters
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
}

impl Args {
    pub fn run(self) -> Exit {
        let common = &self.common;
        match (&self.command, &self.plan) {
            (Some(_), _) if self.plan.is_some() || common.all_profiles || !self.skills.is_empty() => {
                refuse("a subcommand acts on the skills of one home: leave out --all-profiles, --plan and --skill\n")
            }
            (Some(command), _) if self.apply => {
                by_hand::change(TOOL, common, false, |cx| command.draft(cx)?.propose_or_say_nothing_changes())
            }
            (Some(command), _) => by_hand::show(TOOL, common, |cx| command.draft(cx)?.show()),
            (None, Some(path)) => follow_plan(TOOL, common, path, self.apply),
            (None, None) if self.apply => refuse("--apply needs `split`, `merge` or --plan\n"),
            (None, None) => by_hand::show(TOOL, common, |cx| skills::show(cx, &self.skills)),
        }
    }
}

fn refuse(message: &str) -> Exit {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit()
}

impl Command {
    fn draft<'a>(&self, cx: Context<'a>) -> Result<Draft<'a>> {
        let op = match self {
            Self::Split { name, target } => {
                Op::Split { skill: name.clone(), sections: Vec::new(), file: None, target: *target }
            }
            Self::Merge { names, into, description } => {
                Op::Merge { skills: names.clone(), into: into.clone(), description: description.clone() }
            }
        };
        let mut draft = Draft::new(cx);
        draft.apply(&op, ChosenBy::Hand)?;
        Ok(draft)
    }
}
