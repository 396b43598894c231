//! The split as a rule's fix, and what stands in its way.

use super::outline::{Outline, chars};
use super::{NEAR_LIMIT_CHARS, Request, split};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::excerpt;
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Review};
use crate::hermes::cron::Job;
use crate::hermes::library::Skill;
use crate::hermes::{Home, bundles, tool_sizes};
use crate::messages::{Message, msg};
use crate::skills::status::SkillStatus;

pub fn hint() -> Message {
    msg!("lint-hint-move-parts", "move parts into references/")
}

/// Gives the finding its fix, or says why there is none. `after` is from [`text_after`].
pub fn offer(finding: Finding, home: &Home, skill: &Skill, after: &Result<String>) -> Finding {
    let finding = finding.cause(format!("long skill {}", skill.key), None);
    let left = match after.clone() {
        Ok(text) => chars(&text),
        Err(error) => {
            let hint = error.hint.map_or_else(hint, |hint| *hint);
            return Finding { message: finding.message.clone().then(*error.message), ..finding }.hint(hint);
        }
    };
    let summary = msg!("split-fix", "split it, word for word, down to {$left} characters", left);
    let argv = home.argv(&["skill-tidy", "split", &skill.name, "--apply"]);
    finding.fix(Fix::new(FixKind::Choice, summary, op(skill)).argv(argv)).hint(hint()).data("chars_after", left)
}

pub fn op(skill: &Skill) -> Op {
    Op::Split { skill: skill.name.clone(), sections: Vec::new(), file: None, target: None }
}

/// What a split would leave of `SKILL.md`, if that is worth it.
pub fn text_after(home: &Home, skill: &Skill, status: &SkillStatus) -> Result<String> {
    status.check_editable(skill)?;
    check_jobs_can_read(home, skill)?;
    if home.library().iter().any(|other| other.dir != skill.dir && other.answers_to(&skill.name)) {
        return Err(Error::new(msg!("split-namesake", "another skill has its name, which must be settled first")));
    }
    let read = |file: &str| read::text(&skill.dir.join(file), read::TEXT_LIMIT);
    let text = split(&skill.text, Request::default(), &read)?.text;
    if chars(&text) > NEAR_LIMIT_CHARS.min(chars(&skill.text) * 4 / 5) {
        return Err(too_little_can_go(skill, &text));
    }
    Ok(text)
}

/// Why `text`, which is all that a split leaves, is still long.
pub fn too_little_can_go(skill: &Skill, text: &str) -> Error {
    let outline = Outline::of(text);
    let name = &skill.name;
    let opening = chars(outline.opening);
    let fault = if outline.sections.is_empty() {
        msg!("split-no-headings", "{$name} has no headings to split it at", name)
    } else if 2 * opening > chars(text) {
        msg!("split-long-opening", "{$opening} characters of {$name} come before its first section", name, opening)
    } else {
        msg!("split-rest-stays", "the rest of {$name} is headings, rules and other text that must stay", name)
    };
    let reply = Review::Skills.reply();
    Error::new(fault).hint(msg!(
        "split-review-hint",
        "tell Hermes \"{$reply}\", so that it can rearrange the text",
        reply
    ))
}

/// A cron job is given only `SKILL.md`, and needs a tool to open the skill's other files.
pub fn check_jobs_can_read(home: &Home, skill: &Skill) -> Result<()> {
    let config = home.config()?;
    let can_view = |job: &Job| tool_sizes::is_on_for_job(config, job, "skills");
    let mut jobs = home.cron_jobs()?.iter();
    let Some(job) = jobs.find(|job| !job.is_no_agent() && !can_view(job) && bundles::loads(home, job, skill)) else {
        return Ok(());
    };
    let fault = msg!(
        "split-job-cannot-read",
        "the cron job \"{$job}\" loads {$name}, and has no tool to read the skill's other files",
        job = excerpt(job.label(), 40),
        name = &skill.name
    );
    Err(Error::new(fault).hint(msg!("split-job-cannot-read-hint", "give that job the `skills` toolset first")))
}
