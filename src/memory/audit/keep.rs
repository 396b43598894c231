//! `memory-audit --keep`: silences findings, and fixes entries in place.

use super::{Audit, Item};
use crate::base::error::Result;
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::memory::Place;
use crate::job::{Context, Proposal};
use crate::memory::kept::{self, Kept};
use crate::memory::layout::split_at_marks;
use crate::messages::msg;

fn key(home: &Home, item: &Item) -> String {
    match item.place.and_then(|place| place.entry(home)) {
        Some(entry) => kept::key(item.finding.rule.id, &entry.text),
        None => item.finding.fingerprint(),
    }
}

pub(super) fn silences(audit: &Audit<'_>, item: &Item) -> bool {
    let keys = &audit.kept.kept;
    if keys.is_empty() {
        return false;
    }
    let taken = item.taken().and_then(|place| place.entry(audit.home));
    keys.contains(&key(audit.home, item))
        // The first release kept an overlong entry by its fingerprint.
        || keys.contains(&item.finding.key)
        || taken.is_some_and(|entry| audit.kept.holds(&entry.text))
}

/// Adds the silencing of `items`, and the keeping of the entries at `places`, to `proposal`.
pub fn silence(home: &Home, items: &[&Item], places: &[Place], proposal: &mut Proposal) -> Result<()> {
    let before = Kept::load(home)?;
    let mut file = before.clone();
    for item in items {
        let (subject, rule) = (&item.finding.subject, item.finding.rule.id);
        if file.kept.insert(key(home, item)) {
            proposal.plan.action("keep", subject);
        }
        proposal.preview.push(msg!(
            "memory-keep-preview",
            "{$subject}: {$rule} would be silenced until it changes",
            subject,
            rule
        ));
        proposal.done.push(msg!("memory-keep-done", "{$subject}: {$rule} is silenced until it changes", subject, rule));
    }
    for place in places {
        let (Some(entry), subject) = (place.entry(home), &place.to_string()) else { continue };
        // Also as it will be once stray marks are mended.
        file.kept.extend(
            split_at_marks(&entry.text)
                .iter()
                .filter(|part| **part != entry.text)
                .map(|part| kept::key(kept::ENTRY, part)),
        );
        if file.kept.insert(kept::key(kept::ENTRY, &entry.text)) {
            proposal.plan.action("keep", subject);
        }
        proposal.preview.push(msg!(
            "memory-keep-entry-preview",
            "{$subject} would stay in memory until it changes",
            subject
        ));
        proposal.done.push(msg!("memory-keep-entry-done", "{$subject} stays in memory until it changes", subject));
    }
    if file == before { Ok(()) } else { file.store(&mut proposal.plan) }
}

/// Each of `names` is a finding's fingerprint, or else names an entry.
pub fn propose(cx: Context<'_>, names: &[String]) -> Result<Proposal> {
    let audit = Audit::of(cx.home, cx.settings);
    let (mut items, mut places) = (Vec::new(), Vec::new());
    for name in names {
        let is_hash = name.bytes().all(|byte| byte.is_ascii_hexdigit());
        match audit.find(name) {
            Ok(item) => items.push(item),
            Err(as_finding) => {
                places.push(audit.locate(name).map_err(|error| if is_hash { as_finding } else { error })?)
            }
        }
    }
    let plan = Plan::new(msg!("memory-keep-title", "keep memory entries"));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    silence(cx.home, &items, &places, &mut proposal)?;
    Ok(proposal)
}
