//! `memory-backup`: keeps versions of the memory files, and notices when one loses its content.

pub mod browse;
pub mod restore;
mod versions;

use std::path::{Path, PathBuf};

use self::versions::{FOLDER, NOTES, Notes, Tracked};
use super::{Context, Job, Outcome};
use crate::change::{BACKUP_BENCH, Plan};
use crate::error::Result;
use crate::hermes::Home;
use crate::hermes::memory::MemoryFile;
use crate::report::{Finding, Rule, Severity};
use crate::settings::Settings;
use crate::text::{quote, thousands};
use crate::time::{self, Time};

pub static JOB: Job = Job { name: "memory-backup", rules: &[&SHRUNK], writes: true, reads_bodies: false, decide };

static SHRUNK: Rule = Rule::new(
    "memory-shrunk",
    Severity::Error,
    "Memory has been lost",
    "A memory file has vanished or lost over half of its characters, and not through `memory-tidy`. The last backup \
     before the loss is never rotated out. If the loss was meant, do nothing: the finding closes after 30 days.",
);

const OPEN_DAYS: u64 = 30;

fn decide(cx: &Context<'_>) -> Result<Outcome> {
    let (mut outcome, mut plan) = (Outcome::default(), Plan::new("back up memory"));
    let mut files = Vec::new();
    for file in Tracked::all(cx.settings) {
        match file.now(cx.home) {
            Ok(content) => files.push((file, content)),
            Err(error) => outcome.failures.push(error.so("it was not backed up")),
        }
    }
    let (mut ids, before) = (versions::ids(cx.home)?, Notes::load(cx.home));
    let mut notes = before.clone();
    for (file, content) in &files {
        // A file that is back as it was before a change of ours is no longer meant to be smaller.
        if let Some(last) =
            ids.last().filter(|id| file.in_backup(cx.home, id).is_ok_and(|old| old.bytes == content.bytes))
        {
            notes.intended.get_mut(last).map(|sizes| sizes.remove(&file.name));
        }
        outcome.findings.extend(loss(cx, file, content, &ids, &mut notes));
    }

    versions::add(cx.home, &files, &mut ids, cx.now, &mut plan)?;
    // While a file cannot be read, the old backups may be all that is left of it.
    let surplus = if outcome.failures.is_empty() { ids.len().saturating_sub(cx.settings.memory.backups) } else { 0 };
    for old in ids.iter().take(surplus).filter(|id| !notes.last_good.contains_key(*id)) {
        plan.discard(Path::new(FOLDER).join(old), BACKUP_BENCH, None);
        plan.action("expire-backup", old);
    }
    notes.last_good.retain(|id, _| ids.contains(id));
    notes.intended.retain(|id, _| ids.contains(id));
    if notes != before {
        plan.store(NOTES, &notes)?;
    }
    outcome.metric("backups", ids.len() - plan.actions.iter().filter(|it| it.action == "expire-backup").count());
    outcome.metric("latest", ids.last().cloned());
    Ok(Outcome { plan, ..outcome })
}

/// Notes the last good backup before every loss in a file's history, and reports the latest loss
/// that the file has not recovered from.
fn loss(cx: &Context<'_>, file: &Tracked, content: &MemoryFile, ids: &[String], notes: &mut Notes) -> Option<Finding> {
    let size_in = |id| file.in_backup(cx.home, id).map_or(0, |old| old.chars());
    let sizes: Vec<_> =
        ids.iter().map(|id| (size_in(id), time::from_stamp(id))).chain([(content.chars(), None)]).collect();
    let mut open = None;
    for (id, pair) in ids.iter().zip(sizes.windows(2)) {
        let &[(held, _), (next, next_at)] = pair else { continue };
        let expected = notes.intended.get(id).and_then(|sizes| sizes.get(&file.name)).copied().unwrap_or(held);
        if next * 2 < expected {
            let noticed = *notes.last_good.entry(id.clone()).or_insert(next_at.unwrap_or(cx.now));
            // Of losses that follow one another, the first has the fullest backup.
            if content.chars() * 2 < expected && cx.now < noticed + time::days(OPEN_DAYS) {
                open = Some((id, expected, open.map_or(id, |(_, _, fullest)| fullest)));
            }
        }
    }
    let (id, was, fullest) = open.filter(|_| file.target.is_some())?;
    let message = match content.bytes {
        None => format!("is gone; it had {} characters", thousands(was)),
        Some(_) => format!("went from {} characters to {}", thousands(was), thousands(content.chars())),
    };
    let finding = Finding::new(&SHRUNK, &file.name, message).identity(format!("{} {id}", file.name)).path(&file.path);
    let hint = cx.home.command(&format!("memory-backup restore {fullest} --file {}", quote(&file.name)));
    Some(finding.hint(hint).data("backup", fullest.as_str()).data("chars_before", was).data("chars", content.chars()))
}

/// For a plan that gives memory files the contents in `after`: backs them up first, and notes the
/// new sizes as meant, so that no loss is reported. Gives the id of the backup that undoes it.
pub fn around(
    home: &Home,
    settings: &Settings,
    now: Time,
    plan: &mut Plan,
    after: &[(PathBuf, Vec<u8>)],
) -> Result<Option<String>> {
    let files = Tracked::all(settings).into_iter().map(|file| file.now(home).map(|content| (file, content)));
    let (files, mut ids) = (files.collect::<Result<Vec<_>>>()?, versions::ids(home)?);
    versions::add(home, &files, &mut ids, now, plan)?;
    let Some(id) = ids.pop() else { return Ok(None) };
    let mut notes = Notes::load(home);
    for (path, bytes) in after {
        if let Some((file, _)) = files.iter().find(|(file, _)| file.path == *path) {
            notes
                .intended
                .entry(id.clone())
                .or_default()
                .insert(file.name.clone(), MemoryFile::parse(bytes.clone(), path).chars());
        }
    }
    plan.store(NOTES, &notes).map(|()| Some(id))
}
