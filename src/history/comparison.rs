//! The home as it is beside the home as a run found it: which paths differ, and whose skill each is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::parts::{self, Form, Part};
use super::scan::Scan;
use crate::base::error::Result;
use crate::base::read;
use crate::hermes::library::{self, SKILL_FILE, SUPPORT, Skill};
use crate::hermes::{Home, archive, cron, tree};
use crate::store::database::{Database, Run, State, names_only};

pub struct Comparison<'a> {
    pub home: &'a Home,
    pub database: &'a Database,
    pub run: Run,
    pub before: State,
    pub now: State,
    /// The paths that are new, gone, or have another content.
    pub differing: BTreeSet<PathBuf>,
    /// For each skill that has left its folder: its name, and where a skill of that name is now.
    pub departed: BTreeMap<PathBuf, (String, Option<PathBuf>)>,
}

impl<'a> Comparison<'a> {
    pub fn of(home: &'a Home, run: Run, scan: &Scan) -> Result<Self> {
        let database = Database::of(home)?;
        let before = database.state(run.number)?;
        let mut now = database.state(u32::MAX)?;
        for path in &scan.gone {
            now.remove(path);
        }
        now.extend(scan.changed.iter().map(|(path, version, _)| (path.clone(), version.clone())));
        let mut differing = BTreeSet::new();
        for (these, those) in [(&before, &now), (&now, &before)] {
            let differs =
                these.iter().filter(|(path, it)| those.get(*path).is_none_or(|that| that.item.hash != it.item.hash));
            differing.extend(differs.map(|(path, _)| path.clone()));
        }
        let mut comparison = Self { home, database, run, before, now, differing, departed: BTreeMap::new() };
        comparison.departed = comparison.departures();
        Ok(comparison)
    }

    fn departures(&self) -> BTreeMap<PathBuf, (String, Option<PathBuf>)> {
        let dirs = self.differing.iter().filter(|path| path.ends_with(SKILL_FILE)).filter_map(|path| path.parent());
        let dirs = Vec::from_iter(dirs.filter(|dir| is_skill(&self.before, dir) && !is_skill(&self.now, dir)));
        if dirs.is_empty() {
            return BTreeMap::new();
        }
        let live = live_skills(self.home);
        let mut departed = BTreeMap::new();
        for dir in dirs {
            let name = name_of(dir, self.old(&dir.join(SKILL_FILE)));
            let now_at = live.get(name.as_str()).map(|skill| self.home.relative(&skill.dir).to_owned());
            departed.insert(dir.to_owned(), (name, now_at));
        }
        departed
    }

    /// Where a file of the earlier home belongs now, since its skill may have moved.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let moved = skill_of(&self.before, path)
            .and_then(|dir| Some(tree::under(self.departed.get(dir)?.1.as_ref()?, path.strip_prefix(dir).ok()?)));
        moved.unwrap_or_else(|| path.to_owned())
    }

    /// Empty if there was no such file, or the history cannot give it.
    pub fn old(&self, path: &Path) -> Vec<u8> {
        content_in(self.database, &self.before, path).ok().flatten().unwrap_or_default()
    }

    pub fn old_parts(&self, path: &Path) -> Vec<Part> {
        if Form::of(path).is_some() { parts::of(path, &self.old(path)) } else { Vec::new() }
    }
}

pub fn content_in(database: &Database, state: &State, path: &Path) -> Result<Option<Vec<u8>>> {
    let hash = state.get(path).and_then(|version| version.item.hash.as_ref());
    hash.map(|hash| database.content(hash)).transpose()
}

/// A file as the history would keep it.
pub fn present(home: &Home, path: &Path) -> Result<Option<Vec<u8>>> {
    Ok(read::bytes(&home.path(path), read::DATA_LIMIT)?.map(|content| names_only(path, content)))
}

pub fn present_parts(home: &Home, path: &Path) -> Vec<Part> {
    let content = Form::of(path).and_then(|_| present(home, path).ok().flatten());
    parts::of(path, &content.unwrap_or_default())
}

/// The paths at and under `top`.
pub fn under<'s>(state: &'s State, top: &Path) -> impl Iterator<Item = &'s PathBuf> {
    let later = state.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
    later.map(|(path, _)| path).take_while(move |path| path.starts_with(top))
}

/// Whether Hermes would find a skill in this folder.
pub fn is_skill(state: &State, dir: &Path) -> bool {
    let has_file = |dir: &Path| state.get(&dir.join(SKILL_FILE)).is_some_and(|file| file.item.hash.is_some());
    let is_support = |dir: &Path| SUPPORT.iter().any(|name| dir.ends_with(name)) && dir.parent().is_some_and(has_file);
    has_file(dir)
        && !dir.starts_with(archive::FOLDER)
        && !dir.starts_with(cron::SCRIPTS)
        && !dir.ancestors().any(is_support)
}

/// The folder of the innermost skill that `path` is in.
pub fn skill_of<'p>(state: &State, path: &'p Path) -> Option<&'p Path> {
    path.ancestors().find(|dir| is_skill(state, dir))
}

/// The name of the skill in `dir`, given its `SKILL.md`.
pub fn name_of(dir: &Path, content: Vec<u8>) -> String {
    Skill::new(library::FOLDER.as_ref(), dir, Ok(content)).name
}

/// By name; of two, the one that Hermes finds first.
pub fn live_skills(home: &Home) -> BTreeMap<&str, &Skill> {
    home.library().skills.iter().rev().map(|skill| (skill.name.as_str(), &**skill)).collect()
}
