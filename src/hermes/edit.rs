//! A change to a cron job or to a setting of Hermes's.
//!
//! We make a change to a plain setting ourselves, in the text of `config.yaml`. Only the `hermes` program may write
//! `cron/jobs.json`, and only it knows which tools a platform has by default.
//!
//! Each constructor gives `None` unless there is something to change, and the change can be both made and reversed.

mod words;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cron::Job;
use super::{Home, channels, config, config_text, cron, program, tool_sizes, value, yaml};
use crate::base::error::Result;
use crate::base::{read, text};

const DISABLED: &str = "skills.disabled";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HermesEdit {
    /// `from` and `to` are of one kind.
    Job { id: String, name: String, from: JobField, to: JobField },
    /// Adds names to `skills.disabled` or takes them out, and keeps the others.
    Skills { names: Vec<String>, off: bool },
    /// Switches toolsets off or on for one platform, and keeps the others.
    Toolsets { platform: String, names: Vec<String>, off: bool },
    /// Null stands for a setting that is not there.
    Setting { key: String, from: Value, to: Value },
}

/// What `hermes cron` can set. No version has a flag for a job's toolsets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobField {
    Active(bool),
    Deliver(String),
    /// Empty where failures go where everything else does.
    FailureDeliver(String),
    Schedule(String),
    Script(String),
    Skills(Vec<String>),
    /// Whether the script is the whole job, and that script, which is empty if there is none.
    NoAgent(bool, String),
}

/// How a home stands to an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    NotMade,
    Made,
    /// Somebody has set a third value.
    ChangedOtherwise,
    JobGone,
}

impl JobField {
    /// The same field as `job` has it.
    fn of(&self, job: &Job) -> Self {
        match self {
            Self::Active(_) => Self::Active(job.is_enabled()),
            Self::Deliver(_) if job.targets().is_empty() => Self::Deliver("local".to_owned()),
            Self::Deliver(_) => Self::Deliver(job.targets().join(",")),
            Self::FailureDeliver(_) => Self::FailureDeliver(job.targets_in("failure_deliver").join(",")),
            Self::Schedule(_) => Self::Schedule(job.schedule()),
            Self::Script(_) => Self::Script(job.text("script").unwrap_or_default().to_owned()),
            Self::NoAgent(..) => Self::NoAgent(job.is_no_agent(), job.text("script").unwrap_or_default().to_owned()),
            Self::Skills(_) => Self::Skills(job.skills_in_order()),
        }
    }
}

impl HermesEdit {
    pub fn pause(home: &Home, job: &Job) -> Option<Self> {
        Self::of_recurring_job(home, job, JobField::Active(false))
    }

    pub fn resume(home: &Home, job: &Job) -> Option<Self> {
        Self::of_recurring_job(home, job, JobField::Active(true))
    }

    pub fn deliver(home: &Home, job: &Job, targets: &str) -> Option<Self> {
        Self::of_job(home, job, JobField::Deliver(channels::targets(targets).join(",")))
    }

    /// Sends only the job's failures to `targets`.
    pub fn deliver_failures(home: &Home, job: &Job, targets: &str) -> Option<Self> {
        let to = JobField::FailureDeliver(channels::targets(targets).join(","));
        Self::of_job(home, job, to).filter(|_| home.version().has_current_cron())
    }

    /// For a job whose script is missing. To undo it, Hermes must accept the old path: a current one never does, and an
    /// older one only if it stays inside `scripts/`.
    pub fn script(home: &Home, job: &Job, script: &str) -> Option<Self> {
        let old = job.text("script")?;
        let is_inside = !old.starts_with(['/', '~']) && !old.contains(':') && !old.contains("..");
        let can_undo = is_inside && !home.version().may_have_current_cron();
        Self::of_job(home, job, JobField::Script(script.to_owned())).filter(|_| can_undo)
    }

    /// Makes `script` the whole job. Its prompt stays, unused.
    pub fn without_model(home: &Home, job: &Job, script: &str) -> Option<Self> {
        Self::of_job(home, job, JobField::NoAgent(true, script.to_owned()))
    }

    pub fn skills(home: &Home, job: &Job, skills: Vec<String>) -> Option<Self> {
        Self::of_job(home, job, JobField::Skills(skills))
    }

    /// `schedule` is five cron fields, or `every 90m`.
    pub fn schedule(home: &Home, job: &Job, schedule: &str) -> Option<Self> {
        Self::of_recurring_job(home, job, JobField::Schedule(schedule.to_owned()))
    }

    /// Makes the job load `new`, or nothing, in the place of `old`.
    pub fn replace_skill(home: &Home, job: &Job, old: &str, new: Option<&str>) -> Option<Self> {
        let mut skills = Vec::new();
        for skill in job.skills_in_order() {
            let skill = if skill == old { new.map(str::to_owned) } else { Some(skill) };
            skills.extend(skill.filter(|skill| !skills.contains(skill)));
        }
        // Hermes refuses a job that would have nothing to do.
        if skills.is_empty() && job.text("prompt").or(job.text("script")).is_none() {
            return None;
        }
        Self::of_job(home, job, JobField::Skills(skills))
    }

    /// Keeps skills out of every prompt.
    pub fn switch_off(home: &Home, names: &[&str]) -> Option<Self> {
        Self::of_skills(home, names, true)
    }

    pub fn switch_on(home: &Home, names: &[&str]) -> Option<Self> {
        Self::of_skills(home, names, false)
    }

    /// `names` are on now. For cron jobs the platform is `cron`.
    pub fn switch_off_toolsets(home: &Home, platform: &str, names: &[&str]) -> Option<Self> {
        // `hermes tools` would drop this mark, and so switch on every MCP server.
        let bars_servers =
            tool_sizes::chosen(home.config().ok()?, platform).is_some_and(|it| it.contains(&"no_mcp".into()));
        let can = tool_sizes::PLATFORMS.contains(&platform) && !bars_servers && keeps_comments(home);
        let names: Vec<_> = names.iter().map(|name| (*name).to_owned()).collect();
        (can && !names.is_empty() && program::is_installed()).then(|| Self::Toolsets {
            platform: platform.to_owned(),
            names,
            off: true,
        })
    }

    /// Sets a dotted key of `config.yaml` to a number, a boolean, a string or a list.
    pub fn setting(home: &Home, key: &str, to: Value) -> Option<Self> {
        let from = home.config().ok()?.get(key);
        if from == to {
            return None;
        }
        Self::Setting { key: key.to_owned(), from, to }.if_it_can_be_written(home)
    }

    fn of_skills(home: &Home, names: &[&str], off: bool) -> Option<Self> {
        let version = home.version();
        let disabled = home.config().ok()?.disabled_skills(version, None);
        let changes = |name: &&&str| version.can_disable(name) && disabled.iter().any(|it| it == **name) != off;
        let names: Vec<_> = names.iter().filter(changes).map(|name| (*name).to_owned()).collect();
        if names.is_empty() {
            return None;
        }
        Self::Skills { names, off }.if_it_can_be_written(home)
    }

    fn if_it_can_be_written(self, home: &Home) -> Option<Self> {
        let text = read::bytes(&home.path(config::FILE), read::TEXT_LIMIT).ok()?.unwrap_or_default();
        self.written_into(home, str::from_utf8(&text).ok()?)?;
        Some(self)
    }

    /// Whether it is made in the text of `config.yaml`, and not by the `hermes` program.
    pub fn is_of_plain_setting(&self) -> bool {
        matches!(self, Self::Skills { .. } | Self::Setting { .. })
    }

    /// The text of a `config.yaml` with this change made. `None` if the setting is not ours to write.
    pub fn written_into(&self, home: &Home, text: &str) -> Option<String> {
        let settings = yaml::parse(text.trim_start_matches('\u{feff}')).ok()?;
        let (key, new) = match self {
            Self::Setting { key, to, .. } => (key.as_str(), to.clone()),
            Self::Skills { names, off } => (DISABLED, switched(value::at(&settings, DISABLED), names, *off)),
            Self::Job { .. } | Self::Toolsets { .. } => return None,
        };
        let is_variable = value::at(&settings, key).as_str().is_some_and(|old| old.contains("${"));
        if is_variable || config_text::is_managed(home, key) {
            return None;
        }
        config_text::with_setting(text, key, &new)
    }

    /// A job that runs once cannot be resumed after its time, nor be given that time again.
    fn of_recurring_job(home: &Home, job: &Job, to: JobField) -> Option<Self> {
        let recurs = matches!(job.text("schedule.kind"), Some("cron" | "interval"));
        let is_final = job.text("state") == Some("completed") && home.version().may_have_current_cron();
        Self::of_job(home, job, to).filter(|_| recurs && !is_final)
    }

    fn of_job(home: &Home, job: &Job, to: JobField) -> Option<Self> {
        let id = job.text("id").filter(|id| !id.starts_with('-') && !id.contains('\0'))?;
        let is_unique = home.cron_jobs().ok()?.iter().filter(|other| other.text("id") == Some(id)).count() == 1;
        let (name, from) = (text::excerpt(job.label(), 40), to.of(job));
        (is_unique && from != to && program::is_installed()).then(|| Self::Job { id: id.to_owned(), name, from, to })
    }

    pub fn reversed(&self) -> Self {
        match self.clone() {
            Self::Job { id, name, from, to } => Self::Job { id, name, from: to, to: from },
            Self::Skills { names, off } => Self::Skills { names, off: !off },
            Self::Toolsets { platform, names, off } => Self::Toolsets { platform, names, off: !off },
            Self::Setting { key, from, to } => Self::Setting { key, from: to, to: from },
        }
    }

    /// Takes in `other` if that changes the same thing, and tells whether it did. Of two values, the first stays.
    pub fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (Self::Job { id, to, .. }, Self::Job { id: other_id, from, to: other_to, .. }) if id == other_id => {
                if let (JobField::Skills(skills), JobField::Skills(from), JobField::Skills(wanted)) =
                    (&mut *to, from, other_to)
                {
                    skills.retain(|skill| wanted.contains(skill) || !from.contains(skill));
                    let added: Vec<_> =
                        wanted.iter().filter(|it| !from.contains(it) && !skills.contains(it)).cloned().collect();
                    skills.extend(added);
                }
                std::mem::discriminant(to) == std::mem::discriminant(other_to)
            }
            _ => false,
        }
    }

    /// The file that it changes, relative to the home.
    pub fn file(&self) -> &'static str {
        if matches!(self, Self::Job { .. }) { cron::FILE } else { config::FILE }
    }

    pub fn progress(&self, home: &Home) -> Result<Progress> {
        let (is_from, is_to) = match self {
            Self::Job { id, from, to, .. } => {
                let Some(job) = home.cron_jobs()?.iter().find(|job| job.text("id") == Some(id)) else {
                    return Ok(Progress::JobGone);
                };
                (to.of(job) == *from, to.of(job) == *to)
            }
            Self::Skills { names, off } => {
                let disabled = home.config()?.disabled_skills(home.version(), None);
                (true, names.iter().all(|name| disabled.contains(name) == *off))
            }
            Self::Toolsets { platform, names, off } => {
                let config = home.config()?;
                (true, names.iter().all(|name| tool_sizes::is_on(config, platform, name) != *off))
            }
            Self::Setting { key, from, to } => {
                let now = home.config()?.get(key);
                (now == *from, now == *to)
            }
        };
        Ok(match (is_from, is_to) {
            (_, true) => Progress::Made,
            (true, false) => Progress::NotMade,
            (false, false) => Progress::ChangedOtherwise,
        })
    }

    /// The arguments with which `hermes` makes it, in the home as it is now.
    pub fn arguments(&self, home: &Home) -> Result<Vec<String>> {
        let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
        let set = |key: &str, value: &Value| match value {
            Value::Null => words(&["config", "unset", key]),
            value => words(&["config", "set", key, &value.to_string()]),
        };
        Ok(match self {
            // With `=`, a value that begins with a dash is not taken for a flag.
            Self::Job { id, to, .. } => match to {
                JobField::Active(true) => words(&["cron", "resume", id]),
                JobField::Active(false) => words(&["cron", "pause", id]),
                JobField::Deliver(targets) => words(&["cron", "edit", id, &format!("--deliver={targets}")]),
                JobField::FailureDeliver(targets) => {
                    words(&["cron", "edit", id, &format!("--failure-deliver={targets}")])
                }
                JobField::Script(script) => words(&["cron", "edit", id, &format!("--script={script}")]),
                JobField::NoAgent(is_alone, script) => {
                    let mode = if *is_alone { "--no-agent" } else { "--agent" };
                    words(&["cron", "edit", id, mode, &format!("--script={script}")])
                }
                JobField::Schedule(schedule) => words(&["cron", "edit", id, &format!("--schedule={schedule}")]),
                JobField::Skills(skills) if skills.is_empty() => words(&["cron", "edit", id, "--clear-skills"]),
                JobField::Skills(skills) => {
                    let flags = skills.iter().map(|skill| format!("--skill={skill}"));
                    words(&["cron", "edit", id]).into_iter().chain(flags).collect()
                }
            },
            Self::Skills { names, off } => {
                let mut disabled = home.config()?.disabled_skills(home.version(), None);
                disabled.retain(|name| !names.contains(name));
                if *off {
                    disabled.extend_from_slice(names);
                }
                set(DISABLED, &if disabled.is_empty() { Value::Null } else { disabled.into() })
            }
            Self::Toolsets { platform, names, off } => {
                let verb = if *off { "disable" } else { "enable" };
                [words(&["tools", verb, "--platform", platform]), names.clone()].concat()
            }
            Self::Setting { key, to, .. } => set(key, to),
        })
    }
}

/// A list of disabled skills, with `names` put in or taken out.
fn switched(list: &Value, names: &[String], off: bool) -> Value {
    let unquoted = list.as_str().and_then(config::python_list);
    let mut disabled = value::strings(unquoted.as_ref().unwrap_or(list));
    if off {
        let new = Vec::from_iter(names.iter().filter(|name| !disabled.contains(name)).cloned());
        disabled.extend(new);
    } else {
        disabled.retain(|name| !names.contains(name));
    }
    disabled.into()
}

/// An older `hermes tools` drops every comment in the file.
fn keeps_comments(home: &Home) -> bool {
    let has_none = |text: Option<String>| !text.unwrap_or_default().contains('#');
    home.version().config_set_keeps_comments()
        || read::text(&home.path(config::FILE), read::DATA_LIMIT).is_ok_and(has_none)
}
