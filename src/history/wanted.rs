//! What a person means by a skill's name, a path, a version or a date.

use std::path::{Component, Path, PathBuf};

use super::comparison::name_of;
use crate::base::error::{Error, Result};
use crate::base::text::{self, operand, slashed};
use crate::base::time;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::{Home, archive};
use crate::messages::{Message, msg};
use crate::store::database::{Database, Run};

pub fn last_run(home: &Home) -> Result<Run> {
    Database::of(home)?.runs()?.pop().ok_or_else(|| {
        Error::new(msg!("history-empty", "this home has no history yet")).hint_command(home.command("home-backup"))
    })
}

/// The folder of the skill with this name, be it live or gone; else this path; else the one file with this name.
pub fn path(home: &Home, what: &str) -> Result<PathBuf> {
    last_run(home)?;
    let changes = Database::of(home)?.changes(0)?;
    let known = || changes.iter().map(|(_, path)| path.as_path());
    let named: PathBuf = home.relative(what.as_ref()).components().filter(|it| *it != Component::CurDir).collect();
    if let Some(skill) = home.library().iter().find(|skill| skill.name == what) {
        return Ok(home.relative(&skill.dir).to_owned());
    }
    if let Some(path) =
        [named.clone(), Path::new(FOLDER).join(&named)].into_iter().find(|it| known().any(|path| path == it))
    {
        return Ok(path);
    }
    let files = known().filter(|path| path.ends_with(SKILL_FILE) && !path.starts_with(archive::FOLDER));
    let dirs = Vec::from_iter(files.filter_map(Path::parent));
    let gone = dirs.iter().filter(|dir| !home.path(dir).join(SKILL_FILE).exists());
    if let Some(dir) =
        dirs.iter().find(|dir| dir.ends_with(&named)).or(gone.into_iter().find(|dir| has_name(home, dir, what)))
    {
        return Ok(dir.to_path_buf());
    }
    let mut files = Vec::from_iter(known().filter(|path| !what.is_empty() && path.ends_with(&named)).map(slashed));
    files.sort();
    files.dedup();
    let what = text::label(what, 80);
    let names = dirs.iter().filter_map(|dir| dir.file_name()?.to_str());
    let fault = match (&files[..], text::nearest(&what, names)) {
        ([file], _) => return Ok(file.into()),
        ([], Some(near)) => {
            msg!("history-unknown-near", "the history has no {$what}; did you mean {$near}?", what, near)
        }
        ([], None) => msg!("history-unknown", "the history has no skill or file called {$what}", what),
        _ => msg!("history-ambiguous", "{$what} could be any of {$files}", what, files = Message::some_of(&files, 5)),
    };
    Err(Error::new(fault).hint_command(home.command("home-backup log")))
}

fn has_name(home: &Home, dir: &Path, name: &str) -> bool {
    let file = dir.join(SKILL_FILE);
    let content = || {
        let database = Database::of(home).ok()?;
        let state = database.state_under(&file, database.last_run_with(&file).ok()??).ok()?;
        super::comparison::content_in(database, &state, &file).ok()?
    };
    content().is_some_and(|content| name_of(dir, content) == name)
}

/// `at` is the number of a version, a day (its end, in UTC) or a time.
pub fn run(home: &Home, at: &str) -> Result<Run> {
    let runs = Database::of(home)?.runs()?;
    let end_of_day = time::parse(&format!("{at}T23:59:59.999999"));
    let found = match (at.parse::<u32>(), end_of_day.or(time::parse(at)).or(time::from_stamp(at))) {
        (Ok(number @ ..10_000_000), _) => runs.iter().find(|run| run.number == number),
        (_, Some(time)) => runs.iter().rfind(|run| run.at <= time),
        _ => {
            let fault =
                msg!("history-bad-time", "--at takes the number of a version, a day such as 2026-05-01, or a time");
            return Err(Error::new(fault).hint_command(home.command("home-backup log")));
        }
    };
    found.copied().ok_or_else(|| {
        let fault = msg!("history-no-version", "the history has no version at {$at}", at = text::label(at, 40));
        Error::new(fault).hint_command(home.command("home-backup log"))
    })
}

pub fn not_in_version(home: &Home, path: &Path, run: u32) -> Error {
    let path = slashed(path);
    let command = home.command(&format!("home-backup log {}", operand(&path)));
    let fault = msg!("history-not-in-version", "version {$run} has no {$path}", run = run.to_string(), path);
    Error::new(fault).hint_command(command)
}
