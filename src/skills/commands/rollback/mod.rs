//! `rollback`: undoes one ledger row, in a way that can itself be rolled back.

mod reversal;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::reversal::{Relocation, Reversal};
use super::{layout, records};
use crate::base::error::{Error, IoContext, Result};
use crate::base::sys;
use crate::base::text::{operand, slashed};
use crate::change::restore::{self, Old, Past};
use crate::change::{Expect, Lock, Plan, Stage, Step};
use crate::hermes::index::{Index, View};
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::FOLDER;
use crate::hermes::tree::Node;
use crate::hermes::{Home, archive};
use crate::job::{Context, Proposal};
use crate::ledger::history;
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog, Entry};

pub fn propose(cx: Context<'_>, wanted: &str, force: bool) -> Result<Proposal> {
    let (found, rollback) = history::find(cx.home, wanted)?;
    // To go back to a safety row is to undo the rollback that followed it.
    let row = rollback.as_ref().unwrap_or(&found);
    plan(cx, row, force).map_err(|error| error.nothing_changed())
}

fn plan(cx: Context<'_>, row: &Row, force: bool) -> Result<Proposal> {
    let home = cx.home;
    let Row { id, skill, action, .. } = row;
    let reversal = Reversal::of(home, row)?;
    let edited: Vec<_> = reversal.files.iter().filter(|file| file.edited).map(|file| slashed(&file.now_at)).collect();
    let edited_since = msg!(
        "commands-edited-since",
        "{$files} has been edited since (--force keeps the edit in the ledger)",
        files = Message::some_of(&edited, 3)
    );
    if !edited.is_empty() && !force {
        let command = home.command(&format!("curator-ctl rollback --force {}", operand(id)));
        return Err(Error::new(edited_since).hint_command(command));
    }

    let mut plan = Plan::new(msg!("commands-rollback-title", "roll back {$id}", id));
    let [safety, mut rollback] = rows(cx, row, &reversal, &mut plan)?;
    let mut log = ArchiveLog::load(home)?;
    let mut steps = Vec::new();
    let mut index_before_archive = None;
    if let Some(relocation) = &reversal.relocation {
        index_before_archive = log.at(&relocation.from).map(|entry| entry.index_bytes);
        steps.push(relocate(cx, row, relocation, &mut log, &mut plan)?);
    }
    plan.ledger(&safety);
    let past = past(home, &reversal, &mut rollback);
    let is_archiving = reversal.relocation.iter().any(|it| it.to.starts_with(archive::FOLDER))
        || reversal.files.iter().any(|file| file.wanted.is_some() && file.path.starts_with(archive::FOLDER));
    steps.extend(restore::restore(home, &mut plan, past)?.iter().map(restore::Restored::describe));
    if records::put_back(cx, &mut plan, row)? {
        records::note(cx, &mut rollback, skill)?;
        steps.push(msg!("commands-step-record", "put back the usage record of {$skill}", skill));
    } else if steps.is_empty() {
        return Ok(Proposal::nothing_to_do(msg!(
            "commands-already-rolled-back",
            "Nothing to roll back: {$skill} is already as it was before row {$id}.",
            skill,
            id
        )));
    } else {
        for name in records::follow_folders(cx, &mut plan)?.gone {
            if is_archiving {
                records::mark_archived(cx, &mut plan, &name, Some(cx.now))?;
            }
        }
    }
    if !edited.is_empty() {
        steps.push(edited_since);
    }
    for file in row.phantoms() {
        steps.push(msg!("commands-step-leave-out", "leave out {$path}, which never existed", path = &file.path));
    }
    plan.ledger(&rollback);
    plan.lock(Lock::Skill(skill.clone()));
    plan.action("rollback", skill);
    log.save(&mut plan)?;

    let mut proposal = Proposal { plan, asks: true, index_before_archive, ..Proposal::default() };
    proposal.say(
        msg!("commands-would-roll-back", "Would roll back the {$action} of {$skill} (row {$id}):", action, skill, id),
        msg!("commands-rolled-back", "Rolled back the {$action} of {$skill} (row {$id}):", action, skill, id),
    );
    proposal.add_details(steps);
    proposal.add_json("id", rollback.id);
    Ok(proposal)
}

/// The `pre-rollback` and `rollback` rows. They are written even with the ledger off, since the
/// first may come to hold the only copy of something.
fn rows(cx: Context<'_>, row: &Row, reversal: &Reversal, plan: &mut Plan) -> Result<[Row; 2]> {
    let home = cx.home;
    let mut before = BTreeMap::<PathBuf, FileRef>::new();
    let mut after = BTreeMap::new();
    if let Some(Relocation { from, to, tree }) = &reversal.relocation {
        plan.keep_blobs(from, tree);
        for (path, sha256) in ledger::recorded(tree) {
            before.insert(from.join(path), FileRef::new(&home.path(from).join(path), sha256));
            after.insert(to.join(path), FileRef::new(&home.path(to).join(path), sha256));
        }
    }
    for file in &reversal.files {
        if let Some(sha256) = &file.now {
            let path = home.path(&file.now_at);
            let mode = sys::mode(&path.metadata().reading(&path)?);
            plan.stage(Stage::Blob { from: file.now_at.clone(), sha256: sha256.clone() });
            plan.guard_file(&file.now_at, Expect::Hash(sha256.clone()));
            before.insert(file.now_at.clone(), FileRef::new(&path, sha256).with_mode(mode));
        }
        after.remove(&file.path);
        if let Some((wanted, _)) = &file.wanted {
            after.insert(file.path.clone(), FileRef::new(&home.path(&file.path), &wanted.sha256));
        }
    }
    Ok(row.reversal(before.into_values().collect(), after.into_values().collect(), cx.now))
}

fn relocate(
    cx: Context<'_>,
    row: &Row,
    relocation: &Relocation,
    log: &mut ArchiveLog,
    plan: &mut Plan,
) -> Result<Message> {
    let home = cx.home;
    let Relocation { from, to, tree } = relocation;
    let step = restore::move_back(home, plan, from, to, Some(tree))?;
    log.remove(from);
    if from.starts_with(archive::FOLDER) {
        plan.step(Step::Sweep { path: from.clone(), below: FOLDER.into() });
    } else if to.starts_with(archive::FOLDER) {
        let index_bytes = Index::build(home.library(), home, &View::default()).bytes();
        let inner =
            home.library().local().filter(|skill| skill.dir.starts_with(home.path(from)) && skill.name != row.skill);
        let along = inner.map(|skill| skill.name.clone()).collect();
        log.insert(
            to,
            Entry { name: row.skill.clone(), from: from.clone(), at: cx.now, by: Actor::User, along, index_bytes },
        );
    }
    Ok(step)
}

/// What the paths held before the row. The links and folders among them are noted in `rollback`.
fn past(home: &Home, reversal: &Reversal, rollback: &mut Row) -> Past {
    let mut past = Past::new();
    let removed = reversal.files.iter().filter(|file| file.wanted.is_none()).map(|file| &file.path);
    for path in removed.chain(&reversal.surplus) {
        restore::absent_with_folders(home, path, ledger::root_of(home, path), &mut past);
    }
    let in_skills = past.keys().filter(|path| *path != Path::new(archive::FOLDER));
    let deleted = in_skills.filter_map(|path| Some((path.clone(), layout::link_or_folder(&home.path(path))?)));
    layout::note(home, rollback, layout::BEFORE, deleted);
    layout::note(home, rollback, layout::AFTER, reversal.missing.clone());
    for (path, node) in &reversal.missing {
        match node.clone() {
            Node::Link { target } => past.insert(path.clone(), Old::Link { target }),
            Node::Folder { mode } => past.insert(path.clone(), Old::Folder { mode }),
            Node::File { .. } => None,
        };
    }
    for file in &reversal.files {
        if let Some((wanted, content)) = &file.wanted {
            let mode = file.now.is_none().then(|| wanted.mode());
            past.insert(file.path.clone(), Old::File { content: content.clone(), mode });
        }
    }
    past
}
