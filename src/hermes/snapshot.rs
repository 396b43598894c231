//! `skills/.curator_backups/`: the whole skills folder as a tarball, with a manifest.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use serde_json::Value;
use tar::{EntryType, Header};

use super::gzip;
use super::library::{self, BULKY, CACHES, is_one_of};
use super::tree::{self, Node, Tree};
use crate::base::error::{Error, IoContext, Result, if_present};
use crate::base::{read, sys};
use crate::messages::{Message, msg};

pub const FOLDER: &str = "skills/.curator_backups";
pub const TARBALL: &str = "skills.tar.gz";
pub const MANIFEST: &str = "manifest.json";
pub const CRON_JOBS: &str = "cron-jobs.json";

pub const ID_LAYOUT: &str = "%Y-%m-%dT%H-%M-%SZ";
/// Ends the name of a snapshot that Hermes would restore wrongly, so that it does not list it.
pub const OURS_ONLY: &str = "-upkeep";
/// Ends the name of a snapshot that holds the only copy of something. Nobody rotates it out.
pub const KEPT: &str = "-kept";
/// The field that only our manifests have.
pub const OWN_FIELD: &str = "upkeep";

/// The archive, from `skills/`.
pub const ARCHIVE: &str = ".archive";
const LEDGER: &str = ".curator_ledger.jsonl";
const LOCKS: &str = ".locks";
/// Hermes 0.22 takes a folder of such a name for a virtual environment, whatever it holds.
const ENVIRONMENTS: [&str; 2] = ["env", ".env"];

/// Whether Hermes 0.22 leaves this out of its snapshots, where we and older versions pack it.
pub fn hermes_omits(path: &Path, node: &Node) -> bool {
    let Some(name) = path.file_name() else { return false };
    let is_nested = path.parent() != Some(Path::new(""));
    (node.is_folder() && (is_one_of(name, &ENVIRONMENTS) || is_one_of(name, &CACHES)))
        || (is_nested && is_one_of(name, &[".curator_backups", ".hub", ARCHIVE, LEDGER, LOCKS]))
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub id: String,
    /// Relative to the home.
    pub dir: PathBuf,
    /// The size of the tarball; `None` where it is missing.
    pub bytes: Option<u64>,
}

impl Snapshot {
    pub fn tarball(&self, root: &Path) -> PathBuf {
        root.join(&self.dir).join(TARBALL)
    }

    /// Null where it is missing or damaged: nothing depends on it.
    pub fn manifest(&self, root: &Path) -> Value {
        read::json(&root.join(&self.dir).join(MANIFEST)).ok().flatten().unwrap_or_default()
    }

    /// The time and counter that begin its id, by which snapshots are ordered.
    pub fn stem(&self) -> &str {
        self.id.trim_end_matches(OURS_ONLY).trim_end_matches(KEPT)
    }
}

/// Oldest first.
pub fn list(root: &Path) -> Result<Vec<Snapshot>> {
    let snapshots = read::names(&root.join(FOLDER))?.into_iter().map(|id| {
        let dir = Path::new(FOLDER).join(&id);
        Snapshot { bytes: fs::metadata(root.join(&dir).join(TARBALL)).ok().map(|file| file.len()), id, dir }
    });
    let mut snapshots: Vec<_> =
        snapshots.filter(|snapshot| is_stem(snapshot.stem()) && root.join(&snapshot.dir).is_dir()).collect();
    snapshots.sort_by(|a, b| a.stem().cmp(b.stem()));
    Ok(snapshots)
}

fn is_stem(text: &str) -> bool {
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    matches!(shape.as_str(), "0000-00-00T00-00-00Z" | "0000-00-00T00-00-00Z-00")
}

/// What a snapshot of the skills folder would hold.
pub struct Survey {
    members: Vec<PathBuf>,
    omitted: Vec<&'static str>,
    may_be_current: bool,
    /// Hermes's rollback replaces the whole folder, so it would delete what a snapshot omits, and
    /// it fails halfway on a link that leads outside.
    pub safe_for_hermes: bool,
}

impl Survey {
    /// `hermes_omits_history` is what the home's version says. With `needs_archive` the archive is packed in any case.
    pub fn take(root: &Path, hermes_omits_history: Option<bool>, needs_archive: bool) -> Result<Self> {
        let (is_current, may_be_current) = (hermes_omits_history == Some(true), hermes_omits_history != Some(false));
        let mut omitted = vec![".curator_backups", ".hub", ".locks/curator-run"];
        // In doubt the ledger is left out: an older Hermes saves it before deleting it, and a current one
        // would rewind it with no copy. The archive is packed, or an older one would delete it all.
        if may_be_current {
            omitted.extend([LEDGER, LOCKS]);
        }
        if is_current && !needs_archive {
            omitted.push(ARCHIVE);
        }
        let safe_for_hermes = !(is_current && needs_archive);
        let mut survey = Self { members: Vec::new(), omitted, may_be_current, safe_for_hermes };
        survey.add(&root.join(library::FOLDER), Path::new(""))?;
        Ok(survey)
    }

    fn add(&mut self, base: &Path, parent: &Path) -> Result<()> {
        let depth = parent.iter().count();
        if depth > read::DEPTH_LIMIT {
            return Err(read::too_deep(&base.join(parent)));
        }
        for entry in read::folder(&base.join(parent))? {
            let member = parent.join(entry.file_name());
            let Some(kind) = if_present(entry.file_type()).reading(&entry.path())? else { continue };
            if self.omitted.iter().any(|never| member == Path::new(never)) {
                continue;
            }
            if is_one_of(&entry.file_name(), &BULKY) || !(kind.is_dir() || kind.is_file() || kind.is_symlink()) {
                self.safe_for_hermes = false;
                continue;
            }
            // A current Hermes would put it in place of the live one, of which it saves no copy.
            if self.may_be_current && kind.is_dir() && is_one_of(&entry.file_name(), &ENVIRONMENTS) {
                self.safe_for_hermes = false;
            }
            if kind.is_symlink() {
                let target = fs::read_link(entry.path()).reading(&entry.path())?;
                let climbs = target.components().filter(|part| *part == Component::ParentDir).count();
                self.safe_for_hermes &= !target.has_root() && climbs <= depth;
            }
            self.members.push(member.clone());
            if kind.is_dir() {
                self.add(base, &member)?;
            }
        }
        Ok(())
    }

    pub fn pack(&self, root: &Path, out: &mut dyn Write) -> io::Result<()> {
        let mut tar = tar::Builder::new(gzip::encoder(out));
        for member in &self.members {
            let path = root.join(library::FOLDER).join(member);
            // Hermes's temporary files come and go while we work.
            if_present(append(&mut tar, &path, member))
                .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
        }
        tar.into_inner()?.finish().map(drop)
    }
}

/// Adds the file, link or folder at `path` as `member`, without what is inside it.
pub fn append(tar: &mut tar::Builder<impl Write>, path: &Path, member: &Path) -> io::Result<()> {
    let (metadata, mut header) = (fs::symlink_metadata(path)?, Header::new_gnu());
    header.set_metadata(&metadata);
    header.set_mode(sys::mode(&metadata));
    if metadata.is_symlink() {
        tar.append_link(&mut header, member, fs::read_link(path)?)
    } else if metadata.is_file() {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        header.set_size(size);
        // The data must be as long as the header says, even if the file is being rewritten.
        tar.append_data(&mut header, member, file.chain(io::repeat(0)).take(size))
    } else {
        tar.append_data(&mut header, member, io::empty())
    }
}

pub enum Member<'a> {
    File {
        mode: u32,
        size: u64,
        content: &'a mut dyn Read,
    },
    Folder {
        mode: u32,
    },
    Link {
        target: PathBuf,
    },
    /// A hard link: the same file as an earlier member.
    Same {
        original: PathBuf,
    },
}

/// Shows `visit` each member, by its path inside `skills/`. A tarball in which a member would land
/// outside, by its name or through a link, is refused.
pub fn unpack(tarball: &Path, mut visit: impl FnMut(&Path, Member<'_>) -> Result<()>) -> Result<()> {
    let damaged = |fault: Message| Error::damaged(tarball, fault).hint(msg!("tarball-hint", "choose another snapshot"));
    let broken = |error: io::Error| {
        damaged(msg!("tarball-broken", "is not a whole tarball ({$cause})", cause = error.to_string()))
    };
    let inside = |path: &Path| {
        let parts: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        let stays = parts.components().all(|part| matches!(part, Component::Normal(_)))
            && parts.iter().count() <= read::DEPTH_LIMIT;
        if stays {
            return Ok(parts);
        }
        let member = path.display();
        Err(damaged(msg!("tarball-member-outside", "has a member that leaves the skills folder: {$member}", member)))
    };
    let (file, _) = read::open(tarball)?.ok_or_else(|| damaged(msg!("tarball-missing", "is missing")))?;
    let mut archive = tar::Archive::new(MultiGzDecoder::new(BufReader::new(file)));
    let mut leaves: HashMap<PathBuf, EntryType> = HashMap::new();
    for entry in archive.entries().map_err(broken)? {
        let mut entry = entry.map_err(broken)?;
        let path = inside(&entry.path().map_err(broken)?)?;
        if path.ancestors().any(|above| leaves.contains_key(above)) {
            let member = path.display();
            let fault =
                msg!("tarball-member-in-link", "has a member that goes through a link or file: {$member}", member);
            return Err(damaged(fault));
        }
        let (kind, mode) = (entry.header().entry_type(), sys::effective_mode(entry.header().mode().map_err(broken)?));
        let target = entry.link_name().map_err(broken)?.unwrap_or_default().into_owned();
        let member = match kind {
            _ if path.as_os_str().is_empty() => continue,
            EntryType::Directory => Member::Folder { mode },
            EntryType::Symlink => Member::Link { target },
            EntryType::Link => match inside(&target)? {
                original if leaves.get(&original).is_some_and(|kind| !kind.is_symlink() && !kind.is_hard_link()) => {
                    Member::Same { original }
                }
                _ => {
                    let member = path.display();
                    return Err(damaged(msg!("tarball-hard-link", "has a hard link to no file: {$member}", member)));
                }
            },
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Member::File { mode, size: entry.size(), content: &mut entry }
            }
            _ => continue,
        };
        visit(&path, member)?;
        if kind != EntryType::Directory {
            leaves.insert(path, kind);
        }
    }
    // The checksum is at the very end of the stream.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(broken)
}

/// What a tarball holds, as it would read from the disk once unpacked.
pub fn contents(tarball: &Path) -> Result<Tree> {
    let mut tree = Tree::default();
    unpack(tarball, |path, member| {
        let node = match member {
            Member::File { mode, content, .. } => {
                Some(Node::File { sha256: tree::hash(content).reading(tarball)?, mode })
            }
            Member::Folder { mode } => Some(Node::Folder { mode }),
            Member::Link { target } => Some(Node::Link { target }),
            Member::Same { original } => tree.nodes.get(&original).cloned(),
        };
        for above in path.ancestors().skip(1) {
            tree.nodes.entry(above.to_owned()).or_insert(Node::Folder { mode: sys::effective_mode(0o755) });
        }
        tree.nodes.extend(node.map(|node| (path.to_owned(), node)));
        Ok(())
    })?;
    let tops = tree.nodes.keys().filter(|path| tree::is_bulky(path) && !path.parent().is_some_and(tree::is_bulky));
    tree.left_out = tops.cloned().collect();
    tree.nodes.retain(|path, _| !tree::is_bulky(path));
    Ok(tree)
}
