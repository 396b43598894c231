//! Frontmatter that is not there, or that is not valid YAML.

use crate::finding::fix::LineEdit;
use crate::finding::{Check, Finding, Fix, Impact, Review, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::value;
use crate::hermes::yaml::{self, Fault};
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, with_fix};
use crate::skills::lint::remedies::FixKind;

static MISSING: Rule = Rule {
    id: "frontmatter-missing",
    impact: Impact::Harm,
    title: "Skills without frontmatter",
    why: "Without a description, the agent does not know when to use a skill.",
    explanation: "`SKILL.md` does not open with a block between two `---` lines. Hermes lists the skill under its \
                  folder's name with no description, and refuses the agent's patches to it.",
    example: "`SKILL.md` has an empty line before its first `---`.",
    fix: Some("give each a block that Hermes reads"),
    review: Some(Review::Skills),
    ..Rule::USUAL
};

static INVALID: Rule = Rule {
    id: "frontmatter-invalid",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Frontmatter that is not valid YAML",
    why: "Hermes misreads such a skill, and shows no error.",
    explanation: "Hermes falls back to splitting each line at its first colon: lists and nested keys are lost without \
                  a word, and the agent's patches are refused. The usual cause is an unquoted `: ` in the description, \
                  which `skill-lint --fix` puts in quotes. It is a warning where no field is lost. A repeated key is \
                  invalid to Hermes 0.22; older versions use its last value.",
    example: "`description: Use when: shipping`",
    fix: Some("correct the YAML, keeping every word"),
    for_agent: true,
    ..Rule::USUAL
};

pub const CHECK_MISSING: Check<Steps> =
    Check { rule: &MISSING, run: Steps { own_skills_only: true, skill: check_missing, ..Steps::NONE } };
pub const CHECK_INVALID: Check<Steps> = Check { rule: &INVALID, run: Steps { skill: check_invalid, ..Steps::NONE } };

/// Fields that mean nothing once they are flat text.
const STRUCTURED: [&str; 5] = ["metadata", "required_environment_variables", "prerequisites", "setup", "environments"];
/// A corrected line that is longer than this is not shown as a hint.
const LONGEST_HINT: usize = 240;

fn check_missing(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.body > 0 {
        return;
    }
    let (fault, hint, fix) = if !skill.text.trim_start().starts_with("---") {
        let hint = msg!("lint-hint-add-frontmatter", "begin it with a name and a description between two `---` lines");
        (msg!("lint-no-frontmatter", "has no frontmatter"), hint, None)
    } else if !skill.text.starts_with("---") {
        let hint = msg!("lint-hint-frontmatter-first", "make `---` the very first line");
        let fix = remove_blank_start(skill, hint.clone());
        (msg!("lint-frontmatter-late", "has blank space before its frontmatter"), hint, fix)
    } else {
        let hint = msg!("lint-hint-close-frontmatter", "end the block with a `---` line and a line break");
        let fix = close_block(skill, hint.clone());
        (msg!("lint-frontmatter-open", "never closes its frontmatter"), hint, fix)
    };
    let message =
        msg!("lint-frontmatter-missing", "{$fault}, so Hermes lists it with no description and refuses patches", fault);
    found.findings.push(with_fix(skill.finding(&MISSING, 1, message).hint(hint), fix));
}

fn remove_blank_start(skill: &LintedSkill<'_>, summary: Message) -> Option<Fix> {
    let mut edits = Vec::new();
    for (number, line) in (1..).zip(skill.text.lines()) {
        if !line.trim().is_empty() {
            edits.push(LineEdit::replace(number, line, line.trim_start()));
            break;
        }
        edits.push(LineEdit::Delete { line: number });
    }
    // With another name, the skill would be lost to all that knows it by its folder's.
    let kind = FixKind::safe_if(skill.valid_after(&edits)?.name == skill.name);
    skill.text_fix(SKILL_FILE, edits, summary, kind)
}

/// The block is taken to end at the first empty line or heading.
fn close_block(skill: &LintedSkill<'_>, summary: Message) -> Option<Fix> {
    let length = skill.text.lines().take_while(|line| !line.trim().is_empty() && !line.starts_with('#')).count();
    let is_closed = length > 1 && skill.text.lines().nth(length - 1) == Some("---");
    let edits = vec![LineEdit::InsertAfter { line: length, text: if is_closed { "" } else { "---" }.into() }];
    skill.valid_after(&edits)?;
    skill.text_fix(SKILL_FILE, edits, summary, FixKind::Choice)
}

/// Takes out each line at the top level that repeats an earlier one exactly.
fn remove_repeats(skill: &LintedSkill<'_>) -> Option<Fix> {
    let mut seen = Vec::new();
    let mut edits = Vec::new();
    for (number, line) in
        skill.header_lines().filter(|(_, line)| line.starts_with(char::is_alphabetic) && line.contains(": "))
    {
        if seen.contains(&line) {
            edits.push(LineEdit::Delete { line: number });
        }
        seen.push(line);
    }
    skill
        .valid_after(&edits)
        .filter(|fixed| !edits.is_empty() && fixed.frontmatter.fields == skill.frontmatter.fields)?;
    skill.text_fix(SKILL_FILE, edits, msg!("lint-fix-repeat", "remove the repeated line"), FixKind::Safe)
}

fn check_invalid(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let finding = if let Some(fault) = &skill.header.fault {
        with_fix(refused(skill, fault), quote_values(skill).or_else(|| remove_repeats(skill)))
    } else if let Some(fault) = &skill.header.repeated_key {
        let message = msg!(
            "lint-key-repeated",
            "{$fault}: Hermes 0.19 uses the last value, and 0.22 refuses the YAML",
            fault = &fault.message
        );
        let finding = skill.finding(&INVALID, fault.line, message).severity(Severity::Warning).hint(keep_one_key());
        with_fix(finding, remove_repeats(skill))
    } else if skill.header.body > 0 && !skill.header.fields.is_object() {
        let message = msg!("lint-no-fields", "the block has no `key: value` lines, so Hermes ignores it");
        let hint = msg!("lint-hint-add-fields", "give it `name:` and `description:` lines");
        skill.finding(&INVALID, 1, message).severity(Severity::Warning).hint(hint)
    } else {
        return;
    };
    found.findings.push(skill.note_if_vendored(finding));
}

pub fn keep_one_key() -> Message {
    msg!("lint-hint-keep-one-key", "keep the key only once")
}

fn refused(skill: &LintedSkill<'_>, fault: &Fault) -> Finding {
    let fields = &skill.header.fields;
    let cause = &fault.message;
    let lost: Vec<_> = STRUCTURED.into_iter().filter(|key| fields.get(key).is_some()).collect();
    let mut severity = Severity::Error;
    let message = if fields["platforms"].as_str().is_some_and(|list| list.starts_with('[')) {
        msg!("lint-yaml-hides-skill", "{$cause}, so Hermes misreads `platforms` and never offers the skill", cause)
    } else if lost.is_empty() {
        severity = Severity::Warning;
        msg!("lint-yaml-stops-patches", "{$cause}, so Hermes refuses the agent's patches to it", cause)
    } else {
        let lost = Message::some_of(&lost, STRUCTURED.len());
        msg!("lint-yaml-loses-fields", "{$cause}, so Hermes loses {$lost}", cause, lost)
    };
    let quoted = skill.header_lines().find_map(|(number, line)| Some((number, with_quotes(line)?)));
    let (line, hint) = match quoted.filter(|(number, _)| *number <= fault.line) {
        Some((number, line)) if line.chars().count() <= LONGEST_HINT => (number, Message::text(line)),
        Some((number, _)) => (number, put_in_quotes()),
        None if skill.frontmatter.repeated_key.is_some() => (fault.line, keep_one_key()),
        None => (fault.line, msg!("lint-hint-correct-yaml", "correct the YAML at that line")),
    };
    skill.finding(&INVALID, line, message).severity(severity).hint(hint)
}

fn put_in_quotes() -> Message {
    msg!("lint-put-in-quotes", "put the value in double quotes")
}

fn quote_values(skill: &LintedSkill<'_>) -> Option<Fix> {
    let edits = quoting_edits(skill);
    // The proof that nothing else changes: Hermes then reads it without fault, as the same skill.
    let fixed = skill.valid_after(&edits)?;
    if edits.is_empty() || fixed.name != value::strip(&skill.name).trim_matches(['"', '\'']) {
        return None;
    }
    skill.text_fix(SKILL_FILE, edits, put_in_quotes(), FixKind::Safe)
}

/// The edits that put quotes where YAML needs them.
pub fn quoting_edits(skill: &LintedSkill<'_>) -> Vec<LineEdit> {
    if skill.header.fault.is_none() {
        return Vec::new();
    }
    let edit = |(number, line)| Some(LineEdit::replace(number, line, &with_quotes(line)?));
    skill.header_lines().filter_map(edit).collect()
}

/// A top-level `key: text` line that YAML refuses, with its text in quotes.
fn with_quotes(line: &str) -> Option<String> {
    let (key, text) = line.split_once(": ")?;
    let text = value::strip(text);
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    // A broken list is not text, and an open quote may close on a later line.
    let is_text = match text.chars().next()? {
        quote @ ('"' | '\'') => text.matches(quote).count() > 1,
        '[' | '{' | '*' => key == "description",
        '|' | '>' | '&' | '!' => false,
        _ => true,
    };
    if !is_key || !is_text || yaml::parse(line).is_ok() {
        return None;
    }
    // In `"Say "hi" twice"` the outer quotes were meant as YAML's.
    let inner = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    Some(format!("{key}: {}", serde_json::Value::from(inner.unwrap_or(text))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_yaml_refuses_is_quoted() {
        assert_eq!(with_quotes(r#"description: Use when: "a\b""#).unwrap(), r#"description: "Use when: \"a\\b\"""#);
        assert_eq!(with_quotes(r#"description: "Say "hi" twice""#).unwrap(), r#"description: "Say \"hi\" twice""#);
        for line in ["description: Fine", "tags: [a, b", "  nested: a: b", "description: \"opens: here", "a: *anchor"] {
            assert_eq!(with_quotes(line), None, "{line}");
        }
    }
}
