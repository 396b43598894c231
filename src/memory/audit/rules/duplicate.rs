use super::{Audit, LINE_SHOWN, lossless, remove_summary, with_fix, with_gain};
use crate::base::text::excerpt;
use crate::finding::fix::memory::{MemoryEdit, Replacement};
use crate::finding::{Finding, Impact, Rule};
use crate::memory::judge::Verdict;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-duplicate",
    impact: Impact::Cost,
    title: "Entries that repeat another",
    why: "Saying it twice takes room from new facts.",
    explanation: "A fuller entry, in either file, says the same in the same or other words. Every member of a group \
                  names the one to keep. Entries that look alike and differ in a value are not duplicates.",
    example: "\"Likes tea.\" stands beside \"Uses vim. Likes tea.\"",
    fix: Some("remove the repeats, and keep the fullest of each"),
    shown: 4,
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Duplicate { of, verbatim }) = judged.verdict else { continue };
        let Some(keeper) = of.entry(audit.home) else { continue };
        let message = msg!(
            "memory-duplicate",
            "\"{$entry}\" repeats {$of} \"{$keeper}\"",
            entry = judged.start(),
            of = of.to_string(),
            keeper = excerpt(&keeper.text, LINE_SHOWN)
        );
        let finding = with_gain(judged.finding(&RULE, message, &keeper.text));
        let finding = finding.data("of", of.to_string()).data("verbatim", verbatim);
        let edit = MemoryEdit::Remove { place: judged.place, replaced_by: Some(Replacement::Entry(of)) };
        let finding = with_fix(audit.home, finding, remove_summary(), edit);
        // Either file can be switched off, so a copy in the other one is not certain to be seen.
        findings.push(if verbatim && of.target == judged.place.target { lossless(finding) } else { finding });
    }
    findings
}
