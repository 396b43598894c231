//! Plans the archiving of skills, leaving all that Hermes would so that its commands work on the result.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use rayon::prelude::*;
use serde_json::json;

use super::archive_log::{Actor, ArchiveLog, Entry};
use super::holds;
use crate::base::error::Result;
use crate::base::{read, time};
use crate::change::{Lock, Plan, SKILLS_STAGING, Step};
use crate::hermes::archive;
use crate::hermes::index::{Index, View};
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::library::{self, Skill};
use crate::hermes::tree::Tree;
use crate::job::Context;

/// Archives skills, each with the name of the one that takes its place, if any. One inside another goes along with
/// it. Gives the archive's folder for each.
pub fn archive(
    cx: Context<'_>,
    plan: &mut Plan,
    log: &mut ArchiveLog,
    skills: &[(&Skill, Option<&str>)],
    by: Actor,
) -> Result<Vec<PathBuf>> {
    let Context { home, settings, now } = cx;
    let usage = home.usage()?;
    let bundled = &home.provenance()?.bundled;
    let dirs: HashSet<_> = skills.iter().map(|(skill, _)| skill.dir.as_path()).collect();
    let tops: Vec<_> =
        skills.iter().filter(|(skill, _)| !skill.dir.ancestors().skip(1).any(|above| dirs.contains(above))).collect();
    let trees = tops.par_iter().map(|(skill, _)| Tree::read(&skill.dir)).collect::<Result<Vec<_>>>()?;
    let index_bytes = Index::build(home.library(), home, &View::default()).bytes();
    let staying: HashSet<_> = home
        .library()
        .local()
        .filter(|other| !other.dir.ancestors().any(|above| dirs.contains(above)))
        .map(|other| &other.name)
        .collect();

    let (mut places, mut rows) = (HashMap::new(), Vec::new());
    for ((skill, successor), tree) in tops.into_iter().zip(&trees) {
        let (from, to) = (home.relative(&skill.dir), free_place(cx, plan, skill)?);
        plan.rename(from, &to, Some(tree));
        plan.step(Step::Touch { path: to.clone() });
        let along: Vec<_> = holds::inside(home, skill).collect();
        for gone in along.iter().chain([skill]) {
            plan.lock(Lock::Skill(gone.name.clone()));
            plan.action("archive", &gone.name);
            usage.keys(gone).into_iter().for_each(|key| plan.guard_record(usage, key));
            // A record is by name, and a skill that stays may have the same one.
            if !staying.contains(&gone.name) {
                plan.set_record(usage, &gone.name, now, json!({"state": "archived", "archived_at": time::iso(now)}));
                if bundled.contains(&gone.name) {
                    plan.suppress(&gone.name, true);
                }
            }
        }
        if settings.curator.ledger {
            plan.keep_blobs(from, tree);
            let (before, after) = (FileRef::all(tree, &skill.dir), FileRef::all(tree, &home.path(&to)));
            rows.push(Row {
                before,
                after,
                evidence: successor.map_or_else(|| json!({}), |name| json!({"absorbed_into": name})),
                ..Row::new(by.name(), "archive", &skill.name, now)
            });
        }
        let along = along.iter().map(|inner| inner.name.clone()).collect();
        log.insert(&to, Entry { name: skill.name.clone(), from: from.to_owned(), at: now, by, along, index_bytes });
        places.insert(skill.dir.as_path(), to);
    }
    rows.iter().for_each(|row| plan.ledger(row));
    if by == Actor::Curator {
        log.last_pass = Some(now);
    }
    let place_of = |(skill, _): &(&Skill, _)| skill.dir.ancestors().find_map(|dir| places.get(dir)).cloned();
    Ok(skills.iter().filter_map(place_of).collect())
}

/// Hermes restores by the folder's name, so that is the skill's name wherever it can be.
fn free_place(cx: Context<'_>, plan: &mut Plan, skill: &Skill) -> Result<PathBuf> {
    let name = if is_folder_name(&skill.name) { &skill.name } else { &skill.folder };
    let mut place = Path::new(archive::FOLDER).join(name);
    // Hermes's rollback leaves such an empty folder, and its restore would then pick that one.
    let tree = Tree::read(&cx.home.path(&place))?;
    if !tree.nodes.is_empty() && tree.is_hollow() && !plan.fills(&place) {
        plan.discard(&place, SKILLS_STAGING, Some(&tree));
        return Ok(place);
    }
    let mut time = cx.now;
    while plan.fills(&place) || read::exists(&cx.home.path(&place))? {
        place.set_file_name(archive::suffixed(name, time));
        time += TimeDelta::seconds(1);
    }
    Ok(place)
}

/// Whether a skill's name, which is whatever its frontmatter says, can be one folder's.
pub fn is_folder_name(name: &str) -> bool {
    let is_odd = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    !(name.is_empty()
        || name.len() > 200
        || name.starts_with('.')
        || name.contains(is_odd)
        || library::is_skipped(name.as_ref()))
}
