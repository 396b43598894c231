use super::{Audit, suggest_move, with_gain};
use crate::finding::{Finding, Impact, Review, Rule};
use crate::memory::judge::Verdict;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-config",
    impact: Impact::Cost,
    title: "Configuration that need not be in every prompt",
    why: "All of memory is paid for in every prompt.",
    explanation: "The entry is mostly hosts, ports, IDs and paths. `memory-tidy` moves such entries to a file that \
                  the agent reads on demand, and leaves one short pointer to it.",
    example: "\"NAS 192.0.2.14, ssh port 2207, share `/volume1/photos`.\"",
    fix: Some("move them to your notes file, word for word"),
    shown: 3,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Config) = judged.verdict else { continue };
        let message = msg!(
            "memory-config",
            "\"{$entry}\" is configuration, which can be read when it is needed",
            entry = judged.start()
        );
        let finding = with_gain(judged.finding(&RULE, message, "")).part_of(super::full::cause(judged.place.target));
        findings.push(suggest_move(audit.home, finding, judged.place));
    }
    findings
}
