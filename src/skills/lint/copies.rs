//! Which of the skills that share a name is the original, and the folders that are copies of others.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::LintedSkill;
use crate::hermes::library::Skill;
use crate::hermes::tree::{self, Node, Tree};

/// Skills are given by their places in the library.
#[derive(Default)]
pub struct Copies {
    /// For each skill that has the name of another, the one of that name that is most likely meant.
    pub original_of: BTreeMap<usize, usize>,
    /// The topmost folders in which nearly all skills are copies, each with those copies.
    pub folders: BTreeMap<PathBuf, Vec<usize>>,
}

impl Copies {
    pub fn find(skills: &[LintedSkill<'_>]) -> Self {
        let original_of = originals(skills);
        if original_of.len() < 2 {
            return Self { original_of, ..Self::default() };
        }
        let originals: FxHashSet<_> = original_of.values().collect();
        let mut tallies: FxHashMap<&Path, Tally> = FxHashMap::default();
        for (number, skill) in skills.iter().enumerate() {
            for folder in folders_of(skill) {
                let tally = tallies.entry(folder).or_default();
                tally.skills += 1;
                tally.copies += usize::from(original_of.contains_key(&number));
                tally.has_original |= originals.contains(&number);
            }
        }
        let mut folders: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
        for (number, skill) in skills.iter().enumerate().filter(|(number, _)| original_of.contains_key(number)) {
            // A second skills folder is one cause, however much else it holds.
            let is_copy = |tally: &Tally| {
                tally.copies >= 2 && !tally.has_original && (skill.external || 5 * tally.copies >= 4 * tally.skills)
            };
            if let Some(top) = folders_of(skill).filter(|folder| tallies.get(folder).is_some_and(is_copy)).last() {
                folders.entry(top.to_owned()).or_default().push(number);
            }
        }
        Self { original_of, folders }
    }

    /// The copied folder that `path` is in.
    pub fn folder_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|above| self.folders.contains_key(*above))
    }
}

#[derive(Default)]
struct Tally {
    skills: usize,
    copies: usize,
    has_original: bool,
}

/// The skill's folder and those above it, short of `skills/` itself.
pub fn folders_of(skill: &Skill) -> impl Iterator<Item = &Path> {
    skill.dir.ancestors().take(Path::new(&skill.key).iter().count() + usize::from(skill.external))
}

fn originals(skills: &[LintedSkill<'_>]) -> BTreeMap<usize, usize> {
    let mut by_name: FxHashMap<&str, Vec<(usize, &LintedSkill<'_>)>> = FxHashMap::default();
    for (number, skill) in skills.iter().enumerate() {
        by_name.entry(&skill.name).or_default().push((number, skill));
    }
    by_name.retain(|_, namesakes| namesakes.len() > 1);
    // Of two folders that are equally deep, the one with more skills of its own is the original.
    let mut neighbours: FxHashMap<Option<&Path>, usize> = FxHashMap::default();
    for skill in skills.iter().filter(|_| !by_name.is_empty()) {
        *neighbours.entry(skill.dir.parent()).or_default() += 1;
    }

    let mut original_of = BTreeMap::new();
    for mut namesakes in by_name.into_values() {
        namesakes.sort_by_cached_key(|(_, skill)| {
            let depth = skill.key.split('/').count();
            let crowd = neighbours.get(&skill.dir.parent()).copied();
            (skill.external, set_aside_folder(skill).is_some(), depth, Reverse(crowd), skill.key.len())
        });
        // Two links to one file are one skill to Hermes.
        let mut files = FxHashSet::default();
        namesakes.retain(|(_, skill)| files.insert(real_path(skill.file())));
        if let Some(((original, _), copies)) = namesakes.split_first() {
            original_of.extend(copies.iter().map(|(copy, _)| (*copy, *original)));
        }
    }
    original_of
}

pub fn real_path(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

/// Whether every file and link in the folder `copy` is also in `original`, so that nothing goes with it.
pub fn adds_nothing(copy: &Path, original: &Path) -> bool {
    let (Ok(copy), Ok(original)) = (Tree::read(copy), Tree::read(original)) else { return false };
    let is_there = |(path, node): (&PathBuf, &Node)| {
        node.is_folder() || tree::is_cached(path) || original.nodes.get(path).is_some_and(|it| node.has_content_of(it))
    };
    copy.left_out.is_empty() && copy.nodes.iter().all(is_there)
}

/// The topmost folder above the skill, or its own, whose name says that what is in it was put out of use.
pub fn set_aside_folder<'a>(skill: &'a LintedSkill<'_>) -> Option<&'a Path> {
    let says_so = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if *folder != skill.dir {
            return means_set_aside(&name);
        }
        // `deploy.bak`, but not a skill that is called `restore-old`.
        let rest = name.strip_prefix(skill.name.as_str()).or(name.strip_suffix(skill.name.as_str()));
        rest.is_some_and(means_set_aside)
    };
    skill.dir.ancestors().take(Path::new(&skill.key).iter().count()).filter(says_so).last()
}

pub fn means_set_aside(name: &str) -> bool {
    const STATES: &str = "archived bak deleted deprecated disabled inactive obsolete old removed retired trash unused \
                          已归档 废弃 已废弃 停用 已停用 禁用 已禁用 旧 旧版 回收站";
    // These are topics too, unless the name is hidden or dated.
    const PLACES: &str = "archive archives backup backups quarantine 归档 备份";
    let name = name.to_lowercase();
    let is_marked = name.starts_with(['.', '_']) || name.matches(|c: char| c.is_ascii_digit()).count() >= 6;
    let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !["", "skills", "技能"].contains(word));
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    if is_marked {
        words.any(|word| is_in(STATES, word) || is_in(PLACES, word))
    } else {
        words.next_back().is_some_and(|word| is_in(STATES, word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_not_a_place_for_what_is_out_of_use() {
        for name in ["_archive", ".trash", "old", "disabled-skills", "ops_old", "backup-20260501", ".bak", "已停用"]
        {
            assert!(means_set_aside(name), "{name}");
        }
        for name in ["backup", "archive", "old-english", "web-archives", ".system", "_global", "s3-backup", "备份"] {
            assert!(!means_set_aside(name), "{name}");
        }
    }
}
