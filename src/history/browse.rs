//! `home-backup log` and `diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::authors::{Author, Ledger};
use super::comparison::{content_in, is_skill, name_of, present};
use super::news::LineCount;
use super::scan::{Scan, is_record};
use super::wanted;
use crate::base::error::Result;
use crate::base::text::{self, slashed};
use crate::base::time::{self, Time};
use crate::hermes::library::SKILL_FILE;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, msg};
use crate::store::database::Database;

const MOST_VERSIONS: usize = 30;

#[derive(Serialize)]
struct Log {
    versions: Vec<Logged>,
    left_out: Vec<String>,
}

#[derive(Serialize)]
struct Logged {
    version: u32,
    at: String,
    by: Option<Author>,
    #[serde(flatten)]
    lines: LineCount,
    files: Vec<String>,
}

#[derive(Serialize)]
struct Difference {
    version: u32,
    #[serde(flatten)]
    lines: LineCount,
    diff: String,
}

/// The paths at and under `top` that each run found changed.
fn changes(database: &Database, top: &Path) -> Result<BTreeMap<u32, Vec<PathBuf>>> {
    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (run, path) in database.changes(0)? {
        if path.starts_with(top) && (path == top || !is_record(&path)) {
            changes.entry(run).or_default().push(path);
        }
    }
    Ok(changes)
}

pub fn log(cx: Context<'_>, what: Option<&str>) -> Result<Answer> {
    let database = Database::of(cx.home)?;
    let top = what.map(|what| wanted::path(cx.home, what)).transpose()?.unwrap_or_default();
    let times = BTreeMap::from_iter(database.runs()?.into_iter().map(|run| (run.number, run.at)));
    let time_of = |run| times.get(&run).copied().unwrap_or(Time::MIN_UTC);
    let ledger = Ledger::since(cx.home, time_of(1));
    let changes = changes(database, &top)?;

    let mut text = Lines::default();
    let mut versions = Vec::new();
    for (&run, paths) in changes.iter().rev().take(if what.is_some() { usize::MAX } else { MOST_VERSIONS }) {
        let before = database.state_under(&top, run - 1)?;
        let after = database.state_under(&top, run)?;
        let mut logged = Logged {
            version: run,
            at: time::iso(time_of(run)),
            by: None,
            lines: LineCount::default(),
            files: Vec::new(),
        };
        let mut subjects = BTreeSet::new();
        for path in paths {
            let old = content_in(database, &before, path)?;
            let new = content_in(database, &after, path)?;
            let state = if new.is_some() { &after } else { &before };
            if old.is_none() && new.is_none() {
                continue;
            }
            logged.lines.add(LineCount::between(&old.unwrap_or_default(), &new.unwrap_or_default()));
            logged.files.push(slashed(path));
            let Some(dir) = path.ancestors().find(|dir| is_skill(state, dir)) else {
                subjects.insert(slashed(path));
                continue;
            };
            let name = name_of(dir, content_in(database, state, &dir.join(SKILL_FILE))?.unwrap_or_default());
            logged.by = logged.by.into_iter().chain(ledger.author_between(&name, time_of(run - 1), time_of(run))).min();
            subjects.insert(if dir == top { slashed(path.strip_prefix(dir).unwrap_or(path)) } else { name });
        }
        text.push(msg!(
            "history-log-row",
            "{$version}  {$time}  {$change}  {$subjects}",
            version = format!("{run:>4}"),
            time = time_of(run).format("%Y-%m-%d %H:%M").to_string(),
            change = Author::did(logged.by, logged.lines.message()),
            subjects = Message::some_of(&Vec::from_iter(subjects), 4)
        ));
        versions.push(logged);
    }
    if versions.is_empty() {
        text.push(msg!("history-log-empty", "No versions yet."));
    } else if changes.len() > versions.len() {
        let more = changes.len() - versions.len();
        text.push(msg!(
            "history-log-more",
            "And {$more} older. Name a skill or a file to see all of its versions.",
            more
        ));
    }
    let left_out =
        Vec::from_iter(Scan::of(cx)?.left_out.iter().filter(|it| it.starts_with(&top)).map(|it| slashed(it)));
    if !left_out.is_empty() {
        text.push(msg!(
            "history-left-out",
            "Not kept, being an environment, a repository or over {$size}: {$paths}",
            size = format!("{} MiB", cx.settings.backup.max_file_bytes >> 20),
            paths = Message::some_of(&left_out, 10)
        ));
    }
    Ok(Answer::new(text, Log { versions, left_out }))
}

/// From a version to the files as they are. Without `at`, from the latest version that differs from them.
pub fn diff(cx: Context<'_>, what: &str, at: Option<&str>) -> Result<Answer> {
    let database = Database::of(cx.home)?;
    let top = wanted::path(cx.home, what)?;
    let scan = Scan::of(cx)?;
    let unstored = scan.changed.iter().map(|(path, ..)| path).chain(&scan.gone).filter(|path| path.starts_with(&top));
    let mut paths = BTreeSet::from_iter(unstored.cloned());
    let changes = changes(database, &top)?;
    let version = match at {
        Some(at) => wanted::run(cx.home, at)?.number,
        None if paths.is_empty() => changes.last_key_value().map_or(1, |(run, _)| run - 1).max(1),
        None => wanted::last_run(cx.home)?.number,
    };
    paths.extend(changes.range(version + 1..).flat_map(|(_, paths)| paths.iter().cloned()));

    let before = database.state_under(&top, version)?;
    let mut difference = Difference { version, lines: LineCount::default(), diff: String::new() };
    for path in paths {
        let old = content_in(database, &before, &path)?.unwrap_or_default();
        let is_file = cx.home.path(&path).is_file();
        let new = if is_file { present(cx.home, &path)?.unwrap_or_default() } else { Vec::new() };
        let name = slashed(&path);
        difference.lines.add(LineCount::between(&old, &new));
        difference.diff += &match (std::str::from_utf8(&old), std::str::from_utf8(&new)) {
            _ if old == new => continue,
            (Ok(old), Ok(new)) => text::diff(old, new, &format!("{name}@{version}"), &name),
            _ => format!("{name}: {} → {}\n", text::size(old.len() as u64), text::size(new.len() as u64)),
        };
    }
    let version = version.to_string();
    let mut text = Lines::from(if difference.diff.is_empty() {
        msg!("history-diff-none", "No change since version {$version}.", version)
    } else {
        msg!("history-diff", "Since version {$version}: {$lines}", version, lines = difference.lines.message())
    });
    text.push_block(&difference.diff);
    Ok(Answer::new(text, difference))
}
