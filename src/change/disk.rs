//! Durable writes that keep a file's owner, mode and links.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, IoContext, Operation, Result, if_present};
use crate::base::sys;
use crate::messages::msg;
use crate::store;

pub const PRIVATE_FILE: u32 = 0o600;
pub const PRIVATE_FOLDER: u32 = 0o700;
pub const SHARED_FILE: u32 = 0o644;
pub const SHARED_FOLDER: u32 = 0o755;

/// One name will do, since there is one writer; and a leftover can be found without a search.
const TEMPORARY: &str = ".upkeep-tmp";

pub struct Disk {
    root: PathBuf,
    /// The home's. New files get it, so that a run by root does not lock Hermes out.
    owner: sys::Owner,
}

/// A folder of private files that does not exist yet.
pub struct NewFolder {
    /// Relative to the home.
    pub path: PathBuf,
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Disk {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), owner: sys::owner(&fs::metadata(root).reading(root)?) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Gives something that we have just made its owner and mode.
    pub fn claim(&self, path: &Path, mode: Option<u32>) -> Result<()> {
        sys::give(path, self.owner).cannot(Operation::SetAttributes, path)?;
        mode.map_or(Ok(()), |mode| sys::set_mode(path, mode).cannot(Operation::SetAttributes, path))
    }

    /// Makes a folder and those above it.
    pub fn make_folder(&self, path: &Path, mode: u32) -> Result<()> {
        let missing: Vec<_> = path.ancestors().take_while(|above| !above.is_dir()).collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Err(_) if folder.is_dir() => continue,
                made => made.cannot(Operation::Create, folder)?,
            }
            self.claim(folder, Some(mode))?;
            self.sync([parent(folder)])?;
        }
        Ok(())
    }

    /// Makes a new file and syncs it. Its folder is the caller's to sync.
    pub fn create(&self, path: &Path, mode: u32, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<File> {
        Draft::write(path, mode, self.owner, fill)?.sync()
    }

    /// Makes a new file, to be synced later: that is quicker for many at once than for each in turn.
    pub fn draft(&self, path: &Path, mode: u32, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Draft> {
        Draft::write(path, mode, self.owner, fill).inspect(|draft| sys::start_sync(&draft.file))
    }

    /// Replaces a file in one step, through symlinks. `mode` is for a file that is new.
    pub fn replace(&self, path: &Path, mode: u32, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mode = if_present(fs::metadata(path)).reading(path)?.map_or(mode, |file| sys::mode(&file));
        self.replace_with_mode(path, mode, fill)
    }

    /// Likewise, and a file that exists gets `mode` too.
    pub fn replace_with_mode(
        &self,
        path: &Path,
        mode: u32,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let target = through_links(path)?;
        self.make_folder(parent(&target), SHARED_FOLDER)?;
        self.replace_by_way_of(&target.with_file_name(TEMPORARY), &target, mode, fill)
    }

    /// Replaces one of our own files.
    pub fn store(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let path = self.root.join(path);
        self.make_folder(parent(&path), PRIVATE_FOLDER)?;
        self.replace_by_way_of(&self.root.join(store::FOLDER).join(TEMPORARY), &path, PRIVATE_FILE, |out| {
            out.write_all(bytes)
        })
    }

    fn replace_by_way_of(
        &self,
        temporary: &Path,
        path: &Path,
        mode: u32,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let owner = if_present(fs::metadata(path)).reading(path)?.map_or(self.owner, |file| sys::owner(&file));
        self.remove(temporary)?;
        let replaced = Draft::write(temporary, mode, owner, fill)
            .and_then(Draft::sync)
            .map(drop)
            .and_then(|()| sys::rename(temporary, path).cannot(Operation::Replace, path));
        if let Err(error) = replaced {
            self.remove(temporary)?;
            return Err(error.at(path));
        }
        self.sync([parent(path)])
    }

    /// Adds a folder with one rename.
    pub fn add_folder(&self, folder: &NewFolder) -> Result<()> {
        let path = self.root.join(&folder.path);
        let temporary = path.with_file_name(".upkeep-new");
        self.remove(&temporary)?;
        self.make_folder(&temporary, PRIVATE_FOLDER)?;
        for (name, bytes) in &folder.files {
            self.create(&temporary.join(name), PRIVATE_FILE, |out| out.write_all(bytes))?;
        }
        self.sync([temporary.as_path()])?;
        sys::rename(&temporary, &path).cannot(Operation::Write, &path)?;
        self.sync([parent(&path)])
    }

    /// Removes the temporary file that an interrupted [`Self::replace`] of `path` may have left.
    pub fn remove_temporary(&self, path: &Path) -> Result<()> {
        self.remove(&through_links(path)?.with_file_name(TEMPORARY))
    }

    pub fn sync<'a>(&self, folders: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let folders: BTreeSet<_> = folders.into_iter().collect();
        folders
            .into_iter()
            .try_for_each(|folder| if_present(sys::sync_folder(folder)).map(drop).cannot(Operation::Write, folder))
    }

    /// Removes a file, a link or a whole folder, if it is there. Links are never followed.
    pub fn remove(&self, path: &Path) -> Result<()> {
        let Some(metadata) = if_present(fs::symlink_metadata(path)).reading(path)? else { return Ok(()) };
        if !metadata.is_dir() {
            return sys::patiently(|| fs::remove_file(path)).cannot(Operation::Remove, path);
        }
        let removed = sys::patiently(|| fs::remove_dir_all(path)).or_else(|error| {
            if error.kind() != io::ErrorKind::PermissionDenied {
                return Err(error);
            }
            // Nothing can be removed from a read-only folder.
            let folders = walkdir::WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir());
            folders.into_iter().try_for_each(|folder| sys::set_mode(folder.path(), PRIVATE_FOLDER))?;
            fs::remove_dir_all(path)
        });
        removed.cannot(Operation::Remove, path)
    }

    /// Removes a folder if it is empty, and tells whether it is gone.
    pub fn remove_if_empty(&self, path: &Path) -> Result<bool> {
        match fs::read_dir(path).map(|mut entries| entries.next().is_none()) {
            Ok(true) if !path.is_symlink() => match fs::remove_dir(path) {
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::DirectoryNotEmpty | io::ErrorKind::PermissionDenied) =>
                {
                    Ok(false)
                }
                removed => removed.map(|()| true).cannot(Operation::Remove, path),
            },
            other => Ok(other.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)),
        }
    }
}

/// A new file that may not be on the disk yet.
#[must_use]
pub struct Draft {
    file: File,
    path: PathBuf,
}

impl Draft {
    fn write(
        path: &Path,
        mode: u32,
        owner: sys::Owner,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let write = || {
            let mut out =
                BufWriter::with_capacity(1 << 16, sys::private_file().write(true).create_new(true).open(path)?);
            fill(&mut out)?;
            let file = out.into_inner()?;
            sys::give(path, owner)?;
            sys::set_mode(path, mode).map(|()| Self { file, path: path.to_owned() })
        };
        write().cannot(Operation::Write, path)
    }

    pub fn sync(self) -> Result<File> {
        self.file.sync_all().cannot(Operation::Write, &self.path).map(|()| self.file)
    }
}

/// Where a path leads, even if nothing is there yet.
pub fn through_links(path: &Path) -> Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..40 {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = parent(&target).join(fs::read_link(&target).reading(&target)?);
    }
    Err(Error::damaged(path, msg!("link-loop", "is a loop of symlinks")))
}
