//! The skills: ageing and archiving them, checking them, measuring their index, and `curator-ctl`'s commands.

pub mod commands;
pub mod curator;
pub mod draft;
pub mod index_size;
pub mod lint;
pub mod loads;
pub mod split;
pub mod status;
pub mod unused;
