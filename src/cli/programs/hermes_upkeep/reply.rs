//! `hermes-upkeep reply`: leads each reply to the command that does it, and prints one message for a chat.

use super::undo;
use crate::base::error::{Error, Result};
use crate::base::{chat, text};
use crate::deliver::console;
use crate::hermes::{Home, locate};
use crate::history;
use crate::job::{Context, Exit, Proposal, ROUND};
use crate::messages::{Message, msg};
use crate::run::answers::fix::Choice;
use crate::run::answers::{Scope, fix, ignore, news, show, status, why};
use crate::run::by_hand::Command;
use crate::run::flags::{Common, Format};
use crate::run::reply::grammar::{self, Reply, Understood};
use crate::run::reply::sender::Sender;
use crate::run::reply::{self, review};
use crate::settings::Settings;
use crate::skills::commands::{pin, restore};

/// Take a reply to a briefing as it is typed in a chat, in English or Chinese
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep reply fix 1 2\n  hermes-upkeep reply help")]
pub struct Args {
    /// The reply; `help` lists them
    words: Vec<String>,
    /// For the plugin: who typed /upkeep, so that others can be refused
    #[arg(long, value_name = "JSON", value_parser = Sender::parse)]
    sender: Option<Sender>,
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        chat::start_replying(if self.sender.is_some() { chat::SLASH_COMMAND } else { "" });
        let understood = grammar::parse(&self.words.join(" "));
        let is_review = understood.as_ref().is_some_and(|it| matches!(it.reply, Reply::Review(_) | Reply::CleanUp(_)));
        let answer = || Command::run(ROUND, common, true, |command| self.answer(command, understood.as_ref()));
        // An agent or a script gets all of it.
        if common.format == Format::Json || (is_review && self.sender.is_none()) {
            return answer();
        }
        let (exit, text) = console::collect(answer);
        exit.max(Exit::printed(ROUND, console::out(&reply::fitted(&text, console::language()))))
    }

    /// Settles the home, the language and the sender's right to ask.
    fn answer(&self, command: Command<'_>, understood: Option<&Understood>) -> Result<Exit> {
        let mut common = command.common.clone();
        let gateway = Home::new(common.location()?);
        if let Some(profile) = self.sender.as_ref().and_then(|sender| sender.profile.as_deref()) {
            common.home = Some(locate::one(Some(&gateway.root), Some(profile))?.root);
        }
        let home = Home::new(common.location()?);
        common.lang = common.lang.or(understood.and_then(|it| it.language));
        console::set_language(common.lang.unwrap_or_else(|| Settings::language_only(&home, common.config.as_deref())));
        if let Some(sender) = &self.sender {
            sender.check(&gateway, &home)?;
        }

        let words = self.words.join(" ");
        let Some(understood) = understood else {
            let words = text::excerpt(&words, 60);
            let fault = msg!("reply-not-understood", "\"{$words}\" is not a reply, so nothing was changed", words);
            let exit = command.print(&home, Err(Error::new(fault)));
            console::warn(&help().into());
            return Ok(exit);
        };
        if self.sender.is_some() && matches!(understood.reply, Reply::Review(_) | Reply::CleanUp(_)) {
            return review::pass_to_agent(&home, &words);
        }
        if let Some(name) = &understood.profile {
            common.profile = Some(reply::profile(Command { common: &common, ..command }, name)?.profile_name().into());
            common.all_profiles = false;
        }
        carry_out(Command { common: &common, ..command }, &understood.reply)
    }
}

fn carry_out(command: Command<'_>, reply: &Reply) -> Result<Exit> {
    let scope = Scope::of(command, false)?;
    match reply {
        Reply::Help => Ok(Exit::printed(ROUND, console::say(&help().into()))),
        Reply::Status { all } => status::run(command, *all),
        Reply::News => news::run(command),
        Reply::Show { numbers, all } => show::run(command, numbers, *all),
        Reply::Fix(numbers) => fix::run(command, numbers.as_deref().map_or(Choice::All, Choice::Numbers)),
        Reply::Ignore(numbers) => ignore::add(command, numbers.as_deref(), None),
        Reply::Snooze { numbers, days } => ignore::add(command, Some(numbers), Some(*days)),
        Reply::ListIgnored => ignore::list(command),
        Reply::StopIgnoring(numbers) => ignore::remove(command, Some(numbers)),
        Reply::Undo(Some(number)) => Ok(undo::Args::numbered(*number).run(command.common)),
        Reply::Undo(None) => undo_once(&scope),
        Reply::ListChanges => Ok(undo::Args::listing().run(command.common)),
        Reply::Review(numbers) => review::of_items(command, numbers),
        Reply::CleanUp(kind) => review::clean_up(command, *kind, scope.home()),
        Reply::Keep(name) => {
            let homes = reply::homes_with(&scope, |home| home.library().iter().any(|skill| skill.name == *name));
            Ok(scope.command.each_home(homes, |home, settings| {
                command.change(home, settings, |cx| pin::pin(cx, std::slice::from_ref(name), true))
            }))
        }
        Reply::Restore(name) => {
            let homes = reply::homes_with(&scope, |home| is_archived(home, name));
            Ok(scope
                .command
                .each_home(homes, |home, settings| command.change(home, settings, |cx| bring_back(cx, name))))
        }
        Reply::Why(job) => why::run(command, job),
    }
}

fn is_archived(home: &Home, name: &str) -> bool {
    home.archives().is_ok_and(|archives| archives.iter().any(|archived| archived.name == name))
}

/// From the archive, else from the history.
fn bring_back(cx: Context<'_>, name: &str) -> Result<Proposal> {
    if is_archived(cx.home, name) {
        return restore::by_name(cx, &[name.to_owned()]);
    }
    history::restore::propose(cx, Some(name), None)
}

fn undo_once(scope: &Scope<'_>) -> Result<Exit> {
    let common = scope.command.common;
    if let Some(number) = reply::change_to_undo(&scope.homes)? {
        return Ok(undo::Args::numbered(number).run(common));
    }
    let said = msg!(
        "reply-nothing-to-undo",
        "Nothing was undone: \"undo\" takes back only the last reply, once. For another change, reply \"{$reply}\".",
        reply = format!("{}undo NUMBER", chat::replying().unwrap_or_default())
    );
    console::warn(&said.into());
    Ok(undo::Args::listing().run(common))
}

fn help() -> Message {
    msg!(
        "reply-help",
        "The replies are: status, status all, news, show 1, fix 1 2, fix all, ignore 1, snooze 1, undo, undo 14, keep \
         SKILL, restore SKILL, why JOB, review 1, clean up memory, clean up skills. For one profile: status in PROFILE."
    )
}
