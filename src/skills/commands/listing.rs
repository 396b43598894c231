//! `list` and `list-archived`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use crate::base::error::Result;
use crate::base::text::slashed;
use crate::base::time;
use crate::hermes::index::{Index, View};
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::hermes::usage::State;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};
use crate::skills::loads::SkillLoads;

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
pub(super) struct Listed {
    name: String,
    path: String,
    pub origin: Origin,
    pub state: State,
    pinned: bool,
    uses: u64,
    idle_days: Option<u64>,
    index_bytes: usize,
}

/// Every skill, live or archived. Its state follows its folder, since records are often wrong.
pub(super) fn every_skill(cx: Context<'_>) -> Result<Vec<Listed>> {
    let home = cx.home;
    let usage = cx.home.usage()?;
    let provenance = cx.home.provenance()?;
    home.config()?;
    let index = Index::build(home.library(), home, &View::default());
    let bytes: HashMap<_, _> = index.rows.iter().map(|row| (row.skill.dir.as_path(), row.bytes)).collect();
    let loads = SkillLoads::read(home).unwrap_or_default();
    let listed = |skill: &Skill, dir: &Path, archived: bool| {
        let activity = loads.added_to(usage.activity(skill), skill);
        Listed {
            name: skill.name.clone(),
            path: slashed(home.relative(dir)),
            origin: provenance.origin(skill, usage),
            state: match activity.state {
                _ if archived => State::Archived,
                State::Stale => State::Stale,
                _ => State::Active,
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
    let mut text = Lines::from(if skills.is_empty() {
        msg!("commands-no-skills", "No skills.")
    } else {
        msg!("commands-list-heading", "ORIGIN    STATE     PIN   USES   IDLE  BYTES  NAME")
    });
    for Listed { name, origin, state, pinned, uses, idle_days, index_bytes, .. } in &skills {
        let idle = idle_days.map_or_else(|| "-".into(), |days| format!("{days}d"));
        let pin = if *pinned { "pin" } else { "" };
        // The name goes last, where its width in any script cannot upset the columns.
        text.push(Message::text(format!(
            "{origin:<8}  {state:<8}  {pin:<3}  {uses:>5}  {idle:>5}  {index_bytes:>5}  {name}"
        )));
    }
    Ok(Answer::new(text, json!({"skills": skills})))
}

pub fn list_archived(cx: Context<'_>) -> Result<Answer> {
    let home = cx.home;
    let log = ArchiveLog::load(cx.home)?;
    let mut archives: Vec<_> =
        home.archives()?.iter().filter(|it| !it.empty).map(|it| (log.when(home, it), it)).collect();
    archives.sort_by_key(|((at, _), archived)| (Reverse(*at), &archived.name));
    let mut text = Lines::default();
    let mut listed = Vec::new();
    for ((at, by), archived) in archives {
        let by = by.map_or("hermes", Actor::name);
        let day = at.map_or_else(|| "-".into(), time::day);
        let row = format!("{day:<10}  {by:<7}  {}", archived.name);
        let path = slashed(&archived.dir);
        text.push(match path.trim_start_matches("skills/.archive/") {
            folder if folder == archived.name => Message::text(row),
            folder => msg!("commands-archive-in-folder", "{$row} (in {$folder})", row, folder),
        });
        listed.push(json!({"name": archived.name, "path": path, "archived_at": at.map(time::iso), "by": by}));
    }
    if listed.is_empty() {
        text.push(msg!("commands-no-archives", "No skills are archived."));
    }
    Ok(Answer::new(text, json!({"archives": listed})))
}
