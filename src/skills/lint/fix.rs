//! Turns the fixes of findings about skills into a change, with a ledger row for each skill.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;

use super::edit;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::change::{Expect, Lock, Step};
use crate::finding::fix::{LineEdit, Op};
use crate::finding::{Finding, Fix};
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::messages::msg;
use crate::skills::commands::repair::{self, Repair};
use crate::skills::commands::restore;
use crate::skills::curator::archive_log::Actor;
use crate::skills::curator::archiving;

/// All that is to happen to one file.
#[derive(Default)]
struct FileChange<'a> {
    edits: Vec<LineEdit>,
    new_path: Option<&'a Path>,
    is_removed: bool,
}

pub fn plan_fixes(cx: Context<'_>, edits: &[(&Finding, &Op)], proposal: &mut Proposal) -> Result<()> {
    // Without these, someone else's skill could be taken for the user's.
    cx.home.config().and(cx.home.provenance()).map_err(Error::nothing_changed)?;
    let mut by_skill: BTreeMap<&str, BTreeMap<&Path, FileChange<'_>>> = BTreeMap::new();
    let leaving = plan_folders(cx, edits, proposal)?;
    let stays = |file: &Path| !file.ancestors().any(|above| leaving.contains(above));
    for (_, edit) in edits {
        match edit {
            Op::EditLines { skill: Some(skill), file, edits } if stays(file) => {
                by_skill.entry(skill).or_default().entry(file).or_default().edits.extend(edits.iter().cloned());
            }
            Op::RenameFile { skill, from, to } if stays(from) => {
                by_skill.entry(skill).or_default().entry(from).or_default().new_path = Some(to);
            }
            Op::RemoveFiles { skill, files } => {
                for file in files.iter().filter(|file| stays(file)) {
                    by_skill.entry(skill).or_default().entry(file).or_default().is_removed = true;
                }
            }
            _ => {}
        }
    }

    let mut fixed = Vec::new();
    for (skill, files) in by_skill {
        let mut row = Row::new("user", "patch", skill, cx.now);
        row.evidence = json!({"tool": "skill-lint --fix"});
        for (path, change) in &files {
            plan_file(cx, path, change, &mut row, proposal)?;
            fixed.push(json!({"skill": skill, "path": slashed(path), "ledger_id": row.id}));
        }
        proposal.plan.lock(Lock::Skill(skill.to_owned()));
        proposal.plan.ledger(&row);
        proposal.plan.action("fix", skill);
        let paths: Vec<_> = files.keys().map(|path| slashed(path)).collect();
        proposal.done.push(msg!("lint-fixed", "Fixed {$skill} ({$paths})", skill, paths = paths.join(", ")));
    }
    proposal.json.insert("fixed".into(), fixed.into());
    Ok(())
}

/// Plans the edits that are not of a skill's files, and gives the folders that they take away.
fn plan_folders<'a>(
    cx: Context<'_>,
    edits: &[(&Finding, &'a Op)],
    proposal: &mut Proposal,
) -> Result<BTreeSet<&'a Path>> {
    let folders = |edit: &'a Op| match edit {
        Op::MoveFolder { from: dir, .. } | Op::RemoveFolder { dir, .. } => std::slice::from_ref(dir),
        Op::Archive { dirs, .. } => dirs,
        _ => &[],
    };
    let leaving: BTreeSet<&Path> = edits.iter().flat_map(|(_, edit)| folders(edit)).map(AsRef::as_ref).collect();
    let goes_along = |dir: &Path| dir.ancestors().skip(1).any(|above| leaving.contains(above));
    let (mut retired, mut successors, mut restored) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for &(finding, edit) in edits {
        let plan = &mut proposal.plan;
        match edit {
            Op::MoveFolder { from, to } if !goes_along(from) => {
                let whole = cx.home.path(from);
                for skill in cx.home.library().local().filter(|skill| skill.dir.starts_with(&whole)) {
                    plan.lock(Lock::Skill(skill.name.clone()));
                }
                plan.rename(from, to, Some(&Tree::read(&whole)?));
                plan.action("fix", slashed(from));
            }
            Op::RemoveFolder { dir, below, .. } if !goes_along(dir) => {
                let (dir, below, tree) = (dir.clone(), below.clone(), Tree::read(&cx.home.path(dir))?);
                repair::plan_with_row(cx, finding, &Repair::Discard { dir, tree, below }, plan)?;
            }
            Op::EditLines { skill: None, file, edits } => {
                let whole = cx.home.path(file);
                let old = read::text(&whole, read::TEXT_LIMIT)?.unwrap_or_default();
                let new = edit::apply(&old, edits).ok_or_else(|| does_not_fit(&whole))?;
                plan.write(file, new.into_bytes(), Expect::content(Some(old.as_bytes())));
                plan.action("fix", slashed(file));
            }
            Op::DropRecord { .. } => _ = repair::plan_with_row(cx, finding, &Repair::DropRecord, plan)?,
            Op::MarkLive { .. } => _ = repair::plan_with_row(cx, finding, &Repair::MarkLive, plan)?,
            Op::MarkArchived { at, .. } => _ = repair::plan_with_row(cx, finding, &Repair::MarkArchived(*at), plan)?,
            Op::Restore { name } => {
                restored.push(name.clone());
                continue;
            }
            Op::Archive { dirs, absorbed_into } => {
                retired.extend(dirs.iter().map(|dir| cx.home.path(dir)));
                successors.insert(absorbed_into);
            }
            _ => continue,
        }
        if let Some(Fix { summary, .. }) = &finding.fix {
            proposal.preview.push(msg!("lint-will", "Will {$summary}.", summary));
            proposal.done.push(msg!("lint-did", "Done: {$summary}.", summary));
        }
    }
    // In one go, since the log of archives is written whole.
    let skills: Vec<_> = cx.home.library().local().filter(|skill| retired.contains(&skill.dir)).collect();
    if !skills.is_empty() {
        let evidence = match Vec::from_iter(successors)[..] {
            [Some(successor)] => json!({"absorbed_into": successor}),
            _ => json!({}),
        };
        archiving::archive(cx, &mut proposal.plan, &skills, Actor::User, &evidence)?;
    }
    if !restored.is_empty() {
        if !skills.is_empty() {
            let error =
                Error::new(msg!("fix-archive-and-restore", "one change cannot both archive and restore skills"));
            return Err(error.nothing_changed().hint(msg!("fix-them-apart", "apply these fixes one after the other")));
        }
        *proposal = restore::add_to(cx, &restored, std::mem::take(proposal))?;
    }
    Ok(leaving)
}

fn plan_file(
    cx: Context<'_>,
    path: &Path,
    change: &FileChange<'_>,
    row: &mut Row,
    proposal: &mut Proposal,
) -> Result<()> {
    let (whole, shown) = (cx.home.path(path), slashed(path));
    let before = read::bytes(&whole, read::TEXT_LIMIT)?.ok_or_else(|| does_not_fit(&whole))?;
    let was = Expect::content(Some(&before));
    row.before.push(FileRef::new(&whole, &proposal.plan.blob(before.clone())));
    if change.is_removed {
        proposal.plan.step(Step::Remove { path: path.to_owned(), was });
        proposal.preview.push(msg!("lint-would-delete", "Delete {$file}", file = shown));
        return Ok(());
    }

    let new_path = change.new_path.unwrap_or(path);
    if new_path != path {
        let (from, to) = (&shown, slashed(new_path));
        proposal.preview.push(msg!("lint-would-rename", "Rename {$from} to {$to}", from, to));
    }
    let mut after = before.clone();
    if !change.edits.is_empty() {
        let old = read::decode(before, &whole)?;
        let new = edit::apply(&old, &change.edits).ok_or_else(|| does_not_fit(&whole))?;
        proposal.preview.push_block(text::diff(&old, &new, &shown, &slashed(new_path)));
        after = new.into_bytes();
    }
    if new_path == path {
        proposal.plan.write(path, after.clone(), was);
    } else {
        // Written and removed, as a ledger row tells it and as a rollback reverses it.
        proposal.plan.write(new_path, after.clone(), Expect::Nothing);
        proposal.plan.step(Step::Remove { path: path.to_owned(), was });
    }
    row.after.push(FileRef::new(&cx.home.path(new_path), &proposal.plan.blob(after)));
    Ok(())
}

fn does_not_fit(path: &Path) -> Error {
    let error = Error::new(msg!("lint-fix-does-not-fit", "has just changed, or two fixes change the same words"));
    error.at(path).nothing_changed().hint(msg!("lint-hint-fix-one", "run it again, with one fix at a time"))
}
