//! A `no_agent` job in Hermes's own scheduler. The job is made by the `hermes` command, since only
//! Hermes may write `jobs.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Scheduler, Task, comment, our_file, program, wrapper};
use crate::base::error::{Error, Result};
use crate::base::text::{self, quote};
use crate::change::{self, Expect, Step};
use crate::hermes::Home;
use crate::hermes::channels::{self, Channels, PLATFORMS, Reach};
use crate::hermes::cron::{self, Job};
use crate::hermes::cron_ticker;
use crate::hermes::locate::Location;
use crate::hermes::program::command;
use crate::messages::{Lines, Message, msg};

pub struct Hermes<'a> {
    pub home: &'a Home,
    /// `--to`
    pub to: Option<String>,
    /// How long to wait for the home's lock.
    pub lock_timeout: Duration,
}

impl Scheduler for Hermes<'_> {
    fn show(&self, task: &Task) -> Result<Lines> {
        check_days(task)?;
        let mut text = Lines::default();
        text.push_block(format!("# {}\n{}\n", self.home.path(script(task)).display(), wrapper::text(task)));
        text.push(comment(msg!("schedule-the-job", "The job")));
        let target = match self.target(task) {
            Err(_) if self.to.is_none() => {
                text.push(comment(msg!(
                    "schedule-name-target",
                    "This home has no home channel: name a target with --to."
                )));
                "TARGET".to_owned()
            }
            target => target?,
        };
        let words = creation(task, &target).map(|word| quote(&word).into_owned());
        text.push(Message::text(self.home.hermes_command(&words.join(" "))));
        Ok(text)
    }

    fn find(&self, task: &Task) -> Result<Option<String>> {
        if let Some(job) = self.jobs(task)?.first() {
            return Ok(Some(job.schedule()));
        }
        Ok(our_file(&self.home.path(script(task)))?.map(|_| String::new()))
    }

    fn install(&self, task: &Task) -> Result<bool> {
        check_days(task)?;
        let target = self.target(task)?;
        let found = self.jobs(task)?;
        let is_right = |job: &Job| {
            job.text("schedule.expr") == Some(&task.when.cron())
                && job.targets() == channels::targets(&target)
                && job.is_no_agent()
        };
        let wrote = self.put(task, Some(wrapper::text(task)))?;
        let Some((job, id)) = found.first().and_then(|job| Some((job, job.text("id")?))) else {
            let created = self.change(task, &creation(task, &target), |jobs| !jobs.is_empty());
            // A script that nothing runs is only litter.
            if created.is_err() && wrote {
                self.put(task, None)?;
            }
            return created.map(|()| true);
        };
        // Editing keeps the job's record, which says whether the last report arrived.
        if !is_right(job) {
            let edit = ["cron", "edit", id, "--schedule", &task.when.cron(), "--deliver", &target, "--no-agent"];
            self.change(task, &edit, |jobs| jobs.first().is_some_and(is_right))?;
        }
        if !job.is_active() {
            self.change(task, &["cron", "resume", id], |jobs| jobs.first().is_some_and(Job::is_active))?;
        }
        Ok(wrote || !is_right(job) || !job.is_active())
    }

    fn remove(&self, task: &Task) -> Result<bool> {
        our_file(&self.home.path(script(task)))?;
        let found = self.jobs(task)?;
        for id in found.iter().filter_map(|job| job.text("id")) {
            self.change(task, &["cron", "remove", id], |jobs| jobs.iter().all(|job| job.text("id") != Some(id)))?;
        }
        Ok(self.put(task, None)? || !found.is_empty())
    }

    fn run_now(&self, task: &Task) -> String {
        let id = self.jobs(task).ok().and_then(|jobs| Some(jobs.first()?.text("id")?.to_owned()));
        self.home.hermes_command(&format!("cron run {}", quote(&id.unwrap_or_else(|| task.name()))))
    }

    fn caveat(&self) -> Lines {
        let mut text = Lines::default();
        if matches!(cron::heartbeat(&self.home.root), Ok(None)) {
            text.push(msg!(
                "schedule-no-gateway",
                "Hermes runs jobs only while its gateway does, and none has run here:"
            ));
            text.push_indented(Message::text(cron_ticker::gateway_command(self.home, "install")));
        }
        text
    }
}

impl Hermes<'_> {
    /// `--to`, else where the job delivers already, else the home channel.
    fn target(&self, task: &Task) -> Result<String> {
        let channels = Channels::of(self.home);
        let present = self.jobs(task)?.first().map(|job| job.targets().join(","));
        let usable = present.filter(|target| check_target(&channels, target).is_ok());
        let target = self.to.clone().or(usable).or(channels.first().map(str::to_owned));
        let target = target.ok_or_else(|| refusal(&channels, no_home_channel()))?;
        check_target(&channels, &target).map(|()| target)
    }

    /// The jobs that run the task's script, as they are now.
    fn jobs(&self, task: &Task) -> Result<Vec<Job>> {
        let mut jobs = cron::read_jobs(&self.home.path(cron::FILE))?;
        let script = self.home.path(script(task));
        jobs.retain(|job| job.script(&self.home.root).as_ref() == Some(&script));
        Ok(jobs)
    }

    /// `hermes cron` exits 0 even when it refuses, so the jobs are read again to see what it did.
    fn change(&self, task: &Task, arguments: &[impl AsRef<str>], is_done: impl Fn(&[Job]) -> bool) -> Result<()> {
        let mut command = command(self.home);
        let output = program::check(command.args(arguments.iter().map(AsRef::as_ref)), &[])?;
        if is_done(&self.jobs(task)?) { Ok(()) } else { Err(program::failure(&command, &output)) }
    }

    /// Writes or removes the script, and tells whether that changed it.
    fn put(&self, task: &Task, text: Option<String>) -> Result<bool> {
        let path = script(task);
        let whole = self.home.path(&path);
        if our_file(&whole)? == text && !change::is_interrupted(&self.home.root) {
            return Ok(false);
        }
        let title = msg!("schedule-plan", "schedule {$tool}", tool = task.tool);
        super::change(self.home, self.lock_timeout, title, |_, plan| {
            // Read again here, since finishing an interrupted change may have written it.
            let present = our_file(&whole)?;
            let was = Expect::content(present.as_deref().map(str::as_bytes));
            match &text {
                _ if present == text => {}
                Some(text) => plan.write(&path, text.clone().into_bytes(), was),
                None => plan.step(Step::Remove { path: path.clone(), was }),
            }
            Ok(())
        })
    }
}

/// Sends a message as Hermes would send a job's.
pub fn send(home: &Location, target: &str, message: &str) -> Result<()> {
    program::check(command(home).args(["send", "--to", target, "--file", "-"]), message.as_bytes()).map(drop)
}

/// Relative to the home.
fn script(task: &Task) -> PathBuf {
    Path::new(cron::SCRIPTS).join(wrapper::file_name(task))
}

fn creation(task: &Task, target: &str) -> [String; 10] {
    let script = wrapper::file_name(task);
    [
        "cron",
        "create",
        &task.when.cron(),
        "--name",
        &task.name(),
        "--script",
        &script,
        "--no-agent",
        "--deliver",
        target,
    ]
    .map(str::to_owned)
}

fn check_days(task: &Task) -> Result<()> {
    if task.when.is_read_alike_by_hermes() {
        return Ok(());
    }
    let error = Error::new(msg!(
        "schedule-days-differ",
        "Hermes and cron read the days in `{$at}` differently",
        at = task.when.cron()
    ));
    Err(error.hint(msg!(
        "schedule-days-differ-hint",
        "give either days of the month or days of the week, and `*` for the other"
    )))
}

/// Hermes accepts any target, and finds out on Monday.
fn check_target(channels: &Channels, target: &str) -> Result<()> {
    let targets = channels::targets(target);
    let is_known = |platform: &&str| {
        PLATFORMS.contains(&&*platform.to_lowercase())
            || platform.eq_ignore_ascii_case(channels::BOT_CHAT)
            || channels.reach(&[(*platform).to_owned()], None) == Reach::Somebody
    };
    let unknown = targets.iter().filter_map(|target| Some(target.split_once(':')?.0)).find(|it| !is_known(it));
    let reason = match (unknown, channels.reach(&targets, None)) {
        (Some(platform), _) => {
            msg!("target-unknown-platform", "Hermes has no platform named {$platform}", platform = quote(platform))
        }
        (None, Reach::Somebody) => return Ok(()),
        (None, Reach::Local) => msg!("target-local", "it only saves the output"),
        (None, Reach::NoBotChat) => msg!("target-no-bot-chat", "Hermes has no such bot chat"),
        (None, Reach::NoChannel(platform)) if platform != "all" => match text::nearest(&platform, PLATFORMS) {
            Some(near) if near != platform => {
                msg!("target-misspelt", "it has no home channel (did you mean {$near}?)", near)
            }
            _ => msg!(
                "target-variable-unset",
                "{$variable} is not set in the home's .env",
                variable = channels::variable(&platform)
            ),
        },
        (None, _) => no_home_channel(),
    };
    Err(refusal(
        channels,
        msg!("target-reaches-nobody", "{$target} reaches nobody: {$reason}", target = quote(target), reason),
    ))
}

fn no_home_channel() -> Message {
    msg!("target-no-home-channel", "this home has no home channel")
}

fn refusal(channels: &Channels, reason: Message) -> Error {
    Error::new(reason).hint(match channels.first() {
        Some(platform) => {
            msg!("target-use-channel", "use --to {$platform}, or name a chat: --to PLATFORM:CHAT_ID", platform)
        }
        None => msg!(
            "target-set-home",
            "send /sethome in the chat that should get reports, or name one: --to telegram:CHAT_ID"
        ),
    })
}
