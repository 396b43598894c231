//! Turns a draft into steps of a plan: a backup, the records, and the writes.

use std::path::Path;

use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{excerpt, slashed};
use crate::base::time::{self, Time};
use crate::change::{Expect, Lock, Plan};
use crate::finding::fix::memory::{Quote, Replacement};
use crate::hermes::Home;
use crate::hermes::memory::{MemoryFile, Place, Target};
use crate::job::Proposal;
use crate::memory::backup;
use crate::memory::draft::{Action, Change, Draft, Rewrite};
use crate::messages::{Message, msg};
use crate::skills::curator::relied::{self, Relied};
use crate::store::removed_entries;

pub fn proposal(draft: &Draft<'_>, now: Time) -> Result<Proposal> {
    let mut proposal = Proposal::default();
    add_to(&mut proposal, draft, now)?;
    Ok(proposal)
}

pub fn add_to(proposal: &mut Proposal, draft: &Draft<'_>, now: Time) -> Result<()> {
    let home = draft.home;
    let rewrites = draft.rewrites().map_err(Error::nothing_changed)?;
    if rewrites.is_empty() {
        proposal.done.append(draft.remarks.clone());
        proposal.done.push(nothing_to_change());
        return Ok(());
    }
    let plan = &mut proposal.plan;
    if plan.is_empty() {
        plan.title = msg!("memory-tidy-title", "tidy memory");
    }
    let after: Vec<_> = rewrites.iter().map(|rewrite| (rewrite.path.clone(), rewrite.text.clone().into())).collect();
    let backup = backup::before_change(home, draft.settings, now, plan, &after)?;
    // An entry may be replaced by one in the other file, so both must stay as they were audited.
    for target in Target::BOTH {
        plan.lock(Lock::Memory(target));
        if let Ok(file) = home.memory(target) {
            plan.guard_file(target.path(), Expect::content(file.bytes.as_deref()));
        }
    }
    rely_on_skills(draft, plan)?;
    for file in draft.reformatted.iter().map(|target| target.file_name()) {
        plan.action("mend", file);
        proposal.done.push(msg!("memory-did-reformat", "reformat {$file}", file));
    }
    for (&place, change) in &draft.changes {
        record(draft, place, change, now, plan);
        proposal.done.push(describe(draft, place, change));
    }
    for rewrite in &rewrites {
        plan.write(&rewrite.path, rewrite.text.clone().into_bytes(), Expect::content(rewrite.was.as_deref()));
        proposal.preview.push_block(rewrite.diff());
    }
    proposal.preview.append(draft.remarks.clone());
    proposal.done.append(draft.remarks.clone());
    proposal.done.append(Target::BOTH.into_iter().filter_map(|target| new_size(home, target, &rewrites)).collect());
    if let Some(id) = backup {
        proposal.offer_undo(&home.command(&format!("memory-backup restore {id}")));
    }
    Ok(())
}

pub fn nothing_to_change() -> Message {
    msg!("memory-nothing-to-change", "Nothing to change.")
}

/// Makes the plan depend on the skills that replace entries, and tells the curator of them.
fn rely_on_skills(draft: &Draft<'_>, plan: &mut Plan) -> Result<()> {
    let mut skills = Vec::new();
    for change in draft.changes.values() {
        if let Some(Replacement::Skill { name, quotes }) = &change.replaced_by {
            skills.push((name, quotes));
        }
    }
    if skills.is_empty() {
        return Ok(());
    }
    // Without the records, a stale skill would pass for a live one.
    draft.home.usage()?;
    let mut relied = Relied::ever(draft.home)?;
    for (name, quotes) in skills {
        *relied.skills.entry(name.clone()).or_default() += 1;
        for quotes in quotes.chunk_by(|a, b| a.path == b.path) {
            guard_quotes(draft.home, quotes, plan)?;
        }
    }
    plan.store(relied::FILE, &relied)
}

/// `quotes` are all from one file.
fn guard_quotes(home: &Home, quotes: &[Quote], plan: &mut Plan) -> Result<()> {
    let Some(Quote { path, .. }) = quotes.first() else { return Ok(()) };
    let bytes = read::bytes(path, read::TEXT_LIMIT)?;
    let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
    if !quotes.iter().all(|quote| text.contains(&quote.text)) {
        let error = Error::new(msg!("memory-skill-changed", "has just changed; nothing was done")).at(path);
        return Err(error.hint(msg!("memory-run-again", "run the command again")));
    }
    plan.guard_file(home.relative(path), Expect::content(bytes.as_deref()));
    Ok(())
}

/// Logs the entry as it was.
fn record(draft: &Draft<'_>, place: Place, change: &Change, now: Time, plan: &mut Plan) {
    let (skill, keeper) = match &change.replaced_by {
        Some(Replacement::Skill { name, .. }) => (Some(name), None),
        Some(Replacement::Entry(keeper)) => (None, Some(draft.text(*keeper))),
        None => (None, None),
    };
    let row = json!({
        "format": 1, "time": time::iso(now), "entry": place.to_string(), "action": change.action.name(),
        "reason": change.reason, "skill": skill, "text": draft.text(place), "keeper": keeper,
    });
    plan.append(removed_entries::FILE, row.to_string());
    plan.action(change.action.name(), place.to_string());
}

fn describe(draft: &Draft<'_>, place: Place, change: &Change) -> Message {
    let entry = format!("{place} \"{}\"", excerpt(draft.text(place), 48));
    let what = match change.action {
        Action::Remove => msg!("memory-did-remove", "remove {$entry}", entry),
        Action::Trim => msg!("memory-did-trim", "trim {$entry}", entry),
        Action::Edit => msg!("memory-did-edit", "edit {$entry}", entry),
        Action::Merge => msg!("memory-did-merge", "merge {$entry}", entry),
        Action::Move => {
            msg!(
                "memory-did-move",
                "move {$entry} to {$file}",
                entry,
                file = slashed(&draft.settings.memory.context_file)
            )
        }
    };
    match &change.replaced_by {
        Some(Replacement::Skill { name, .. }) => {
            msg!("memory-did-rely", "{$what}, relying on skill {$name}", what, name)
        }
        _ => what,
    }
}

fn new_size(home: &Home, target: Target, rewrites: &[Rewrite]) -> Option<Message> {
    let rewrite = rewrites.iter().find(|rewrite| rewrite.path == target.path())?;
    let (before, limit) = (home.memory(target).ok()?.chars(), target.limit(home.config_or_empty()));
    let after = MemoryFile::parse(rewrite.text.clone().into_bytes(), Path::new("")).chars();
    Some(msg!(
        "memory-new-size",
        "{$file}: {$before} → {$after} characters, {$used}% full",
        file = target.file_name(),
        before,
        after,
        used = after * 100 / limit
    ))
}
