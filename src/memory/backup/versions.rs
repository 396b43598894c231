//! The backups, and what we note about them. Each is kept twice: as plain files beside memory, where people look for
//! it, and in the history, where it outlives the loss of `memories/`. A profile export takes `memories/` and not the
//! history, so a backup that would give a secret away is kept only in the history.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::base::{read, secrets};
use crate::change::{BACKUP_STAGING, Plan, Stage};
use crate::hermes::Home;
use crate::hermes::memory::{MemoryFile, Target};
use crate::messages::{Message, msg};
use crate::settings::{NOTES_FILE, OLD_NOTES_FILE, Settings};
use crate::store;
use crate::store::database::{Database, owner};

const FOLDER: &str = "memories/_backups";
/// Begins the name under which the history has a file as our own change then left it.
const AS_LEFT: &str = "after/";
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
        let folder = home.path(FOLDER).join(id);
        if let Some(path) = names.iter().map(|name| folder.join(name)).find(|path| path.is_file()) {
            return MemoryFile::read(&path);
        }
        for name in names {
            if let Some(bytes) = kept(home, id, name.as_ref())? {
                return Ok(MemoryFile::parse(bytes, &self.path));
            }
        }
        MemoryFile::read(&folder.join(&self.name))
    }

    /// The last that is known of it before the next backup: for the notes file, what we wrote after this one.
    pub fn last_known(&self, home: &Home, id: &str) -> Result<MemoryFile> {
        match kept(home, id, format!("{AS_LEFT}{}", self.name).as_ref())? {
            Some(bytes) => Ok(MemoryFile::parse(bytes, &self.path)),
            None => self.in_backup(home, id),
        }
    }

    /// Plans to keep what a change of ours writes after backup `id`.
    pub fn keep_as_left(&self, id: &str, content: Vec<u8>, plan: &mut Plan) {
        plan.keeping.files.push((owner::memory_backup(id), format!("{AS_LEFT}{}", self.name).into(), content));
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
        self.all_entries().any(|entry| !staying.contains(entry) && may_have_secret(entry))
    }

    /// The agent may take a secret out at any time, and an export may come before our next run.
    fn has_secret(&self) -> bool {
        self.files.iter().any(|(_, content)| !secrets::find_all(&content.text).is_empty())
    }

    fn contents(&self) -> impl Iterator<Item = (&str, Vec<u8>)> {
        self.files.iter().filter_map(|(file, content)| Some((file.name.as_str(), content.bytes.clone()?)))
    }

    fn keep(&self, id: &str, plan: &mut Plan) {
        plan.keeping.files.extend(self.contents().map(|(name, bytes)| (owner::memory_backup(id), name.into(), bytes)));
    }
}

/// A number that nothing calls a secret is far more often a code or an order's number.
fn may_have_secret(entry: &str) -> bool {
    let has_letter =
        |secret: secrets::Secret| entry.get(secret.range).is_some_and(|it| it.contains(char::is_alphabetic));
    !secrets::find_all(entry).is_empty() || secrets::suspects(entry).into_iter().any(has_letter)
}

fn kept(home: &Home, id: &str, name: &Path) -> Result<Option<Vec<u8>>> {
    Database::of(home)?.kept_file(&owner::memory_backup(id), name)
}

/// Oldest first. A folder named for a time is a backup, whoever made it.
pub fn ids(home: &Home) -> Result<Vec<String>> {
    let mut ids = BTreeSet::from_iter(Database::of(home)?.owners(owner::MEMORY)?);
    for entry in read::folder(&home.path(FOLDER))? {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            ids.insert(entry.file_name().to_string_lossy().into_owned());
        }
    }
    Ok(ids.into_iter().filter(|id| time::from_stamp(id).is_some()).collect())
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

/// Adds a backup of `current` to the plan unless the last one has the same, and its id to `ids`.
/// `staying` are the entries that memory will have once the plan is carried out.
pub fn add(
    home: &Home,
    current: &Version,
    staying: &HashSet<&str>,
    ids: &mut Vec<String>,
    now: Time,
    plan: &mut Plan,
) -> Result<()> {
    let files = || current.files.iter();
    let is_in = |id: &String| {
        files().all(|(file, content)| file.in_backup(home, id).is_ok_and(|old| old.bytes == content.bytes))
    };
    if ids.last().is_some_and(is_in) || files().all(|(_, content)| content.bytes.is_none()) {
        return Ok(());
    }
    let mut id = time::stamp_after(now, ids.last().map(String::as_str));
    while read::exists(&home.path(FOLDER).join(&id))? {
        id = time::stamp_after(now, Some(&id));
    }
    current.keep(&id, plan);
    // A `memories/` that has gone is not made again just to hold a backup.
    if home.path("memories").is_dir() && !current.has_secret() && !current.gives_away(staying) {
        let staged = Path::new(BACKUP_STAGING).join("new");
        for (name, bytes) in current.contents() {
            plan.stage(Stage::bytes(staged.join(name), bytes));
        }
        plan.rename(staged, Path::new(FOLDER).join(&id), None);
    }
    plan.action("backup", &id);
    ids.push(id);
    Ok(())
}

/// Plans to put a backup in the history if it is only a folder.
pub fn add_to_history(home: &Home, version: &Version, plan: &mut Plan) -> Result<()> {
    if let Some(id) = &version.id
        && Database::of(home)?.kept(&owner::memory_backup(id))?.keys().all(|name| name.starts_with(AS_LEFT))
    {
        version.keep(id, plan);
    }
    Ok(())
}

/// Takes a backup out of `memories/` if it would give away a secret that memory no longer has. The history must have
/// every byte of it.
pub fn withdraw(home: &Home, version: &Version, staying: &HashSet<&str>, plan: &mut Plan) {
    let Some(id) = &version.id else { return };
    let path = Path::new(FOLDER).join(id);
    if home.path(&path).is_dir() && version.gives_away(staying) && is_in_history(home, id).unwrap_or(false) {
        plan.discard(path, BACKUP_STAGING, None);
    }
}

fn is_in_history(home: &Home, id: &str) -> Result<bool> {
    for entry in read::folder(&home.path(FOLDER).join(id))? {
        let bytes = read::bytes(&entry.path(), read::TEXT_LIMIT)?;
        if bytes.is_none() || bytes != kept(home, id, entry.file_name().as_ref())? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub fn expire(home: &Home, id: &str, plan: &mut Plan) {
    let path = Path::new(FOLDER).join(id);
    if home.path(&path).is_dir() {
        plan.discard(path, BACKUP_STAGING, None);
    }
    plan.keeping.released.push(owner::memory_backup(id));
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
