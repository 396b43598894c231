//! The record of a change in progress. Its file's name says whether to undo it or to finish it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk::{self, Disk, PRIVATE_FOLDER, SHARED_FOLDER};
use super::plan::{Move, Plan};
use super::stage::{self, BENCHES};
use super::{Audience, Lock, Step};
use crate::error::{Error, IoContext, Result};
use crate::hermes::{library, read};
use crate::report::outbox::{self, Notice, Outbox};
use crate::report::{CHANGE_RECOVERED, Finding, Severity};
use crate::text::slashed;
use crate::{store, time};

const BEGUN: &str = "upkeep/journal.json";
const COMMITTED: &str = "upkeep/journal.committed.json";

#[derive(Serialize, Deserialize)]
pub struct Journal {
    title: String,
    started: time::Time,
    pub locks: BTreeSet<Lock>,
    moves: Vec<Move>,
    /// The folders that the moves need and that did not exist.
    new_folders: BTreeSet<PathBuf>,
    steps: Vec<Step>,
    notices: Vec<Notice>,
    #[serde(skip)]
    committed: bool,
}

/// Whether a change has begun and not ended.
pub fn is_interrupted(root: &Path) -> bool {
    [BEGUN, COMMITTED].iter().any(|file| root.join(file).exists())
}

fn bench_of(path: &Path) -> Option<&'static str> {
    BENCHES.into_iter().find(|bench| path.starts_with(bench))
}

impl Journal {
    pub fn of(disk: &Disk, plan: &Plan, audience: Audience) -> Result<Self> {
        let above = plan.moves.iter().flat_map(|step| step.to.ancestors().skip(1));
        let notice = |finding: &Finding| Notice {
            job: audience.job.map(str::to_owned),
            scheduled: audience.scheduled,
            finding: finding.clone(),
        };
        Ok(Self {
            title: plan.title.clone(),
            started: chrono::Utc::now(),
            locks: plan.locks.clone(),
            moves: plan.moves.clone(),
            new_folders: above.filter(|folder| !disk.root().join(folder).exists()).map(Path::to_owned).collect(),
            steps: plan.steps.clone(),
            notices: plan.notices.iter().map(notice).collect(),
            committed: plan.moves.is_empty(),
        })
    }

    pub fn load(disk: &Disk) -> Result<Option<Self>> {
        let load = |file| {
            let hint = "move it away and check the home with `curator-ctl verify`; what it was moving is in skills/.hub/upkeep-bench";
            store::load::<Self>(&disk.root().join(file)).map_err(|error| error.hint(hint).so("nothing was changed"))
        };
        Ok(load(COMMITTED)?.map(|journal| Self { committed: true, ..journal }).or(load(BEGUN)?))
    }

    pub fn run(self, disk: &Disk) -> Result<()> {
        if let Err(error) = self.begin(disk) {
            // What is on the disk decides, as it would after a kill.
            return Err(match Self::load(disk) {
                Ok(None) => stage::clear(disk).err().unwrap_or(error).so("nothing was changed"),
                Ok(Some(open))
                    if !open.committed && self.undo(disk).is_ok_and(|kept| kept.is_none()) && close(disk).is_ok() =>
                {
                    error.so("the change was undone")
                }
                _ => error.so("the next run will finish or undo the change"),
            });
        }
        let unfinished = |error: Error| error.so("the next run will finish the change");
        let conflict = self.finish(disk, false).map_err(unfinished)?;
        close(disk).map_err(unfinished)?;
        conflict.map_or(Ok(()), |path| {
            let error = Error::new(format!("was changed by something else, so `{}` stopped short of it", self.title));
            Err(error.at(&disk.root().join(path)).hint("run the command again"))
        })
    }

    /// Writes the journal, makes the moves and commits.
    fn begin(&self, disk: &Disk) -> Result<()> {
        disk.store(Path::new(if self.committed { COMMITTED } else { BEGUN }), &store::encode(self)?)?;
        if self.committed {
            return Ok(());
        }
        rename_all(disk, self.moves.iter().map(|step| (&step.from, &step.to)))?;
        let committed = disk.root().join(COMMITTED);
        fs::rename(disk.root().join(BEGUN), &committed).cannot("write", &committed)?;
        disk.sync([disk::parent(&committed)])
    }

    /// Runs the steps and posts the notices. Stops at a file that someone else has changed, and gives it.
    fn finish(&self, disk: &Disk, again: bool) -> Result<Option<&Path>> {
        for step in &self.steps {
            if !step.run(disk, again)? {
                return Ok(Some(step.path()));
            }
        }
        post(disk, &self.notices).map(|()| None)
    }

    /// Reverses the moves. Gives the folder in which anything that could not go back was kept.
    fn undo(&self, disk: &Disk) -> Result<Option<PathBuf>> {
        let root = disk.root();
        for step in self.moves.iter().rev() {
            if read::exists(&root.join(&step.to))? && !read::exists(&root.join(&step.from))? {
                rename_all(disk, [(&step.to, &step.from)])?;
            }
        }
        // Hermes may have worked in the home meanwhile: taken a folder's old place, or edited a new one.
        let mut kept = None;
        for step in &self.moves {
            let stranded = bench_of(&step.to).filter(|_| root.join(&step.to).symlink_metadata().is_ok());
            let edited = bench_of(&step.from).filter(|_| {
                root.join(&step.from).exists() && !step.is_whole_at(&root.join(&step.from)).unwrap_or(false)
            });
            if let Some(bench) = stranded.or(edited) {
                let rescued = Path::new(bench).with_file_name(format!("upkeep-rescued-{}", time::stamp(self.started)));
                rename_all(disk, [(&PathBuf::from(bench), &rescued)])?;
                kept = Some(rescued);
            }
        }
        self.new_folders.iter().rev().try_for_each(|folder| disk.remove_if_empty(&root.join(folder)).map(drop))?;
        Ok(kept)
    }

    pub fn recover(self, disk: &Disk, scheduled: bool) -> Result<()> {
        let stuck = |error: Error| error.so(&format!("so the interrupted `{}` is still open", self.title));
        self.steps.iter().try_for_each(|step| disk.remove_temporary(&disk.root().join(step.path()))).map_err(stuck)?;
        let (outcome, trouble) = if self.committed {
            let conflict = self.finish(disk, true).map_err(stuck)?;
            ("finished", conflict.map(|path| format!("as far as {}, which has changed since", slashed(path))))
        } else {
            let kept = self.undo(disk).map_err(stuck)?;
            (
                "undone",
                kept.map(|folder| format!("but for what has changed since, which is kept in {}", slashed(&folder))),
            )
        };
        let finding = match trouble {
            None => Finding::new(&CHANGE_RECOVERED, &self.title, format!("was interrupted, and is now {outcome}")),
            Some(trouble) => {
                Finding::new(&CHANGE_RECOVERED, &self.title, format!("was interrupted, and is now {outcome} {trouble}"))
                    .severity(Severity::Warning)
            }
        };
        let finding = finding.identity(time::iso(self.started)).data("outcome", outcome);
        post(disk, &[Notice { job: None, scheduled, finding }])?;
        close(disk)
    }
}

fn rename_all<'a>(disk: &Disk, moves: impl IntoIterator<Item = (&'a PathBuf, &'a PathBuf)>) -> Result<()> {
    let mut unsynced: Vec<PathBuf> = Vec::new();
    for (from, to) in moves {
        let mode = if to.starts_with(library::FOLDER) { SHARED_FOLDER } else { PRIVATE_FOLDER };
        let (from, to) = (disk.root().join(from), disk.root().join(to));
        disk.make_folder(disk::parent(&to), mode)?;
        // A rename would silently replace a file or an empty folder.
        if read::exists(&to)? {
            return Err(Error::new("is in the way").at(&to).hint("run the command again"));
        }
        // A folder that an earlier move changed cannot be found by its old path afterwards.
        disk.sync(unsynced.iter().map(PathBuf::as_path).filter(|folder| folder.starts_with(&from)))?;
        fs::rename(&from, &to).cannot("move", &from)?;
        for folder in [disk::parent(&to), disk::parent(&from)] {
            if !unsynced.iter().any(|known| known == folder) {
                unsynced.push(folder.to_owned());
            }
        }
    }
    disk.sync(unsynced.iter().map(PathBuf::as_path))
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

/// The journal goes before the benches, which it refers to.
fn close(disk: &Disk) -> Result<()> {
    [BEGUN, COMMITTED].iter().try_for_each(|file| disk.remove(&disk.root().join(file)))?;
    disk.sync([disk.root().join(store::FOLDER).as_path()])?;
    stage::clear(disk)
}
