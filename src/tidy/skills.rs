//! `skill-tidy` with no command: what a reader needs to clean up the owner's skills.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::Value;

use super::reviewed::ReviewedPlan;
use crate::base::error::Result;
use crate::base::text::{excerpt, label, slashed};
use crate::draft::Draft;
use crate::finding::fix::Op;
use crate::finding::{Finding, Review};
use crate::hermes::index::description_limit;
use crate::hermes::library::Skill;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, count, msg};
use crate::skills::lint;
use crate::skills::split::outline::{Outline, chars};
use crate::skills::split::{LONG_CHARS, fix};
use crate::skills::status::SkillStatus;

pub const TOOL: &str = "skill-tidy";

/// So many of a long skill's sections are given with their sizes.
const LONGEST_SECTIONS: usize = 8;

#[derive(Serialize)]
struct Material<'a> {
    name: &'a str,
    path: String,
    description: String,
    chars: usize,
    uses: u64,
    headings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    longest_sections: Vec<SectionSize>,
}

#[derive(Serialize)]
struct SectionSize {
    heading: String,
    chars: usize,
}

/// A finding that a reader can settle.
#[derive(Serialize)]
struct Lead<'a> {
    skill: &'a str,
    path: &'a Option<String>,
    line: Option<usize>,
    message: String,
    hint: Option<String>,
}

/// `only` names the skills to tell of. With none, it is all of the owner's.
pub fn show(cx: Context<'_>, only: &[String]) -> Result<Answer> {
    let home = cx.home;
    let draft = Draft::new(cx);
    let wanted = only.iter().map(|name| draft.skills.own_skill(name)).collect::<Result<Vec<_>>>()?;
    let mut own = Vec::from_iter(home.library().iter().zip(SkillStatus::of_all(home)));
    own.retain(|(skill, status)| {
        status.check_editable(skill).is_ok() && (wanted.is_empty() || wanted.iter().any(|it| it.dir == skill.dir))
    });
    own.sort_by_key(|(skill, status)| Reverse((skill.text.len() as u64).saturating_mul(status.activity.uses)));

    let mut text =
        Lines::from(msg!("skills-own", "You have {$skills} of your own.", skills = count::skills(own.len())));
    let mut steps = Vec::new();
    for (skill, status) in own.iter().filter(|(skill, _)| chars(&skill.text) > LONG_CHARS) {
        let name = label(&skill.name, 60);
        let before = chars(&skill.text);
        let uses = count::uses(status.activity.uses);
        let outcome = match fix::text_after(home, skill, status) {
            Ok(after) => {
                steps.push(fix::op(skill));
                msg!("skills-can-split", "a split leaves {$after}", after = chars(&after))
            }
            Err(error) => *error.message,
        };
        text.push(msg!(
            "skills-long",
            "{$name} has {$before} characters ({$uses}): {$outcome}.",
            name,
            before,
            uses,
            outcome
        ));
    }

    let mut findings = lint::open_findings(cx)?;
    findings.retain(|finding| {
        let is_in_own = |path: &String| own.iter().any(|(skill, _)| home.path(path).starts_with(&skill.dir));
        finding.rule.review == Some(Review::Skills)
            && (wanted.is_empty() || finding.path.as_ref().is_some_and(is_in_own))
    });
    let (groups, findings): (Vec<_>, Vec<_>) = findings.iter().partition(|it| lint::GROUPING.contains(&it.rule));
    let (links, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| *it.rule == lint::LINK_BROKEN);
    let is_cut = |skill: &Skill| skill.frontmatter.description().is_some_and(|it| chars(&it) > description_limit(home));
    let cut = Vec::from_iter(own.iter().filter(|(skill, _)| is_cut(skill)).map(|(skill, _)| &skill.name));
    text.push(msg!(
        "skills-leads",
        "Groups of like skills: {$groups}. Descriptions that the index cuts: {$cut}. Files with dead links: {$links}.",
        groups = groups.len(),
        cut = cut.len(),
        links = Vec::from_iter(links.chunk_by(|a, b| a.path == b.path)).len()
    ));
    text.push(next_step(&steps));

    let mut answer = Answer::new(text, Value::Object(Default::default()));
    answer.add_json("plan", ReviewedPlan::new(steps));
    answer.add_json("groups", Vec::from_iter(groups.iter().map(|group| &group.data)));
    answer.add_json("cut_descriptions", cut);
    answer.add_json("dead_links", Vec::from_iter(links.into_iter().map(Lead::of)));
    answer.add_json("other_faults", Vec::from_iter(others.into_iter().map(Lead::of)));
    answer.add_json("skills", Vec::from_iter(own.iter().map(|(skill, status)| Material::of(cx, skill, status))));
    Ok(answer)
}

fn next_step(splits: &[Op]) -> Message {
    let reply = Review::Skills.reply();
    if splits.is_empty() {
        return msg!("skills-next", "To have the agent go through them, tell Hermes \"{$reply}\".", reply);
    }
    msg!("skills-next-split", "Run `skill-tidy split NAME`, or tell Hermes \"{$reply}\".", reply)
}

impl<'a> Material<'a> {
    fn of(cx: Context<'_>, skill: &'a Skill, status: &SkillStatus) -> Self {
        let outline = Outline::of(&skill.text);
        let size = chars(&skill.text);
        let mut headings = Vec::new();
        let mut longest_sections = Vec::new();
        for section in &outline.sections {
            let heading = format!("{} {}", "#".repeat(section.level), label(section.title(), 200));
            if size > LONG_CHARS {
                longest_sections.push(SectionSize { heading: heading.clone(), chars: outline.size(section) });
            }
            headings.push(heading);
        }
        longest_sections.sort_by_key(|section| Reverse(section.chars));
        longest_sections.truncate(LONGEST_SECTIONS);
        Self {
            name: &skill.name,
            path: slashed(cx.home.relative(&skill.file())),
            description: excerpt(&skill.frontmatter.description().unwrap_or_default(), 1024),
            chars: size,
            uses: status.activity.uses,
            headings,
            longest_sections,
        }
    }
}

impl<'a> Lead<'a> {
    fn of(finding: &'a Finding) -> Self {
        Self {
            skill: &finding.subject,
            path: &finding.path,
            line: finding.line,
            message: finding.message.render(),
            hint: finding.hint.as_ref().map(Message::render),
        }
    }
}
