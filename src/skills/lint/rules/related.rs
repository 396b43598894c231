//! Skills that point the agent to a skill which is not there.

use crate::finding::fix::LineEdit;
use crate::finding::{Check, Fix, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::yaml;
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, news_when_more, short_list, with_fix};
use crate::skills::lint::remedies::FixKind;

static RELATED_MISSING: Rule = Rule {
    id: "related-missing",
    severity: Severity::Info,
    title: "Related skills that are not installed",
    why: "The agent may waste a step trying to load them.",
    explanation: "`related_skills` names a skill that this home does not have. Hermes passes the name to the agent, \
                  which then fails to load it.",
    example: "`related_skills: [old-deploy]`, after `old-deploy` was deleted.",
    fix: Some("take those names off the lists"),
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &RELATED_MISSING, run: Steps { own_skills_only: true, skill: check, ..Steps::NONE } };

const KEY: &str = "related_skills";

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.fault.is_some() || !skill.is_offered || !lint.has_home_or_selects(&RELATED_MISSING) {
        return;
    }
    let mut missing = skill.header.related_skills().1;
    // `plugin:name` is a plugin's skill, which is not in the library.
    let is_there = |name: &str| name.rsplit('/').next().is_some_and(|last| lint.by_name.contains_key(last));
    missing.retain(|name| !name.is_empty() && !name.contains(':') && !is_there(name));
    if missing.is_empty() || lint.may_lack_skills() {
        return;
    }
    let names = short_list(&missing);
    let message = msg!("lint-related-missing", "it points the agent to {$names}, which cannot be loaded", names);
    let hint = msg!("lint-hint-related", "install it, or take it off the list");
    let finding = skill.finding(&RELATED_MISSING, skill.line_of(KEY), message).hint(hint);
    let finding = with_fix(finding, take_out(skill, &missing));
    found.findings.push(news_when_more(finding, missing.len()).data("missing", missing));
}

fn take_out(skill: &LintedSkill<'_>, missing: &[String]) -> Option<Fix> {
    let mut kept = skill.header.related_skills().1;
    kept.retain(|name| !name.is_empty() && !missing.contains(name));
    let mut lines = skill.header_lines().skip(skill.line_of(KEY) - 1);
    let (number, line) = lines.next()?;
    let (indent, written) = line.split_once(&format!("{KEY}:"))?;
    let list = kept.iter().map(|name| yaml::scalar(name)).collect::<Vec<_>>().join(", ");
    let mut edits = vec![LineEdit::replace(number, line, &format!("{indent}{KEY}: [{list}]"))];
    if written.trim().is_empty() {
        let items = lines.take_while(|(_, line)| line.trim_start().starts_with("- "));
        edits.extend(items.map(|(line, _)| LineEdit::Delete { line }));
    }
    skill.valid_after(&edits).filter(|fixed| fixed.frontmatter.related_skills().1 == kept && !written.contains('#'))?;
    let summary = msg!("lint-fix-related", "take {$names} off the list", names = short_list(missing));
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Choice)
}
