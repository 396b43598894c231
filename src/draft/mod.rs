//! The home as a change would leave it.
//!
//! Commands and rules only choose [`Op`]s. A [`Draft`] applies them in memory, each to what those before it have left.
//! Then [`check`] looks at the end state once, and all that follows comes from the draft: the journal's plan, the
//! ledger's rows, the preview, the JSON and the figures.

mod check;
mod hermes;
mod proposal;
mod repair;

use std::collections::HashSet;

use self::hermes::HermesDraft;
pub use self::proposal::nothing_to_change;
pub use self::repair::repair;
use crate::base::error::{Error, Result};
use crate::finding::Finding;
use crate::finding::fix::{ChosenBy, Fix, Leave, Op};
use crate::history::restore::Restoring;
use crate::job::{Context, Proposal};
use crate::memory::backup::restore;
use crate::memory::draft::MemoryDraft;
use crate::messages::{Lines, msg};
use crate::skills::draft::SkillsDraft;
use crate::skills::split::Request;

pub struct Draft<'a> {
    cx: Context<'a>,
    pub memory: MemoryDraft<'a>,
    pub skills: SkillsDraft<'a>,
    hermes: HermesDraft<'a>,
    history: Restoring<'a>,
    /// The MD5 of each line to take out of the ledger.
    ledger_lines: HashSet<String>,
    /// What the user should know besides the changes.
    pub remarks: Lines,
}

impl<'a> Draft<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            memory: MemoryDraft::new(cx.home, cx.settings),
            skills: SkillsDraft::new(cx),
            hermes: HermesDraft::new(cx.home),
            history: Restoring::new(cx),
            ledger_lines: HashSet::new(),
            remarks: Lines::default(),
        }
    }

    /// The draft of these fixes, each with its finding. They must have been found in the home as `cx` has it.
    pub fn of_fixes<'f>(cx: Context<'a>, fixes: impl IntoIterator<Item = (&'f Finding, &'f Fix)>) -> Result<Self> {
        let mut ops = Vec::new();
        for (finding, fix) in fixes {
            ops.extend(fix.ops.iter().map(|op| (op, ChosenBy::Rule(finding.rule))));
        }
        ops.sort_by_key(|(op, _)| turn(op));
        let mut draft = Self::new(cx);
        for (op, by) in ops {
            draft.apply(op, by)?;
        }
        Ok(draft)
    }

    pub fn apply(&mut self, op: &Op, by: ChosenBy) -> Result<()> {
        self.make(op, by).map_err(|error| by.blame(error).nothing_changed())
    }

    fn make(&mut self, op: &Op, by: ChosenBy) -> Result<()> {
        match op {
            Op::Move { entries, topic } => self.memory.move_entries(entries, topic.as_deref(), by)?,
            Op::Rewrite { entries, text, leave } => self.memory.replace(entries, Some(text), leave, by)?,
            Op::Remove { entries, leave } => self.memory.replace(entries, None, leave, by)?,
            Op::ToSkill { entries, skill } => self.move_to_skill(entries, skill, by)?,
            Op::Unmove { notes } => self.memory.unmove(notes, by)?,
            Op::MakeRoom { file, percent } => self.memory.make_room(*file, *percent, by)?,
            Op::Reformat { file } => self.memory.reformat(*file),
            Op::Repoint => self.memory.repoint()?,
            Op::MoveNotes { to } => self.memory.move_notes(to)?,
            Op::AddEntries { file, texts } => self.memory.add_entries(*file, texts)?,
            Op::RestoreMemory { file, .. } if self.history.has_memory_file(file) => {}
            Op::RestoreMemory { backup, file } => {
                for (target, content) in restore::with_what_is_missing(self.cx, backup, file, &mut self.remarks)? {
                    self.memory.restore(target, content)?;
                }
            }

            Op::Split { skill, sections, file, target } => {
                self.skills.split(skill, Request { sections, file: file.as_deref(), target: *target }, by)?;
            }
            Op::Merge { skills, into, description } => {
                for edit in self.skills.merge(skills, into)? {
                    self.hermes.edit(&edit)?;
                }
                if let Some(text) = description {
                    self.skills.describe(into, text, false)?;
                }
            }
            Op::Describe { skill, text, drop } => self.skills.describe(skill, text, *drop)?,
            Op::Write { skill, file, replace, text, drop } => {
                self.skills.write(skill, file, replace.as_deref(), text, *drop, by)?;
            }
            Op::RenameSkill { dir, name } => self.skills.rename(dir, name)?,
            Op::CopyFile { skill, from, to } => self.skills.copy_file(skill, from, to)?,
            Op::EditLines { skill, file, edits } => self.skills.edit_lines(skill.as_deref(), file, edits)?,
            Op::RenameFile { skill, from, to } => self.skills.rename_file(skill, from, to)?,
            Op::RemoveFiles { skill, files } => self.skills.remove_files(skill, files)?,
            Op::MoveFolder { from, to } => self.skills.move_folder(from, to),
            Op::RemoveFolder { skill, dir, below } => self.skills.remove_folder(skill, dir, below, by),
            Op::Archive { dirs, absorbed_into } => self.skills.archive(dirs, absorbed_into.as_deref()),
            Op::Restore { name } => self.skills.restore(name),
            Op::BringBack { losses } => self.skills.expect_back(self.history.losses(losses)?),
            Op::Pin { name } => self.skills.pin(name),
            Op::MarkLive { name } => self.skills.mark_live(name, by),
            Op::MarkArchived { name, at } => self.skills.mark_archived(name, *at, by),
            Op::DropRecord { name } => self.skills.drop_record(name, by),
            Op::ResumeCurator => self.skills.resume_curator(),

            Op::DropLedgerLine { md5 } => _ = self.ledger_lines.insert(md5.clone()),
            Op::DeleteOutputs { dir } => self.hermes.delete_outputs(dir)?,
            Op::Hermes { edit } => {
                self.hermes.edit(edit)?;
                self.memory.use_limits_of(self.hermes.home().config_or_empty());
            }
        }
        Ok(())
    }

    fn move_to_skill(&mut self, entries: &[String], skill: &str, by: ChosenBy) -> Result<()> {
        let name = &self.skills.own_skill(skill)?.name;
        let earlier = self.memory.changes.len();
        self.memory.replace(entries, None, &Leave { skill: Some(name.clone()), ..Leave::default() }, by)?;
        self.memory.changes.iter().skip(earlier).try_for_each(|change| self.skills.add_entry(name, &change.text))
    }
}

/// Fixes come in no order of their own. This one makes each see what bears on it: what was lost is back before
/// anything is judged, and only what no other fix takes is moved, and no more of it than is still needed. Line edits
/// count lines as they are now, so they come before all that moves text.
fn turn(op: &Op) -> i8 {
    match op {
        Op::BringBack { .. } => -1,
        Op::RestoreMemory { .. } | Op::Restore { .. } => 0,
        Op::Hermes { .. } => 1,
        Op::MoveFolder { .. } | Op::RemoveFolder { .. } | Op::Archive { .. } => 2,
        Op::Move { .. } | Op::MoveNotes { .. } | Op::Split { .. } => 4,
        Op::MakeRoom { .. } | Op::RenameSkill { .. } => 5,
        _ => 3,
    }
}

/// Plans the fixes of `findings` as one change. One without a fix is an error.
pub fn propose_fixes(cx: Context<'_>, findings: &[&Finding]) -> Result<Proposal> {
    let mut fixes = Vec::new();
    for &finding in findings {
        fixes.push((finding, finding.fix.as_ref().ok_or_else(|| no_fix(finding))?));
    }
    Draft::of_fixes(cx, fixes)?.propose()
}

pub fn no_fix(finding: &Finding) -> Error {
    let finding_id = finding.short_fingerprint();
    let fault = msg!("fix-none", "{$finding_id} ({$rule}) has no automatic fix", finding_id, rule = finding.rule.id);
    Error { hint: finding.hint.clone().map(Box::new), ..Error::new(fault) }
}
