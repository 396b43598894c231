//! Symlinks and folders in ledger rows. Hermes's rows list files only, so these go in a row's
//! evidence, which Hermes passes over.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::hermes::Home;
use crate::hermes::ledger::Row;
use crate::hermes::tree::{self, Node, Tree};

/// What a row deleted, and what it made.
pub const BEFORE: &str = "layout_before";
pub const AFTER: &str = "layout_after";

/// Whether a row can name it: JSON holds only text.
pub fn is_recordable(path: &Path, node: &Node) -> bool {
    path.to_str().is_some() && !matches!(node, Node::Link { target } if target.to_str().is_none())
}

/// Notes the links and folders of `tree`, which the row deletes from `dir`.
pub fn note_deleted(home: &Home, row: &mut Row, dir: &Path, tree: &Tree) {
    let nodes = tree.nodes.iter().filter(|(path, _)| !tree::is_cached(path));
    note(home, row, BEFORE, nodes.map(|(path, node)| (tree::under(dir, path), node.clone())));
}

/// Paths are relative to the home.
pub fn note(home: &Home, row: &mut Row, side: &str, nodes: impl IntoIterator<Item = (PathBuf, Node)>) {
    let mut noted = Vec::new();
    for (path, node) in nodes.into_iter().filter(|(path, node)| is_recordable(path, node)) {
        let path = home.path(path).to_string_lossy().into_owned();
        match node {
            Node::Folder { mode } => noted.push(json!({"path": path, "mode": mode})),
            Node::Link { target } => noted.push(json!({"path": path, "link": target.to_string_lossy()})),
            Node::File { .. } => {}
        }
    }
    if let Some(evidence) = row.evidence.as_object_mut().filter(|_| !noted.is_empty()) {
        evidence.insert(side.into(), noted.into());
    }
}

/// What [`note`] wrote, by the paths as they were recorded.
pub fn noted<'a>(row: &'a Row, side: &str) -> Vec<(&'a str, Node)> {
    let read = |entry: &'a Value| {
        let node = match entry["link"].as_str() {
            Some(target) => Node::Link { target: target.into() },
            None => Node::Folder { mode: (entry["mode"].as_u64()? & 0o7777) as u32 },
        };
        Some((entry["path"].as_str()?, node))
    };
    row.evidence[side].as_array().into_iter().flatten().filter_map(read).collect()
}

pub fn link_or_folder(path: &Path) -> Option<Node> {
    let metadata = path.symlink_metadata().ok()?;
    if metadata.is_dir() {
        return Some(Node::Folder { mode: crate::base::sys::mode(&metadata) });
    }
    path.read_link().ok().map(|target| Node::Link { target })
}
