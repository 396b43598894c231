//! Input for another program.

use std::fs::File;
use std::io::{Seek, Write};

use crate::base::error::{IoContext, Operation, Result};

/// A finished file with no name. From a pipe, a program would take the part written before a crash for the whole.
pub fn finished(bytes: &[u8]) -> Result<File> {
    let write = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind().map(|()| file)
    };
    write().cannot(Operation::Write, &std::env::temp_dir())
}
