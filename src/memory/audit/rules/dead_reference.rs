use std::collections::HashSet;

use super::{Audit, with_edit_hint};
use crate::base::text::operand;
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule};
use crate::hermes::{Home, ledger};
use crate::language::words::fold;
use crate::memory::judge::{Judged, pointers};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-dead-reference",
    impact: Impact::Risk,
    title: "Entries that point to a missing skill",
    why: "The agent will look for the skill and not find it.",
    explanation: "The entry sends the agent to a skill that is archived or gone. Restore the skill, or edit the entry.",
    example: "\"For returns, see skill `refunds`\", after `refunds` was archived.",
    fix: Some("restore the skills that are archived"),
    for_agent: true,
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let home = audit.home;
    // Where part of the library cannot be read, no skill is known to be missing.
    if audit.judged.is_empty() || !home.library().faults.is_empty() || home.config().is_err() {
        return Vec::new();
    }
    let names = home.library().iter().flat_map(|skill| [skill.name.as_str(), &skill.folder, skill.category()]);
    let live: HashSet<String> = names.map(fold).collect();
    audit.judged.iter().filter_map(|judged| first_missing(home, judged, &live)).collect()
}

fn first_missing(home: &Home, judged: &Judged<'_>, live: &HashSet<String>) -> Option<Finding> {
    for pointer in pointers(&judged.note).into_iter().filter(|pointer| !live.contains(pointer.name)) {
        let is_meant = |name: &str| name.eq_ignore_ascii_case(pointer.name);
        let mut archives = home.archives().unwrap_or_default().iter().filter(|archive| !archive.empty);
        if let Some(archive) = archives.find(|archive| is_meant(&archive.name) || is_meant(&archive.folder)) {
            let skill = &archive.name;
            // Restored, it would be there twice.
            if let Some(into) = ledger::successor(home, skill).filter(|into| live.contains(&fold(into))) {
                let message = msg!(
                    "memory-skill-merged",
                    "\"{$entry}\" points to skill {$skill}, which is now a part of {$into}",
                    entry = judged.start(),
                    skill,
                    into
                );
                let finding = judged.finding(&RULE, message, skill).data("skill", skill).data("archived", true);
                return Some(with_edit_hint(home, finding));
            }
            let message = msg!(
                "memory-skill-archived",
                "\"{$entry}\" points to skill {$skill}, which is archived",
                entry = judged.start(),
                skill
            );
            let finding = judged.finding(&RULE, message, skill).data("skill", skill).data("archived", true);
            let summary = msg!("memory-fix-restore-skill", "restore {$skill}", skill);
            let finding = finding.fix(Fix::new(FixKind::Choice, summary, Op::Restore { name: skill.clone() }));
            return Some(finding.hint_command(home.command(&format!("curator-ctl restore {}", operand(skill)))));
        }
        if pointer.certain {
            let skill = pointer.name;
            let message = msg!(
                "memory-skill-missing",
                "\"{$entry}\" points to skill {$skill}, which does not exist",
                entry = judged.start(),
                skill
            );
            let finding = judged.finding(&RULE, message, skill).data("skill", skill).data("archived", false);
            return Some(with_edit_hint(home, finding));
        }
    }
    None
}
