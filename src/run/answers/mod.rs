//! The commands that answer a briefing. Each looks at the home afresh, and none changes what counts as reported.

pub mod fix;
pub mod ignore;
pub mod news;
pub mod show;
pub mod status;
mod survey;
pub mod why;

pub use self::survey::Scope;

/// The JSON of an answer that lists items.
#[derive(serde::Serialize)]
struct Items<T> {
    items: Vec<T>,
}
