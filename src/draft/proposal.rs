//! All that follows from a draft: the plan, the words before and after, and the figures.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::Draft;
use crate::base::error::{Error, Result};
use crate::change;
use crate::hermes::Home;
use crate::hermes::index::{Index, View};
use crate::hermes::memory::{MemoryFile, Target};
use crate::job::{Answer, Proposal};
use crate::ledger;
use crate::memory::draft::Written;
use crate::messages::{Message, msg};

/// A memory file's characters before and after, and its limit after.
#[derive(Serialize)]
struct FileSize {
    chars_before: usize,
    chars: usize,
    limit: usize,
}

/// The bytes of the skill index.
#[derive(Serialize)]
struct IndexSize {
    bytes_before: usize,
    bytes: usize,
}

impl Draft<'_> {
    pub fn propose(&self) -> Result<Proposal> {
        self.proposal().map_err(Error::nothing_changed)
    }

    fn proposal(&self) -> Result<Proposal> {
        let mut proposal = Proposal::default();
        // First, so that the rows which other ops add come after the rewritten ledger.
        if !self.ledger_lines.is_empty() {
            let lines = HashSet::from_iter(self.ledger_lines.iter().map(String::as_str));
            ledger::prune::fix::plan_fixes(self.cx, &lines, &mut proposal)?;
        }
        self.skills.add_to(&mut proposal)?;
        self.hermes.add_to(&mut proposal);
        self.history.add_to(&mut proposal)?;

        let written = self.memory.written();
        let after = self.skills_after(&proposal);
        let mut remarks = self.memory.remarks.clone();
        remarks.append(self.skills.remarks());
        remarks.append(self.remarks.clone());
        remarks.append(self.check(&written, after.as_ref().unwrap_or(self.cx.home))?);

        let files = self.memory.files(&written)?;
        files.iter().try_for_each(|file| self.history.refuse_second_fix(&file.path))?;
        if !files.is_empty() {
            if proposal.plan.is_empty() {
                proposal.plan.title = msg!("memory-tidy-title", "tidy memory");
            }
            self.memory.add_to(&mut proposal.plan, &written, &files, self.cx.now)?;
            files.iter().for_each(|file| proposal.preview.push_block(file.diff()));
        }
        proposal.done.append(self.memory.account(&written));
        proposal.preview.append(remarks.clone());
        proposal.done.append(remarks.clone());
        proposal.remarks.append(remarks);

        proposal.add_json("files", self.file_sizes(&written));
        if let Some(after) = after {
            proposal
                .add_json("index", IndexSize { bytes_before: index_bytes(self.cx.home), bytes: index_bytes(&after) });
        }
        Ok(proposal)
    }

    /// The home with its skills and settings as they will be, if the change has to do with skills.
    fn skills_after(&self, proposal: &Proposal) -> Option<Home> {
        let library = match change::predict(self.cx.home, &proposal.plan) {
            Some(library) => library,
            None if self.hermes.switches_skills() => self.cx.home.library().clone(),
            None => return None,
        };
        Some(self.hermes.home_afresh().with_library(library))
    }

    fn file_sizes(&self, written: &Written) -> BTreeMap<&'static str, FileSize> {
        let mut sizes = BTreeMap::new();
        for target in Target::BOTH {
            let chars_before = self.cx.home.memory(target).map_or(0, MemoryFile::chars);
            let size = FileSize { chars_before, chars: written.chars(target), limit: self.memory.limit(target) };
            sizes.insert(target.file_name(), size);
        }
        sizes
    }

    /// Like [`Self::propose`], for a command that says so when it has nothing to do.
    pub fn propose_or_say_nothing_changes(&self) -> Result<Proposal> {
        let mut proposal = self.propose()?;
        if proposal.plan.is_empty() {
            proposal.done.push(nothing_to_change());
        }
        Ok(proposal)
    }

    /// What `--apply` would do, a line for each step.
    pub fn show(&self) -> Result<Answer> {
        let mut proposal = self.propose_or_say_nothing_changes()?;
        if !proposal.plan.is_empty() {
            proposal.done.push(msg!("memory-not-applied", "Nothing was changed. To do this, add --apply."));
        }
        Ok(proposal.into_dry_answer())
    }
}

fn index_bytes(home: &Home) -> usize {
    Index::build(home.library(), home, &View::default()).bytes()
}

pub fn nothing_to_change() -> Message {
    msg!("memory-nothing-to-change", "Nothing to change.")
}
