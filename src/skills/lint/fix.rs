//! `--fix`: the repairs that leave every word of a skill as its author wrote it.

use std::path::Path;

use super::{Lint, Subject, header};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::Time;
use crate::change::{Expect, Lock, Plan};
use crate::finding::{Finding, Rule};
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::hermes::{Home, value, yaml};
use crate::settings::Settings;

/// A repair that is in the plan.
pub struct Repair {
    pub skill: String,
    /// Relative to the home.
    pub path: String,
    pub before: String,
    pub after: String,
    /// The ledger row that undoes it.
    pub row: String,
}

/// `wants` tells whether the user cares about a finding: what is ignored is not mended.
pub fn plan(
    home: &Home,
    settings: &Settings,
    now: Time,
    wants: &dyn Fn(&Finding) -> bool,
) -> Result<(Plan, Vec<Repair>)> {
    // Without these, someone else's skill could be taken for the user's.
    home.config().and(home.provenance()).map_err(|error| error.nothing_changed())?;
    let (mut plan, mut repairs) = (Plan::new("skill-lint --fix"), Vec::new());
    let lint = Lint::of_home(home, settings);
    // A linked skill may be shared with other homes, whose ledgers would know nothing of the change.
    for subject in lint.subjects.iter().filter(|it| it.standing.is_homemade() && !it.skill.linked) {
        let Some((before, after)) = mend(subject, wants)? else { continue };
        let (skill, path) = (subject.skill, subject.dir.join(SKILL_FILE));
        let mut row = Row::new("user", "patch", &skill.name, now);
        row.evidence = serde_json::json!({"tool": "skill-lint --fix"});
        row.before = vec![FileRef::new(&skill.file(), &plan.blob(before.clone().into_bytes()))];
        row.after = vec![FileRef::new(&skill.file(), &plan.blob(after.clone().into_bytes()))];
        plan.lock(Lock::Skill(skill.name.clone()));
        plan.write(&path, after.clone().into_bytes(), Expect::content(Some(before.as_bytes())));
        plan.ledger(&row);
        plan.action("fix", &skill.name);
        repairs.push(Repair {
            skill: skill.name.clone(),
            path: crate::base::text::slashed(&path),
            before,
            after,
            row: row.id,
        });
    }
    Ok((plan, repairs))
}

/// The file as it is and as it should be, BOM and line ends kept; `None` if there is no sure repair.
fn mend(subject: &Subject<'_>, wants: &dyn Fn(&Finding) -> bool) -> Result<Option<(String, String)>> {
    let (skill, frontmatter) = (subject.skill, subject.frontmatter);
    let wanted = |rule: &'static Rule| wants(&Finding::new(rule, &skill.name, ""));
    let quotes = frontmatter.fault.is_some() && wanted(&header::FRONTMATTER_INVALID);
    let names =
        frontmatter.fields.as_object().is_some_and(|it| !it.contains_key("name")) && wanted(&header::NAME_INVALID);
    if !quotes && !names {
        return Ok(None);
    }
    let Some(bytes) = read::bytes(&skill.file(), read::TEXT_LIMIT)? else { return Ok(None) };
    let before = read::decode(bytes, &skill.file())?;
    let (header_lines, mut after) = (subject.header_lines().count(), String::new());
    for (index, whole) in before.split_inclusive('\n').enumerate() {
        let line = whole.trim_end_matches(['\r', '\n']);
        let end = whole.strip_prefix(line).unwrap_or_default();
        let requoted = (quotes && index < header_lines).then(|| requote(line)).flatten();
        after.extend([requoted.as_deref().unwrap_or(line), end]);
        if names && index == 0 {
            after += &format!("name: {}{end}", yaml::scalar(&skill.folder));
        }
    }
    // The proof that nothing else changed: Hermes now reads it without fault, as the same skill.
    let mended = Skill::new(Path::new(""), &skill.dir, Ok(after.clone().into_bytes()));
    let body = |skill: &Skill| skill.text.get(skill.frontmatter.body..).map(str::to_owned);
    let name_as_meant = value::strip(&skill.name).trim_matches(['"', '\'']);
    let is_sound = mended.frontmatter.fault.is_none()
        && mended.frontmatter.repeated_key.is_none()
        && mended.frontmatter.fields.is_object()
        && mended.name == name_as_meant
        && body(&mended) == body(skill);
    Ok((is_sound && after != before).then_some((before, after)))
}

/// A top-level `key: text` line that YAML refuses, with its text in quotes.
pub fn requote(line: &str) -> Option<String> {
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

// TRANSITION: to be written.
pub fn plan_fixes(
    _: crate::job::Context<'_>,
    _: &[(&crate::finding::Finding, &crate::finding::fix::skill::SkillEdit)],
    _: &mut crate::job::Proposal,
) -> Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_yaml_refuses_is_quoted() {
        assert_eq!(requote(r#"description: Use when: "a\b""#).unwrap(), r#"description: "Use when: \"a\\b\"""#);
        assert_eq!(requote(r#"description: "Say "hi" twice""#).unwrap(), r#"description: "Say \"hi\" twice""#);
        for line in ["description: Fine", "tags: [a, b", "  nested: a: b", "description: \"opens: here", "a: *anchor"] {
            assert_eq!(requote(line), None, "{line}");
        }
    }
}
