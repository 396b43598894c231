use std::time::Duration;

use clap::ValueEnum;
use clap::error::ErrorKind;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::text::{quote, sanitize_lines};
use crate::change::Writer;
use crate::cron::run_history::{self, Installed, RunHistory};
use crate::deliver::account::{self, Account};
use crate::hermes::locate::Location;
use crate::job::{Answer, Context, Exit, Job, ROUND};
use crate::run::by_hand;
use crate::run::flags::{Clock, Common};
use crate::schedule::hermes::Hermes;
use crate::schedule::{Crontab, Scheduler, Systemd, Task, When, word};
use crate::settings::{self, Route};

/// Show, install or remove a schedule for the round or for one job
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep schedule hermes --to telegram --install\n  \
                        hermes-upkeep schedule crontab --job memory-backup --at 03:30 --install")]
pub struct Args {
    /// What runs it
    #[arg(value_enum)]
    scheduler: Kind,
    /// One job instead of the round
    #[arg(long, value_parser = crate::registry::job)]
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
                return by_hand::show(ROUND, &one, |cx| self.answer(cx, common));
            }
        };
        clap::Error::raw(ErrorKind::ArgumentConflict, misuse).exit()
    }

    fn answer(&self, cx: Context<'_>, common: &Common) -> Result<Answer> {
        let (lock_timeout, route) = (Clock::read()?.lock_timeout, self.route(cx));
        let hermes = Hermes { home: cx.home, to: self.to.as_deref(), lock_timeout };
        let scheduler: &dyn Scheduler = match self.scheduler {
            Kind::Crontab => &Crontab { now: cx.now, lock_timeout },
            Kind::Systemd => &Systemd { lock_timeout },
            Kind::Hermes => &hermes,
        };
        let (task, homes) = (self.task(cx, common, route)?, common.locations()?);
        let setup = Setup { cx, homes, lock_timeout, kind: self.scheduler, scheduler, task, route };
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
        Ok(Answer::new(sanitize_lines(&text), json))
    }

    fn route(&self, Context { home, settings, .. }: Context<'_>) -> Route {
        let (configured, email) = (settings.delivery.route, &settings.delivery.email);
        match self.deliver {
            _ if self.scheduler == Kind::Hermes => Route::Hermes,
            Some(route) => route,
            None if configured == Route::Email || email.is_set() || Account::of(email, home).is_ok() => Route::Email,
            None => Route::Stdout,
        }
    }

    fn task(&self, Context { home, settings, .. }: Context<'_>, common: &Common, route: Route) -> Result<Task> {
        let tool = self.job.map_or(ROUND, |job| job.name);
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
        let usual = if tool == crate::memory::backup::JOB.name { "03:30" } else { "Mon 09:00" };
        let when = self.at.clone().map_or_else(|| When::parse(usual).map_err(Error::new), Ok)?;
        Ok(Task { tool, home: home.root.clone(), command, when })
    }
}

/// One task and its scheduler. Each action gives what to say, and whether anything changed.
struct Setup<'a> {
    cx: Context<'a>,
    /// Those that the task works on.
    homes: Vec<Location>,
    lock_timeout: Duration,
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
        let Self { cx, scheduler, task, route, .. } = self;
        if *route == Route::Email {
            self.check_mail().map_err(|error| error.with_consequence("nothing was scheduled"))?;
        }
        let (changed, by) = (scheduler.install(task)?, self.kind.name());
        let installed = Installed { at: cx.now, scheduler: by.clone(), route: *route, gap_days: task.when.gap_days() };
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
    fn edit_rosters(&self, edit: impl Fn(&mut RunHistory) -> bool) -> Result<()> {
        self.homes.iter().filter(|home| home.check().is_ok()).try_for_each(|home| {
            let (writer, mut roster) = (Writer::open(&home.root, self.lock_timeout)?, RunHistory::load(&home.root));
            if edit(&mut roster) { writer.store(run_history::FILE.as_ref(), &roster) } else { Ok(()) }
        })
    }

    /// Refuses mail settings that would fail once nobody is watching.
    fn check_mail(&self) -> Result<()> {
        let (home, email) = (self.cx.home, &self.cx.settings.delivery.email);
        Account::of(email, home)?;
        if account::needs_this_shell(email, &home.env().cloned().unwrap_or_default()) {
            let error = Error::new("the mail password is only in this shell's environment");
            return Err(error.hint("put it in the home's .env, or use `email.password_file`"));
        }
        Ok(())
    }

    /// Who will get the reports, where the scheduler does not say.
    fn audience(&self) -> Option<String> {
        let Context { home, settings, .. } = self.cx;
        let remedy = format!("Set `deliver: email` and `email:` in {}, or use `schedule hermes`.", self.config_file());
        Some(match (self.route, self.kind) {
            (Route::Hermes, _) => return None,
            (Route::Email, _) => match Account::of(&settings.delivery.email, home) {
                Ok(account) => format!("Reports go by email to {}.", account.recipients()),
                Err(error) => format!("Warning: {error}."),
            },
            (_, Kind::Systemd) => format!("Warning: reports will reach only the journal.\n{remedy}"),
            _ => format!("Warning: reports will reach you only if cron's own mail does (MAILTO).\n{remedy}"),
        })
    }

    /// How to hand the curator over, if the task includes it and that is not yet done.
    fn handover(&self) -> Option<String> {
        let (Context { home, settings, .. }, curator) = (self.cx, crate::skills::curator::JOB.name);
        let in_round = self.task.tool == ROUND && !settings.skips(curator);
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
        quote(&self.cx.home.path(settings::FILE).to_string_lossy()).into_owned()
    }
}
