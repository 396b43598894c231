//! The one error type: what failed, where, and what to do next.

use std::io;
use std::path::{Path, PathBuf};

use crate::messages::{Message, msg};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Cloneable, because a file is read once and its damage is told to every job that asks.
#[derive(Clone, Debug)]
pub struct Error {
    /// With a `path`, it follows that path and a colon.
    pub message: Box<Message>,
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    pub hint: Option<Box<Message>>,
    /// The file at `path` could not be read or understood.
    pub unreadable: bool,
}

impl Error {
    pub fn new(message: impl Into<Message>) -> Self {
        Self { message: Box::new(message.into()), path: None, line: None, hint: None, unreadable: false }
    }

    /// A file that exists but cannot be used as it is.
    pub fn damaged(path: &Path, message: impl Into<Message>) -> Self {
        let error =
            Self::new(message).at(path).hint(msg!("hint-damaged-file", "fix the file, or put back a good copy"));
        Self { unreadable: true, ..error }
    }

    pub fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// What to do next, in words.
    pub fn hint(self, hint: impl Into<Message>) -> Self {
        Self { hint: Some(Box::new(hint.into())), ..self }
    }

    /// What to do next, as a command to paste.
    pub fn hint_command(self, command: impl Into<String>) -> Self {
        self.hint(Message::text(command))
    }

    /// Adds what follows from the failure.
    pub fn with_consequence(self, consequence: impl Into<Message>) -> Self {
        Self { message: Box::new(self.message.then(consequence.into())), ..self }
    }

    /// Adds the usual consequence.
    pub fn nothing_changed(self) -> Self {
        self.with_consequence(msg!("nothing-changed", "nothing was changed"))
    }

    /// The file, the line and what is wrong, without the hint.
    pub fn describe(&self) -> Message {
        let Some(path) = &self.path else { return (*self.message).clone() };
        let place = match self.line {
            Some(line) => format!("{}:{line}", path.display()),
            None => path.display().to_string(),
        };
        msg!("error-in-file", "{$place}: {$fault}", place, fault = &*self.message)
    }
}

/// What was being done to a file when the system refused.
#[derive(Clone, Copy)]
pub enum Operation {
    Read,
    Write,
    Create,
    Replace,
    Move,
    Remove,
    Lock,
    /// Setting its owner, mode or date.
    SetAttributes,
}

/// Names the file in an I/O error.
pub trait IoContext<T>: Sized {
    fn cannot(self, operation: Operation, path: &Path) -> Result<T>;

    fn reading(self, path: &Path) -> Result<T> {
        self.cannot(Operation::Read, path).map_err(|error| Error { unreadable: true, ..error })
    }
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, operation: Operation, path: &Path) -> Result<T> {
        self.map_err(|error| Error::new(refusal(operation, system_cause(&error))).at(path).hint(advice(&error)))
    }
}

/// The system's own words. A translation adds what the common ones mean.
pub fn system_cause(error: &io::Error) -> Message {
    let words = error.to_string();
    match error.kind() {
        io::ErrorKind::PermissionDenied => msg!("system-permission", "{$words}", words),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => msg!("system-disk-full", "{$words}", words),
        io::ErrorKind::ReadOnlyFilesystem => msg!("system-read-only", "{$words}", words),
        io::ErrorKind::NotFound => msg!("system-not-found", "{$words}", words),
        io::ErrorKind::IsADirectory => msg!("system-is-folder", "{$words}", words),
        _ => Message::text(words),
    }
}

fn refusal(operation: Operation, cause: Message) -> Message {
    match operation {
        Operation::Read => msg!("cannot-read", "cannot read: {$cause}", cause),
        Operation::Write => msg!("cannot-write", "cannot write: {$cause}", cause),
        Operation::Create => msg!("cannot-create", "cannot create: {$cause}", cause),
        Operation::Replace => msg!("cannot-replace", "cannot replace: {$cause}", cause),
        Operation::Move => msg!("cannot-move", "cannot move: {$cause}", cause),
        Operation::Remove => msg!("cannot-remove", "cannot remove: {$cause}", cause),
        Operation::Lock => msg!("cannot-lock", "cannot lock: {$cause}", cause),
        Operation::SetAttributes => {
            msg!("cannot-set-attributes", "cannot set its owner, mode or date: {$cause}", cause)
        }
    }
}

fn advice(error: &io::Error) -> Message {
    match error.kind() {
        _ if super::sys::may_be_in_use(error) => {
            msg!("hint-in-use", "close the program that has it open, or check that you may change it; then run again")
        }
        io::ErrorKind::PermissionDenied => {
            msg!("hint-permission", "check its owner and mode, or run as the home's owner")
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            msg!("hint-disk-full", "free some disk space and run again")
        }
        io::ErrorKind::ReadOnlyFilesystem => msg!("hint-read-only", "make the home writable, or look with --dry-run"),
        _ => msg!("hint-disk", "check the path and the disk, then run again"),
    }
}

/// Turns "there is no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}
