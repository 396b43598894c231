//! A snapshot leaves out `.hub`, so restoring one must bring the hub's list in line with the folders.

use std::path::Path;

use serde_json::{Map, Value};

use super::comparison::Comparison;
use crate::base::error::Result;
use crate::base::read;
use crate::change::{Expect, Plan};
use crate::hermes::Home;
use crate::hermes::library::SKILL_FILE;
use crate::hermes::origin::{HUB_LOCK, HubEntry};
use crate::hermes::snapshot::{OWN_FIELD, Snapshot};
use crate::hermes::tree::Tree;
use crate::messages::{Message, msg};

/// Only our own snapshots have the entries to put back.
pub(super) fn update(
    home: &Home,
    snapshot: &Snapshot,
    comparison: &Comparison,
    plan: &mut Plan,
) -> Result<Vec<Message>> {
    let Comparison { live, saved, .. } = comparison;
    let mut lock = read::json_object(&home.path(HUB_LOCK))?;
    let before = lock.get("installed").and_then(Value::as_object).cloned().unwrap_or_default();
    let earlier = snapshot.manifest(&home.root)[OWN_FIELD]["hub"].as_object().cloned().unwrap_or_default();
    let has_skill = |tree: &Tree, (key, record): (&String, &Value)| {
        let dir = HubEntry::new(key.clone(), record).install_path;
        !dir.is_empty()
            && comparison.changes_inside(Path::new(&dir))
            && tree.nodes.contains_key(&Path::new(&dir).join(SKILL_FILE))
    };
    let mut after: Map<_, _> = before.clone();
    after.retain(|key, record| !has_skill(live, (key, record)) || has_skill(saved, (key, record)));
    after.extend(earlier.into_iter().filter(|(key, record)| has_skill(saved, (key, record))));

    let mut lines = Vec::new();
    let gone: Vec<_> = before.keys().filter(|key| !after.contains_key(*key)).collect();
    if !gone.is_empty() {
        let names = Message::some_of(&gone, 10);
        lines.push(msg!("commands-hub-unlisted", "no longer listed as installed from the hub: {$names}", names));
    }
    let back: Vec<_> = after.keys().filter(|key| before.get(*key) != after.get(*key)).collect();
    if !back.is_empty() {
        let names = Message::some_of(&back, 10);
        lines.push(msg!("commands-hub-listed", "listed again as installed from the hub: {$names}", names));
    }
    if after != before {
        let was = Expect::content(read::bytes(&home.path(HUB_LOCK), read::DATA_LIMIT)?.as_deref());
        lock.entry("version").or_insert(1.into());
        lock.insert("installed".into(), after.into());
        plan.write(HUB_LOCK, format!("{:#}\n", Value::from(lock)).into_bytes(), was);
    }
    Ok(lines)
}
