//! `ledger` and `show`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::prune::each_row_ever;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::SKILL_FILE;
use crate::job::{Answer, Context, by_prefix};
use crate::messages::msg;

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Hours(u64),
    Time(Time),
}

impl std::str::FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span = [('h', 1), ('d', 24), ('w', 168)]
            .into_iter()
            .find_map(|(unit, hours)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(hours));
        span.map(Self::Hours)
            .or_else(|| time::parse(text).map(Self::Time))
            .ok_or("write a span such as 12h, 7d or 2w, or a date such as 2026-05-01")
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct Filter {
    /// Only this skill's rows
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// Only this actor's: curator, agent or user
    #[arg(long)]
    actor: Option<String>,
    /// Only from this long ago (12h, 7d, 2w) or this date
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,
    /// Also the rows that were pruned, which can no longer be rolled back
    #[arg(long)]
    pruned: bool,
}

fn heading(row: &Row) -> String {
    let time = row.time().map(|time| time.format("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
    let notes = [("absorbed_into", "absorbed into"), ("rollback_target", "of")];
    let note = notes.iter().find_map(|(key, words)| Some(format!(" ({words} {})", row.evidence[key].as_str()?)));
    format!("{}  {time}  {:<7}  {:<12}  {}{}", row.id, row.actor, row.action, row.skill, note.unwrap_or_default())
}

/// Oldest first, so that the newest is nearest the prompt.
pub fn list(cx: Context<'_>, filter: &Filter) -> Result<Answer> {
    let since = filter.since.map(|since| match since {
        Since::Hours(hours) => cx.now - time::hours(hours),
        Since::Time(time) => time,
    });
    let (mut text, mut rows) = (String::new(), Vec::new());
    let mut add = |row: Row, pruned: bool| {
        let fits = |wanted: &Option<String>, value: &str| wanted.as_ref().is_none_or(|wanted| wanted == value);
        if fits(&filter.skill, &row.skill) && fits(&filter.actor, &row.actor) && row.time() >= since {
            text += &lines([heading(&row) + if pruned { " [pruned]" } else { "" }]);
            rows.push(json!({"id": row.id, "ts": row.ts, "actor": row.actor, "action": row.action, "skill": row.skill, "evidence": row.evidence, "pruned": pruned}));
        }
    };
    match filter.pruned {
        true => each_row_ever(cx.home, add)?,
        false => ledger::rows(cx.home)?.try_for_each(|row| row.map(|row| add(row, false)))?,
    }
    Ok(Answer::new(if rows.is_empty() { "No rows.\n".into() } else { text }, json!({"rows": rows})))
}

/// The row whose id starts with `wanted`. For a `pre-rollback` row, the `rollback` that followed it too.
pub fn find(home: &Home, wanted: &str) -> Result<(Row, Option<Row>)> {
    let mut found: Vec<(Row, Option<Row>)> = Vec::new();
    for row in ledger::rows(home)? {
        let row = row?;
        let waits = |(safety, sequel): &&mut (Row, Option<Row>)| {
            sequel.is_none()
                && (safety.action.as_str(), row.action.as_str()) == ("pre-rollback", "rollback")
                && safety.rollback_target() == row.rollback_target()
        };
        found.iter_mut().filter(waits).for_each(|(_, sequel)| *sequel = Some(row.clone()));
        // A handful is enough to say that a prefix is ambiguous.
        if row.id == wanted || (row.id.starts_with(wanted) && found.len() < 6) {
            found.push((row, None));
        }
    }
    let mut was_pruned = false;
    if found.is_empty() && !wanted.is_empty() {
        each_row_ever(home, |row, _| was_pruned |= row.id.starts_with(wanted))?;
    }
    if was_pruned {
        return Err(Error::new(format!("row {wanted} was pruned, and its contents with it"))
            .hint_command(home.command("curator-ctl ledger --pruned")));
    }
    let ids: Vec<_> = found.iter().map(|(row, _)| row.id.as_str()).collect();
    let id = by_prefix(
        home,
        msg!("ledger-no-row", "there is no ledger row {$wanted}", wanted),
        wanted,
        &ids,
        "curator-ctl ledger",
    )?;
    found
        .into_iter()
        .rfind(|(row, _)| row.id == id)
        .ok_or_else(|| Error::new(format!("there is no ledger row {wanted}")))
}

pub fn show(cx: Context<'_>, wanted: &str) -> Result<Answer> {
    let (home, (row, _)) = (cx.home, find(cx.home, wanted)?);
    let phantoms = row.phantoms();
    let side = |files: &[FileRef]| -> BTreeMap<String, String> {
        let here =
            |file: &FileRef| ledger::resolve(home, &file.path).map_or_else(|| file.path.clone(), |path| slashed(&path));
        files.iter().filter(|file| !phantoms.contains(file)).map(|file| (here(file), file.sha256.clone())).collect()
    };
    let (before, after) = (side(&row.before), side(&row.after));
    let top = |these: &BTreeMap<String, String>, those: &BTreeMap<String, String>| {
        let only_here = these.keys().filter(|path| !those.contains_key(*path));
        only_here.filter_map(|path| path.strip_suffix(SKILL_FILE)).min_by_key(|dir| dir.len()).map(str::to_owned)
    };
    let moved = top(&before, &after).zip(top(&after, &before));
    let mut diff = lines(moved.iter().map(|(from, to)| format!("moved {from} to {to}")));
    diff += &lines(phantoms.iter().map(|file| format!("lists a path that never existed: {}", file.path)));
    let renamed = |path: &String| {
        moved
            .as_ref()
            .and_then(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)))
            .unwrap_or_else(|| path.clone())
    };
    let before: BTreeMap<_, _> = before.iter().map(|(path, hash)| (renamed(path), hash)).collect();
    for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        diff += &file_diff(home, path, before.get(path).copied(), after.get(path));
    }
    let row_json: Value = json!(row);
    Ok(Answer::new(lines([heading(&row)]) + &diff, json!({"row": row_json, "diff": diff})))
}

fn file_diff(home: &Home, path: &str, old: Option<&String>, new: Option<&String>) -> String {
    let content = |hash: Option<&String>| match hash.map(|hash| ledger::find_blob(&home.root, hash)) {
        None => Ok(String::new()),
        Some(None) => Err("its contents are missing from the blobs"),
        Some(Some(blob)) => {
            read::text(&home.path(blob), read::TEXT_LIMIT).ok().flatten().ok_or("it is binary, or too large to show")
        }
    };
    let name =
        |side: &str, hash: Option<&String>| hash.map_or_else(|| "/dev/null".to_owned(), |_| format!("{side}/{path}"));
    match (old != new).then(|| (content(old), content(new))) {
        None => String::new(),
        Some((Ok(before), Ok(after))) => text::diff(&before, &after, &name("a", old), &name("b", new)),
        Some((Err(why), _) | (_, Err(why))) => lines([format!("{path} changed, but {why}")]),
    }
}

fn lines<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> String {
    lines.into_iter().map(|line| text::sanitize(line.as_ref()) + "\n").collect()
}
