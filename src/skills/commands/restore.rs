//! `restore`: the folder itself is moved back, so modes, links and empty folders come with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::original_location::OriginalLocations;
use super::{lines, nothing_to_do, proposal, records, unknown};
use crate::base::error::{Error, Result};
use crate::base::text::{count, operand, slashed};
use crate::base::time::{self, Time};
use crate::change::{Plan, SKILLS_STAGING, Step};
use crate::hermes::archive::Archived;
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::library::{FOLDER, Library, Skill};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::{Home, curator_state};
use crate::job::{Context, Proposal};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};

/// Hermes does not say which pass archived what. Its archives this close together are one pass's.
const SAME_PASS: TimeDelta = TimeDelta::minutes(2);

/// The archives that `wanted` names, newest first: by the skill's name, else by a folder's.
pub(super) fn archives_named<'a>(home: &'a Home, register: &ArchiveLog, wanted: &str) -> Result<Vec<&'a Archived>> {
    let all: Vec<_> = home.archives()?.iter().filter(|archived| !archived.empty).collect();
    let by_folder = |it: &Archived| it.folder == wanted || (!wanted.is_empty() && it.dir.ends_with(wanted));
    let ways: [&dyn Fn(&Archived) -> bool; 2] = [&|it| it.name == wanted, &by_folder];
    let mut found = ways.iter().map(|fits| all.iter().copied().filter(|it| fits(it)).collect::<Vec<_>>());
    let mut found = found.find(|found| !found.is_empty()).ok_or_else(|| {
        unknown(
            home,
            "archived skill",
            wanted,
            all.iter().map(|archived| archived.name.as_str()),
            "curator-ctl list-archived",
        )
    })?;
    found.sort_by_key(|archived| std::cmp::Reverse(register.when(home, archived).0));
    Ok(found)
}

pub fn by_name(cx: Context<'_>, names: &[String]) -> Result<Proposal> {
    let (home, register) = (cx.home, ArchiveLog::load(cx.home)?);
    let mut chosen: Vec<&Archived> = Vec::new();
    for name in names {
        // A skill that went inside another's folder comes back with it.
        let container =
            home.archives()?.iter().find(|it| register.get(it).is_some_and(|entry| entry.along.contains(name)));
        let found = archives_named(home, &register, name).or_else(|error| container.map(|it| vec![it]).ok_or(error))?;
        chosen.extend(
            found.into_iter().take(1).filter(|it| chosen.iter().all(|other| other.dir != it.dir)).collect::<Vec<_>>(),
        );
    }
    restore(cx, register, &chosen)
}

pub fn last_run(cx: Context<'_>) -> Result<Proposal> {
    let (home, mut register) = (cx.home, ArchiveLog::load(cx.home)?);
    let dated = home.archives()?.iter().filter(|it| !it.empty).map(|it| (register.when(home, it), it));
    let mut dated: Vec<_> =
        dated.filter_map(|((at, by), it)| Some((at?, by, it))).filter(|(_, by, _)| *by != Some(Actor::User)).collect();
    // `hermes curator archive` leaves the same traces as a pass, except in the logs.
    let passes = curator_state::hermes_passes(&home.root);
    let in_a_pass =
        |(at, by, _): &(Time, Option<Actor>, _)| by.is_some() || passes.iter().any(|pass| pass.contains(at));
    if register.last_pass.is_some() || dated.iter().any(in_a_pass) {
        dated.retain(in_a_pass);
    }
    dated.sort_by_key(|(at, ..)| std::cmp::Reverse(*at));
    // The last pass stays the last even when all that it took has been restored.
    let pass = if register.last_pass >= dated.first().map(|(at, ..)| *at) {
        dated.iter().take_while(|(at, ..)| Some(*at) == register.last_pass).collect()
    } else {
        dated
            .chunk_by(|newer, older| older.1.is_none() && newer.0 - older.0 <= SAME_PASS)
            .next()
            .map_or_else(Vec::new, Vec::from_iter)
    };
    let Some(&&(at, by, _)) = pass.first() else {
        return nothing_to_do("Nothing to restore: none of what the last pass archived is still in the archive.");
    };
    register.last_pass = Some(at);
    let mut chosen: Vec<_> = pass.into_iter().map(|(_, _, it)| *it).collect();
    chosen.sort_by_key(|archived| &archived.name);
    let proposal = restore(cx, register, &chosen)?;
    let who = if by.is_some() { "curator-run" } else { "Hermes" };
    let heading = lines([format!(
        "The last pass that archived anything was made by {who} on {} ({} ago). Still in the archive: {}.",
        time::day(at),
        count((cx.now - at).num_days().max(0), "day"),
        count(chosen.len(), "skill")
    )]);
    Ok(Proposal {
        preview: (heading.clone() + &crate::base::text::printable(&proposal.preview)).into(),
        done: (heading + &crate::base::text::printable(&proposal.done)).into(),
        asks: true,
        may_run_unasked: true,
        json: serde_json::Map::from_iter([(
            "pass".to_owned(),
            serde_json::json!({"at": time::iso(at), "by": who.to_lowercase()}),
        )]),
        ..proposal
    })
}

fn restore(cx: Context<'_>, mut register: ArchiveLog, chosen: &[&Archived]) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    let names: Vec<_> = chosen.iter().map(|archived| archived.name.as_str()).collect();
    let (mut plan, mut what, mut rows) =
        (Plan::new(format!("restore {}", crate::base::text::some_of(&names, 3))), Vec::new(), Vec::new());
    let index_bytes = chosen.iter().filter_map(|archived| register.get(archived)).map(|entry| entry.index_bytes).max();
    let (mut by_name, mut by_container, mut times_chosen) = (HashMap::new(), HashMap::new(), HashMap::new());
    for skill in home.library().local() {
        by_name.entry(&skill.name).or_insert(skill);
        for above in home.relative(&skill.dir).ancestors().skip(1) {
            by_container.entry(above).or_insert(skill);
        }
    }
    names.iter().for_each(|name| *times_chosen.entry(*name).or_insert(0) += 1);
    let whence = OriginalLocations::new(home);
    // Outermost first, since one may belong inside another.
    let mut chosen: Vec<_> = chosen.iter().map(|archived| (whence.of(&register, archived), archived)).collect();
    chosen.sort_by(|a, b| a.0.cmp(&b.0));
    for (to, archived) in chosen {
        let refusal = |reason: String| Error::new(format!("{} was not restored: {reason}", archived.name));
        let shelve = |skill: &Skill| {
            home.command(&format!("curator-ctl archive {}", operand(&format!("{FOLDER}/{}", skill.key))))
        };
        if let Some(live) = by_name.get(&archived.name) {
            let reason = format!("a live skill has that name; archive it, then restore {}", slashed(&archived.dir));
            return Err(refusal(reason).hint(shelve(live)));
        }
        if times_chosen.get(archived.name.as_str()) > Some(&1) {
            return Err(refusal("two of these archives have that name, and Hermes could load neither".into())
                .hint("restore one of them"));
        }
        if let Some(inner) = by_container.get(to.as_path()) {
            let reason =
                format!("the skill {} is inside its folder; archive that, then restore both at once", inner.name);
            return Err(refusal(reason).hint(shelve(inner)));
        }
        let tree = Tree::read(&home.path(&archived.dir))?;
        if !clear_place(home, &mut plan, &to, &archived.dir, &tree)? {
            return Err(refusal(format!("{} is in the way", slashed(&to))).hint("move that folder, then restore again"));
        }
        plan.rename(&archived.dir, &to, Some(&tree));
        plan.step(Step::Sweep { path: archived.dir.clone(), below: FOLDER.into() });
        plan.action("restore", &archived.name);
        let arriving =
            Library::scan_as_moved(&home.path(FOLDER), &home.path(&archived.dir), &home.path(&to), home.version());
        arriving.iter().try_for_each(|skill| records::revive(cx, &mut plan, &skill.name))?;
        if settings.curator.ledger {
            plan.keep_blobs(&archived.dir, &tree);
            let (before, after) =
                (FileRef::all(&tree, &home.path(&archived.dir)), FileRef::all(&tree, &home.path(&to)));
            rows.push(Row { before, after, ..Row::new(Actor::User.name(), "restore", &archived.name, now) });
        }
        register.remove(&archived.dir);
        what.push(format!("{} to {}", archived.name, slashed(&to)));
    }
    rows.iter().for_each(|row| plan.ledger(row));
    register.save(&mut plan)?;
    Ok(Proposal { index_before_archive: index_bytes, ..proposal(plan, ("Would restore", "Restored"), &what) })
}

/// Plans to free `place` for `tree`, now at `archive`, if that loses nothing. A `.git` or the like that
/// is alone in the place joins the skill again.
fn clear_place(home: &Home, plan: &mut Plan, place: &Path, archive: &Path, tree: &Tree) -> Result<bool> {
    let there = Tree::read(&home.path(place))?;
    let fits = |path: &PathBuf| {
        !tree.left_out.contains(path)
            && path.parent().and_then(|above| tree.nodes.get(above)).is_some_and(Node::is_folder)
    };
    if plan.fills(place) || !there.nodes.values().all(Node::is_folder) || !there.left_out.iter().all(fits) {
        return Ok(false);
    }
    if !there.nodes.is_empty() && !place.ancestors().any(|above| plan.fills(above)) {
        there.left_out.iter().for_each(|path| plan.rename(place.join(path), archive.join(path), None));
        plan.discard(place, SKILLS_STAGING, Some(&there));
    }
    Ok(true)
}
