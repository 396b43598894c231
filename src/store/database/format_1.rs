//! What format 1 kept in files, and how each goes into the history. Importing a file again changes nothing, so a
//! migration that is killed is simply run again.

use std::path::{Path, PathBuf};

use super::{Database, Item, owner};
use crate::base::error::Result;
use crate::base::read;
use crate::hermes::snapshot::{self, Member};

pub const MEMORY_BACKUPS: &str = "upkeep/memory-backups";
/// The list of skills is kept as it was, with this as its owner and its path.
pub const SKILL_LIST: &str = "upkeep/skills.json";

pub struct OldFile {
    pub path: PathBuf,
    kind: Kind,
}

enum Kind {
    Change(u64),
    MemoryBackup { id: String, name: String },
    RemovedEntries,
    SkillList,
}

pub fn files(root: &Path) -> Vec<OldFile> {
    let mut files = vec![
        OldFile { path: root.join("upkeep/memory-removed.jsonl"), kind: Kind::RemovedEntries },
        OldFile { path: root.join(SKILL_LIST), kind: Kind::SkillList },
    ];
    let undo = root.join("upkeep/undo");
    for name in read::names(&undo).unwrap_or_default() {
        let path = undo.join(&name).join("files.tar.gz");
        files.extend(name.parse().map(|number| OldFile { path, kind: Kind::Change(number) }));
    }
    for id in read::names(&root.join(MEMORY_BACKUPS)).unwrap_or_default() {
        let folder = root.join(MEMORY_BACKUPS).join(&id);
        for name in read::names(&folder).unwrap_or_default() {
            files.push(OldFile { path: folder.join(&name), kind: Kind::MemoryBackup { id: id.clone(), name } });
        }
    }
    files.retain(|file| file.path.is_file() && file.path.extension().is_none_or(|end| end != "unreadable"));
    files
}

impl OldFile {
    /// Gives whether the file could be read whole. An error is the database's.
    pub fn import(&self, database: &Database) -> Result<bool> {
        match self.add_to(database) {
            Err(error) if error.path.as_ref() == Some(&self.path) => Ok(false),
            added => added.map(|()| true),
        }
    }

    fn add_to(&self, database: &Database) -> Result<()> {
        let content = || read::bytes(&self.path, read::DATA_LIMIT).map(Option::unwrap_or_default);
        match &self.kind {
            Kind::Change(number) => self.add_tarball(database, &owner::change(*number)),
            Kind::MemoryBackup { id, name } => {
                database.keep_file(&owner::memory_backup(id), name.as_ref(), &content()?, 0o600)
            }
            Kind::RemovedEntries => {
                String::from_utf8_lossy(&content()?).lines().try_for_each(|line| database.add_removed_entry(line))
            }
            Kind::SkillList => database.keep_file(SKILL_LIST, SKILL_LIST.as_ref(), &content()?, 0o600),
        }
    }

    fn add_tarball(&self, database: &Database, owner: &str) -> Result<()> {
        snapshot::unpack(&self.path, |path, member| match member {
            Member::File { mode, content, .. } => {
                database.keep_file(owner, path, &read::stream(content, u64::MAX, &self.path)?, mode)
            }
            Member::Folder { mode } => database.keep(owner, path, &Item { mode, ..Item::default() }),
            Member::Link { target } => database.keep(owner, path, &Item { link: Some(target), ..Item::default() }),
            Member::Same { original } => {
                database.kept(owner)?.get(&original).map_or(Ok(()), |item| database.keep(owner, path, item))
            }
        })
    }
}
