//! What a command that a person gives by name is shown, and what it gives back. Like a job, it
//! neither prints nor writes.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::time::Time;
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::messages::{Lines, Message, msg};
use crate::settings::Settings;

/// All that a command may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub now: Time,
}

pub struct Answer {
    pub text: Lines,
    /// Fields for the JSON document.
    pub json: Value,
    pub exit: Exit,
    /// The number of the change that was made.
    pub change: Option<u64>,
}

impl Answer {
    pub fn new(text: impl Into<Lines>, json: impl Serialize) -> Self {
        Self { text: text.into(), json: serde_json::to_value(json).unwrap_or_default(), exit: Exit::Done, change: None }
    }

    /// That of a command which has nothing to do, and says why.
    pub fn nothing_to_do(why: Message) -> Self {
        Proposal::nothing_to_do(why).into_answer()
    }

    pub fn add_json(&mut self, field: &str, value: impl Serialize) {
        if let Some(fields) = self.json.as_object_mut() {
            fields.insert(field.to_owned(), serde_json::to_value(value).unwrap_or_default());
        }
    }
}

#[derive(Default)]
pub struct Proposal {
    pub plan: Plan,
    /// What it will do, shown in a dry run and before asking.
    pub preview: Lines,
    /// What it has done, or with an empty plan why there is nothing to do.
    pub done: Lines,
    /// That part of `done` which the user must read even where a summary takes the place of the rest.
    pub remarks: Lines,
    /// Whether it needs a yes.
    pub asks: bool,
    /// Whether it goes ahead without that yes where there is no terminal to ask on.
    pub may_run_unasked: bool,
    /// For an undo of an archive: the size that the index had before it.
    pub index_before_archive: Option<usize>,
    /// Further fields for the JSON document.
    pub json: Map<String, Value>,
}

impl Proposal {
    /// One that changes nothing, and says why.
    pub fn nothing_to_do(why: Message) -> Self {
        Self { done: why.into(), ..Self::default() }
    }

    /// Adds one step, such as "pin notes", to what it will do and to what it has done.
    pub fn tell(&mut self, step: Message) {
        self.preview.push(msg!("step-will", "Would {$step}.", step = &step));
        self.done.push(msg!("step-done", "Done: {$step}.", step));
    }

    /// Adds a line to what it will do, and one to what it has done.
    pub fn say(&mut self, would: Message, did: Message) {
        self.preview.push(would);
        self.done.push(did);
    }

    /// Adds details of the last line, which read the same before and after.
    pub fn add_details(&mut self, details: impl IntoIterator<Item = Message>) {
        for detail in details {
            self.preview.push_indented(detail.clone());
            self.done.push_indented(detail);
        }
    }

    pub fn add_json(&mut self, field: &str, value: impl Serialize) {
        self.json.insert(field.to_owned(), serde_json::to_value(value).unwrap_or_default());
    }

    /// The answer of a command that only shows it.
    pub fn into_dry_answer(mut self) -> Answer {
        self.add_json("dry_run", true);
        self.into_answer()
    }

    fn into_answer(self) -> Answer {
        let mut answer = Answer::new(self.done, self.json);
        answer.add_json("findings", Value::Array(Vec::new()));
        answer.add_json("actions", self.plan.actions);
        answer.add_json("metrics", Map::new());
        answer
    }
}

/// The one way back from what a command has changed.
pub struct WayBack<'a> {
    home: &'a Location,
    pub number: u64,
    has_other_profiles: bool,
}

/// A [`WayBack`] in JSON.
#[derive(Serialize)]
pub struct UndoJson {
    number: u64,
    argv: Vec<String>,
}

impl<'a> WayBack<'a> {
    /// `homes` are those that the command worked in, each with the number of its change if it made one there.
    pub fn of(homes: impl IntoIterator<Item = (&'a Location, Option<u64>)>) -> Option<Self> {
        let changed: Vec<_> = homes.into_iter().filter_map(|(home, number)| Some((home, number?))).collect();
        let &(home, number) = changed.last()?;
        Some(Self { home, number, has_other_profiles: changed.len() > 1 })
    }

    pub fn command(&self) -> String {
        let undo = format!("hermes-upkeep undo {}", self.number);
        if !self.has_other_profiles {
            return self.home.command(&undo);
        }
        self.home.top_command(&format!("{undo} --all-profiles"))
    }

    /// The words that take it back in a chat where each reply begins with `prefix`.
    pub fn reply(&self, prefix: &str) -> Message {
        let number = self.number.to_string();
        if prefix.is_empty() {
            msg!("reply-words-undo", "undo {$number}", number)
        } else {
            Message::text(format!("{prefix}undo {number}"))
        }
    }

    pub fn line(&self) -> Message {
        if let Some(prefix) = crate::base::chat::replying() {
            return msg!("to-undo-reply", "To undo, reply \"{$reply}\".", reply = self.reply(prefix));
        }
        match text::pastable(&self.command()) {
            Some(command) => msg!("to-undo", "To undo: {$command}", command),
            // The path of the home would be masked, and then the command would not work.
            None => msg!(
                "to-undo-in-this-home",
                "To undo, run `hermes-upkeep undo {$number}` with the same --home.",
                number = self.number.to_string()
            ),
        }
    }

    pub fn json(&self) -> UndoJson {
        UndoJson { number: self.number, argv: self.home.argv(&["hermes-upkeep", "undo", &self.number.to_string()]) }
    }
}

/// In rising order of what a script most needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    /// `--check` found something open.
    Open,
    Failed,
}

/// The one of `ids` that `wanted` is, or is the start of. `missing` says that there is none, and `lister` is the
/// command that lists them.
pub fn by_prefix(home: &Home, missing: Message, wanted: &str, ids: &[&str], lister: &str) -> Result<String> {
    let mut fitting: Vec<_> = ids.iter().copied().filter(|id| !wanted.is_empty() && id.starts_with(wanted)).collect();
    fitting.dedup();
    let fault = match fitting[..] {
        _ if fitting.contains(&wanted) => return Ok(wanted.to_owned()),
        [id] => return Ok(id.to_owned()),
        [] => missing,
        _ => msg!(
            "commands-ambiguous-id",
            "{$wanted} could be any of {$ids}",
            wanted,
            ids = Message::some_of(&fitting, 5)
        ),
    };
    Err(Error::new(fault).hint_command(home.command(lister)))
}
