//! Shrinking the ledger beside a Hermes that appends to it without a lock and re-uses old blobs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::append;
use super::disk::{self, Disk, PRIVATE_FILE, PRIVATE_FOLDER};
use crate::base::error::{IoContext, Operation, Result, if_present};
use crate::base::{read, sys};
use crate::hermes::ledger::{self, Lines};
use crate::hermes::tree;

fn starts_with(path: &Path, length: u64, sha256: &str) -> Result<bool> {
    let Some((file, _)) = read::open(path)? else { return Ok(false) };
    Ok(tree::hash(file.take(length)).reading(path)? == sha256)
}

/// The old ledger is set aside as a second name for the same file, so that a writer who opened it
/// before the swap still writes where the next run will look.
pub fn swap_ledger(disk: &Disk, source: &Path, length: u64, was: &str, aside: &Path) -> Result<bool> {
    let source = disk.root().join(source);
    let aside = disk.root().join(aside);
    let live = disk::through_links(&disk.root().join(ledger::FILE))?;
    let old = if starts_with(&live, length, was)? {
        let old = File::open(&live).reading(&live)?;
        disk.make_folder(disk::parent(&aside), PRIVATE_FOLDER)?;
        disk.remove(&aside)?;
        let linked = fs::hard_link(&live, &aside).is_ok();
        if !linked {
            disk.create(&aside, PRIVATE_FILE, |out| io::copy(&mut File::open(&live)?, out).map(drop))?;
        }
        disk.sync([disk::parent(&aside)])?;
        // Windows may refuse to replace a file that is open.
        let old = (!linked).then_some(old);
        disk.replace(&live, PRIVATE_FILE, |out| io::copy(&mut File::open(&source)?, out).map(drop))?;
        old
    } else {
        None
    };
    let new_length = fs::metadata(&source).reading(&source)?.len();
    if !starts_with(&live, new_length, &tree::hash_file(&source)?.unwrap_or_default())? {
        return Ok(false);
    }
    // Where the file system has no hard links, only our handle still leads to the old file.
    let late = match old {
        Some(mut old) => io::Seek::seek(&mut old, io::SeekFrom::Start(length))
            .map(|_| Lines::over(Some(old), &live))
            .reading(&live)?,
        None => Lines::open(&aside, length)?,
    };
    let late = late.collect::<Result<Vec<_>>>()?;
    let whole: Vec<_> = late.iter().filter_map(|line| line.bytes.strip_suffix(b"\n")).collect();
    if !whole.is_empty() {
        append::lines(disk, &live, &whole, true)?;
    }
    Ok(true)
}

/// Takes blobs back from one folder, and sets others aside in another.
pub fn settle_blobs(disk: &Disk, back: (&Path, &[String]), away: (&Path, &[String]), late_from: u64) -> Result<()> {
    let root = disk.root();
    let mut named_late = HashSet::new();
    for line in Lines::open(&root.join(ledger::FILE), late_from)? {
        named_late.extend(ledger::hashes_in(&line?.bytes).map(hex::encode));
    }
    let blobs = root.join(ledger::BLOBS);
    move_each(disk, &root.join(back.0), &blobs, back.1.iter().chain(&named_late))?;
    move_each(disk, &blobs, &root.join(away.0), away.1.iter().filter(|name| !named_late.contains(*name)))
}

fn move_each<'a>(disk: &Disk, from: &Path, to: &Path, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut names = names.peekable();
    if names.peek().is_none() {
        return Ok(());
    }
    disk.make_folder(to, PRIVATE_FOLDER)?;
    for name in names {
        if_present(sys::rename(from.join(name), to.join(name))).cannot(Operation::Move, &from.join(name))?;
    }
    disk.sync([to, from])
}
