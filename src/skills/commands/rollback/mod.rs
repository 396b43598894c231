//! `rollback`: undoes one ledger row, in a way that can itself be rolled back.

mod reversal;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use self::reversal::{FileChange, Relocation, Reversal, link_or_folder};
use super::{layout, records};
use crate::base::error::{Error, IoContext, Result};
use crate::base::text::{operand, slashed};
use crate::change::{self, Expect, Lock, Plan, SKILLS_STAGING, Stage, Step};
use crate::hermes::index::{Index, View};
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::{FOLDER, Library};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::{Home, archive};
use crate::job::{Context, Proposal};
use crate::ledger::history;
use crate::messages::{Lines, Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog, Entry};

pub fn propose(cx: Context<'_>, wanted: &str, force: bool) -> Result<Proposal> {
    let (found, rollback) = history::find(cx.home, wanted)?;
    // To go back to a safety row is to undo the rollback that followed it.
    let row = rollback.as_ref().unwrap_or(&found);
    plan(cx, row, force).map_err(|error| error.nothing_changed())
}

fn plan(cx: Context<'_>, row: &Row, force: bool) -> Result<Proposal> {
    let (home, reversal) = (cx.home, Reversal::of(cx.home, row)?);
    let edited: Vec<_> = reversal.files.iter().filter(|file| file.edited).map(|file| slashed(&file.now_at)).collect();
    if !edited.is_empty() && !force {
        let error = Error::new(msg!(
            "commands-edited-since",
            "{$files} has been edited since (--force keeps the edit in the ledger)",
            files = Message::some_of(&edited, 3)
        ));
        return Err(error.hint_command(home.command(&format!("curator-ctl rollback --force {}", operand(&row.id)))));
    }

    let (id, skill, action) = (&row.id, &row.skill, &row.action);
    let mut plan = Plan::new(msg!("commands-rollback-title", "roll back {$id}", id));
    let (safety, mut rollback) = rows(cx, row, &reversal, &mut plan)?;
    let mut log = ArchiveLog::load(home)?;
    let index_before_archive =
        reversal.relocation.as_ref().and_then(|it| log.at(&it.from)).map(|entry| entry.index_bytes);
    let mut steps = Vec::new();
    if let Some(relocation) = &reversal.relocation {
        relocate(cx, row, relocation, &mut log, &mut plan)?;
        let (from, to) = (slashed(&relocation.from), slashed(&relocation.to));
        steps.push(msg!("commands-step-move", "move {$from} to {$to}", from, to));
    }
    plan.ledger(&safety);
    // What is written goes before what is removed, so that a crash between them loses nothing.
    let (written, removed): (Vec<_>, Vec<_>) = reversal.files.iter().partition(|file| file.wanted.is_some());
    steps.extend(written.into_iter().chain(removed).map(|file| change_file(home, file, &mut plan)));
    steps.extend(change_layout(home, &reversal, &mut rollback, &mut plan)?);
    let has_files = !steps.is_empty();
    if records::put_back(cx, &mut plan, row)? {
        records::note(cx, &mut rollback, &row.skill)?;
        steps.push(msg!("commands-step-record", "put back the usage record of {$skill}", skill));
    } else if has_files {
        follow_folders(cx, &reversal, &mut plan)?;
    } else {
        return Ok(Proposal::nothing_to_do(msg!(
            "commands-already-rolled-back",
            "Nothing to roll back: {$skill} is already as it was before row {$id}.",
            skill,
            id
        )));
    }
    for file in row.phantoms() {
        steps.push(msg!("commands-step-leave-out", "leave out {$path}, which never existed", path = &file.path));
    }
    plan.ledger(&rollback);
    plan.lock(Lock::Skill(row.skill.clone()));
    plan.action("rollback", &row.skill);
    log.save(&mut plan)?;

    let mut preview = Lines::from(msg!(
        "commands-would-roll-back",
        "Would roll back the {$action} of {$skill} (row {$id}):",
        action,
        skill,
        id
    ));
    let mut done = Lines::from(msg!(
        "commands-rolled-back",
        "Rolled back the {$action} of {$skill} (row {$id}):",
        action,
        skill,
        id
    ));
    for step in steps {
        preview.push_indented(step.clone());
        done.push_indented(step);
    }
    let mut proposal = Proposal { plan, preview, done, asks: true, index_before_archive, ..Proposal::default() };
    proposal.json.insert("id".into(), rollback.id.into());
    Ok(proposal)
}

/// The `pre-rollback` and `rollback` rows. They are written even with the ledger off, since the
/// first may come to hold the only copy of something.
fn rows(cx: Context<'_>, row: &Row, reversal: &Reversal<'_>, plan: &mut Plan) -> Result<(Row, Row)> {
    let home = cx.home;
    let (mut before, mut after) = (BTreeMap::<PathBuf, FileRef>::new(), BTreeMap::new());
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
            let mode = crate::base::sys::mode(&std::fs::metadata(&path).reading(&path)?);
            plan.stage(Stage::Blob { from: file.now_at.clone(), sha256: sha256.clone() });
            before.insert(file.now_at.clone(), FileRef::new(&path, sha256).with_mode(mode));
        }
        after.remove(&file.path);
        if let Some((wanted, _)) = &file.wanted {
            after.insert(file.path.clone(), FileRef::new(&home.path(&file.path), &wanted.sha256));
        }
    }
    let before: Vec<_> = before.into_values().collect();
    let new = |action, after| Row {
        before: before.clone(),
        after,
        evidence: json!({"rollback_target": row.id}),
        ..Row::new(Actor::User.name(), action, &row.skill, cx.now)
    };
    Ok((new("pre-rollback", before.clone()), new("rollback", after.into_values().collect())))
}

fn relocate(cx: Context<'_>, row: &Row, relocation: &Relocation, log: &mut ArchiveLog, plan: &mut Plan) -> Result<()> {
    let (home, Relocation { from, to, tree }) = (cx.home, relocation);
    let empty_folders = Tree::read(&home.path(to))?;
    if !empty_folders.nodes.is_empty() {
        plan.discard(to, SKILLS_STAGING, Some(&empty_folders));
    }
    plan.rename(from, to, Some(tree));
    log.remove(from);
    if from.starts_with(archive::FOLDER) {
        plan.step(Step::Sweep { path: from.clone(), below: FOLDER.into() });
    } else if to.starts_with(archive::FOLDER) {
        plan.step(Step::Touch { path: to.clone() });
        let index_bytes = Index::build(home.library(), home, &View::default()).bytes();
        let inner =
            home.library().local().filter(|skill| skill.dir.starts_with(home.path(from)) && skill.name != row.skill);
        let along = inner.map(|skill| skill.name.clone()).collect();
        log.insert(
            to,
            Entry { name: row.skill.clone(), from: from.clone(), at: cx.now, by: Actor::User, along, index_bytes },
        );
    }
    Ok(())
}

/// Plans one file's change, and describes it.
fn change_file(home: &Home, file: &FileChange<'_>, plan: &mut Plan) -> Message {
    let was = Expect::hash(file.now.clone());
    let step = match &file.wanted {
        Some((wanted, blob)) => {
            plan.write_blob(blob.clone(), file.path.clone(), wanted, was);
            match file.now {
                Some(_) => msg!("commands-step-rewrite", "rewrite {$path}", path = slashed(&file.path)),
                None => bring_back(&file.path),
            }
        }
        None => {
            plan.step(Step::Remove { path: file.path.clone(), was });
            plan.step(sweep(home, file.path.parent().unwrap_or(&file.path)));
            remove(&file.path)
        }
    };
    if file.edited { msg!("commands-step-edited", "{$step} (edited since)", step) } else { step }
}

fn bring_back(path: &Path) -> Message {
    msg!("commands-step-bring-back", "bring back {$path}", path = slashed(path))
}

fn remove(path: &Path) -> Message {
    msg!("commands-step-remove", "remove {$path}", path = slashed(path))
}

fn sweep(home: &Home, folder: &Path) -> Step {
    Step::Sweep { path: folder.to_owned(), below: ledger::root_of(home, folder).to_owned() }
}

/// Plans the changes to links and folders, notes them in `rollback`, and describes them.
fn change_layout(home: &Home, reversal: &Reversal<'_>, rollback: &mut Row, plan: &mut Plan) -> Result<Vec<Message>> {
    let mut deleted = reversal.surplus.clone();
    let mut with_files = BTreeSet::new();
    for file in &reversal.files {
        let root = ledger::root_of(home, &file.path);
        for path in file.path.ancestors().take_while(|above| *above != root && *above != Path::new(archive::FOLDER)) {
            with_files.insert(path);
            // What is removed may be a link, and the folders that it leaves empty go too.
            if file.wanted.is_none() && reversal.relocation.is_none() {
                deleted.extend(link_or_folder(&home.path(path)).map(|node| (path.to_owned(), node)));
            }
        }
    }
    let mut steps = Vec::new();
    // Innermost first: a folder may be read-only, and nothing is made through a new link.
    for (path, node) in reversal.surplus.iter().rev() {
        if node.is_folder() {
            plan.step(sweep(home, path));
        } else {
            plan.discard(path, SKILLS_STAGING, Some(&Tree::read(&home.path(path))?));
            plan.step(sweep(home, path.parent().unwrap_or(path)));
        }
        if !with_files.contains(path.as_path()) {
            steps.push(match node.is_folder() {
                true => msg!("commands-step-remove-folder", "remove {$path} if it is empty", path = slashed(path)),
                false => remove(path),
            });
        }
    }
    for (path, node) in reversal.missing.iter().rev() {
        match node {
            Node::Link { target } => plan.step(Step::Link { path: path.clone(), target: target.clone() }),
            Node::Folder { mode } => plan.step(Step::Folder { path: path.clone(), mode: *mode }),
            Node::File { .. } => continue,
        }
        if !with_files.contains(path.as_path()) {
            steps.push(bring_back(path));
        }
    }
    layout::note(home, rollback, layout::BEFORE, deleted);
    layout::note(home, rollback, layout::AFTER, reversal.missing.clone());
    Ok(steps)
}

/// Updates the records of the skills that the plan brings back or sends to the archive.
fn follow_folders(cx: Context<'_>, reversal: &Reversal<'_>, plan: &mut Plan) -> Result<()> {
    let home: &Home = cx.home;
    let Some(after) = change::predict(home, plan) else { return Ok(()) };
    let names = |library: &Library| library.local().map(|skill| skill.name.clone()).collect::<BTreeSet<_>>();
    let (before, after) = (names(home.library()), names(&after));
    after.difference(&before).try_for_each(|name| records::mark_live(cx, plan, name))?;
    let written = reversal.files.iter().filter(|file| file.wanted.is_some()).map(|file| &file.path);
    if reversal.relocation.iter().map(|it| &it.to).chain(written).any(|path| path.starts_with(archive::FOLDER)) {
        before.difference(&after).try_for_each(|name| records::mark_archived(cx, plan, name, Some(cx.now)))?;
    }
    Ok(())
}
