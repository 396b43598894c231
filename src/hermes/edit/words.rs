//! An edit that Hermes makes, in words for a person and as actions for the JSON.

use serde_json::Value;

use super::{HermesEdit, JobField};
use crate::messages::{Message, count, msg};

impl JobField {
    fn message(&self) -> Message {
        match self {
            Self::Active(active) => Message::text(active.to_string()),
            Self::Deliver(text) | Self::FailureDeliver(text) | Self::Schedule(text) | Self::Script(text) => {
                Message::text(text)
            }
            Self::NoAgent(_, script) => Message::text(script),
            Self::Skills(skills) => Message::list(skills.iter().map(Message::text)),
        }
    }
}

impl HermesEdit {
    /// What it does and to what, as JSON names them.
    pub fn actions(&self) -> Vec<(&'static str, &str)> {
        match self {
            Self::Job { id, to: JobField::Active(true), .. } => vec![("resume-job", id)],
            Self::Job { id, to: JobField::Active(false), .. } => vec![("pause-job", id)],
            Self::Job { id, .. } => vec![("edit-job", id)],
            Self::Skills { names, off: true } => names.iter().map(|name| ("disable", name.as_str())).collect(),
            Self::Skills { names, off: false } => names.iter().map(|name| ("enable", name.as_str())).collect(),
            Self::Toolsets { names, off, .. } => {
                let action = if *off { "disable-toolset" } else { "enable-toolset" };
                names.iter().map(|name| (action, name.as_str())).collect()
            }
            Self::Setting { key, .. } => vec![("set", key)],
        }
    }

    /// What it does, with the value before and after.
    pub fn describe(&self) -> Message {
        match self {
            Self::Job { name, to: JobField::Active(true), .. } => {
                msg!("edit-resume", "resume the cron job \"{$name}\"", name)
            }
            Self::Job { name, to: JobField::Active(false), .. } => {
                msg!("edit-pause", "pause the cron job \"{$name}\"", name)
            }
            Self::Job { name, from, to: JobField::Deliver(to), .. } => {
                msg!(
                    "edit-deliver",
                    "deliver the cron job \"{$name}\" to {$to} instead of {$from}",
                    name,
                    to,
                    from = from.message()
                )
            }
            Self::Job { name, to: JobField::FailureDeliver(to), .. } if to.is_empty() => {
                msg!("edit-failures-with-output", "deliver failures of the cron job \"{$name}\" with its output", name)
            }
            Self::Job { name, to: JobField::FailureDeliver(to), .. } => {
                msg!("edit-failures", "deliver failures of the cron job \"{$name}\" to {$to}", name, to)
            }
            Self::Job { name, from, to: JobField::Script(to), .. } => msg!(
                "edit-script",
                "change the script of the cron job \"{$name}\" from {$from} to {$to}",
                name,
                from = from.message(),
                to
            ),
            Self::Job { name, to: JobField::NoAgent(true, script), .. } => {
                msg!("edit-without-model", "have the cron job \"{$name}\" run {$script} without a model", name, script)
            }
            Self::Job { name, to: JobField::NoAgent(false, _), .. } => {
                msg!("edit-with-model", "have the cron job \"{$name}\" call a model again", name)
            }
            Self::Job { name, from, to: JobField::Schedule(to), .. } => msg!(
                "edit-schedule",
                "change the schedule of the cron job \"{$name}\" from `{$from}` to `{$to}`",
                name,
                from = from.message(),
                to
            ),
            Self::Job { name, from, to: to @ JobField::Skills(_), .. } => msg!(
                "edit-job-skills",
                "change the skills of the cron job \"{$name}\" from [{$from}] to [{$to}]",
                name,
                from = from.message(),
                to = to.message()
            ),
            Self::Skills { names, off } => {
                let (skills, names) = (count::skills(names.len()), Message::list(names.iter().map(Message::text)));
                match off {
                    true => msg!("edit-switch-off", "switch off {$skills}: {$names}", skills, names),
                    false => msg!("edit-switch-on", "switch on {$skills}: {$names}", skills, names),
                }
            }
            Self::Toolsets { platform, names, off } => {
                let names = Message::list(names.iter().map(Message::text));
                match off {
                    true => msg!("edit-toolsets-off", "switch off toolsets on {$platform}: {$names}", platform, names),
                    false => msg!("edit-toolsets-on", "switch on toolsets on {$platform}: {$names}", platform, names),
                }
            }
            Self::Setting { key, from, to } => {
                let shown = |value: &Value| match value {
                    Value::Null => msg!("edit-default", "Hermes's default"),
                    value => Message::text(value.to_string()),
                };
                msg!("edit-setting", "change {$key} from {$from} to {$to}", key, from = shown(from), to = shown(to))
            }
        }
    }
}
