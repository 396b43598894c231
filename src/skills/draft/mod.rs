//! The skills' part of a draft: their files, their folders and Hermes's records of them, as the ops so far would leave
//! them. Paths are relative to the home.

mod accepted;
mod files;
pub mod follow;
mod header;
pub mod lines;
mod merge;
mod repairs;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use self::files::DraftFile;
use self::repairs::Repair;
pub use self::text::Overwritten;
use super::commands::restore;
use super::curator::archive_log::{Actor, ArchiveLog};
use super::curator::archiving;
use super::split::record::{Record, Splits};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::Lock;
use crate::hermes::library::Skill;
use crate::hermes::tree::Tree;
use crate::job::{Context, Proposal};
use crate::messages::{Lines, Message, msg};

pub struct SkillsDraft<'a> {
    cx: Context<'a>,
    /// Those that an op has touched, by the path that they have now.
    files: BTreeMap<PathBuf, DraftFile>,
    /// Where each folder goes that leaves Hermes's sight.
    moved: BTreeMap<PathBuf, PathBuf>,
    /// Each folder to archive, and the skill that takes its place.
    archived: BTreeMap<PathBuf, Option<String>>,
    restored: Vec<String>,
    brought_back: Vec<String>,
    repairs: Vec<Repair>,
    pinned: BTreeSet<String>,
    resumes_curator: bool,
    /// By the skill's name.
    splits: BTreeMap<String, Record>,
    /// Each skill that becomes a page of another, and that other.
    merged: Vec<(&'a Skill, &'a Skill)>,
    /// The folders of the skills that get a new description.
    described: BTreeSet<&'a Path>,
    pub overwritten: Vec<Overwritten>,
    /// A line for each op on a skill's text.
    told: Lines,
    remarks: Lines,
}

impl<'a> SkillsDraft<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self {
            cx,
            files: BTreeMap::new(),
            moved: BTreeMap::new(),
            archived: BTreeMap::new(),
            restored: Vec::new(),
            brought_back: Vec::new(),
            repairs: Vec::new(),
            pinned: BTreeSet::new(),
            resumes_curator: false,
            splits: BTreeMap::new(),
            merged: Vec::new(),
            described: BTreeSet::new(),
            overwritten: Vec::new(),
            told: Lines::default(),
            remarks: Lines::default(),
        }
    }

    pub fn move_folder(&mut self, from: &Path, to: &Path) {
        self.moved.insert(from.to_owned(), to.to_owned());
    }

    pub fn archive(&mut self, dirs: &[PathBuf], absorbed_into: Option<&str>) {
        self.archived.extend(dirs.iter().map(|dir| (dir.clone(), absorbed_into.map(str::to_owned))));
    }

    pub fn restore(&mut self, name: &str) {
        self.restored.push(name.to_owned());
    }

    /// For the skills that the history brings back.
    pub fn expect_back(&mut self, names: Vec<String>) {
        self.brought_back.extend(names);
    }

    pub fn pin(&mut self, name: &str) {
        self.pinned.insert(name.to_owned());
    }

    pub fn resume_curator(&mut self) {
        self.resumes_curator = true;
    }

    /// Whether an op has taken away this path, or a folder above it. There is then nothing left of it to fix.
    fn is_gone(&self, path: &Path) -> bool {
        path.ancestors().any(|above| {
            self.moved.contains_key(above)
                || self.archived.contains_key(above)
                || self.repairs.iter().any(|repair| repair.removes(above))
        })
    }

    /// Whether a folder goes along with one above it.
    fn goes_along(&self, dir: &Path) -> bool {
        dir.parent().is_some_and(|above| self.is_gone(above))
    }

    fn comes_back(&self, name: &str) -> bool {
        self.restored.iter().chain(&self.brought_back).any(|it| it == name)
    }

    /// The skills that must still be offered afterwards, for the change to make sense.
    pub fn relied_on(&self) -> impl Iterator<Item = &String> {
        let is_merged_on = |name: &String| self.merged.iter().any(|(gone, _)| gone.name == *name);
        self.archived.values().flatten().chain(&self.pinned).filter(move |name| !is_merged_on(name))
    }

    pub fn add_to(&self, proposal: &mut Proposal) -> Result<()> {
        let home = self.cx.home;
        if !(self.files.is_empty() && self.moved.is_empty() && self.archived.is_empty() && self.repairs.is_empty()) {
            // Without these, someone else's skill could be taken for the user's.
            home.config().and(home.provenance())?;
        }
        if !self.told.is_empty() {
            proposal.plan.title = msg!("skill-tidy-title", "tidy skills");
            proposal.preview.append(self.told.clone());
            proposal.done.append(self.told.clone());
        }
        self.add_curator_settings(proposal)?;
        self.add_moves(proposal)?;
        self.add_repairs(proposal)?;
        self.add_archives_and_restores(proposal)?;
        self.add_uses(&mut proposal.plan)?;
        self.add_files(proposal)?;
        if !self.splits.is_empty() {
            let mut splits = Splits::load(home)?;
            splits.skills.extend(self.splits.clone());
            splits.save(&mut proposal.plan)?;
        }
        Ok(())
    }

    fn add_curator_settings(&self, proposal: &mut Proposal) -> Result<()> {
        if self.resumes_curator {
            proposal.plan.set_curator_state(json!({"paused": false}));
            proposal.plan.action("resume", "curator");
            proposal.tell(msg!("draft-resume-curator", "resume the curator, Hermes's and ours"));
        }
        for name in &self.pinned {
            proposal.plan.set_record(self.cx.home.usage()?, name, self.cx.now, json!({"pinned": true}));
            proposal.plan.action("pin", name);
        }
        if !self.pinned.is_empty() {
            let names = Message::some_of(&Vec::from_iter(&self.pinned), 10);
            proposal.tell(msg!("draft-pin", "pin {$names}", names));
        }
        Ok(())
    }

    fn add_moves(&self, proposal: &mut Proposal) -> Result<()> {
        let home = self.cx.home;
        for (from, to) in self.moved.iter().filter(|(from, _)| !self.goes_along(from)) {
            let whole = home.path(from);
            for skill in home.library().local().filter(|skill| skill.dir.starts_with(&whole)) {
                proposal.plan.lock(Lock::Skill(skill.name.clone()));
            }
            proposal.plan.rename(from, to, Some(&Tree::read(&whole)?));
            proposal.plan.action("fix", slashed(from));
            proposal.tell(msg!("draft-move-folder", "move {$from} to {$to}", from = slashed(from), to = slashed(to)));
        }
        Ok(())
    }

    fn add_archives_and_restores(&self, proposal: &mut Proposal) -> Result<()> {
        if self.archived.is_empty() && self.restored.is_empty() {
            return Ok(());
        }
        let home = self.cx.home;
        let mut log = ArchiveLog::load(home)?;
        let mut leaving = Vec::new();
        for skill in home.library().local() {
            let dir = home.relative(&skill.dir);
            if let Some(successor) = self.archived.get(dir)
                && !dir.ancestors().any(|above| self.moved.contains_key(above))
            {
                leaving.push((skill, successor.as_deref()));
            }
        }
        if !leaving.is_empty() {
            archiving::archive(self.cx, &mut proposal.plan, &mut log, &leaving, Actor::User)?;
            leaving.retain(|(skill, _)| self.merged.iter().all(|(gone, _)| gone.dir != skill.dir));
        }
        if !leaving.is_empty() {
            let names = Vec::from_iter(leaving.iter().map(|(skill, _)| &skill.name));
            proposal.tell(msg!("draft-archive", "archive {$names}", names = Message::some_of(&names, 10)));
        }
        if !self.restored.is_empty() {
            restore::add_to(self.cx, &self.restored, &mut log, proposal)?;
        }
        log.save(&mut proposal.plan)
    }
}
