//! The ops that give a skill another place: as a page of another skill, or under another name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::SkillsDraft;
use super::files::{Edit, mode_of};
use super::follow::Relocation;
use super::header;
use super::text::{add_under, frontmatter_not_edited};
use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::base::time;
use crate::change::Plan;
use crate::hermes::edit::HermesEdit;
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::index::{Offer, View};
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::hermes::tree::{self, Node, Tree};
use crate::hermes::{threat, value};
use crate::messages::{Lines, Message, msg};
use crate::skills::curator::holds::{self, Hold, Holds};
use crate::skills::curator::relied::Relied;
use crate::skills::split::fix::check_jobs_can_read;
use crate::skills::split::pointers::Words;
use crate::skills::split::{add_paragraph, line_end};
use crate::skills::status::SkillStatus;

/// What Hermes provides to a skill that asks for it in its frontmatter. In a page, that asks for nothing.
const PROVIDED: [&str; 5] = [
    "required_environment_variables",
    "required_credential_files",
    "prerequisites.env_vars",
    "setup.collect_secrets",
    "metadata.hermes.config",
];

impl<'a> SkillsDraft<'a> {
    /// Gives the edits that make cron jobs load the skill that stays.
    pub fn merge(&mut self, names: &[String], into: &str) -> Result<Vec<HermesEdit>> {
        let into = self.own_skill(into)?;
        if names.is_empty() {
            let fault = msg!("merge-nothing", "it names no skill to merge");
            return Err(Error::new(fault).hint(msg!("merge-nothing-hint", "list them under `skills`")));
        }
        let holds = Holds::new(self.cx)?;
        let mut edits = Vec::new();
        for name in names {
            let gone = self.own_skill(name)?;
            let refused = |why| {
                let fault = msg!(
                    "merge-refused",
                    "{$name} cannot be merged into {$into}: {$why}",
                    name,
                    into = &into.name,
                    why
                );
                Error::new(fault).hint(msg!("merge-refused-hint", "settle that first, or merge the other way round"))
            };
            if let Some(why) = self.obstacle(gone, into, &holds)? {
                return Err(refused(why));
            }
            edits.extend(self.job_edits(gone, into)?);
            let relocation = self.carry(gone, into)?;
            self.archive(&[self.cx.home.relative(&gone.dir).to_owned()], Some(&into.name));
            if let Some(hold) = self.follow(&relocation)? {
                return Err(refused(hold.message()));
            }
            if let Some(hold) = holds.named(gone) {
                let why = hold.message();
                self.remarks.push(msg!(
                    "merge-still-named",
                    "{$name} is now a part of {$into}, but {$why}.",
                    name,
                    into = &into.name,
                    why
                ));
            }
            if self.pinned.remove(&gone.name) || Relied::load(self.cx.home)?.skills.contains_key(&gone.name) {
                // It alone has what some memory entries said.
                self.pin(&into.name);
            }
            self.merged.push((gone, into));
        }
        Ok(edits)
    }

    fn obstacle(&self, gone: &Skill, into: &Skill, holds: &Holds<'_>) -> Result<Option<Message>> {
        let home = self.cx.home;
        if gone.dir == into.dir {
            return Ok(Some(msg!("merge-same", "they are the same skill")));
        }
        if home.usage()?.activity(gone).pinned {
            return Ok(Some(msg!("merge-pinned", "it is pinned")));
        }
        let can_follow = |other: &Skill| SkillStatus::of(home, other).check_editable(other).is_ok();
        let inner = holds::inside(home, gone).find(|inner| !self.is_gone(home.relative(&inner.dir)));
        let hold = inner.map(|inner| Hold::ContainsSkill { name: inner.name.clone() });
        if let Some(hold) = hold.or_else(|| holds.tied_to_its_place(gone, can_follow)) {
            return Ok(Some(hold.message()));
        }
        let view = View::default();
        let offer = Offer::new(home, &view);
        if offer.includes(gone) && !offer.includes(into) {
            return Ok(Some(msg!("merge-not-offered", "Hermes does not offer that skill to the agent")));
        }
        let asked = self.frontmatter(gone)?;
        let kept = self.frontmatter(into)?;
        for key in PROVIDED.into_iter().filter(|key| value::truthy(asked.get(key))) {
            if !items(asked.get(key)).iter().all(|item| items(kept.get(key)).contains(item)) {
                return Ok(Some(msg!("merge-needs-field", "it has entries under `{$key}` that the other lacks", key)));
            }
        }
        let tree = Tree::read(&gone.dir)?;
        let links = tree.nodes.iter().filter(|(_, node)| matches!(node, Node::Link { .. })).map(|(path, _)| path);
        let odd = links.chain(&tree.left_out).next();
        Ok(odd.map(|path| msg!("merge-odd-file", "its {$path} is a symlink or an installation", path = slashed(path))))
    }

    fn frontmatter(&self, skill: &Skill) -> Result<Frontmatter> {
        Ok(Frontmatter::parse(self.text_in(skill, SKILL_FILE)?.trim_start_matches('\u{feff}')))
    }

    fn job_edits(&self, gone: &Skill, into: &Skill) -> Result<Vec<HermesEdit>> {
        let home = self.cx.home;
        check_jobs_can_read(home, gone)?;
        let mut edits = Vec::new();
        for job in home.cron_jobs()? {
            for spelling in job.skills().iter().filter(|spelling| gone.answers_to(spelling) && gone.name != into.name) {
                let edit = HermesEdit::replace_skill(home, job, spelling, Some(&into.name));
                let Some(edit) = edit.filter(|_| threat::cron_block(&into.text).is_none()) else {
                    let fault = msg!(
                        "merge-job-stuck",
                        "the cron job {$job} loads {$name}, and cannot be made to load {$into}",
                        job = job.label(),
                        name = &gone.name,
                        into = &into.name
                    );
                    let hint = msg!("merge-job-stuck-hint", "put `hermes` on PATH, or change the job's skills first");
                    return Err(Error::new(fault).hint(hint));
                };
                edits.push(edit);
            }
        }
        Ok(edits)
    }

    /// Copies the skill's text and files. The files keep their paths, or if one of those is taken they all go into
    /// one folder: a script must still find those beside it.
    fn carry(&mut self, gone: &'a Skill, into: &'a Skill) -> Result<Relocation<'a>> {
        let home = self.cx.home;
        let from = home.relative(&gone.dir);
        let to = home.relative(&into.dir);
        let mut files = BTreeMap::new();
        let on_disk = Vec::from_iter(Tree::read(&gone.dir)?.files().map(|(path, _)| from.join(path)));
        for path in on_disk.into_iter().chain(self.drafted_in(from)) {
            let file = path.strip_prefix(from).unwrap_or(&path).to_owned();
            if file != Path::new(SKILL_FILE) && !tree::is_cached(&file) && !self.is_gone(&path) {
                files.extend(self.bytes(&path)?.map(|content| (file, content)));
            }
        }
        let mut clashes = false;
        for (file, content) in &files {
            let is_linked = into.dir.join(file).ancestors().take_while(|it| *it != into.dir).any(Path::is_symlink);
            clashes |=
                is_linked || !self.bytes(&to.join(file)).is_ok_and(|there| there.is_none_or(|it| it == *content));
        }

        let mut stem = format!("references/{}", gone.folder);
        let mut number = 1;
        while [format!("{stem}.md"), stem.clone()]
            .iter()
            .any(|it| self.has(&to.join(it)) || files.contains_key(Path::new(it)))
        {
            number += 1;
            stem = format!("references/{}_{number}", gone.folder);
        }
        let relocation = Relocation {
            gone,
            into,
            page: format!("{stem}.md"),
            folder: if clashes { format!("{stem}/") } else { String::new() },
            files: files.keys().map(|file| slashed(file)).collect(),
        };
        for (file, content) in files {
            let content = match String::from_utf8(content) {
                Ok(text) if is_markdown(&file) => relocation.in_own_page(&text).into_bytes(),
                Ok(text) => text.into_bytes(),
                Err(error) => error.into_bytes(),
            };
            let place = to.join(&relocation.folder).join(&file);
            self.put(Some(&into.name), &place, content, mode_of(&gone.dir.join(&file)), Edit::Moved)?;
        }
        self.add_page(&relocation)?;
        Ok(relocation)
    }

    /// The page is listed under the skill's old description, which is what made the agent load it.
    fn add_page(&mut self, relocation: &Relocation<'_>) -> Result<()> {
        let Relocation { gone, into, page, folder, .. } = relocation;
        let old = self.text_in(gone, SKILL_FILE)?;
        let mut text = self.text_in(into, SKILL_FILE)?;
        let words = Words::of(&text);
        let about = self.frontmatter(gone)?.description().unwrap_or_default();
        let about = Vec::from_iter(about.split_whitespace()).join(" ");
        let mut entry = format!("- **{}**: {about} {}", gone.name, words.pointer(page, ""));
        if old.contains("HERMES_SKILL_DIR") {
            entry += " HERMES_SKILL_DIR = `${HERMES_SKILL_DIR}`";
        }
        add_under(&mut text, words.merged_skills, &entry);
        self.put_text(into, SKILL_FILE, text, Edit::Written)?;

        let mut moved = self.with_relative_paths(&relocation.in_own_page(&old), relocation, &[(&gone.dir, &into.dir)]);
        if !folder.is_empty() {
            add_paragraph(&mut moved, &format!("{} `{folder}`", words.files_are_in), line_end(&old));
        }
        let place = self.place_in(into, page)?;
        self.put(Some(&into.name), &place, moved.into_bytes(), mode_of(&gone.file()), Edit::Moved)?;
        self.told.push(msg!(
            "merge-did",
            "merge {$name} into {$into}, as {$page}",
            name = &gone.name,
            into = &into.name,
            page
        ));
        Ok(())
    }

    /// What the user should know besides the changes.
    pub fn remarks(&self) -> Lines {
        let mut remarks = self.remarks.clone();
        for (gone, into) in self.merged.iter().filter(|(_, into)| !self.described.contains(into.dir.as_path())) {
            remarks.push(msg!(
                "merge-undescribed",
                "{$name} is no longer in the index, so the description of {$into} must lead the agent to it.",
                name = &gone.name,
                into = &into.name
            ));
        }
        remarks
    }

    /// The skill that stays gets the uses of the others, so that it does not pass for an idle one.
    pub(super) fn add_uses(&self, plan: &mut Plan) -> Result<()> {
        let mut heirs: BTreeMap<&str, Vec<&Skill>> = BTreeMap::new();
        for (gone, into) in self.merged.iter().filter(|(gone, into)| gone.name != into.name) {
            let earlier = heirs.remove(gone.name.as_str()).unwrap_or_default();
            heirs.entry(&into.name).or_default().extend(earlier.into_iter().chain([*gone]));
        }
        for (name, merged) in heirs {
            let usage = self.cx.home.usage()?;
            let own = usage.activity_under(&[name]);
            let others = Vec::from_iter(merged.iter().map(|gone| usage.activity(gone)));
            let uses = others.iter().fold(own.uses, |sum, other| sum.saturating_add(other.uses));
            let last = others.iter().filter_map(|other| other.last_active).max();
            let mut fields = json!({"use_count": uses, "view_count": uses});
            if let Some(last) = last.filter(|_| last > own.last_active) {
                fields["last_used_at"] = time::iso(last).into();
            }
            if uses > own.uses {
                plan.set_record(usage, name, self.cx.now, fields);
            }
        }
        Ok(())
    }

    /// Gives the skill in `dir` another name, in its frontmatter and for its folder.
    pub fn rename(&mut self, dir: &Path, name: &str) -> Result<()> {
        let home = self.cx.home;
        let Some(skill) = home.library().local().find(|skill| home.relative(&skill.dir) == dir) else { return Ok(()) };
        if self.is_gone(dir) {
            return Ok(());
        }
        let text = header::with_field(&self.text_in(skill, SKILL_FILE)?, "name", &name.into());
        let text = text.ok_or_else(|| frontmatter_not_edited(skill))?;
        self.put(Some(name), &dir.join(SKILL_FILE), text.into_bytes(), None, Edit::Written)?;
        self.told.push(msg!("rename-did", "rename the skill in {$dir} to {$name}", dir = slashed(dir), name));
        let to: PathBuf = dir.with_file_name(name);
        if to != dir {
            self.move_drafted(dir, &to);
            self.move_folder(dir, &to);
        }
        Ok(())
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub(super) fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
}
