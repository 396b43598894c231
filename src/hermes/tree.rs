//! What a folder holds, exactly: contents, modes, symlinks and empty folders.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::library::{BULKY, is_one_of};
use super::read;
use crate::error::{Error, IoContext, Result, if_present};
use crate::sys;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    File { sha256: String, mode: u32 },
    Folder { mode: u32 },
    Link { target: PathBuf },
}

/// Paths are relative to the top, which is the empty path. A missing top gives an empty tree.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: BTreeMap<PathBuf, Node>,
    /// Not looked into: repositories, installed packages, FIFOs and devices.
    pub left_out: Vec<PathBuf>,
}

/// `base/path`, without the trailing slash that joining an empty path would leave.
pub fn under(base: &Path, path: &Path) -> PathBuf {
    if path.as_os_str().is_empty() { base.to_owned() } else { base.join(path) }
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
            return Err(Error::damaged(&path, "is more than 64 folders deep").hint("flatten or remove it"));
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
        let left_out = self.left_out.iter().filter_map(|path| path.strip_prefix(top).ok()).map(Path::to_owned);
        Self { nodes: inside.collect(), left_out: left_out.collect() }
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
            hasher.update(format!("{}\0{detail}\0", crate::text::slashed(path)));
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
