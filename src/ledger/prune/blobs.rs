//! The blobs on the disk, and which of them a row still names.

use std::collections::HashMap;
use std::fs;

use crate::base::error::{IoContext, Result, if_present};
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, BLOBS, BLOBS_SET_ASIDE};

/// Each blob's hash, and whether it is named.
type Folder = HashMap<[u8; 32], bool>;

pub struct Blobs {
    live: Folder,
    set_aside: Folder,
}

impl Blobs {
    pub fn list(home: &Home) -> Result<Self> {
        let list = |folder| -> Result<Folder> {
            let path = home.path(folder);
            let mut blobs = Folder::new();
            for entry in if_present(fs::read_dir(&path)).reading(&path)?.into_iter().flatten() {
                let name = entry.reading(&path)?.file_name();
                let name = name.to_str().filter(|name| ledger::is_hash(name));
                blobs.extend(
                    name.into_iter().flat_map(|name| ledger::hashes_in(name.as_bytes())).map(|hash| (hash, false)),
                );
            }
            Ok(blobs)
        };
        Ok(Self { live: list(BLOBS)?, set_aside: list(BLOBS_SET_ASIDE)? })
    }

    /// Notes every blob that a line may name, whether or not it parses.
    pub fn name(&mut self, line: &[u8]) {
        for hash in ledger::hashes_in(line) {
            [&mut self.live, &mut self.set_aside]
                .into_iter()
                .filter_map(|folder| folder.get_mut(&hash))
                .for_each(|named| *named = true);
        }
    }

    pub fn has(&self, sha256: &str) -> bool {
        ledger::hashes_in(sha256.as_bytes())
            .any(|hash| self.live.contains_key(&hash) || self.set_aside.contains_key(&hash))
    }

    /// Set aside by the last run, and named since.
    pub fn to_take_back(&self) -> Vec<String> {
        self.set_aside.iter().filter(|(_, named)| **named).map(|(hash, _)| hex::encode(hash)).collect()
    }

    /// The blobs that nothing names, and their size. Hermes writes a blob before its row, so a
    /// young one is left alone.
    pub fn unnamed(&self, home: &Home, now: Time) -> (Vec<String>, u64) {
        let mut names = Vec::new();
        let mut bytes = 0;
        for name in self.live.iter().filter(|(_, named)| !**named).map(|(hash, _)| hex::encode(hash)) {
            let Ok(file) = fs::symlink_metadata(home.path(BLOBS).join(&name)) else { continue };
            if file.is_file() && file.modified().is_ok_and(|modified| modified < (now - time::hours(1)).into()) {
                bytes += file.len();
                names.push(name);
            }
        }
        (names, bytes)
    }
}
