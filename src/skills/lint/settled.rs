//! A fix is offered only if it settles its finding. For a fix that edits a file, that is tried: the rule is run again on
//! the text as the fix would leave it.

use super::context::{File, Found, Lint, Steps};
use crate::finding::Finding;
use crate::finding::fix::Op;
use crate::hermes::library::Skill;
use crate::skills::draft::lines;

/// Checks one file with one rule.
pub fn check_file(lint: &Lint<'_>, steps: &Steps, file: &File<'_>, found: &mut Found) {
    let earlier = found.findings.len();
    run(lint, steps, file, found);
    for finding in found.findings.iter_mut().skip(earlier) {
        if outlasts_its_fix(lint, steps, file, finding) {
            finding.fix = None;
        }
    }
}

fn run(lint: &Lint<'_>, steps: &Steps, file: &File<'_>, found: &mut Found) {
    if file.is_skill_file() {
        (steps.skill)(lint, file.skill, found);
    }
    (steps.file)(lint, file, found);
}

fn outlasts_its_fix(lint: &Lint<'_>, steps: &Steps, file: &File<'_>, finding: &Finding) -> bool {
    let Some([Op::EditLines { edits, .. }]) = finding.fix.as_ref().map(|fix| fix.ops.as_slice()) else { return false };
    let Some(text) = lines::apply(file.text, edits) else { return true };
    let bytes = text.len() as u64;
    let mut again = Found::default();
    if file.is_skill_file() {
        let mut edited = Skill::new(&file.skill.dir, &file.skill.dir, Ok(text.clone().into_bytes()));
        edited.key.clone_from(&file.skill.key);
        let edited = file.skill.as_edited(&edited, lint.version);
        run(lint, steps, &File::new(&edited, file.path, &text, bytes, true), &mut again);
    } else {
        run(lint, steps, &File::new(file.skill, file.path, &text, bytes, file.is_prose), &mut again);
    }
    again.findings.iter().any(|other| other.key == finding.key)
}
