//! `rollback`: undoes one ledger row, in a way that can itself be rolled back.

mod reversal;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use self::reversal::{FileChange, Relocation, Reversal, link_or_folder};
use super::{layout, lines, nothing_to_do, records};
use crate::base::error::{Error, IoContext, Result};
use crate::base::text::{self, operand, slashed};
use crate::change::{self, Expect, Lock, Plan, SKILLS_STAGING, Stage, Step};
use crate::hermes::index::{Index, View};
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::{FOLDER, Library};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::{Home, archive};
use crate::job::{Context, Proposal};
use crate::ledger::history;
use crate::skills::curator::archive_log::{Actor, ArchiveLog, Entry};

pub fn propose(cx: Context<'_>, wanted: &str, force: bool) -> Result<Proposal> {
    let (found, sequel) = history::find(cx.home, wanted)?;
    // To go back to a safety row is to undo the rollback that followed it.
    let row = sequel.as_ref().unwrap_or(&found);
    plan(cx, row, force).map_err(|error| error.nothing_changed())
}

fn plan(cx: Context<'_>, row: &Row, force: bool) -> Result<Proposal> {
    let (home, reversal) = (cx.home, Reversal::of(cx.home, row)?);
    let edited: Vec<_> = reversal.files.iter().filter(|file| file.edited).map(|file| slashed(&file.now_at)).collect();
    if !edited.is_empty() && !force {
        let error = Error::new(format!(
            "{} has been edited since (--force keeps the edit in the ledger)",
            text::some_of(&edited, 3)
        ));
        return Err(error.hint_command(home.command(&format!("curator-ctl rollback --force {}", operand(&row.id)))));
    }

    let mut plan = Plan::new(format!("roll back {}", row.id));
    let (safety, mut rollback) = rows(cx, row, &reversal, &mut plan)?;
    let mut register = ArchiveLog::load(home)?;
    let index_before_archive =
        reversal.relocation.as_ref().and_then(|it| register.at(&it.from)).map(|entry| entry.index_bytes);
    let mut steps = Vec::new();
    if let Some(relocation) = &reversal.relocation {
        relocate(cx, row, relocation, &mut register, &mut plan)?;
        steps.push(format!("move {} to {}", slashed(&relocation.from), slashed(&relocation.to)));
    }
    plan.ledger(&safety);
    // What is written goes before what is removed, so that a crash between them loses nothing.
    let (written, removed): (Vec<_>, Vec<_>) = reversal.files.iter().partition(|file| file.wanted.is_some());
    steps.extend(written.into_iter().chain(removed).map(|file| change_file(home, file, &mut plan)));
    steps.extend(change_layout(home, &reversal, &mut rollback, &mut plan)?);
    let has_files = !steps.is_empty();
    if records::put_back(cx, &mut plan, row)? {
        records::note(cx, &mut rollback, &row.skill)?;
        steps.push(format!("put back the usage record of {}", row.skill));
    } else if has_files {
        follow_folders(cx, &reversal, &mut plan)?;
    } else {
        return nothing_to_do(format!(
            "Nothing to roll back: {} is already as it was before row {}.",
            row.skill, row.id
        ));
    }
    steps.extend(row.phantoms().iter().map(|file| format!("leave out {}, which never existed", file.path)));
    plan.ledger(&rollback);
    plan.lock(Lock::Skill(row.skill.clone()));
    plan.action("rollback", &row.skill);
    register.save(&mut plan)?;

    let (what, steps) = (
        format!("{} of {} (row {})", row.action, row.skill, row.id),
        lines(steps.iter().map(|step| format!("  {step}"))),
    );
    let undo = format!("To undo: {}", home.command(&format!("curator-ctl rollback {}", rollback.id)));
    Ok(Proposal {
        plan,
        preview: (lines([format!("Would roll back the {what}:")]) + &steps).into(),
        done: (lines([format!("Rolled back the {what}:")]) + &steps + &lines([undo])).into(),
        asks: true,
        may_run_unasked: false,
        index_before_archive,
        json: serde_json::Map::from_iter([("id".to_owned(), rollback.id.into())]),
    })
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
        after.extend(
            file.wanted
                .iter()
                .map(|(wanted, _)| (file.path.clone(), FileRef::new(&home.path(&file.path), &wanted.sha256))),
        );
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

fn relocate(
    cx: Context<'_>,
    row: &Row,
    relocation: &Relocation,
    register: &mut ArchiveLog,
    plan: &mut Plan,
) -> Result<()> {
    let (home, Relocation { from, to, tree }) = (cx.home, relocation);
    let hollow = Tree::read(&home.path(to))?;
    if !hollow.nodes.is_empty() {
        plan.discard(to, SKILLS_STAGING, Some(&hollow));
    }
    plan.rename(from, to, Some(tree));
    register.remove(from);
    if from.starts_with(archive::FOLDER) {
        plan.step(Step::Sweep { path: from.clone(), below: FOLDER.into() });
    } else if to.starts_with(archive::FOLDER) {
        plan.step(Step::Touch { path: to.clone() });
        let index_bytes = Index::build(home.library(), home, &View::default()).bytes();
        let inner =
            home.library().local().filter(|skill| skill.dir.starts_with(home.path(from)) && skill.name != row.skill);
        let along = inner.map(|skill| skill.name.clone()).collect();
        register.insert(
            to,
            Entry { name: row.skill.clone(), from: from.clone(), at: cx.now, by: Actor::User, along, index_bytes },
        );
    }
    Ok(())
}

/// Plans one file's change, and describes it.
fn change_file(home: &Home, file: &FileChange<'_>, plan: &mut Plan) -> String {
    let (path, was) = (file.path.clone(), Expect::hash(file.now.clone()));
    let verb = match &file.wanted {
        Some((wanted, blob)) => {
            plan.write_blob(blob.clone(), path, wanted, was);
            if file.now.is_some() { "rewrite" } else { "bring back" }
        }
        None => {
            let sweep = sweep(home, path.parent().unwrap_or(&path));
            plan.step(Step::Remove { path, was });
            plan.step(sweep);
            "remove"
        }
    };
    format!("{verb} {}{}", slashed(&file.path), if file.edited { " (edited since)" } else { "" })
}

fn sweep(home: &Home, folder: &Path) -> Step {
    Step::Sweep { path: folder.to_owned(), below: ledger::root_of(home, folder).to_owned() }
}

/// Plans the changes to links and folders, notes them in `rollback`, and describes them.
fn change_layout(home: &Home, reversal: &Reversal<'_>, rollback: &mut Row, plan: &mut Plan) -> Result<Vec<String>> {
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
            steps.push(format!("remove {}{}", slashed(path), if node.is_folder() { " if it is empty" } else { "" }));
        }
    }
    for (path, node) in reversal.missing.iter().rev() {
        match node {
            Node::Link { target } => plan.step(Step::Link { path: path.clone(), target: target.clone() }),
            Node::Folder { mode } => plan.step(Step::Folder { path: path.clone(), mode: *mode }),
            Node::File { .. } => continue,
        }
        if !with_files.contains(path.as_path()) {
            steps.push(format!("bring back {}", slashed(path)));
        }
    }
    layout::note(home, rollback, layout::BEFORE, deleted);
    layout::note(home, rollback, layout::AFTER, reversal.missing.clone());
    Ok(steps)
}

/// Mends the records of the skills that the plan brings to life or sends to the archive.
fn follow_folders(cx: Context<'_>, reversal: &Reversal<'_>, plan: &mut Plan) -> Result<()> {
    let home: &Home = cx.home;
    let Some(after) = change::predict(home, plan) else { return Ok(()) };
    let names = |library: &Library| library.local().map(|skill| skill.name.clone()).collect::<BTreeSet<_>>();
    let (before, after) = (names(home.library()), names(&after));
    after.difference(&before).try_for_each(|name| records::revive(cx, plan, name))?;
    let written = reversal.files.iter().filter(|file| file.wanted.is_some()).map(|file| &file.path);
    if reversal.relocation.iter().map(|it| &it.to).chain(written).any(|path| path.starts_with(archive::FOLDER)) {
        before.difference(&after).try_for_each(|name| records::retire(cx, plan, name, Some(cx.now)))?;
    }
    Ok(())
}
