//! Tells which Hermes runs in a home, from the marks that it leaves in its files.
//!
//! An update leaves the old marks until each file is next written, so the newest mark wins.

use std::path::Path;

use serde_json::Value;

use super::config::{self, Config};
use super::state_db;
use super::version::{Generation, LOCKS, Version};
use crate::base::read;

const GATEWAY_STATE: &str = "gateway_state.json";
const PROMPT_SNAPSHOT: &str = ".skills_prompt_snapshot.json";

const KNOWN: [Generation; 4] = [Generation::V19, Generation::V20, Generation::V22, Generation::V23];

pub fn version(root: &Path, config: &Config) -> Version {
    let mut marks = Vec::new();
    if let Some(number) = config.count("_config_version") {
        // Only an update raises it, so the running code may be later.
        let generation = from_counter(number, [33, 38, 44, 54], config::FILE).generation;
        marks.push(Version::shown_by(config::FILE, generation, generation >= Generation::V22));
    }
    if root.join(LOCKS).is_dir() {
        marks.push(Version::shown_by(LOCKS, Generation::V22, true));
    }
    if let Some(number) = field(&root.join(PROMPT_SNAPSHOT), "version").as_u64() {
        marks.push(from_counter(number, [1, 2, 4, 5], PROMPT_SNAPSHOT));
    }
    if let Ok(Some(number)) = state_db::schema_version(root) {
        marks.push(from_counter(number, [22, 26, 31, 33], state_db::FILE));
    }
    if let Some(number) = field(&root.join(GATEWAY_STATE), "code_version").as_str() {
        marks.extend(Version::parse(number, GATEWAY_STATE));
    }
    let newest = marks.into_iter().max_by_key(|mark| (mark.generation, mark.is_certain()));
    newest.filter(|mark| mark.is_certain() || mark.generation > Generation::V19).unwrap_or(Version::UNKNOWN)
}

fn field(file: &Path, key: &str) -> Value {
    read::json_object(file).ok().and_then(|mut fields| fields.remove(key)).unwrap_or_default()
}

/// From a counter that Hermes raises now and then. `values` has its value in each generation that we know.
fn from_counter(number: u64, values: [u64; KNOWN.len()], source: &'static str) -> Version {
    if values.iter().all(|value| number > *value) {
        return Version::shown_by(source, Generation::Newer, true);
    }
    let reached = KNOWN.into_iter().zip(values).rfind(|(_, first)| number >= *first);
    let (generation, first) = reached.unwrap_or((Generation::V19, number));
    Version::shown_by(source, generation, number == first || generation >= Generation::V22)
}
