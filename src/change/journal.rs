//! The record of a change in progress. Its file's name says whether to undo it or to finish it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::by_hermes::{self, run_again};
use super::disk::{self, Disk, PRIVATE_FOLDER, SHARED_FOLDER};
use super::lock::Lock;
use super::plan::{Move, Plan};
use super::stage::{self, BACKUP_STAGING, STAGING_DIRS};
use super::step::{RecordEdit, Step};
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::text::slashed;
use crate::base::{read, sys, time};
use crate::finding::StoredFinding;
use crate::finding::outbox::{self, Notice, Outbox};
use crate::finding::{CHANGE_RECOVERED, Finding, Severity};
use crate::hermes::Home;
use crate::hermes::edit::HermesEdit;
use crate::hermes::library::{self, Library};
use crate::hermes::tree::Tree;
use crate::hermes::usage::{self, State, Usage};
use crate::messages::{Message, msg};
use crate::store;

const RESCUED: &str = "upkeep-rescued-";
const BEGUN: &str = "upkeep/journal.json";
const COMMITTED: &str = "upkeep/journal.committed.json";

#[derive(Serialize, Deserialize)]
pub struct Journal {
    title: Message,
    started: time::Time,
    pub locks: BTreeSet<Lock>,
    #[serde(default)]
    hermes_edits: Vec<HermesEdit>,
    moves: Vec<Move>,
    /// The folders that the moves need and that did not exist.
    new_folders: BTreeSet<PathBuf>,
    steps: Vec<Step>,
    notices: Vec<Notice>,
    /// Staging folders to keep rather than clear, each with its new name.
    rescues: Vec<(PathBuf, PathBuf)>,
    #[serde(skip)]
    committed: bool,
}

/// Who a plan's notices are for.
#[derive(Clone, Copy, Default)]
pub struct Audience {
    pub job: Option<&'static str>,
    pub scheduled: bool,
}

/// Whether a change has begun and not ended.
pub fn is_interrupted(root: &Path) -> bool {
    [BEGUN, COMMITTED].iter().any(|file| root.join(file).exists())
}

fn staging_dir_of(path: &Path) -> Option<&'static str> {
    STAGING_DIRS.into_iter().find(|dir| path.starts_with(dir))
}

/// The folders in which a recovery kept what it could not put back, relative to the home.
pub fn rescued(root: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for dir in STAGING_DIRS {
        let parent = disk::parent(Path::new(dir));
        let names = read::names(&root.join(parent))?;
        found.extend(names.iter().filter(|name| name.starts_with(RESCUED)).map(|name| parent.join(name)));
    }
    Ok(found)
}

/// After a move has been reversed: the staging folder that now holds something of the user's. Hermes may have
/// taken a folder's old place meanwhile, or worked in a new one.
fn staging_dir_to_keep(step: &Move, root: &Path) -> Option<&'static str> {
    let is_edited = |digest: &String| {
        let is_same = |tree: Tree| tree.nodes.is_empty() || (tree.digest() == *digest && tree.left_out.is_empty());
        !Tree::read(&root.join(&step.from)).is_ok_and(is_same)
    };
    let stranded = staging_dir_of(&step.to).filter(|_| root.join(&step.to).symlink_metadata().is_ok());
    stranded.or_else(|| staging_dir_of(&step.from).filter(|_| step.digest.as_ref().is_some_and(is_edited)))
}

impl Journal {
    pub fn of(disk: &Disk, plan: &Plan, audience: Audience) -> Result<Self> {
        let above = plan.moves.iter().flat_map(|step| step.to.ancestors().skip(1));
        let notice = |finding: &Finding| Notice {
            job: audience.job.map(str::to_owned),
            scheduled: audience.scheduled,
            finding: StoredFinding::of(finding),
        };
        Ok(Self {
            title: plan.title.clone(),
            started: chrono::Utc::now(),
            locks: plan.locks.clone(),
            hermes_edits: plan.hermes_edits.clone(),
            moves: plan.moves.clone(),
            new_folders: above.filter(|folder| !disk.root().join(folder).exists()).map(Path::to_owned).collect(),
            steps: plan.steps.clone(),
            notices: plan.notices.iter().map(notice).collect(),
            rescues: Vec::new(),
            committed: plan.moves.is_empty() && plan.hermes_edits.is_empty(),
        })
    }

    pub fn load(disk: &Disk) -> Result<Option<Self>> {
        let load = |file| {
            let hint = msg!(
                "journal-damaged-hint",
                "move it away and check the home with `curator-ctl verify`; what it was moving is in {$folder}",
                folder = stage::SKILLS_STAGING
            );
            store::load::<Self>(&disk.root().join(file)).map_err(|error| error.hint(hint).nothing_changed())
        };
        Ok(load(COMMITTED)?.map(|journal| Self { committed: true, ..journal }).or(load(BEGUN)?))
    }

    pub fn run(mut self, disk: &Disk, home: &Home) -> Result<()> {
        // One file, replaced in one step, is all or nothing by itself. That is most passes.
        if let (true, [], [step @ Step::Fields { .. }]) = (self.committed, &self.notices[..], &self.steps[..]) {
            return step.run(disk, false).map(drop);
        }
        if let Err(error) = self.begin(disk, home) {
            return Err(self.give_up(disk, home, error));
        }
        let unfinished =
            |error: Error| error.with_consequence(msg!("change-left-to-finish", "the next run will finish the change"));
        let conflict = self.finish(disk, false).map_err(unfinished)?;
        close(disk).map_err(unfinished)?;
        let Some(path) = conflict else { return Ok(()) };
        let title = &self.title;
        let fault =
            msg!("change-conflict", "was changed by something else, so `{$title}` stopped before writing it", title);
        Err(Error::new(fault).at(&disk.root().join(path)).hint(run_again()))
    }

    /// After `error` stopped the beginning. What is on the disk decides, as it would after a kill.
    fn give_up(&mut self, disk: &Disk, home: &Home, error: Error) -> Error {
        match Self::load(disk) {
            Ok(None) => return stage::clear(disk).err().unwrap_or(error).nothing_changed(),
            Ok(Some(open)) if !open.committed && self.undo(disk).is_ok_and(|kept| kept.is_none()) => {
                if let Ok(left) = self.reverse_hermes_edits(disk, home)
                    && close(disk).is_ok()
                {
                    return error.with_consequence(
                        left.unwrap_or_else(|| msg!("change-undone", "everything is as it was before this command")),
                    );
                }
            }
            _ => {}
        }
        error.with_consequence(msg!("change-left-open", "the next run will finish or undo the change"))
    }

    fn reverse_hermes_edits(&self, disk: &Disk, home: &Home) -> Result<Option<Message>> {
        by_hermes::reverse(disk, home, &self.hermes_edits, &self.title, self.started)
    }

    /// Writes the journal, makes Hermes's edits and the moves, and commits.
    fn begin(&self, disk: &Disk, home: &Home) -> Result<()> {
        disk.store(Path::new(if self.committed { COMMITTED } else { BEGUN }), &store::encode(self)?)?;
        if self.committed {
            return Ok(());
        }
        self.hermes_edits.iter().try_for_each(|edit| by_hermes::make(home, edit))?;
        rename_all(disk, self.moves.iter().map(|step| (&step.from, &step.to)))?;
        let committed = disk.root().join(COMMITTED);
        sys::rename(disk.root().join(BEGUN), &committed).cannot(Operation::Write, &committed)?;
        disk.sync([disk::parent(&committed)])
    }

    /// Runs the steps and posts the notices. Stops at a file that someone else has changed, and gives it.
    fn finish(&self, disk: &Disk, again: bool) -> Result<Option<&Path>> {
        let mut steps = self.steps.iter();
        while let Some(step) = steps.next() {
            if !step.run(disk, again)? {
                return steps.try_for_each(|rest| rest.abandon(disk)).map(|()| Some(step.path()));
            }
        }
        post(disk, &self.notices).map(|()| None)
    }

    /// Reverses the moves. Gives the folder in which anything that could not go back was kept.
    fn undo(&mut self, disk: &Disk) -> Result<Option<PathBuf>> {
        let root = disk.root();
        // A backup of memory that has arrived stays: by now it may be the only copy.
        for step in self.moves.iter().rev().filter(|step| !step.from.starts_with(BACKUP_STAGING)) {
            if read::exists(&root.join(&step.to))? && !read::exists(&root.join(&step.from))? {
                rename_all(disk, [(&step.to, &step.from)])?;
            }
        }
        let unsafe_to_clear: BTreeSet<_> =
            self.moves.iter().filter_map(|step| staging_dir_to_keep(step, root)).collect();
        if !unsafe_to_clear.is_empty() {
            // Once a staging folder has gone, its moves would look as if they still had to be reversed.
            let name = format!("{RESCUED}{}", self.started.format("%Y%m%d-%H%M%S%.3f"));
            self.rescues =
                unsafe_to_clear.into_iter().map(|dir| (dir.into(), Path::new(dir).with_file_name(&name))).collect();
            self.moves.clear();
            disk.store(Path::new(BEGUN), &store::encode(self)?)?;
        }
        rename_all(
            disk,
            self.rescues.iter().filter(|(dir, _)| root.join(dir).exists()).map(|(dir, kept)| (dir, kept)),
        )?;
        self.new_folders.iter().rev().try_for_each(|folder| disk.remove_if_empty(&root.join(folder)).map(drop))?;
        Ok(self.rescues.first().map(|(_, kept)| kept.clone()))
    }

    /// Hermes may itself have archived or restored one of these skills meanwhile. The folders win.
    fn reconcile(&self, disk: &Disk) -> Result<()> {
        let edits = self.steps.iter().flat_map(Step::edits);
        let archived: BTreeSet<_> = edits.filter_map(RecordEdit::archives).collect();
        if archived.is_empty() {
            return Ok(());
        }
        let usage = Usage::read(&disk.root().join(usage::FILE))?;
        let mut plan = Plan::default();
        let live = Library::scan(&disk.root().join(library::FOLDER));
        for skill in
            live.iter().filter(|it| archived.contains(it.name.as_str()) && usage.state(&it.name) == State::Archived)
        {
            plan.set_record(&usage, &skill.name, self.started, json!({"state": "active", "archived_at": null}));
            plan.suppress(&skill.name, false);
        }
        plan.steps.iter().try_for_each(|step| step.run(disk, true).map(drop))
    }

    pub fn recover(mut self, disk: &Disk, home: &Home, scheduled: bool) -> Result<()> {
        let consequence = msg!("change-still-open", "so the interrupted `{$title}` is still open", title = &self.title);
        let stuck = |error: Error| error.with_consequence(consequence.clone());
        self.steps.iter().try_for_each(|step| disk.remove_temporary(&disk.root().join(step.path()))).map_err(stuck)?;
        let trouble = if self.committed {
            self.finish(disk, true).map_err(stuck)?.map(slashed)
        } else {
            self.undo(disk).map_err(stuck)?.as_deref().map(slashed)
        };
        self.reconcile(disk).map_err(stuck)?;
        let mut finding = self.recovered(trouble);
        if !self.committed
            && let Some(left) = self.reverse_hermes_edits(disk, home).map_err(stuck)?
        {
            finding.message = finding.message.then(left);
            finding.severity = Severity::Warning;
        }
        post(disk, &[Notice { job: None, scheduled, finding: StoredFinding::of(&finding) }])?;
        close(disk)
    }

    /// `trouble` is the file at which finishing stopped, or the folder with what could not be put back.
    fn recovered(&self, trouble: Option<String>) -> Finding {
        let severity = if trouble.is_some() { Severity::Warning } else { Severity::Info };
        let message = match (self.committed, trouble) {
            (true, None) => msg!("recovered-finished", "was interrupted, and is now finished"),
            (false, None) => msg!("recovered-undone", "was interrupted, and is now undone"),
            (true, Some(path)) => msg!(
                "recovered-partly-finished",
                "was interrupted, and is now finished as far as {$path}, which has changed since",
                path
            ),
            (false, Some(folder)) => msg!(
                "recovered-partly-undone",
                "was interrupted, and is now undone; what has changed since is kept in {$folder}",
                folder
            ),
        };
        let finding = Finding::new(&CHANGE_RECOVERED, self.title.render(), message).severity(severity);
        finding.identity(time::iso(self.started)).data("outcome", if self.committed { "finished" } else { "undone" })
    }
}

fn rename_all<'a>(disk: &Disk, moves: impl IntoIterator<Item = (&'a PathBuf, &'a PathBuf)>) -> Result<()> {
    let mut unsynced: BTreeSet<PathBuf> = BTreeSet::new();
    for (from, to) in moves {
        let mode = if to.starts_with(library::FOLDER) { SHARED_FOLDER } else { PRIVATE_FOLDER };
        let from = disk.root().join(from);
        let to = disk.root().join(to);
        disk.make_folder(disk::parent(&to), mode)?;
        // A rename would silently replace a file or an empty folder.
        if read::exists(&to)? {
            return Err(Error::new(msg!("change-in-the-way", "is in the way")).at(&to).hint(run_again()));
        }
        // A folder that an earlier move changed cannot be found by its old path afterwards.
        disk.sync(unsynced.range(from.clone()..).map(PathBuf::as_path).take_while(|folder| folder.starts_with(&from)))?;
        rename(&from, &to).cannot(Operation::Move, &from)?;
        unsynced.extend([&to, &from].map(|path| disk::parent(path).to_owned()));
    }
    disk.sync(unsynced.iter().map(PathBuf::as_path))
}

/// A folder records its parent, so a read-only one cannot be moved to another. Skills that come from Nix are read-only.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let there = from.symlink_metadata()?;
    if !there.is_dir() || !there.permissions().readonly() {
        return sys::rename(from, to);
    }
    let mode = sys::mode(&there);
    sys::set_mode(from, mode | 0o200)?;
    let renamed = sys::rename(from, to);
    sys::set_mode(if renamed.is_ok() { to } else { from }, mode).and(renamed)
}

fn post(disk: &Disk, notices: &[Notice]) -> Result<()> {
    if notices.is_empty() {
        return Ok(());
    }
    let mut outbox = Outbox::load(disk.root());
    let keys: BTreeSet<_> = notices.iter().map(|notice| &notice.finding.key).collect();
    outbox.notices.retain(|notice| !keys.contains(&notice.finding.key));
    outbox.notices.extend_from_slice(notices);
    disk.store(Path::new(outbox::FILE), &store::encode(&outbox)?)
}

/// The journal goes before the staging folders, which it refers to.
fn close(disk: &Disk) -> Result<()> {
    [BEGUN, COMMITTED].iter().try_for_each(|file| disk.remove(&disk.root().join(file)))?;
    disk.sync([disk.root().join(store::FOLDER).as_path()])?;
    stage::clear(disk)
}
