//! `hermes-upkeep setup`: all that a new user needs, after one question.
//!
//! It asks the schedulers what is there instead of trusting our record of it. So it can be run again, or with
//! `--remove`, after it was killed at any point.

use std::path::PathBuf;

use serde::Serialize;

use super::test_delivery;
use crate::base::error::{Error, Result};
use crate::cron::When;
use crate::cron::run_history::RunHistory;
use crate::deliver::account::Account;
use crate::deliver::console;
use crate::hermes::channels::{BOT_CHAT, Channels};
use crate::hermes::locate::Location;
use crate::hermes::{Home, program};
use crate::job::{Answer, Context, Exit, ROUND};
use crate::messages::{Lines, Message, msg};
use crate::run::answers::status;
use crate::run::by_hand::{self, Command};
use crate::run::flags::{Common, Format};
use crate::run::own_chat::OwnChat;
use crate::schedule::setup::{Request, Setup};
use crate::schedule::skill::{Installer, State};
use crate::schedule::{Kind, destination, finish_interrupted, hermes, plugin};
use crate::store::database::copy;
use crate::{history, memory, registry};

/// Show the first briefing, send a test message, and schedule the weekly round and the nightly backup for all profiles
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep setup\n  hermes-upkeep setup --remove")]
pub struct Args {
    /// For the round: '03:30', 'Mon 09:00' or a cron expression [default: as it is scheduled, else Mon 09:00]
    #[arg(long, value_name = "WHEN", value_parser = When::parse)]
    at: Option<When>,
    /// Who gets the briefing, as telegram or telegram:CHAT_ID [default: as it is scheduled, else the first home
    /// channel that works]
    #[arg(long, value_name = "TARGET")]
    to: Option<String>,
    /// Do without the plugin that answers /upkeep in the chat, and remove it if it is there
    #[arg(long)]
    no_plugin: bool,
    /// Take away our schedules, our plugin and our skill. Backups stay
    #[arg(long, conflicts_with_all = ["at", "to", "no_plugin"])]
    remove: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

#[derive(Default, Serialize)]
struct SetUp {
    dry_run: bool,
    scheduler: &'static str,
    to: Option<String>,
    skill: Option<State>,
    /// The profiles in which it works.
    plugin: Vec<String>,
}

#[derive(Serialize)]
struct Removed {
    dry_run: bool,
    removed: Vec<&'static str>,
    /// The copies of the history that lie outside the homes.
    copies: Vec<PathBuf>,
}

/// How the briefing is to reach the owner.
enum Way {
    /// The first of these chats that works.
    NewChat(Vec<String>),
    /// Where the Hermes job that runs the round delivers already.
    SameChats(Vec<String>),
    Email(Kind),
}

impl Way {
    fn scheduler(&self) -> Kind {
        match self {
            Self::NewChat(_) | Self::SameChats(_) => Kind::Hermes,
            Self::Email(kind) => *kind,
        }
    }
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        // One schedule serves all profiles, also those made later. It belongs to the root home.
        let profile = common.profile.clone().or(Some("default".to_owned()));
        let mut owner = Common { all_profiles: false, profile, ..common.clone() };
        if owner.config.is_none() && !self.remove {
            owner.config = scheduled_config(&owner);
        }
        let covered = Common { all_profiles: common.profile.is_none(), config: owner.config.clone(), ..common.clone() };
        Command::run(ROUND, &covered, self.yes, |command| {
            if self.remove {
                return Ok(by_hand::show(ROUND, &owner, |cx| take_away(command, cx)));
            }
            if common.format == Format::Text {
                status::run(command, false)?;
            }
            Ok(by_hand::show(ROUND, &owner, |cx| self.set_up(command, cx)))
        })
    }

    fn set_up(&self, command: Command<'_>, cx: Context<'_>) -> Result<Answer> {
        let present = schedules_of(command, cx, ROUND)?;
        let way = self.way(cx, &present);
        let kind = way.scheduler();
        let mut request = request(command, kind, ROUND)?;
        request.at = match (&self.at, present.first()) {
            (None, Some(present)) => present.scheduled_time()?,
            (at, _) => at.clone(),
        };
        let mut plan = Lines::from(describe(cx, &way, &Setup::new(cx, request.clone())?.task.when)?);
        plan.push(msg!(
            "setup-plan-backup",
            "It will also schedule `home-backup`, which keeps versions of your files."
        ));
        let mut done = SetUp { dry_run: command.common.dry_run, scheduler: kind.name(), ..SetUp::default() };
        if done.dry_run {
            return Ok(Answer::new(plan, done));
        }
        if !command.yes {
            console::err("\n");
            by_hand::ask(&plan)?;
        }

        // The test comes first, so that nothing is scheduled that nobody would hear.
        let mut text = Lines::default();
        text.push_blank();
        let to = match &way {
            Way::NewChat(chats) | Way::SameChats(chats) => first_chat_that_works(cx, chats, &mut text)?,
            Way::Email(_) => test_delivery::by_email(cx, false, &mut text)?,
        };
        if let Way::NewChat(_) = way {
            request.to = Some(to.clone());
        }
        let chats = match way {
            Way::NewChat(_) => Some(to.clone()),
            Way::SameChats(chats) => Some(chats.join(",")),
            Way::Email(_) => None,
        };
        // The round makes a backup too, so it is worth scheduling even if the nightly one cannot be.
        if let Err(error) = self.schedule_backup(command, cx, kind, chats, &mut text) {
            text.push(msg!(
                "setup-no-backup",
                "No nightly backup was scheduled, so only the round makes one: {$cause}",
                cause = error.describe()
            ));
        }

        let outcome = Setup::new(cx, request)?.install()?;
        // Two schedulers would each run the round.
        for other in present.iter().filter(|other| other.kind() != kind) {
            text.append(other.remove(false)?.text);
        }
        if kind == Kind::Hermes {
            self.set_up_replies(command, cx, &mut done, &mut text)?;
        }
        text.append(outcome.text);
        Ok(Answer::new(text, SetUp { to: Some(to), ..done }))
    }

    /// With the scheduler of the round. A time or a chat that the owner has chosen for it is kept.
    fn schedule_backup(
        &self,
        command: Command<'_>,
        cx: Context<'_>,
        kind: Kind,
        chats: Option<String>,
        text: &mut Lines,
    ) -> Result<()> {
        let present = schedules_of(command, cx, history::JOB.name)?;
        // `home-backup` does this job's work too.
        let replaced = schedules_of(command, cx, memory::backup::JOB.name)?;
        let mut request = request(command, kind, history::JOB.name)?;
        for earlier in present.iter().chain(&replaced) {
            let Ok(time) = earlier.scheduled_time() else {
                text.push(msg!("setup-backup-kept", "Your own schedule for {$job} was kept.", job = earlier.task.tool));
                return Ok(());
            };
            request.at = request.at.or(time);
        }
        let is_there = present.iter().any(|it| it.kind() == kind && matches!(it.scheduled_time(), Ok(Some(_))));
        if !is_there || self.to.is_some() {
            request.to = chats;
        }
        // What follows its first line is said of the round too.
        text.0.extend(Setup::new(cx, request)?.install()?.text.0.into_iter().take(1));
        for other in present.iter().filter(|other| other.kind() != kind).chain(&replaced) {
            text.append(other.remove(false)?.text);
        }
        Ok(())
    }

    fn set_up_replies(&self, command: Command<'_>, cx: Context<'_>, done: &mut SetUp, text: &mut Lines) -> Result<()> {
        let homes = homes(command)?;
        if self.no_plugin {
            remove_plugin(command, text)?;
        } else {
            let config = command.common.config.as_deref();
            done.plugin = plugin::install_in_all(&homes, config, command.clock.lock_timeout, text);
        }
        let main = installer(command, cx.home)?;
        main.install()?;
        text.push(main.describe()?);
        done.skill = Some(main.state()?);
        // A skill costs tokens in every prompt, so other profiles get it only where a briefing of their own arrives.
        for home in homes.into_iter().filter(|home| OwnChat::of(home, cx.home).is_some()).map(Home::new) {
            if let Err(error) = installer(command, &home)?.install() {
                text.push(error.describe());
            }
        }
        Ok(())
    }

    /// `--to`, else the way that was chosen before if it still reaches somebody, else a chat, else email.
    fn way(&self, cx: Context<'_>, present: &[Setup<'_>]) -> Way {
        if let Some(to) = &self.to {
            return Way::NewChat(vec![to.clone()]);
        }
        let has_mail = Account::of(&cx.settings.delivery.email, cx.home).is_ok();
        let kind = present.first().map(Setup::kind);
        match kind {
            Some(Kind::Hermes) => {
                if let Some(chats) = destination::chats_of_round(cx.home) {
                    return Way::SameChats(chats);
                }
            }
            Some(kind) if has_mail => return Way::Email(kind),
            _ => {}
        }
        let chats = Channels::of(cx.home).platforms().to_vec();
        if program::is_installed() && !chats.is_empty() { Way::NewChat(chats) } else { Way::Email(Kind::Crontab) }
    }
}

/// The `--config` with which the round was scheduled.
fn scheduled_config(owner: &Common) -> Option<PathBuf> {
    let mut history = RunHistory::load(&owner.location().ok()?.root);
    history.tools.remove(ROUND)?.installed?.config
}

fn request<'a>(command: Command<'a>, kind: Kind, tool: &'static str) -> Result<Request<'a>> {
    Ok(Request {
        kind,
        tool,
        at: None,
        to: None,
        deliver: None,
        config: command.common.config.as_deref(),
        all_profiles: command.common.all_profiles,
        homes: command.common.locations()?,
        lock_timeout: command.clock.lock_timeout,
    })
}

/// One for each scheduler that has the tool, or a part of it.
fn schedules_of<'a>(command: Command<'a>, cx: Context<'a>, tool: &'static str) -> Result<Vec<Setup<'a>>> {
    let mut present = Vec::new();
    for kind in [Kind::Hermes, Kind::Systemd, Kind::Crontab] {
        present.push(Setup::new(cx, request(command, kind, tool)?)?);
    }
    present.retain(Setup::is_present);
    Ok(present)
}

fn describe(cx: Context<'_>, way: &Way, when: &When) -> Result<Message> {
    let at = when.cron();
    let kind = match way {
        Way::Email(kind) => *kind,
        Way::NewChat(chats) | Way::SameChats(chats) => {
            return Ok(msg!(
                "setup-plan-chat",
                "Setup will send a test message to {$chats}, have Hermes run the round at `{$at}`, and install what answers your replies there.",
                chats = Message::some_of(chats, 1),
                at
            ));
        }
    };
    let to = Account::of(&cx.settings.delivery.email, cx.home).map_err(|_| no_channel(cx))?.recipients();
    if kind == Kind::Systemd {
        return Ok(msg!(
            "setup-plan-systemd",
            "Setup will send a test message to {$to}, and have systemd run the round at `{$at}`.",
            to,
            at
        ));
    }
    Ok(msg!(
        "setup-plan-email",
        "Setup will send a test message to {$to}, and add the round to your crontab at `{$at}`.",
        to,
        at
    ))
}

fn take_away(command: Command<'_>, cx: Context<'_>) -> Result<Answer> {
    let dry_run = command.common.dry_run;
    if !dry_run {
        finish_interrupted(cx.home, command.clock.lock_timeout)?;
    }
    let mut text = Lines::default();
    let mut removed = Vec::new();
    for tool in registry::job_names().into_iter().chain([ROUND]) {
        for schedule in schedules_of(command, cx, tool)? {
            text.append(schedule.remove(dry_run)?.text);
            removed.push(tool);
        }
    }
    removed.dedup();
    if !dry_run {
        remove_plugin(command, &mut text)?;
        let mut had_skill = false;
        for home in homes(command)? {
            had_skill |= installer(command, &Home::new(home))?.remove()?;
        }
        if had_skill {
            text.push(super::schedule::skill_removed());
        }
    }

    if text.is_empty() {
        text.push(msg!("setup-nothing-to-remove", "Nothing of ours is scheduled here."));
    } else {
        let folder = cx.home.path(crate::store::FOLDER);
        text.push(msg!(
            "setup-backups-stay",
            "Your backups and our settings stay in {$folder}.",
            folder = folder.display()
        ));
    }
    let copies: Vec<_> = homes(command)?.iter().filter_map(|home| copy::find(&home.root)).collect();
    for file in &copies {
        text.push(msg!(
            "setup-copy-stays",
            "A copy of the history stays outside the home: {$file}",
            file = file.display()
        ));
    }
    Ok(Answer::new(text, Removed { dry_run, removed, copies }))
}

fn remove_plugin(command: Command<'_>, text: &mut Lines) -> Result<()> {
    let mut had_plugin = false;
    for home in homes(command)? {
        had_plugin |= plugin::remove(&Home::new(home), command.clock.lock_timeout)?;
    }
    if had_plugin {
        text.push(msg!("plugin-removed", "Removed the /upkeep plugin. A running gateway keeps it until it restarts."));
    }
    Ok(())
}

fn homes(command: Command<'_>) -> Result<Vec<Location>> {
    let mut homes = command.common.locations()?;
    homes.retain(|home| home.check().is_ok());
    Ok(homes)
}

fn installer<'a>(command: Command<'_>, home: &'a Home) -> Result<Installer<'a>> {
    Installer::new(home, command.common.config.as_deref(), command.clock.now, command.clock.lock_timeout)
}

fn first_chat_that_works(cx: Context<'_>, chats: &[String], text: &mut Lines) -> Result<String> {
    let mut failure = no_channel(cx);
    for chat in chats {
        // Hermes sends there only from a job.
        if chat.to_lowercase().starts_with(BOT_CHAT) && chats.len() == 1 {
            return Ok(chat.clone());
        }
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
