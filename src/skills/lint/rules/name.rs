//! A skill's name, by which the agent loads and edits it.

use serde_json::Value;

use super::frontmatter::quoting_edits;
use crate::finding::fix::LineEdit;
use crate::finding::{Check, Fix, Impact, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::yaml;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, with_fix};
use crate::skills::lint::remedies::FixKind;

static INVALID: Rule = Rule {
    id: "name-invalid",
    impact: Impact::Risk,
    title: "Names that Hermes does not accept",
    why: "The agent loads and edits a skill by its name.",
    explanation: "A name is at most 64 lower-case letters, digits, dots, hyphens and underscores. With another, the \
                  agent may be unable to load or to patch the skill by the name that it is shown. It is a note where \
                  both still work.",
    example: "`name: My Notes`",
    fix: Some("give them names that Hermes accepts"),
    shown: 3,
    for_agent: true,
    ..Rule::USUAL
};

static MISMATCH: Rule = Rule {
    id: "name-mismatch",
    severity: Severity::Info,
    title: "Names that differ from their folders",
    why: "An edit by the name that the agent sees may fail.",
    explanation: "The index shows the name, but the agent's edits find a skill by its folder, and usage may be \
                  recorded under either.",
    example: "`skills/ops/deploy/SKILL.md` has `name: ship`.",
    opt_in: true,
    ..Rule::USUAL
};

pub const CHECK_INVALID: Check<Steps> =
    Check { rule: &INVALID, run: Steps { own_skills_only: true, skill: check_invalid, ..Steps::NONE } };
pub const CHECK_MISMATCH: Check<Steps> =
    Check { rule: &MISMATCH, run: Steps { own_skills_only: true, skill: check_mismatch, ..Steps::NONE } };

pub const LONGEST: usize = 64;

fn is_plain(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

fn check_invalid(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some(fields) = skill.header.fields.as_object() else { return };
    let is_valid = skill.name.starts_with(is_plain) && skill.name.chars().all(|c| is_plain(c) || "._-".contains(c));
    let mut severity = Severity::Warning;
    let mut fix = None;
    let message = match fields.get("name") {
        None => {
            fix = add_name(skill);
            msg!("lint-no-name", "it has no `name`, so Hermes refuses the agent's patches")
        }
        Some(Value::String(name)) if name.is_empty() => msg!("lint-name-empty", "the name is empty, and is listed so"),
        Some(Value::String(name)) if name.chars().count() > LONGEST => {
            msg!(
                "lint-name-too-long",
                "the name is over 64 characters, and `skills_list` cuts it to one that does not load"
            )
        }
        Some(Value::String(_)) if is_valid => return,
        Some(Value::String(name)) if *name == skill.folder && !name.contains(':') => {
            severity = Severity::Info;
            msg!("lint-name-unusual", "it works, but Hermes would not create a skill of this name")
        }
        Some(Value::String(_)) => {
            fix = use_folder_name(lint, skill);
            msg!("lint-name-refused", "the agent cannot patch it by this name, nor create one like it")
        }
        Some(_) => {
            fix = quote_name(skill);
            msg!("lint-name-not-text", "YAML does not read the name as text, so `skills_list` leaves the skill out")
        }
    };
    let finding = skill.finding(&INVALID, skill.line_of("name"), message).severity(severity);
    found.findings.push(with_fix(finding.hint(better_name(&skill.folder)), fix));
}

fn better_name(folder: &str) -> Message {
    let folder = folder.to_lowercase();
    let words: Vec<_> = folder.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    match words.join("-") {
        name if (1..=LONGEST).contains(&name.len()) => Message::text(format!("name: {}", yaml::scalar(&name))),
        _ => msg!("lint-hint-plain-name", "use lower-case letters, digits and hyphens, 64 at most"),
    }
}

/// Without a name a skill goes by its folder's, so writing that down changes nothing else.
fn add_name(skill: &LintedSkill<'_>) -> Option<Fix> {
    let line = format!("name: {}", yaml::scalar(&skill.folder));
    let edits = vec![LineEdit::InsertAfter { line: 1, text: line.clone() }];
    skill.valid_after(&[edits.clone(), quoting_edits(skill)].concat()).filter(|fixed| fixed.name == skill.name)?;
    skill.text_fix(SKILL_FILE, edits, msg!("lint-fix-add-line", "add the line `{$line}`", line), FixKind::Safe)
}

/// `name: 2048` keeps its name as `name: "2048"`.
fn quote_name(skill: &LintedSkill<'_>) -> Option<Fix> {
    set_name(skill, &skill.name, FixKind::Safe).filter(|_| !skill.name.starts_with(['[', '{']))
}

/// Hermes finds a skill by its folder too, but a job or a record that has the old name would lose it.
fn use_folder_name(lint: &Lint<'_>, skill: &LintedSkill<'_>) -> Option<Fix> {
    let is_valid = skill.folder.starts_with(is_plain) && skill.folder.chars().all(|c| is_plain(c) || "._-".contains(c));
    let is_recorded = skill.home?.usage().ok()?.record(&skill.name).is_some();
    let is_needed = lint.holds.as_ref()?.needed(skill).is_some();
    set_name(skill, &skill.folder, FixKind::Choice)
        .filter(|_| is_valid && skill.is_offered && !is_recorded && !is_needed)
}

fn set_name(skill: &LintedSkill<'_>, name: &str, kind: FixKind) -> Option<Fix> {
    let (number, old) = skill.header_lines().find(|(_, line)| line.starts_with("name:") && !line.contains('#'))?;
    let line = format!("name: {}", yaml::scalar(name));
    let edits = vec![LineEdit::replace(number, old, &line)];
    skill.valid_after(&edits).filter(|fixed| fixed.frontmatter.get("name") == name)?;
    skill.text_fix(SKILL_FILE, edits, msg!("lint-fix-name", "write `{$line}`", line), kind)
}

fn check_mismatch(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.name != skill.folder {
        let message = msg!("lint-name-mismatch", "the agent's edits find it only as {$folder}", folder = &skill.folder);
        let hint = msg!("lint-hint-one-name", "give the skill and its folder one name");
        found.findings.push(skill.finding(&MISMATCH, skill.line_of("name"), message).hint(hint));
    }
}
