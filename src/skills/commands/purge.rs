//! `purge`: the only command that deletes a skill.

use std::collections::HashSet;

use super::restore::archives_named;
use super::{layout, lines, nothing_to_do, proposal, records};
use crate::base::error::{IoContext, Result};
use crate::base::text::{count, slashed, some_of};
use crate::base::time::{self, Time};
use crate::change::{Plan, SKILLS_STAGING, Step};
use crate::hermes::Home;
use crate::hermes::archive::{self, Archived};
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};

/// A move keeps a folder's mtime, so that says when the skill was written, not when it was archived.
fn archived_at(home: &Home, register: &ArchiveLog, archived: &Archived) -> Result<Time> {
    let dir = home.path(&archived.dir);
    let moved = || std::fs::metadata(&dir).and_then(|folder| crate::base::sys::last_moved(&folder)).reading(&dir);
    register.when(home, archived).0.map_or_else(|| moved().map(Time::from), Ok)
}

pub fn propose(cx: Context<'_>, name: Option<&str>, days: Option<u64>) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    home.config()?;
    let (usage, mut register) = (home.usage()?, ArchiveLog::load(home)?);
    let (candidates, days) = match (name, days, settings.curator.archive_ttl_days) {
        (Some(name), days, _) => (archives_named(home, &register, name)?, days.unwrap_or(0)),
        (None, None, 0) => {
            return nothing_to_do(
                "Nothing to purge: curator.archive_ttl_days is 0, which keeps archives for ever. Give a name, or --days.",
            );
        }
        (None, days, ttl) => {
            (home.archives()?.iter().filter(|archived| !archived.empty).collect(), days.unwrap_or(ttl))
        }
    };
    let mut doomed = Vec::new();
    for archived in candidates {
        let at = archived_at(home, &register, archived)?;
        doomed.extend((days == 0 || at + time::days(days) <= now).then_some((archived, at)));
    }
    if doomed.is_empty() {
        return nothing_to_do(format!("Nothing to purge: no archive is {} old.", count(days, "day")));
    }

    let (mut plan, mut what, mut rows) = (Plan::new("purge archives"), Vec::new(), Vec::new());
    let going: HashSet<_> = doomed.iter().map(|(archived, _)| &archived.dir).collect();
    let staying = home.archives()?.iter().filter(|other| !other.empty && !going.contains(&other.dir));
    // The names whose records stay, or have been removed already.
    let mut settled: HashSet<_> = staying.map(|it| &it.name).chain(home.library().iter().map(|it| &it.name)).collect();
    for (archived, at) in &doomed {
        let (dir, name, tree) = (&archived.dir, &archived.name, Tree::read(&home.path(&archived.dir))?);
        let mut row = Row {
            before: FileRef::with_modes(&tree, &home.path(dir)),
            ..Row::new(Actor::User.name(), "purge", name, now)
        };
        layout::note_deleted(home, &mut row, dir, &tree);
        plan.discard(dir, SKILLS_STAGING, Some(&tree));
        plan.step(Step::Sweep { path: dir.clone(), below: archive::FOLDER.into() });
        plan.action("purge", name);
        register.remove(dir);
        // The suppression stays, or an update would bring a bundled skill back.
        if settled.insert(name) {
            records::note(cx, &mut row, name)?;
            plan.remove_record(usage, name);
        }
        if settings.curator.ledger {
            plan.keep_blobs(dir, &tree);
        }
        let unrecorded = tree.nodes.iter().filter(|(path, node)| !layout::is_recordable(path, node));
        let lost: Vec<_> =
            tree.left_out.iter().chain(unrecorded.map(|(path, _)| path)).map(|path| slashed(path)).collect();
        let lost = (!lost.is_empty()).then(|| format!("; no rollback brings back its {}", some_of(&lost, 5)));
        what.push(format!(
            "{} (archived {}, {}){}",
            slashed(dir),
            time::day(*at),
            count(tree.files().count(), "file"),
            lost.unwrap_or_default()
        ));
        rows.push(row);
    }
    rows.iter().filter(|_| settings.curator.ledger).for_each(|row| plan.ledger(row));
    register.save(&mut plan)?;
    let mut proposal = Proposal { asks: true, ..proposal(plan, ("Would delete", "Deleted"), &what) };
    match (settings.curator.ledger, &rows[..]) {
        (false, _) => proposal.preview += "The ledger is off, so this cannot be undone.\n",
        (true, [row]) => {
            proposal.done += &lines([format!("To undo: {}", home.command(&format!("curator-ctl rollback {}", row.id)))])
        }
        (true, _) => {}
    }
    Ok(proposal)
}
