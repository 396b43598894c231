//! The skills that Hermes would find, read the way that it reads them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::config::Config;
use super::frontmatter::Frontmatter;
use super::value;
use super::version::Version;
use crate::base::error::{Error, IoContext, Result, if_present};
use crate::base::read;
use crate::base::text::slashed;
use crate::messages::msg;

pub const FOLDER: &str = "skills";
pub const SKILL_FILE: &str = "SKILL.md";
const NEAR_MISSES: [&str; 6] = ["skill.md", "skills.md", "skill.md.txt", "skill.md.md", "skill.markdown", "skill.txt"];
pub const CATEGORY_FILE: &str = "DESCRIPTION.md";

/// Repositories and installed packages: large, and not a skill's own content.
pub const BULKY: [&str; 7] = [".git", ".venv", "venv", "node_modules", "site-packages", ".tox", ".nox"];
pub const CACHES: [&str; 4] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];
/// Folders that hold no skills when they are directly inside one.
pub const SUPPORT: [&str; 4] = ["references", "templates", "assets", "scripts"];

/// Hermes's snapshots and locks.
pub const HERMES_OWN: [&str; 2] = [".curator_backups", ".locks"];

pub fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|known| name == *known)
}

/// Whether Hermes's walk passes over a folder of this name.
pub fn is_skipped(name: &OsStr) -> bool {
    is_one_of(name, &[".github", ".hub", ".archive"]) || is_one_of(name, &BULKY) || is_one_of(name, &CACHES)
}

#[derive(Clone, Debug)]
pub struct Skill {
    /// The frontmatter's `name`, else the folder's.
    pub name: String,
    pub folder: String,
    /// The folder's path from its skills folder: `media/gif-search`.
    pub key: String,
    /// The folder, absolute, with links unresolved.
    pub dir: PathBuf,
    /// Found under `skills.external_dirs` or `skills.create_dir`. Hermes's curator leaves both alone.
    pub external: bool,
    /// Its folder, a folder above it or its `SKILL.md` is a symlink.
    pub linked: bool,
    /// `SKILL.md` without a BOM and with `\n` for line ends; empty if `fault` is set, or if no job needs it.
    pub text: String,
    pub frontmatter: Frontmatter,
    /// Why `SKILL.md` could not be read. Hermes still lists the skill, by its folder's name.
    pub fault: Option<Error>,
    /// Equal for two files of the same bytes. `None` where the bytes could not be read.
    pub fingerprint: Option<(usize, u64)>,
    support_files: OnceLock<Vec<PathBuf>>,
}

impl Skill {
    /// The skill in `dir`, which is under the skills folder `base`, given its file's content.
    pub fn new(base: &Path, dir: &Path, content: Result<Vec<u8>>) -> Self {
        let fingerprint = content.as_ref().ok().map(|bytes| (bytes.len(), rustc_hash::FxBuildHasher.hash_one(bytes)));
        let (text, frontmatter, fault) = match document(content, &dir.join(SKILL_FILE)) {
            Ok((text, frontmatter)) => (text, frontmatter, None),
            Err(fault) => (String::new(), Frontmatter::default(), Some(fault)),
        };
        let folder = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = Some(frontmatter.get("name")).filter(|name| !name.is_null()).map(value::display);
        Self {
            name: name.filter(|name| !name.is_empty()).unwrap_or_else(|| folder.clone()),
            folder,
            key: slashed(dir.strip_prefix(base).unwrap_or(dir)),
            dir: dir.to_owned(),
            external: false,
            linked: false,
            text,
            frontmatter,
            fault,
            fingerprint,
            support_files: OnceLock::new(),
        }
    }

    pub fn file(&self) -> PathBuf {
        self.dir.join(SKILL_FILE)
    }

    /// The heading that it has in the index. A top-level skill is its own category.
    pub fn category(&self) -> &str {
        match self.key.rsplit_once('/') {
            Some((category, _)) => category,
            None if self.key.is_empty() => "general",
            None => &self.key,
        }
    }

    /// Whether `reference` is one of the ways to name this skill: its name, its folder, either after
    /// `category/` or `category:`, or a path to it, even from a machine that the home has left.
    pub fn answers_to(&self, reference: &str) -> bool {
        if reference == self.name {
            return true;
        }
        let path = reference.replace(['\\', ':'], "/");
        let path = path.trim_end_matches(SKILL_FILE).trim_matches('/');
        let (parent, last) = path.rsplit_once('/').unwrap_or(("", path));
        let category = self.key.rsplit_once('/').map_or("", |(category, _)| category);
        let ends_with = |whole: &str, part: &str| {
            whole.strip_suffix(part).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        (last == self.name || last == self.folder)
            && (parent.is_empty() || category.is_empty() || ends_with(parent, category) || ends_with(category, parent))
    }

    /// Its regular files other than `SKILL.md`, in order, without those of skills inside it.
    pub fn support_files(&self) -> &[PathBuf] {
        self.support_files.get_or_init(|| self.list_support_files())
    }

    fn list_support_files(&self) -> Vec<PathBuf> {
        let is_own = |entry: &walkdir::DirEntry| {
            let in_support = || {
                entry.path().strip_prefix(&self.dir).is_ok_and(|path| SUPPORT.iter().any(|name| path.starts_with(name)))
            };
            !entry.file_type().is_dir()
                || (!is_skipped(entry.file_name()) && (in_support() || !entry.path().join(SKILL_FILE).exists()))
        };
        let walk = walkdir::WalkDir::new(&self.dir).min_depth(1).max_depth(read::DEPTH_LIMIT).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(is_own).flatten();
        let files = entries
            .filter(|entry| entry.file_type().is_file() && (entry.depth() > 1 || entry.file_name() != SKILL_FILE));
        files.map(walkdir::DirEntry::into_path).collect()
    }
}

/// The `DESCRIPTION.md` of a category.
#[derive(Clone, Debug)]
pub struct Category {
    pub name: String,
    pub frontmatter: Frontmatter,
    pub dir: PathBuf,
}

impl Category {
    pub fn new(base: &Path, dir: &Path, content: Result<Vec<u8>>) -> Option<Self> {
        let frontmatter = document(content, dir).ok()?.1;
        let name = Some(slashed(dir.strip_prefix(base).ok()?)).filter(|name| !name.is_empty());
        Some(Self { name: name.unwrap_or_else(|| "general".into()), frontmatter, dir: dir.to_owned() })
    }
}

fn document(content: Result<Vec<u8>>, path: &Path) -> Result<(String, Frontmatter)> {
    let mut text = read::universal_newlines(read::decode(content?, path)?);
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    match Frontmatter::parse(&text) {
        Frontmatter { fault: Some(fault), .. } if fault.past_limit => {
            let message =
                msg!("frontmatter-past-limit", "its frontmatter cannot be read: {$fault}", fault = fault.message);
            Err(Error::damaged(path, message).hint(msg!("frontmatter-past-limit-hint", "simplify the frontmatter")))
        }
        frontmatter => Ok((text, frontmatter)),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Local skills in Hermes's order, then those of `create_dir` and of each external folder.
    pub skills: Vec<Arc<Skill>>,
    pub categories: Vec<Category>,
    /// Markdown files outside the support folders, which Hermes may take for a skill of that name.
    pub loose_files: Vec<PathBuf>,
    /// Files outside the support folders whose name is nearly `SKILL.md`.
    pub misnamed: Vec<PathBuf>,
    /// Symlinks outside the support folders that lead nowhere.
    pub dangling: Vec<PathBuf>,
    /// Folders that could not be read, so that skills in them are unknown.
    pub faults: Vec<Error>,
    /// `skills.external_dirs`, resolved.
    pub external_dirs: Vec<PathBuf>,
    /// `skills.create_dir`, resolved, where it is set and outside `skills/`. It may not exist.
    pub create_dir: Option<PathBuf>,
}

impl Library {
    pub fn read(root: &Path, config: &Config, version: &Version, bodies: bool) -> Self {
        let base = root.join(FOLDER);
        let mut library = Walk { base: &base, external: false, bodies, moved: None, version }.start(&base);
        let local = base.canonicalize().unwrap_or(base);
        library.create_dir =
            create_dir(root, config).filter(|dir| version.may_have_create_dir() && !dir.starts_with(&local));
        if let Some(dir) = library.create_dir.clone().filter(|dir| dir.is_dir()) {
            library.absorb(Walk { base: &dir, external: true, bodies, moved: None, version }.start(&dir));
        }
        for written in config.strings("skills.external_dirs") {
            let Ok(dir) = config.path(&written, root).canonicalize() else { continue };
            if dir != local && dir.is_dir() && !library.external_dirs.contains(&dir) {
                if library.create_dir.as_ref() != Some(&dir) {
                    library.absorb(Walk { base: &dir, external: true, bodies, moved: None, version }.start(&dir));
                }
                library.external_dirs.push(dir);
            }
        }
        library
    }

    /// The skills under one folder.
    pub fn scan(base: &Path) -> Self {
        Walk { base, external: false, bodies: true, moved: None, version: &Version::UNKNOWN }.start(base)
    }

    /// The skills that the folder `from` would add to `base` if it were moved to `to`.
    pub fn scan_as_moved(base: &Path, from: &Path, to: &Path, version: &Version) -> Self {
        Walk { base, external: false, bodies: true, moved: Some((from, to)), version }.start(from)
    }

    pub fn absorb(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.categories.extend(other.categories);
        self.loose_files.extend(other.loose_files);
        self.misnamed.extend(other.misnamed);
        self.dangling.extend(other.dangling);
        self.faults.extend(other.faults);
    }

    /// Puts local skills in the order of their files' paths, which decides between two of one name.
    pub fn sort(&mut self) {
        self.skills
            .sort_by_cached_key(|skill| (skill.external, (!skill.external).then(|| skill.file().into_os_string())));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().map(AsRef::as_ref)
    }

    pub fn local(&self) -> impl Iterator<Item = &Skill> {
        self.iter().filter(|skill| !skill.external)
    }

    /// Whether it was found under `skills.create_dir`.
    pub fn is_in_create_dir(&self, skill: &Skill) -> bool {
        skill.external && self.create_dir.as_ref().is_some_and(|dir| dir.join(&skill.key) == skill.dir)
    }

    /// Of two skills of one name, a current Hermes loads the one for which this is lower.
    pub fn precedence(&self, skill: &Skill) -> u8 {
        match skill.external {
            false => 0,
            true if self.is_in_create_dir(skill) => 1,
            true => 2,
        }
    }

    /// Whether a folder of skills that the config names is not there, as when a disk is not mounted.
    pub fn lacks_a_folder(&self, root: &Path, config: &Config) -> bool {
        let external = config.strings("skills.external_dirs").into_iter().map(|dir| config.path(&dir, root));
        external.chain(self.create_dir.clone()).any(|dir| !dir.is_dir())
    }

    /// Every folder and `SKILL.md` that could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = &Error> {
        self.faults.iter().chain(self.iter().filter_map(|skill| skill.fault.as_ref()))
    }
}

pub fn create_dir(root: &Path, config: &Config) -> Option<PathBuf> {
    let written = config.get("skills.create_dir");
    let dir = config.path(written.as_str().filter(|text| !text.trim().is_empty())?, root);
    // Hermes makes the folder with its first skill, so only the start of the path may exist.
    let (real, rest) =
        dir.ancestors().find_map(|above| Some((above.canonicalize().ok()?, dir.strip_prefix(above).ok()?)))?;
    Some(real.components().chain(rest.components()).collect())
}

struct Walk<'a> {
    base: &'a Path,
    external: bool,
    bodies: bool,
    moved: Option<(&'a Path, &'a Path)>,
    version: &'a Version,
}

/// The way down to a folder.
#[derive(Clone, Default)]
struct Route {
    depth: usize,
    /// Where each symlink on the way led, to notice a loop.
    links: Vec<PathBuf>,
}

/// A folder that is still to be read.
type Unvisited = (PathBuf, Route);

/// By how many links one folder is read. Hermes follows every way, and among a dozen folders that
/// link to one another there are a billion.
const MOST_LINKS: usize = 16;

impl Walk<'_> {
    fn skips(&self, name: &OsStr) -> bool {
        is_skipped(name) || self.version.skips_its_own_folders() && is_one_of(name, &HERMES_OWN)
    }

    /// Links are followed a generation at a time, so that the shortest ways are the ones taken,
    /// and the same ones in every run.
    fn start(&self, dir: &Path) -> Library {
        let (mut found, mut unvisited) = (Library::default(), vec![(dir.to_owned(), Route::default())]);
        let mut taken: HashMap<PathBuf, usize> = HashMap::new();
        while !unvisited.is_empty() {
            unvisited = self.visit_all(&unvisited, &mut found);
            unvisited.retain(|(link, route)| {
                let count = taken.entry(route.links.last().cloned().unwrap_or_default()).or_default();
                *count += 1;
                if *count == MOST_LINKS + 1 {
                    found.faults.push(too_many_links(link));
                }
                *count <= MOST_LINKS
            });
        }
        found.skills.sort_by_cached_key(|skill| skill.file().into_os_string());
        found
    }

    /// Adds what is in and below `folders` to `found`, and gives the links to folders among it.
    fn visit_all(&self, folders: &[Unvisited], found: &mut Library) -> Vec<Unvisited> {
        let mut links = Vec::new();
        for part in folders.par_iter().map(|(dir, route)| self.visit(dir, route)).collect::<Vec<_>>() {
            match part {
                Ok((part, further)) => {
                    found.absorb(part);
                    links.extend(further);
                }
                Err(fault) => found.faults.push(fault),
            }
        }
        links
    }

    fn visit(&self, dir: &Path, route: &Route) -> Result<(Library, Vec<Unvisited>)> {
        if route.depth > read::DEPTH_LIMIT {
            return Err(read::too_deep(dir));
        }
        let seen_as = match self.moved {
            Some((from, to)) => to.join(dir.strip_prefix(from).unwrap_or(dir)).components().collect(),
            None => dir.to_owned(),
        };
        let (mut found, mut folders) = (Library::default(), Vec::new());
        for entry in read::folder(dir)? {
            let (path, name) = (entry.path(), entry.file_name());
            let Some(kind) = if_present(entry.file_type()).reading(&path)? else { continue };
            let link = kind.is_symlink();
            let target = if link { fs::metadata(&path).ok().map(|metadata| metadata.file_type()) } else { Some(kind) };
            let content = || read::bytes(&path, read::TEXT_LIMIT)?.ok_or_else(|| dangling_link(&path));
            if name != SKILL_FILE && NEAR_MISSES.iter().any(|near| name.eq_ignore_ascii_case(near)) {
                found.misnamed.push(path.clone());
            }
            if target.is_some_and(|kind| kind.is_dir()) {
                folders.push((path, link));
            } else if name == SKILL_FILE && target.is_none_or(|kind| kind.is_file()) {
                let linked = link || !route.links.is_empty();
                let mut skill = Skill { external: self.external, linked, ..Skill::new(self.base, &seen_as, content()) };
                if !self.bodies {
                    skill.text = String::new();
                }
                found.skills.push(skill.into());
            } else if name == CATEGORY_FILE {
                found.categories.extend(Category::new(self.base, &seen_as, content()));
            } else if target.is_none() {
                found.dangling.push(path);
            } else if name != SKILL_FILE && path.extension().is_some_and(|extension| extension == "md") {
                found.loose_files.push(path);
            }
        }
        let is_skill = !found.skills.is_empty();
        folders.retain(|(path, _)| {
            path.file_name().is_some_and(|name| !(self.skips(name) || is_skill && is_one_of(name, &SUPPORT)))
        });
        let unvisited =
            folders.into_iter().filter_map(|(path, link)| route.enter(&path, link).map(|route| (path, route)));
        let (mut links, plain): (Vec<Unvisited>, _) =
            unvisited.partition(|(_, below)| below.links.len() > route.links.len());
        links.extend(self.visit_all(&plain, &mut found));
        Ok((found, links))
    }
}

fn too_many_links(link: &Path) -> Error {
    let message = msg!("link-one-of-many", "is one of more than {$most} symlinks to one folder", most = MOST_LINKS);
    Error::damaged(link, message).hint(msg!("link-one-of-many-hint", "remove the links that lead to one another"))
}

fn dangling_link(link: &Path) -> Error {
    Error::damaged(link, msg!("link-dangling", "is a link that leads nowhere"))
        .hint(msg!("link-dangling-hint", "remove the link, or put its target back"))
}

impl Route {
    /// The route one folder further down, unless that is a link back to where the walk has been.
    fn enter(&self, path: &Path, link: bool) -> Option<Self> {
        let mut route = Self { depth: self.depth + 1, links: self.links.clone() };
        if link {
            let target = path.canonicalize().ok()?;
            if self.links.contains(&target)
                || path
                    .ancestors()
                    .skip(1)
                    .take(route.depth)
                    .any(|above| above.canonicalize().is_ok_and(|above| above.starts_with(&target)))
            {
                return None;
            }
            route.links.push(target);
        }
        Some(route)
    }
}
