//! The memory files: their backups, their audit, and tidying them.
//!
//! Imports go one way: `language`, `layout`, `context`, `judge`, `draft`, `backup`, `audit`, `tidy`.

pub mod audit;
pub mod backup;
mod context;
mod draft;
mod judge;
pub mod language;
mod layout;
pub mod news;
pub mod tidy;
