//! `hermes-upkeep ignore` and `snooze`: silence items until they get worse, or for a time.

use serde::Serialize;

use super::Items;
use super::survey::{Scope, parse_numbers};
use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::change::Plan;
use crate::job::silence::{self, Ignored, IgnoredItem};
use crate::job::{Answer, Context, Exit, Proposal};
use crate::messages::{Lines, Message, msg};
use crate::report::items::{self, Item};
use crate::run::by_hand::Command;
use crate::store;

/// How many items the answer names.
const MOST_NAMED: usize = 8;

/// `words` is `None` for all that is open, and `days` for no end.
pub fn add(command: Command<'_>, words: Option<&[String]>, days: Option<u64>) -> Result<Exit> {
    let survey = Scope::of(command, words.is_some())?.survey()?;
    let keeper = survey.scope.home();
    let is_failure = |item: &Item<'_>| item.findings().all(|finding| finding.is_failure());
    let items = match words.map(|words| survey.chosen(words)) {
        Some(Ok(items)) => items,
        Some(Err(exit)) => return Ok(exit),
        None => survey.all_items()?.into_iter().filter(|item| !is_failure(item)).collect(),
    };
    if let Some(item) = items.iter().find(|item| is_failure(item)) {
        let fault = msg!(
            "ignore-failure",
            "nothing was done, since a job that fails cannot be ignored: {$item}",
            item = item.heading()
        );
        let hint = msg!("ignore-failure-hint", "mend it, or leave the job out with the `skip` setting");
        return Ok(command.print(keeper, Err(Error::new(fault).hint(hint))));
    }
    if items.is_empty() {
        let nothing = msg!("ignore-nothing", "Nothing is open.");
        return Ok(command.print(keeper, Ok(Answer::nothing_to_do(nothing))));
    }
    let until = days.map(|days| command.clock.now + time::days(days));
    Ok(survey.each_home_of(&items, |home, settings, _, items| {
        command.change(home, settings, |cx| silence(cx, items, until))
    }))
}

fn silence(cx: Context<'_>, items: &[Item<'_>], until: Option<Time>) -> Result<Proposal> {
    let mut ignored = Ignored::load(&cx.home.root)?;
    let numbers: Vec<_> = items.iter().map(|item| item.number.to_string()).collect();
    let (count, named) = (items.len(), Message::some_of(&numbers, MOST_NAMED));
    let (action, title, heading) = match until.map(time::day) {
        None => (
            "ignore",
            msg!("ignore-title", "ignore {$named}", named),
            msg!("ignore-heading", "Ignored unless worse ({$count}):", count),
        ),
        Some(day) => (
            "snooze",
            msg!("snooze-title", "snooze {$named}", named),
            msg!("snooze-heading", "Snoozed until {$day} unless worse ({$count}):", day, count),
        ),
    };
    let mut plan = Plan::new(title);
    for item in items {
        let findings: Vec<_> = item.findings().map(|it| &it.finding).collect();
        ignored.add(item.number, item.title(3), until, &findings);
        plan.action(action, item.number.to_string());
    }
    plan.store_undoable(silence::FILE, store::encode(&ignored)?);
    let preview = listing(heading, items.iter().map(|item| item.heading()).collect());
    Ok(Proposal { plan, done: preview.clone(), preview, ..Proposal::default() })
}

fn listing(heading: Message, items: Vec<Message>) -> Lines {
    let (mut lines, more) = (Lines::from(heading), items.len().saturating_sub(MOST_NAMED));
    items.into_iter().take(MOST_NAMED).for_each(|item| lines.push_indented(item));
    if more > 0 {
        lines.push_indented(msg!("ignore-more", "and {$more} more", more));
    }
    lines
}

#[derive(Serialize)]
struct IgnoredJson {
    number: u32,
    title: String,
    until: Option<String>,
}

pub fn list(command: Command<'_>) -> Result<Exit> {
    let Scope { command, homes, .. } = Scope::of(command, false)?;
    Ok(command.each_home(homes, |home, _| {
        let (mut text, mut documents) = (Lines::default(), Vec::new());
        for IgnoredItem { number, title, until, .. } in
            Ignored::load(&home.root)?.items.into_iter().filter(|it| it.is_in_force(command.clock.now))
        {
            let english = title.render_in(command.common.json_language());
            documents.push(IgnoredJson { number, title: english, until: until.map(time::iso) });
            let item = items::numbered(number, title);
            text.push(match until.map(time::day) {
                Some(day) => msg!("ignore-until", "{$item} (until {$day})", item, day),
                None => item,
            });
        }
        text.push(match text.is_empty() {
            true => nothing_is_ignored(),
            false => msg!(
                "ignore-how-to-remove",
                "To hear of one again: {$command}",
                command = home.command("hermes-upkeep ignore --remove NUMBER")
            ),
        });
        Ok(Answer::new(text, Items { items: documents }))
    }))
}

/// `words` is `None` for all.
pub fn remove(command: Command<'_>, words: Option<&[String]>) -> Result<Exit> {
    let Scope { command, mut homes, keeper, .. } = Scope::of(command, words.is_some())?;
    let wanted = words.map(parse_numbers).transpose()?;
    let is_wanted = |item: &IgnoredItem| wanted.as_ref().is_none_or(|wanted| wanted.contains(&item.number));
    let mut found = Vec::new();
    for home in std::mem::take(&mut homes) {
        let items: Vec<_> = Ignored::load(&home.root)?.items.into_iter().filter(is_wanted).collect();
        found.extend(items.iter().map(|item| item.number));
        homes.extend((!items.is_empty()).then_some(home));
    }
    if let Some(number) = wanted.iter().flatten().find(|number| !found.contains(number)) {
        let error = Error::new(msg!("ignore-not-ignored", "{$number} is not ignored", number = number.to_string()));
        return Ok(command.print(&keeper, Err(error.hint_command(keeper.command("hermes-upkeep ignore --list")))));
    }
    if homes.is_empty() {
        let nothing = nothing_is_ignored();
        return Ok(command.print(&keeper, Ok(Answer::nothing_to_do(nothing))));
    }
    let propose = |cx: Context<'_>| {
        let mut ignored = Ignored::load(&cx.home.root)?;
        let removed: Vec<_> = ignored.items.extract_if(.., |item| is_wanted(item)).collect();
        let numbers: Vec<_> = removed.iter().map(|item| item.number.to_string()).collect();
        let mut plan =
            Plan::new(msg!("unignore-title", "stop ignoring {$named}", named = Message::some_of(&numbers, MOST_NAMED)));
        numbers.iter().for_each(|number| plan.action("unignore", number));
        plan.store_undoable(silence::FILE, store::encode(&ignored)?);
        let heading = msg!("unignore-heading", "No longer ignored ({$count}):", count = removed.len());
        let preview =
            listing(heading, removed.into_iter().map(|item| items::numbered(item.number, item.title)).collect());
        Ok(Proposal { plan, done: preview.clone(), preview, ..Proposal::default() })
    };
    Ok(command.each_home(homes, |home, settings| command.change(home, settings, propose)))
}

fn nothing_is_ignored() -> Message {
    msg!("ignore-none", "Nothing is ignored.")
}
