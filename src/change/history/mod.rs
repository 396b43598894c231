//! Writes the history, and its copy outside the home. A store that cannot be used is never overwritten: it is set
//! aside, and a new one is filled from the other copy and from whatever can still be read.

mod erase;

use std::path::{Path, PathBuf};

pub use self::erase::{Erasure, Traces};
use super::Writer;
use super::disk::{self, Disk, PRIVATE_FILE, PRIVATE_FOLDER};
use crate::base::error::{IoContext, Operation, Result};
use crate::base::{read, sys, time};
use crate::store::database::{self, Database, Update, copy, format_1};

/// Where a new store is built.
const UNFINISHED: &str = "upkeep/history.new";

/// Files to put in the history, and owners whose files are to go.
#[derive(Clone, Default)]
pub struct Keeping {
    /// Each with its owner and its name.
    pub files: Vec<(String, PathBuf, Vec<u8>)>,
    pub released: Vec<String>,
}

impl Keeping {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.released.is_empty()
    }

    pub(super) fn carry_out(&self, disk: &Disk) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        write(disk, |database| {
            for (owner, name, content) in &self.files {
                database.keep_file(owner, name, content, PRIVATE_FILE)?;
            }
            database.release(&self.released)
        })
    }
}

/// Makes one change to the home's store, whole or not at all.
pub(super) fn write<T>(disk: &Disk, edit: impl Fn(&Database) -> Result<T>) -> Result<T> {
    let edit = |database: &Database| database.transaction(|| database.count_write().and_then(|()| edit(database)));
    let database = open(disk)?;
    match edit(&database) {
        Err(error) if error.unreadable && error.path.as_ref() == Some(&database.path) => {
            drop(database);
            edit(&rebuild(disk)?)
        }
        written => written,
    }
}

fn open(disk: &Disk) -> Result<Database> {
    let path = disk.root().join(database::FILE);
    match Database::open(&path) {
        Ok(Some(database)) => return Ok(database),
        Err(error) if error.unreadable => return rebuild(disk),
        Err(error) => return Err(error),
        Ok(None) => {}
    }
    let database = create(disk, &path)?;
    let Some(copy) = usable_copy(disk.root()) else { return Ok(database) };
    database.transaction(|| {
        if copy.check().is_ok() { database.make_like(&copy) } else { database.salvage(&[copy]) }?;
        database.note_that_it_is_from_copy()
    })?;
    Ok(database)
}

fn usable_copy(root: &Path) -> Option<Database> {
    Database::open(&copy::find(root)?).ok().flatten()
}

/// An empty file that only the owner can read. SQLite gives its journal the same mode and owner.
fn create(disk: &Disk, path: &Path) -> Result<Database> {
    if !read::exists(path)? {
        disk.make_folder(disk::parent(path), PRIVATE_FOLDER)?;
        disk.create(path, PRIVATE_FILE, |_| Ok(()))?;
        disk.sync([disk::parent(path)])?;
    }
    Database::connect(path)
}

/// The new store is whole before the old one makes way.
fn rebuild(disk: &Disk) -> Result<Database> {
    let path = disk.root().join(database::FILE);
    let new = disk.root().join(UNFINISHED);
    remove_unfinished(disk)?;
    let sources = Vec::from_iter(Database::open(&path).ok().flatten().into_iter().chain(usable_copy(disk.root())));
    let database = create(disk, &new)?;
    database.transaction(|| database.salvage(&sources))?;
    // Windows cannot rename a file that is open.
    drop((database, sources));
    set_aside(disk, &path)?;
    sys::rename(&new, &path).cannot(Operation::Replace, &path)?;
    disk.sync([disk::parent(&path)])?;
    Database::connect(&path)
}

fn remove_unfinished(disk: &Disk) -> Result<()> {
    let path = disk.root().join(UNFINISHED);
    disk.remove(&journal_of(&path))?;
    disk.remove(&path)
}

fn set_aside(disk: &Disk, path: &Path) -> Result<()> {
    let newest = copy::set_aside_from(path).pop();
    let newest = newest.as_ref().and_then(|path| path.file_stem()?.to_str()?.strip_prefix(copy::SET_ASIDE));
    let aside = path.with_file_name(format!("{}{}.db", copy::SET_ASIDE, time::stamp_after(chrono::Utc::now(), newest)));
    for (from, to) in [(journal_of(path), journal_of(&aside)), (path.to_owned(), aside)] {
        if read::exists(&from)? {
            sys::rename(&from, &to).cannot(Operation::Move, &from)?;
        }
    }
    disk.sync([disk::parent(path)])
}

fn journal_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-journal");
    name.into()
}

/// Moves what format 1 kept in files into the history, and clears what a killed write has left. Gives whether it
/// moved anything. A file goes only once the history has it for good.
pub(super) fn settle(disk: &Disk) -> Result<bool> {
    let path = disk.root().join(database::FILE);
    // Opening the store takes back a write that was cut short. A journal that is left after that is an empty one.
    if journal_of(&path).exists() && Database::open(&path).is_ok() {
        disk.remove(&journal_of(&path))?;
    }
    remove_unfinished(disk)?;
    let files = format_1::files(disk.root());
    if !files.is_empty() {
        let whole: Vec<bool> = write(disk, |database| files.iter().map(|file| file.import(database)).collect())?;
        for (file, is_whole) in files.iter().zip(whole) {
            if is_whole {
                disk.remove(&file.path)?;
            } else {
                let aside = file.path.with_added_extension("unreadable");
                sys::rename(&file.path, aside).cannot(Operation::Move, &file.path)?;
            }
        }
    }
    let backups = disk.root().join(format_1::MEMORY_BACKUPS);
    for entry in read::folder(&backups)? {
        disk.remove_if_empty(&entry.path())?;
    }
    disk.remove_if_empty(&backups)?;
    Ok(!files.is_empty())
}

/// For writing at `path`, outside the home. What is made there gets the owner of the folder that it is made in, so a
/// run as root does not lock the user out.
fn disk_around(path: &Path) -> Result<Disk> {
    Disk::new(path.ancestors().skip(1).find(|above| above.is_dir()).unwrap_or(path))
}

impl Writer {
    /// This needs no journal, so it can be done while another change is stuck.
    pub fn keep(&self, keeping: &Keeping) -> Result<()> {
        keeping.carry_out(&self.disk)
    }

    /// Stores what a run of `home-backup` has found.
    pub fn add_to_history(&self, update: &Update) -> Result<()> {
        write(&self.disk, |database| database.add(self.disk.root(), update))
    }

    /// Sets the home's store aside, and makes a new one.
    pub fn rebuild_history(&self) -> Result<()> {
        rebuild(&self.disk).map(drop)
    }

    pub fn set_copy_aside(&self, path: &Path) -> Result<()> {
        set_aside(&disk_around(path)?, path)
    }

    /// Makes the folder of a home that has gone.
    pub fn make_home(root: &Path) -> Result<()> {
        disk_around(root)?.make_folder(root, PRIVATE_FOLDER)
    }

    /// Brings the copy at `path` up to date.
    pub fn copy_history(&self, path: &Path) -> Result<()> {
        let Some(mut own) = Database::open(&self.disk.root().join(database::FILE))? else { return Ok(()) };
        let generation = Database::open(path).and_then(|copy| copy.map(|copy| copy.generation()).transpose());
        if generation.as_ref().ok() != Some(&Some(own.generation()?)) {
            if own.check().is_err_and(|error| error.unreadable) {
                drop(own);
                own = rebuild(&self.disk)?;
            }
            let (id, writes) = own.generation()?;
            let outside = disk_around(path)?;
            // The copy of another store, or of a later state of this one, has what the home's lacks.
            let can_be_updated = match generation {
                Ok(generation) => generation.is_none_or(|(its_id, its_writes)| its_id == id && its_writes < writes),
                Err(error) if error.unreadable => false,
                Err(error) => return Err(error),
            };
            if !can_be_updated {
                set_aside(&outside, path)?;
            }
            match update_copy(&outside, path, &own) {
                Err(error) if error.unreadable => {
                    set_aside(&outside, path)?;
                    update_copy(&outside, path, &own)?;
                }
                updated => updated?,
            }
        }
        // A copy is often moved because the usual folder cannot be written.
        self.point_to(path).ok();
        Ok(())
    }

    fn point_to(&self, path: &Path) -> Result<()> {
        let root = self.disk.root();
        let Some(folder) = copy::usual_folder(root).filter(|_| copy::find(root).as_deref() != Some(path)) else {
            return Ok(());
        };
        let pointer = folder.join(copy::POINTER);
        let outside = disk_around(&pointer)?;
        outside.make_folder(&folder, PRIVATE_FOLDER)?;
        outside.replace(&pointer, PRIVATE_FILE, |out| out.write_all(&sys::path_bytes(path)))
    }
}

fn update_copy(outside: &Disk, path: &Path, own: &Database) -> Result<()> {
    let copy = create(outside, path)?;
    copy.transaction(|| copy.make_like(own))
}
