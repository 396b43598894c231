//! Skills that point the agent to a skill which is not there.

use serde_json::Value;

use crate::finding::{Check, Rule, Severity};
use crate::hermes::value;
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, news_when_more, short_list};

static RELATED_MISSING: Rule = Rule {
    id: "related-missing",
    severity: Severity::Info,
    title: "Related skills that are not installed",
    why: "The agent may waste a step trying to load them.",
    explanation: "`related_skills` names a skill that this home does not have. Hermes passes the name to the agent, \
                  which then fails to load it.",
    example: "`related_skills: [old-deploy]`, after `old-deploy` was deleted.",
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &RELATED_MISSING, run: Steps { own_skills_only: true, skill: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.fault.is_some() || !lint.has_home_or_selects(&RELATED_MISSING) {
        return;
    }
    let mut missing = related_skills(skill);
    // `plugin:name` is a plugin's skill, which is not in the library.
    let is_there = |name: &str| name.rsplit('/').next().is_some_and(|last| lint.by_name.contains_key(last));
    missing.retain(|name| !name.is_empty() && !name.contains(':') && !is_there(name));
    if missing.is_empty() {
        return;
    }
    let names = short_list(&missing);
    let message = msg!("lint-related-missing", "it points the agent to {$names}, which cannot be loaded", names);
    let hint = msg!("lint-hint-related", "install it, or take it off the list");
    let finding = skill.finding(&RELATED_MISSING, skill.line_of("related_skills"), message).hint(hint);
    found.findings.push(news_when_more(finding, missing.len()).data("missing", missing));
}

fn related_skills(skill: &LintedSkill<'_>) -> Vec<String> {
    let lists = ["metadata.hermes.related_skills", "related_skills"].map(|key| skill.header.get(key));
    match lists.into_iter().find(|names| value::truthy(names)) {
        Some(Value::String(names)) => names.split(',').map(|name| name.trim().to_owned()).collect(),
        Some(names) => value::strings(names),
        None => Vec::new(),
    }
}
