//! `memory-backup`: keeps versions of the memory files, and notices when one loses its content.

pub(super) mod age;
pub mod browse;
mod loss;
pub mod restore;
pub(super) mod versions;

use std::collections::HashSet;
use std::path::PathBuf;

use self::versions::{NOTES, Notes, Tracked, Version};
use crate::base::error::Result;
use crate::base::text;
use crate::base::time::Time;
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::memory::MemoryFile;
use crate::job::{Job, JobContext, Outcome};
use crate::messages::msg;
use crate::settings::Settings;

pub static JOB: Job = Job { name: "memory-backup", rules: &[&loss::SHRUNK], writes: true, reads_bodies: false, decide };

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (mut outcome, mut plan) = (Outcome::default(), Plan::new(msg!("memory-backup-title", "back up memory")));
    let mut current = Version { id: None, files: Vec::new() };
    for file in Tracked::all(cx.settings) {
        match file.now(cx.home) {
            Ok(content) => current.files.push((file, content)),
            Err(error) => {
                outcome.failures.push(error.with_consequence(msg!("memory-not-backed-up", "it was not backed up")))
            }
        }
    }
    let mut ids = versions::ids(cx.home)?;
    let notes_before = Notes::load(cx.home);
    let mut notes = notes_before.clone();

    // A backup that has outlived rotation is not the neighbour of the next one, so the two are not compared.
    let rotated = ids.len().saturating_sub(cx.settings.memory.backups);
    let recent = ids.iter().enumerate().filter(|(at, id)| *at >= rotated || !notes.last_good.contains_key(*id));
    let mut history: Vec<_> = recent.map(|(_, id)| Version::read(cx.home, cx.settings, id)).collect();
    if let Some(latest) = history.last() {
        notes.forget_undone_changes(latest, &current);
    }
    history.push(current.clone());
    for (file, _) in &current.files {
        let new = loss::record(cx, file, &history, &mut notes);
        if let Some((finding, loss)) = loss::finding(cx, file, &history, &notes) {
            // As a notice it waits in the outbox, however long delivery takes.
            if loss.is_some_and(|loss| new.contains(loss)) {
                plan.notices.push(finding.clone());
            }
            outcome.findings.push(finding);
        }
    }

    let earlier = ids.clone();
    let staying: HashSet<_> = current.all_entries().collect();
    versions::add(cx.home, &current, &staying, &mut ids, cx.now, &mut plan)?;
    // While a file cannot be read, the old backups may be all that is left of it.
    let surplus = if outcome.failures.is_empty() { ids.len().saturating_sub(cx.settings.memory.backups) } else { 0 };
    let mut count = ids.len();
    for (at, id) in earlier.iter().enumerate() {
        if at < surplus && !notes.last_good.contains_key(id) {
            versions::expire(cx.home, id, &mut plan);
            count -= 1;
        } else {
            let version = match history.iter().find(|version| version.id.as_ref() == Some(id)) {
                Some(version) => version,
                None => &Version::read(cx.home, cx.settings, id),
            };
            versions::add_to_history(cx.home, version, &mut plan)?;
            versions::withdraw(cx.home, version, &staying, &mut plan);
        }
    }
    notes.keep_only(&ids);
    if notes != notes_before {
        plan.store(NOTES, &notes)?;
    }
    outcome.metric("backups", count);
    outcome.metric("latest", ids.last().cloned());
    Ok(Outcome { plan, ..outcome })
}

/// For a plan that gives memory files the contents in `after`: backs them up first, and notes the
/// change as meant, so that no loss is reported. Gives the id of the backup that undoes it.
pub fn before_change(
    home: &Home,
    settings: &Settings,
    now: Time,
    plan: &mut Plan,
    after: &[(PathBuf, Vec<u8>)],
) -> Result<Option<String>> {
    let files = Tracked::all(settings).into_iter().map(|file| file.now(home).map(|content| (file, content)));
    let current = Version { id: None, files: files.collect::<Result<_>>()? };
    let mut changed = current.clone();
    for (file, content) in &mut changed.files {
        if let Some((path, bytes)) = after.iter().find(|(path, _)| *path == file.path) {
            *content = MemoryFile::parse(bytes.clone(), path);
        }
    }
    let staying: HashSet<_> = changed.all_entries().collect();
    let mut ids = versions::ids(home)?;
    for id in &ids {
        versions::withdraw(home, &Version::read(home, settings, id), &staying, plan);
    }
    versions::add(home, &current, &staying, &mut ids, now, plan)?;
    let Some(id) = ids.pop() else { return Ok(None) };
    let mut notes = Notes::load(home);
    for ((file, before), (_, content)) in current.files.iter().zip(&changed.files) {
        if after.iter().all(|(path, _)| *path != file.path) {
            continue;
        }
        if file.target.is_none() {
            file.keep_as_left(&id, content.bytes.clone().unwrap_or_default(), plan);
        }
        notes.intended.entry(id.clone()).or_default().insert(file.name.clone(), content.chars());
        let staying: HashSet<_> = file.entries(content).into_iter().collect();
        let earlier: HashSet<_> = file.entries(before).into_iter().collect();
        notes.added.entry(id.clone()).or_default().extend(staying.difference(&earlier).map(text::md5));
        let removed = file.entries(before).into_iter().filter(|entry| !staying.contains(entry));
        notes.removed.entry(id.clone()).or_default().extend(removed.map(text::md5));
    }
    plan.store(NOTES, &notes).map(|()| Some(id))
}
