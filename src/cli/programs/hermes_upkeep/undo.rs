use std::collections::HashMap;
use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::change::{self, undo_log};
use crate::deliver::console;
use crate::hermes::Home;
use crate::hermes::locate::{self, Location};
use crate::job::{Context, Exit, Proposal, ROUND};
use crate::messages::{Message, msg};
use crate::run::answers::Scope;
use crate::run::by_hand::{self, Command};
use crate::run::flags::Common;
use crate::run::read_settings;
use crate::undo;

/// Reverse the last change made by any of the programs; again for the one before
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep undo\n  hermes-upkeep undo --list")]
pub struct Args {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// List the changes that can be undone, newest first
    #[arg(long)]
    list: bool,
    /// Keep the last change, and let the next undo go to the one before it
    #[arg(long, conflicts_with = "list")]
    skip: bool,
}

/// A home, and the folder of the change's entry in it.
type Part = (Location, PathBuf);

impl Args {
    pub fn run(self, common: &Common) -> Exit {
        Command::run(ROUND, common, self.yes, |command| self.undo(command))
    }

    fn undo(&self, command: Command<'_>) -> Result<Exit> {
        // After a briefing of all profiles, a bare `undo` answers that briefing.
        let Scope { command, homes: mut selected, .. } = Scope::of(command, false)?;
        if self.list {
            let now = command.clock.now;
            return Ok(command.each_home(selected, |home, settings| undo::list(Context { home, settings, now })));
        }
        selected.iter().try_for_each(|location| refuse_if_interrupted(command, location))?;
        let parts = last_change(command.common, &selected)?;
        if parts.is_empty() {
            selected.truncate(1);
            let nothing = |_: Context<'_>| Ok(undo::nothing_to_undo());
            let command = Command { yes: true, ..command };
            return Ok(command.each_home(selected, |home, settings| command.change(home, settings, nothing)));
        }
        let folders: HashMap<_, _> = parts.iter().map(|(location, folder)| (&location.root, folder)).collect();
        let propose = |cx: Context<'_>| match folders.get(&cx.home.root) {
            Some(folder) if self.skip => undo::skip(cx, folder),
            Some(folder) => undo::propose(cx, folder),
            None => Ok(undo::nothing_to_undo()),
        };
        let locations: Vec<_> = parts.iter().map(|(location, _)| location.clone()).collect();
        // It is one change, so there is one question, and a refusal in any profile stops it in all.
        let are_several = locations.len() > 1;
        if are_several && !command.common.dry_run {
            let whole = preview(command, &locations, propose)?;
            if !command.yes {
                by_hand::consent(&whole)?;
            }
        }
        let command = Command { yes: command.yes || are_several, ..command };
        Ok(command.each_home(locations, |home, settings| {
            let mut answer = command.change(home, settings, propose)?;
            if selected.len() > 1 && !are_several {
                answer.text.0.insert(0, crate::messages::Line::Plain(heading(home)));
            }
            Ok(answer)
        }))
    }
}

fn heading(location: &Location) -> Message {
    Message::text(format!("== {}", location.profile_name()))
}

/// Settling an interrupted change alters which change is the last, and perhaps does what the user was asking for.
fn refuse_if_interrupted(command: Command<'_>, location: &Location) -> Result<()> {
    if !change::is_interrupted(&location.root) || command.common.dry_run {
        return Ok(());
    }
    let mut home = Home::new(location.clone());
    let settings = read_settings(&mut home, command.common)?;
    command.change(&mut home, &settings, |_| Ok(Proposal::default()))?;
    let fault = msg!("undo-interrupted", "an interrupted change had to be settled first, so nothing more was undone");
    Err(Error::new(fault).hint_command(home.command("hermes-upkeep undo --list")))
}

/// The newest change in the `selected` homes, with its parts in other profiles unless `--profile` names one.
fn last_change(common: &Common, selected: &[Location]) -> Result<Vec<Part>> {
    let mut newest = Vec::new();
    for location in selected {
        newest.extend(undo_log::entries(&location.root)?.next().map(|entry| (location, entry)));
    }
    let run_of = |entry: &undo_log::Entry| entry.record.as_ref().ok().map(|record| record.run.clone());
    // An entry that cannot be read may be the newest.
    let order = |(_, entry): &(&Location, undo_log::Entry)| (entry.record.is_err(), run_of(entry));
    let Some((location, entry)) = newest.into_iter().max_by_key(order) else { return Ok(Vec::new()) };
    let run = run_of(&entry);
    let mut parts = vec![(location.clone(), entry.folder)];
    if common.profile.is_some() || run.is_none() {
        return Ok(parts);
    }
    for other in locate::all(Some(&location.root))?.into_iter().filter(|other| other.root != location.root) {
        // A profile that cannot be read is no reason to refuse an undo in this one.
        let part = undo_log::entries(&other.root).ok().and_then(|mut all| all.find(|entry| run_of(entry) == run));
        parts.extend(part.map(|entry| (other.clone(), entry.folder)));
    }
    parts.sort_by_key(|(location, _)| location.profile.clone());
    Ok(parts)
}

/// What would happen in all of `locations`.
fn preview(
    command: Command<'_>,
    locations: &[Location],
    propose: impl Fn(Context<'_>) -> Result<Proposal>,
) -> Result<Proposal> {
    let mut whole = Proposal { asks: true, ..Proposal::default() };
    for location in locations {
        let mut home = Home::new(location.clone());
        let settings = read_settings(&mut home, command.common)?;
        command.language.into_iter().for_each(console::set_language);
        let part = propose(Context { home: &home, settings: &settings, now: command.clock.now })?;
        whole.preview.push(heading(location));
        whole.preview.append(part.preview);
        whole.plan = part.plan;
    }
    Ok(whole)
}
