//! The sections of Hermes's house style, which it does not enforce.

use crate::finding::{Check, Rule, Severity};
use crate::messages::{Message, msg};
use crate::skills::lint::context::{File, Found, Lint, Steps};

static SECTIONS_MISSING: Rule = Rule {
    id: "sections-missing",
    severity: Severity::Info,
    title: "Skills without the standard sections",
    why: "Skills of one shape are easier to read.",
    explanation: "Hermes's house style is these headings in this order: When to Use, Prerequisites, How to Run, Quick \
                  Reference, Procedure, Pitfalls, Verification. Hermes loads a skill without them all the same.",
    example: "A skill has no `## Verification`.",
    opt_in: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &SECTIONS_MISSING, run: Steps { own_skills_only: true, file: check, ..Steps::NONE } };

const TITLES: [&str; 7] =
    ["When to Use", "Prerequisites", "How to Run", "Quick Reference", "Procedure", "Pitfalls", "Verification"];

struct Section {
    title: &'static str,
    /// Its place in [`TITLES`].
    rank: usize,
    offset: usize,
}

fn check(_: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    if !file.is_skill_file() {
        return;
    }
    let present = standard_sections(file);
    let missing: Vec<_> = TITLES.into_iter().filter(|title| present.iter().all(|it| it.title != *title)).collect();
    let mut faults = Vec::new();
    let mut offset = 0;
    if !missing.is_empty() {
        faults.push(msg!(
            "lint-sections-missing",
            "it lacks {$titles}",
            titles = Message::some_of(&missing, TITLES.len())
        ));
    }
    if let Some((above, below)) = present.iter().zip(present.iter().skip(1)).find(|(a, b)| a.rank > b.rank) {
        offset = below.offset;
        let above = above.title;
        let below = below.title;
        faults.push(msg!("lint-sections-swapped", "{$below} should come before {$above}", below, above));
    }
    let Some(message) = faults.into_iter().reduce(Message::then) else { return };
    let hint = if missing.is_empty() {
        msg!("lint-hint-move-section", "move the section")
    } else {
        msg!("lint-hint-add-sections", "add them as `##` headings")
    };
    let finding = file.skill.finding(&SECTIONS_MISSING, file.line_at(offset), message);
    found.findings.push(finding.hint(hint).data("missing", missing));
}

/// In the order of the text, each once.
fn standard_sections(file: &File<'_>) -> Vec<Section> {
    let mut present: Vec<Section> = Vec::new();
    for range in file.markdown().headings.iter().filter(|range| range.start >= file.skill.header.body) {
        let heading = file.text.get(range.clone()).unwrap_or_default().to_lowercase();
        let known = TITLES.into_iter().enumerate().find(|(_, title)| heading.contains(&title.to_lowercase()));
        if let Some((rank, title)) = known.filter(|(rank, _)| present.iter().all(|it| it.rank != *rank)) {
            present.push(Section { title, rank, offset: range.start });
        }
    }
    present
}
