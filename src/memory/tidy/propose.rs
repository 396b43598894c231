//! Turns a draft into steps of a plan: a backup, the records, and the writes.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{excerpt, slashed};
use crate::base::time::{self, Time};
use crate::change::{Expect, Lock, Plan};
use crate::finding::fix::memory::{Quote, Replacement};
use crate::hermes::Home;
use crate::hermes::memory::{MemoryFile, Place, Target};
use crate::job::{Answer, Proposal};
use crate::memory::backup;
use crate::memory::draft::{Action, Change, Draft, Drafted, Rewrite};
use crate::messages::{Lines, Message, msg};
use crate::skills::curator::relied::{self, Relied};
use crate::store::removed_entries;

pub fn proposal(draft: &Draft<'_>, now: Time) -> Result<Proposal> {
    let mut proposal = Proposal::default();
    add_to(&mut proposal, draft, now)?;
    Ok(proposal)
}

pub fn add_to(proposal: &mut Proposal, draft: &Draft<'_>, now: Time) -> Result<()> {
    let home = draft.home;
    let result = draft.result().map_err(Error::nothing_changed)?;
    let rewrites = draft.rewrites(&result).map_err(Error::nothing_changed)?;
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
    backup::before_change(home, draft.settings, now, plan, &after)?;
    // An entry may be replaced by one in the other file, so both must stay as they were audited.
    for target in Target::BOTH {
        plan.lock(Lock::Memory(target));
        if let Ok(file) = home.memory(target) {
            plan.guard_file(target.path(), Expect::content(file.bytes.as_deref()));
        }
    }
    rely_on_skills(draft, plan)?;
    if result.context_text().is_none()
        && draft.changes.values().any(|change| matches!(change.replaced_by, Some(Replacement::Note(_))))
    {
        let path = &draft.settings.memory.context_file;
        plan.guard_file(path, Expect::content(read::bytes(&home.path(path), read::TEXT_LIMIT)?.as_deref()));
    }
    record(draft, &result, now, plan);
    for rewrite in &rewrites {
        let was = Expect::content(rewrite.was.as_deref());
        match rewrite.path == draft.settings.memory.context_file && !draft.moves.is_empty() {
            true => plan.write_private(&rewrite.path, rewrite.text.clone(), was),
            false => plan.write(&rewrite.path, rewrite.text.clone().into_bytes(), was),
        }
        proposal.preview.push_block(rewrite.diff());
    }
    proposal.preview.append(draft.remarks.clone());
    proposal.done.append(account(draft, &result, &rewrites));
    Ok(())
}

/// What `--apply` would do with `draft`.
pub fn show(draft: &Draft<'_>) -> Result<Answer> {
    let result = draft.result()?;
    let rewrites = draft.rewrites(&result).map_err(Error::nothing_changed)?;
    let mut text = account(draft, &result, &rewrites);
    text.push(match rewrites.is_empty() {
        true => nothing_to_change(),
        false => msg!("memory-not-applied", "Nothing was changed. To do this, add --apply."),
    });
    let actions = draft.changes.iter().map(|(place, change)| (change.action.name(), place));
    let actions = actions.chain(draft.moves.iter().map(|moved| ("move", &moved.place)));
    let actions: Value =
        actions.map(|(action, place)| json!({"action": action, "subject": place.to_string()})).collect();
    let files = sizes(draft.home, &result);
    Ok(Answer::new(text, json!({"dry_run": true, "findings": [], "actions": actions, "metrics": {}, "files": files})))
}

/// For JSON: each file's characters before and after, and its limit.
pub fn sizes(home: &Home, result: &Drafted) -> Value {
    let size = |target: Target| {
        let (before, limit) = (home.memory(target).map_or(0, MemoryFile::chars), target.limit(home.config_or_empty()));
        (target.file_name(), json!({"chars_before": before, "chars": result.chars(target), "limit": limit}))
    };
    Target::BOTH.into_iter().map(size).collect()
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

/// Logs each entry as it was, and lists the plan's actions.
fn record(draft: &Draft<'_>, result: &Drafted, now: Time, plan: &mut Plan) {
    let context_name = draft.settings.memory.context_file.file_name().unwrap_or_default().to_string_lossy();
    let mut log = |subject: String, action: &str, reason: &str, text: &str, replaced_by: Option<&Replacement>| {
        let (skill, keeper) = match replaced_by {
            Some(Replacement::Skill { name, .. }) => (Some(name), None),
            Some(Replacement::Entry(keeper)) => (None, Some(draft.text(*keeper))),
            Some(Replacement::Note(keeper)) => (None, Some(keeper.as_str())),
            None => (None, None),
        };
        let row = json!({
            "format": 1, "time": time::iso(now), "entry": subject, "action": action,
            "reason": reason, "skill": skill, "text": text, "keeper": keeper,
        });
        plan.append(removed_entries::FILE, row.to_string());
        plan.action(action, subject);
    };
    for (&place, change) in &draft.changes {
        log(place.to_string(), change.action.name(), change.reason, draft.text(place), change.replaced_by.as_ref());
    }
    for moved in &draft.moves {
        log(moved.place.to_string(), "move", moved.reason, &moved.text, None);
    }
    for (text, to) in &draft.taken_notes {
        match to {
            Some(target) => log(target.file_name().to_owned(), "unmove", "by hand", text, None),
            None => log(context_name.to_string(), "remove", "memory-duplicate", text, None),
        }
    }
    draft.reformatted.iter().for_each(|target| plan.action("mend", target.file_name()));
    if result.pointer.is_some() && draft.repoints {
        plan.action("point", context_name);
    }
}

/// What the draft does, a line for each entry, and how full it leaves the files.
fn account(draft: &Draft<'_>, result: &Drafted, rewrites: &[Rewrite]) -> Lines {
    let (mut lines, context_file) = (Lines::default(), slashed(&draft.settings.memory.context_file));
    for file in draft.reformatted.iter().map(|target| target.file_name()) {
        lines.push(msg!("memory-did-reformat", "reformat {$file}", file));
    }
    for (&place, change) in &draft.changes {
        lines.push(describe(draft, place, change));
        for text in &change.becomes {
            lines.push_indented(Message::text(format!("→ {}", excerpt(text, 400))));
        }
    }
    let mut moves: Vec<_> = draft.moves.iter().zip(&result.topics).collect();
    moves.sort_by_key(|(moved, _)| moved.place);
    for (moved, topic) in moves {
        let entry = format!("{} \"{}\"", moved.place, excerpt(&moved.text, 48));
        lines.push(msg!(
            "memory-did-move",
            "move {$entry} to {$file}, under \"{$topic}\"",
            entry,
            file = &context_file,
            topic
        ));
    }
    for (text, to) in &draft.taken_notes {
        let entry = excerpt(text, 48);
        lines.push(match to {
            Some(to) => msg!("memory-did-unmove", "bring \"{$entry}\" back to {$file}", entry, file = to.file_name()),
            None => msg!("memory-did-remove-note", "remove \"{$entry}\" from {$file}", entry, file = &context_file),
        });
    }
    if let Some(pointer) = &result.pointer {
        lines.push(msg!("memory-did-point", "leave this pointer: {$pointer}", pointer));
    }
    lines.append(draft.remarks.clone());
    lines.append(Target::BOTH.into_iter().filter_map(|target| new_size(draft.home, target, rewrites)).collect());
    lines
}

fn describe(draft: &Draft<'_>, place: Place, change: &Change) -> Message {
    let entry = format!("{place} \"{}\"", excerpt(draft.text(place), 48));
    let what = match change.action {
        Action::Remove => msg!("memory-did-remove", "remove {$entry}", entry),
        Action::Trim => msg!("memory-did-trim", "trim {$entry}", entry),
        Action::Edit => msg!("memory-did-edit", "edit {$entry}", entry),
        Action::Merge => msg!("memory-did-merge", "merge {$entry}", entry),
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
