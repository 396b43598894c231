//! The skills folder and a snapshot of it, as trees that can be compared.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::Result;
use crate::base::read;
use crate::hermes::Home;
use crate::hermes::library::FOLDER;
use crate::hermes::snapshot::{self, Snapshot};
use crate::hermes::tree::{self, Tree};

/// Whether an entry of `skills/` is the curator's own running state, which no restore rewinds.
fn is_running_state(name: &Path) -> bool {
    let own = [
        ".curator_backups",
        ".hub",
        ".locks",
        ".curator_ledger.jsonl",
        ".curator_state",
        ".curator_suppressed",
        ".usage.json",
    ];
    let is_lock =
        name.to_string_lossy().starts_with('.') && name.extension().is_some_and(|extension| extension == "lock");
    is_lock || tree::is_bulky(name) || own.iter().any(|own| name == Path::new(own))
}

/// The skills folder as it is, less the running state.
pub fn live_tree(home: &Home) -> Result<Tree> {
    let mut live = Tree::default();
    for entry in read::folder(&home.path(FOLDER))? {
        let name = PathBuf::from(entry.file_name());
        if is_running_state(&name) {
            continue;
        }
        let part = Tree::read(&home.path(FOLDER).join(&name))?;
        live.nodes.extend(part.nodes.into_iter().map(|(path, node)| (tree::under(&name, &path), node)));
        live.left_out.extend(part.left_out.iter().map(|path| tree::under(&name, path)));
    }
    Ok(live)
}

/// What a snapshot holds, less the running state.
pub fn saved_tree(home: &Home, snapshot: &Snapshot) -> Result<Tree> {
    let mut saved = snapshot::contents(&snapshot.tarball(&home.root))?;
    saved.nodes.retain(|path, _| path.iter().next().is_some_and(|top| !is_running_state(top.as_ref())));
    Ok(saved)
}

/// `live` as the maker of `snapshot` would have packed it. Hermes's manifest does not give its version,
/// but a snapshot that holds any of what 0.22 leaves out is from an older one.
pub fn comparable(home: &Home, live: &Tree, snapshot: &Snapshot, saved: &Tree) -> Tree {
    let is_whole = snapshot.manifest(&home.root)[snapshot::OWN_FIELD].is_object()
        || saved.nodes.iter().any(|(path, node)| snapshot::hermes_omits(path, node));
    live.omitting(|path, node| !is_whole && snapshot::hermes_omits(path, node))
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Difference {
    Added,
    Removed,
    Changed,
}

/// Each file or link that differs, and how.
pub fn differences<'a>(old: &'a Tree, new: &'a Tree) -> BTreeMap<&'a Path, Difference> {
    let leaf = |tree: &'a Tree, path| tree.nodes.get(path).filter(|node| !node.is_folder());
    let mut found = BTreeMap::new();
    for path in old.nodes.keys().chain(new.nodes.keys()).collect::<BTreeSet<_>>() {
        let difference = match (leaf(old, path), leaf(new, path)) {
            (old, new) if old == new => continue,
            (None, _) => Difference::Added,
            (_, None) => Difference::Removed,
            _ => Difference::Changed,
        };
        found.insert(path.as_path(), difference);
    }
    found
}
