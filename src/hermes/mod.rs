//! Hermes's formats, one module each: how to read and encode them, and no policy.

pub mod archive;
pub mod catalog;
pub mod channels;
pub mod config;
pub mod cron;
pub mod cron_output;
pub mod cron_runs;
pub mod cron_ticker;
pub mod curator_state;
mod database;
pub mod dotenv;
pub mod edit;
pub mod frontmatter;
pub mod gzip;
pub mod home;
pub mod index;
pub mod ledger;
pub mod library;
pub mod locate;
pub mod memory;
pub mod origin;
pub mod pending;
pub mod program;
pub mod shipped;
pub mod snapshot;
pub mod state_db;
pub mod threat;
pub mod tool_sizes;
pub mod toolsets;
pub mod tree;
pub mod usage;
pub mod value;
pub mod version;
pub mod yaml;

pub use home::Home;
