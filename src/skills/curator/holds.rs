//! Reasons to keep a skill that Hermes's own rules would archive.

use std::collections::HashMap;
use std::path::PathBuf;

use super::dependents::Dependents;
use super::relied::Relied;
use crate::base::error::Result;
use crate::base::text::{count, slashed};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, Skill};

pub struct Holds<'a> {
    home: &'a Home,
    pub dependents: Dependents,
    relied: Relied,
    by_name: HashMap<&'a str, Vec<&'a Skill>>,
    /// Each linked skill, and the file that it really is.
    links: Vec<(&'a Skill, PathBuf)>,
    /// The skills folder with its links resolved.
    real_base: PathBuf,
}

impl<'a> Holds<'a> {
    pub fn new(home: &'a Home) -> Result<Self> {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        home.library().iter().for_each(|skill| by_name.entry(skill.name.as_str()).or_default().push(skill));
        let linked = home.library().iter().filter(|skill| skill.linked);
        Ok(Self {
            home,
            dependents: Dependents::read(home)?,
            relied: Relied::load(home)?,
            by_name,
            links: linked.filter_map(|skill| Some((skill, skill.file().canonicalize().ok()?))).collect(),
            real_base: home.path(FOLDER).canonicalize().unwrap_or_else(|_| home.path(FOLDER)),
        })
    }

    /// Whether `skills.external_dirs` claims it, though it is under `skills/`.
    pub fn is_shared(&self, skill: &Skill) -> bool {
        self.home.library().external_dirs.iter().any(|dir| self.real_base.join(&skill.key).starts_with(dir))
    }

    /// Why its folder must never be moved, whoever asks.
    pub fn immovable(&self, skill: &Skill) -> Option<String> {
        if self.home.library().is_in_create_dir(skill) {
            Some("it is in skills.create_dir, which has no archive".into())
        } else if skill.external || self.is_shared(skill) {
            Some("it is in skills.external_dirs, which others may share".into())
        } else if skill.linked {
            Some("it is reached through a symlink, so others may share it".into())
        } else if skill.key.is_empty() {
            Some("its SKILL.md is in the skills folder itself".into())
        } else if self.home.relative(&skill.dir).to_str().is_none() {
            Some("its folder's name is not UTF-8".into())
        } else {
            None
        }
    }

    /// What would break or be lost if it were archived.
    pub fn needed(&self, skill: &Skill) -> Option<String> {
        let real_dir = self.real_base.join(&skill.key);
        let link = || {
            self.links.iter().find(|(other, file)| file.starts_with(&real_dir) && !other.dir.starts_with(&skill.dir))
        };
        self.dependents
            .loading(skill)
            .or_else(|| self.dependents.using_files(skill, &real_dir))
            .or_else(|| link().map(|(other, _)| format!("the skill at {} is a link into its folder", other.key)))
            .or_else(|| {
                self.relied
                    .skills
                    .get(&skill.name)
                    .map(|&entries| format!("{} gave way to it", count(entries, "memory entry")))
            })
    }

    /// Why we cannot be sure that its usage record is about this folder.
    pub fn uncertain(&self, skill: &Skill) -> Option<String> {
        let twin = self.by_name.get(skill.name.as_str()).into_iter().flatten().find(|other| other.dir != skill.dir);
        let twin =
            twin.map(|other| format!("the skill at {} has the same name", slashed(self.home.relative(&other.dir))));
        twin.or_else(|| skill.fault.as_ref().map(|fault| format!("its SKILL.md {}", fault.message)))
    }
}

/// The other skills inside a skill's folder.
pub fn inside<'a>(home: &'a Home, skill: &'a Skill) -> impl Iterator<Item = &'a Skill> {
    // The skills under `skills/` come first, in the order of their files' paths, so those in one folder stand together.
    let (skills, base) = (&home.library().skills, home.path(FOLDER));
    let start = skill.dir.join("").into_os_string();
    let first = skills.partition_point(|other| {
        !other.external && other.dir.starts_with(&base) && other.file().into_os_string() < start
    });
    let together = skills.iter().skip(first).take_while(|other| other.dir.starts_with(&skill.dir));
    together.map(AsRef::as_ref).filter(|other: &&Skill| !other.external && other.dir != skill.dir)
}
