//! `snapshot restore`: makes the skills as a snapshot has them, after taking another.
//!
//! Use counts, clocks and pins stay as they are, since to rewind them would get skills archived. So does what a
//! snapshot cannot know of.

mod comparison;
mod cron_links;
mod hub_lock;

use std::collections::BTreeSet;
use std::path::Path;

use self::comparison::{Comparison, skill_folders};
use super::records::{self, Followed};
use super::snapshot::{expiries, find};
use super::snapshot_inventory::Inventory;
use super::snapshot_trees::differences;
use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::change::{Lock, Plan, SKILLS_STAGING, restore};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::snapshot::ARCHIVE;
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::messages::{Message, count, msg};
use crate::skills::curator::snapshots::{self, Options};

pub fn propose(cx: Context<'_>, wanted: &str) -> Result<Proposal> {
    let home = cx.home;
    home.config()?;
    let target = find(home, Some(wanted))?;
    let id = &target.id;
    let tarball = target.tarball(&home.root);
    let inventory = Inventory::read(&tarball)?;
    let comparison = Comparison::new(home, &target, &inventory)?;

    let mut plan = Plan::new(msg!("commands-snapshot-restore-title", "restore snapshot {$id}", id));
    for path in &comparison.replaced {
        let path = Path::new(FOLDER).join(path);
        plan.discard(&path, SKILLS_STAGING, Some(&Tree::read(&home.path(&path))?));
    }
    restore::restore(home, &mut plan, comparison.past(home, &tarball)?).map_err(Error::nothing_changed)?;
    if plan.is_empty() {
        let why = msg!("commands-as-in-snapshot", "Nothing to restore: the skills are as in snapshot {$id}.", id);
        return Ok(Proposal::nothing_to_do(why));
    }
    let unique = comparison.only_live();
    let options = Options {
        spare: Some(id),
        keep_for_ever: !unique.is_empty(),
        needs_archive: comparison
            .changed
            .iter()
            .any(|it| it.starts_with(ARCHIVE) && comparison.live.nodes.contains_key(it)),
        added: &comparison.added(),
    };
    let safety = snapshots::take(cx, &mut plan, &format!("pre-rollback to {id}"), options)?;
    plan.lock(Lock::Pass);
    plan.action("restore-snapshot", id);

    let skills = records::follow_folders(cx, &mut plan)?;
    let mut details = plan_records(cx, &skills, &comparison, &inventory, &mut plan)?;
    details.extend(describe_unique(home, &unique, &comparison, &inventory)?);
    details.extend(cron_links::relink(home, &target, &skills, &mut plan));
    details.extend(hub_lock::update(home, &target, &comparison, &mut plan)?);
    details.extend(expiries(&plan));

    let different = differences(&comparison.live, &comparison.saved).into_keys();
    let files = &count::files(different.filter(|path| comparison.changed.contains(*path)).count());
    let mut proposal = Proposal { plan, asks: true, ..Proposal::default() };
    proposal.say(
        msg!(
            "commands-would-restore-snapshot",
            "Would take a safety snapshot, then restore snapshot {$id}, changing {$files}",
            id,
            files
        ),
        msg!("commands-restored-snapshot", "Restored snapshot {$id}, changing {$files}", id, files),
    );
    proposal.add_details(details);
    proposal.done.push_indented(msg!("commands-safety-snapshot", "safety snapshot: {$safety}", safety = &safety));
    proposal.add_json("safety_snapshot", safety);
    let unique = Vec::from_iter(unique.iter().map(|path| format!("{FOLDER}/{}", slashed(path))));
    proposal.add_json("only_in_safety_snapshot", unique);
    Ok(proposal)
}

/// Brings back the usage records that have gone, and records the skills that go back to the archive. Says both.
fn plan_records(
    cx: Context<'_>,
    skills: &Followed,
    comparison: &Comparison,
    inventory: &Inventory,
    plan: &mut Plan,
) -> Result<Vec<Message>> {
    let usage = cx.home.usage()?;
    for name in skills.back.iter().filter(|name| usage.record(name).is_none() && inventory.records[name].is_object()) {
        plan.set_record(usage, name, cx.now, inventory.records[name].clone());
    }
    let mut folders = skill_folders(cx.home)?;
    folders.retain(|(dir, _)| !comparison.changed.contains(&dir.join(SKILL_FILE)));
    folders.extend(inventory.names.iter().map(|(dir, name)| (dir.as_path(), name)));
    let archived = BTreeSet::from_iter(folders.iter().filter(|(dir, _)| dir.starts_with(ARCHIVE)).map(|it| it.1));
    let archived_again = Vec::from_iter(skills.gone.iter().filter(|name| archived.contains(name)));
    for name in &archived_again {
        records::mark_archived(cx, plan, name, Some(cx.now))?;
    }
    let mut lines = Vec::new();
    if !skills.back.is_empty() {
        lines.push(msg!("commands-live-again", "live again: {$names}", names = Message::some_of(&skills.back, 10)));
    }
    if !archived_again.is_empty() {
        let names = Message::some_of(&archived_again, 10);
        lines.push(msg!("commands-archived-again", "archived again: {$names}", names));
    }
    Ok(lines)
}

/// Names the skills and the files of which only the safety snapshot will have a copy.
fn describe_unique(
    home: &Home,
    unique: &BTreeSet<&Path>,
    comparison: &Comparison,
    inventory: &Inventory,
) -> Result<Vec<Message>> {
    let mut files = unique.clone();
    let mut skills = Vec::new();
    for (dir, name) in skill_folders(home)? {
        let comes_back = inventory.names.get(&comparison.counterpart(dir)) == Some(name);
        if unique.contains(dir.join(SKILL_FILE).as_path()) && !comes_back {
            files.retain(|path| !path.starts_with(dir));
            skills.push(name);
        }
    }
    let mut lines = Vec::new();
    if !skills.is_empty() {
        lines.push(msg!(
            "commands-skills-in-safety",
            "only in the safety snapshot, which is never rotated out: {$names}",
            names = Message::some_of(&skills, 10)
        ));
    }
    if !files.is_empty() {
        lines.push(msg!(
            "commands-files-in-safety",
            "files and edits only in the safety snapshot, which is never rotated out: {$names}",
            names = Message::some_of(&Vec::from_iter(files.into_iter().map(slashed)), 10)
        ));
    }
    Ok(lines)
}
