use crate::job::Exit;
use crate::memory::backup::{JOB, browse, restore};
use crate::run::flags::{Common, Reporting};
use crate::run::{by_hand, jobs};

/// Keep versions of the memory files, and bring one back
#[derive(clap::Parser)]
#[command(name = "memory-backup", version)]
#[command(
    after_help = "With no command, it makes a backup if anything has changed.\n\nExample:\n  memory-backup restore latest --file USER.md"
)]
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
    /// List the backups, newest first
    #[command(after_help = "Example:\n  memory-backup list")]
    List,
    /// Show the entries that were added and removed between two versions
    #[command(after_help = "Example:\n  memory-backup diff 20260501")]
    Diff {
        /// A backup's id, or the start of one [default: the latest]
        from: Option<String>,
        /// [default: the files as they are]
        to: Option<String>,
    },
    /// Find entries in every version, ignoring case
    #[command(after_help = "Example:\n  memory-backup search 'staging server'")]
    Search { text: String },
    /// Bring back a backup, one of its files or one entry, after backing up what is there
    #[command(after_help = "Example:\n  memory-backup restore 20260501-090000 --file MEMORY.md --entry 4")]
    Restore {
        /// A backup's id, the start of one, or `latest`
        id: String,
        /// Only this file
        #[arg(long, value_name = "NAME")]
        file: Option<String>,
        /// Add only this entry, from 1, to what is there [default file: MEMORY.md]
        #[arg(long, value_name = "N")]
        entry: Option<usize>,
        /// Add back the entries that memory no longer has, as far as they fit, and keep what is there
        #[arg(long, conflicts_with = "entry")]
        missing: bool,
        /// Accepted for scripts: a restore loses nothing, so it never asks
        #[arg(short, long)]
        yes: bool,
    },
}

impl Args {
    pub fn run(self) -> Exit {
        let tool = JOB.name;
        let common = &self.common;
        let Some(command) = &self.command else { return jobs::job(&JOB, common, &self.reporting, |_| {}) };
        // `--all` and `--check` promise that nothing is written.
        let common = &Common { dry_run: common.dry_run || self.reporting.shows_all(), ..common.clone() };
        match command {
            Command::List => by_hand::show(tool, common, browse::list),
            Command::Diff { from, to } => {
                by_hand::show(tool, common, |cx| browse::diff(cx, from.as_deref(), to.as_deref()))
            }
            Command::Search { text } => by_hand::show(tool, common, |cx| browse::search(cx, text)),
            Command::Restore { id, file, entry, missing, yes } => {
                let part = match entry {
                    Some(number) => restore::Part::Entry(*number),
                    None if *missing => restore::Part::Missing,
                    None => restore::Part::Whole,
                };
                by_hand::change(tool, common, *yes, |cx| restore::propose(cx, id, file.as_deref(), part))
            }
        }
    }
}
