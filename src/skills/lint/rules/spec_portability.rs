//! The Agent Skills format, which is stricter than Hermes.

use super::name;
use crate::finding::{Check, Rule, Severity};
use crate::hermes::library::Skill;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, short_list};

static PORTABILITY: Rule = Rule {
    id: "spec-portability",
    severity: Severity::Info,
    title: "Skills that other agents may refuse",
    why: "It matters only if you publish the skill.",
    explanation: "The Agent Skills format is stricter than Hermes: a name of lower-case words and hyphens that is also \
                  the folder's, six known fields, and only text under `metadata`. Select this before you publish a \
                  skill for other agents.",
    example: "The frontmatter has `version: 1.0`, which the format keeps under `metadata`.",
    opt_in: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &PORTABILITY, run: Steps { own_skills_only: true, skill: check, ..Steps::NONE } };

const FIELDS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

fn check(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let faults = faults(skill);
    let Some((first_key, _)) = faults.first() else { return };
    let line = skill.line_of(first_key);
    let faults = Message::Statements { statements: faults.into_iter().map(|(_, fault)| fault).collect() };
    let message = msg!("lint-spec", "Hermes takes it, but the Agent Skills format does not: {$faults}", faults);
    let hint = msg!("lint-hint-spec", "change these in the copy that you publish");
    found.findings.push(skill.finding(&PORTABILITY, line, message).hint(hint));
}

/// Each with the key that it is about.
fn faults(skill: &Skill) -> Vec<(&str, Message)> {
    let header = &skill.frontmatter;
    let mut faults = Vec::new();
    let Some(fields) = header.fields.as_object().filter(|_| header.fault.is_none()) else { return faults };
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    if !skill.name.split('-').all(is_word) || skill.name.chars().count() > name::LONGEST {
        faults.push(("name", msg!("lint-spec-name", "the name is not lower-case words and hyphens")));
    }
    if skill.name != skill.folder {
        faults.push(("name", msg!("lint-spec-folder", "the name is not the folder's")));
    }
    let foreign: Vec<_> = fields.keys().map(String::as_str).filter(|key| !FIELDS.contains(key)).collect();
    if let Some(first) = foreign.first() {
        faults.push((first, msg!("lint-spec-fields", "the format has no field {$keys}", keys = short_list(&foreign))));
    }
    if fields.get("metadata").is_some_and(|it| !it.as_object().is_some_and(|map| map.values().all(|it| it.is_string())))
    {
        faults.push(("metadata", msg!("lint-spec-metadata", "`metadata` is not a map from names to text")));
    }
    if fields.get("compatibility").is_some_and(|it| it.as_str().is_none_or(|text| text.chars().count() > 500)) {
        let fault = msg!("lint-spec-compatibility", "`compatibility` is not text of at most 500 characters");
        faults.push(("compatibility", fault));
    }
    faults
}
