//! The memory files: their backups, their audit, and tidying them.

pub mod audit;
pub mod backup;
pub mod language;
pub mod tidy;
