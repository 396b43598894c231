//! `memory-backup restore`: whole files, or one entry, from a backup.

use super::versions::{self, Tracked};
use crate::change::{Expect, Lock, Plan};
use crate::command::{Proposal, Scene};
use crate::error::{Error, Result};
use crate::hermes::memory::{DELIMITER, MemoryFile, Target};
use crate::text::{inert_lines, thousands};

pub fn propose(scene: Scene<'_>, id: &str, only: Option<&str>, entry: Option<usize>) -> Result<Proposal> {
    let Scene { home, settings, now } = scene;
    let id = versions::find(home, id)?;
    let only = only.or(entry.map(|_| Target::Memory.file_name()));
    let named = |file: &Tracked| {
        only.is_none_or(|name| {
            [&file.name, file.name.trim_end_matches(".md")].iter().any(|it| it.eq_ignore_ascii_case(name))
        })
    };
    let (mut changes, mut available) = (Vec::new(), false);
    for file in Tracked::all(settings).into_iter().filter(named) {
        let (old, current) = (file.in_backup(home, &id)?, file.now(home)?);
        let content = match (entry, old.bytes.clone()) {
            (_, None) => continue,
            (None, Some(whole)) => Some(whole),
            (Some(number), Some(_)) => with_entry(&file, &current, &old, number)?,
        };
        available = true;
        changes.extend(
            content.filter(|content| Some(content) != current.bytes.as_ref()).map(|content| (file, current, content)),
        );
    }
    if !available {
        return Err(Error::new(format!("backup {id} has no {}", only.unwrap_or("memory file")))
            .hint(home.command("memory-backup list")));
    }
    if changes.is_empty() {
        return Ok(Proposal { done: "Nothing to restore: memory already has that.\n".into(), ..Proposal::default() });
    }

    let mut plan = Plan::new(format!("restore memory from {id}"));
    let after: Vec<_> = changes.iter().map(|(file, _, content)| (file.path.clone(), content.clone())).collect();
    let undo = super::around(home, settings, now, &mut plan, &after)?;
    let mut lines = Vec::new();
    // The context file first: a memory entry may point to it.
    for (file, current, content) in changes.into_iter().rev() {
        let chars = MemoryFile::parse(content.clone(), &file.path).chars();
        let limit = file.target.map(|target| target.limit(home.config_or_empty())).filter(|&limit| chars > limit);
        let over = limit.map(|limit| format!(", over its limit of {}", thousands(limit))).unwrap_or_default();
        let what = entry.map_or_else(|| file.name.clone(), |number| format!("entry {number} of {}", file.name));
        lines.insert(
            0,
            format!("{what} from {id}: {} → {} characters{over}", thousands(current.chars()), thousands(chars)),
        );
        file.target.into_iter().for_each(|target| plan.lock(Lock::Memory(target)));
        plan.write(&file.path, content, Expect::content(current.bytes.as_deref()));
        plan.action("restore", file.name);
    }
    let told = |verb: &str| lines.iter().map(|line| inert_lines(&format!("{verb} {line}"))).collect::<String>();
    let undo = undo
        .filter(|undo| *undo != id)
        .map(|undo| inert_lines(&format!("To undo: {}", home.command(&format!("memory-backup restore {undo}")))));
    Ok(Proposal {
        plan,
        preview: told("Would restore"),
        done: told("Restored") + &undo.unwrap_or_default(),
        ..Proposal::default()
    })
}

/// `current` with the nth entry of `old` at its end; `None` if it has that entry.
fn with_entry(file: &Tracked, current: &MemoryFile, old: &MemoryFile, number: usize) -> Result<Option<Vec<u8>>> {
    if let Some(error) = current.undecodable.as_ref().or(old.undecodable.as_ref()) {
        return Err(error.clone().so("nothing was changed"));
    }
    let entry = number.checked_sub(1).and_then(|index| old.entries.get(index)).filter(|_| file.target.is_some());
    let entry = entry.ok_or_else(|| {
        Error::new(format!("that backup's {} has no entry {number}", file.name))
            .hint("`memory-backup search` gives the numbers")
    })?;
    let mut entries: Vec<_> = current.entries.iter().map(|entry| entry.text.as_str()).collect();
    let is_missing = !entries.contains(&entry.text.as_str());
    entries.push(&entry.text);
    Ok(is_missing.then(|| entries.join(DELIMITER).into_bytes()))
}
