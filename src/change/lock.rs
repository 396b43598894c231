//! Hermes's locks, taken in one order and waited for within a bound.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::disk::{self, Disk};
use crate::base::error::{Error, IoContext, Operation, Result, if_present};
use crate::base::{read, sys, text};
use crate::hermes::memory::Target;
use crate::hermes::version::LOCKS;
use crate::hermes::{Home, usage};
use crate::messages::msg;

const PASS: &str = "skills/.locks/curator-run";
/// Holds our pid while we hold [`PASS`], so that after a kill we know that lock for our own.
const PASS_RECEIPT: &str = "upkeep/pass.pid";
const PASS_EXPIRES: Duration = Duration::from_secs(3600);
/// macOS allows a process 256 open files.
const MOST_HELD: usize = 200;

/// In the order in which they are taken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Lock {
    /// A curator's pass.
    Pass,
    /// An edit of the skill with this name.
    Skill(String),
    Usage,
    Ledger,
    Memory(Target),
}

pub struct Locks<'a> {
    disk: &'a Disk,
    wait: Duration,
    /// Only newer Hermes versions have `skills/.locks`; an older home is not littered with it.
    newer: bool,
    held: BTreeMap<Lock, Option<File>>,
}

impl<'a> Locks<'a> {
    pub fn new(disk: &'a Disk, home: &Home, wait: Duration) -> Self {
        let newer = home.path(LOCKS).is_dir() || home.version().locks_skills();
        Self { disk, wait, newer, held: BTreeMap::new() }
    }

    pub fn take(&mut self, locks: &BTreeSet<Lock>) -> Result<()> {
        for lock in locks {
            let path = match lock {
                _ if self.held.contains_key(lock) => continue,
                Lock::Usage => PathBuf::from(format!("{}.lock", usage::FILE)),
                Lock::Memory(target) => target.path().with_added_extension("lock"),
                _ if !self.newer => continue,
                Lock::Skill(name) => Path::new(LOCKS).join(format!("{}.lock", text::sha256(name))),
                Lock::Ledger => Path::new(LOCKS).join("ledger.lock"),
                Lock::Pass => {
                    self.held.insert(Lock::Pass, None);
                    self.take_pass()?;
                    continue;
                }
            };
            let file = flock(self.disk, &self.disk.root().join(path), self.wait)?;
            // Past the limit we have still waited out any edit, and the guards catch a later one.
            if self.held.len() < MOST_HELD || !matches!(lock, Lock::Skill(_)) {
                self.held.insert(lock.clone(), Some(file));
            }
        }
        Ok(())
    }

    /// Not a `flock`: the file exists, holding a pid, for as long as a pass runs.
    fn take_pass(&self) -> Result<()> {
        let path = self.disk.root().join(PASS);
        let pid = std::process::id().to_string();
        self.disk.make_folder(disk::parent(&path), disk::SHARED_FOLDER)?;
        self.disk.store(Path::new(PASS_RECEIPT), pid.as_bytes())?;
        wait_for(&path, self.wait, || {
            let age =
                fs::metadata(&path).and_then(|file| file.modified()).ok().and_then(|modified| modified.elapsed().ok());
            if age.is_some_and(|age| age > PASS_EXPIRES) {
                if_present(fs::remove_file(&path))?;
            }
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                created => created?.write_all(pid.as_bytes()).map(|()| true),
            }
        })?;
        self.disk.claim(&path, None)
    }
}

impl Drop for Locks<'_> {
    fn drop(&mut self) {
        if self.held.contains_key(&Lock::Pass) {
            // If this fails the receipt stays, and the next writer tries again.
            release_abandoned(self.disk).ok();
        }
    }
}

/// Removes the lock on a pass if it is ours.
pub fn release_abandoned(disk: &Disk) -> Result<()> {
    let receipt = disk.root().join(PASS_RECEIPT);
    let lock = disk.root().join(PASS);
    let Some(pid) = read::bytes(&receipt, read::TEXT_LIMIT)? else { return Ok(()) };
    if read::bytes(&lock, read::TEXT_LIMIT)?.is_some_and(|holder| holder.is_empty() || holder == pid) {
        disk.remove(&lock)?;
    }
    disk.remove(&receipt)
}

pub fn flock(disk: &Disk, path: &Path, wait: Duration) -> Result<File> {
    disk.make_folder(disk::parent(path), disk::SHARED_FOLDER)?;
    let file = match read::open(path)? {
        Some(_) => File::options().read(true).write(true).open(path).cannot(Operation::Lock, path)?,
        None => {
            let file = sys::private_file()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)
                .cannot(Operation::Lock, path)?;
            disk.claim(path, None).map(|()| file)?
        }
    };
    if sys::WINDOWS && file.metadata().is_ok_and(|it| it.len() == 0) {
        // Hermes writes a space into an empty lock file, which under our lock would fail and not wait.
        // Ours can fail only if Hermes holds the lock.
        (&file).write_all(b" ").ok();
    }
    wait_for(path, wait, || match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    })?;
    Ok(file)
}

fn wait_for(path: &Path, wait: Duration, mut try_take: impl FnMut() -> io::Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !try_take().cannot(Operation::Lock, path)? {
        if started.elapsed() >= wait {
            let seconds = wait.as_secs();
            let fault = msg!("lock-timeout", "is still locked by another process after {$seconds} s", seconds);
            let hint = msg!(
                "lock-timeout-hint",
                "run again later; if it stays locked, look for a hung Hermes or hermes-upkeep"
            );
            return Err(Error::new(fault).at(path).hint(hint));
        }
        // A busy writer leaves only short gaps, so look often.
        std::thread::sleep(Duration::from_micros(500));
    }
    Ok(())
}
