//! The record of a pass that Hermes expects: `run.json`, `REPORT.md` and `.curator_state`. Like Hermes's own, it is in English.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::pass::{Pass, SkillDecision, Verdict};
use crate::base::error::Result;
use crate::base::text::sanitize;
use crate::base::{read, time};
use crate::change::{Expect, Plan, Step};
use crate::hermes::curator_state::{CuratorState, LOGS};
use crate::hermes::{library, value};
use crate::job::JobContext;

const TOOL: &str = "curator-run";
const REPORTS_KEPT: usize = 100;

#[derive(Default, Serialize)]
pub struct Counts {
    checked: usize,
    seeded: usize,
    marked_stale: usize,
    archived: usize,
    reactivated: usize,
}

impl Counts {
    pub fn of(pass: &Pass<'_>) -> Self {
        Self {
            checked: pass.verdicts.len(),
            seeded: pass.count(&SkillDecision::Seeded) + pass.count(&SkillDecision::ClockRestarted),
            marked_stale: pass
                .verdicts
                .iter()
                .filter(|it| matches!(it.decision, SkillDecision::Stale { marked: true, .. }))
                .count(),
            archived: pass.count(&SkillDecision::Archived),
            reactivated: pass.count(&SkillDecision::Reactivated),
        }
    }

    pub fn to_json(&self) -> Map<String, Value> {
        json!(self).as_object().cloned().unwrap_or_default()
    }

    /// `None` if nothing changes.
    pub fn summary(&self) -> Option<String> {
        let all = [
            (self.archived, "archived"),
            (self.marked_stale, "marked stale"),
            (self.reactivated, "reactivated"),
            (self.seeded, "seeded"),
        ];
        let some: Vec<_> =
            all.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")).collect();
        (!some.is_empty()).then(|| some.join(", "))
    }
}

pub fn plan(
    cx: &JobContext<'_>,
    pass: &Pass<'_>,
    counts: &Counts,
    state: &CuratorState,
    took: Duration,
    plan: &mut Plan,
) -> Result<()> {
    if !cx.home.path(library::FOLDER).is_dir() {
        return Ok(());
    }
    let seconds = (took.as_secs_f64() * 1000.0).round() / 1000.0;
    let mut fields = json!({
        "last_run_duration_seconds": seconds,
        "last_run_summary": format!("curator-run: {}", counts.summary().as_deref().unwrap_or("no changes")),
        "run_count": state.run_count().saturating_add(1),
    });
    // With `consolidate`, Hermes's review by the model comes due by this clock, so we must not reset it.
    if !cx.settings.curator.consolidate {
        fields["last_run_at"] = time::iso(cx.now).into();
    }
    if counts.summary().is_some() {
        let mut stamp = time::stamp(cx.now);
        while read::exists(&cx.home.path(LOGS).join(&stamp))? {
            stamp = time::stamp_after(cx.now, Some(&stamp));
        }
        let folder = Path::new(LOGS).join(stamp);
        plan.write(folder.join("run.json"), value::encode(run_json(cx, pass, counts, seconds)), Expect::Anything);
        plan.write(folder.join("REPORT.md"), report(cx, pass, counts).into_bytes(), Expect::Anything);
        expire_reports(cx, plan)?;
        fields["last_report_path"] = cx.home.path(folder).to_string_lossy().into();
    }
    plan.set_curator_state(fields);
    Ok(())
}

/// Makes room for one more report. Those of Hermes's own passes are left to Hermes.
fn expire_reports(cx: &JobContext<'_>, plan: &mut Plan) -> Result<()> {
    for name in read::names(&cx.home.path(LOGS))?.iter().rev().skip(REPORTS_KEPT - 1) {
        let folder = Path::new(LOGS).join(name);
        if read::json_object(&cx.home.path(&folder).join("run.json"))
            .is_ok_and(|run| run.get("tool") == Some(&json!(TOOL)))
        {
            plan.step(Step::Remove { path: folder, was: Expect::Anything });
        }
    }
    Ok(())
}

fn new_state(verdict: &Verdict<'_>) -> Option<&'static str> {
    match verdict.decision {
        SkillDecision::Archived => Some("archived"),
        SkillDecision::Stale { marked: true, .. } => Some("stale"),
        SkillDecision::Reactivated => Some("active"),
        _ => None,
    }
}

fn run_json(cx: &JobContext<'_>, pass: &Pass<'_>, counts: &Counts, seconds: f64) -> Value {
    let transition = |it: &Verdict<'_>| {
        Some(json!({"name": it.skill.name, "origin": it.origin, "from": it.activity.state, "to": new_state(it)?}))
    };
    let transitions: Vec<_> = pass.verdicts.iter().filter_map(transition).collect();
    let archived: Vec<_> =
        pass.verdicts.iter().filter(|it| it.decision == SkillDecision::Archived).map(|it| &it.skill.name).collect();
    json!({
        "started_at": time::iso(cx.now),
        "duration_seconds": seconds,
        "tool": TOOL,
        "auto_transitions": counts,
        "counts": {
            "before": counts.checked,
            "after": counts.checked - counts.archived,
            "delta": -(counts.archived as i64),
            "archived_this_run": counts.archived,
            "added_this_run": 0,
            "consolidated_this_run": 0,
            "pruned_this_run": counts.archived,
            "state_transitions": transitions.len(),
        },
        "archived": archived,
        "state_transitions": transitions,
    })
}

fn report(cx: &JobContext<'_>, pass: &Pass<'_>, counts: &Counts) -> String {
    let summary = counts.summary().unwrap_or_default();
    let mut text = format!(
        "# Curator pass, {}\n\nRun by curator-run. Of {} skills checked: {summary}.\n\n",
        time::iso(cx.now),
        counts.checked
    );
    for verdict in &pass.verdicts {
        let what = match (&verdict.decision, new_state(verdict)) {
            (_, Some(state)) => format!(
                "{} → {state}, idle {} days",
                verdict.activity.state,
                verdict.activity.idle_days(cx.now).unwrap_or(0)
            ),
            (SkillDecision::Seeded | SkillDecision::ClockRestarted, _) => "seeded".to_owned(),
            (SkillDecision::Held(reason), _) => format!("not archived: {}", reason.message().render()),
            _ => continue,
        };
        text += &(sanitize(&format!("- `{}` ({}): {what}", verdict.skill.name, verdict.origin)) + "\n");
    }
    text
}
