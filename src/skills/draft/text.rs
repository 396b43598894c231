//! The ops on the text of one skill: `split`, `describe`, `write`, and the entries that come from memory.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::files::Edit;
use super::{SkillsDraft, header};
use crate::base::error::{Error, Result};
use crate::base::text::{self, excerpt, label};
use crate::base::{read, secrets};
use crate::finding::fix::ChosenBy;
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::index::description_limit;
use crate::hermes::library::{SKILL_FILE, SUPPORT, Skill};
use crate::hermes::{threat, yaml};
use crate::language::compare::missing_bans;
use crate::language::values::{self, Holdings};
use crate::messages::{Message, count, msg};
use crate::skills::split::fix::{check_jobs_can_read, too_little_can_go};
use crate::skills::split::outline::{Outline, chars};
use crate::skills::split::pointers::Words;
use crate::skills::split::record::Record;
use crate::skills::split::{self, Request, add_paragraph, line_end};
use crate::skills::status::SkillStatus;

/// Text that a reader has written over. The check of the end state looks for it.
pub struct Overwritten {
    pub skill: String,
    pub old: String,
    /// The lines that `old` lacks.
    pub new: String,
    pub may_drop: bool,
    pub by: ChosenBy,
}

impl<'a> SkillsDraft<'a> {
    /// The one live skill of that name, which must be the owner's to change.
    pub fn own_skill(&self, name: &str) -> Result<&'a Skill> {
        let home = self.cx.home;
        home.config().and(home.provenance()).and(home.usage())?;
        let found = Vec::from_iter(home.library().iter().filter(|skill| skill.answers_to(name)));
        let shown = label(name, 60);
        let [skill] = found[..] else {
            if found.len() > 1 {
                let fault = msg!("skill-name-ambiguous", "several skills are called {$shown}", shown);
                let keys = Message::some_of(&Vec::from_iter(found.iter().map(|skill| &skill.key)), 4);
                return Err(Error::new(fault).hint(msg!("skill-name-ambiguous-hint", "name one of {$keys}", keys)));
            }
            let error = Error::new(msg!("skill-unknown", "there is no skill called {$shown}", shown));
            return Err(match text::nearest(name, home.library().iter().map(|skill| skill.name.as_str())) {
                Some(near) => error.hint(msg!("skill-unknown-hint", "did you mean {$near}?", near)),
                None => error.hint_command(home.command("skill-tidy")),
            });
        };
        if self.is_gone(home.relative(&skill.dir)) {
            let fault = msg!("skill-merged-earlier", "an earlier step takes {$shown} away", shown);
            return Err(Error::new(fault).hint(msg!("skill-merged-earlier-hint", "put this step before that one")));
        }
        SkillStatus::of(home, skill).check_editable(skill)?;
        Ok(skill)
    }

    /// Where one of the skill's files is in the home, if that is a place in which Hermes lets the agent write.
    pub(super) fn place_in(&self, skill: &Skill, file: &str) -> Result<PathBuf> {
        let is_plain = |part: &str| !["", ".", ".."].contains(&part) && !part.contains(['\\', ':', '\0', '\n']);
        let is_support = file.split_once('/').is_some_and(|(folder, _)| SUPPORT.contains(&folder));
        let is_allowed = file == SKILL_FILE || (is_support && !Path::new(file).ends_with(SKILL_FILE));
        let whole = skill.dir.join(file);
        if !is_allowed
            || !file.split('/').all(is_plain)
            || whole.ancestors().take_while(|above| *above != skill.dir).any(Path::is_symlink)
        {
            let fault = msg!("skill-path-outside", "{$file} is not a file of the skill", file = label(file, 80));
            return Err(Error::new(fault).hint(msg!(
                "skill-path-outside-hint",
                "give SKILL.md, or a path under references/, templates/, scripts/ or assets/ with no symlink in it"
            )));
        }
        Ok(self.cx.home.relative(&whole).to_owned())
    }

    /// Empty if there is no such file.
    pub(super) fn text_in(&self, skill: &Skill, file: &str) -> Result<String> {
        Ok(self.text(&self.place_in(skill, file)?)?.unwrap_or_default())
    }

    pub(super) fn put_text(&mut self, skill: &Skill, file: &str, text: String, edit: Edit) -> Result<()> {
        let path = self.place_in(skill, file)?;
        // A new file is as private as the skill.
        let mode = super::files::mode_of(&skill.file()).map(|mode| mode & 0o666 | 0o200);
        self.put(Some(&skill.name), &path, text.into_bytes(), mode, edit)
    }

    pub fn split(&mut self, name: &str, request: Request<'_>, by: ChosenBy) -> Result<()> {
        // Two rules may ask for it, and another fix may have archived the skill.
        let is_leaving = self
            .cx
            .home
            .library()
            .local()
            .any(|skill| skill.name == name && self.is_gone(self.cx.home.relative(&skill.dir)));
        if matches!(by, ChosenBy::Rule(_)) && (is_leaving || self.splits.contains_key(name)) {
            return Ok(());
        }
        let skill = self.own_skill(name)?;
        check_jobs_can_read(self.cx.home, skill)?;
        if let Some(file) = request.file.filter(|file| !file.starts_with("references/") || !file.ends_with(".md")) {
            let fault = msg!("split-file-elsewhere", "sections cannot go to {$file}", file = label(file, 80));
            return Err(
                Error::new(fault).hint(msg!("split-file-elsewhere-hint", "name a file such as references/banks.md"))
            );
        }
        let old = self.text_in(skill, SKILL_FILE)?;
        let done = split::split(&old, request, &|file| self.text(&self.place_in(skill, file)?))?;

        let before = chars(&old);
        let after = chars(&done.text);
        let target = request.target.unwrap_or(split::usual_target(before));
        if request.sections.is_empty() && after > target.max(before / 3) {
            let why = too_little_can_go(skill, &done.text);
            if done.pages.is_empty() {
                return Err(why);
            }
            let limit = request.target.unwrap_or(split::SHORT_CHARS);
            if after > limit {
                self.remarks.push(msg!(
                    "split-short",
                    "It stays over {$limit} characters: {$why}.",
                    limit,
                    why = *why.message
                ));
            }
        }
        if done.pages.is_empty() {
            return Ok(());
        }
        self.told.push(msg!(
            "split-did",
            "split {$name}: {$before} → {$after} characters, with {$sections} {$sections ->\n[one] section\n*[other] sections\n} moved word for word to {$files}",
            name = &skill.name,
            before,
            after,
            sections = done.moved_sections,
            files = Message::some_of(&Vec::from_iter(done.pages.keys()), 12)
        ));
        let new = Record { at: self.cx.now, bytes_saved: 0, bytes_moved: BTreeMap::new() };
        let record = self.splits.entry(skill.name.clone()).or_insert(new);
        record.bytes_saved += old.len().saturating_sub(done.text.len());
        record.bytes_moved.extend(done.pages.iter().map(|(file, text)| (file.clone(), text.len())));
        for (file, text) in done.pages {
            self.put_text(skill, &file, text, Edit::Moved)?;
        }
        self.put_text(skill, SKILL_FILE, done.text, Edit::Moved)
    }

    /// An old description that says more than a line of the index can goes into the text, unless it may be dropped.
    pub fn describe(&mut self, name: &str, description: &str, may_drop: bool) -> Result<()> {
        let skill = self.own_skill(name)?;
        let description = Vec::from_iter(description.split_whitespace()).join(" ");
        if description.is_empty() {
            let fault = msg!("describe-empty", "the description is empty");
            return Err(
                Error::new(fault).hint(msg!("describe-empty-hint", "say what the skill is for, in 60 characters"))
            );
        }
        let mut text = self.text_in(skill, SKILL_FILE)?;
        check_new_words(&description, &text)?;
        self.described.insert(&skill.dir);
        let end = line_end(&text);
        if !text.trim_start_matches('\u{feff}').trim_start().starts_with("---") {
            let start = text.len() - text.trim_start_matches('\u{feff}').len();
            text.insert_str(start, &format!("---{end}name: {}{end}---{end}", yaml::scalar(&skill.name)));
        }
        let old = Frontmatter::parse(text.trim_start_matches('\u{feff}')).description().unwrap_or_default();
        let mut text = header::with_field(&text, "description", &description.as_str().into())
            .ok_or_else(|| frontmatter_not_edited(skill))?;
        self.told.push(msg!(
            "describe-did",
            "describe {$name} as \"{$text}\"",
            name = &skill.name,
            text = excerpt(&description, 200)
        ));

        let says_more = old.chars().count() > description_limit(self.cx.home)
            || !values::lost(&old, &[&Holdings::of_rewrite(&text)]).is_empty()
            || !missing_bans(&old, &text).is_empty();
        if says_more && !may_drop && !text.contains(&old) {
            let rest = text.split_off(Outline::of(&text).opening.len());
            add_paragraph(&mut text, &old, end);
            text.extend([end, &rest]);
            self.told.push_indented(msg!("describe-kept", "the old description goes into the skill's text"));
        }
        if description.chars().count() > description_limit(self.cx.home) {
            self.remarks.push(msg!(
                "describe-cut",
                "The description of {$name} is over {$limit} characters, so the agent will see only its start.",
                limit = description_limit(self.cx.home),
                name = &skill.name
            ));
        }
        self.put_text(skill, SKILL_FILE, text, Edit::Written)
    }

    /// Puts `new` in the place of a passage of the file, or of all of it.
    pub fn write(
        &mut self,
        name: &str,
        file: &str,
        passage: Option<&str>,
        new: &str,
        drop: bool,
        by: ChosenBy,
    ) -> Result<()> {
        let skill = self.own_skill(name)?;
        let raw = self.text_in(skill, file)?;
        let old = read::universal_newlines(raw.clone());
        check_new_words(new, &old)?;
        let mut text = read::universal_newlines(new.to_owned());
        if let Some(passage) = passage.map(|passage| read::universal_newlines(passage.to_owned())) {
            let times = if passage.is_empty() { 0 } else { old.matches(&passage).count() };
            if times != 1 {
                let passage = excerpt(&passage, 60);
                let fault = msg!("write-passage", "{$file} has \"{$passage}\" {$times} times", file, passage, times);
                return Err(
                    Error::new(fault).hint(msg!("write-passage-hint", "`replace` must be text that it has once"))
                );
            }
            text = old.replacen(&passage, &text, 1);
        }
        if text == old {
            return Ok(());
        }
        self.told.push(msg!(
            "write-did",
            "write {$file} of {$name}: {$before} → {$after}",
            file,
            name = &skill.name,
            before = chars(&old),
            after = count::characters(chars(&text))
        ));
        self.put_text(skill, file, text.replace('\n', line_end(&raw)), Edit::Written)?;
        let old_lines = HashSet::<&str>::from_iter(old.lines());
        let new = Vec::from_iter(text.lines().filter(|line| !old_lines.contains(line))).join(
            "
",
        );
        self.overwritten.push(Overwritten { skill: skill.name.clone(), old, new, may_drop: drop, by });
        Ok(())
    }

    /// Adds a memory entry, word for word, at the end of the skill's `SKILL.md`.
    pub fn add_entry(&mut self, name: &str, entry: &str) -> Result<()> {
        let skill = self.own_skill(name)?;
        let start = excerpt(entry, 48);
        let stays = msg!("to-skill-hint", "leave that entry in memory");
        if secrets::mask(entry) != entry {
            let fault = msg!("to-skill-secret", "\"{$start}\" holds a secret, and skills are often shared", start);
            return Err(Error::new(fault).hint(stays));
        }
        if threat::certain_trigger(entry, self.cx.home.version()).is_some() {
            let fault =
                msg!("to-skill-hidden", "Hermes hides \"{$start}\" from the agent, and a skill would show it", start);
            return Err(Error::new(fault).hint(stays));
        }
        let mut text = self.text_in(skill, SKILL_FILE)?;
        check_new_words(entry, entry)?;
        let heading = Words::of(&text).from_memory;
        add_under(&mut text, heading, entry);
        self.told.push(msg!("to-skill-did", "add \"{$start}\" to {$name}", start, name = &skill.name));
        self.put_text(skill, SKILL_FILE, text, Edit::Written)
    }
}

/// Adds a paragraph at the end of the section with that heading, which is made if there is none.
pub(super) fn add_under(text: &mut String, heading: &str, paragraph: &str) {
    let end = line_end(text);
    let outline = Outline::of(text);
    let Some(section) = outline.sections.iter().find(|section| section.title() == heading) else {
        add_paragraph(text, &format!("## {heading}\n\n{paragraph}"), end);
        return;
    };
    let later = outline.sections.iter().skip(section.family.start + 1);
    let rest = text.split_off(text.len() - later.map(|it| it.heading.len() + it.text.len()).sum::<usize>());
    add_paragraph(text, paragraph, end);
    if !rest.is_empty() {
        text.extend([end, &rest]);
    }
}

pub(super) fn frontmatter_not_edited(skill: &Skill) -> Error {
    let fault = msg!("skill-frontmatter-not-edited", "its frontmatter cannot be edited safely");
    Error::new(fault)
        .at(&skill.file())
        .hint(msg!("skill-frontmatter-not-edited-hint", "`skill-lint --all` says what is wrong with it"))
}

/// Refuses words that a reader has copied from our masked output, or that would make Hermes block a cron job.
fn check_new_words(new: &str, old: &str) -> Result<()> {
    if new.contains(secrets::MASK) && !old.contains(secrets::MASK) {
        let fault = msg!("skill-text-masked", "the new text has our mask in the place of a secret");
        return Err(
            Error::new(fault).hint(msg!("skill-text-masked-hint", "write the real value, or leave that line as it is"))
        );
    }
    if let Some((phrase, _)) = threat::cron_block(new).filter(|_| new == old || threat::cron_block(old).is_none()) {
        let fault =
            msg!("skill-text-blocked", "Hermes blocks any cron job that loads a skill with \"{$phrase}\"", phrase);
        return Err(Error::new(fault).hint(msg!("skill-text-blocked-hint", "reword it")));
    }
    Ok(())
}
