//! Keeps usage records and suppressions in step with the folders.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::change::{self, Lock, Plan};
use crate::hermes::ledger::Row;
use crate::hermes::usage::State;
use crate::job::Context;

/// The names of the skills that a plan brings back, and of those that it takes away.
#[derive(Default)]
pub struct Followed {
    pub back: Vec<String>,
    pub gone: Vec<String>,
}

/// Records as live each skill that the plan so far brings back.
pub fn follow_folders(cx: Context<'_>, plan: &mut Plan) -> Result<Followed> {
    let Some(after) = change::predict(cx.home, plan) else { return Ok(Followed::default()) };
    let before = BTreeSet::from_iter(cx.home.library().local().map(|skill| skill.name.clone()));
    let after = BTreeSet::from_iter(after.local().map(|skill| skill.name.clone()));
    let back = Vec::from_iter(after.difference(&before).cloned());
    for name in &back {
        mark_live(cx, plan, name)?;
    }
    Ok(Followed { back, gone: before.difference(&after).cloned().collect() })
}

/// For a skill that is live again. Its clock restarts, or the next pass would take it back. Hermes
/// has no field for that, and of the three that make its clock, "viewed" claims least.
pub fn mark_live(cx: Context<'_>, plan: &mut Plan, name: &str) -> Result<()> {
    let usage = cx.home.usage()?;
    let now = cx.now;
    plan.lock(Lock::Skill(name.to_owned()));
    if usage.record(name).is_some() {
        plan.set_record(
            usage,
            name,
            now,
            json!({"state": "active", "archived_at": null, "last_viewed_at": time::iso(now)}),
        );
    }
    if cx.home.provenance()?.suppressed.contains(name) {
        plan.suppress(name, false);
    }
    Ok(())
}

/// For a skill that is in the archive and not live.
pub fn mark_archived(cx: Context<'_>, plan: &mut Plan, name: &str, at: Option<Time>) -> Result<()> {
    let usage = cx.home.usage()?;
    let provenance = cx.home.provenance()?;
    plan.lock(Lock::Skill(name.to_owned()));
    if usage.record(name).is_some() && usage.state(name) != State::Archived {
        plan.set_record(usage, name, cx.now, json!({"state": "archived", "archived_at": at.map(time::iso)}));
    }
    if provenance.bundled.contains(name) && !provenance.suppressed.contains(name) {
        plan.suppress(name, true);
    }
    Ok(())
}

/// Notes a skill's record and suppression in a row's evidence, for [`put_back`].
pub fn note(cx: Context<'_>, row: &mut Row, name: &str) -> Result<()> {
    let noted =
        json!({"record": cx.home.usage()?.record(name), "suppressed": cx.home.provenance()?.suppressed.contains(name)});
    if let Some(evidence) = row.evidence.as_object_mut() {
        evidence.insert("was".into(), noted);
    }
    Ok(())
}

/// Gives a skill the record and suppression that `row` noted, and tells whether that changes anything.
/// Use counts and times are never turned back.
pub fn put_back(cx: Context<'_>, plan: &mut Plan, row: &Row) -> Result<bool> {
    let usage = cx.home.usage()?;
    let was = &row.evidence["was"];
    let name = row.skill.as_str();
    let fields = match (usage.record(name), &was["record"]) {
        (None, record @ Value::Object(_)) => Some(record.clone()),
        (Some(now), record @ Value::Object(_)) if now["state"] != record["state"] => {
            Some(json!({"state": record["state"], "archived_at": record["archived_at"]}))
        }
        _ => None,
    };
    let suppressed = was["suppressed"]
        .as_bool()
        .filter(|&was| cx.home.provenance().is_ok_and(|now| now.suppressed.contains(name) != was));
    let changes = fields.is_some() || suppressed.is_some();
    if let Some(fields) = fields {
        plan.set_record(usage, name, cx.now, fields);
    }
    if let Some(suppressed) = suppressed {
        plan.suppress(name, suppressed);
    }
    Ok(changes)
}
