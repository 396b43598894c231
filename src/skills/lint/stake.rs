//! Weighs the faults that do harm only while their skill is loaded. Such a fault matters as much as the skill is used.

use rustc_hash::FxHashMap;

use super::context::{Lint, LintedSkill};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Impact, Severity};

/// The other rules are about safety, or about whether a skill is offered, which may be why it is never loaded.
const ONLY_WHEN_LOADED: [&str; 5] =
    ["link-broken", "env-missing", "skill-too-large", "slash-command-taken", "bundled-frozen"];
/// A load that goes wrong wastes about one request to the model.
const TOKENS_A_LOAD: u64 = 15_000;
const IDLE_DAYS: u64 = 30;

pub fn weigh(lint: &Lint<'_>, findings: &mut [Finding]) {
    let Some(now) = lint.now else { return };
    let skills: FxHashMap<_, _> = lint.skills.iter().map(|skill| (skill.shown_dir, skill)).collect();
    for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Warning) {
        if !ONLY_WHEN_LOADED.contains(&finding.rule.id) || lint.wants_everything(finding.rule) {
            continue;
        }
        let path = std::path::Path::new(finding.path.as_deref().unwrap_or_default());
        let Some(skill) = path.ancestors().find_map(|folder| skills.get(folder)) else { continue };
        if is_idle(skill, now) {
            finding.severity = Severity::Info;
            finding.impact = Impact::Minor;
        } else if !skill.status.scheduled {
            finding.weekly_tokens.get_or_insert(weekly_waste(skill, now));
        }
    }
}

/// Only a record can show that. A skill without one may be in use where Hermes does not count it.
fn is_idle(skill: &LintedSkill<'_>, now: Time) -> bool {
    let activity = &skill.status.activity;
    !skill.status.is_wanted()
        && activity.clock().is_some_and(|last| activity.uses == 0 || now - last > time::days(IDLE_DAYS))
}

/// From its loads over its whole life, which is near enough to rank by.
fn weekly_waste(skill: &LintedSkill<'_>, now: Time) -> u64 {
    let activity = &skill.status.activity;
    let weeks = activity.created.map_or(0, |created| (now - created).num_weeks()).unsigned_abs();
    activity.uses.saturating_mul(TOKENS_A_LOAD) / weeks.max(4)
}
