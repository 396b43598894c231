//! Makes what led to a merged skill lead to its new place: paths, names, `related_skills` and settings.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::files::Edit;
use super::merge::is_markdown;
use super::text::frontmatter_not_edited;
use super::{SkillsDraft, header};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill};
use crate::hermes::{config, config_text};
use crate::messages::{Message, msg};
use crate::skills::curator::dependents::{settings_files, skills_named_in};
use crate::skills::curator::holds::{Hold, UsedBy};
use crate::skills::curator::mentions::{is_in_name, spells_path_into};
use crate::skills::status::SkillStatus;

/// Where the text and the files of a merged skill are now.
pub struct Relocation<'a> {
    pub gone: &'a Skill,
    pub into: &'a Skill,
    /// What was its `SKILL.md`.
    pub page: String,
    /// What the paths of its other files now start with. It is empty, or ends with `/`.
    pub folder: String,
    pub files: Vec<String>,
}

impl Relocation<'_> {
    /// Text that names the skill's files by their paths in it.
    pub fn in_own_page(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for file in self.files.iter().filter(|file| !self.folder.is_empty() && file.contains(['/', '.'])) {
            let starts_path = |before: &str| {
                let before = before.trim_end_matches("./").trim_end_matches("${HERMES_SKILL_DIR}/");
                !before.ends_with(|c| is_in_name(c) || c == '/' || c == '.')
            };
            text = replace_whole(&text, file, &format!("{}{file}", self.folder), |before, _| starts_path(before));
        }
        text
    }

    /// Text that spells the way from the skills folder.
    fn with_full_paths(&self, text: &str) -> String {
        let old = format!("{FOLDER}/{}", self.gone.key);
        let new = format!("{FOLDER}/{}", self.into.key);
        let text = text.replace(&format!("{old}/{SKILL_FILE}"), &format!("{new}/{}", self.page));
        replace_whole(&text, &old, format!("{new}/{}", self.folder).trim_end_matches('/'), |_, _| true)
    }

    /// A name is often a program's too, so only a line that speaks of a skill is changed.
    fn with_names(&self, line: &str) -> String {
        if !line.to_lowercase().contains("skill") && !line.contains("技能") {
            return line.to_owned();
        }
        let is_meant = |before: &str, after: &str| {
            let quotes = ['`', '"', '\''];
            let is_quoted = before.ends_with(quotes) && after.starts_with(quotes);
            is_quoted || ["skill", "技能"].iter().any(|word| after.trim_start().starts_with(word))
        };
        let renamed = replace_whole(line, &self.gone.name, &self.into.name, is_meant);
        if renamed == line { renamed } else { self.in_own_page(&renamed) }
    }

    fn place_of(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.gone.dir) {
            Ok(file) if file == Path::new(SKILL_FILE) => self.into.dir.join(&self.page),
            Ok(file) => self.into.dir.join(&self.folder).join(file),
            Err(_) => path.to_owned(),
        }
    }
}

impl SkillsDraft<'_> {
    /// Gives what cannot be made to follow, if there is any.
    pub(super) fn follow(&mut self, relocation: &Relocation<'_>) -> Result<Option<Hold>> {
        let home = self.cx.home;
        let mut changed = Vec::new();
        for (skill, status) in home.library().iter().zip(SkillStatus::of_all(home)) {
            if status.check_editable(skill).is_err() || self.is_gone(home.relative(&skill.dir)) {
                continue;
            }
            for (path, old) in self.texts_of(skill) {
                if !old.contains(&relocation.gone.name) && !old.contains(&relocation.gone.folder) {
                    continue;
                }
                let new = self.followed(skill, &path, &old, relocation)?;
                if !is_markdown(&path) && spells_path_into(&new, relocation.gone) {
                    return Ok(Some(Hold::FilesUsed { by: UsedBy::File(slashed(&path)) }));
                }
                if new != old {
                    self.put(Some(&skill.name), &path, new.into_bytes(), None, Edit::Written)?;
                    changed.push(slashed(&path));
                }
            }
        }
        for path in settings_files(home)? {
            let Some(old) = self.text(&path)? else { continue };
            let new = with_skill_renamed(&old, relocation);
            let is_managed = new != old && path == Path::new(config::FILE) && config_text::is_managed(home, "skills");
            if is_managed || (times_named(&new, relocation.gone) > 0 && relocation.gone.name != relocation.into.name) {
                return Ok(Some(Hold::Loaded {
                    by: UsedBy::File(slashed(&path)),
                    spelling: relocation.gone.name.clone(),
                }));
            }
            if new != old {
                self.put(None, &path, new.into_bytes(), None, Edit::Written)?;
                changed.push(slashed(&path));
            }
        }
        if !changed.is_empty() {
            let files = Message::some_of(&changed, 6);
            self.told.push_indented(msg!("merge-followed", "update where it is named: {$files}", files));
        }
        Ok(None)
    }

    fn followed(&self, skill: &Skill, path: &Path, old: &str, relocation: &Relocation<'_>) -> Result<String> {
        let beside = self.cx.home.path(path).with_file_name("");
        let bases = [(beside.as_path(), beside.as_path()), (&skill.dir, &skill.dir)];
        let mut text = self.with_relative_paths(&relocation.with_full_paths(old), relocation, &bases);
        let Relocation { gone, into, .. } = relocation;
        if !is_markdown(path) || gone.name == into.name {
            return Ok(text);
        }
        let unmarked = text.trim_start_matches('\u{feff}');
        let header = Frontmatter::parse(unmarked);
        let body = text.split_off(text.len() - unmarked.len() + header.body);
        // The skill that stays has the other's text, and may go on calling that part by its name.
        let is_kept = skill.dir == into.dir;
        text.extend(
            body.split_inclusive('\n').map(|line| if is_kept { line.to_owned() } else { relocation.with_names(line) }),
        );

        let (key, mut related) = header.related_skills();
        if !path.ends_with(SKILL_FILE) || !related.iter().any(|name| gone.answers_to(name)) {
            return Ok(text);
        }
        let is_listed = is_kept || related.iter().any(|name| into.answers_to(name));
        related.retain(|name| !gone.answers_to(name));
        related.extend((!is_listed).then(|| into.name.clone()));
        header::with_field(&text, key, &related.into()).ok_or_else(|| frontmatter_not_edited(skill))
    }

    /// Each of `bases` is a folder from which paths such as `../vat/rates.md` started, and that from which they will.
    pub(super) fn with_relative_paths(
        &self,
        text: &str,
        relocation: &Relocation<'_>,
        bases: &[(&Path, &Path)],
    ) -> String {
        static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(\.\./)+[\w./-]*\w").ok());
        let Some(path) = PATH.as_ref() else { return text.to_owned() };
        let followed = path.replace_all(text, |found: &Captures<'_>| {
            let written = found.get(0).map_or("", |whole| whole.as_str());
            for (old, new) in bases {
                let target = resolved(&old.join(written));
                let place = relocation.place_of(&target);
                if (place != target || old != new) && self.has(self.cx.home.relative(&target)) {
                    return way(new, &place);
                }
            }
            written.to_owned()
        });
        followed.into_owned()
    }
}

/// Replaces `old` where it is no part of a longer name, and `is_meant` accepts the text before and after it.
pub fn replace_whole(text: &str, old: &str, new: &str, is_meant: impl Fn(&str, &str) -> bool) -> String {
    let mut replaced = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices(old) {
        let before = text.get(..at).unwrap_or_default();
        let after = text.get(at + old.len()..).unwrap_or_default();
        if !before.ends_with(is_in_name) && !after.starts_with(is_in_name) && is_meant(before, after) {
            replaced.extend([text.get(done..at).unwrap_or_default(), new]);
            done = at + old.len();
        }
    }
    replaced + text.get(done..).unwrap_or_default()
}

fn times_named(settings: &str, skill: &Skill) -> usize {
    skills_named_in(settings).iter().filter(|name| skill.answers_to(name)).count()
}

/// The name is changed in just those places where that makes the settings load the skill less often.
fn with_skill_renamed(settings: &str, Relocation { gone, into, .. }: &Relocation<'_>) -> String {
    let mut text = settings.to_owned();
    for spelling in [&gone.key, &gone.name, &gone.folder] {
        let times = times_named(&text, gone);
        if times == 0 || gone.name == into.name {
            break;
        }
        let mut renamed = text.clone();
        for (at, _) in text.rmatch_indices(spelling.as_str()) {
            let tried = replace_whole(&renamed, spelling, &into.name, |before, _| before.len() == at);
            if times_named(&tried, gone) < times_named(&renamed, gone) {
                renamed = tried;
            }
        }
        text = renamed;
    }
    text
}

/// Without its `..`, whatever is on the disk.
fn resolved(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The relative path from a folder to `to`.
pub fn way(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let way = slashed(&PathBuf::from_iter(up.chain(to.components().skip(shared))));
    if way.is_empty() { ".".to_owned() } else { way }
}
