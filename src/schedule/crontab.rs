//! One line in the user's crontab, known by the comment at its end. Other lines keep their bytes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Scheduler, Task, program};
use crate::base::error::{Error, Result};
use crate::base::text::{md5, quote};
use crate::base::time::{self, Time};
use crate::change::Writer;
use crate::messages::{Lines, msg};

/// Where each table is kept before it is replaced.
const COPIES: &str = "upkeep/crontabs";
const COPIES_KEPT: usize = 20;

pub struct Crontab {
    pub now: Time,
    /// How long to wait for the home's lock.
    pub lock_timeout: Duration,
}

impl Scheduler for Crontab {
    fn show(&self, task: &Task) -> Result<Lines> {
        let mut text = Lines::default();
        text.push_block(line(task)?);
        Ok(text)
    }

    fn find(&self, task: &Task) -> Result<Option<String>> {
        let table = String::from_utf8_lossy(&read()?).into_owned();
        // The usual home has the same tag whatever `HOME` is, so the line must name this one.
        let home = format!(" --home {} ", quote(&task.home.to_string_lossy())).replace('%', r"\%");
        let line = table.lines().find(|line| has_tag(line.as_bytes(), &tag(task)) && line.contains(&home));
        Ok(line.map(|line| line.split_whitespace().take(5).collect::<Vec<_>>().join(" ")))
    }

    fn install(&self, task: &Task) -> Result<bool> {
        self.put(task, Some(&line(task)?))
    }

    fn remove(&self, task: &Task) -> Result<bool> {
        self.put(task, None)
    }

    fn run_now(&self, task: &Task) -> String {
        let user = std::env::home_dir().unwrap_or_default();
        format!("env -i HOME={} PATH=/usr/bin:/bin {}", quote(&user.to_string_lossy()), task.shell_command())
    }
}

fn line(task: &Task) -> Result<String> {
    if task.command.iter().any(|word| word.contains('\\')) {
        let error = Error::new(msg!("crontab-backslash", "cannot be scheduled: crons differ on a backslash in a path"));
        return Err(error.hint(msg!("crontab-backslash-hint", "use `schedule systemd` or `schedule hermes`")));
    }
    // To cron, a bare `%` is the end of the command.
    Ok(format!("{} {}{}\n", task.when.cron(), task.shell_command().replace('%', r"\%"), tag(task)))
}

fn tag(task: &Task) -> String {
    format!(" # {}", task.unique_name())
}

fn has_tag(line: &[u8], tag: &str) -> bool {
    line.trim_ascii().ends_with(tag.as_bytes()) && !line.trim_ascii().starts_with(b"#")
}

impl Crontab {
    /// Tells whether the table had to change.
    fn put(&self, task: &Task, line: Option<&str>) -> Result<bool> {
        let writer = Writer::open(&task.home, self.lock_timeout)?;
        let before = read().map_err(Error::nothing_changed)?;
        let after = with_line(&before, &tag(task), line);
        if after == before {
            return Ok(false);
        }
        let copy = self.keep(&writer, &before).map_err(Error::nothing_changed)?.map(|path| task.home.join(path));
        let way_back = |error: Error| match &copy {
            Some(copy) => error.hint(msg!(
                "crontab-way-back",
                "to put the old table back: crontab {$copy}",
                copy = quote(&copy.to_string_lossy())
            )),
            None => error,
        };

        let written = write(&after);
        let found = read().map_err(|error| {
            way_back(error.with_consequence(msg!("crontab-unchecked", "the new table could not be checked")))
        })?;
        if is_same(&found, &after) {
            return Ok(true);
        }
        let error = written.err().unwrap_or_else(|| {
            Error::new(msg!("crontab-not-stored", "`crontab` did not store the table that it was given"))
        });
        if is_same(&found, &before) {
            return Err(error.nothing_changed());
        }
        // It may be somebody's edit of this very moment. Putting the old table back matters more than this copy.
        self.keep(&writer, &found).ok();
        if write(&before).and_then(|()| read()).is_ok_and(|table| is_same(&table, &before)) {
            return Err(error.with_consequence(msg!("crontab-put-back", "the old table was put back")));
        }
        Err(way_back(error.with_consequence(msg!("crontab-not-put-back", "the old table could not be put back"))))
    }

    /// Saves a table that is not empty, under a name that no other table gets.
    fn keep(&self, writer: &Writer, table: &[u8]) -> Result<Option<PathBuf>> {
        if table.is_empty() {
            return Ok(None);
        }
        let path = Path::new(COPIES).join(format!("{}-{:.8}", time::stamp(self.now), md5(table)));
        writer.keep_newest(COPIES.as_ref(), COPIES_KEPT - 1)?;
        writer.store_exactly(&path, table)?;
        Ok(Some(path))
    }
}

/// The table with `line` in the place of the one that has `tag`, else at the end.
fn with_line(before: &[u8], tag: &str, mut line: Option<&str>) -> Vec<u8> {
    let mut after = Vec::new();
    for old in before.split_inclusive(|&byte| byte == b'\n') {
        after.extend(if has_tag(old, tag) { line.take().unwrap_or_default().as_bytes() } else { old });
    }
    if let Some(line) = line {
        after.extend(after.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        after.extend(line.as_bytes());
    }
    after
}

fn is_same(one: &[u8], other: &[u8]) -> bool {
    lines(one).eq(lines(other))
}

/// Without blank lines, and without the three lines that some crons put first.
fn lines(table: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut lines = table.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).peekable();
    while lines.next_if(|line| line.starts_with(b"# DO NOT EDIT THIS FILE")).is_some() {
        while lines.next_if(|line| line.starts_with(b"# (")).is_some() {}
    }
    lines.filter(|line| !line.is_empty())
}

fn write(table: &[u8]) -> Result<()> {
    program::check(Command::new("crontab").arg("-"), table).map(drop)
}

fn read() -> Result<Vec<u8>> {
    let mut command = Command::new("crontab");
    let output = program::run(command.arg("-l").env("LC_ALL", "C"), &[])?;
    let complaint = String::from_utf8_lossy(&output.stderr).to_lowercase();
    // Taking any other failure for an empty crontab would wipe the real one.
    if output.status.success() || ["no crontab", "no such file"].iter().any(|mark| complaint.contains(mark)) {
        return Ok(output.stdout);
    }
    Err(program::failure(&command, &output))
}
