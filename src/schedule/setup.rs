//! `hermes-upkeep schedule`: makes a task from what was asked, and shows, installs or removes it.

use std::path::Path;
use std::time::Duration;

use super::crontab::Crontab;
use super::hermes::Hermes;
use super::systemd::Systemd;
use super::{Kind, Scheduler, Task, comment, word};
use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::change::Writer;
use crate::cron::When;
use crate::cron::run_history::{self, Installed, RunHistory};
use crate::deliver::account::{self, Account};
use crate::hermes::locate::Location;
use crate::job::{Context, ROUND};
use crate::messages::{Lines, Message, msg};
use crate::settings::{self, Route};
use crate::{history, memory, skills};

/// What the user asked for.
#[derive(Clone)]
pub struct Request<'a> {
    pub kind: Kind,
    /// A job's name, or [`ROUND`].
    pub tool: &'static str,
    pub at: Option<When>,
    /// For Hermes: who gets the report.
    pub to: Option<String>,
    pub deliver: Option<Route>,
    pub config: Option<&'a Path>,
    pub all_profiles: bool,
    /// The homes that the task works on.
    pub homes: Vec<Location>,
    pub lock_timeout: Duration,
}

/// One task and its scheduler.
pub struct Setup<'a> {
    cx: Context<'a>,
    request: Request<'a>,
    scheduler: Box<dyn Scheduler + 'a>,
    route: Route,
    pub task: Task,
}

pub struct Outcome {
    pub text: Lines,
    pub changed: bool,
}

impl<'a> Setup<'a> {
    pub fn new(cx: Context<'a>, request: Request<'a>) -> Result<Self> {
        let lock_timeout = request.lock_timeout;
        let scheduler: Box<dyn Scheduler> = match request.kind {
            Kind::Crontab => Box::new(Crontab { now: cx.now, lock_timeout }),
            Kind::Systemd => Box::new(Systemd { lock_timeout }),
            Kind::Hermes => Box::new(Hermes { home: cx.home, to: request.to.clone(), lock_timeout }),
        };
        let route = route(cx, &request);
        let is_backup = [history::JOB.name, memory::backup::JOB.name].contains(&request.tool);
        let usual = if is_backup { "03:30" } else { "Mon 09:00" };
        let when = match &request.at {
            Some(when) => when.clone(),
            None => When::parse(usual).map_err(|fault| Error::new(Message::text(fault)))?,
        };
        let task =
            Task { tool: request.tool, home: cx.home.root.clone(), command: command(cx, &request, route)?, when };
        Ok(Self { cx, request, scheduler, route, task })
    }

    pub fn kind(&self) -> Kind {
        self.request.kind
    }

    /// Whether the scheduler has the task or a part of it, or we have recorded that it has.
    pub fn is_present(&self) -> bool {
        let installed = RunHistory::load(&self.task.home).tools.remove(self.task.tool).and_then(|tool| tool.installed);
        installed.is_some_and(|installed| installed.scheduler == self.kind().name())
            || matches!(self.scheduler.find(&self.task), Ok(Some(_)))
    }

    /// The time for which the task is installed, if it is.
    pub fn scheduled_time(&self) -> Result<Option<When>> {
        let Some(time) = self.scheduler.find(&self.task)?.filter(|time| !time.is_empty()) else { return Ok(None) };
        When::parse(&time).map(Some).map_err(|_| {
            Error::new(msg!("setup-odd-time", "cannot keep the present schedule, `{$time}`", time))
                .hint(msg!("setup-odd-time-hint", "give a time with --at"))
        })
    }

    /// The notes are comments, so that the output can be pasted whole.
    pub fn show(&self) -> Result<Outcome> {
        self.check_program()?;
        let mut text = self.scheduler.show(&self.task)?;
        text.push_blank();
        for note in self.audience() {
            text.push(comment(note));
        }
        text.push(comment(msg!("schedule-only-shown", "Nothing was changed: --install sets this up.")));
        Ok(Outcome { text, changed: false })
    }

    pub fn install(&self) -> Result<Outcome> {
        let Self { cx, scheduler, task, route, .. } = self;
        self.check_program()?;
        if *route == Route::Email {
            let consequence = msg!("schedule-nothing-scheduled", "nothing was scheduled");
            self.check_mail().map_err(|error| error.with_consequence(consequence))?;
        }
        let changed = scheduler.install(task)?;
        let by = self.request.kind.name();
        let installed = Installed {
            at: cx.now,
            scheduler: by.to_owned(),
            route: *route,
            gap_days: task.when.gap_days(),
            config: self.request.config.and_then(|file| std::path::absolute(file).ok()),
        };
        self.edit_histories(|history| history.record_installed(task.tool, installed.clone(), changed))?;

        let what = task.what();
        let at = task.when.cron();
        let mut text = Lines::from(if changed {
            msg!("schedule-installed", "Scheduled {$what} with {$by}, at `{$at}`.", what, by, at)
        } else {
            msg!("schedule-already", "Already scheduled: {$what} with {$by}, at `{$at}`.", what, by, at)
        });
        let mut run_now = Lines::from(msg!("schedule-run-now", "To fire it once, now:"));
        run_now.push_indented(Message::text(scheduler.run_now(task)));
        for paragraph in [Lines::from_iter(self.audience()), scheduler.caveat(), self.curator_advice(), run_now] {
            if !paragraph.is_empty() {
                text.push_blank();
                text.append(paragraph);
            }
        }
        Ok(Outcome { text, changed })
    }

    pub fn remove(&self, dry_run: bool) -> Result<Outcome> {
        let what = self.task.what();
        let by = self.request.kind.name();
        if dry_run {
            let text = msg!("schedule-would-remove", "A real run would take {$what} off the schedule.", what);
            return Ok(Outcome { text: text.into(), changed: false });
        }
        let changed = self.scheduler.remove(&self.task)?;
        self.edit_histories(|history| history.forget(self.task.tool, by))?;
        let text = if changed {
            msg!("schedule-removed", "Took {$what} off the {$by} schedule.", what, by)
        } else {
            msg!("schedule-not-there", "Nothing to remove: {$what} is not on the {$by} schedule.", what, by)
        };
        Ok(Outcome { text: text.into(), changed })
    }

    /// `edit` tells whether it changed anything.
    fn edit_histories(&self, edit: impl Fn(&mut RunHistory) -> bool) -> Result<()> {
        for home in self.request.homes.iter().filter(|home| home.check().is_ok()) {
            let writer = Writer::open(&home.root, self.request.lock_timeout)?;
            let mut history = RunHistory::load(&home.root);
            if edit(&mut history) {
                writer.store(run_history::FILE.as_ref(), &history)?;
            }
        }
        Ok(())
    }

    fn check_program(&self) -> Result<()> {
        let Some(missing) = self.task.command.first().map(Path::new).filter(|path| !path.is_file()) else {
            return Ok(());
        };
        let error = Error::new(msg!("schedule-program-missing", "is not installed")).at(missing);
        Err(error.hint(msg!("schedule-program-missing-hint", "install all the programs in one folder")))
    }

    /// Refuses mail settings that would fail once nobody is watching.
    fn check_mail(&self) -> Result<()> {
        let home = self.cx.home;
        let email = &self.cx.settings.delivery.email;
        Account::of(email, home)?;
        if account::needs_this_shell(email, &home.env().cloned().unwrap_or_default()) {
            let error =
                Error::new(msg!("schedule-password-in-shell", "the mail password is only in this shell's environment"));
            return Err(error.hint(msg!(
                "schedule-password-in-shell-hint",
                "put it in the home's .env, or use `email.password_file`"
            )));
        }
        Ok(())
    }

    /// Who will get the reports, where the scheduler does not say.
    fn audience(&self) -> Vec<Message> {
        let warning = match (self.route, self.request.kind) {
            (Route::Hermes, _) => return Vec::new(),
            (Route::Email, _) => return vec![self.mail_audience()],
            (_, Kind::Systemd) => msg!("schedule-only-journal", "Warning: reports will reach only the journal."),
            _ => msg!(
                "schedule-only-cron-mail",
                "Warning: reports will reach you only if cron's own mail does (MAILTO)."
            ),
        };
        let file = self.config_file();
        vec![
            warning,
            msg!(
                "schedule-set-up-email",
                "Set `deliver: email` and `email:` in {$file}, or use `schedule hermes`.",
                file
            ),
        ]
    }

    fn mail_audience(&self) -> Message {
        match Account::of(&self.cx.settings.delivery.email, self.cx.home) {
            Ok(account) => msg!("schedule-by-email", "Reports go by email to {$to}.", to = account.recipients()),
            Err(error) => msg!("schedule-email-warning", "Warning: {$fault}.", fault = error.describe()),
        }
    }

    /// How to hand the curator over, if the task includes it and that is not yet done.
    fn curator_advice(&self) -> Lines {
        let Context { home, settings, .. } = self.cx;
        let curator = skills::curator::JOB.name;
        let mut advice = Lines::default();
        if self.task.tool != curator && (self.task.tool != ROUND || settings.skips(curator)) {
            return advice;
        }
        let setting = "curator: {enabled: true}";
        let file = self.config_file();
        if settings.curator.hermes_enabled {
            advice.push(msg!(
                "schedule-two-curators",
                "Hermes's own curator still runs, and archives what ours would hold back."
            ));
            advice.push(msg!(
                "schedule-hand-over",
                "To hand it over, set `{$setting}` in {$file}, then:",
                setting,
                file
            ));
            advice.push_indented(Message::text(home.hermes_command("config set curator.enabled false")));
        } else if !settings.curator.enabled {
            advice.push(msg!(
                "schedule-no-curator",
                "No curator runs on this home. To turn ours on, set `{$setting}` in {$file}.",
                setting,
                file
            ));
        }
        advice
    }

    fn config_file(&self) -> String {
        quote(&self.cx.home.path(settings::FILE).to_string_lossy()).into_owned()
    }
}

fn route(Context { home, settings, .. }: Context<'_>, request: &Request<'_>) -> Route {
    let email = &settings.delivery.email;
    match request.deliver {
        _ if request.kind == Kind::Hermes => Route::Hermes,
        Some(route) => route,
        None if settings.delivery.route == Route::Email || email.is_set() || Account::of(email, home).is_ok() => {
            Route::Email
        }
        None => Route::Stdout,
    }
}

fn command(cx: Context<'_>, request: &Request<'_>, route: Route) -> Result<Vec<String>> {
    let this_program = super::this_program()?;
    let mut command = match request.tool {
        ROUND => vec![word(&this_program)?, "run".to_owned()],
        job => vec![word(&this_program.with_file_name(format!("{job}{}", std::env::consts::EXE_SUFFIX)))?],
    };
    command.extend(["--home".to_owned(), word(&cx.home.root)?]);
    if request.all_profiles {
        command.push("--all-profiles".to_owned());
    }
    if let Some(file) = request.config {
        command.extend(["--config".to_owned(), word(file)?]);
    }
    if route != Route::Hermes {
        command.push("--scheduled".to_owned());
    }
    // Otherwise the config file decides, so that `deliver: email` can be added later.
    if route != Route::Stdout || request.deliver.is_some() || cx.settings.delivery.route != route {
        command.extend(["--deliver", route.name()].map(str::to_owned));
    }
    Ok(command)
}
