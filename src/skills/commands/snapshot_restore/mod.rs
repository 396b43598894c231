//! `snapshot restore`. The snapshot is unpacked aside, and each top-level folder that differs is
//! swapped for its copy. What a snapshot cannot know of is carried over or left in place.

mod cron_links;
mod hub_lock;
mod inventory;
mod swap;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::inventory::Inventory;
use self::swap::{Swap, has_skill, outlasts_snapshots, skill_folders};
use super::records;
use super::snapshot::{expiries, find};
use super::snapshot_trees::{comparable, differences, live_tree, saved_tree};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::{Lock, Plan, SKILLS_STAGING, Stage, Step};
use crate::hermes::archive;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::snapshot::{ARCHIVE, OWN_FIELD};
use crate::hermes::tree::{self, Tree};
use crate::job::{Context, Proposal};
use crate::messages::{Lines, Message, count, msg};
use crate::skills::curator::snapshots::{self, Options};

pub fn propose(cx: Context<'_>, wanted: &str) -> Result<Proposal> {
    let home = cx.home;
    home.config()?;
    let target = find(home, Some(wanted))?;
    let id = &target.id;
    let tarball = target.tarball(&home.root);
    let (whole, mut saved, inventory) = (live_tree(home)?, saved_tree(home, &target)?, Inventory::read(&tarball)?);
    let live = comparable(home, &whole, &target, &saved);
    let unwanted = serde_json::from_value(target.manifest(&home.root)[OWN_FIELD]["added"].clone()).unwrap_or_default();
    let swap = Swap::plan(home, &live, &mut saved, &inventory, &unwanted)?;
    let changed = differences(&live, &saved).into_keys().filter(|path| swap.touches(path)).count();
    if swap.outgoing.iter().chain(&swap.incoming).all(|unit| live.subtree(unit).nodes == saved.subtree(unit).nodes) {
        let why = msg!("commands-as-in-snapshot", "Nothing to restore: the skills are as in snapshot {$id}.", id);
        return Ok(Proposal::nothing_to_do(why));
    }

    let (mut live_now, mut archived_after) = (BTreeSet::new(), BTreeSet::new());
    let folders = skill_folders(home)?;
    for &(dir, name) in &folders {
        if !dir.starts_with(ARCHIVE) {
            live_now.extend(has_skill(&live, dir).then_some(name));
        } else if !swap.takes_away(dir) {
            archived_after.insert(name);
        }
    }
    archived_after.extend(inventory.names.iter().filter(|(dir, _)| dir.starts_with(ARCHIVE)).map(|(_, name)| name));
    let live_then: BTreeSet<_> = inventory.live().map(|(_, name)| name).collect();
    let archived_again: Vec<_> =
        live_now.difference(&live_then).copied().filter(|name| archived_after.contains(name)).collect();
    let back: Vec<_> = live_then.difference(&live_now).copied().collect();

    let unique = only_live(&swap, &live, &saved);
    let is_dropped = |(dir, name): &&(&Path, &String)| {
        unique.contains(dir.join(SKILL_FILE).as_path()) && inventory.names.get(&swap.counterpart(dir)) != Some(name)
    };
    let (dropped_dirs, dropped): (BTreeSet<&Path>, Vec<&String>) = folders.iter().filter(is_dropped).copied().unzip();
    let files = unique.iter().filter(|path| !path.ancestors().any(|dir| dropped_dirs.contains(dir)));
    let files: Vec<_> = files.map(|path| slashed(path)).collect();
    let added = swap.incoming.iter().filter(|unit| !live.nodes.contains_key(*unit) && outlasts_snapshots(unit, &saved));
    let added: Vec<_> = added.map(|unit| slashed(unit)).collect();

    let mut plan = Plan::new(msg!("commands-snapshot-restore-title", "restore snapshot {$id}", id));
    let options = Options {
        spare: Some(&target.id),
        keep_for_ever: !unique.is_empty(),
        needs_archive: swap.outgoing.iter().any(|unit| unit.starts_with(ARCHIVE)),
        added: &added,
    };
    let safety = snapshots::take(cx, &mut plan, &format!("pre-rollback to {}", target.id), options)?;
    plan.lock(Lock::Pass);
    for skill in home.library().local().filter(|skill| swap.touches(Path::new(&skill.key))) {
        plan.lock(Lock::Skill(skill.name.clone()));
    }
    move_folders(&mut plan, &swap, &whole, &saved, tarball);
    plan.action("restore-snapshot", &target.id);

    // Use counts, clocks and pins stay as they are: to rewind them would get skills archived.
    let usage = home.usage()?;
    for name in &back {
        if usage.record(name).is_none() && inventory.records[name].is_object() {
            plan.set_record(usage, name, cx.now, inventory.records[name].clone());
        }
        records::mark_live(cx, &mut plan, name)?;
    }
    archived_again.iter().try_for_each(|name| records::mark_archived(cx, &mut plan, name, Some(cx.now)))?;

    let mut details = Lines::default();
    let mut add = |names: &[&String], line: fn(Message) -> Message| {
        if !names.is_empty() {
            details.push_indented(line(Message::some_of(names, 10)));
        }
    };
    add(&back, |names| msg!("commands-live-again", "live again: {$names}", names));
    add(&archived_again, |names| msg!("commands-archived-again", "archived again: {$names}", names));
    add(&dropped, |names| {
        msg!("commands-skills-in-safety", "only in the safety snapshot, which is never rotated out: {$names}", names)
    });
    add(&Vec::from_iter(&files), |names| {
        msg!(
            "commands-files-in-safety",
            "files and edits only in the safety snapshot, which is never rotated out: {$names}",
            names
        )
    });
    let leaving = live_now.difference(&live_then).copied().collect();
    details.append(cron_links::relink(home, &target, &leaving, &back, &mut plan));
    details.append(hub_lock::update(home, &target, (&live, &saved), |dir| swap.touches(dir), &mut plan)?);
    details.append(expiries(&plan));

    let files = &count::files(changed);
    let mut proposal = Proposal { plan, asks: true, ..Proposal::default() };
    proposal.preview.push(msg!(
        "commands-would-restore-snapshot",
        "Would take a safety snapshot, then restore snapshot {$id}, changing {$files}",
        id,
        files
    ));
    proposal.preview.append(details.clone());
    proposal.done.push(msg!("commands-restored-snapshot", "Restored snapshot {$id}, changing {$files}", id, files));
    proposal.done.append(details);
    proposal.done.push_indented(msg!("commands-safety-snapshot", "safety snapshot: {$safety}", safety = &safety));
    let unique: Vec<_> = unique.iter().map(|path| format!("{FOLDER}/{}", slashed(path))).collect();
    proposal.json.insert("safety_snapshot".into(), safety.into());
    proposal.json.insert("only_in_safety_snapshot".into(), unique.into());
    Ok(proposal)
}

/// The files and links that the swap takes away and the snapshot does not have, less what tools write again.
fn only_live<'a>(swap: &Swap, live: &'a Tree, saved: &Tree) -> BTreeSet<&'a Path> {
    let mut unique = BTreeSet::new();
    for (path, node) in live.nodes.iter().filter(|(path, node)| !node.is_folder() && swap.takes_away(path)) {
        let is_saved = saved.nodes.get(&swap.counterpart(path)).is_some_and(|other| node.has_content_of(other));
        if !is_saved && !tree::is_cached(path) && path != Path::new(".bundled_manifest") {
            unique.insert(path.as_path());
        }
    }
    unique
}

fn move_folders(plan: &mut Plan, swap: &Swap, live: &Tree, saved: &Tree, tarball: PathBuf) {
    let (staging_dir, base) = (Path::new(SKILLS_STAGING).join("unpacked"), Path::new(FOLDER));
    let except = swap.carried.iter().map(|(_, to)| to.clone()).collect();
    plan.stage(Stage::Unpacked {
        at: staging_dir.clone(),
        tarball,
        only: swap.incoming.clone(),
        except,
        folders: swap.new_folders.clone(),
    });
    for (from, to) in &swap.carried {
        plan.rename(base.join(from), staging_dir.join(to), None);
    }
    // Each unit is away for as short a time as can be.
    for unit in swap.outgoing.iter().chain(&swap.incoming).collect::<BTreeSet<_>>() {
        if swap.outgoing.contains(unit) {
            plan.discard(base.join(unit), SKILLS_STAGING, Some(&live.subtree(unit)));
        }
        if swap.incoming.contains(unit) {
            plan.rename(staging_dir.join(unit), base.join(unit), Some(&saved.subtree(unit)));
        } else if base.join(unit).starts_with(archive::FOLDER) {
            plan.step(Step::Sweep { path: base.join(unit), below: base.to_owned() });
        }
    }
}
