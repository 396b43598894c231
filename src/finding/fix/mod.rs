//! How to settle a finding, described as data: a list of [`Op`]s, and how far they can be trusted.
//!
//! Word lists cannot tell what a sentence means. So a fix is offered only where its result is mechanical. Where
//! somebody must read first, the finding's answer is a [`Review`] instead.

mod leave;
mod lines;
mod op;

use serde::Serialize;
use serde_json::Value;

pub use self::leave::{Leave, Quote};
pub use self::lines::LineEdit;
pub use self::op::{ChosenBy, Op};
use crate::hermes::edit::HermesEdit;
use crate::messages::{Message, msg};

#[derive(Clone, Debug)]
pub struct Fix {
    /// What it would do: "put the value in double quotes".
    pub summary: Message,
    /// The command that applies it, from `Location::argv`. If it is empty, the run fills in `hermes-upkeep fix`.
    pub argv: Vec<String>,
    pub kind: FixKind,
    pub ops: Vec<Op>,
}

/// The kind of several fixes together is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FixKind {
    /// The result can be proved, and rests on no guess at meaning. Only these are in `fix all`.
    Safe,
    /// It is mechanical and shown exactly, but the owner may not want it.
    Choice,
}

/// Work for somebody who can read: the owner's agent writes a plan, and we check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Review {
    Memory,
    Skills,
}

impl FixKind {
    pub fn safe_if(is_proved: bool) -> Self {
        if is_proved { Self::Safe } else { Self::Choice }
    }
}

impl Review {
    /// The words that start it in a chat.
    pub fn reply(self) -> Message {
        match self {
            Self::Memory => msg!("review-memory", "clean up memory"),
            Self::Skills => msg!("review-skills", "clean up skills"),
        }
    }
}

impl Fix {
    pub fn new(kind: FixKind, summary: Message, op: Op) -> Self {
        Self { summary, argv: Vec::new(), kind, ops: vec![op] }
    }

    /// A change to a cron job or to one of Hermes's settings.
    pub fn in_hermes(kind: FixKind, summary: Message, edit: HermesEdit) -> Self {
        Self::new(kind, summary, Op::Hermes { edit })
    }

    /// Names the command that applies it, where that is not `hermes-upkeep fix`.
    pub fn argv(self, argv: Vec<String>) -> Self {
        Self { argv, ..self }
    }

    /// The same for two fixes that make the same edits. Numbers are left out: an edit that has moved to another line,
    /// or a limit that has grown with its file, is still the fix that was shown.
    pub fn signature(&self) -> String {
        let mut ops = serde_json::to_value((self.kind, &self.ops)).unwrap_or_default();
        drop_numbers(&mut ops);
        crate::base::text::md5(ops.to_string())
    }

    pub fn is_safe(&self) -> bool {
        self.kind == FixKind::Safe
    }
}

/// The fix of a finding, or of an item, in JSON.
#[derive(Serialize)]
pub struct FixJson {
    summary: String,
    argv: Vec<String>,
    kind: FixKind,
    lossless: bool,
}

impl FixJson {
    pub fn new(summary: String, argv: Vec<String>, kind: FixKind) -> Self {
        Self { summary, argv, kind, lossless: kind == FixKind::Safe }
    }
}

fn drop_numbers(value: &mut Value) {
    match value {
        Value::Number(_) => *value = Value::Null,
        Value::Array(items) => items.iter_mut().for_each(drop_numbers),
        Value::Object(fields) => fields.values_mut().for_each(drop_numbers),
        _ => {}
    }
}
