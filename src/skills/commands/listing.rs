//! `status`, `list` and `list-archived`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, json};

use super::lines;
use crate::base::error::Result;
use crate::base::text::{self, slashed, thousands};
use crate::base::time::{self, Time};
use crate::hermes::curator_state::CuratorState;
use crate::hermes::index::{Index, View};
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::hermes::usage::State;
use crate::hermes::version::Version;
use crate::job::{Answer, Context};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};
use crate::skills::curator::is_notice_ignored;
use crate::skills::curator::pass::{Pass, SkillDecision};

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Order {
    #[default]
    Name,
    Origin,
    State,
    /// Most used first
    Uses,
    /// Longest idle first
    Idle,
    /// Largest first
    Bytes,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    path: String,
    origin: Origin,
    state: State,
    pinned: bool,
    uses: u64,
    idle_days: Option<u64>,
    index_bytes: usize,
}

/// Every skill, live or archived. Its state follows its folder, since records are often wrong.
fn every_skill(cx: Context<'_>) -> Result<Vec<Listed>> {
    let (home, usage, provenance) = (cx.home, cx.home.usage()?, cx.home.provenance()?);
    home.config()?;
    let index = Index::build(home.library(), home, &View::default());
    let bytes: HashMap<_, _> = index.rows.iter().map(|row| (row.skill.dir.as_path(), row.bytes)).collect();
    let listed = |skill: &Skill, dir: &Path, archived: bool| {
        let activity = usage.activity(skill);
        Listed {
            name: skill.name.clone(),
            path: slashed(home.relative(dir)),
            origin: provenance.origin(skill, usage),
            state: if archived {
                State::Archived
            } else {
                Some(activity.state).filter(|&it| it == State::Stale).unwrap_or_default()
            },
            pinned: activity.pinned,
            uses: activity.uses,
            idle_days: activity.idle_days(cx.now),
            index_bytes: bytes.get(dir).copied().unwrap_or(0),
        }
    };
    let archives = home.archives()?.iter().filter(|archived| !archived.empty).map(|archived| {
        let mut stand_in = Skill::new(Path::new(""), Path::new(&archived.folder), Ok(Vec::new()));
        stand_in.name.clone_from(&archived.name);
        listed(&stand_in, &archived.dir, true)
    });
    Ok(home.library().iter().map(|skill| listed(skill, &skill.dir, false)).chain(archives).collect())
}

pub fn list(cx: Context<'_>, state: Option<State>, origin: Option<Origin>, order: Order) -> Result<Answer> {
    let mut skills = every_skill(cx)?;
    skills.retain(|skill| state.is_none_or(|it| it == skill.state) && origin.is_none_or(|it| it == skill.origin));
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    match order {
        Order::Name => {}
        Order::Origin => skills.sort_by_key(|skill| skill.origin),
        Order::State => skills.sort_by_key(|skill| skill.state),
        Order::Uses => skills.sort_by_key(|skill| Reverse(skill.uses)),
        Order::Idle => skills.sort_by_key(|skill| Reverse(skill.idle_days)),
        Order::Bytes => skills.sort_by_key(|skill| Reverse(skill.index_bytes)),
    }
    // The name goes last, where its width in any script cannot upset the columns.
    let rows = skills.iter().map(|it| {
        let (idle, pin) =
            (it.idle_days.map_or_else(|| "-".into(), |days| format!("{days}d")), if it.pinned { "pin" } else { "" });
        format!(
            "{:<8}  {:<8}  {pin:<3}  {:>5}  {idle:>5}  {:>5}  {}",
            it.origin, it.state, it.uses, it.index_bytes, it.name
        )
    });
    let table = lines(["ORIGIN    STATE     PIN   USES   IDLE  BYTES  NAME".to_owned()].into_iter().chain(rows));
    Ok(Answer::new(if skills.is_empty() { "No skills.\n".into() } else { table }, json!({"skills": skills})))
}

pub fn list_archived(cx: Context<'_>) -> Result<Answer> {
    let (home, register) = (cx.home, ArchiveLog::load(cx.home)?);
    let mut archives: Vec<_> =
        home.archives()?.iter().filter(|it| !it.empty).map(|it| (register.when(home, it), it)).collect();
    archives.sort_by_key(|((at, _), archived)| (Reverse(*at), &archived.name));
    let (mut text, mut listed) = (String::new(), Vec::new());
    for ((at, by), archived) in archives {
        let (by, path) = (by.map_or("hermes", Actor::name), slashed(&archived.dir));
        let folder = Some(path.trim_start_matches("skills/.archive/")).filter(|folder| *folder != archived.name);
        let (day, folder) = (at.map_or_else(|| "-".into(), time::day), folder.map(|folder| format!(" (in {folder})")));
        text += &lines([format!("{day:<10}  {by:<7}  {}{}", archived.name, folder.unwrap_or_default())]);
        listed.push(json!({"name": archived.name, "path": path, "archived_at": at.map(time::iso), "by": by}));
    }
    Ok(Answer::new(
        if listed.is_empty() { "No skills are archived.\n".into() } else { text },
        json!({"archives": listed}),
    ))
}

pub fn status(cx: Context<'_>) -> Result<Answer> {
    let (settings, state) = (&cx.settings.curator, CuratorState::read(&cx.home.root)?);
    let mode = if !settings.enabled {
        "disabled"
    } else if state.paused() {
        "paused"
    } else {
        "on"
    };
    let last = state.last_run_at().map_or_else(|| "no pass yet".into(), |at| format!("last pass {}", time::day(at)));
    let hermes = if settings.hermes_enabled && !state.paused() {
        "Hermes runs its own passes too"
    } else {
        "Hermes runs no passes"
    };
    let version = cx.home.version();
    let mut text = vec![format!("Curator: {mode}; {last}; {hermes}"), version_line(version), String::new()];
    text.extend(
        settings
            .in_force
            .iter()
            .map(|it| format!("{:<27} {:<6} {}", it.key, it.value.to_string(), it.source.describe())),
    );

    let (skills, mut counts) = (every_skill(cx)?, Map::new());
    text.extend([String::new(), "Skills     active  stale  archived".into()]);
    for &origin in Origin::value_variants() {
        let count = |state| skills.iter().filter(|skill| (skill.origin, skill.state) == (origin, state)).count();
        let [active, stale, archived] = [State::Active, State::Stale, State::Archived].map(count);
        counts.insert(origin.to_string(), json!({"active": active, "stale": stale, "archived": archived}));
        text.extend(
            (active + stale + archived > 0).then(|| format!("{origin:<9} {active:>7} {stale:>6} {archived:>9}")),
        );
    }

    let pass = Pass::decide(cx, |_, _| Time::MIN_UTC)?;
    type Fits = fn(&SkillDecision) -> bool;
    let kinds: [(&str, Fits); 5] = [
        ("archive", |fate| *fate == SkillDecision::Archived),
        ("mark_stale", |fate| matches!(fate, SkillDecision::Stale { marked: true, .. })),
        ("reactivate", |fate| *fate == SkillDecision::Reactivated),
        ("seed", |fate| matches!(fate, SkillDecision::Seeded | SkillDecision::ClockRestarted)),
        ("hold", |fate| matches!(fate, SkillDecision::Held(_) | SkillDecision::HeldInMass)),
    ];
    let (mut next, mut doings) = (Map::new(), Vec::new());
    for (kind, fits) in kinds {
        let names: Vec<_> = pass
            .verdicts
            .iter()
            .filter(|it| mode == "on" && fits(&it.decision))
            .map(|it| it.skill.name.as_str())
            .collect();
        doings
            .extend((!names.is_empty()).then(|| format!("  {}: {}", kind.replace('_', " "), text::some_of(&names, 5))));
        next.insert(kind.into(), names.into());
    }
    let will = if doings.is_empty() { "change nothing" } else { "" };
    text.extend([
        String::new(),
        format!("Of the {} that the curator manages, the next pass will {will}", thousands(pass.verdicts.len()))
            .trim_end()
            .to_owned(),
    ]);
    let due = pass
        .verdicts
        .iter()
        .filter(|it| mode == "on" && it.decision == SkillDecision::Archived)
        .map(|it| it.skill.name.as_str());
    let unannounced: Vec<_> = due.filter(|name| is_notice_ignored(cx.settings, name)).collect();
    if !unannounced.is_empty() {
        let names = text::some_of(&unannounced, 5);
        doings.push(format!("Scheduled runs will never archive {names}: `ignore` hides their notice, skill-stale."));
    }
    next.insert("only_by_hand".into(), unannounced.into());
    let json = json!({
        "mode": mode, "last_run_at": state.last_run_at().map(time::iso), "settings": settings.in_force,
        "skills": counts, "managed": pass.verdicts.len(), "next_pass": next,
        "hermes": {"version": version.to_string(), "certain": version.is_certain(), "source": version.source},
    });
    Ok(Answer::new(lines(text.into_iter().chain(doings)), json))
}

fn version_line(version: &Version) -> String {
    let advice = "To name it, set hermes_version in upkeep/config.yaml";
    match version.source {
        Some(source) if version.is_certain() => format!("Hermes version: {version}, from {source}"),
        Some(source) => format!("Hermes version: {version}, from {source}. {advice}"),
        None => format!("Hermes version: unknown, so the most careful defaults apply. {advice}"),
    }
}
