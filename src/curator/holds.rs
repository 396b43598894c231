//! Reasons to keep a skill that Hermes's own rules would archive.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::relied::Relied;
use crate::error::Result;
use crate::hermes::library::{FOLDER, Skill};
use crate::hermes::{Home, cron, read};
use crate::text::{count, slashed};

pub struct Holds<'a> {
    home: &'a Home,
    jobs: Vec<JobNeeds<'a>>,
    relied: Relied,
    by_name: HashMap<&'a str, Vec<&'a Skill>>,
    /// Each linked skill, and the file that it really is.
    links: Vec<(&'a Skill, PathBuf)>,
    /// The skills folder with its links resolved.
    real_base: PathBuf,
}

/// What a cron job, paused or not, would miss.
struct JobNeeds<'a> {
    label: &'a str,
    skills: Vec<String>,
    /// Where its script and its working folder really are.
    places: Vec<PathBuf>,
    /// Its prompt, paths and script, any of which may spell out a path into a skill.
    text: String,
}

impl<'a> JobNeeds<'a> {
    fn of(job: &'a cron::Job, home: &Home) -> Self {
        let path = |key, base: &str| job.text(key).map(|text| home.config_or_empty().path(text, &home.path(base)));
        let (script, workdir) = (path("script", "scripts"), path("workdir", ""));
        let source = script
            .as_deref()
            .and_then(|script| read::bytes(script, read::TEXT_LIMIT).ok().flatten())
            .unwrap_or_default();
        let fields = ["prompt", "script", "workdir"].map(|key| job.text(key).unwrap_or_default()).join("\n");
        Self {
            label: job.label(),
            skills: job.skills(),
            places: [script, workdir].into_iter().flatten().filter_map(|path| path.canonicalize().ok()).collect(),
            text: format!("{fields}\n{}", String::from_utf8_lossy(&source)).replace('\\', "/"),
        }
    }

    fn leads_into(&self, skill: &Skill, real_dir: &Path) -> bool {
        let path = format!("{FOLDER}/{}", skill.key);
        let ends_there = |(at, _)| {
            !self
                .text
                .get(at + path.len()..)
                .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c)))
        };
        self.places.iter().any(|place| place.starts_with(real_dir)) || self.text.match_indices(&path).any(ends_there)
    }
}

impl<'a> Holds<'a> {
    pub fn new(home: &'a Home) -> Result<Self> {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        home.library().iter().for_each(|skill| by_name.entry(skill.name.as_str()).or_default().push(skill));
        let linked = home.library().iter().filter(|skill| skill.linked);
        Ok(Self {
            home,
            jobs: home.cron_jobs()?.iter().map(|job| JobNeeds::of(job, home)).collect(),
            relied: Relied::load(home)?,
            by_name,
            links: linked.filter_map(|skill| Some((skill, skill.file().canonicalize().ok()?))).collect(),
            real_base: home.path(FOLDER).canonicalize().unwrap_or_else(|_| home.path(FOLDER)),
        })
    }

    /// Whether a cron job names it in the one way that Hermes's curator recognises.
    pub fn is_named_by_cron(&self, skill: &Skill) -> bool {
        self.jobs.iter().any(|job| job.skills.iter().any(|name| name.trim_start_matches('/') == skill.name))
    }

    /// Whether `skills.external_dirs` claims it, though it is under `skills/`.
    pub fn is_shared(&self, skill: &Skill) -> bool {
        self.home.library().external_dirs.iter().any(|dir| self.real_base.join(&skill.key).starts_with(dir))
    }

    /// Why its folder must never be moved, whoever asks.
    pub fn immovable(&self, skill: &Skill) -> Option<String> {
        if skill.external || self.is_shared(skill) {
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

    /// The cron job that loads it, under any spelling.
    pub fn loaded_by_cron(&self, skill: &Skill) -> Option<String> {
        self.jobs.iter().find_map(|job| {
            let spelling = job.skills.iter().find(|name| skill.answers_to(name))?;
            Some(format!("the cron job {} loads it as {spelling}", job.label))
        })
    }

    /// What would break or be lost if it were archived.
    pub fn needed(&self, skill: &Skill) -> Option<String> {
        let real_dir = self.real_base.join(&skill.key);
        let job = || self.jobs.iter().find(|job| job.leads_into(skill, &real_dir));
        let link = || {
            self.links.iter().find(|(other, file)| file.starts_with(&real_dir) && !other.dir.starts_with(&skill.dir))
        };
        self.loaded_by_cron(skill)
            .or_else(|| job().map(|job| format!("the cron job {} uses files in its folder", job.label)))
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
    let is_inside = |other: &&Skill| other.key.strip_prefix(&skill.key).is_some_and(|rest| rest.starts_with('/'));
    home.library().local().filter(is_inside)
}
