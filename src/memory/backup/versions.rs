//! The backups, and what we note about them. Each is kept twice: beside the memory files, where people
//! look for it, and under `upkeep/`, where it outlives the loss of `memories/`. A profile export takes
//! `memories/` and not `upkeep/`, so a backup that would give a secret away is kept only under `upkeep/`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::base::{read, secrets};
use crate::change::{BACKUP_STAGING, NewFolder, OWN_STAGING, Plan, Stage};
use crate::hermes::Home;
use crate::hermes::memory::{MemoryFile, Target};
use crate::messages::{Message, msg};
use crate::settings::{NOTES_FILE, OLD_NOTES_FILE, Settings};
use crate::store;

const FOLDER: &str = "memories/_backups";
const SECOND_FOLDER: &str = "upkeep/memory-backups";
/// Each place that has the backups, and the staging folder on its file system.
const PLACES: [(&str, &str); 2] = [(FOLDER, BACKUP_STAGING), (SECOND_FOLDER, OWN_STAGING)];
pub const NOTES: &str = "upkeep/backups.json";

/// A file that is backed up.
#[derive(Clone, Debug)]
pub struct Tracked {
    /// Its name in a backup.
    pub name: String,
    /// Relative to the home.
    pub path: PathBuf,
    /// `None` for the notes file, which is not made of entries.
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
        let mut names = vec![self.name.as_ref()];
        // The notes keep their backups when they move from one usual place to the other.
        let usual = [NOTES_FILE, OLD_NOTES_FILE].map(Path::new);
        if usual.contains(&self.path.as_path()) {
            names.extend(usual.iter().filter_map(|path| path.file_name()));
        }
        let mut paths = names.iter().flat_map(|name| PLACES.map(|(folder, _)| home.path(folder).join(id).join(name)));
        let found = paths.find(|path| path.is_file());
        MemoryFile::read(&found.unwrap_or_else(|| home.path(FOLDER).join(id).join(&self.name)))
    }

    /// The entries of one version of it. The notes file's lines serve as its entries.
    pub fn entries<'a>(&self, content: &'a MemoryFile) -> Vec<&'a str> {
        match self.target {
            Some(_) => content.entries.iter().map(|entry| entry.text.as_str()).collect(),
            None => content.text.lines().filter(|line| !line.trim().is_empty()).collect(),
        }
    }
}

/// All the files at one time, less those that cannot be read.
#[derive(Clone)]
pub struct Version {
    /// `None` for the files as they are.
    pub id: Option<String>,
    pub files: Vec<(Tracked, MemoryFile)>,
}

impl Version {
    pub fn read(home: &Home, settings: &Settings, id: &str) -> Self {
        let read = |file: Tracked| file.in_backup(home, id).ok().map(|content| (file, content));
        Self { id: Some(id.to_owned()), files: Tracked::all(settings).into_iter().filter_map(read).collect() }
    }

    pub fn file(&self, wanted: &Tracked) -> Option<&MemoryFile> {
        self.files.iter().find(|(file, _)| file.path == wanted.path).map(|(_, content)| content)
    }

    pub fn all_entries(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|(file, content)| file.entries(content))
    }

    /// The entries of the other files. In the notes file an entry is an item of a list.
    pub fn entries_outside(&self, own: &Tracked) -> HashSet<&str> {
        let others = self.files.iter().filter(|(file, _)| file.path != own.path);
        let entries = others.flat_map(|(file, content)| file.entries(content));
        entries.flat_map(|entry| [entry, entry.trim_start_matches("- ")]).collect()
    }

    /// Whether an entry that is not among `staying` has what may be a secret.
    fn gives_away(&self, staying: &HashSet<&str>) -> bool {
        self.all_entries().any(|entry| !staying.contains(entry) && !secrets::suspects(entry).is_empty())
    }

    /// The agent may take a secret out at any time, and an export may come before our next run.
    fn has_secret(&self) -> bool {
        self.files.iter().any(|(_, content)| !secrets::find_all(&content.text).is_empty())
    }

    fn as_folder(&self, path: PathBuf) -> NewFolder {
        let files = self.files.iter().filter_map(|(file, content)| Some((file.name.clone(), content.bytes.clone()?)));
        NewFolder { path, files: files.collect() }
    }
}

/// Oldest first. A folder named for a time is a backup, whoever made it.
pub fn ids(home: &Home) -> Result<Vec<String>> {
    let mut ids = BTreeSet::new();
    for (folder, _) in PLACES {
        for entry in read::folder(&home.path(folder))? {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && time::from_stamp(&name).is_some() {
                ids.insert(name);
            }
        }
    }
    Ok(ids.into_iter().collect())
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
        [] => msg!("memory-no-backup", "there is no backup {$wanted}", wanted),
        _ => msg!(
            "memory-backup-ambiguous",
            "{$wanted} could be any of {$ids}",
            wanted,
            ids = Message::some_of(&matching, 4)
        ),
    };
    Err(Error::new(fault).hint_command(home.command("memory-backup list")))
}

/// Adds a backup of `current` to the plan unless the last one has the same, and its id to `ids`. Gives its folders.
/// `staying` are the entries that memory will have once the plan is carried out.
pub fn add(
    home: &Home,
    current: &Version,
    staying: &HashSet<&str>,
    ids: &mut Vec<String>,
    now: Time,
    plan: &mut Plan,
) -> Result<Vec<NewFolder>> {
    let files = || current.files.iter();
    let is_in = |id: &String| {
        files().all(|(file, content)| file.in_backup(home, id).is_ok_and(|old| old.bytes == content.bytes))
    };
    if ids.last().is_some_and(is_in) || files().all(|(_, content)| content.bytes.is_none()) {
        return Ok(Vec::new());
    }
    let mut id = time::stamp_after(now, ids.last().map(String::as_str));
    while read::exists(&home.path(FOLDER).join(&id))? || read::exists(&home.path(SECOND_FOLDER).join(&id))? {
        id = time::stamp_after(now, Some(&id));
    }
    let mut folders = Vec::new();
    for (place, staging) in PLACES {
        // A `memories/` that has gone is not made again just to hold a backup.
        if place == FOLDER && (!home.path("memories").is_dir() || current.has_secret() || current.gives_away(staying)) {
            continue;
        }
        let folder = current.as_folder(Path::new(place).join(&id));
        plan_folder(&folder, &Path::new(staging).join("new"), plan);
        folders.push(folder);
    }
    plan.action("backup", &id);
    ids.push(id);
    Ok(folders)
}

/// Plans the second copy of a backup that has none.
pub fn copy_outside(home: &Home, version: &Version, plan: &mut Plan) {
    let Some(id) = &version.id else { return };
    let path = Path::new(SECOND_FOLDER).join(id);
    if home.path(&path).symlink_metadata().is_err() {
        plan_folder(&version.as_folder(path), &Path::new(OWN_STAGING).join(id), plan);
    }
}

/// Takes a backup out of `memories/` if it would give away a secret that memory no longer has. The second copy must
/// have every byte of it.
pub fn withdraw(home: &Home, version: &Version, staying: &HashSet<&str>, plan: &mut Plan) {
    let Some(id) = &version.id else { return };
    let path = Path::new(FOLDER).join(id);
    if home.path(&path).is_dir()
        && version.gives_away(staying)
        && is_copied(&home.path(&path), &home.path(SECOND_FOLDER).join(id)).unwrap_or(false)
    {
        plan.discard(path, BACKUP_STAGING, None);
    }
}

fn is_copied(folder: &Path, copy: &Path) -> Result<bool> {
    for entry in read::folder(folder)? {
        let bytes = read::bytes(&entry.path(), read::TEXT_LIMIT)?;
        if bytes.is_none() || bytes != read::bytes(&copy.join(entry.file_name()), read::TEXT_LIMIT)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn plan_folder(folder: &NewFolder, staged: &Path, plan: &mut Plan) {
    for (name, bytes) in &folder.files {
        plan.stage(Stage::bytes(staged.join(name), bytes.clone()));
    }
    if !folder.files.is_empty() {
        plan.rename(staged, &folder.path, None);
    }
}

pub fn expire(home: &Home, id: &str, plan: &mut Plan) {
    for (folder, staging) in PLACES {
        let path = Path::new(folder).join(id);
        if home.path(&path).is_dir() {
            plan.discard(path, staging, None);
        }
    }
    plan.action("expire-backup", id);
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// The last good backup before each loss, and when the loss was noticed. These outlive rotation.
    pub last_good: BTreeMap<String, Time>,
    /// By backup and file: the size that a command of ours then gave the file on purpose.
    pub intended: BTreeMap<String, BTreeMap<String, usize>>,
    /// By backup: the MD5 of each entry that a command of ours then took out on purpose.
    #[serde(default)]
    pub removed: BTreeMap<String, BTreeSet<String>>,
    /// Likewise for what it put in.
    #[serde(default)]
    pub added: BTreeMap<String, BTreeSet<String>>,
    /// Oldest first.
    #[serde(default)]
    pub losses: Vec<Loss>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub file: String,
    /// The latest backup at the time.
    pub after: String,
    /// The backup that has what was lost. For a loss over weeks it is an earlier one.
    pub backup: String,
    /// The size that the file should have had.
    pub chars: usize,
    pub noticed: Time,
}

impl Notes {
    /// Without them a loss is worked out from the backups again, so damage is no reason to stop.
    pub fn load(home: &Home) -> Self {
        store::load(&home.path(NOTES)).ok().flatten().unwrap_or_default()
    }

    pub fn loss(&self, file: &str, after: &str) -> Option<&Loss> {
        self.losses.iter().find(|loss| loss.file == file && loss.after == after)
    }

    /// A file that is back as it was before a change of ours is no longer meant to be smaller.
    pub fn forget_undone_changes(&mut self, latest: &Version, current: &Version) {
        let Some(id) = &latest.id else { return };
        for (file, content) in &current.files {
            if latest.file(file).is_none_or(|old| old.bytes != content.bytes) {
                continue;
            }
            if let Some(sizes) = self.intended.get_mut(id) {
                sizes.remove(&file.name);
            }
            if let Some(removed) = self.removed.get_mut(id) {
                for entry in file.entries(content) {
                    removed.remove(&crate::base::text::md5(entry));
                }
            }
        }
    }

    /// Drops what is noted about backups that no longer exist.
    pub fn keep_only(&mut self, ids: &[String]) {
        self.last_good.retain(|id, _| ids.contains(id));
        self.intended.retain(|id, _| ids.contains(id));
        self.removed.retain(|id, _| ids.contains(id));
        self.added.retain(|id, _| ids.contains(id));
        self.losses.retain(|loss| ids.contains(&loss.backup));
    }
}
