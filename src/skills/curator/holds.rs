//! Finds the reasons to keep a skill that Hermes's own rules would archive.
//!
//! [`Holds::needed`] is the one answer to "what relies on this skill?", for whoever would archive it or switch it off.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::dependents::{Dependents, is_loaded_by_hermes};
pub use super::hold::{Hold, UsedBy};
use super::mentions::Mentions;
use super::relied::Relied;
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time;
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, Skill};
use crate::job::Context;
use crate::store;

pub struct Holds<'a> {
    cx: Context<'a>,
    pub dependents: Dependents,
    relied: Relied,
    /// Read when first asked for, since that opens every file of every skill.
    mentions: OnceLock<Result<Mentions>>,
    by_name: HashMap<&'a str, Vec<&'a Skill>>,
    /// Each linked skill, and the file that it really is.
    links: Vec<(&'a Skill, PathBuf)>,
    /// The skills folder with its links resolved.
    real_base: PathBuf,
}

impl<'a> Holds<'a> {
    pub fn new(cx: Context<'a>) -> Result<Self> {
        let home = cx.home;
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for skill in home.library().iter() {
            by_name.entry(skill.name.as_str()).or_default().push(skill);
        }
        let linked = home.library().iter().filter(|skill| skill.linked);
        Ok(Self {
            cx,
            dependents: Dependents::read(home)?,
            relied: Relied::load(home)?,
            mentions: OnceLock::new(),
            by_name,
            links: linked.filter_map(|skill| Some((skill, skill.file().canonicalize().ok()?))).collect(),
            real_base: home.path(FOLDER).canonicalize().unwrap_or_else(|_| home.path(FOLDER)),
        })
    }

    /// Whether `skills.external_dirs` claims it, though it is under `skills/`.
    pub fn is_shared(&self, skill: &Skill) -> bool {
        self.cx.home.library().external_dirs.iter().any(|dir| self.real_base.join(&skill.key).starts_with(dir))
    }

    /// Why its folder must never be moved, whoever asks.
    pub fn immovable(&self, skill: &Skill) -> Option<Hold> {
        if self.cx.home.library().is_in_create_dir(skill) {
            Some(Hold::InCreateDir)
        } else if skill.external || self.is_shared(skill) {
            Some(Hold::InExternalDir)
        } else if skill.linked {
            Some(Hold::Linked)
        } else if skill.key.is_empty() {
            Some(Hold::AtTop)
        } else if self.cx.home.relative(&skill.dir).to_str().is_none() {
            Some(Hold::FolderNotUtf8)
        } else {
            None
        }
    }

    /// What would break or be lost if it were archived or switched off.
    pub fn needed(&self, skill: &Skill) -> Option<Hold> {
        self.needed_without(skill, |_| false)
    }

    /// Likewise, where the skills that `goes_too` picks are leaving with it.
    pub fn needed_without(&self, skill: &Skill, goes_too: impl Fn(&Skill) -> bool) -> Option<Hold> {
        if let Some(hold) = self.dependents.loading(skill).or_else(|| self.files_needed(skill)) {
            return Some(hold);
        }
        if let Some(&entries) = self.relied.skills.get(&skill.name) {
            return Some(Hold::CoversMemory { entries });
        }
        match self.mentions() {
            Ok(mentions) => {
                mentions.named(skill).or_else(|| mentions.used(skill)).or_else(|| self.referred_to(skill, goes_too))
            }
            Err(error) => Some(Hold::MayBeNamed { fault: error.describe() }),
        }
    }

    /// What would break if its files went into another skill. Those that `can_follow` picks are changed to suit.
    pub fn tied_to_its_place(&self, skill: &Skill, can_follow: impl Fn(&Skill) -> bool) -> Option<Hold> {
        let mentions = match self.mentions() {
            Ok(mentions) => mentions,
            Err(error) => return Some(Hold::MayBeNamed { fault: error.describe() }),
        };
        self.immovable(skill)
            .or_else(|| is_loaded_by_hermes(skill).then_some(Hold::LoadedByHermes))
            .or_else(|| self.files_needed(skill).filter(|hold| !matches!(hold, Hold::ScriptRun { .. })))
            .or_else(|| mentions.used(skill))
            .or_else(|| self.referred_to(skill, can_follow))
    }

    /// Whether the text of a skill that stays tells the agent of it. That is enough to keep it in the index.
    pub fn is_named_by_a_skill(&self, skill: &Skill, goes_too: impl Fn(&Skill) -> bool) -> bool {
        let Ok(mentions) = self.mentions() else { return true };
        let mut namers = mentions.namers(skill).iter().filter_map(|&at| self.cx.home.library().skills.get(at));
        namers.any(|namer| !goes_too(namer))
    }

    /// The memory, persona or prompt that names it.
    pub fn named(&self, skill: &Skill) -> Option<Hold> {
        self.mentions().as_ref().ok()?.named(skill)
    }

    /// The skill that would be left with a dead link.
    pub fn referred_to(&self, skill: &Skill, goes_too: impl Fn(&Skill) -> bool) -> Option<Hold> {
        let positions = self.mentions().as_ref().ok()?.linkers(skill);
        let mut linkers = positions.iter().filter_map(|&position| self.cx.home.library().skills.get(position));
        let linker = linkers.find(|linker| !goes_too(linker) && !linker.dir.starts_with(&skill.dir))?;
        Some(Hold::ReferredTo { skill: linker.name.clone() })
    }

    fn mentions(&self) -> &Result<Mentions> {
        if let Some(mentions) = self.mentions.get() {
            return mentions;
        }
        // Not inside `get_or_init`: a thread that waits for the parallel reading may be given a task that asks too.
        let mentions = Mentions::read(self.cx);
        self.mentions.get_or_init(|| mentions)
    }

    /// What would break if its folder were moved, even if another skill took over its name.
    pub fn files_needed(&self, skill: &Skill) -> Option<Hold> {
        let real_dir = self.real_base.join(&skill.key);
        if let Some(hold) = self.dependents.using_files(skill, &real_dir) {
            return Some(hold);
        }
        for (other, file) in &self.links {
            if file.starts_with(&real_dir) && !other.dir.starts_with(&skill.dir) {
                return Some(Hold::LinkedFrom { skill: other.key.clone() });
            }
        }
        self.script_run(skill)
    }

    /// A run counts for as long as a load would.
    fn script_run(&self, skill: &Skill) -> Option<Hold> {
        let Context { home, settings, now } = self.cx;
        let days = settings.curator.archive_after_days.max(settings.cost.unused_days);
        let at = store::history::of(home).ok()?.last_command_in(&skill.key)?;
        (now - at < time::days(days)).then_some(Hold::ScriptRun { at })
    }

    /// Why we cannot be sure that its usage record is about this folder.
    pub fn uncertain(&self, skill: &Skill) -> Option<Hold> {
        let mut namesakes = self.by_name.get(skill.name.as_str()).into_iter().flatten();
        if let Some(other) = namesakes.find(|other| other.dir != skill.dir) {
            return Some(Hold::SameName { folder: slashed(self.cx.home.relative(&other.dir)) });
        }
        skill.fault.as_ref().map(|fault| Hold::Unreadable { fault: (*fault.message).clone() })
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
