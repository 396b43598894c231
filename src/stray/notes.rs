//! Notes beside the two memory files that nothing points to.

use std::path::PathBuf;

use super::mentions::Mentions;
use super::misplaced::is_really_at;
use super::{Audit, adding};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::memory::{MemoryFile, Target};
use crate::hermes::{Home, file_access};
use crate::job::JobContext;
use crate::language::words::is_chinese;
use crate::messages::{Language, Message, count, msg};

pub static RULE: Rule = Rule {
    id: "notes-unread",
    impact: Impact::Risk,
    title: "Notes that nothing points to",
    why: "The agent does not know that they exist.",
    explanation: "Of `memories/`, Hermes reads only `MEMORY.md` and `USER.md`. These files are not named in memory, \
                  `SOUL.md`, a skill, a cron job or a script. It is a note while they are under a week old, or if a \
                  memory provider might read them.",
    example: "Memory was full, so the agent wrote `memories/billing.md`, and never opened it again.",
    fix: Some("add one line to memory that points to them"),
    ..Rule::USUAL
};

/// A shorter file is a heading or a placeholder.
const LEAST_BYTES: u64 = 40;
const MOST_FILES: usize = 500;
/// With more, a pointer names their folder.
const MOST_NAMED: usize = 6;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let cx = audit.cx;
    for folder in ["memories", "memory"].into_iter().filter(|it| is_really_at(cx.home, it.as_ref())) {
        let notes = unread(cx, folder)?;
        let Some(oldest) = notes.iter().map(|(_, written)| *written).min() else { continue };
        let files = Vec::from_iter(notes.into_iter().map(|(file, _)| file));
        let names = Vec::from_iter(files.iter().map(|file| slashed(file.strip_prefix(folder).unwrap_or(file))));
        let message = msg!(
            "stray-notes",
            "nothing points to {$files} here, and Hermes does not read them by itself: {$names}",
            files = count::files(names.len()),
            names = Message::some_of(&names, 3)
        );
        let hint = msg!("stray-notes-hint", "ask the agent to read them, and to keep what matters in a skill");
        let mut finding = Finding::new(&RULE, folder, message).path(folder).hint(hint).data("files", &names);
        finding.fix = pointing(cx.home, &files);
        if cx.now - oldest < time::days(7) || super::provider::name(cx.home.config()?).is_some() {
            finding = finding.identity(format!("{folder} perhaps")).severity(Severity::Info).impact(Impact::Minor);
        }
        audit.outcome.findings.extend(news_when_doubled(finding, names.len()));
    }
    Ok(())
}

/// Each by its path from the home, with the time that it was written.
fn unread(cx: &JobContext<'_>, folder: &str) -> Result<Vec<(PathBuf, Time)>> {
    let home = cx.home;
    let walk = walkdir::WalkDir::new(home.path(folder)).min_depth(1).max_depth(2).sort_by_file_name();
    let mut notes = Vec::new();
    for entry in walk.into_iter().filter_entry(may_be_a_note).flatten().take(MOST_FILES) {
        let file = home.relative(entry.path());
        let Ok(metadata) = entry.metadata() else { continue };
        let is_text = file.extension().is_some_and(|it| it == "md" || it == "txt");
        if is_text
            && metadata.is_file()
            && metadata.len() >= LEAST_BYTES
            && file != cx.settings.memory.context_file
            && !is_copy_of_memory(home, &MemoryFile::read(entry.path()).unwrap_or_default())?
        {
            notes.push((file.to_owned(), metadata.modified().map_or(cx.now, Time::from)));
        }
    }
    if notes.is_empty() {
        return Ok(notes);
    }
    // A note that is pointed to may point to others.
    let mut mentions = Mentions::of(cx)?;
    loop {
        let pointed_to = Vec::from_iter(notes.extract_if(.., |(file, _)| mentions.covers(file)));
        if pointed_to.is_empty() {
            return Ok(notes);
        }
        for (file, _) in pointed_to {
            mentions.add_file(&home.path(file));
        }
    }
}

/// Not the memory files, their copies or what is hidden.
fn may_be_a_note(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_put_aside = ["backup", "archive", ".bak"].iter().any(|word| name.to_lowercase().contains(word));
    !is_put_aside && !["MEMORY", "USER", "README", "_", "."].iter().any(|start| name.starts_with(start))
}

/// Whether it has an entry that memory has too. What else it has was then forgotten on purpose.
pub fn is_copy_of_memory(home: &Home, file: &MemoryFile) -> Result<bool> {
    for target in Target::BOTH {
        let entries = &home.memory(target)?.entries;
        if file.entries.iter().take(MOST_FILES).any(|entry| entries.iter().any(|own| own.text == entry.text)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The fix that tells the agent of `files`, which are all in one folder of the home or below it.
pub fn pointing(home: &Home, files: &[PathBuf]) -> Option<Fix> {
    if file_access::obstacle(home).is_some() {
        return None;
    }
    let folder = files.first()?.ancestors().skip(1).find(|folder| files.iter().all(|it| it.starts_with(folder)))?;
    let paths = match files {
        [file] => format!("`{}`", slashed(&home.path(file))),
        _ => {
            let named = files.iter().take(MOST_NAMED).map(|file| slashed(file.strip_prefix(folder).unwrap_or(file)));
            let more = if files.len() > MOST_NAMED { ", …" } else { "" };
            format!("`{}/` ({}{more})", slashed(&home.path(folder)), Vec::from_iter(named).join(", "))
        }
    };
    let is_in_chinese = is_chinese(&home.memory(Target::Memory).ok()?.text);
    let entry = msg!("stray-pointer", "More notes, to read when their subject comes up: {$paths}", paths);
    let text = entry.render_in(if is_in_chinese { Language::Chinese } else { Language::English });
    adding(home, Target::Memory, vec![text], msg!("stray-fix-point", "add one line to memory that points there"))
}

/// Makes the finding news again each time that there are twice as many.
pub fn news_when_doubled(finding: Finding, number: usize) -> Option<Finding> {
    finding.banded(number as f64, &[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0], number as f64)
}
