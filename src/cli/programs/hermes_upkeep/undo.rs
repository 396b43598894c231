use crate::base::error::{Error, Result};
use crate::change::{self, Writer};
use crate::deliver::console;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::job::{Context, Exit, Proposal, ROUND};
use crate::messages::{Message, msg};
use crate::run::answers::Scope;
use crate::run::by_hand::{self, Command};
use crate::run::flags::Common;
use crate::run::read_settings;
use crate::undo::{self, choice};

/// Reverse a change by its number, or else the last one; again for the one before
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hermes-upkeep undo 14\n  hermes-upkeep undo\n  hermes-upkeep undo --list")]
pub struct Args {
    /// The number that the change printed [default: the last change]
    #[arg(conflicts_with = "list")]
    number: Option<u64>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// List the changes that can be undone, newest first
    #[arg(long)]
    list: bool,
    /// Keep the change, and let the next undo go to the one before it
    #[arg(long, conflicts_with = "list")]
    skip: bool,
}

impl Args {
    pub fn numbered(number: u64) -> Self {
        Self { number: Some(number), yes: true, list: false, skip: false }
    }

    pub fn listing() -> Self {
        Self { number: None, yes: true, list: true, skip: false }
    }

    pub fn run(self, common: &Common) -> Exit {
        Command::run(ROUND, common, self.yes, |command| self.undo(command))
    }

    fn undo(&self, command: Command<'_>) -> Result<Exit> {
        // After a briefing of all profiles, a bare `undo` answers that briefing.
        let scope = Scope::of(command, false)?;
        let command = scope.command;
        let selected = &scope.homes;
        if self.list {
            let now = command.clock.now;
            return Ok(command.each_home(scope.homes, |home, settings| undo::list(Context { home, settings, now })));
        }
        for location in selected {
            // Settling alters which change is the last, and perhaps does what the user was asking for.
            if settle_interrupted(command, location)? && self.number.is_none() {
                let fault = msg!(
                    "undo-interrupted",
                    "an interrupted change had to be settled first, so nothing more was undone"
                );
                return Err(Error::new(fault).hint_command(location.command("hermes-upkeep undo --list")));
            }
        }
        let chosen = match self.number {
            Some(number) => Some(choice::numbered(selected, scope.home(), number)?),
            None => choice::last(selected)?,
        };
        let parts = match chosen {
            Some(part) if command.common.profile.is_none() => part.with_others()?,
            part => Vec::from_iter(part),
        };
        let propose = |cx: Context<'_>| self.propose(cx, &parts);
        let mut locations: Vec<_> = parts.iter().map(|part| part.home.clone()).collect();
        if parts.is_empty() {
            locations.extend(selected.first().cloned());
        }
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
            if selected.len() > 1 && parts.len() == 1 {
                answer.text.0.insert(0, crate::messages::Line::Plain(heading(home)));
            }
            Ok(answer)
        }))
    }

    fn propose(&self, cx: Context<'_>, parts: &[choice::Part]) -> Result<Proposal> {
        let proposal = match parts.iter().find(|part| part.home.root == cx.home.root) {
            Some(part) if self.skip => undo::skip(cx, part.number)?,
            Some(part) => undo::propose(cx, part.number)?,
            None => undo::nothing_to_undo(),
        };
        // A number leaves no doubt about which change is meant, and the undo can be undone.
        Ok(Proposal { may_run_unasked: self.number.is_some() && !self.skip, ..proposal })
    }
}

fn heading(location: &Location) -> Message {
    Message::text(format!("== {}", location.profile_name()))
}

/// Finishes or undoes a change that was interrupted, and tells whether there was one.
fn settle_interrupted(command: Command<'_>, location: &Location) -> Result<bool> {
    if !change::is_interrupted(&location.root) || command.common.dry_run {
        return Ok(false);
    }
    // A command that is still running has a journal too, and holds this lock until it has closed it.
    let writer = Writer::open(&location.root, command.clock.lock_timeout)?;
    if !change::is_interrupted(&location.root) {
        return Ok(false);
    }
    drop(writer);
    let mut home = Home::new(location.clone());
    let settings = read_settings(&mut home, command.common)?;
    command.change(&mut home, &settings, |_| Ok(Proposal::default()))?;
    Ok(true)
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
        whole.may_run_unasked = part.may_run_unasked;
        if !part.plan.is_empty() {
            whole.plan = part.plan;
        }
    }
    Ok(whole)
}
