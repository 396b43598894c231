//! `curator-run`: Hermes's curator pass, without Hermes.

mod lost;
mod notice;
mod record;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use self::notice::Notices;
use self::record::Counts;
use super::curator::archive_log::{Actor, ArchiveLog};
use super::curator::pass::{Pass, SkillDecision, Verdict};
use super::curator::{archiving, snapshots};
use crate::base::error::{Error, Result};
use crate::base::text::{count, operand, slashed, some_of};
use crate::base::time::{self, Time};
use crate::change::{Lock, Plan};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::config;
use crate::hermes::curator_state::CuratorState;
use crate::hermes::usage::State;
use crate::job::{Job, JobContext, Outcome};
use crate::settings::{self, Settings};

pub static JOB: Job = Job {
    name: "curator-run",
    rules: &[&lost::LOST, &ARCHIVED, &STALE, &HELD, &REACTIVATED, &PAUSED],
    writes: true,
    reads_bodies: false,
    decide,
};

static STALE: Rule = Rule::new(
    "skill-stale",
    Severity::Warning,
    "Idle skills that will be archived",
    "A skill that the curator manages has gone unused for `stale_after_days`. The finding gives the day on which it \
     will be archived. Use it or pin it to keep it. A scheduled run archives nothing until six days after this notice, \
     and so never a skill for which it is ignored.",
)
.shown(8);

static ARCHIVED: Rule = Rule::new(
    "skill-archived",
    Severity::Warning,
    "Skills archived",
    "A skill was moved to `skills/.archive`, by `curator-run` or by Hermes, and is no longer offered to the agent. \
     Nothing is deleted: `curator-ctl restore NAME` brings it back, and `restore --last-run` a whole pass.",
)
.shown(8)
.listed_by("curator-ctl list-archived");

static HELD: Rule = Rule::new(
    "archive-held",
    Severity::Warning,
    "Idle skills kept back",
    "A skill is old enough to archive, but something depends on it or is in doubt; the finding says what. Hermes's \
     own pass knows nothing of this, so until the curator is handed over only a pin keeps the skill safe.",
);

static REACTIVATED: Rule = Rule::new(
    "skill-reactivated",
    Severity::Info,
    "Skills back in use",
    "A stale skill was used again, and will not be archived.",
)
.listed_by("curator-ctl list");

static PAUSED: Rule = Rule::new(
    "curator-paused",
    Severity::Info,
    "Curator",
    "The curator is paused or disabled, so no skill is aged or archived.",
);

/// With nothing remembered, our own archives of this many days are reported again.
const RECENT_DAYS: u64 = 30;

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// When each notice was first delivered, by [`notice::id`].
    announced: BTreeMap<String, Time>,
    /// The archives that the reader knows of, by folder, with their times.
    archives: Option<BTreeMap<String, Option<Time>>>,
    /// Stands in for Hermes's `last_run_at` while that must be left alone.
    last_pass: Option<Time>,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    try_pass(cx).map_err(|error| error.with_consequence("nothing was archived or marked"))
}

fn try_pass(cx: &JobContext<'_>) -> Result<Outcome> {
    let (started, settings) = (Instant::now(), &cx.settings.curator);
    cx.home.config()?;
    let (state, mut memo) = (CuratorState::read(&cx.home.root)?, cx.recall::<Memo>());
    let mut outcome =
        Outcome { plan: Plan::new("the curator's pass"), metrics: Counts::default().to_json(), ..Outcome::default() };
    if let Some(misread) = &settings.misread {
        outcome.unreadable.push(Error::damaged(&cx.home.path(config::FILE), misread.clone()).hint("mend the value"));
    }
    // A skill in a folder that cannot be read would look lost.
    if cx.home.library().faults.is_empty() {
        let lost = lost::check(cx, &mut outcome.plan);
        outcome.findings = outcome.readable(lost, &[&lost::LOST]).unwrap_or_default();
    } else {
        outcome.unchecked.push(&lost::LOST);
    }
    if let Some(finding) = switched_off(cx, &state) {
        outcome.findings.push(finding);
        outcome.unchecked.extend([&STALE, &HELD]);
        return Ok(outcome);
    }
    if settings.if_due && !is_due(cx, &state, &mut memo, &mut outcome.plan) {
        outcome.remember(&memo);
        outcome.unchecked.extend([&STALE, &HELD]);
        return Ok(outcome);
    }

    let notices = Notices::new(cx, &memo.announced);
    let pass = Pass::decide(cx.context(), |skill, activity| match cx.scheduled {
        true => notices.runs_out(&notice::id(cx, skill, activity)),
        false => Time::MIN_UTC,
    })?;
    let waiting = pass
        .verdicts
        .iter()
        .filter(|it| cx.scheduled && matches!(it.fate, SkillDecision::Stale { .. } | SkillDecision::HeldInMass));
    let (shown, hidden): (Vec<_>, Vec<_>) = waiting.partition(|it| !is_notice_ignored(cx.settings, &it.skill.name));
    memo.announced = notices.after_showing(shown.iter().map(|it| notice::id(cx, it.skill, &it.activity)));
    outcome.findings.extend(never_announced(cx, &hidden));
    memo.last_pass = settings.consolidate.then_some(cx.now);

    outcome.unreadable.extend(cx.home.library().faults.iter().cloned());
    outcome.findings.extend(archived_by_others(cx, &mut memo)?);
    let mut verdicts: Vec<_> = pass.verdicts.iter().collect();
    verdicts.sort_by_key(|verdict| verdict.activity.clock());
    let held_in_mass = pass.count(&SkillDecision::HeldInMass);
    for verdict in &verdicts {
        outcome.findings.extend(mark(cx, verdict, (held_in_mass, verdicts.len()), &mut outcome.plan)?);
    }
    verdicts.retain(|verdict| verdict.fate == SkillDecision::Archived);
    if !verdicts.is_empty() {
        archive(cx, &verdicts, &mut memo, &mut outcome.plan)?;
    }
    let counts = Counts::of(&pass);
    record::plan(cx, &pass, &counts, &state, started.elapsed(), &mut outcome.plan)?;
    outcome.metrics = counts.to_json();
    outcome.remember(&memo);
    Ok(outcome)
}

/// Whether the user's `ignore` hides the notice for this skill, without which a scheduled run never archives it.
pub fn is_notice_ignored(settings: &Settings, name: &str) -> bool {
    !settings.wants(&Finding::new(&STALE, name, ""))
}

/// One finding for the skills that would be archived by now, if their notice could be shown.
fn never_announced(cx: &JobContext<'_>, hidden: &[&Verdict<'_>]) -> Option<Finding> {
    let is_overdue = |it: &&&Verdict<'_>| it.activity.idle_days(cx.now) >= Some(cx.settings.curator.archive_after_days);
    let names: Vec<_> = hidden.iter().filter(is_overdue).map(|it| it.skill.name.as_str()).collect();
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "scheduled runs will never archive {}: they must give notice first, and `ignore` hides that notice",
        some_of(&names, 3)
    );
    let finding = Finding::new(&HELD, STALE.id, message).path(settings::FILE).data("skills", names);
    Some(finding.hint(format!("take {} out of `ignore`, or pin the skills", STALE.id)))
}

fn switched_off(cx: &JobContext<'_>, state: &CuratorState) -> Option<Finding> {
    let (how, hint) = match (cx.settings.curator.enabled, state.paused()) {
        (false, _) => (
            "disabled",
            "to hand it over to hermes-upkeep, put `curator: {enabled: true}` in upkeep/config.yaml".into(),
        ),
        (true, true) => ("paused", cx.home.command("curator-ctl resume")),
        (true, false) => return None,
    };
    Some(Finding::new(&PAUSED, "curator", format!("{how}, so no skill is aged or archived")).identity(how).hint(hint))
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

/// Plans the change of state that a verdict calls for, short of archiving, and gives what is open.
fn mark(
    cx: &JobContext<'_>,
    verdict: &Verdict<'_>,
    (held, all): (usize, usize),
    plan: &mut Plan,
) -> Result<Option<Finding>> {
    let (usage, name) = (cx.home.usage()?, &verdict.skill.name);
    let mut set = |action, fields| {
        plan.guard_record(usage, name);
        plan.set_record(usage, name, cx.now, fields);
        plan.action(action, name);
    };
    let idle = idle(cx, verdict);
    let about = |rule, message: String| {
        let finding = Finding::new(rule, name, message).path(cx.home.relative(&verdict.skill.dir));
        finding.data("origin", verdict.origin.to_string()).data("idle_days", verdict.activity.idle_days(cx.now))
    };
    let pin = cx.home.command(&format!("curator-ctl pin {}", operand(name)));
    let unsafe_from_hermes =
        if cx.settings.curator.hermes_enabled { "; only a pin stops Hermes's own pass" } else { "" };
    Ok(match &verdict.fate {
        SkillDecision::Left | SkillDecision::Archived => None,
        SkillDecision::Seeded => {
            let is_noted = cx.home.version().restarts_unseen_bundled_skills();
            set("seed", if is_noted { json!({"first_seen_at": time::iso(cx.now)}) } else { json!({}) });
            None
        }
        SkillDecision::ClockRestarted => {
            let mut fields = json!({"created_at": time::iso(cx.now), "first_seen_at": time::iso(cx.now)});
            if verdict.activity.state == State::Stale {
                fields["state"] = "active".into();
            }
            set("seed", fields);
            None
        }
        SkillDecision::Reactivated => {
            set("reactivate", json!({"state": "active", "archived_at": null}));
            plan.notices.push(about(&REACTIVATED, "no longer stale".into()).identity(notice::id(
                cx,
                verdict.skill,
                &verdict.activity,
            )));
            None
        }
        SkillDecision::Stale { due, marked } => {
            if *marked {
                set("mark-stale", json!({"state": "stale"}));
            }
            let mut message = format!("{idle}; goes on {} unless used or pinned", time::day(*due));
            if cx.settings.curator.hermes_may_archive_sooner() {
                message += " (Hermes may archive it sooner)";
            }
            let finding = about(&STALE, message);
            Some(
                finding
                    .identity(notice::id(cx, verdict.skill, &verdict.activity))
                    .hint(pin)
                    .data("archive_on", time::day(*due)),
            )
        }
        SkillDecision::Held(reason) => Some(
            about(&HELD, format!("kept, since {reason}{unsafe_from_hermes}")).hint(pin).data("reason", reason.as_str()),
        ),
        SkillDecision::HeldInMass => {
            let reason = format!("{held} of {all} skills would go at once (a long absence? a wrong clock?)");
            let finding =
                about(&HELD, format!("kept, since {reason}{unsafe_from_hermes}")).identity(format!("{name} in mass"));
            Some(finding.hint_command(cx.home.command("curator-run --force")).data("reason", reason))
        }
    })
}

fn idle(cx: &JobContext<'_>, verdict: &Verdict<'_>) -> String {
    format!("unused for {}", count(verdict.activity.idle_days(cx.now).unwrap_or(0), "day"))
}

fn archive(cx: &JobContext<'_>, verdicts: &[&Verdict<'_>], memo: &mut Memo, plan: &mut Plan) -> Result<()> {
    plan.lock(Lock::Pass);
    if cx.settings.curator.snapshots {
        snapshots::take(cx.context(), plan, "pre-curator-run", snapshots::Options::default())?;
    }
    let skills: Vec<_> = verdicts.iter().map(|verdict| verdict.skill).collect();
    let places = archiving::archive(cx.context(), plan, &skills, Actor::Curator, &json!({}))?;
    for (verdict, place) in verdicts.iter().zip(places) {
        let message = format!("{}, {}", if cx.dry_run { "would archive" } else { "archived" }, idle(cx, verdict));
        let finding = archived(cx, &verdict.skill.name, &place, Some(cx.now), message).data("by", "curator-run");
        plan.notices.push(finding.data("origin", verdict.origin.to_string()));
        memo.archives.get_or_insert_default().insert(slashed(&place), Some(cx.now));
    }
    Ok(())
}

fn archived(cx: &JobContext<'_>, name: &str, dir: &Path, at: Option<Time>, message: String) -> Finding {
    let finding =
        Finding::new(&ARCHIVED, name, message).identity(format!("{name} {}", at.map(time::iso).unwrap_or_default()));
    finding.path(dir).hint_command(cx.home.command(&format!("curator-ctl restore {}", operand(name))))
}

/// What was archived since the last report by Hermes, or by a run of ours that had another reader.
fn archived_by_others(cx: &JobContext<'_>, memo: &mut Memo) -> Result<Vec<Finding>> {
    let (register, mut known, mut findings) = (ArchiveLog::load(cx.home)?, BTreeMap::new(), Vec::new());
    for archive in cx.home.archives()?.iter().filter(|archive| !archive.empty) {
        let (dir, (at, by)) = (slashed(&archive.dir), register.when(cx.home, archive));
        let before = memo.archives.as_ref().map(|known| known.get(&dir).copied());
        let is_news = match before {
            None => by.is_some() && at > Some(cx.now - time::days(RECENT_DAYS)),
            Some(None) => true,
            Some(Some(known)) => known.is_some() && at > known,
        };
        if is_news && by != Some(Actor::User) {
            let (who, day) =
                (if by.is_some() { "curator-run" } else { "Hermes" }, at.map(|at| format!(" on {}", time::day(at))));
            let message = format!("archived by {who}{}", day.unwrap_or_default());
            findings.push(archived(cx, &archive.name, &archive.dir, at, message).data("by", who.to_lowercase()));
        }
        known.insert(dir, at.max(before.flatten().flatten()));
    }
    memo.archives = Some(known);
    Ok(findings)
}
