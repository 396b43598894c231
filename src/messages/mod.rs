//! What a user reads: an id with arguments, which becomes text only when it is printed or sent.
//!
//! The English of a message stands where it is used, in [Fluent](https://projectfluent.org) syntax, so that code
//! and wording are read together. A translation replaces it by its id.

pub mod count;
mod language;
mod lines;
mod render;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::language::Language;
pub use self::lines::{Line, Lines};
pub use self::render::with_commas;

/// Makes a [`Message`] from its id, its English and its arguments:
/// `msg!("archive-refused", "{$name} was not archived: {$reason}", name = &skill.name, reason)`.
///
/// Write a whole statement, never a part to be joined to another: word order differs between languages.
macro_rules! msg {
    ($id:literal, $english:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::messages::Message::new(
            $id,
            $english,
            vec![$((stringify!($name), $crate::messages::Argument::from($crate::messages::msg!(@value $name $($value)?)))),*],
        )
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
pub(crate) use msg;

/// Stored as JSON, in which a bare string is text. So the English that earlier releases stored opens as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// The same in every language: a command, a name, a quotation.
    Text(String),
    /// The English is stored too, so that a message which a later release no longer has can still be read.
    Words { id: Cow<'static, str>, english: Cow<'static, str>, arguments: Vec<(Cow<'static, str>, Argument)> },
    /// Items, with commas between them.
    List { items: Vec<Message> },
    /// Whole statements, one after another.
    Statements { statements: Vec<Message> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    /// An amount, written as `12,345`. Pass a year, a port or a line number as text.
    Number(i64),
    Message(Message),
}

impl Message {
    /// Use [`msg!`], which the test of all messages can find.
    pub fn new(
        id: impl Into<Cow<'static, str>>,
        english: &'static str,
        arguments: Vec<(&'static str, Argument)>,
    ) -> Self {
        let arguments = arguments.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self::Words { id: id.into(), english: english.into(), arguments }
    }

    /// For what is never translated. It is not trusted: where it has markup or a path, it is printed in a code span.
    /// Words of ours go through [`msg!`].
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// `a, b, c`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List { items: items.into_iter().collect() }
    }

    /// `a, b, c and 4 more`.
    pub fn some_of<S: AsRef<str>>(names: &[S], most: usize) -> Self {
        Self::first_of(names.iter().take(most).map(|name| Self::text(name.as_ref())).collect(), names.len())
    }

    /// Likewise, given the first few and how many there are in all.
    pub fn first_of(first: Vec<Self>, count: usize) -> Self {
        let rest = count.saturating_sub(first.len());
        let named = Self::list(first);
        match rest {
            0 => named,
            rest => msg!("list-and-more", "{$named} and {$rest} more", named, rest),
        }
    }

    /// This statement and then another: `the disk is full; nothing was changed`.
    pub fn then(self, next: Self) -> Self {
        match self {
            Self::Statements { mut statements } => {
                statements.push(next);
                Self::Statements { statements }
            }
            first => Self::Statements { statements: vec![first, next] },
        }
    }

    /// The ids in it, which say what it is about whatever its wording and its arguments.
    pub fn ids(&self) -> Vec<&str> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::List { items: parts } | Self::Statements { statements: parts } => {
                parts.iter().flat_map(Self::ids).collect()
            }
            Self::Words { id, arguments, .. } => {
                let mut ids = vec![id.as_ref()];
                for (_, argument) in arguments {
                    if let Argument::Message(inner) = argument {
                        ids.extend(inner.ids());
                    }
                }
                ids
            }
        }
    }

    /// Changes each piece of text in it, as masking secrets does.
    pub fn edit_text(&mut self, edit: &impl Fn(&mut String)) {
        match self {
            Self::Text(text) => edit(text),
            Self::List { items: parts } | Self::Statements { statements: parts } => {
                parts.iter_mut().for_each(|part| part.edit_text(edit));
            }
            Self::Words { arguments, .. } => {
                for (_, argument) in arguments {
                    if let Argument::Message(inner) = argument {
                        inner.edit_text(edit);
                    }
                }
            }
        }
    }
}

impl Default for Message {
    fn default() -> Self {
        Self::text("")
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

impl From<&Message> for Argument {
    fn from(message: &Message) -> Self {
        Self::Message(message.clone())
    }
}

macro_rules! arguments {
    (text: $($text:ty),*; numbers: $($number:ty),*) => {
        $(impl From<$text> for Argument {
            fn from(text: $text) -> Self {
                Self::Message(Message::Text(text.to_string()))
            }
        })*
        $(impl From<$number> for Argument {
            fn from(number: $number) -> Self {
                Self::Number(number.try_into().unwrap_or(i64::MAX))
            }
        })*
    };
}

arguments!(text: &str, &&str, String, &String, Cow<'_, str>, std::path::Display<'_>; numbers: usize, u64);

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}
