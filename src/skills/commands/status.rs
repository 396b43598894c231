//! `status`.

use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::listing::every_skill;
use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::hermes::curator_state::CuratorState;
use crate::hermes::origin::Origin;
use crate::hermes::usage::State;
use crate::hermes::version::Version;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, msg};
use crate::skills::curator::is_notice_ignored;
use crate::skills::curator::pass::{Pass, SkillDecision};

pub fn status(cx: Context<'_>) -> Result<Answer> {
    let settings = &cx.settings.curator;
    let version = cx.home.version();
    let state = CuratorState::read(&cx.home.root)?;
    let (mode, ours) = if !settings.enabled {
        ("disabled", msg!("commands-curator-disabled", "Curator: disabled"))
    } else if state.paused() {
        ("paused", msg!("commands-curator-paused", "Curator: paused"))
    } else {
        ("on", msg!("commands-curator-on", "Curator: on"))
    };
    let last = match state.last_run_at() {
        Some(at) => msg!("commands-last-pass", "last pass {$day}", day = time::day(at)),
        None => msg!("commands-no-pass", "no pass yet"),
    };
    let hermes = if settings.hermes_enabled && !state.paused() {
        msg!("commands-hermes-passes", "Hermes runs its own passes too")
    } else {
        msg!("commands-hermes-no-passes", "Hermes runs no passes")
    };
    let mut text = Lines::from_iter([ours.then(last).then(hermes), version_line(version)]);
    text.push_blank();
    for setting in &settings.in_force {
        let key = format!("{:<27}", setting.key);
        let value = format!("{:<6}", setting.value.to_string());
        let source = setting.source.describe();
        text.push(msg!("commands-setting-row", "{$key} {$value} {$source}", key, value, source));
    }
    text.push_blank();
    let counts = skills_by_origin(cx, &mut text)?;
    text.push_blank();
    let pass = Pass::decide(cx, |_, _| Time::MIN_UTC)?;
    let next = next_pass(cx, &pass, mode == "on", &mut text);
    let json = json!({
        "mode": mode, "last_run_at": state.last_run_at().map(time::iso), "settings": settings.in_force,
        "skills": counts, "managed": pass.verdicts.len(), "next_pass": next,
        "hermes": {"version": version.to_string(), "certain": version.is_certain(), "source": version.source},
    });
    Ok(Answer::new(text, json))
}

fn version_line(version: &Version) -> Message {
    let number = version.message();
    match version.source {
        Some(source) if version.is_certain() => {
            msg!("commands-version", "Hermes version: {$number}, from {$source}", number, source)
        }
        Some(source) => msg!(
            "commands-version-guessed",
            "Hermes version: {$number}, from {$source}. To name it, set hermes_version in upkeep/config.yaml",
            number,
            source
        ),
        None => msg!(
            "commands-version-unknown",
            "Hermes version: unknown, so the most careful defaults apply. To name it, set hermes_version in \
             upkeep/config.yaml"
        ),
    }
}

/// Adds the table to `text`, and gives it as JSON.
fn skills_by_origin(cx: Context<'_>, text: &mut Lines) -> Result<Map<String, Value>> {
    let skills = every_skill(cx)?;
    let mut counts = Map::new();
    text.push(msg!("commands-origins-heading", "Skills     active  stale  archived"));
    for &origin in Origin::value_variants() {
        let count = |state| skills.iter().filter(|skill| skill.origin == origin && skill.state == state).count();
        let [active, stale, archived] = [State::Active, State::Stale, State::Archived].map(count);
        counts.insert(origin.to_string(), json!({"active": active, "stale": stale, "archived": archived}));
        if active + stale + archived > 0 {
            text.push(Message::text(format!("{origin:<9} {active:>7} {stale:>6} {archived:>9}")));
        }
    }
    Ok(counts)
}

/// Adds what the next pass will do to `text`, and gives it as JSON.
fn next_pass(cx: Context<'_>, pass: &Pass<'_>, is_on: bool, text: &mut Lines) -> Map<String, Value> {
    let those = |fits: fn(&SkillDecision) -> bool| -> Vec<&str> {
        pass.verdicts.iter().filter(|it| is_on && fits(&it.decision)).map(|it| it.skill.name.as_str()).collect()
    };
    let mut next = Map::new();
    let mut details = Lines::default();
    let mut add = |key: &str, names: &[&str], line: fn(Message) -> Message| {
        if !names.is_empty() {
            details.push_indented(line(Message::some_of(names, 5)));
        }
        next.insert(key.into(), names.into());
    };
    let mut due = those(|it| *it == SkillDecision::Archived);
    add("archive", &due, |names| msg!("commands-will-archive", "archive: {$names}", names));
    let stale = those(|it| matches!(it, SkillDecision::Stale { marked: true, .. }));
    add("mark_stale", &stale, |names| msg!("commands-will-mark", "mark stale: {$names}", names));
    let used = those(|it| *it == SkillDecision::Reactivated);
    add("reactivate", &used, |names| msg!("commands-will-reactivate", "reactivate: {$names}", names));
    let new = those(|it| matches!(it, SkillDecision::Seeded | SkillDecision::ClockRestarted));
    add("seed", &new, |names| msg!("commands-will-seed", "start counting idle days: {$names}", names));
    let held = those(|it| matches!(it, SkillDecision::Held(_) | SkillDecision::HeldInMass));
    add("hold", &held, |names| msg!("commands-will-hold", "hold: {$names}", names));

    let managed = pass.verdicts.len();
    text.push(if details.is_empty() {
        msg!(
            "commands-next-pass-idle",
            "Of the {$managed} that the curator manages, the next pass will change nothing",
            managed
        )
    } else {
        msg!("commands-next-pass", "Of the {$managed} that the curator manages, the next pass will", managed)
    });
    text.append(details);
    due.retain(|name| is_notice_ignored(cx.settings, name));
    if !due.is_empty() {
        text.push(msg!(
            "commands-only-by-hand",
            "Scheduled runs will never archive {$names}: `ignore` hides their notice, skill-stale.",
            names = Message::some_of(&due, 5)
        ));
    }
    next.insert("only_by_hand".into(), due.into());
    next
}
