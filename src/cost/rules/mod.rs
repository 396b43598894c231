//! A file for each rule, with its check and its fix.

pub mod alarm;
pub mod cron;
pub mod prompt;
pub mod side_task;
pub mod skill_load;
pub mod skills_unused;
pub mod split_saving;
pub mod toolset_unused;
