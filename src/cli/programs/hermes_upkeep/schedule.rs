use std::time::Duration;

use clap::ValueEnum;
use clap::error::ErrorKind;
use serde_json::json;

use crate::change::Writer;
use crate::cli::Exit;
use crate::cli::flags::{Clock, Common};
use crate::cli::manual;
use crate::command::{Answer, Scene};
use crate::deliver::Route;
use crate::error::{Error, Result};
use crate::hermes::locate::Location;
use crate::jobs::{self, Job};
use crate::report::ROUND;
use crate::schedule::hermes::Hermes;
use crate::schedule::roster::{self, Installed, Roster};
use crate::schedule::{Crontab, Scheduler, Systemd, Task, When, word};
use crate::settings;
use crate::text::{inert_lines, quote};

/// Show, install or remove a schedule for the round or for one job
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep schedule hermes --to telegram --install\n  \
                        hermes-upkeep schedule crontab --job memory-backup --at 03:30 --install")]
pub struct Args {
    /// What runs it
    #[arg(value_enum)]
    scheduler: Kind,
    /// One job instead of the round
    #[arg(long, value_parser = Job::named)]
    job: Option<&'static Job>,
    /// '03:30', 'Mon 09:00' or a cron expression [default: Mon 09:00; for memory-backup, 03:30]
    #[arg(long, value_name = "WHEN", value_parser = When::parse)]
    at: Option<When>,
    /// For hermes: who gets the report, as telegram or telegram:CHAT_ID [default: the home channel]
    #[arg(long, value_name = "TARGET")]
    to: Option<String>,
    /// For crontab and systemd: stdout or email [default: email, where it is set up]
    #[arg(long, value_enum, value_name = "ROUTE", hide_possible_values = true)]
    deliver: Option<Route>,
    /// Set it up; twice is the same as once
    #[arg(long)]
    install: bool,
    /// Undo --install
    #[arg(long, conflicts_with = "install")]
    remove: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// A line in your crontab
    Crontab,
    /// A user service and timer
    Systemd,
    /// A no_agent job, delivered to your chat
    Hermes,
}

impl Kind {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        let is_hermes = self.scheduler == Kind::Hermes;
        let misuse = match self.deliver {
            Some(route) if (route == Route::Hermes) != is_hermes => "that --deliver does not go with this scheduler\n",
            _ if self.to.is_some() && !is_hermes => "--to is for `schedule hermes`; email goes to `email.to`\n",
            _ => {
                // One schedule serves all profiles, also those made later. It belongs to the root home.
                let profile = common.all_profiles.then(|| "default".to_owned()).or(common.profile.clone());
                let one = Common { all_profiles: false, profile, ..common.clone() };
                return manual::show(ROUND, &one, |scene| self.answer(scene, common));
            }
        };
        clap::Error::raw(ErrorKind::ArgumentConflict, misuse).exit()
    }

    fn answer(&self, scene: Scene<'_>, common: &Common) -> Result<Answer> {
        let (patience, route) = (Clock::read()?.patience, self.route(scene));
        let hermes = Hermes { home: scene.home, to: self.to.as_deref(), patience };
        let scheduler: &dyn Scheduler = match self.scheduler {
            Kind::Crontab => &Crontab { now: scene.now, patience },
            Kind::Systemd => &Systemd { patience },
            Kind::Hermes => &hermes,
        };
        let (task, homes) = (self.task(scene, common, route)?, common.locations()?);
        let setup = Setup { scene, homes, patience, kind: self.scheduler, scheduler, task, route };
        let (text, changed) = match (self.install, self.remove, common.dry_run) {
            (true, _, false) => setup.install()?,
            (_, true, false) => setup.remove()?,
            (_, true, true) => (format!("A real run would take {} off the schedule.\n", setup.task.what()), false),
            _ => (setup.show()?, false),
        };
        let Task { tool, command, when, .. } = setup.task;
        let json = json!({
            "scheduler": self.scheduler.name(),
            "job": tool,
            "at": when.cron(),
            "command": command,
            "changed": changed,
            "text": text,
        });
        Ok(Answer::new(inert_lines(&text), json))
    }

    fn route(&self, Scene { home, settings, .. }: Scene<'_>) -> Route {
        let (configured, email) = (settings.delivery.route, &settings.delivery.email);
        match self.deliver {
            _ if self.scheduler == Kind::Hermes => Route::Hermes,
            Some(route) => route,
            None if configured == Route::Email || email.is_set() || email.account(home).is_ok() => Route::Email,
            None => Route::Stdout,
        }
    }

    fn task(&self, Scene { home, settings, .. }: Scene<'_>, common: &Common, route: Route) -> Result<Task> {
        let tool = self.job.map_or(ROUND, Job::name);
        let here = std::env::current_exe().map_err(|cause| Error::new(format!("cannot find this program: {cause}")))?;
        let program = if self.job.is_some() {
            here.with_file_name(format!("{tool}{}", std::env::consts::EXE_SUFFIX))
        } else {
            here
        };
        if !self.remove && !program.is_file() {
            return Err(Error::new("is not installed").at(&program).hint("install all the programs in one folder"));
        }
        let mut command = vec![word(&program)?];
        command.extend(self.job.is_none().then(|| "run".to_owned()));
        command.extend(["--home".to_owned(), word(&home.root)?]);
        command.extend(common.all_profiles.then(|| "--all-profiles".to_owned()));
        if let Some(file) = &common.config {
            command.extend(["--config".to_owned(), word(file)?]);
        }
        command.extend((route != Route::Hermes).then(|| "--scheduled".to_owned()));
        // Otherwise the config file decides, so that `deliver: email` can be added later.
        if route != Route::Stdout || self.deliver.is_some() || settings.delivery.route != route {
            command.extend(["--deliver", route.name()].map(str::to_owned));
        }
        let usual = if tool == jobs::memory_backup::JOB.name { "03:30" } else { "Mon 09:00" };
        let when = self.at.clone().map_or_else(|| When::parse(usual).map_err(Error::new), Ok)?;
        Ok(Task { tool, home: home.root.clone(), command, when })
    }
}

/// One task and its scheduler. Each action gives what to say, and whether anything changed.
struct Setup<'a> {
    scene: Scene<'a>,
    /// Those that the task works on.
    homes: Vec<Location>,
    patience: Duration,
    kind: Kind,
    scheduler: &'a dyn Scheduler,
    task: Task,
    route: Route,
}

impl Setup<'_> {
    fn show(&self) -> Result<String> {
        let notes = self.audience().unwrap_or_default() + "\nNothing was changed: --install sets this up.";
        // As comments, so that the output can be pasted whole.
        let notes: String = notes.trim().lines().map(|line| format!("# {line}\n")).collect();
        Ok(format!("{}\n{notes}", self.scheduler.show(&self.task)?))
    }

    fn install(&self) -> Result<(String, bool)> {
        let Self { scene, scheduler, task, route, .. } = self;
        if *route == Route::Email {
            self.check_mail().map_err(|error| error.so("nothing was scheduled"))?;
        }
        let (changed, by) = (scheduler.install(task)?, self.kind.name());
        let installed =
            Installed { at: scene.now, scheduler: by.clone(), route: *route, gap_days: task.when.gap_days() };
        self.edit_rosters(|roster| roster.enrol(task.tool, installed.clone(), changed))?;
        let done = if changed { "Scheduled" } else { "Already scheduled:" };
        let paragraphs = [
            Some(format!("{done} {} with {by}, at `{}`.", self.task.what(), task.when.cron())),
            self.audience(),
            scheduler.caveat(),
            self.handover(),
            Some(format!("To fire it once, now:\n  {}\n", scheduler.fire(task))),
        ];
        Ok((paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n"), changed))
    }

    fn remove(&self) -> Result<(String, bool)> {
        let (removed, what, by) = (self.scheduler.remove(&self.task)?, self.task.what(), self.kind.name());
        self.edit_rosters(|roster| roster.dismiss(self.task.tool, &by))?;
        Ok(match removed {
            true => (format!("Took {what} off the {by} schedule.\n"), true),
            false => (format!("Nothing to remove: {what} is not on the {by} schedule.\n"), false),
        })
    }

    /// `edit` tells whether it changed anything.
    fn edit_rosters(&self, edit: impl Fn(&mut Roster) -> bool) -> Result<()> {
        self.homes.iter().filter(|home| home.check().is_ok()).try_for_each(|home| {
            let (writer, mut roster) = (Writer::open(&home.root, self.patience)?, Roster::load(&home.root));
            if edit(&mut roster) { writer.store(roster::FILE.as_ref(), &roster) } else { Ok(()) }
        })
    }

    /// Refuses mail settings that would fail once nobody is watching.
    fn check_mail(&self) -> Result<()> {
        let (home, email) = (self.scene.home, &self.scene.settings.delivery.email);
        email.account(home)?;
        if email.needs_this_shell(&home.env().cloned().unwrap_or_default()) {
            let error = Error::new("the mail password is only in this shell's environment");
            return Err(error.hint("put it in the home's .env, or use `email.password_file`"));
        }
        Ok(())
    }

    /// Who will get the reports, where the scheduler does not say.
    fn audience(&self) -> Option<String> {
        let Scene { home, settings, .. } = self.scene;
        let remedy = format!("Set `deliver: email` and `email:` in {}, or use `schedule hermes`.", self.config_file());
        Some(match (self.route, self.kind) {
            (Route::Hermes, _) => return None,
            (Route::Email, _) => match settings.delivery.email.account(home) {
                Ok(account) => format!("Reports go by email to {}.", account.recipients()),
                Err(error) => format!("Warning: {error}."),
            },
            (_, Kind::Systemd) => format!("Warning: reports will reach only the journal.\n{remedy}"),
            _ => format!("Warning: reports will reach you only if cron's own mail does (MAILTO).\n{remedy}"),
        })
    }

    /// How to hand the curator over, if the task includes it and that is not yet done.
    fn handover(&self) -> Option<String> {
        let (Scene { home, settings, .. }, curator) = (self.scene, jobs::curator_run::JOB.name);
        let in_round = self.task.tool == ROUND && settings.skip.iter().all(|job| job.name != curator);
        let ours = format!("`curator: {{enabled: true}}` in {}", self.config_file());
        match (settings.curator.hermes_enabled, settings.curator.enabled) {
            _ if !in_round && self.task.tool != curator => None,
            (true, _) => Some(format!(
                "Hermes's own curator still runs, and archives what ours would hold back.\n\
                 To hand it over, set {ours}, then:\n  {}",
                home.hermes_command("config set curator.enabled false")
            )),
            (false, false) => Some(format!("No curator runs on this home. To turn ours on, set {ours}.")),
            (false, true) => None,
        }
    }

    fn config_file(&self) -> String {
        quote(&self.scene.home.path(settings::FILE).to_string_lossy()).into_owned()
    }
}
