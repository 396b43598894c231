//! `curator-run`: plans what a pass has decided, and reports it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::archive_log::{Actor, ArchiveLog};
use super::notice::{self, Notices};
use super::pass::{Pass, SkillDecision, Verdict};
use super::record::{self, Counts};
use super::rules::{archived, held, paused, reactivated, stale};
use super::written;
use super::{archiving, snapshots};
use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::change::{Lock, Plan};
use crate::finding::is_near;
use crate::hermes::config;
use crate::hermes::curator_state::CuratorState;
use crate::hermes::usage::State;
use crate::job::{JobContext, Outcome};
use crate::messages::{Message, msg};

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// When each notice was first delivered, by [`notice::id`].
    announced: BTreeMap<String, Time>,
    /// The notices that a briefing left out, since their day was far off.
    #[serde(default)]
    put_off: BTreeSet<String>,
    archives: Option<archived::Known>,
    /// Stands in for Hermes's `last_run_at` while that must be left alone.
    last_pass: Option<Time>,
}

pub fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    try_pass(cx).map_err(|error| error.with_consequence(msg!("curator-did-nothing", "nothing was archived or marked")))
}

fn try_pass(cx: &JobContext<'_>) -> Result<Outcome> {
    let (started, settings) = (Instant::now(), &cx.settings.curator);
    cx.home.config()?;
    let state = CuratorState::read(&cx.home.root)?;
    let mut memo = cx.recall::<Memo>();
    let plan = Plan::new(msg!("curator-pass", "the curator's pass"));
    let mut outcome = Outcome { plan, metrics: Counts::default().to_json(), ..Outcome::default() };
    if let Some(faults) = settings.misread.clone() {
        let hint = msg!("curator-misread-hint", "correct the value in config.yaml");
        outcome.unreadable.push(Error::damaged(&cx.home.path(config::FILE), faults).hint(hint));
    }
    written::note_orphans(cx, &mut outcome.plan)?;
    if let Some(finding) = paused::check(cx, &state) {
        outcome.findings.push(finding);
        outcome.unchecked.extend([&stale::RULE, &held::RULE]);
        return Ok(outcome);
    }
    if settings.if_due && !is_due(cx, &state, &mut memo, &mut outcome.plan) {
        outcome.remember(&memo);
        outcome.unchecked.extend([&stale::RULE, &held::RULE]);
        return Ok(outcome);
    }

    let pass = decide_with_notice(cx, &mut memo, &mut outcome)?;
    memo.last_pass = settings.consolidate.then_some(cx.now);
    outcome.unreadable.extend(cx.home.library().faults.iter().cloned());
    outcome.findings.extend(archived::by_others(cx, &mut memo.archives)?);

    let mut verdicts: Vec<_> = pass.verdicts.iter().collect();
    verdicts.sort_by_key(|verdict| verdict.activity.clock());
    outcome.findings.extend(held::too_many(cx, &pass));
    for verdict in &verdicts {
        plan_record(cx, verdict, &mut outcome.plan)?;
        match &verdict.decision {
            SkillDecision::Reactivated => outcome.plan.notices.push(reactivated::finding(cx, verdict)),
            SkillDecision::Stale { due, .. } => outcome.findings.push(stale::finding(cx, verdict, *due)),
            SkillDecision::Held(hold) => outcome.findings.push(held::finding(cx, verdict, hold)),
            _ => {}
        }
    }
    verdicts.retain(|verdict| verdict.decision == SkillDecision::Archived);
    if !verdicts.is_empty() {
        plan_archives(cx, &verdicts, &mut memo, &mut outcome.plan)?;
    }
    let counts = Counts::of(&pass);
    record::plan(cx, &pass, &counts, &state, started.elapsed(), &mut outcome.plan)?;
    outcome.metrics = counts.to_json();
    outcome.remember(&memo);
    Ok(outcome)
}

/// Decides the pass. A scheduled one archives only what it has given notice of, and remembers the notices that it gives.
fn decide_with_notice<'a>(cx: &JobContext<'a>, memo: &mut Memo, outcome: &mut Outcome) -> Result<Pass<'a>> {
    let notices = Notices::new(cx, &memo.announced);
    let pass = Pass::decide(cx.context(), |skill, activity| match cx.scheduled {
        true => notices.runs_out(&notice::id(cx, skill, activity)),
        false => Time::MIN_UTC,
    })?;
    let (mut shown, mut hidden, mut put_off) = (Vec::new(), Vec::new(), BTreeSet::new());
    for verdict in pass.verdicts.iter().filter(|_| cx.scheduled) {
        let id = || notice::id(cx, verdict.skill, &verdict.activity);
        let is_shown = match verdict.decision {
            // A notice with no day does not count.
            SkillDecision::Stale { .. } if verdict.in_mass => continue,
            SkillDecision::Stale { due, .. } => {
                is_near(due, cx.now) || !(cx.is_briefing || memo.put_off.contains(&id()))
            }
            // A briefing may have no room to name it.
            SkillDecision::HeldInMass => !cx.is_briefing || memo.announced.contains_key(&id()),
            _ => continue,
        };
        if stale::is_notice_ignored(cx.settings, &verdict.skill.name) {
            hidden.push(verdict);
        } else if is_shown {
            shown.push(id());
        } else {
            put_off.insert(id());
        }
    }
    memo.announced = notices.after_showing(shown.into_iter());
    memo.put_off = put_off;
    outcome.findings.extend(held::never_announced(cx, &hidden));
    Ok(pass)
}

/// Like Hermes, the first time it only starts the clock.
fn is_due(cx: &JobContext<'_>, state: &CuratorState, memo: &mut Memo, plan: &mut Plan) -> bool {
    let settings = &cx.settings.curator;
    match state.last_run_at().max(memo.last_pass) {
        // A last run far in the future would otherwise stop every pass until then.
        Some(last) => return (cx.now - last).abs() >= time::hours(settings.interval_hours),
        None if settings.consolidate => memo.last_pass = Some(cx.now),
        None => plan.set_curator_state(
            json!({"last_run_at": time::iso(cx.now), "last_run_summary": "clock started by curator-run"}),
        ),
    }
    false
}

/// Plans the change to a skill's usage record that a verdict calls for, short of archiving.
fn plan_record(cx: &JobContext<'_>, verdict: &Verdict<'_>, plan: &mut Plan) -> Result<()> {
    let now = || time::iso(cx.now);
    let (action, fields) = match verdict.decision {
        SkillDecision::Seeded if cx.home.version().restarts_unseen_bundled_skills() => {
            ("seed", json!({"first_seen_at": now()}))
        }
        SkillDecision::Seeded => ("seed", json!({})),
        SkillDecision::ClockRestarted if verdict.activity.state == State::Stale => {
            ("seed", json!({"created_at": now(), "first_seen_at": now(), "state": "active"}))
        }
        SkillDecision::ClockRestarted => ("seed", json!({"created_at": now(), "first_seen_at": now()})),
        SkillDecision::Reactivated => ("reactivate", json!({"state": "active", "archived_at": null})),
        SkillDecision::Stale { marked: true, .. } => ("mark-stale", json!({"state": "stale"})),
        _ => return Ok(()),
    };
    let (usage, name) = (cx.home.usage()?, &verdict.skill.name);
    plan.guard_record(usage, name);
    plan.set_record(usage, name, cx.now, fields);
    plan.action(action, name);
    Ok(())
}

fn plan_archives(cx: &JobContext<'_>, verdicts: &[&Verdict<'_>], memo: &mut Memo, plan: &mut Plan) -> Result<()> {
    let names: Vec<_> = verdicts.iter().map(|verdict| &verdict.skill.name).collect();
    plan.title =
        msg!("curator-pass-archiving", "the curator's archiving of {$names}", names = Message::some_of(&names, 3));
    plan.record_archiving_for_undo(cx.now);
    plan.lock(Lock::Pass);
    if cx.settings.curator.snapshots {
        snapshots::take(cx.context(), plan, "pre-curator-run", snapshots::Options::default())?;
    }
    let skills: Vec<_> = verdicts.iter().map(|verdict| (verdict.skill, None)).collect();
    let mut log = ArchiveLog::load(cx.home)?;
    let places = archiving::archive(cx.context(), plan, &mut log, &skills, Actor::Curator)?;
    log.save(plan)?;
    for (verdict, place) in verdicts.iter().zip(places) {
        plan.notices.push(archived::by_this_pass(cx, verdict, &place));
        memo.archives.get_or_insert_default().insert(slashed(&place), Some(cx.now));
    }
    Ok(())
}
