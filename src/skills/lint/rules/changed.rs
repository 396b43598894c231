//! A digest of the skills that were created, edited and removed since the last report.
//!
//! It compares contents, since Hermes 0.19 keeps no ledger and a later one may have it turned off.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text::{self, excerpt, operand, slashed};
use crate::finding::{Check, Finding, Role, Rule, Severity};
use crate::hermes::origin::Origin;
use crate::hermes::{Home, tree, value};
use crate::job::Outcome;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps};

static CHANGED: Rule = Rule {
    id: "skill-changed",
    severity: Severity::Info,
    role: Role::Done,
    title: "Skills that changed",
    why: "This is what the agent has taught itself.",
    explanation: "What was created, edited and removed since the last report: in a weekly round, a weekly digest of \
                  what the agent taught itself. The first run only takes note. Updates to bundled and hub skills are \
                  left out.",
    example: "The agent patched `deploy` twice this week.",
    shown: 10,
    opt_in: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &CHANGED, run: Steps { library: check, ..Steps::NONE } };

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// By name. `None` before the first run with the rule selected.
    skills: Option<BTreeMap<String, Revision>>,
}

#[derive(Serialize, Deserialize)]
struct Revision {
    digest: String,
    lines: usize,
    /// How often the agent has patched it.
    patches: i64,
    vendored: bool,
    dir: String,
}

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    // What cannot be read would look removed.
    if outcome.unchecked.contains(&&CHANGED) || !lint.library.faults.is_empty() {
        return;
    }
    let skills: BTreeMap<_, _> = lint.skills.iter().map(|skill| (&skill.name, skill)).collect();
    let revisions = skills.par_iter().map(|(name, skill)| Ok(((*name).clone(), revision(home, skill)?)));
    let Some(now) = outcome.readable(revisions.collect::<Result<BTreeMap<_, _>>>(), &[&CHANGED]) else { return };
    if let Some(mut before) = Memo::deserialize(lint.memo).unwrap_or_default().skills {
        for (skill, revision) in skills.values().zip(now.values()) {
            outcome.findings.extend(change(skill, before.remove(&skill.name), revision));
        }
        for (name, last) in before.iter().filter(|(_, last)| !last.vendored) {
            outcome.findings.push(removal(home, name, last));
        }
    }
    outcome.remember(&Memo { skills: Some(now) });
}

fn revision(home: &Home, skill: &LintedSkill<'_>) -> Result<Revision> {
    let mut listing = text::sha256(&skill.text);
    for file in skill.support_files() {
        let hash = tree::hash_file(file)?.unwrap_or_default();
        listing += &format!("\0{}\0{hash}", slashed(file.strip_prefix(&skill.dir).unwrap_or(file)));
    }
    let patches = home.usage()?.record(&skill.name).and_then(|record| value::integer(&record["patch_count"]));
    Ok(Revision {
        digest: text::md5(listing),
        lines: skill.text.lines().count(),
        patches: patches.unwrap_or(0),
        vendored: skill.status.is_vendored(),
        dir: slashed(skill.shown_dir),
    })
}

fn change(skill: &LintedSkill<'_>, before: Option<Revision>, now: &Revision) -> Option<Finding> {
    let (kind, message) = match before {
        None if now.vendored => return None,
        None => ("created", creation(skill)),
        Some(before) => ("edited", edit(&before, now)?),
    };
    let finding = skill.finding(&CHANGED, 1, message).identity(format!("{}\0{}", skill.name, now.digest));
    Some(finding.data("change", kind))
}

fn creation(skill: &LintedSkill<'_>) -> Message {
    let event = match skill.status.origin {
        Some(Origin::Agent) => msg!("lint-created-by-agent", "created by the agent"),
        _ => msg!("lint-created", "created"),
    };
    match skill.frontmatter.description() {
        Some(about) => msg!("lint-created-about", "{$event}: {$about}", event, about = excerpt(&about, 80)),
        None => event,
    }
}

fn edit(before: &Revision, now: &Revision) -> Option<Message> {
    let patches = now.patches.saturating_sub(before.patches);
    if before.digest == now.digest || (now.vendored && patches <= 0) {
        return None;
    }
    let event = match patches {
        ..=0 => msg!("lint-edited", "edited"),
        _ => msg!(
            "lint-edited-by-agent",
            "edited by the agent {$patches} {$patches ->\n[one] time\n*[other] times\n}",
            patches
        ),
    };
    if before.lines == now.lines {
        return Some(event);
    }
    Some(msg!("lint-edited-lines", "{$event}, {$old} → {$new} lines", event, old = before.lines, new = now.lines))
}

fn removal(home: &Home, name: &str, last: &Revision) -> Finding {
    let finding = |message| Finding::new(&CHANGED, name, message).path(&last.dir).data("change", "removed");
    if home.archives().is_ok_and(|archives| archives.iter().any(|it| it.name == name && !it.empty)) {
        let restore = home.command(&format!("curator-ctl restore {}", operand(name)));
        return finding(msg!("lint-removed-to-archive", "removed to the archive")).hint_command(restore);
    }
    finding(msg!("lint-removed", "removed, and not in the archive"))
}
