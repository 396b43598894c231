//! `skill-index-size`: what the skill index costs in every prompt, and what made it grow.

pub mod breakdown;
pub mod history;
mod saving;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::history::Point;
use self::saving::Saving;
use crate::base::error::Result;
use crate::base::text::{self, count, thousands};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::index::{Index, View};
use crate::job::{Job, JobContext, Outcome};

pub static JOB: Job = Job {
    name: "skill-index-size",
    rules: &[&OVER_BUDGET, &GREW, &BASELINE],
    writes: false,
    reads_bodies: false,
    decide,
};

static BASELINE: Rule = Rule::new(
    "index-baseline",
    Severity::Info,
    "Skill index",
    "The size of the list of skills that Hermes puts in every prompt. It is reported once; later growth is measured from it.",
);

static GREW: Rule = Rule::new(
    "index-grew",
    Severity::Warning,
    "The skill index has grown",
    "The index is at least 10% larger than when it was last reported. The finding names the skills that added most.",
);

static OVER_BUDGET: Rule = Rule::new(
    "index-over-budget",
    Severity::Warning,
    "The skill index is over budget",
    "The index is larger than `index.budget_bytes`. Disable or archive the skills that are not used, or raise the budget.",
);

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

fn view_name(view: &View) -> String {
    let toolsets = view.toolsets.as_ref().map_or_else(|| "*".to_owned(), |toolsets| toolsets.join(","));
    format!("{:?} {} {toolsets}", view.layout, view.platform.as_deref().unwrap_or("*"))
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (mut outcome, mut memo) = (Outcome::default(), cx.recall::<Memo>());
    let (library, settings) = (cx.home.library(), &cx.settings.index);
    let index = Index::build(library, cx.home, &settings.view);
    outcome.metric("bytes", index.bytes());
    outcome.metric("entries", index.rows.len());
    outcome.metric("tokens", index.tokens());
    outcome.unreadable.extend(library.unreadable().cloned());
    if outcome.readable(cx.home.config(), JOB.rules).is_none() || !library.faults.is_empty() {
        // The size is not the real one, so it must not become the one that growth is measured from.
        outcome.unchecked.extend(JOB.rules);
        return Ok(outcome);
    }

    let view = view_name(&settings.view);
    let finding = |rule, message: String| {
        Finding::new(rule, SUBJECT, message).identity(&view).path("skills").data("bytes", index.bytes())
    };
    for other in memo.reported.keys().filter(|other| **other != view) {
        outcome
            .findings
            .extend([&BASELINE, &OVER_BUDGET].map(|rule| Finding::new(rule, SUBJECT, "").identity(other).dormant()));
    }
    if index.rows.is_empty() {
        return Ok(outcome);
    }

    let bytes = thousands(index.bytes());
    outcome.findings.push(finding(&BASELINE, cost(&index)));
    if settings.budget_bytes > 0 {
        let over =
            finding(&OVER_BUDGET, format!("{bytes} B, over the budget of {} B", thousands(settings.budget_bytes)));
        let budget = settings.budget_bytes as f64;
        let over =
            over.data("budget", settings.budget_bytes).banded(index.bytes() as f64, &[budget + 1.0], budget * 0.05);
        outcome.findings.extend(over.map(|over| with_advice(cx, &index, over)));
    }
    history::record(memo.history.entry(view.clone()).or_default(), &index, cx.now);

    let mut size = Size { bytes: index.bytes(), skills: BTreeMap::new() };
    for row in &index.rows {
        *size.skills.entry(row.name.clone()).or_default() += row.bytes;
    }
    match memo.reported.get(&view) {
        Some(before) if size.bytes.saturating_mul(10) < before.bytes.saturating_mul(11) => {}
        before => {
            let grew = before.map(|before| growth(before, &size).identity(format!("{view} {}", before.bytes)));
            outcome.findings.extend(grew.map(|grew| grew.hint_command(cx.home.command(BREAKDOWN))));
            memo.reported.insert(view.clone(), size);
        }
    }
    outcome.remember(&memo);
    Ok(outcome)
}

fn cost(index: &Index<'_>) -> String {
    let (bytes, skills, tokens) =
        (thousands(index.bytes()), count(index.rows.len(), "skill"), thousands(index.tokens()));
    format!("{bytes} B for {skills}, about {tokens} tokens in every prompt")
}

/// A bar that is `width` long for `largest`.
fn bar(value: usize, largest: usize, width: usize) -> String {
    "█".repeat(value.saturating_mul(width).div_ceil(largest.max(1)).min(width))
}

/// Adds the short form of `--breakdown`.
fn with_advice(cx: &JobContext<'_>, index: &Index<'_>, mut over: Finding) -> Finding {
    let saving = Saving::of(cx.home, cx.settings, cx.now, &cx.settings.index.view, index)
        .ok()
        .filter(|saving| !saving.idle.is_empty());
    if let Some(saving) = saving {
        let names: Vec<_> = saving.idle.iter().map(|idle| idle.name).collect();
        let (skills, bytes) = (count(names.len(), "unused skill"), thousands(saving.by_disabling));
        over.message =
            over.message.then(format!("disabling {skills} would save {bytes} B ({})", text::some_of(&names, 3)).into());
        over = over.data("unused", names).data("saving", saving.by_disabling);
    }
    over.hint_command(cx.home.command(BREAKDOWN))
}

fn growth(before: &Size, now: &Size) -> Finding {
    let added = now
        .skills
        .iter()
        .map(|(name, bytes)| (bytes.saturating_sub(before.skills.get(name).copied().unwrap_or(0)), name));
    let mut added: Vec<_> = added.filter(|(bytes, _)| *bytes > 0).collect();
    added.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let named: Vec<_> = added.iter().map(|(bytes, name)| format!("{name} (+{bytes} B)")).collect();
    let cause = if named.is_empty() { "longer category lines".to_owned() } else { text::some_of(&named, 5) };
    let percent = now.bytes.saturating_sub(before.bytes) * 100 / before.bytes.max(1);
    let message = format!("{} → {} B (+{percent}%), from {cause}", thousands(before.bytes), thousands(now.bytes));
    Finding::new(&GREW, SUBJECT, message)
        .path("skills")
        .data("bytes", now.bytes)
        .data("bytes_before", before.bytes)
        .data("skills", added.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>())
}
