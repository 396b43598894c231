//! Skills that hold a second skill of their own name.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use crate::base::text::quote;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::ledger;
use crate::hermes::library::Skill;
use crate::job::Outcome;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps};

pub static NESTED: Rule = Rule {
    id: "skill-nested",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Skills copied inside themselves",
    why: "The agent cannot use such a skill by its name.",
    explanation: "A skill holds a second skill of its own name, as a faulty rollback or `cp -r` leaves. Hermes lists \
                  both and loads neither by name. A sub-skill with a name of its own is left alone.",
    example: "`skills/media/gif/media/gif/SKILL.md`",
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &NESTED, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    outcome.findings.extend(find(lint).into_iter().map(|(inner, outer)| finding(lint, inner, outer)));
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

pub fn real_path(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

fn finding(lint: &Lint<'_>, inner: &LintedSkill<'_>, outer: &Skill) -> Finding {
    let is_same = inner.text == outer.text;
    let is_from_rollback = ledger::misplaced_copy(&outer.key).is_some_and(|place| outer.dir.join(place) == inner.dir);
    let hint = match lint.home {
        Some(home) if (is_same || is_from_rollback) && !outer.external => {
            Message::text(home.command("curator-ctl repair"))
        }
        _ => {
            let (outer, inner) = (outer.dir.to_string_lossy(), inner.dir.to_string_lossy());
            let command = format!("diff -r {} {}", quote(&outer), quote(&inner));
            msg!("lint-hint-keep-one", "keep one: {$command}", command)
        }
    };
    let finding = |message| inner.finding(&NESTED, 1, message).hint(hint).data("identical", is_same);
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
