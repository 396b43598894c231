//! `hermes-upkeep setup`: all that a new user needs, after one question.

use clap::ValueEnum;
use serde_json::json;

use super::test_delivery;
use crate::base::error::{Error, Result};
use crate::cron::When;
use crate::cron::run_history::RunHistory;
use crate::deliver::account::Account;
use crate::deliver::console;
use crate::hermes::channels::Channels;
use crate::hermes::program;
use crate::job::{Answer, Context, Exit, ROUND};
use crate::messages::{Lines, Message, msg};
use crate::registry;
use crate::run::answers::status;
use crate::run::by_hand::{self, Command};
use crate::run::flags::{Common, Format};
use crate::schedule::setup::{Request, Setup};
use crate::schedule::skill::Installer;
use crate::schedule::{Kind, hermes};

/// Show the first briefing, send a test message, and schedule the weekly round for all profiles
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep setup\n  hermes-upkeep setup --remove")]
pub struct Args {
    /// '03:30', 'Mon 09:00' or a cron expression [default: Mon 09:00]
    #[arg(long, value_name = "WHEN", value_parser = When::parse)]
    at: Option<When>,
    /// Who gets the briefing, as telegram or telegram:CHAT_ID [default: the first home channel that works]
    #[arg(long, value_name = "TARGET")]
    to: Option<String>,
    /// Take away our schedules and our skill. Backups stay
    #[arg(long, conflicts_with_all = ["at", "to"])]
    remove: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        // One schedule serves all profiles, also those made later. It belongs to the root home.
        let covered = Common { all_profiles: common.profile.is_none(), ..common.clone() };
        let profile = common.profile.clone().or(Some("default".to_owned()));
        let owner = Common { all_profiles: false, profile, ..common.clone() };
        Command::run(ROUND, &covered, self.yes, |command| {
            if !self.remove && common.format == Format::Text {
                status::run(command, false)?;
            }
            let answer =
                |cx: Context<'_>| if self.remove { self.take_away(command, cx) } else { self.set_up(command, cx) };
            Ok(by_hand::show(ROUND, &owner, answer))
        })
    }

    fn schedule<'a>(
        &self,
        command: Command<'a>,
        cx: Context<'a>,
        kind: Kind,
        tool: &'static str,
        to: Option<&'a str>,
    ) -> Result<Setup<'a>> {
        let Command { common, clock, .. } = command;
        let request = Request {
            kind,
            tool,
            at: self.at.clone(),
            to,
            deliver: None,
            config: common.config.as_deref(),
            all_profiles: common.all_profiles,
            homes: common.locations()?,
            lock_timeout: clock.lock_timeout,
        };
        Setup::new(cx, request)
    }

    fn set_up(&self, command: Command<'_>, cx: Context<'_>) -> Result<Answer> {
        let chats = match &self.to {
            Some(to) => vec![to.clone()],
            None if program::is_installed() => Channels::of(cx.home).platforms().to_vec(),
            None => Vec::new(),
        };
        let kind = if chats.is_empty() { Kind::Crontab } else { Kind::Hermes };
        let at = self.schedule(command, cx, kind, ROUND, None)?.task.when.cron();
        let plan = match kind {
            Kind::Hermes => msg!(
                "setup-plan-chat",
                "Setup will send a test message to {$chats}, have Hermes run the round at `{$at}`, and install the skill that answers your replies.",
                chats = Message::some_of(&chats, 1),
                at
            ),
            _ => msg!(
                "setup-plan-email",
                "Setup will send a test message to {$to}, and add the round to your crontab at `{$at}`.",
                to = Account::of(&cx.settings.delivery.email, cx.home).map_err(|_| no_channel(cx))?.recipients(),
                at
            ),
        };
        if command.common.dry_run {
            return Ok(Answer::new(plan, json!({"dry_run": true, "scheduler": kind.name()})));
        }
        if !command.yes {
            console::err("\n");
            by_hand::ask(&plan.into())?;
        }

        // The test comes first, so that nothing is scheduled that nobody would hear.
        let mut text = Lines::default();
        text.push_blank();
        let to = match kind {
            Kind::Hermes => first_chat_that_works(cx, &chats, &mut text)?,
            _ => test_delivery::by_email(cx, false, &mut text)?,
        };
        let chat = (kind == Kind::Hermes).then_some(to.as_str());
        let outcome = self.schedule(command, cx, kind, ROUND, chat)?.install()?;
        let mut skill = None;
        if kind == Kind::Hermes {
            let installer = installer(command, cx)?;
            installer.install()?;
            text.push(installer.describe()?);
            skill = Some(installer.state()?.name());
        }
        text.append(outcome.text);
        Ok(Answer::new(text, json!({"dry_run": false, "scheduler": kind.name(), "to": to, "skill": skill})))
    }

    fn take_away(&self, command: Command<'_>, cx: Context<'_>) -> Result<Answer> {
        let (history, dry_run) = (RunHistory::load(&cx.home.root), command.common.dry_run);
        let (mut text, mut removed) = (Lines::default(), Vec::new());
        for tool in registry::job_names().into_iter().chain([ROUND]) {
            let installed = history.tools.get(tool).and_then(|it| it.installed.as_ref());
            if let Some(kind) = installed.and_then(|it| Kind::from_str(&it.scheduler, false).ok()) {
                text.append(self.schedule(command, cx, kind, tool, None)?.remove(dry_run)?.text);
                removed.push(tool);
            }
        }
        if !dry_run && installer(command, cx)?.remove()? {
            text.push(super::schedule::skill_removed());
        }
        let folder = cx.home.path(crate::store::FOLDER);
        text.push(match text.is_empty() {
            true => msg!("setup-nothing-to-remove", "Nothing of ours is scheduled here."),
            false => msg!(
                "setup-backups-stay",
                "Your backups and our settings stay in {$folder}.",
                folder = folder.display()
            ),
        });
        Ok(Answer::new(text, json!({"dry_run": dry_run, "removed": removed})))
    }
}

fn installer<'a>(command: Command<'a>, cx: Context<'a>) -> Result<Installer<'a>> {
    Installer::new(cx.home, command.common.config.as_deref(), cx.now, command.clock.lock_timeout)
}

fn first_chat_that_works(cx: Context<'_>, chats: &[String], text: &mut Lines) -> Result<String> {
    let mut failure = no_channel(cx);
    for chat in chats {
        match hermes::send(cx.home, chat, &test_delivery::page(cx).plain()) {
            Ok(()) => {
                text.push(test_delivery::sent_through_hermes(chat));
                return Ok(chat.clone());
            }
            Err(error) => failure = error,
        }
    }
    Err(failure.nothing_changed())
}

fn no_channel(cx: Context<'_>) -> Error {
    Error::new(msg!("setup-no-channel", "found no way to reach you, so nothing was scheduled")).hint(msg!(
        "setup-no-channel-hint",
        "put `hermes` on PATH and send /sethome in your chat with it, or set `email:` in {$file}",
        file = cx.home.path(crate::settings::FILE).display()
    ))
}
