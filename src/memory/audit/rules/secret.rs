use super::{Audit, with_edit_hint};
use crate::finding::{Finding, Impact, Rule};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-secret",
    impact: Impact::Harm,
    title: "Secrets in memory",
    why: "A secret belongs in .env, where the model does not see it.",
    explanation: "The entry holds a password, key or token, which is sent to the model provider with every prompt. \
                  Move the value to `.env` and replace it, since the backups of memory have it too.",
    example: "An entry gives the NAS's address, user name and password.",
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(kind) = judged.secret else { continue };
        let message = msg!(
            "memory-secret",
            "\"{$entry}\" holds {$kind}, which goes to the model with every prompt",
            entry = judged.start(),
            kind = kind.message()
        );
        findings.push(with_edit_hint(audit.home, judged.finding(&RULE, message, "")));
    }
    findings
}
