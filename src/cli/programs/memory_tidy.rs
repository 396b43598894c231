mod terminal;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use self::terminal::Reply;
use crate::base::error::Result;
use crate::draft;
use crate::finding::Rule;
use crate::hermes::memory::Target;
use crate::job::{Context, Exit, Proposal};
use crate::memory::audit::{Audit, keep};
use crate::run::by_hand;
use crate::run::flags::Common;
use crate::tidy::by_hand::Request;
use crate::tidy::choice::{self, Choice};
use crate::tidy::reviewed::ReviewedPlan;
use crate::tidy::{self, TOOL, target};

const ENTRY: &str = "MEMORY.md#4, its id, a finding's fingerprint, or words that only that entry has";

/// Make room in memory and apply the audit's fixes, after a backup. Without --apply it only shows them
#[derive(clap::Parser)]
#[command(
    name = TOOL,
    version,
    after_help = "Examples:\n  memory-tidy --target 60\n  memory-tidy --target 60 --apply\n  memory-tidy --plan plan.json --apply\n  memory-tidy --apply 3fa1c2 --rule memory-config"
)]
pub struct Args {
    /// Fix these findings; the first few characters are enough
    #[arg(value_name = "FINGERPRINT", conflicts_with = "all_profiles")]
    fingerprints: Vec<String>,
    /// Make the fixes that are named, or with none named the safe ones
    #[arg(long)]
    apply: bool,
    /// Fix every finding of this rule
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',', value_parser = fixable_rule)]
    rules: Vec<&'static Rule>,
    /// Go through the findings one by one
    #[arg(short, long, conflicts_with = "all_profiles")]
    interactive: bool,
    /// Bring each file down to this share of its limit, by moving reference facts to the notes file
    #[arg(long, value_name = "PERCENT", value_parser = percent, conflicts_with_all = ["fingerprints", "rules", "interactive"])]
    target: Option<usize>,
    /// With --target: only this file
    #[arg(long, value_name = "MEMORY.md|USER.md", value_parser = file, requires = "target")]
    file: Option<Target>,
    /// Follow a reviewed plan, as `--target 60 --format json` prints one; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fingerprints", "rules", "interactive", "target", "all_profiles"])]
    plan: Option<PathBuf>,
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
    /// Remove entries
    #[command(after_help = "Example:\n  memory-tidy remove MEMORY.md#4 --skill blog-writing")]
    Remove {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// The skill that says the same, so that the curator holds on to it
        #[arg(long, value_name = "NAME")]
        skill: Option<String>,
    },
    /// Move entries to the notes file, which the agent reads on demand
    #[command(after_help = "Example:\n  memory-tidy move MEMORY.md#2 MEMORY.md#9 --heading Printers")]
    Move {
        #[arg(value_name = "ENTRY", required = true, help = ENTRY)]
        entries: Vec<String>,
        /// The topic [default: each entry's opening words]
        #[arg(long, visible_alias = "topic", value_name = "TEXT")]
        heading: Option<String>,
    },
    /// Bring notes back from the notes file, and keep them in memory
    #[command(after_help = "Examples:\n  memory-tidy unmove Printers\n  memory-tidy unmove 'port 9100'")]
    Unmove {
        /// A topic, the id that an entry had, or words that only one note has
        #[arg(value_name = "TOPIC|ENTRY", required = true)]
        names: Vec<String>,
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

fn percent(text: &str) -> Result<usize, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent.filter(|percent| *percent <= 100).ok_or("should be a whole number from 0 to 100, such as 60")
}

fn file(name: &str) -> Result<Target, &'static str> {
    Target::parse(name).ok_or("should be MEMORY.md or USER.md")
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
        let has_plan = self.target.is_some() || self.plan.is_some();
        match &self.command {
            Some(_) if common.all_profiles || self.interactive || has_plan || !choice.is_empty() => {
                let message = "a subcommand acts on the entries of one home: leave out --all-profiles, --target, --plan, --rule, -i and fingerprints\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit()
            }
            Some(command) => {
                let named = OnceCell::new();
                let written = OnceCell::new();
                by_hand::change(TOOL, common, false, |cx| command.propose(cx, &named, &written))
            }
            None if let Some(percent) = self.target => {
                if self.apply {
                    by_hand::change(TOOL, common, false, |cx| target::propose(cx, &audit(cx)?, percent, self.file))
                } else {
                    by_hand::show(TOOL, common, |cx| target::show(cx, &audit(cx)?, percent, self.file))
                }
            }
            None if let Some(path) = &self.plan => follow_plan(TOOL, common, path, self.apply),
            None if self.interactive => {
                let replies = OnceCell::new();
                by_hand::change(TOOL, common, false, |cx| review(cx, &choice, &replies))
            }
            None if self.apply => by_hand::change(TOOL, common, false, |cx| choice.apply(cx, &audit(cx)?)),
            None => by_hand::show(TOOL, common, |cx| choice.show(cx, &audit(cx)?)),
        }
    }
}

/// `--plan`, which is the same in `skill-tidy`.
pub fn follow_plan(tool: &'static str, common: &Common, path: &Path, applies: bool) -> Exit {
    let cell = OnceCell::new();
    let plan = || once(&cell, || ReviewedPlan::parse(&terminal::read_plan(path)?));
    if applies {
        by_hand::change(tool, common, false, |cx| plan()?.draft(cx)?.propose_or_say_nothing_changes())
    } else {
        by_hand::show(tool, common, |cx| plan()?.draft(cx)?.show())
    }
}

fn audit(cx: Context<'_>) -> Result<Audit<'_>> {
    Audit::of_both_files(cx.home, cx.settings)
}

/// `replies` holds each finding's fingerprint, and what the user said to it.
fn review(cx: Context<'_>, choice: &Choice<'_>, replies: &OnceCell<Vec<(String, Reply)>>) -> Result<Proposal> {
    let audit = audit(cx)?;
    let offered = choice.fixes(cx, &audit)?;
    let mut fixed = Vec::new();
    let mut kept = Vec::new();
    for (fingerprint, reply) in once(replies, || terminal::ask_about(cx.home, &offered))? {
        let item = audit.find(fingerprint)?;
        match reply {
            Reply::Fix => fixed.extend(offered.iter().find(|(other, _)| other.finding.key == item.finding.key)),
            Reply::Keep => kept.push(item),
        }
    }
    let mut proposal = choice::draft_of(cx, &fixed)?.propose()?;
    keep::silence(cx.home, &kept, &[], &mut proposal)?;
    Ok(if proposal.done.is_empty() { Proposal::nothing_to_do(draft::nothing_to_change()) } else { proposal })
}

impl Command {
    /// `named` holds the ids of the entries as they were when named, and `written` what the editor gave.
    fn propose(&self, cx: Context<'_>, named: &OnceCell<Vec<String>>, written: &OnceCell<String>) -> Result<Proposal> {
        let audit = Audit::for_change(cx.home, cx.settings)?;
        let look_up = |names: &[String]| once(named, || tidy::by_hand::look_up(&audit, names));
        let (named, request) = match self {
            Self::Unmove { names } => return tidy::by_hand::unmove(cx, &audit, names),
            Self::Remove { entries, skill } => (look_up(entries)?, Request::Remove { skill: skill.as_deref() }),
            Self::Move { entries, heading } => (look_up(entries)?, Request::Move { topic: heading.as_deref() }),
            Self::Merge { entries, text } => (look_up(entries)?, Request::Merge { text: text.as_deref() }),
            Self::Edit { entry, text: None, remainder: false } => {
                let named = look_up(std::slice::from_ref(entry))?;
                let old = named.first().map_or("", |id| tidy::by_hand::text(&audit, id));
                (named, Request::Edit { text: Some(once(written, || terminal::in_editor(old))?) })
            }
            Self::Edit { entry, text, .. } => {
                (look_up(std::slice::from_ref(entry))?, Request::Edit { text: text.as_deref() })
            }
        };
        tidy::by_hand::propose(cx, &audit, named, request)
    }
}
