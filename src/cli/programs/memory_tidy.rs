mod terminal;

use std::cell::OnceCell;

use self::terminal::Reply;
use crate::base::error::Result;
use crate::finding::Rule;
use crate::fix;
use crate::job::{Context, Exit, Proposal};
use crate::memory::audit::{Audit, keep};
use crate::memory::tidy::by_hand::{Named, Request};
use crate::memory::tidy::choice::{self, Choice};
use crate::memory::tidy::{self, TOOL};
use crate::run::by_hand;
use crate::run::flags::Common;

const ENTRY: &str = "MEMORY.md#4, a finding's fingerprint, or words that only that entry has";

/// Apply the memory audit's fixes, after a backup. Run bare, it only shows them
#[derive(clap::Parser)]
#[command(
    name = TOOL,
    version,
    after_help = "Examples:\n  memory-tidy\n  memory-tidy --apply\n  memory-tidy --apply 3fa1c2 --rule memory-config"
)]
pub struct Args {
    /// Fix these findings; the first few characters are enough
    #[arg(value_name = "FINGERPRINT", conflicts_with = "all_profiles")]
    fingerprints: Vec<String>,
    /// Make the fixes that are named, or with none named those that lose nothing
    #[arg(long)]
    apply: bool,
    /// Fix every finding of this rule
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',', value_parser = fixable_rule)]
    rules: Vec<&'static Rule>,
    /// Go through the findings one by one
    #[arg(short, long, conflicts_with = "all_profiles")]
    interactive: bool,
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Remove entries
    #[command(after_help = "Example:\n  memory-tidy remove MEMORY.md#4 --skill blog-writing")]
    Remove {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// The skill that says the same, so that the curator holds on to it
        #[arg(long, value_name = "NAME")]
        skill: Option<String>,
    },
    /// Move entries to the context file, which the agent reads on demand
    #[command(after_help = "Example:\n  memory-tidy move MEMORY.md#2 MEMORY.md#9 --heading Printers")]
    Move {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// [default: Hosts, IDs, Paths or Other, by what the entry holds]
        #[arg(long, value_name = "TEXT")]
        heading: Option<String>,
    },
    /// Make one entry of several, in the place of the first
    #[command(
        after_help = "Example:\n  memory-tidy merge USER.md#2 MEMORY.md#7 --text 'Prefers short answers, result first.'"
    )]
    Merge {
        #[arg(value_name = "ENTRY", required = true, num_args = 2.., help = ENTRY)]
        entries: Vec<String>,
        /// [default: the entries, a line each]
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Rewrite an entry
    #[command(
        after_help = "Examples:\n  memory-tidy edit MEMORY.md#5 --remainder\n  memory-tidy edit MEMORY.md#5 --text 'Deploys on Tuesdays.'"
    )]
    Edit {
        #[arg(help = ENTRY)]
        entry: String,
        /// [default: what you write in $EDITOR]
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// Trim a partly covered entry to what its skill lacks
        #[arg(long, conflicts_with = "text")]
        remainder: bool,
    },
}

fn fixable_rule(id: &str) -> Result<&'static Rule, String> {
    let found = choice::fixable_rules().find(|rule| rule.id == id || rule.id.strip_prefix("memory-") == Some(id));
    let ids: Vec<_> = choice::fixable_rules().map(|rule| rule.id).collect();
    found.ok_or_else(|| format!("the rules with a fix are {}", ids.join(", ")))
}

/// `make`'s answer the first time, and the same ever after. A proposal is made more than once, and
/// neither may a person be asked twice nor `#4` come to mean another entry.
fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl Args {
    pub fn run(self) -> Exit {
        let common = &self.common;
        let choice = Choice { fingerprints: &self.fingerprints, rules: &self.rules };
        match &self.command {
            Some(_) if common.all_profiles || self.interactive || !choice.is_empty() => {
                let message = "a subcommand acts on the entries of one home: leave out --all-profiles, --rule, -i and fingerprints\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit()
            }
            Some(command) => {
                let (named, written) = (OnceCell::new(), OnceCell::new());
                by_hand::change(TOOL, common, false, |cx| command.propose(cx, &named, &written))
            }
            None if self.interactive => {
                let replies = OnceCell::new();
                by_hand::change(TOOL, common, false, |cx| review(cx, &choice, &replies))
            }
            None if self.apply => by_hand::change(TOOL, common, false, |cx| apply(cx, &choice)),
            None => by_hand::show(TOOL, common, |cx| choice.show(cx)),
        }
    }
}

fn apply(cx: Context<'_>, choice: &Choice<'_>) -> Result<Proposal> {
    let audit = Audit::of_both_files(cx.home, cx.settings)?;
    let items = choice.items_to_apply(&audit)?;
    let mut proposal = fix::propose(cx, &Vec::from_iter(items.iter().map(|item| &item.finding)))?;
    choice.add_closing_lines(&audit, &items, &mut proposal)?;
    Ok(proposal)
}

/// `replies` holds each finding's fingerprint, and what the user said to it.
fn review(cx: Context<'_>, choice: &Choice<'_>, replies: &OnceCell<Vec<(String, Reply)>>) -> Result<Proposal> {
    let audit = Audit::of_both_files(cx.home, cx.settings)?;
    let (mut fixed, mut kept) = (Vec::new(), Vec::new());
    for (fingerprint, reply) in once(replies, || terminal::ask_about(cx.home, &choice.items(&audit)?))? {
        match reply {
            Reply::Fix => fixed.push(audit.find(fingerprint)?),
            Reply::Keep => kept.push(audit.find(fingerprint)?),
        }
    }
    let mut proposal = fix::propose(cx, &Vec::from_iter(fixed.iter().map(|item| &item.finding)))?;
    keep::silence(cx.home, &kept, &mut proposal)?;
    Ok(if proposal.done.is_empty() { Proposal::nothing_to_do(tidy::nothing_to_change()) } else { proposal })
}

impl Command {
    /// `named` holds the entries as they were when named, and `written` what the editor gave.
    fn propose(&self, cx: Context<'_>, named: &OnceCell<Vec<Named>>, written: &OnceCell<String>) -> Result<Proposal> {
        let audit = Audit::for_change(cx.home, cx.settings)?;
        let names = match self {
            Self::Remove { entries, .. } | Self::Move { entries, .. } | Self::Merge { entries, .. } => {
                entries.as_slice()
            }
            Self::Edit { entry, .. } => std::slice::from_ref(entry),
        };
        let named = once(named, || tidy::by_hand::look_up(&audit, names))?;
        let request = match self {
            Self::Remove { skill, .. } => Request::Remove { skill: skill.as_deref() },
            Self::Move { heading, .. } => Request::Move { heading: heading.as_deref() },
            Self::Merge { text, .. } => Request::Merge { text: text.as_deref() },
            Self::Edit { text: None, remainder: false, .. } => {
                let old = named.first().map_or("", |entry| &entry.text);
                Request::Edit { text: Some(once(written, || terminal::in_editor(old))?) }
            }
            Self::Edit { text, .. } => Request::Edit { text: text.as_deref() },
        };
        tidy::by_hand::propose(cx, &audit, named, request)
    }
}
