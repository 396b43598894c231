//! Plans the return of lost skills, from the ledger or a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::commands::records;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::slashed;
use crate::change::{Expect, Plan, SKILLS_STAGING, Stage};
use crate::finding::fix::{LostSkill, SkillCopy};
use crate::hermes::ledger::{self, Row};
use crate::hermes::library::FOLDER;
use crate::hermes::snapshot;
use crate::job::{Context, Proposal};
use crate::ledger::history;
use crate::messages::msg;

/// Only adds what is missing: whatever is still in a skill's folder stays as it is.
pub fn bring_back(cx: Context<'_>, lost: &[&LostSkill], proposal: &mut Proposal) -> Result<()> {
    let mut by_tarball: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
    for skill in lost {
        if let SkillCopy::Snapshot(tarball) = &skill.copy {
            by_tarball.entry(tarball).or_default().extend(skill.dir.strip_prefix(FOLDER));
        }
    }
    for (number, (tarball, dirs)) in by_tarball.into_iter().enumerate() {
        let staging = Path::new(SKILLS_STAGING).join(format!("found-{number}"));
        from_snapshot(cx, cx.home.path(tarball), &dirs, staging, &mut proposal.plan)?;
    }
    for skill in lost {
        let source = match &skill.copy {
            SkillCopy::Snapshot(tarball) => slashed(tarball.parent().unwrap_or(tarball)),
            SkillCopy::Row(id) => {
                from_row(cx, &history::find(cx.home, id)?.0, &mut proposal.plan)?;
                ledger::FILE.to_owned()
            }
        };
        let (usage, name) = (cx.home.usage()?, &skill.name);
        records::mark_live(cx, &mut proposal.plan, name)?;
        if skill.was_pinned && !usage.activity_under(&[name]).pinned {
            proposal.plan.set_record(usage, name, cx.now, json!({"pinned": true}));
        }
        proposal.plan.action("restore", name);
        proposal.preview.push(msg!(
            "lost-will-bring-back",
            "Bring back {$name} from {$source}.",
            name,
            source = &source
        ));
        proposal.done.push(msg!("lost-brought-back", "Brought back {$name} from {$source}.", name, source));
    }
    Ok(())
}

/// `dirs` are from `skills/`.
fn from_snapshot(cx: Context<'_>, tarball: PathBuf, dirs: &[&Path], staging: PathBuf, plan: &mut Plan) -> Result<()> {
    let (saved, mut only) = (snapshot::contents(&tarball)?, BTreeSet::new());
    for member in saved.nodes.keys().filter(|member| member.ancestors().any(|above| dirs.contains(&above))) {
        let place = Path::new(FOLDER).join(member);
        if !is_filled(plan, &place) && !read::exists(&cx.home.path(&place))? {
            plan.rename(staging.join(member), place, Some(&saved.subtree(member)));
            only.insert(member.clone());
        }
    }
    // A snapshot of an older Hermes may hold a `.git`, which is not checked against anything.
    let except = saved.left_out.into_iter().collect();
    plan.stage(Stage::Unpacked { at: staging, tarball, only, except, folders: BTreeSet::new() });
    Ok(())
}

fn from_row(cx: Context<'_>, row: &Row, plan: &mut Plan) -> Result<()> {
    let (home, phantoms, mut after) = (cx.home, row.phantoms(), Vec::new());
    for file in row.before.iter().filter(|file| !phantoms.contains(file)) {
        let Some(path) = ledger::resolve(home, &file.path) else { continue };
        if is_filled(plan, &path) || read::exists(&home.path(&path))? {
            continue;
        }
        let blob = ledger::find_blob(&home.root, &file.sha256);
        let is_whole = |blob: &PathBuf| {
            crate::hermes::tree::hash_file(&home.path(blob)).is_ok_and(|hash| hash.as_ref() == Some(&file.sha256))
        };
        let Some(blob) = blob.filter(is_whole) else {
            let error = Error::new(msg!("lost-blob-damaged", "cannot be brought back: the ledger's copy is damaged"));
            return Err(error.at(&home.path(path)).nothing_changed().hint_command(home.command("curator-ctl verify")));
        };
        plan.write_blob(blob, path, file, Expect::Nothing);
        after.push(file.clone());
    }
    for (action, after) in [("pre-rollback", Vec::new()), ("rollback", after)] {
        let evidence = json!({"rollback_target": row.id});
        plan.ledger(&Row { after, evidence, ..Row::new("user", action, &row.skill, cx.now) });
    }
    Ok(())
}

fn is_filled(plan: &Plan, path: &Path) -> bool {
    path.ancestors().any(|above| plan.fills(above))
}
