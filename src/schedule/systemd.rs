//! A service and a timer among the user's systemd units.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::{SIGNATURE, Scheduler, Task, our_file, program};
use crate::base::error::{Error, IoContext, Operation, Result, if_present};
use crate::change::Writer;
use crate::messages::{Lines, Message, msg};

pub struct Systemd {
    /// How long to wait for the home's lock.
    pub lock_timeout: Duration,
}

struct Unit {
    path: PathBuf,
    text: String,
}

impl Scheduler for Systemd {
    fn show(&self, task: &Task) -> Result<Lines> {
        let mut text = Lines::default();
        text.push_block(units(task)?.map(|unit| format!("# {}\n{}", unit.path.display(), unit.text)).join("\n"));
        Ok(text)
    }

    fn find(&self, task: &Task) -> Result<Option<String>> {
        let [service, timer] = units(task)?;
        let Some(service) = our_file(&service.path)? else { return Ok(None) };
        // The usual home has the same units whatever `HOME` is, so they must name this one.
        if !service.contains(&format!(" --home {} ", escape(&task.home.to_string_lossy()))) {
            return Ok(None);
        }
        let timer = our_file(&timer.path)?.unwrap_or_default();
        let calendars: Vec<_> = timer.lines().filter_map(|line| line.strip_prefix("OnCalendar=")).collect();
        Ok(Some(calendars.join("; ").replace("*-*-* ", "")))
    }

    fn install(&self, task: &Task) -> Result<bool> {
        let mut stale = Vec::new();
        for unit in units(task)? {
            if our_file(&unit.path)?.as_ref() != Some(&unit.text) {
                stale.push(unit);
            }
        }
        // Without a user manager to talk to, this fails before anything is written.
        systemctl(&["daemon-reload"])?;
        let writer = Writer::open(&task.home, self.lock_timeout)?;
        // The service comes first, so that a timer is never without it.
        for Unit { path, text } in &stale {
            writer.replace_outside(path, text.as_bytes())?;
        }
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", "--now", &timer(task)])?;
        Ok(!stale.is_empty())
    }

    fn remove(&self, task: &Task) -> Result<bool> {
        let [service, timer_unit] = units(task)?;
        let has_service = our_file(&service.path)?.is_some();
        let has_timer = our_file(&timer_unit.path)?.is_some();
        if has_timer {
            systemctl(&["disable", "--now", &timer(task)])?;
        }
        if has_timer || has_service {
            for Unit { path, .. } in [timer_unit, service] {
                if_present(fs::remove_file(&path)).cannot(Operation::Remove, &path)?;
            }
            systemctl(&["daemon-reload"])?;
        }
        Ok(has_timer || has_service)
    }

    fn run_now(&self, task: &Task) -> String {
        format!("systemctl --user start {}.service", task.unique_name())
    }

    fn caveat(&self) -> Lines {
        let mut text = Lines::from(msg!("systemd-linger", "For the timer to run while you are logged out:"));
        text.push_indented(Message::text("loginctl enable-linger"));
        text
    }
}

fn timer(task: &Task) -> String {
    format!("{}.timer", task.unique_name())
}

fn units(task: &Task) -> Result<[Unit; 2]> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let Some(config) = named.or_else(|| Some(std::env::home_dir()?.join(".config"))) else {
        let error = Error::new(msg!("systemd-no-folder", "cannot tell where your units are"));
        return Err(error.hint(msg!("systemd-no-folder-hint", "set HOME")));
    };
    let folder = config.join("systemd/user");

    let heading = format!("# {SIGNATURE}\n[Unit]\nDescription=Hermes upkeep: {}\n", task.what().render());
    let service = format!("{heading}\n[Service]\nType=oneshot\nExecStart={}\n", exec_start(&task.command));
    let calendars: String = task.when.calendars().iter().map(|calendar| format!("OnCalendar={calendar}\n")).collect();
    let timer_unit = format!("{heading}\n[Timer]\n{calendars}Persistent=true\n\n[Install]\nWantedBy=timers.target\n");
    Ok([
        Unit { path: folder.join(format!("{}.service", task.unique_name())), text: service },
        Unit { path: folder.join(timer(task)), text: timer_unit },
    ])
}

fn exec_start(command: &[String]) -> String {
    // systemd refuses these in a program's path, however they are quoted, but takes them in an argument.
    let needs_shell = command.first().is_some_and(|program| program.contains(['\'', '"', '\\', '*', '?', '[', '$']));
    let shell: &[&str] = if needs_shell { &["/bin/sh", "-c", r#"exec "$0" "$@""#] } else { &[] };
    shell.iter().copied().chain(command.iter().map(String::as_str)).map(escape).collect::<Vec<_>>().join(" ")
}

/// One word of `ExecStart=`.
fn escape(word: &str) -> String {
    let escaped = word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%").replace('$', "$$");
    if word.contains([' ', '\'', '"', '\\']) { format!("\"{escaped}\"") } else { escaped }
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    let done = program::check(Command::new("systemctl").arg("--user").args(arguments), &[]);
    done.map(drop).map_err(|error| {
        error.hint(msg!("systemd-no-session", "this needs a systemd user session; without one, use `schedule crontab`"))
    })
}
