//! Finds which of the home's files have changed since the last run. A file whose size, dates and inode are as they
//! were is not read, so a quiet run costs one `stat` for each.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::error::{Error, IoContext, Result, if_present};
use crate::base::{read, sys, text};
use crate::hermes::library::{self, BULKY, CACHES, HERMES_OWN, SKILL_FILE, is_one_of};
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::{config, cron, curator_state, usage};
use crate::job::Context;
use crate::settings;
use crate::store::database::{Database, Item, Version, names_only};

pub const PERSONA: &str = "SOUL.md";
pub const MEMORIES: &str = "memories";
pub const ENV: &str = ".env";
pub const BUNDLED_MANIFEST: &str = "skills/.bundled_manifest";
/// What programs write and no person reads. A restored home needs them, to have its pins, origins and choices.
pub const RECORDS: [&str; 11] = [
    usage::FILE,
    curator_state::FILE,
    curator_state::SUPPRESSED,
    BUNDLED_MANIFEST,
    HUB_LOCK,
    "skills/.hub/taps.json",
    "upkeep/archives.json",
    "upkeep/ignored.json",
    "upkeep/memory-kept.json",
    "upkeep/relied-on.json",
    "upkeep/shipped-skill.json",
];
const WRITTEN: [&str; 8] =
    [library::FOLDER, MEMORIES, PERSONA, config::FILE, ENV, cron::FILE, cron::SCRIPTS, settings::FILE];

/// A file that was written this lately can be written again and keep its date.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Scan {
    /// What is new or different, with its size.
    pub changed: Vec<(PathBuf, Version, u64)>,
    pub gone: Vec<PathBuf>,
    /// Files that had to be read, and were the same; with their stamps.
    pub stamps: Vec<(PathBuf, i64)>,
    /// How much of those was read.
    pub bytes_read_again: u64,
    pub files: usize,
    /// Environments, repositories and files that are too large.
    pub left_out: Vec<PathBuf>,
    pub unreadable: Vec<Error>,
}

enum Seen {
    /// A file has its size, and no hash yet.
    Item(PathBuf, Version, Option<u64>),
    LeftOut(PathBuf),
    Unreadable(Error),
}

/// Which links are followed, besides being kept as links.
#[derive(Clone, Copy, PartialEq)]
enum Follow {
    /// At the top, since people keep these folders and files elsewhere.
    Any,
    /// Those that lead Hermes to skills.
    Folder,
    None,
}

struct Walk<'a> {
    root: &'a Path,
    most_bytes: u64,
}

impl Scan {
    pub fn of(cx: Context<'_>) -> Result<Self> {
        let database = Database::of(cx.home)?;
        let walk = Walk { root: &cx.home.root, most_bytes: cx.settings.backup.max_file_bytes };
        let tops = tops(cx);
        let (known, seen) = rayon::join(|| database.versions_in(u32::MAX), || walk.all(&tops));
        let mut known = FxHashMap::from_iter(known?.into_iter().map(|(path, old)| (sys::path_bytes(&path), old)));

        let mut scan = Self::default();
        let mut to_read = Vec::new();
        for seen in seen {
            match seen {
                Seen::LeftOut(path) => scan.left_out.push(path),
                Seen::Unreadable(error) => scan.unreadable.push(error),
                Seen::Item(path, version, size) => {
                    let old = known.remove(&sys::path_bytes(&path));
                    scan.files += usize::from(size.is_some());
                    match size {
                        Some(_) if version.stamp != 0 && old.as_ref().is_some_and(|old| old.stamp == version.stamp) => {
                        }
                        Some(size) => to_read.push((path, version, size, old)),
                        None if old.is_some_and(|old| old.item == version.item) => {}
                        None => scan.changed.push((path, version, 0)),
                    }
                }
            }
        }
        let hashes: Vec<_> = to_read.par_iter().map(|(path, ..)| walk.hash(path)).collect();
        for ((path, mut version, size, old), hash) in to_read.into_iter().zip(hashes) {
            match hash {
                Err(error) => scan.unreadable.push(error),
                Ok(None) => {}
                Ok(hash) => {
                    version.item.hash = hash;
                    if old.is_some_and(|old| old.item == version.item) {
                        scan.bytes_read_again += size.max(4096);
                        scan.stamps.push((path, version.stamp));
                    } else {
                        scan.changed.push((path, version, size));
                    }
                }
            }
        }
        // What was only passed over, or cannot be reached, is not known to be gone.
        scan.gone = known.into_keys().map(sys::path_from_bytes).collect();
        scan.gone.retain(|path| matches!(read::exists(&walk.root.join(path)), Ok(false)));
        scan.left_out.sort();
        Ok(scan)
    }

    /// Each round changes a record, and comparing the whole home for that would take a sixth of its time.
    pub fn has_only_newer_records(&self) -> bool {
        self.gone.is_empty() && self.changed.iter().all(|(path, ..)| is_record(path))
    }

    pub fn is_quiet(&self) -> bool {
        self.changed.is_empty() && self.gone.is_empty()
    }
}

pub fn is_record(path: &Path) -> bool {
    RECORDS.iter().any(|record| path == Path::new(record))
}

fn tops(cx: Context<'_>) -> Vec<PathBuf> {
    let mut tops = Vec::from(WRITTEN.map(PathBuf::from));
    let created = library::create_dir(&cx.home.root, cx.home.config_or_empty());
    let created = created.filter(|dir| !cx.home.root.starts_with(dir));
    let named = created.iter().map(|dir| cx.home.relative(dir)).chain([cx.settings.memory.context_file.as_path()]);
    for path in named {
        if tops.iter().all(|top| !path.starts_with(top)) {
            tops.push(path.to_owned());
        }
    }
    // The walk through `skills/` finds the others.
    let elsewhere =
        RECORDS.map(PathBuf::from).into_iter().filter(|path| path.parent() != Some(library::FOLDER.as_ref()));
    tops.extend(elsewhere);
    tops
}

impl Walk<'_> {
    fn all(&self, tops: &[PathBuf]) -> Vec<Seen> {
        let visit = |top: &PathBuf| self.visit(top.clone(), fs::symlink_metadata(self.root.join(top)), Follow::Any);
        tops.par_iter().flat_map_iter(visit).collect()
    }

    fn visit(&self, path: PathBuf, metadata: std::io::Result<Metadata>, follow: Follow) -> Vec<Seen> {
        self.try_visit(path, metadata, follow).unwrap_or_else(|error| vec![Seen::Unreadable(error)])
    }

    fn try_visit(&self, path: PathBuf, metadata: std::io::Result<Metadata>, mut follow: Follow) -> Result<Vec<Seen>> {
        let whole = self.root.join(&path);
        let Some(mut metadata) = if_present(metadata).reading(&whole)? else { return Ok(Vec::new()) };
        let mut item = Item::default();
        if metadata.is_symlink() {
            item.link = Some(fs::read_link(&whole).reading(&whole)?);
            match self.target(&path, follow) {
                Some(target) => metadata = target,
                None => return Ok(vec![Seen::Item(path, Version { item, stamp: 0 }, None)]),
            }
            // One link deep, so that no loop is possible.
            follow = if follow == Follow::Any { Follow::Any } else { Follow::None };
        }
        item.mode = sys::mode(&metadata);
        if metadata.is_file() && metadata.len() <= self.most_bytes {
            let stamp = stamp(&metadata, &item);
            return Ok(vec![Seen::Item(path, Version { item, stamp }, Some(metadata.len()))]);
        }
        if !metadata.is_dir() || path.iter().count() > read::DEPTH_LIMIT {
            return Ok(vec![Seen::LeftOut(path)]);
        }

        let entries = read::folder(&whole)?;
        let names = Vec::from_iter(entries.iter().map(fs::DirEntry::file_name));
        if names.iter().any(|name| name == "pyvenv.cfg") {
            return Ok(vec![Seen::LeftOut(path)]);
        }
        let holds_skills =
            follow != Follow::None && !path.starts_with(cron::SCRIPTS) && names.iter().all(|name| name != SKILL_FILE);
        let follow = if holds_skills { Follow::Folder } else { Follow::None };
        let inside = entries.par_iter().zip(&names).filter(|(_, name)| !is_passed_over(&path, name));
        let inside = inside.flat_map_iter(|(entry, name)| {
            if is_one_of(name, &BULKY) {
                return vec![Seen::LeftOut(path.join(name))];
            }
            self.visit(path.join(name), entry.metadata(), follow)
        });
        let mut seen: Vec<_> = inside.collect();
        seen.push(Seen::Item(path, Version { item, stamp: 0 }, None));
        Ok(seen)
    }

    /// What a link leads to, if that is to be kept too. Any other link may lead to a key or to a whole disk.
    fn target(&self, link: &Path, follow: Follow) -> Option<Metadata> {
        let target = self.root.join(link).canonicalize().ok()?;
        let metadata = target.metadata().ok()?;
        if metadata.is_file() {
            let is_memory = link.parent() == Some(MEMORIES.as_ref()) && link.extension().is_some_and(|end| end == "md");
            return (follow == Follow::Any || is_memory || link.ends_with(SKILL_FILE)).then_some(metadata);
        }
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_elsewhere = !target.starts_with(real(&self.root.join(library::FOLDER)));
        let is_wanted = follow == Follow::Any || (follow == Follow::Folder && is_elsewhere);
        (is_wanted && !real(self.root).starts_with(&target)).then_some(metadata)
    }

    fn hash(&self, path: &Path) -> Result<Option<String>> {
        let content = read::bytes(&self.root.join(path), self.most_bytes)?;
        Ok(content.map(|content| text::sha256(names_only(path, content))))
    }
}

/// Caches, locks, half-written files, and the backups and logs that Hermes and we keep.
fn is_passed_over(folder: &Path, name: &OsStr) -> bool {
    let text = name.to_string_lossy();
    if is_one_of(name, &CACHES) || text.starts_with(".upkeep-") || (text.starts_with('.') && text.ends_with(".tmp")) {
        return true;
    }
    let folder = folder.as_os_str();
    if folder == library::FOLDER {
        return is_one_of(name, &HERMES_OWN)
            || text == ".hub"
            || text.starts_with(".curator_ledger")
            || text.ends_with(".lock");
    }
    folder == MEMORIES && (text == "_backups" || text.ends_with(".lock"))
}

fn stamp(metadata: &Metadata, item: &Item) -> i64 {
    let modified = metadata.modified().ok();
    if modified.is_none_or(|time| time.elapsed().is_ok_and(|age| age < COARSEST_CLOCK)) {
        return 0;
    }
    FxBuildHasher.hash_one((metadata.len(), modified, sys::change_marks(metadata), item.mode, &item.link)).cast_signed()
}
