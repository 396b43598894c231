//! What paths once held. This is all that the ways back have in common, and all that the engine is given.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::disk::{SHARED_FILE, SHARED_FOLDER};
use crate::base::error::{Error, Result};
use crate::base::{read, sys, text};
use crate::hermes::Home;
use crate::hermes::snapshot::{self, Member};
use crate::hermes::tree::{self, Node, Tree};
use crate::messages::msg;

/// What comes out of a tarball is held in memory until it is written.
const MOST_BYTES: u64 = 2 << 30;

/// By path, relative to the home. A path that is not listed stays as it is.
pub type Past = BTreeMap<PathBuf, Old>;

#[derive(Clone)]
pub enum Old {
    /// Without a `mode`, a file that exists keeps its own.
    File {
        content: Vec<u8>,
        mode: Option<u32>,
    },
    Link {
        target: PathBuf,
    },
    /// The `mode` is for a folder that is missing.
    Folder {
        mode: u32,
    },
    /// Something of which no copy was kept, such as a `.git`, and which is now at this other path.
    NowAt(PathBuf),
    /// A folder goes only if all that is in it goes.
    Absent,
}

/// Marks `path` as absent, and with it the folders inside `top` that this leaves empty.
pub fn absent_with_folders(home: &Home, path: &Path, top: &Path, past: &mut Past) {
    past.insert(path.to_owned(), Old::Absent);
    for folder in path.ancestors().skip(1).take_while(|folder| *folder != top) {
        if !home.path(folder).is_symlink() {
            past.entry(folder.to_owned()).or_insert(Old::Absent);
        }
    }
}

/// The members of a tarball to which `place_of` gives a place.
pub fn from_tarball(tarball: &Path, place_of: impl Fn(&Path) -> Option<PathBuf>) -> Result<Past> {
    let mut past = Past::new();
    let mut room = MOST_BYTES;
    let mut hard_links: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
    snapshot::unpack(tarball, |path, member| {
        match (place_of(path), member) {
            (Some(place), Member::Same { original }) => hard_links.entry(original).or_default().push(place),
            (Some(place), member) => add_member(tarball, member, vec![place], &mut room, &mut past)?,
            (None, _) => {}
        }
        Ok(())
    })?;
    // Their content has gone by under the file's first name, which may not have been wanted.
    if !hard_links.is_empty() {
        snapshot::unpack(tarball, |path, member| match hard_links.remove(path) {
            Some(places) => add_member(tarball, member, places, &mut room, &mut past),
            None => Ok(()),
        })?;
    }
    Ok(past)
}

fn add_member(tarball: &Path, member: Member<'_>, places: Vec<PathBuf>, room: &mut u64, past: &mut Past) -> Result<()> {
    let old = match member {
        Member::Folder { mode } => Old::Folder { mode },
        Member::Link { target } => Old::Link { target },
        Member::File { mode, size, content } => {
            *room = room.checked_sub(size.saturating_mul(places.len() as u64)).ok_or_else(|| too_large(tarball))?;
            Old::File { content: read::stream(content, size, tarball)?, mode: Some(mode) }
        }
        Member::Same { .. } => return Ok(()),
    };
    let copies = std::iter::repeat_n(old, places.len());
    past.extend(places.into_iter().zip(copies));
    Ok(())
}

fn too_large(tarball: &Path) -> Error {
    let fault = msg!("restore-too-large", "has more than {$limit} GiB to bring back", limit = MOST_BYTES >> 30);
    Error::new(fault).at(tarball).hint(msg!("restore-too-large-hint", "unpack the largest files with tar first"))
}

/// What is at and under `top` in `past`, as it will read from the disk once it is built.
pub(super) fn tree_of(past: &Past, top: &Path) -> Tree {
    let mut tree = Tree::default();
    for (path, old) in past {
        let Ok(path) = path.strip_prefix(top) else { continue };
        for above in path.ancestors().skip(1) {
            tree.nodes.entry(above.to_owned()).or_insert(Node::Folder { mode: sys::effective_mode(SHARED_FOLDER) });
        }
        let node = match old {
            Old::File { content, mode } => {
                Node::File { sha256: text::sha256(content), mode: sys::effective_mode(mode.unwrap_or(SHARED_FILE)) }
            }
            Old::Link { target } => Node::Link { target: target.clone() },
            Old::Folder { mode } => Node::Folder { mode: sys::effective_mode(*mode) },
            Old::NowAt(_) | Old::Absent => continue,
        };
        tree.nodes.insert(path.to_owned(), node);
    }
    tree.nodes.retain(|path, _| !tree::is_bulky(path));
    tree
}
