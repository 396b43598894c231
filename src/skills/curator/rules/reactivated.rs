//! Stale skills that were used again.

use crate::finding::{Finding, Role, Rule, Severity};
use crate::job::JobContext;
use crate::messages::msg;
use crate::skills::curator::notice;
use crate::skills::curator::pass::Verdict;

pub static RULE: Rule = Rule {
    id: "skill-reactivated",
    severity: Severity::Info,
    role: Role::Done,
    title: "Skills back in use",
    why: "A skill that is in use is not archived.",
    explanation: "A stale skill was used again, and will not be archived.",
    example: "`tax-return` was idle for ten months, and the agent loaded it yesterday.",
    listed_by: Some("curator-ctl list"),
    ..Rule::USUAL
};

pub fn finding(cx: &JobContext<'_>, verdict: &Verdict<'_>) -> Finding {
    let finding = verdict.finding(cx, &RULE, msg!("reactivated", "no longer stale"));
    finding.identity(notice::id(cx, verdict.skill, &verdict.activity))
}
