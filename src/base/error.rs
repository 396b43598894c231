//! The one error type: what failed, where, and what to do next.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Cloneable, because a file is read once and its damage is told to every job that asks.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    pub path: Option<PathBuf>,
    pub line: Option<usize>,
    pub hint: Option<String>,
    /// The file at `path` could not be read or understood.
    pub unreadable: bool,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: None, line: None, hint: None, unreadable: false }
    }

    /// A file that exists but cannot be used as it is.
    pub fn damaged(path: &Path, message: impl Into<String>) -> Self {
        let error = Self::new(message).at(path).hint("mend the file, or put back a good copy");
        Self { unreadable: true, ..error }
    }

    pub fn at(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds what follows from the failure, such as "nothing was changed".
    pub fn with_consequence(self, consequence: &str) -> Self {
        Self { message: format!("{}; {consequence}", self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the file in an I/O error.
pub trait IoContext<T>: Sized {
    /// `verb` completes "cannot …".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;

    fn reading(self, path: &Path) -> Result<T> {
        self.cannot("read", path).map_err(|error| Error { unreadable: true, ..error })
    }
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let hint = match cause.kind() {
                io::ErrorKind::PermissionDenied => "check its owner and mode, or run as the home's owner",
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space and run again",
                io::ErrorKind::ReadOnlyFilesystem => "make the home writable, or look with --dry-run",
                _ => "check the path and the disk, then run again",
            };
            Error::new(format!("cannot {verb}: {cause}")).at(path).hint(hint)
        })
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
