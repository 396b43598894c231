//! Which skills the texts of a home rely on.
//!
//! What the agent is told (its memory, its notes, its persona, a job's prompt) relies on each skill that it names.
//! A script or another skill relies on a skill only where it reaches into that skill's files, since skills name each
//! other freely. A name that is also a common word keeps its skill too: that costs one line of the index.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::hold::{Hold, UsedBy};
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::hermes::context_files::PERSONA;
use crate::hermes::cron;
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill, is_skipped};
use crate::hermes::memory::Target;
use crate::job::Context;

/// The folders of a home that hold the owner's programs.
const PROGRAM_FOLDERS: [&str; 3] = [cron::SCRIPTS, "hooks", "plugins"];
/// A longer file is data, and a longer line is minified code.
const LONGEST_FILE: u64 = 1 << 20;
const LONGEST_LINE: usize = 4096;
/// The tool with which the agent opens a skill.
const VIEW_TOOL: &str = "skill_view";

/// Each map is by the folder of the skill that is relied on.
pub struct Mentions {
    named: HashMap<PathBuf, Hold>,
    used: HashMap<PathBuf, Hold>,
    /// Each skill that refers to it, by its position in the library.
    by_skills: HashMap<PathBuf, Vec<usize>>,
    /// Likewise each that only has its name.
    in_skills: HashMap<PathBuf, Vec<usize>>,
}

impl Mentions {
    /// Fails where a text that the agent is told cannot be read.
    pub fn read(cx: Context<'_>) -> Result<Self> {
        let home = cx.home;
        let skills = &home.library().skills;
        let names = Names::of(home.library().iter());

        let mut named = HashMap::new();
        let mut used = HashMap::new();
        for (by, text) in instructions(cx)? {
            for skill in names.in_text(&text) {
                named.entry(skill.dir.clone()).or_insert_with(|| Hold::Named { by: by.clone() });
            }
        }
        for program in PROGRAM_FOLDERS.iter().flat_map(|folder| files_in(&home.path(folder))) {
            let by = UsedBy::File(slashed(home.relative(&program)));
            // The program may itself be a link into a skill.
            let target = std::fs::read_link(&program).unwrap_or_default();
            let text = format!("{}\n{}", target.display(), text_of(&program));
            for skill in names.reached_from(&text, None) {
                used.entry(skill.dir.clone()).or_insert_with(|| Hold::FilesUsed { by: by.clone() });
            }
        }

        let by_skills = by_target(skills.par_iter().map(|skill| names.linked_by(skill)).collect());
        let in_skills = by_target(skills.par_iter().map(|skill| names.named_by(skill)).collect());
        Ok(Self { named, used, by_skills, in_skills })
    }

    /// The positions in the library of the skills whose text has its name.
    pub fn namers(&self, skill: &Skill) -> &[usize] {
        self.in_skills.get(&skill.dir).map_or(&[], Vec::as_slice)
    }

    /// The text that tells the agent of it.
    pub fn named(&self, skill: &Skill) -> Option<Hold> {
        self.named.get(&skill.dir).cloned()
    }

    /// The program that reaches into its files.
    pub fn used(&self, skill: &Skill) -> Option<Hold> {
        self.used.get(&skill.dir).cloned()
    }

    /// The positions in the library of the skills that reach into its files.
    pub fn linkers(&self, skill: &Skill) -> &[usize] {
        self.by_skills.get(&skill.dir).map_or(&[], Vec::as_slice)
    }
}

/// `targets` has, for each skill of the library, those that it refers to.
fn by_target(targets: Vec<Vec<&Skill>>) -> HashMap<PathBuf, Vec<usize>> {
    let mut referrers: HashMap<_, Vec<_>> = HashMap::new();
    for (position, targets) in targets.into_iter().enumerate() {
        for target in targets {
            referrers.entry(target.dir.clone()).or_default().push(position);
        }
    }
    referrers
}

/// The texts that the agent is told to go by.
fn instructions(cx: Context<'_>) -> Result<Vec<(UsedBy, String)>> {
    let mut texts = Vec::new();
    for target in Target::BOTH {
        texts.push((UsedBy::File(target.file_name().to_owned()), cx.home.memory(target)?.text.clone()));
    }
    for file in [Path::new(PERSONA), &cx.settings.memory.context_file] {
        let bytes = read::bytes(&cx.home.path(file), read::TEXT_LIMIT)?.unwrap_or_default();
        texts.push((UsedBy::File(slashed(file)), String::from_utf8_lossy(&bytes).into_owned()));
    }
    for job in cx.home.cron_jobs()? {
        texts.push((UsedBy::CronJob(job.label().to_owned()), job.text("prompt").unwrap_or_default().to_owned()));
    }
    Ok(texts)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(read::DEPTH_LIMIT).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(|entry| !is_skipped(entry.file_name())).flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path).collect()
}

/// Empty for a file that is not text.
fn text_of(file: &Path) -> String {
    read::text(file, LONGEST_FILE).ok().flatten().unwrap_or_default()
}

/// Finds the names of all skills in one pass over a text.
struct Names<'a> {
    searcher: Option<AhoCorasick>,
    /// The skill of each of the searcher's patterns.
    skills: Vec<&'a Skill>,
}

impl<'a> Names<'a> {
    fn of(all: impl Iterator<Item = &'a Skill>) -> Self {
        let mut patterns = Vec::new();
        let mut skills = Vec::new();
        for skill in all.filter(|skill| !skill.key.is_empty()) {
            let spaced = skill.name.replace(['-', '_'], " ");
            let mut spellings = vec![skill.name.clone(), skill.folder.clone()];
            if spaced != skill.name {
                spellings.extend([format!("{spaced} skill"), format!("{spaced} 技能"), format!("{spaced}技能")]);
                // As a slash command, in a chat that allows no hyphen there.
                spellings.push(skill.name.replace('-', "_"));
            }
            spellings.dedup();
            skills.extend(spellings.iter().map(|_| skill));
            patterns.extend(spellings);
        }
        Self { searcher: AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok(), skills }
    }

    /// Chinese runs on without spaces, so only ASCII can make a name part of a longer one.
    fn in_text(&self, text: &str) -> Vec<&'a Skill> {
        let mut named = Vec::new();
        for found in self.searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text)) {
            let before = text.get(..found.start()).unwrap_or_default();
            let after = text.get(found.end()..).unwrap_or_default();
            if !before.ends_with(is_in_name) && !after.starts_with(is_in_name) {
                named.extend(self.skills.get(found.pattern().as_usize()));
            }
        }
        named
    }

    /// The skills into whose files a text reaches. `own` is the skill that the text belongs to.
    fn reached_from(&self, text: &str, own: Option<&Skill>) -> Vec<&'a Skill> {
        let mut reached = Vec::new();
        for line in text.lines().filter(|line| line.len() <= LONGEST_LINE && may_hold_path(line)) {
            let mut named = self.in_text(line);
            named.retain(|skill| own.is_none_or(|own| own.name != skill.name));
            named.dedup_by_key(|skill| &skill.dir);
            reached.extend(named.into_iter().filter(|skill| reaches_into(line, skill, own)));
        }
        reached
    }

    /// `related_skills` in the frontmatter only suggests, and in prose a name of one word is mostly just that word.
    fn named_by(&self, skill: &Skill) -> Vec<&'a Skill> {
        let text = text_of(&skill.file());
        let body = text.split_once("\n---").map_or(text.as_str(), |(_, body)| body);
        let mut named = self.in_text(body);
        named.sort_by_key(|skill| &skill.dir);
        named.dedup_by_key(|skill| &skill.dir);
        named.retain(|Skill { name, .. }| {
            let spellings = [format!("`{name}`"), format!("{name} skill"), format!("/{name}/")];
            name.contains(['-', '_']) || !name.is_ascii() || spellings.iter().any(|it| body.contains(it))
        });
        named
    }

    fn linked_by(&self, skill: &Skill) -> Vec<&'a Skill> {
        let mut reached = self.reached_from(&text_of(&skill.file()), Some(skill));
        for file in skill.support_files() {
            reached.extend(self.reached_from(&text_of(file), Some(skill)));
        }
        reached.sort_by_key(|skill| &skill.dir);
        reached.dedup_by_key(|skill| &skill.dir);
        reached
    }
}

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn may_hold_path(line: &str) -> bool {
    memchr::memchr2(b'/', b'\\', line.as_bytes()).is_some() || line.contains("skill")
}

/// Whether a line that names the skill also leads to its folder or to one of its files.
fn reaches_into(line: &str, skill: &Skill, own: Option<&Skill>) -> bool {
    if line.contains(VIEW_TOOL) {
        return true;
    }
    let joined = joined(line);
    let folder = &skill.folder;
    if has_path_into(&joined, skill)
        || joined.contains(&format!("../{folder}/"))
        || joined.contains(&format!("{folder}/{SKILL_FILE}"))
    {
        return true;
    }
    skill.support_files().iter().filter_map(|file| file.strip_prefix(&skill.dir).ok()).any(|file| {
        let path = slashed(file);
        let may_be_own = own.is_some_and(|own| own.dir.join(file).exists()) || !path.contains('/');
        joined.contains(&path) && (!may_be_own || joined.contains(&format!("{folder}/{path}")))
    })
}

/// Code spells a path in pieces: `"skills" / "ops"`, or `"skills", "ops"`.
fn joined(code: &str) -> String {
    code.replace('\'', "\"").replace("\" / \"", "/").replace("\", \"", "/").replace('\\', "/")
}

pub fn spells_path_into(code: &str, skill: &Skill) -> bool {
    has_path_into(&joined(code), skill)
}

/// Whether a text with `/` in its paths spells out the way to the skill's folder.
pub fn has_path_into(text: &str, skill: &Skill) -> bool {
    let path = format!("{FOLDER}/{}", skill.key);
    text.split(&path).skip(1).any(|rest| !rest.starts_with(is_in_name))
}
