//! The backups in `memories/_backups/`, and what we note about them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::change::{BACKUP_BENCH, Plan, Stage};
use crate::error::{Error, Result};
use crate::hermes::memory::{MemoryFile, Target};
use crate::hermes::{Home, read};
use crate::settings::Settings;
use crate::store;
use crate::time::{self, Time};

pub const FOLDER: &str = "memories/_backups";
pub const NOTES: &str = "upkeep/backups.json";

/// A file that is backed up.
#[derive(Clone, Debug)]
pub struct Tracked {
    /// Its name in a backup.
    pub name: String,
    /// Relative to the home.
    pub path: PathBuf,
    /// `None` for the context file, which is not made of entries.
    pub target: Option<Target>,
}

impl Tracked {
    pub fn all(settings: &Settings) -> Vec<Self> {
        let memory = Target::BOTH.map(|target| (target.path(), Some(target)));
        let files = memory.into_iter().chain([(settings.memory.context_file.clone(), None)]);
        files
            .map(|(path, target)| Self {
                name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                path,
                target,
            })
            .collect()
    }

    pub fn now(&self, home: &Home) -> Result<MemoryFile> {
        self.target.map_or_else(|| MemoryFile::read(&home.path(&self.path)), |target| home.memory(target).cloned())
    }

    pub fn in_backup(&self, home: &Home, id: &str) -> Result<MemoryFile> {
        MemoryFile::read(&home.path(FOLDER).join(id).join(&self.name))
    }
}

/// Oldest first. A folder named for a time is a backup, whoever made it.
pub fn ids(home: &Home) -> Result<Vec<String>> {
    let folders =
        read::folder(&home.path(FOLDER))?.into_iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| time::from_stamp(name).map(time::stamp).as_ref() == Some(name)).collect())
}

/// The backup that `wanted` names: `latest`, or the start of an id.
pub fn find(home: &Home, wanted: &str) -> Result<String> {
    let ids = ids(home)?;
    let matching: Vec<_> = if wanted == "latest" {
        ids.last().into_iter().collect()
    } else {
        ids.iter().filter(|id| id.starts_with(wanted)).collect()
    };
    let fault = match matching[..] {
        [id] => return Ok(id.clone()),
        [] => format!("there is no backup {wanted}"),
        _ => format!("{wanted} could be any of {}", crate::text::some_of(&matching, 4)),
    };
    Err(Error::new(fault).hint(home.command("memory-backup list")))
}

/// Adds a backup of `files` to the plan unless the last one has the same, and its id to `ids`.
pub fn add(
    home: &Home,
    files: &[(Tracked, MemoryFile)],
    ids: &mut Vec<String>,
    now: Time,
    plan: &mut Plan,
) -> Result<()> {
    let is_in = |id: &String| {
        files.iter().all(|(file, content)| file.in_backup(home, id).is_ok_and(|old| old.bytes == content.bytes))
    };
    if ids.last().is_some_and(is_in) || files.iter().all(|(_, content)| content.bytes.is_none()) {
        return Ok(());
    }
    let mut id = time::stamp_after(now, ids.last().map(String::as_str));
    while read::exists(&home.path(FOLDER).join(&id))? {
        id = time::stamp_after(now, Some(&id));
    }
    let bench = Path::new(BACKUP_BENCH).join("new");
    for (file, content) in files {
        content.bytes.iter().for_each(|bytes| plan.stage(Stage::bytes(bench.join(&file.name), bytes.clone())));
    }
    plan.rename(bench, Path::new(FOLDER).join(&id), None);
    plan.action("backup", &id);
    ids.push(id);
    Ok(())
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// The last backup before each loss, and when the loss was noticed. These outlive rotation.
    pub last_good: BTreeMap<String, Time>,
    /// By backup and file: the size that a command of ours then gave the file on purpose.
    pub intended: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Notes {
    /// Without them a loss is worked out from the backups again, so damage is no reason to stop.
    pub fn load(home: &Home) -> Self {
        store::load(&home.path(NOTES)).ok().flatten().unwrap_or_default()
    }
}
