//! `purge`: the only command that deletes a skill.

use std::collections::HashSet;

use super::names::archives_named;
use super::{layout, records};
use crate::base::error::{IoContext, Result};
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::change::{Plan, SKILLS_STAGING, Step, undo_log};
use crate::hermes::Home;
use crate::hermes::archive::{self, Archived};
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::messages::{Message, count, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};

/// A move keeps a folder's mtime, so that says when the skill was written, not when it was archived.
fn archived_at(home: &Home, log: &ArchiveLog, archived: &Archived) -> Result<Time> {
    let dir = home.path(&archived.dir);
    let moved = || std::fs::metadata(&dir).and_then(|folder| crate::base::sys::last_moved(&folder)).reading(&dir);
    log.when(home, archived).0.map_or_else(|| moved().map(Time::from), Ok)
}

pub fn propose(cx: Context<'_>, name: Option<&str>, days: Option<u64>) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    home.config()?;
    let usage = home.usage()?;
    let mut log = ArchiveLog::load(home)?;
    let (candidates, days) = match (name, days, settings.curator.archive_ttl_days) {
        (Some(name), days, _) => (archives_named(home, &log, name)?, days.unwrap_or(0)),
        (None, None, 0) => {
            return Ok(Proposal::nothing_to_do(msg!(
                "commands-purge-never",
                "Nothing to purge: curator.archive_ttl_days is 0, which keeps archives for ever. Give a name, or --days."
            )));
        }
        (None, days, ttl) => {
            (home.archives()?.iter().filter(|archived| !archived.empty).collect(), days.unwrap_or(ttl))
        }
    };
    let mut due = Vec::new();
    for archived in candidates {
        let at = archived_at(home, &log, archived)?;
        if days == 0 || at + time::days(days) <= now {
            due.push((archived, at));
        }
    }
    if due.is_empty() {
        let why = msg!("commands-purge-none", "Nothing to purge: no archive is {$days} old.", days = count::days(days));
        return Ok(Proposal::nothing_to_do(why));
    }

    let mut plan = Plan::new(msg!("commands-purge-title", "purge archives"));
    let mut proposal = Proposal { asks: true, ..Proposal::default() };
    let mut rows = Vec::new();
    let going: HashSet<_> = due.iter().map(|(archived, _)| &archived.dir).collect();
    let staying = home.archives()?.iter().filter(|other| !other.empty && !going.contains(&other.dir));
    // The names whose records stay, or have been removed already.
    let mut settled: HashSet<_> = staying.map(|it| &it.name).chain(home.library().iter().map(|it| &it.name)).collect();
    for (archived, at) in &due {
        let dir = &archived.dir;
        let name = &archived.name;
        let tree = Tree::read(&home.path(&archived.dir))?;
        let mut row = Row {
            before: FileRef::with_modes(&tree, &home.path(dir)),
            ..Row::new(Actor::User.name(), "purge", name, now)
        };
        layout::note_deleted(home, &mut row, dir, &tree);
        plan.discard(dir, SKILLS_STAGING, Some(&tree));
        plan.step(Step::Sweep { path: dir.clone(), below: archive::FOLDER.into() });
        plan.action("purge", name);
        log.remove(dir);
        // The suppression stays, or an update would bring a bundled skill back.
        if settled.insert(name) {
            records::note(cx, &mut row, name)?;
            plan.remove_record(usage, name);
        }
        if settings.curator.ledger {
            plan.keep_blobs(dir, &tree);
        }
        describe(home, &mut proposal, archived, *at, &tree);
        rows.push(row);
    }
    if settings.curator.ledger {
        rows.iter().for_each(|row| plan.ledger(row));
    } else {
        proposal
            .preview
            .push(msg!("commands-ledger-off", "The ledger is off, so only `hermes-upkeep undo` can reverse this."));
    }
    log.save(&mut plan)?;
    Ok(Proposal { plan, ..proposal })
}

fn describe(home: &Home, proposal: &mut Proposal, archived: &Archived, at: Time, tree: &Tree) {
    let dir = &slashed(&archived.dir);
    let day = &time::day(at);
    let files = &count::files(tree.files().count());
    let mut would = msg!("commands-would-delete", "Would delete {$dir} (archived {$day}, {$files})", dir, day, files);
    let mut did = msg!("commands-deleted", "Deleted {$dir} (archived {$day}, {$files})", dir, day, files);
    let lost = undo_log::too_large_to_keep(&home.path(&archived.dir), tree);
    if !lost.is_empty() {
        let lost = Message::some_of(&Vec::from_iter(lost.into_iter().map(slashed)), 5);
        let warning = msg!("commands-lost-for-good", "no undo brings back the installed packages in {$lost}", lost);
        would = would.then(warning.clone());
        did = did.then(warning);
    }
    let unrecorded = tree.nodes.iter().filter(|(path, node)| !layout::is_recordable(path, node)).map(|(path, _)| path);
    let unrecorded: Vec<_> = tree.left_out.iter().chain(unrecorded).map(|path| slashed(path)).collect();
    if !unrecorded.is_empty() {
        let paths = Message::some_of(&unrecorded, 5);
        would = would.then(msg!("commands-not-in-ledger", "no rollback brings back its {$paths}", paths));
    }
    proposal.preview.push(would);
    proposal.done.push(did);
}
