//! Makes the fixes that rules offer, where the skill is ours to change.

use std::path::{Path, PathBuf};

use super::context::{Lint, LintedSkill};
use crate::base::text::slashed;
use crate::finding::Fix;
pub use crate::finding::FixKind;
use crate::finding::fix::{LineEdit, Op};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, Skill};
use crate::hermes::origin::Origin;
use crate::messages::{Message, msg};
use crate::skills::curator::holds;
use crate::skills::draft::lines;

/// Where folders go that must leave `skills/` and are no skill to archive. Hermes never looks there.
pub const SET_ASIDE: &str = "skills-set-aside";

/// `subject` is that of the finding. `skill-lint --fix` makes the safe ones.
pub fn skill_fix(home: &Home, subject: &str, op: Op, summary: Message, kind: FixKind) -> Fix {
    let fix = Fix::new(kind, summary, op);
    if fix.is_safe() { fix.argv(home.argv(&["skill-lint", "--fix", "--skill", subject])) } else { fix }
}

/// The hint of each finding that `curator-ctl repair` fixes. It fixes no others, so the two cannot disagree.
pub fn repair_hint(home: &Home) -> Message {
    Message::text(home.command("curator-ctl repair"))
}

impl LintedSkill<'_> {
    /// The skill as Hermes would read it after `edits` to `SKILL.md`, if its frontmatter is then without fault.
    pub fn valid_after(&self, edits: &[LineEdit]) -> Option<Skill> {
        let edited = Skill::new(Path::new(""), &self.dir, Ok(lines::apply(&self.text, edits)?.into_bytes()));
        let header = &edited.frontmatter;
        (header.fault.is_none() && header.repeated_key.is_none() && header.fields.is_object()).then_some(edited)
    }

    /// A fix that edits `file`, a path from the skill's folder. `None` for a skill that is not ours to change.
    pub fn text_fix(
        &self,
        file: impl AsRef<Path>,
        edits: Vec<LineEdit>,
        summary: Message,
        kind: FixKind,
    ) -> Option<Fix> {
        let home = self.home?;
        self.status.check_editable(self).ok()?;
        let edit = Op::EditLines { skill: Some(self.name.clone()), file: self.shown_dir.join(file), edits };
        Some(skill_fix(home, &self.name, edit, summary, kind))
    }
}

impl Lint<'_> {
    /// Whether archiving the skills would break nothing and take no other skill along.
    pub fn can_archive(&self, skills: &[&LintedSkill<'_>]) -> bool {
        let Some((home, holds)) = self.home.zip(self.holds.as_ref()) else { return false };
        skills.iter().all(|skill| {
            skill.status.origin.is_some_and(|origin| origin != Origin::Hub)
                && !skill.status.is_wanted()
                && holds.immovable(skill).or_else(|| holds.needed(skill)).is_none()
                && holds::inside(home, skill).all(|inner| skills.iter().any(|other| other.dir == inner.dir))
        })
    }

    pub fn archive_fix(&self, skills: &[&LintedSkill<'_>], absorbed_into: Option<&str>) -> Option<Fix> {
        let home = self.home.filter(|_| self.can_archive(skills))?;
        let names: Vec<_> = skills.iter().map(|skill| skill.name.as_str()).collect();
        let summary = msg!("lint-fix-archive", "archive {$names}", names = Message::some_of(&names, 3));
        let dirs = skills.iter().map(|skill| skill.shown_dir.to_owned()).collect();
        let edit = Op::Archive { dirs, absorbed_into: absorbed_into.map(str::to_owned) };
        Some(skill_fix(home, "", edit, summary, FixKind::Choice))
    }

    /// Moves a folder of copies out of Hermes's sight, unless something uses a file in it or it holds anything else.
    pub fn move_copies_fix(&self, subject: &str, folder: &Path, kind: FixKind) -> Option<Fix> {
        let (home, holds) = self.home.zip(self.holds.as_ref())?;
        for (number, skill) in self.skills.iter().enumerate().filter(|(_, skill)| skill.dir.starts_with(folder)) {
            let is_named_by_path = home.cron_jobs().ok()?.iter().flat_map(|job| job.skills()).any(|name| {
                name.contains(['/', '\\']) && skill.answers_to(&name) && name.replace('\\', "/").contains(&skill.key)
            });
            if !self.copies.original_of.contains_key(&number)
                || skill.hub_entry().is_some()
                || is_named_by_path
                || holds.immovable(skill).or_else(|| holds.files_needed(skill)).is_some()
            {
                return None;
            }
        }
        let from = self.shown(folder).to_owned();
        let to = free_place(home, from.strip_prefix(FOLDER).ok()?);
        let summary = msg!("lint-fix-move", "move {$from} to {$to}", from = slashed(&from), to = slashed(&to));
        Some(skill_fix(home, subject, Op::MoveFolder { from, to }, summary, kind))
    }
}

fn free_place(home: &Home, key: &Path) -> PathBuf {
    let wanted = Path::new(SET_ASIDE).join(key);
    let mut place = wanted.clone();
    let mut number = 1;
    while home.path(&place).symlink_metadata().is_ok() {
        number += 1;
        place = format!("{}-{number}", wanted.display()).into();
    }
    place
}
