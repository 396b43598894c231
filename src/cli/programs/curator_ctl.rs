use crate::base::error::Result;
use crate::finding::Severity;
use crate::hermes::origin::Origin;
use crate::hermes::usage::State;
use crate::job::{Answer, Context, Exit, Proposal};
use crate::ledger::{self, history};
use crate::messages::{Line, Lines};
use crate::report::Report;
use crate::report::list::Page;
use crate::run::by_hand;
use crate::run::flags::Common;
use crate::skills::commands::{
    adopt, archive, listing, pause, pending, pin, purge, restore, restore_last_run, rollback, snapshot,
    snapshot_restore, status, verify,
};

const TOOL: &str = "curator-ctl";

/// Look at skills, change them by hand, and undo any change
#[derive(clap::Parser)]
#[command(name = TOOL, version, arg_required_else_help = true)]
#[command(after_help = "Examples:\n  curator-ctl status\n  curator-ctl restore gif-search")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Do not ask
    #[arg(short, long, global = true)]
    yes: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the settings in force, the skills by origin and state, and what the next pass will do
    #[command(after_help = "Example:\n  curator-ctl status")]
    Status,
    /// List every skill, with its use and its cost in the index
    #[command(after_help = "Example:\n  curator-ctl list --origin agent --sort idle")]
    List {
        /// Only skills in this state
        #[arg(long, value_enum)]
        state: Option<State>,
        /// Only skills of this origin
        #[arg(long, value_enum)]
        origin: Option<Origin>,
        /// The column to sort by
        #[arg(long, value_enum, default_value_t)]
        sort: listing::Order,
    },
    /// List the archived skills, newest first
    #[command(after_help = "Example:\n  curator-ctl list-archived")]
    ListArchived,
    /// Keep skills from being archived, by Hermes too
    #[command(after_help = "Example:\n  curator-ctl pin gif-search")]
    Pin {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Take the pin off
    #[command(after_help = "Example:\n  curator-ctl unpin gif-search")]
    Unpin {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Let the curator age skills that you made yourself
    #[command(after_help = "Example:\n  curator-ctl adopt --origin user --dry-run")]
    Adopt {
        #[arg(required_unless_present = "origin", value_name = "NAME")]
        names: Vec<String>,
        /// All the skills of this origin
        #[arg(long, value_enum)]
        origin: Option<Origin>,
    },
    /// Stop the curator's passes, Hermes's too
    #[command(after_help = "Example:\n  curator-ctl pause")]
    Pause,
    /// Let the passes run again
    #[command(after_help = "Example:\n  curator-ctl resume")]
    Resume,
    /// Move skills to the archive
    #[command(after_help = "Example:\n  curator-ctl archive deploy-blog-2 --absorbed-into deploy-blog")]
    Archive {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        /// Record that this skill now does their work
        #[arg(long, value_name = "OTHER")]
        absorbed_into: Option<String>,
        /// Even if a cron job, a memory entry or a skill inside it depends on it
        #[arg(long)]
        force: bool,
    },
    /// Bring archived skills back to where they were, with their clocks reset
    #[command(after_help = "Example:\n  curator-ctl restore --last-run")]
    Restore {
        /// A skill's name, or the folder of one of its archives
        #[arg(required_unless_present = "last_run", value_name = "NAME")]
        names: Vec<String>,
        /// All that the last archiving pass took
        #[arg(long, conflicts_with = "names")]
        last_run: bool,
    },
    /// List the recorded changes to skills
    #[command(after_help = "Example:\n  curator-ctl ledger --actor agent --since 7d")]
    Ledger(history::Filter),
    /// Show one change as a diff
    #[command(after_help = "Example:\n  curator-ctl show 1567ae")]
    Show {
        /// A ledger row's id, or the start of it
        id: String,
    },
    /// Undo one change
    #[command(after_help = "Example:\n  curator-ctl rollback 1567ae")]
    Rollback {
        /// A ledger row's id, or the start of it
        id: String,
        /// Even if a file was edited since; the edit is kept in the ledger
        #[arg(long)]
        force: bool,
    },
    /// Take, compare and restore snapshots of all the skills
    #[command(subcommand, after_help = "Example:\n  curator-ctl snapshot list")]
    Snapshot(Snapshot),
    /// Delete archived skills
    #[command(after_help = "Example:\n  curator-ctl purge --days 365")]
    Purge {
        /// Every archive of this skill [default: all that are older than `curator.archive_ttl_days`]
        name: Option<String>,
        /// Only what was archived at least this many days ago
        #[arg(long, value_name = "N")]
        days: Option<u64>,
    },
    /// Show the writes that wait for your approval, as diffs
    #[command(after_help = "Example:\n  curator-ctl pending")]
    Pending {
        /// Only this one
        id: Option<String>,
    },
    /// Check the ledger, blobs, usage records, archives and snapshots against the disk
    #[command(after_help = "Example:\n  curator-ctl verify --check")]
    Verify {
        /// Exit 3 if there is a warning or an error
        #[arg(long)]
        check: bool,
    },
    /// Fix nested copies, empty archive folders, and records that the folders contradict
    #[command(after_help = "Example:\n  curator-ctl repair --dry-run")]
    Repair,
}

#[derive(clap::Subcommand)]
enum Snapshot {
    /// Take a snapshot
    #[command(after_help = "Example:\n  curator-ctl snapshot create --reason 'before the upgrade'")]
    Create {
        /// A note for the list
        #[arg(long, default_value = "manual")]
        reason: String,
    },
    /// List the snapshots, newest first
    #[command(after_help = "Example:\n  curator-ctl snapshot list")]
    List,
    /// List the files that have changed since a snapshot
    #[command(after_help = "Example:\n  curator-ctl snapshot diff 2026-05-01")]
    Diff {
        /// A snapshot's id, or the start of it [default: the latest]
        from: Option<String>,
        /// [default: the skills as they are]
        to: Option<String>,
    },
    /// Make the skills as they were in a snapshot, after taking another
    #[command(after_help = "Example:\n  curator-ctl snapshot restore 2026-05-01")]
    Restore {
        /// A snapshot's id, or the start of it
        #[arg(default_value = "latest")]
        id: String,
    },
}

impl Args {
    pub fn run(self) -> Exit {
        let show = |answer: &dyn Fn(Context<'_>) -> Result<Answer>| by_hand::show(TOOL, &self.common, answer);
        let change =
            |propose: &dyn Fn(Context<'_>) -> Result<Proposal>| by_hand::change(TOOL, &self.common, self.yes, propose);
        match &self.command {
            Command::Status => show(&status::status),
            Command::List { state, origin, sort } => show(&|cx| listing::list(cx, *state, *origin, *sort)),
            Command::ListArchived => show(&listing::list_archived),
            Command::Pin { names } => change(&|cx| pin::pin(cx, names, true)),
            Command::Unpin { names } => change(&|cx| pin::pin(cx, names, false)),
            Command::Adopt { names, origin } => change(&|cx| adopt::adopt(cx, names, *origin)),
            Command::Pause => change(&pause::pause),
            Command::Resume => change(&pause::resume),
            Command::Archive { names, absorbed_into, force } => {
                change(&|cx| archive::propose(cx, names, absorbed_into.as_deref(), *force))
            }
            Command::Restore { last_run: true, .. } => change(&restore_last_run::propose),
            Command::Restore { names, .. } => change(&|cx| restore::by_name(cx, names)),
            Command::Ledger(filter) => show(&|cx| history::list(cx, filter)),
            Command::Show { id } => show(&|cx| ledger::show::show(cx, id)),
            Command::Rollback { id, force } => change(&|cx| rollback::propose(cx, id, *force)),
            Command::Snapshot(Snapshot::Create { reason }) => change(&|cx| snapshot::create(cx, reason)),
            Command::Snapshot(Snapshot::List) => show(&snapshot::list),
            Command::Snapshot(Snapshot::Diff { from, to }) => {
                show(&|cx| snapshot::diff(cx, from.as_deref(), to.as_deref()))
            }
            Command::Snapshot(Snapshot::Restore { id }) => change(&|cx| snapshot_restore::propose(cx, id)),
            Command::Purge { name, days } => change(&|cx| purge::propose(cx, name.as_deref(), *days)),
            Command::Pending { id } => show(&|cx| pending::show(cx, id.as_deref())),
            Command::Verify { check } => show(&|cx| Ok(verification(cx, &self.common, *check))),
            Command::Repair => change(&crate::draft::repair),
        }
    }
}

/// Lays out what `verify` finds as a report.
fn verification(cx: Context<'_>, common: &Common, check: bool) -> Answer {
    let verify::Verification { findings, metrics, all_well } = verify::verify(cx);
    let is_open = findings.iter().any(|finding| finding.severity != Severity::Info);
    let mut report = Report { metrics, language: cx.settings.language, ..Report::new(TOOL, (*cx.home).clone(), false) };
    report.add(findings);
    report.arrange();
    let text = if report.speaks() { Lines(vec![Line::Report(Page::whole(&report).styled())]) } else { all_well.into() };
    let exit = if check && is_open { Exit::Open } else { Exit::Done };
    Answer { exit, ..Answer::new(text, report.to_json(common.json_language())) }
}
