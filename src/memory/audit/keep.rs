//! `memory-audit --keep`. Unlike seen-state this is the user's decision, so it has a file of its own.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Audit, Item};
use crate::base::error::Result;
use crate::base::text;
use crate::change::Plan;
use crate::hermes::Home;
use crate::job::{Context, Proposal};
use crate::messages::msg;
use crate::store;

const FILE: &str = "upkeep/memory-kept.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    /// A [`key`] for each finding.
    kept: BTreeSet<String>,
}

/// For a finding about an entry it stands for the rule and the text, whatever else changes.
fn key(home: &Home, item: &Item) -> String {
    match item.place.and_then(|place| place.entry(home)) {
        Some(entry) => text::md5(format!("{}\0{}", item.finding.rule.id, entry.text)),
        None => item.finding.fingerprint(),
    }
}

impl Kept {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(store::load(&home.path(FILE))?.unwrap_or_default())
    }

    pub fn silences(&self, home: &Home, item: &Item) -> bool {
        // The first release kept an overlong entry by its fingerprint.
        !self.kept.is_empty() && (self.kept.contains(&key(home, item)) || self.kept.contains(&item.finding.key))
    }
}

/// Adds the silencing of `items` to `proposal`.
pub fn silence(home: &Home, items: &[&Item], proposal: &mut Proposal) -> Result<()> {
    let mut file = Kept::load(home)?;
    let before = file.kept.len();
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
    if file.kept.len() > before {
        proposal.plan.store_undoable(FILE, store::encode(&file)?);
    }
    Ok(())
}

pub fn propose(cx: Context<'_>, names: &[String]) -> Result<Proposal> {
    let audit = Audit::of(cx.home, cx.settings);
    let items = names.iter().map(|name| audit.find(name)).collect::<Result<Vec<_>>>()?;
    let plan = Plan::new(msg!("memory-keep-title", "keep memory entries"));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    silence(cx.home, &items, &mut proposal)?;
    Ok(proposal)
}
