//! The skills that an entry may give way to, as text.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::hermes::Home;
use crate::hermes::index::{Offer, View};
use crate::hermes::library::{Skill, is_one_of};
use crate::hermes::usage::State;

/// Hermes writes no larger support file, so what lies beyond is data rather than notes.
const LARGEST: u64 = 1 << 20;

/// A skill's text: `SKILL.md` as file 0, then its support files, which are read on demand.
pub struct Source<'a> {
    pub skill: &'a Skill,
    support: Vec<&'a PathBuf>,
}

/// The skills that the agent can load and that are not on their way to the archive.
pub fn dependable(home: &Home) -> Vec<&Skill> {
    let (library, view) = (home.library(), View::default());
    let offer = Offer::new(home, &view);
    // Hermes refuses to load a name that two things answer to.
    let mut bearers: HashMap<&str, usize> = HashMap::new();
    let folders = library.iter().filter(|skill| skill.folder != skill.name).map(|skill| skill.folder.as_str());
    let loose = library.loose_files.iter().filter_map(|file| file.file_stem()?.to_str());
    for name in library.iter().map(|skill| skill.name.as_str()).chain(folders).chain(loose) {
        *bearers.entry(name).or_default() += 1;
    }
    let is_stale = |skill: &Skill| home.usage().is_ok_and(|usage| usage.activity(skill).state == State::Stale);
    let loads =
        |skill: &Skill| skill.fault.is_none() && offer.includes(skill) && bearers.get(skill.name.as_str()) == Some(&1);
    library.iter().filter(|skill| loads(skill) && !is_stale(skill)).collect()
}

/// Whether the file tells the agent something. A script is run and not read, and an example is not a fact.
pub fn is_prose(path: &Path) -> bool {
    let is_shown_only = |part: &OsStr| {
        let part = part.to_string_lossy().to_lowercase();
        part == "scripts" || part == "assets" || part.contains("example") || part.contains("sample")
    };
    path.extension().is_some_and(|extension| is_one_of(extension, &["md", "txt", "rst"]))
        && !path.iter().any(is_shown_only)
}

impl<'a> Source<'a> {
    /// With the support files that are `wanted`, by their paths in the skill.
    pub fn of(skills: &[&'a Skill], wanted: fn(&Path) -> bool) -> Vec<Self> {
        let source = |&skill: &&'a Skill| Self {
            skill,
            support: skill
                .support_files()
                .iter()
                .filter(|path| wanted(path.strip_prefix(&skill.dir).unwrap_or(path)))
                .collect(),
        };
        skills.par_iter().map(source).collect()
    }

    pub fn files(&self) -> usize {
        1 + self.support.len()
    }

    pub fn path(&self, file: usize) -> PathBuf {
        file.checked_sub(1)
            .and_then(|n| self.support.get(n))
            .map_or_else(|| self.skill.file(), |path| path.to_path_buf())
    }

    /// A file's bytes. One that cannot be read covers nothing, which only ever keeps an entry.
    pub fn read<'b>(&'b self, file: usize, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        if file == 0 {
            return self.skill.text.as_bytes();
        }
        buffer.clear();
        match File::open(self.path(file)).and_then(|file| file.take(LARGEST).read_to_end(buffer)) {
            Ok(_) => buffer,
            Err(_) => &[],
        }
    }
}
