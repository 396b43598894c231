//! The memory files: their backups, their audit, and tidying them.
//!
//! Imports go one way: `layout`, `kept`, `context`, `judge`, `draft`, `relief`, `backup`, `news`, `audit`, `tidy`.

pub mod audit;
pub mod backup;
mod context;
mod draft;
mod judge;
mod kept;
mod layout;
pub mod news;
mod relief;
pub mod tidy;
