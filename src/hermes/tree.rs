//! What a folder holds, exactly: contents, modes, symlinks and empty folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::library::{BULKY, CACHES, is_one_of};
use crate::base::error::{IoContext, Result, if_present};
use crate::base::{read, sys};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    File { sha256: String, mode: u32 },
    Folder { mode: u32 },
    Link { target: PathBuf },
}

impl Node {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether they are equal but for their modes.
    pub fn has_content_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { sha256, .. }, Self::File { sha256: other, .. }) => sha256 == other,
            _ => self == other || (self.is_folder() && other.is_folder()),
        }
    }
}

/// Paths are relative to the top, which is the empty path. A missing top gives an empty tree.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: BTreeMap<PathBuf, Node>,
    /// Not looked into: repositories, installed packages, FIFOs and devices. In order.
    pub left_out: Vec<PathBuf>,
}

/// `base/path`, without the trailing slash that joining an empty path would leave.
pub fn under(base: &Path, path: &Path) -> PathBuf {
    if path.as_os_str().is_empty() { base.to_owned() } else { base.join(path) }
}

/// Whether it is, or is inside, a folder that a tool fills again by itself.
pub fn is_cached(path: &Path) -> bool {
    path.iter().any(|part| is_one_of(part, &CACHES))
}

pub fn is_bulky(path: &Path) -> bool {
    path.iter().any(|part| is_one_of(part, &BULKY))
}

impl Tree {
    pub fn read(top: &Path) -> Result<Self> {
        let mut tree = Self::default();
        tree.add(top, PathBuf::new())?;
        Ok(tree)
    }

    fn add(&mut self, top: &Path, relative: PathBuf) -> Result<()> {
        let path = under(top, &relative);
        let Some(metadata) = if_present(fs::symlink_metadata(&path)).reading(&path)? else { return Ok(()) };
        let mode = sys::mode(&metadata);
        let node = if is_bulky(&relative) || !(metadata.is_dir() || metadata.is_file() || metadata.is_symlink()) {
            self.left_out.push(relative);
            return Ok(());
        } else if metadata.is_symlink() {
            Node::Link { target: fs::read_link(&path).reading(&path)? }
        } else if metadata.is_file() {
            Node::File { sha256: File::open(&path).and_then(hash).reading(&path)?, mode }
        } else if relative.iter().count() > read::DEPTH_LIMIT {
            return Err(read::too_deep(&path));
        } else {
            for entry in read::folder(&path)? {
                self.add(top, relative.join(entry.file_name()))?;
            }
            Node::Folder { mode }
        };
        self.nodes.insert(relative, node);
        Ok(())
    }

    /// The part at and below `top`.
    pub fn subtree(&self, top: &Path) -> Self {
        let inside = self
            .nodes
            .range(top.to_owned()..)
            .map_while(|(path, node)| Some((path.strip_prefix(top).ok()?.to_owned(), node.clone())));
        let first = self.left_out.partition_point(|path| path.as_path() < top);
        let left_out =
            self.left_out.iter().skip(first).map_while(|path| path.strip_prefix(top).ok()).map(Path::to_owned);
        Self { nodes: inside.collect(), left_out: left_out.collect() }
    }

    /// The same tree, with the nodes that `is_omitted` picks and all inside them left out.
    pub fn omitting(&self, is_omitted: impl Fn(&Path, &Node) -> bool) -> Self {
        let (mut tree, mut omitted) = (Self::default(), BTreeSet::new());
        for (path, node) in &self.nodes {
            if path.ancestors().any(|above| omitted.contains(above)) {
                continue;
            }
            if is_omitted(path, node) {
                omitted.insert(path.as_path());
            } else {
                tree.nodes.insert(path.clone(), node.clone());
            }
        }
        let outside = self.left_out.iter().filter(|path| !path.ancestors().any(|above| omitted.contains(above)));
        tree.left_out = outside.map(PathBuf::as_path).chain(omitted.iter().copied()).map(Path::to_owned).collect();
        tree.left_out.sort();
        tree
    }

    /// Each regular file and its hash.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.nodes.iter().filter_map(|(path, node)| match node {
            Node::File { sha256, .. } => Some((path.as_path(), sha256.as_str())),
            _ => None,
        })
    }

    /// Whether it is folders and nothing else.
    pub fn is_hollow(&self) -> bool {
        self.left_out.is_empty() && self.nodes.values().all(|node| matches!(node, Node::Folder { .. }))
    }

    /// Equal for equal trees. Journals store it, so the recipe is part of their format.
    pub fn digest(&self) -> String {
        let mut hasher = Sha256::new();
        for (path, node) in &self.nodes {
            let detail = match node {
                Node::File { sha256, mode } => format!("f {mode:o} {sha256}"),
                Node::Folder { mode } => format!("d {mode:o}"),
                Node::Link { target } => format!("l {}", target.display()),
            };
            hasher.update(format!("{}\0{detail}\0", crate::base::text::slashed(path)));
        }
        hex::encode(hasher.finalize())
    }
}

/// The SHA-256 of a stream.
pub fn hash(mut reader: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), [0; 1 << 15]);
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(hex::encode(hasher.finalize())),
            Ok(count) => hasher.update(buffer.get(..count).unwrap_or_default()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// The hash of the file at `path`, through links; `None` where there is none.
pub fn hash_file(path: &Path) -> Result<Option<String>> {
    read::open(path)?.map(|(file, _)| hash(file).reading(path)).transpose()
}
