use crate::base::error::{IoContext, Operation, Result};
use crate::change::Writer;
use crate::change::history::Erasure;
use crate::hermes::Home;
use crate::hermes::locate::{self, Location};
use crate::history::{CHANGED, JOB, browse, erase, restore, verify};
use crate::job::{Answer, Context, Exit};
use crate::memory;
use crate::run::by_hand::{self, Command};
use crate::run::flags::{Common, Reporting};
use crate::run::jobs::Run;
use crate::settings::Settings;
use crate::store::database::{self, copy};

/// Keep versions of skills, memory, settings and scripts, report what is lost, and bring it back
#[derive(clap::Parser)]
#[command(name = "home-backup", version)]
#[command(
    after_help = "With no command, it stores what has changed, and runs memory-backup too.\n\nExample:\n  home-backup restore proposal-review"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Action>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the versions, newest first
    #[command(after_help = "Example:\n  home-backup log SOUL.md")]
    Log {
        /// A skill's name, or a path in the home
        what: Option<String>,
    },
    /// Show what has changed in a skill or a file
    #[command(after_help = "Example:\n  home-backup diff proposal-review --at 2026-05-01")]
    Diff {
        /// A skill's name, or a path in the home
        what: String,
        /// Since this version, day or time [default: before its last change]
        #[arg(long, value_name = "WHEN")]
        at: Option<String>,
    },
    /// Bring back what a skill or a file has lost, or all that is missing
    #[command(after_help = "Example:\n  home-backup restore --all")]
    Restore {
        /// A skill's name, or a path in the home
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        what: Option<String>,
        /// All that is missing
        #[arg(long)]
        all: bool,
        /// Exactly as it was at this version, day or time
        #[arg(long, value_name = "WHEN")]
        at: Option<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Take a secret out of every copy that we keep
    #[command(after_help = "Example:\n  home-backup erase -y - < secret.txt")]
    Erase {
        /// The secret, or - to read it from stdin and keep it out of your shell's history
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Read every stored version back against its hash
    #[command(after_help = "Example:\n  home-backup verify")]
    Verify {
        /// Set a damaged store aside, and make a new one from all that is whole
        #[arg(long)]
        repair: bool,
    },
}

impl Args {
    pub fn run(self) -> Exit {
        let tool = JOB.name;
        let Some(action) = &self.command else {
            let configure = |settings: &mut Settings| {
                if self.reporting.scheduled || self.reporting.deliver.is_some() {
                    settings.select.retain(|id| id != CHANGED.id);
                }
                let memory = &memory::backup::JOB;
                if settings.skips(memory.name) { vec![&JOB] } else { vec![memory, &JOB] }
            };
            return Run { tool, common: &self.common, reporting: &self.reporting, configure: &configure }.go();
        };
        // Before a command, `--all` and `--check` promise that nothing is written.
        let common = &Common { dry_run: self.common.dry_run || self.reporting.shows_all(), ..self.common.clone() };
        match action {
            Action::Log { what } => by_hand::show(tool, common, |cx| browse::log(cx, what.as_deref())),
            Action::Diff { what, at } => by_hand::show(tool, common, |cx| browse::diff(cx, what, at.as_deref())),
            Action::Restore { what, at, yes, .. } => Command::run(tool, common, *yes, |command| {
                make_home_again(command, what.is_none())?;
                Ok(by_hand::change(tool, common, *yes, |cx| restore::propose(cx, what.as_deref(), at.as_deref())))
            }),
            Action::Erase { text, yes } => Command::run(tool, common, *yes, |command| {
                let erasure = Erasure::of(&secret(text)?)?;
                Ok(command.each_home(common.locations()?, |home, settings| erase(command, home, settings, &erasure)))
            }),
            Action::Verify { repair } => Command::run(tool, common, false, |command| {
                Ok(command.each_home(common.locations()?, |home, settings| {
                    let cx = Context { home, settings, now: command.clock.now };
                    if *repair && !common.dry_run {
                        repair_stores(command, cx)?;
                    }
                    Ok(verify::answer(cx))
                }))
            }),
        }
    }
}

/// A home of which nothing is left is still one, if we have a copy of its history.
fn make_home_again(command: Command<'_>, is_for_all: bool) -> Result<()> {
    let common = command.common;
    let top = locate::one(common.home.as_deref(), Some("default"))?;
    let mut profiles = Vec::from_iter(copy::profiles_of(&top.root).into_iter().map(Location::at));
    profiles.retain(|it| (is_for_all && common.all_profiles) || it.profile == common.profile);
    // The root home first: once it has profiles, an empty one is passed over.
    let homes = common.locations().unwrap_or_default();
    for home in homes.iter().chain(&profiles).filter(|_| !common.dry_run) {
        if home.check().is_err() && copy::find(&home.root).is_some() {
            Writer::make_home(&home.root)?;
            Writer::open(&home.root, command.clock.lock_timeout)?;
        }
    }
    Ok(())
}

fn secret(argument: &str) -> Result<String> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    let text = std::io::read_to_string(std::io::stdin()).cannot(Operation::Read, "stdin".as_ref())?;
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}

fn erase(command: Command<'_>, home: &mut Home, settings: &Settings, erasure: &Erasure) -> Result<Answer> {
    let copy = settings.backup.copy.as_deref();
    let dry_run = command.common.dry_run;
    if dry_run || !command.yes {
        let traces = erasure.traces(&home.root, copy);
        if dry_run || (traces.stores.is_empty() && traces.files.is_empty()) {
            return Ok(erase::answer(home, erasure, &traces, dry_run));
        }
        by_hand::ask(&erase::preview(home, &traces))?;
    }
    let writer = Writer::open(&home.root, command.clock.lock_timeout)?;
    // A change that is finished later would write the text again.
    writer.recover(home, false)?;
    let traces = erasure.traces(&home.root, copy);
    writer.erase(erasure, &traces)?;
    Ok(erase::answer(home, erasure, &traces, false))
}

fn repair_stores(command: Command<'_>, cx: Context<'_>) -> Result<()> {
    let writer = Writer::open(&cx.home.root, command.clock.lock_timeout)?;
    for store in verify::check(cx).0.iter().filter(|store| !store.ok) {
        if store.file == cx.home.path(database::FILE) {
            writer.rebuild_history()?;
        } else {
            writer.set_copy_aside(&store.file)?;
        }
    }
    cx.settings.backup.copy.iter().try_for_each(|path| writer.copy_history(path))
}
