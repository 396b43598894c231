use super::{Audit, suggest_removal, with_gain};
use crate::finding::fix::Leave;
use crate::finding::{Finding, Impact, Review, Rule};
use crate::memory::judge::Verdict;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-stale",
    impact: Impact::Cost,
    title: "Entries whose time has passed",
    why: "The agent takes old news for the present.",
    explanation: "The entry records finished one-off work or a passing state, or matches one of your \
                  `stale_patterns`. A date alone is no sign: it usually says when a rule was decided.",
    example: "\"Deleted 12 orphaned cover images.\"",
    fix: Some("remove them"),
    shown: 4,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Stale(sign)) = &judged.verdict else { continue };
        let message = msg!("memory-stale", "\"{$entry}\" looks stale ({$sign})", entry = judged.start(), sign);
        let finding = with_gain(judged.finding(&RULE, message, "")).data("sign", sign.render());
        findings.push(suggest_removal(audit.home, finding, judged.place, Leave::default()));
    }
    findings
}
