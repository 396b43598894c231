//! What every other folder uses: errors, time, the operating system, reading files, and safe text.

pub mod chat;
pub mod error;
pub mod read;
pub mod secrets;
pub mod shell;
pub mod sys;
pub mod text;
pub mod time;
