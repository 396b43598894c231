//! `skill-index-size`: what the skill index costs in every prompt, and what made it grow.

pub mod breakdown;
pub mod history;
mod saving;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::history::Point;
use self::saving::Saving;
use crate::base::error::Result;
use crate::base::text::thousands;
use crate::finding::{Finding, Impact, Lead, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::index::{Index, View};
use crate::job::{Job, JobContext, Outcome};
use crate::messages::{Message, count, msg};
use crate::skills::unused::{self, Unused};

pub static JOB: Job = Job {
    name: "skill-index-size",
    rules: &[&OVER_BUDGET, &GREW, &BASELINE],
    writes: false,
    reads_bodies: false,
    decide,
};

static BASELINE: Rule = Rule {
    id: "index-baseline",
    severity: Severity::Info,
    title: "Skill index",
    why: "Later growth is measured from this size.",
    explanation: "The size of the list of skills that Hermes puts in every prompt. It is reported once; later growth \
                  is measured from it.",
    example: "The first run in a home.",
    ..Rule::USUAL
};

static GREW: Rule = Rule {
    id: "index-grew",
    impact: Impact::Cost,
    title: "The skill index has grown",
    why: "The list of skills is paid for in every prompt.",
    explanation: "The index is at least 10% larger than when it was last reported. The finding names the skills that \
                  added most.",
    example: "A pack of 40 skills was installed.",
    ..Rule::USUAL
};

static OVER_BUDGET: Rule = Rule {
    id: "index-over-budget",
    impact: Impact::Cost,
    title: "The skill index is over budget",
    why: "The list of skills is paid for in every prompt.",
    explanation: "The index is larger than `index.budget_bytes`. Disable or archive the skills that are not used, or \
                  raise the budget.",
    example: "250 skills make an index of 28,000 bytes, and the budget is 20,000.",
    fix: Some("switch off the skills that were never loaded"),
    ..Rule::USUAL
};

const SUBJECT: &str = "index";
const BREAKDOWN: &str = "skill-index-size --breakdown";

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// By [`view_name`]: sizes under other flags are not comparable.
    reported: BTreeMap<String, Size>,
    #[serde(default)]
    history: BTreeMap<String, Vec<Point>>,
}

#[derive(Serialize, Deserialize)]
struct Size {
    bytes: usize,
    skills: BTreeMap<String, usize>,
}

impl Size {
    fn of(index: &Index<'_>) -> Self {
        let mut skills = BTreeMap::new();
        for row in &index.rows {
            *skills.entry(row.name.clone()).or_default() += row.bytes;
        }
        Self { bytes: index.bytes(), skills }
    }
}

fn view_name(home: &Home, view: &View) -> String {
    let toolsets = view.toolsets.as_ref().map_or_else(|| "*".to_owned(), |toolsets| toolsets.join(","));
    format!("{:?} {} {toolsets}", view.layout_in(home), view.platform.as_deref().unwrap_or("*"))
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (mut outcome, mut memo) = (Outcome::default(), cx.recall::<Memo>());
    let (library, settings) = (cx.home.library(), &cx.settings.index);
    let index = Index::build(library, cx.home, &settings.view);
    outcome.metric("bytes", index.bytes());
    outcome.metric("entries", index.rows.len());
    outcome.metric("tokens", index.tokens());
    outcome.metric("exact", !cx.home.version().is_newer_than_known());
    outcome.unreadable.extend(library.unreadable().cloned());
    if outcome.readable(cx.home.config(), JOB.rules).is_none() || !library.faults.is_empty() {
        // The size is not the real one, so it must not become the one that growth is measured from.
        outcome.unchecked.extend(JOB.rules);
        return Ok(outcome);
    }

    let view = view_name(cx.home, &settings.view);
    for other in memo.reported.keys().filter(|other| **other != view) {
        for rule in [&BASELINE, &OVER_BUDGET] {
            outcome.findings.push(Finding::new(rule, SUBJECT, Message::text("")).identity(other).dormant());
        }
    }
    if index.rows.is_empty() {
        return Ok(outcome);
    }

    outcome.findings.push(finding(&BASELINE, index.bytes(), cost(cx.home, &index)).identity(&view));
    outcome.findings.extend(over_budget(cx, &index).map(|finding| finding.identity(&view)));
    history::record(memo.history.entry(view.clone()).or_default(), &index, cx.now);

    let size = Size::of(&index);
    let before = memo.reported.get(&view);
    if before.is_none_or(|before| size.bytes.saturating_mul(10) >= before.bytes.saturating_mul(11)) {
        if let Some(before) = before {
            let grew = growth(before, &size).identity(format!("{view} {}", before.bytes));
            outcome.findings.push(grew.cause("prompt grew", None).hint_look(cx.home.command(BREAKDOWN)));
        }
        memo.reported.insert(view, size);
    }
    outcome.remember(&memo);
    Ok(outcome)
}

fn finding(rule: &'static Rule, bytes: usize, message: Message) -> Finding {
    Finding::new(rule, SUBJECT, message).lead(Lead::Title).path("skills").data("bytes", bytes)
}

fn cost(home: &Home, index: &Index<'_>) -> Message {
    let skills = count::skills(index.rows.len());
    let tokens = index.tokens();
    if home.version().is_newer_than_known() {
        return msg!("index-cost-estimated", "{$skills}, about {$tokens} tokens in every prompt", skills, tokens);
    }
    let bytes = index.bytes();
    msg!("index-cost", "{$bytes} B for {$skills}, about {$tokens} tokens in every prompt", bytes, skills, tokens)
}

/// A bar that is `width` long for `largest`.
fn bar(value: usize, largest: usize, width: usize) -> String {
    "█".repeat(value.saturating_mul(width).div_ceil(largest.max(1)).min(width))
}

fn over_budget(cx: &JobContext<'_>, index: &Index<'_>) -> Option<Finding> {
    let (bytes, budget) = (index.bytes(), cx.settings.index.budget_bytes);
    if budget == 0 {
        return None;
    }
    let message = msg!("index-over-budget", "{$bytes} B, over the budget of {$budget} B", bytes, budget);
    let over = finding(&OVER_BUDGET, bytes, message)
        .data("budget", budget)
        .amount(bytes.saturating_sub(budget) as u64)
        .hint_look(cx.home.command(BREAKDOWN))
        .banded(bytes as f64, &[budget as f64 + 1.0], budget as f64 * 0.05)?;

    if let Ok(Some(unused)) = Unused::find(cx.context(), &cx.settings.index.view, |_| false)
        && let Some(mut fix) = unused.fix(cx.home)
    {
        fix.summary = msg!("index-fix", "switch off {$skills}", skills = unused_skills(unused.names.len()));
        return Some(with_saving(over, &unused.names, unused.bytes).fix(fix).cause(unused::CAUSE, None));
    }
    // The short form of `--breakdown`, which also has skills that were used long ago.
    let saving = Saving::of(cx.home, cx.settings, cx.now, &cx.settings.index.view, index);
    let Some(saving) = saving.ok().filter(|saving| !saving.idle.is_empty()) else { return Some(over) };
    Some(with_saving(over, &Vec::from_iter(saving.idle.iter().map(|idle| idle.name)), saving.by_disabling))
}

fn with_saving(mut over: Finding, names: &[&str], bytes: usize) -> Finding {
    over.message = over.message.then(msg!(
        "index-would-save",
        "disabling {$skills} would save {$bytes} B ({$names})",
        skills = unused_skills(names.len()),
        bytes,
        names = Message::some_of(names, 3),
    ));
    over.data("unused", names).data("saving", bytes)
}

fn unused_skills(number: usize) -> Message {
    msg!("index-unused-skills", "{$number} unused {$number ->\n[one] skill\n*[other] skills\n}", number)
}

fn growth(before: &Size, now: &Size) -> Finding {
    let mut added = Vec::new();
    for (name, bytes) in &now.skills {
        let more = bytes.saturating_sub(before.skills.get(name).copied().unwrap_or(0));
        if more > 0 {
            added.push((name, more));
        }
    }
    added.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    let named: Vec<_> = added.iter().map(|(name, bytes)| format!("{name} (+{} B)", thousands(*bytes))).collect();
    let cause = match named.is_empty() {
        true => msg!("index-longer-categories", "longer category lines"),
        false => Message::some_of(&named, 5),
    };
    let (old, new, more) = (before.bytes, now.bytes, now.bytes.saturating_sub(before.bytes));
    let percent = more * 100 / old.max(1);
    let message = msg!("index-grew", "{$old} → {$new} B (+{$percent}%), from {$cause}", old, new, percent, cause);
    let names: Vec<_> = added.iter().map(|(name, _)| name).collect();
    finding(&GREW, new, message).amount(more as u64).data("bytes_before", old).data("skills", names)
}
