//! Entries that Hermes hides from the agent. Where its version is unknown, only those that every version hides.

use super::{Audit, with_edit_hint};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::threat;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-blocked",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Entries that the agent never sees",
    why: "Hermes takes such text for a prompt injection.",
    explanation: "Hermes takes the entry for a prompt injection and shows the agent a notice in its place. Naming \
                  `~/.hermes/.env` is enough, and before Hermes 0.22 `~/.ssh`. Reword the entry, or remove it if \
                  you did not put it there.",
    example: "\"Never print `~/.hermes/.env` in a chat.\"",
    for_agent: true,
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in audit.judged.iter().filter(|judged| judged.hidden_for.is_some()) {
        let Some(trigger) = threat::certain_trigger(&judged.entry.text, audit.home.version()) else { continue };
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
