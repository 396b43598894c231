//! The skills that every prompt lists and nobody has ever loaded, and the fix that switches them off.

use std::collections::{BTreeSet, HashSet};

use super::curator::holds::Holds;
use super::curator::written::Written;
use super::loads::SkillLoads;
use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::finding::{Fix, FixKind};
use crate::hermes::Home;
use crate::hermes::edit::HermesEdit;
use crate::hermes::index::{Index, View};
use crate::hermes::library::Skill;
use crate::hermes::state_db::history::Traffic;
use crate::job::{Context, ROUND};
use crate::messages::msg;
use crate::store;

/// Of all findings that the one fix settles.
pub const CAUSE: &str = "unused skills";

pub struct Unused<'a> {
    /// In order.
    pub names: Vec<&'a str>,
    /// When the records began that show no load of them.
    pub since: Time,
    /// What the index saves without them. It is more than their lines, where a category goes with its last skill.
    pub bytes: usize,
}

impl<'a> Unused<'a> {
    /// `None` if there are none, or the records are too short to tell. `listed_long_ago` names skills that are known
    /// to have had their chance.
    pub fn find(cx: Context<'a>, view: &View, listed_long_ago: impl Fn(&String) -> bool) -> Result<Option<Self>> {
        let home = cx.home;
        let Some(since) = start_of_records(cx)? else { return Ok(None) };
        // What cannot be read may depend on any of them.
        home.config()?;
        home.library().faults.first().map_or(Ok(()), |fault| Err(fault.clone()))?;
        let index = Index::build(home.library(), home, view);
        let holds = Holds::new(cx)?;
        let mut skills = never_loaded(cx, &holds, &index, listed_long_ago)?;
        let candidates = HashSet::<_>::from_iter(skills.iter().map(|skill| &skill.dir));
        skills.retain(|skill| !holds.is_named_by_a_skill(skill, |other| candidates.contains(&other.dir)));
        if skills.is_empty() {
            return Ok(None);
        }

        let leaving = HashSet::<_>::from_iter(skills.iter().map(|skill| &skill.dir));
        let mut rest = home.library().clone();
        rest.skills.retain(|skill| !leaving.contains(&skill.dir));
        let bytes = index.bytes().saturating_sub(Index::build(&rest, home, view).bytes());
        let names = BTreeSet::from_iter(skills.iter().map(|skill| skill.name.as_str()));
        Ok(Some(Self { names: names.into_iter().collect(), since, bytes }))
    }

    pub fn fix(&self, home: &Home) -> Option<Fix> {
        let edit = HermesEdit::switch_off(home, &self.names)?;
        Some(Fix::in_hermes(FixKind::Safe, msg!("cost-fix-switch-off", "switch them off"), edit))
    }
}

/// The start of the conversations or else of the usage records, if those tell what is never used.
fn start_of_records(Context { home, settings, now }: Context<'_>) -> Result<Option<Time>> {
    let usage = home.usage()?;
    let recorded = Vec::from_iter(usage.records.keys().map(|key| usage.activity_under(&[key])));
    let first = recorded.iter().filter_map(|activity| activity.created).min();
    let last = recorded.iter().filter(|activity| activity.uses > 0).filter_map(|activity| activity.last_active).max();
    let mut spans = store::history::of(home)?.span().into_iter().chain(first.zip(last));
    Ok(spans.find(|span| Traffic::covers(*span, settings.cost.unused_days, now)).map(|(since, _)| since))
}

/// Those in the index that have had their chance, and that nothing needs.
fn never_loaded<'a>(
    Context { home, settings, now }: Context<'a>,
    holds: &Holds<'_>,
    index: &Index<'a>,
    listed_long_ago: impl Fn(&String) -> bool,
) -> Result<Vec<&'a Skill>> {
    let usage = home.usage()?;
    let loads = SkillLoads::read(home)?;
    let written = Written::new(home, now);
    let long_ago = now - time::days(settings.cost.unused_days);
    let rows = index.rows.iter().filter(|row| row.name == row.skill.name);
    let listed = HashSet::<_>::from_iter(rows.map(|row| &row.skill.dir));

    let mut unused = Vec::new();
    let mut staying = HashSet::new();
    for skill in home.library().iter() {
        let activity = loads.added_to(usage.activity(skill), skill);
        let is_untouched = activity.uses == 0 && activity.last_active.is_none() && activity.bad_time.is_none();
        let is_free = !activity.pinned && !activity.locked && skill.fault.is_none() && listed.contains(&skill.dir);
        // The curator dates a record from when it first saw the skill, which may have been there long before.
        let is_seeded = usage.record(&skill.name).is_some_and(|record| record["first_seen_at"].is_string());
        let created = activity.created.filter(|_| !is_seeded);
        // Our own skill is needed on the first day that the owner replies.
        if is_untouched
            && skill.name != ROUND
            && is_free
            && (listed_long_ago(&skill.name) || created.max(written.of(skill)) <= Some(long_ago))
            && holds.needed(skill).is_none()
        {
            unused.push(skill);
        } else {
            staying.extend([&skill.name, &skill.folder]);
        }
    }
    // To switch off a name hides every skill that has it, as its own or as its folder's.
    unused.retain(|skill| !staying.contains(&skill.name));
    Ok(unused)
}
