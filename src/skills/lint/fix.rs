//! Turns the fixes of findings about skills into a change, with a ledger row for each skill.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::edit;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::change::{Expect, Lock, Step};
use crate::finding::Finding;
use crate::finding::fix::skill::{LineEdit, SkillEdit};
use crate::hermes::ledger::{FileRef, Row};
use crate::job::{Context, Proposal};
use crate::messages::msg;

/// All that is to happen to one file.
#[derive(Default)]
struct FileChange<'a> {
    edits: Vec<LineEdit>,
    new_path: Option<&'a Path>,
    is_removed: bool,
}

pub fn plan_fixes(cx: Context<'_>, edits: &[(&Finding, &SkillEdit)], proposal: &mut Proposal) -> Result<()> {
    // Without these, someone else's skill could be taken for the user's.
    cx.home.config().and(cx.home.provenance()).map_err(Error::nothing_changed)?;
    let mut by_skill: BTreeMap<&str, BTreeMap<&Path, FileChange<'_>>> = BTreeMap::new();
    for (_, edit) in edits {
        match edit {
            SkillEdit::Text { skill, file, edits } => {
                by_skill.entry(skill).or_default().entry(file).or_default().edits.extend(edits.iter().cloned());
            }
            SkillEdit::RenameFile { skill, from, to } => {
                by_skill.entry(skill).or_default().entry(from).or_default().new_path = Some(to);
            }
            SkillEdit::RemoveFile { skill, file } => {
                by_skill.entry(skill).or_default().entry(file).or_default().is_removed = true;
            }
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
        let (paths, undo) = (paths.join(", "), cx.home.command(&format!("curator-ctl rollback {}", row.id)));
        proposal.done.push(msg!("lint-fixed", "Fixed {$skill} ({$paths}); to undo: {$undo}", skill, paths, undo));
    }
    proposal.json.insert("fixed".into(), fixed.into());
    Ok(())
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
        proposal.plan.guard_file(path, was.clone());
        proposal.plan.rename(path, new_path, None);
        let (from, to) = (&shown, slashed(new_path));
        proposal.preview.push(msg!("lint-would-rename", "Rename {$from} to {$to}", from, to));
    }
    let mut after = before.clone();
    if !change.edits.is_empty() {
        let old = read::decode(before, &whole)?;
        let new = edit::apply(&old, &change.edits).ok_or_else(|| does_not_fit(&whole))?;
        proposal.preview.push_block(text::diff(&old, &new, &shown, &slashed(new_path)));
        after = new.into_bytes();
        proposal.plan.write(new_path, after.clone(), was);
    }
    row.after.push(FileRef::new(&cx.home.path(new_path), &proposal.plan.blob(after)));
    Ok(())
}

fn does_not_fit(path: &Path) -> Error {
    let error = Error::new(msg!("lint-fix-does-not-fit", "has just changed, or two fixes change the same words"));
    error.at(path).nothing_changed().hint(msg!("lint-hint-fix-one", "run it again, with one fix at a time"))
}
