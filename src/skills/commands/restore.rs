//! `restore`: the folder itself is moved back, so modes, links and empty folders come with it.

use std::collections::HashMap;

use super::names::archives_named;
use super::original_location::OriginalLocations;
use super::records;
use crate::base::error::{Error, Result};
use crate::base::text::{operand, slashed};
use crate::change::{Plan, Step, restore};
use crate::hermes::Home;
use crate::hermes::archive::Archived;
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::library::{FOLDER, Library, Skill};
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};

pub fn by_name(cx: Context<'_>, names: &[String]) -> Result<Proposal> {
    let log = ArchiveLog::load(cx.home)?;
    let chosen = newest_archives(cx.home, &log, names)?;
    restore(cx, log, &chosen)
}

/// Adds the restores to a change that does other things too. That change saves `log`.
pub fn add_to(cx: Context<'_>, names: &[String], log: &mut ArchiveLog, proposal: &mut Proposal) -> Result<()> {
    let chosen = newest_archives(cx.home, log, names)?;
    plan_restores(cx, log, &chosen, proposal)
}

fn newest_archives<'a>(home: &'a Home, log: &ArchiveLog, names: &[String]) -> Result<Vec<&'a Archived>> {
    let mut chosen: Vec<&Archived> = Vec::new();
    for name in names {
        // A skill that went inside another's folder comes back with it.
        let container = home.archives()?.iter().find(|it| log.get(it).is_some_and(|entry| entry.along.contains(name)));
        let found = archives_named(home, log, name).or_else(|error| container.map(|it| vec![it]).ok_or(error))?;
        if let Some(newest) = found.first()
            && chosen.iter().all(|other| other.dir != newest.dir)
        {
            chosen.push(newest);
        }
    }
    Ok(chosen)
}

pub(super) fn restore(cx: Context<'_>, mut log: ArchiveLog, chosen: &[&Archived]) -> Result<Proposal> {
    let names = Vec::from_iter(chosen.iter().map(|archived| &archived.name));
    let plan = Plan::new(msg!("commands-restore-title", "restore {$names}", names = Message::some_of(&names, 3)));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    plan_restores(cx, &mut log, chosen, &mut proposal)?;
    log.save(&mut proposal.plan)?;
    Ok(proposal)
}

fn plan_restores(cx: Context<'_>, log: &mut ArchiveLog, chosen: &[&Archived], proposal: &mut Proposal) -> Result<()> {
    let Context { home, settings, now } = cx;
    let names: Vec<_> = chosen.iter().map(|archived| archived.name.as_str()).collect();
    let plan = &mut proposal.plan;
    let mut rows = Vec::new();
    proposal.index_before_archive =
        chosen.iter().filter_map(|archived| log.get(archived)).map(|entry| entry.index_bytes).max();
    let mut by_name = HashMap::new();
    let mut by_container = HashMap::new();
    let mut times_chosen = HashMap::new();
    for skill in home.library().local() {
        by_name.entry(&skill.name).or_insert(skill);
        for above in home.relative(&skill.dir).ancestors().skip(1) {
            by_container.entry(above).or_insert(skill);
        }
    }
    names.iter().for_each(|name| *times_chosen.entry(*name).or_insert(0) += 1);
    let locations = OriginalLocations::new(home);
    // Outermost first, since one may belong inside another.
    let mut chosen: Vec<_> = chosen.iter().map(|archived| (locations.of(log, archived), archived)).collect();
    chosen.sort_by(|a, b| a.0.cmp(&b.0));
    for (to, archived) in chosen {
        let name = &archived.name;
        let refusal = |reason: Message| {
            Error::new(msg!("commands-not-restored", "{$name} was not restored: {$reason}", name, reason))
        };
        let archive_command = |skill: &Skill| {
            home.command(&format!("curator-ctl archive {}", operand(&format!("{FOLDER}/{}", skill.key))))
        };
        if let Some(live) = by_name.get(name) {
            let dir = slashed(&archived.dir);
            let reason =
                msg!("commands-name-is-live", "a live skill has that name; archive it, then restore {$dir}", dir);
            return Err(refusal(reason).hint_command(archive_command(live)));
        }
        if times_chosen.get(name.as_str()) > Some(&1) {
            let reason =
                msg!("commands-two-archives", "two of these archives have that name, and Hermes could load neither");
            return Err(refusal(reason).hint(msg!("commands-restore-one", "restore one of them")));
        }
        if let Some(inner) = by_container.get(to.as_path()) {
            let reason = msg!(
                "commands-skill-in-place",
                "the skill {$inner} is inside its folder; archive that, then restore both at once",
                inner = &inner.name
            );
            return Err(refusal(reason).hint_command(archive_command(inner)));
        }
        let tree = Tree::read(&home.path(&archived.dir))?;
        let place = &slashed(&to);
        restore::move_back(home, plan, &archived.dir, &to, Some(&tree)).map_err(Error::nothing_changed)?;
        plan.step(Step::Sweep { path: archived.dir.clone(), below: FOLDER.into() });
        plan.action("restore", &archived.name);
        let arriving =
            Library::scan_as_moved(&home.path(FOLDER), &home.path(&archived.dir), &home.path(&to), home.version());
        arriving.iter().try_for_each(|skill| records::mark_live(cx, plan, &skill.name))?;
        if settings.curator.ledger {
            plan.keep_blobs(&archived.dir, &tree);
            let before = FileRef::all(&tree, &home.path(&archived.dir));
            let after = FileRef::all(&tree, &home.path(&to));
            rows.push(Row { before, after, ..Row::new(Actor::User.name(), "restore", &archived.name, now) });
        }
        log.remove(&archived.dir);
        proposal.preview.push(msg!("commands-would-restore", "Would restore {$name} to {$place}", name, place));
        proposal.done.push(msg!("commands-restored", "Restored {$name} to {$place}", name, place));
    }
    rows.iter().for_each(|row| plan.ledger(row));
    Ok(())
}
