//! Skills that hold a second skill of their own name.

use rustc_hash::FxHashMap;

use crate::base::shell;
use crate::base::text::slashed;
use crate::finding::fix::Op;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::ledger;
use crate::hermes::library::Skill;
use crate::hermes::tree::Tree;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, LintedSkill, Steps, with_fix};
use crate::skills::lint::copies::{adds_nothing, real_path};
use crate::skills::lint::remedies::{FixKind, repair_hint, skill_fix};

static NESTED: Rule = Rule {
    id: "skill-nested",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Skills copied inside themselves",
    why: "The agent cannot use such a skill by its name.",
    explanation: "A skill holds a second skill of its own name, as a faulty rollback or `cp -r` leaves. Hermes lists \
                  both and loads neither by name. A sub-skill with a name of its own is left alone.",
    example: "`skills/media/gif/media/gif/SKILL.md`",
    fix: Some("remove the inner copies"),
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &NESTED, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    for (inner, outer) in find(lint) {
        // Where a whole library was copied into a skill, that is the finding.
        if lint.copies.folder_of(&inner.dir).is_none_or(|folder| folder == inner.dir) {
            outcome.findings.push(finding(lint, inner, outer));
        }
    }
}

/// Each skill that is inside another of its name, with that one.
pub fn find<'a>(lint: &'a Lint<'a>) -> Vec<(&'a LintedSkill<'a>, &'a Skill)> {
    let by_dir: FxHashMap<_, _> = lint.library.iter().map(|skill| (skill.dir.as_path(), skill)).collect();
    let mut pairs = Vec::new();
    for inner in &lint.skills {
        let mut above = inner.dir.ancestors().skip(1).filter_map(|dir| by_dir.get(dir));
        let outer = above.find(|outer| outer.name == inner.name && real_path(outer.file()) != real_path(inner.file()));
        pairs.extend(outer.map(|outer| (inner, *outer)));
    }
    pairs
}

/// A copy may differ from the skill only where Hermes's rollback puts the version from a snapshot. Elsewhere it may be
/// the one that is wanted.
fn can_be_removed(lint: &Lint<'_>, inner: &Skill, outer: &Skill, is_spare: bool) -> bool {
    if lint.holds.as_ref().is_none_or(|holds| holds.immovable(inner).is_some()) {
        return false;
    }
    let is_from_rollback = ledger::misplaced_copy(&outer.key).is_some_and(|place| outer.dir.join(place) == inner.dir);
    is_spare || (is_from_rollback && Tree::read(&inner.dir).is_ok_and(|tree| tree.left_out.is_empty()))
}

fn finding(lint: &Lint<'_>, inner: &LintedSkill<'_>, outer: &Skill) -> Finding {
    let is_same = inner.text == outer.text;
    let is_spare = is_same && adds_nothing(&inner.dir, &outer.dir);
    let (hint, fix) = match lint.home.filter(|_| can_be_removed(lint, inner, outer, is_spare)) {
        Some(home) => {
            let summary =
                msg!("lint-fix-remove-copy", "remove the copy in {$folder}", folder = slashed(inner.shown_dir));
            let below = lint.shown(&outer.dir).into();
            let op = Op::RemoveFolder { skill: inner.name.clone(), dir: inner.shown_dir.into(), below };
            (repair_hint(home), Some(skill_fix(home, &inner.name, op, summary, FixKind::safe_if(is_spare))))
        }
        None => {
            let command = shell::compare_folders(&outer.dir, &inner.dir);
            let hint = msg!("lint-hint-keep-one", "keep one: {$command}", command);
            (hint, lint.move_copies_fix(&inner.name, &inner.dir, FixKind::Choice))
        }
    };
    let finding = |message| with_fix(inner.finding(&NESTED, 1, message).hint(hint).data("identical", is_same), fix);
    if lint.version.resolves_shared_names() && inner.fingerprint == outer.fingerprint {
        let message = msg!(
            "lint-nested-harmless",
            "is a copy of the skill around it; once either is edited, Hermes loads neither by name"
        );
        finding(message).severity(Severity::Info).impact(Impact::Risk)
    } else if is_same {
        finding(msg!("lint-nested-copy", "is a copy of the skill around it, so Hermes loads neither by name"))
    } else {
        finding(msg!(
            "lint-nested-version",
            "is another version of the skill around it, so Hermes loads neither by name"
        ))
    }
}
