//! The only code that writes to a home.
//!
//! A [`Plan`] is carried out in five stages:
//!
//! 1. **Stage.** What is new is built aside, where Hermes does not look.
//! 2. **Guard.** Under Hermes's locks, what the plan was based on is read again. If it has changed,
//!    the plan is dropped and made anew, with the locks still held.
//! 3. **Move.** The journal is written, `hermes` makes its edits, and folders are renamed, the entry
//!    for the [`undo_log`] among them. Each can be reversed,
//!    and a rename needs no disk space, so a change that stops here is *undone*.
//! 4. **Record.** The journal is marked committed, then files are rewritten. Each step can be
//!    repeated, so a change that stops here is *finished*.
//! 5. **Verify.** The home is read afresh and compared with the plan.

mod append;
mod by_hermes;
mod disk;
pub mod history;
mod journal;
mod lock;
mod past;
mod plan;
mod prune;
pub mod restore;
mod stage;
mod step;
pub mod undo_log;
mod verify;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use self::disk::Disk;
use self::disk::NewFolder;
use self::journal::Journal;
pub use self::journal::{Audience, is_interrupted, rescued};
pub use self::lock::Lock;
use self::lock::Locks;
pub use self::plan::{Action, Plan};
pub use self::stage::{BACKUP_STAGING, BLOB_STAGING, OWN_STAGING, SKILLS_STAGING, Stage};
pub use self::step::{Expect, Step};
pub use self::verify::{Measured, predict};
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::time::{self, Time};
use crate::base::{read, text};
use crate::finding::outbox::{self, Notice, Outbox};
use crate::hermes::Home;
use crate::messages::msg;
use crate::store;

const REPORTS: &str = "upkeep/reports";
const REPORTS_KEPT: usize = 30;
const ATTEMPTS: usize = 4;

/// The right to write to one home. While it lives, no other of our commands has it.
pub struct Writer {
    disk: Disk,
    wait: Duration,
    _lock: File,
}

impl Writer {
    /// Waits at most `wait` for this lock, and later for each of Hermes's.
    pub fn open(root: &Path, wait: Duration) -> Result<Self> {
        let disk = Disk::new(root)?;
        disk.make_folder(&root.join(store::FOLDER), disk::PRIVATE_FOLDER)?;
        let lock = lock::flock(&disk, &root.join(store::FOLDER).join("lock"), wait)?;
        Ok(Self { disk, wait, _lock: lock })
    }

    /// Finishes or undoes a change that was interrupted, says so in the outbox, and clears leftovers.
    pub fn recover(&self, home: &mut Home, scheduled: bool) -> Result<()> {
        lock::release_abandoned(&self.disk)?;
        if let Some(journal) = Journal::load(&self.disk)? {
            let mut locks = Locks::new(&self.disk, home, self.wait);
            locks.take(&journal.locks)?;
            journal.recover(&self.disk, home, scheduled)?;
            home.refresh();
        }
        // Until this succeeds the old files are read where they are, so its failure need stop nothing.
        if history::settle(&self.disk).unwrap_or(true) {
            home.close_own_records();
        }
        stage::clear(&self.disk)
    }

    /// Lets `decide` make a plan from the home, and carries it out. `decide` is asked again if
    /// Hermes changed something in between. Afterwards `home` is the home as it has become.
    pub fn change<T>(
        &self,
        home: &mut Home,
        audience: Audience,
        mut decide: impl FnMut(&Home) -> Result<(Plan, T)>,
    ) -> Result<(Plan, T, Option<Measured>)> {
        self.recover(home, audience.scheduled)?;
        let mut locks = Locks::new(&self.disk, home, self.wait);
        let mut changed_path = PathBuf::new();
        for _ in 0..ATTEMPTS {
            let (mut plan, decided) = decide(home)?;
            if plan.is_empty() {
                return Ok((plan, decided, None));
            }
            match self.prepare(home, &mut plan, &mut locks) {
                Ok(None) => {
                    let applied = self.apply(home, &plan, audience);
                    if applied.is_err() {
                        home.refresh();
                    }
                    return applied.map(|measured| (plan, decided, measured));
                }
                Ok(Some(changed)) => changed_path = changed,
                Err(error) => {
                    return Err(stage::clear(&self.disk).err().unwrap_or(error).nothing_changed());
                }
            }
            stage::clear(&self.disk)?;
            home.refresh();
        }
        let error = Error::new(msg!("change-raced", "is not as it was a moment ago")).at(&home.path(changed_path));
        Err(error.nothing_changed().hint(msg!("change-raced-hint", "run again when Hermes is idle")))
    }

    /// Stages, guards, and adds the entry for the undo log. Gives the path that is no longer as the plan expects, if there is one.
    fn prepare(&self, home: &Home, plan: &mut Plan, locks: &mut Locks<'_>) -> Result<Option<PathBuf>> {
        plan.check_permitted(self.disk.root())?;
        stage::build(&self.disk, &plan.stages)?;
        locks.take(&plan.locks)?;
        let stale = plan.first_stale(self.disk.root())?;
        if stale.is_none() {
            plan.keeping.carry_out(&self.disk)?;
            undo_log::add_entry(&self.disk, home, plan)?;
        }
        Ok(stale)
    }

    fn apply(&self, home: &mut Home, plan: &Plan, audience: Audience) -> Result<Option<Measured>> {
        let prediction = verify::Prediction::of(home, plan);
        if !plan.needs_no_journal() || !plan.notices.is_empty() {
            Journal::of(&self.disk, plan, audience)?.run(&self.disk, home)?;
        }
        prediction.check(home, plan)
    }

    /// Replaces one of our own files, given relative to the home.
    pub fn store(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        self.disk.store(path, &store::encode(value)?)
    }

    /// Takes what has been delivered out of the outbox.
    pub fn clear_outbox(&self, delivered: impl Fn(&Notice) -> bool) -> Result<()> {
        let (gone, notices): (Vec<_>, _) = Outbox::load(self.disk.root()).notices.into_iter().partition(delivered);
        if gone.is_empty() { Ok(()) } else { self.store(Path::new(outbox::FILE), &Outbox { notices }) }
    }

    /// Saves a report for when the chat has scrolled on, and gives its path.
    pub fn save_report(&self, tool: &str, report: &str, now: Time) -> Result<String> {
        let folder = self.disk.root().join(REPORTS);
        let stamp_of = |name: &str| name.get(..15).filter(|stamp| time::from_stamp(stamp).is_some()).map(str::to_owned);
        let saved: Vec<_> = read::names(&folder)?.into_iter().filter(|name| stamp_of(name).is_some()).collect();
        let stamp = time::stamp_after(now, saved.last().and_then(|name| stamp_of(name)).as_deref());
        let path = folder.join(format!("{stamp}-{tool}.txt"));
        self.disk.store(&path, report.as_bytes())?;
        saved.iter().rev().skip(REPORTS_KEPT - 1).try_for_each(|old| self.disk.remove(&folder.join(old)))?;
        Ok(text::slashed(&path))
    }
}

/// Writes of one file, which need no plan.
impl Writer {
    /// Replaces one of our own files that is not JSON.
    pub fn store_exactly(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.disk.store(path, bytes)
    }

    /// Deletes all but the last `kept` files of one of our own folders, whose names begin with their times.
    pub fn keep_newest(&self, folder: &Path, kept: usize) -> Result<()> {
        let folder = self.disk.root().join(folder);
        let names = read::names(&folder)?;
        names.iter().rev().skip(kept).try_for_each(|name| self.disk.remove(&folder.join(name)))
    }

    /// Replaces a file outside the home in one step. A new one gets the owner of its folder.
    pub fn replace_outside(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        std::fs::create_dir_all(disk::parent(path)).cannot(Operation::Create, disk::parent(path))?;
        Disk::new(disk::parent(path))?.replace(path, disk::SHARED_FILE, |out| out.write_all(bytes))
    }
}
