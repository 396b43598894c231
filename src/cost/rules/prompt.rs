//! The size of the fixed prompt, and which part of it grew.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::cost::prompt::{Part, Size};
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cost-prompt",
    impact: Impact::Cost,
    title: "The fixed part of every prompt",
    why: "It is sent, and paid for, with every request to the model.",
    explanation: "The persona, context files, memory, skill index, tools and Hermes's own instructions are in every \
                  prompt. Their size is noted once. It is a warning when it has grown by a tenth, with the parts that \
                  grew, or is past `cost.prompt_bytes`.",
    example: "A style guide was pasted into `SOUL.md`, and the prompt went from 60 KB to 75 KB.",
    ..Rule::USUAL
};

const SUBJECT: &str = "prompt";
/// Memory alone, as it fills, stays under this.
const LEAST_GROWTH: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// By platform: the sizes that growth is measured from.
    sizes: BTreeMap<String, BTreeMap<Part, Size>>,
}

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let (prompt, budget) = (&audit.prompt, audit.cx.settings.cost.prompt_bytes);
    if !prompt.faults.is_empty() {
        return Ok(());
    }
    let sized = |(part, size): (Part, Size)| {
        msg!("cost-part-size", "{$part} {$size}", part = part.name(), size = amounts::kilobytes(size.bytes))
    };
    let parts = Message::list(prompt.known().filter(|(_, size)| size.bytes >= 100).map(sized));
    let (figure, bytes) = (prompt.figure(), prompt.bytes());
    let message = msg!("cost-prompt-size", "{$figure}: {$parts}", figure, parts);
    let note = finding(audit, message, bytes);

    let over = note.clone().identity("over budget").banded(bytes as f64, &[budget as f64], budget as f64 / 20.0);
    let over = over.filter(|_| budget > 0);
    let is_over = over.as_ref().is_some_and(|over| !over.is_dormant());
    // With no persona and no session on record, there is only an estimate to add to what other jobs say.
    let is_known =
        prompt.known().any(|(part, size)| matches!(part, Part::Persona | Part::Instructions) && size.bytes > 0);
    let note = Finding { hint: None, ..note }.severity(Severity::Info).impact(Impact::Minor);
    audit.outcome.findings.push(if is_over || !is_known { note.dormant() } else { note });
    audit.outcome.findings.extend(over);

    let mut memo = audit.cx.recall::<Memo>();
    let grew = growth(audit, memo.sizes.entry(audit.prompt.platform.clone()).or_default());
    audit.outcome.findings.extend(grew);
    audit.outcome.remember(&memo);
    Ok(())
}

fn finding(audit: &Audit<'_>, message: Message, bytes: usize) -> Finding {
    let finding = Finding::new(&RULE, SUBJECT, message).name(SUBJECT).data("bytes", audit.prompt.bytes());
    let amount = audit.tokens_a_week(bytes, None).max(bytes as u64);
    finding.amount(amount).hint_look(audit.cx.home.command("cost-audit --all"))
}

/// Also moves `before` to what the next run is to compare with.
fn growth(audit: &Audit<'_>, before: &mut BTreeMap<Part, Size>) -> Option<Finding> {
    let mut grown = Vec::new();
    for (part, size) in audit.prompt.known() {
        let old = before.entry(part).or_insert(size);
        // Context files come and go with the folder of the last session, so only their largest size is kept.
        if old.basis != size.basis || (size.bytes < old.bytes && part != Part::ContextFiles) {
            *old = size;
        }
        grown.extend(size.bytes.checked_sub(old.bytes).filter(|more| *more > 0).map(|more| (part, more)));
    }
    let (new, more) = (audit.prompt.bytes(), grown.iter().map(|(_, more)| more).sum::<usize>());
    let old = new.saturating_sub(more);
    if more < LEAST_GROWTH.max(old / 10) {
        return None;
    }
    before.extend(audit.prompt.known().filter(|(part, _)| grown.iter().any(|(other, _)| other == part)));

    grown.sort_by_key(|(_, more)| std::cmp::Reverse(*more));
    let named = grown.iter().filter(|(_, bytes)| *bytes >= more / 10).map(|(part, bytes)| {
        let part = if *part == Part::Persona { msg!("cost-part-soul", "persona (SOUL.md)") } else { part.name() };
        msg!("cost-part-grew", "{$part} +{$size}", part, size = amounts::kilobytes(*bytes))
    });
    let message = msg!(
        "cost-prompt-grew",
        "every prompt grew from {$old} to {$new}: {$parts}",
        old = amounts::kilobytes(old),
        new = amounts::kilobytes(new),
        parts = Message::list(named)
    );
    let parts: Vec<_> = grown.iter().map(|(part, _)| part).collect();
    let finding = finding(audit, message, more).identity(format!("grew from {old}")).cause("prompt grew", None);
    Some(finding.data("bytes_before", old).data("parts", parts))
}
