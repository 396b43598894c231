//! Adding lines to a log that Hermes may be adding to as well, without a lock.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::disk::{self, Disk, PRIVATE_FOLDER};
use crate::base::error::{IoContext, Operation, Result};
use crate::base::{read, sys};
use crate::hermes::ledger::Lines;

/// Those of `lines` that the log does not have whole.
pub fn missing<'a, L: AsRef<[u8]>>(path: &Path, lines: &'a [L]) -> Result<Vec<&'a [u8]>> {
    let mut wanted: HashSet<&[u8]> = lines.iter().map(AsRef::as_ref).collect();
    for line in Lines::open(path, 0)? {
        line?.bytes.strip_suffix(b"\n").map(|line| wanted.remove(line));
    }
    Ok(lines.iter().map(AsRef::as_ref).filter(|line| wanted.contains(line)).collect())
}

/// `again` if some of the lines, or the start of one, may be there already.
pub fn lines<L: AsRef<[u8]>>(disk: &Disk, path: &Path, lines: &[L], again: bool) -> Result<()> {
    let lines = if again { missing(path, lines)? } else { lines.iter().map(AsRef::as_ref).collect() };
    let bytes: Vec<u8> = lines.iter().flat_map(|line| [line, &b"\n"[..]]).flatten().copied().collect();
    let is_new = read::open(path)?.is_none();
    disk.make_folder(disk::parent(path), PRIVATE_FOLDER)?;
    let mut file =
        sys::private_file().read(true).append(true).create(true).open(path).cannot(Operation::Write, path)?;
    if is_new {
        disk.claim(path, None)?;
    }
    append(&mut file, &bytes, lines.first().map_or(0, |line| line.len())).cannot(Operation::Write, path)?;
    disk.sync([disk::parent(path)])
}

fn append(file: &mut File, bytes: &[u8], first_line: usize) -> io::Result<()> {
    let length = file.metadata()?.len();
    let tail = read_from(file, length.saturating_sub(first_line as u64 + 1))?;
    let unfinished = tail.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    // A line that we began is completed. Anyone else's unfinished line is ended, and kept.
    let rest = match bytes.strip_prefix(unfinished) {
        Some(rest) => rest.to_vec(),
        None if bytes.is_empty() => Vec::new(),
        None => [b"\n", bytes].concat(),
    };
    if let Err(error) = file.write_all(&rest) {
        // On a full disk, half a line would spoil the next one that Hermes adds.
        if rest.starts_with(&read_from(file, length)?) {
            file.set_len(length)?;
        }
        return Err(error);
    }
    file.sync_all()
}

fn read_from(file: &mut File, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}
