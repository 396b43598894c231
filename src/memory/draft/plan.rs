//! Turns a draft of memory into steps of a plan: a backup, the records, and the writes.

use serde::Serialize;

use super::{Action, MemoryDraft, Written, WrittenFile};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::time::{self, Time};
use crate::change::{Expect, Lock, Plan, Step};
use crate::finding::fix::Quote;
use crate::hermes::Home;
use crate::hermes::memory::Target;
use crate::memory::backup;
use crate::memory::kept::{self, Kept};
use crate::messages::msg;
use crate::skills::curator::relied::{self, Relied};

/// A line of the record of removed entries.
#[derive(Serialize)]
struct Row<'a> {
    time: String,
    entry: &'a str,
    action: &'a str,
    reason: &'a str,
    skill: Option<&'a str>,
    text: &'a str,
    keeper: Option<&'a str>,
}

impl MemoryDraft<'_> {
    /// `files` are those of `written`.
    pub fn add_to(&self, plan: &mut Plan, written: &Written, files: &[WrittenFile], now: Time) -> Result<()> {
        let home = self.home;
        home.config()?;
        let after = files.iter().map(|file| (file.path.clone(), file.text.clone().unwrap_or_default().into_bytes()));
        backup::before_change(home, self.settings, now, plan, &Vec::from_iter(after))?;
        // An entry may be replaced by one in another file, so all must stay as they were read.
        for target in Target::BOTH {
            plan.lock(Lock::Memory(target));
            if let Ok(file) = home.memory(target) {
                plan.guard_file(target.path(), Expect::content(file.bytes.as_deref()));
            }
        }
        if self.changes.iter().any(|change| change.leave.keeper.is_some()) {
            let notes = read::bytes(&home.path(&self.notes_path), read::TEXT_LIMIT)?;
            plan.guard_file(&self.notes_path, Expect::content(notes.as_deref()));
        }
        self.rely_on_skills(plan)?;
        self.keep_unmoved(plan)?;
        self.record(now, plan);
        for (action, subject) in self.actions(written) {
            plan.action(action, subject);
        }

        let has_moves = self.changes.iter().any(|change| matches!(change.action, Action::Move { .. }));
        for WrittenFile { path, was, text } in files.iter().cloned() {
            let is_closed = path == self.notes_path && (has_moves || was.is_none());
            let was = Expect::content(was.as_deref());
            match text {
                Some(text) if is_closed => plan.write_private(path, text, was),
                Some(text) => plan.write(path, text.into_bytes(), was),
                None => plan.step(Step::Remove { path, was }),
            }
        }
        Ok(())
    }

    /// What it does and to what, as JSON names them.
    fn actions(&self, written: &Written) -> Vec<(&'static str, String)> {
        let mut actions = Vec::from_iter(self.changes.iter().map(|it| (it.action.name(), it.subject.clone())));
        actions.extend(self.reformatted.iter().map(|target| ("mend", target.file_name().to_owned())));
        actions.extend(self.added_to.iter().map(|target| ("add", target.file_name().to_owned())));
        actions.extend(self.restored.iter().map(|target| ("restore", target.file_name().to_owned())));
        if written.pointer.is_some() && self.changes.is_empty() {
            actions.push(("point", self.notes_name()));
        }
        actions
    }

    /// Makes the plan depend on the skills that replace entries, and tells the curator of them.
    fn rely_on_skills(&self, plan: &mut Plan) -> Result<()> {
        if self.changes.iter().all(|change| change.leave.skill.is_none()) {
            return Ok(());
        }
        // Without the usage records, a skill that is about to be archived would pass for one that stays.
        self.home.usage()?;
        let mut relied = Relied::ever(self.home)?;
        for leave in self.changes.iter().map(|change| &change.leave) {
            let Some(name) = &leave.skill else { continue };
            *relied.skills.entry(name.clone()).or_default() += 1;
            for quotes in leave.quotes.chunk_by(|a, b| a.path == b.path) {
                guard_quotes(self.home, quotes, plan)?;
            }
        }
        plan.store(relied::FILE, &relied)
    }

    /// What comes back from the notes file would otherwise be moved again.
    fn keep_unmoved(&self, plan: &mut Plan) -> Result<()> {
        let unmoved = Vec::from_iter(self.changes.iter().filter(|change| change.action == Action::Unmove));
        if unmoved.is_empty() {
            return Ok(());
        }
        let mut file = Kept::load(self.home)?;
        file.kept.extend(unmoved.iter().map(|change| kept::key(kept::ENTRY, &change.text)));
        file.store(plan)
    }

    /// Logs each entry as it was.
    fn record(&self, now: Time, plan: &mut Plan) {
        let mut rows = Vec::new();
        for change in &self.changes {
            let row = Row {
                time: time::iso(now),
                entry: &change.subject,
                action: change.action.name(),
                reason: change.by.reason(),
                skill: change.leave.skill.as_deref(),
                text: &change.text,
                keeper: change.leave.keeper.as_deref(),
            };
            rows.extend(serde_json::to_string(&row));
        }
        if !rows.is_empty() {
            plan.step(Step::RecordRemoved { entries: rows });
        }
    }
}

/// `quotes` are all from one file.
fn guard_quotes(home: &Home, quotes: &[Quote], plan: &mut Plan) -> Result<()> {
    let Some(Quote { path, .. }) = quotes.first() else { return Ok(()) };
    let bytes = read::bytes(path, read::TEXT_LIMIT)?;
    let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
    if !quotes.iter().all(|quote| text.contains(&quote.text)) {
        let error = Error::new(msg!("memory-skill-changed", "has just changed")).at(path);
        return Err(error.hint(msg!("memory-run-again", "run the command again")));
    }
    plan.guard_file(home.relative(path), Expect::content(bytes.as_deref()));
    Ok(())
}
