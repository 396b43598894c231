use super::{Audit, with_edit_hint};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-blocked",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Entries that the agent never sees",
    why: "Hermes takes such text for a prompt injection.",
    explanation: "Hermes takes the entry for a prompt injection and shows the agent a notice in its place. Naming \
                  `~/.ssh` or `~/.hermes/.env` is enough. Reword the entry, or remove it if you did not put it there.",
    example: "\"Never print `~/.hermes/.env` in a chat.\"",
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(trigger) = &judged.hidden_for else { continue };
        let message = msg!(
            "memory-blocked",
            "\"{$entry}\" is hidden from the agent for {$trigger}",
            entry = judged.start(),
            trigger = trigger.message()
        );
        findings.push(with_edit_hint(audit.home, judged.finding(&RULE, message, "")));
    }
    findings
}
