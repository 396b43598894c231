//! One line in the user's crontab, known by the comment at its end. Other lines keep their bytes.

use std::process::Command;

use super::{Scheduler, Task, program};
use crate::error::{Error, Result};
use crate::text::quote;

pub struct Crontab;

impl Scheduler for Crontab {
    fn show(&self, task: &Task) -> Result<String> {
        if task.command.iter().any(|word| word.contains('\\')) {
            let error = Error::new("cannot be scheduled: crons differ on a backslash in a path");
            return Err(error.hint("use `schedule systemd` or `schedule hermes`"));
        }
        // To cron, a bare `%` is the end of the command.
        Ok(format!("{} {}{}\n", task.when.cron(), task.shell_command().replace('%', r"\%"), tag(task)))
    }

    fn install(&self, task: &Task) -> Result<bool> {
        put(task, Some(&self.show(task)?))
    }

    fn remove(&self, task: &Task) -> Result<bool> {
        put(task, None)
    }

    fn fire(&self, task: &Task) -> String {
        let user = std::env::home_dir().unwrap_or_default();
        format!("env -i HOME={} PATH=/usr/bin:/bin {}", quote(&user.to_string_lossy()), task.shell_command())
    }
}

fn tag(task: &Task) -> String {
    format!(" # {}", task.unique_name())
}

/// Puts `line` in the place of the task's, else at the end.
fn put(task: &Task, mut line: Option<&str>) -> Result<bool> {
    let (before, tag) = (read()?, tag(task));
    let mut after = Vec::new();
    for old in before.split_inclusive(|&byte| byte == b'\n') {
        let is_ours = old.trim_ascii().ends_with(tag.as_bytes()) && !old.trim_ascii().starts_with(b"#");
        after.extend(if is_ours { line.take().unwrap_or_default().as_bytes() } else { old });
    }
    if let Some(line) = line {
        after.extend(after.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        after.extend(line.as_bytes());
    }
    if after != before {
        program::check(Command::new("crontab").arg("-"), &after)?;
    }
    Ok(after != before)
}

fn read() -> Result<Vec<u8>> {
    let mut command = Command::new("crontab");
    let output = program::run(command.arg("-l").env("LC_ALL", "C"), &[])?;
    let complaint = String::from_utf8_lossy(&output.stderr).to_lowercase();
    // Taking any other failure for an empty crontab would wipe the real one.
    match output.status.success() || ["no crontab", "no such file"].iter().any(|mark| complaint.contains(mark)) {
        true => Ok(output.stdout),
        false => Err(program::failure(&command, &output).so("nothing was changed")),
    }
}
