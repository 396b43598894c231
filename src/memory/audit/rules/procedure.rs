use super::{Audit, with_gain};
use crate::finding::{Finding, Impact, Review, Rule, Severity};
use crate::memory::judge::Verdict;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-procedure",
    severity: Severity::Info,
    impact: Impact::Cost,
    title: "Steps that belong in a skill",
    why: "Steps are needed only while the task is being done.",
    explanation: "The entry gives step-by-step instructions that no skill has. As a skill they would cost one line of \
                  every prompt.",
    example: "\"Year end: 1. run `close.py` 2. export the ledger 3. mail it to the accountant.\"",
    shown: 2,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Procedure(steps)) = judged.verdict else { continue };
        let message = msg!(
            "memory-procedure",
            "\"{$entry}\" has {$steps} steps that no skill has",
            entry = judged.start(),
            steps
        );
        let finding = with_gain(judged.finding(&RULE, message, ""));
        let command = audit.home.command(&format!("memory-tidy remove {}", finding.short_fingerprint()));
        findings.push(finding.hint(msg!(
            "memory-procedure-hint",
            "ask Hermes to save it as a skill, then {$command}",
            command
        )));
    }
    findings
}
