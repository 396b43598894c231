//! The memory files: their backups, their audit, and their part of a draft.
//!
//! Imports go one way: `layout`, `kept`, `context`, `judge`, `relief`, `backup`, `draft`, `news`, `audit`.

pub mod audit;
pub mod backup;
pub mod context;
pub mod draft;
pub mod judge;
mod kept;
pub mod layout;
pub mod news;
pub mod relief;
