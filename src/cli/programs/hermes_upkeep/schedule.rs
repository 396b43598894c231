use clap::error::ErrorKind;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::{chat, text};
use crate::cron::When;
use crate::deliver::console;
use crate::job::{Answer, Context, Exit, Job, ROUND};
use crate::messages::{Line, Message, msg};
use crate::run::by_hand;
use crate::run::flags::{Clock, Common};
use crate::schedule::Kind;
use crate::schedule::setup::{Outcome, Request, Setup};
use crate::schedule::skill::{Installer, State};
use crate::settings::Route;

/// Show, install or remove a schedule for the round or for one job
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep schedule hermes --to telegram --install\n  \
                        hermes-upkeep schedule crontab --job home-backup --at 03:30 --install")]
pub struct Args {
    /// What runs it
    #[arg(value_enum)]
    scheduler: Kind,
    /// One job instead of the round
    #[arg(long, value_parser = crate::registry::job)]
    job: Option<&'static Job>,
    /// '03:30', 'Mon 09:00' or a cron expression [default: Mon 09:00; for a backup, 03:30]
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
    /// For hermes: also install the skill that answers replies such as "fix 1 2" [default: ask, on a terminal]
    #[arg(long, conflicts_with = "remove")]
    skill: bool,
    /// Leave that skill alone: do not install, update or remove it
    #[arg(long, conflicts_with = "skill")]
    no_skill: bool,
    /// Answer yes to the question about the skill
    #[arg(short, long)]
    yes: bool,
}

#[derive(Serialize)]
struct Scheduled<'a> {
    scheduler: &'a str,
    job: &'a str,
    at: String,
    command: &'a [String],
    skill: Option<State>,
    changed: bool,
    text: String,
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        let is_hermes = self.scheduler == Kind::Hermes;
        let misuse = match self.deliver {
            Some(route) if (route == Route::Hermes) != is_hermes => "that --deliver does not go with this scheduler\n",
            _ if self.to.is_some() && !is_hermes => "--to is for `schedule hermes`; email goes to `email.to`\n",
            _ if self.skill && !is_hermes => "--skill is for `schedule hermes`\n",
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
        let request = Request {
            kind: self.scheduler,
            tool: self.job.map_or(ROUND, |job| job.name),
            at: self.at.clone(),
            to: self.to.clone(),
            deliver: self.deliver,
            config: common.config.as_deref(),
            all_profiles: common.all_profiles,
            homes: common.locations()?,
            lock_timeout: Clock::read()?.lock_timeout,
        };
        let setup = Setup::new(cx, request)?;
        let mut outcome = if self.remove {
            setup.remove(common.dry_run)?
        } else if self.install && !common.dry_run {
            setup.install()?
        } else {
            setup.show()?
        };
        let mut skill = None;
        let mut exit = Exit::Done;
        if self.scheduler == Kind::Hermes && (self.install || self.remove) && !common.dry_run && !self.no_skill {
            // The schedule stands whatever becomes of the skill, so what was said about it is still printed.
            match self.settle_skill(cx, common, &mut outcome) {
                Ok(state) => skill = Some(state),
                Err(error) => exit = Exit::failure(ROUND, &error),
            }
        }
        let json = Scheduled {
            scheduler: self.scheduler.name(),
            job: setup.task.tool,
            at: setup.task.when.cron(),
            command: &setup.task.command,
            skill,
            changed: outcome.changed,
            text: text::verbatim(&outcome.text, common.json_language()),
        };
        if !chat::is_relayed() {
            // It is pasted whole, or piped to `crontab`.
            outcome.text.0 = vec![Line::Report(text::verbatim(&outcome.text, console::language()))];
        }
        Ok(Answer { exit, ..Answer::new(outcome.text, json) })
    }

    /// The skill comes and goes with the round, whose reports it answers.
    fn settle_skill(&self, cx: Context<'_>, common: &Common, outcome: &mut Outcome) -> Result<State> {
        let installer = Installer::new(cx.home, common.config.as_deref(), cx.now, Clock::read()?.lock_timeout)?;
        if self.job.is_some() && !self.skill {
            return installer.state();
        }
        if self.remove {
            if installer.remove()? {
                outcome.changed = true;
                outcome.text.push(skill_removed());
            }
            return installer.state();
        }
        let question = msg!("skill-question", "Install the skill that lets you answer reports in the chat? [y/N]");
        if installer.state()? != State::Absent || self.skill || self.yes || console::agree(&question) == Some(true) {
            outcome.changed |= installer.install()?;
        }
        outcome.text.0.splice(1..1, [Line::Plain(installer.describe()?)]);
        installer.state()
    }
}

pub fn skill_removed() -> Message {
    msg!("skill-removed", "Removed the hermes-upkeep skill.")
}
