//! All that differs between operating systems. No other file has a `cfg` for one.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

pub use imp::*;

/// Long enough for Hermes, a virus scanner or the search index to finish reading a file.
const PATIENCE: Duration = Duration::from_secs(3);

/// The user and group of a file, where the system has such a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    user: u32,
    group: u32,
}

impl Owner {
    pub fn is_same_user(self, other: Self) -> bool {
        self.user == other.user
    }
}

/// Whether the cause may be that another program has the file open, or a file in the folder. Only Windows minds that.
pub fn may_be_in_use(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    WINDOWS && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Tries again for a while if a file is in use.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if may_be_in_use(&error) && started.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 100),
            result => return result,
        }
    }
}

pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::rename(&from, &to))
}

#[cfg(unix)]
mod imp {
    use std::fs::{self, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::{Path, PathBuf};

    use super::Owner;

    pub const WINDOWS: bool = false;

    /// Python's `sys.platform`, which a skill's `platforms` is compared with.
    pub const PYTHON_PLATFORM: &str = if cfg!(target_os = "macos") { "darwin" } else { "linux" };

    pub fn default_home() -> Option<PathBuf> {
        std::env::home_dir().map(|home| home.join(".hermes"))
    }

    /// Where programs keep what must outlast them, and is no setting.
    pub fn state_folder() -> Option<PathBuf> {
        let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
        let named = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        named.or_else(|| Some(std::env::home_dir()?.join(usual)))
    }

    /// A path as it is stored, whether or not it is text.
    pub fn path_bytes(path: &Path) -> Vec<u8> {
        path.as_os_str().as_encoded_bytes().to_vec()
    }

    pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
    }

    /// What changes whenever a file is written or replaced, even if its size and date are put back.
    pub fn change_marks(metadata: &Metadata) -> [i64; 3] {
        [metadata.ctime(), metadata.ctime_nsec(), metadata.ino().cast_signed()]
    }

    pub fn owner(metadata: &Metadata) -> Owner {
        Owner { user: metadata.uid(), group: metadata.gid() }
    }

    /// Only root can give a file away, and only root needs to, so a refusal is no error.
    pub fn give(path: &Path, to: Owner) -> io::Result<()> {
        if owner(&fs::symlink_metadata(path)?) == to {
            return Ok(());
        }
        match std::os::unix::fs::lchown(path, Some(to.user), Some(to.group)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
            other => other,
        }
    }

    /// Tells file systems apart.
    pub fn device(metadata: &Metadata) -> u64 {
        metadata.dev()
    }

    /// What a user other than root can still write to the file system of `path`, where it says.
    pub fn free_bytes(path: &Path) -> Option<u64> {
        let disk = rustix::fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0)?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    /// Whether a write would be allowed, without making one.
    pub fn may_write(path: &Path) -> io::Result<()> {
        Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
    }

    /// Rust opens `/dev/null` for reading and writing in the place of a closed stdout, and hides the error from one
    /// that is open only for reading. A shell's `>/dev/null` is open only for writing, and is the user's choice.
    pub fn is_stdout_closed() -> bool {
        use rustix::fs::{FileType, OFlags, fcntl_getfl, fstat, stat};
        let Ok(access) = fcntl_getfl(io::stdout()).map(|flags| flags & OFlags::RWMODE) else { return true };
        let (Ok(out), Ok(null)) = (fstat(io::stdout()), stat("/dev/null")) else { return false };
        let is_null = FileType::from_raw_mode(out.st_mode) == FileType::CharacterDevice && out.st_rdev == null.st_rdev;
        access == OFlags::RDONLY || (access == OFlags::RDWR && is_null)
    }

    /// A time that is no earlier than the file's last rename.
    pub fn last_moved(metadata: &Metadata) -> io::Result<std::time::SystemTime> {
        Ok(std::time::UNIX_EPOCH + std::time::Duration::from_secs(metadata.ctime().max(0).unsigned_abs()))
    }

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o777
    }

    /// The mode that a file given `mode` reads back with.
    pub fn effective_mode(mode: u32) -> u32 {
        mode & 0o777
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(mode))
    }

    /// Options under which a new file is never, even briefly, readable by others.
    pub fn private_file() -> OpenOptions {
        let mut options = OpenOptions::new();
        options.mode(0o600);
        options
    }

    pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    /// Starts a file on its way to the disk without waiting. Many files are then synced in a third of the time.
    pub fn start_sync(_file: &File) {
        #[cfg(target_os = "linux")]
        rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed).ok();
    }

    pub fn sync_folder(path: &Path) -> io::Result<()> {
        match File::open(path)?.sync_all() {
            // Some network and FUSE file systems cannot sync a folder.
            Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
            other => other,
        }
    }

    pub fn touch_folder(path: &Path, time: std::time::SystemTime) -> io::Result<()> {
        File::open(path)?.set_modified(time)
    }
}

#[cfg(windows)]
mod imp {
    use std::fs::{Metadata, OpenOptions};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use super::Owner;

    pub const WINDOWS: bool = true;

    pub const PYTHON_PLATFORM: &str = "win32";

    pub fn default_home() -> Option<PathBuf> {
        let local = std::env::var_os("LOCALAPPDATA").map(PathBuf::from);
        Some(local.or_else(|| Some(std::env::home_dir()?.join("AppData").join("Local")))?.join("hermes"))
    }

    pub fn state_folder() -> Option<PathBuf> {
        default_home()?.parent().map(Path::to_owned)
    }

    pub fn path_bytes(path: &Path) -> Vec<u8> {
        path.to_string_lossy().replace('\\', "/").into_bytes()
    }

    pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    pub fn change_marks(metadata: &Metadata) -> [i64; 3] {
        [std::os::windows::fs::MetadataExt::creation_time(metadata).cast_signed(), 0, 0]
    }

    pub fn owner(_: &Metadata) -> Owner {
        Owner { user: 0, group: 0 }
    }

    // A new file inherits its folder's access list, so there is no owner or mode to carry over.
    pub fn give(_: &Path, _: Owner) -> io::Result<()> {
        Ok(())
    }

    // The standard library does not give it. A mounted drive is a link, and so is not entered anyway.
    pub fn device(_: &Metadata) -> u64 {
        0
    }

    pub fn free_bytes(path: &Path) -> Option<u64> {
        fs4::available_space(path).ok()
    }

    // An access list can only be tested by writing.
    pub fn may_write(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn is_stdout_closed() -> bool {
        std::os::windows::io::AsRawHandle::as_raw_handle(&io::stdout()).is_null()
    }

    // The standard library does not give NTFS's change time, so the move may have been just now.
    pub fn last_moved(_: &Metadata) -> io::Result<std::time::SystemTime> {
        Ok(std::time::SystemTime::now())
    }

    pub fn mode(_: &Metadata) -> u32 {
        effective_mode(0)
    }

    pub fn effective_mode(_: u32) -> u32 {
        0o755
    }

    pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn private_file() -> OpenOptions {
        OpenOptions::new()
    }

    pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
        if link.with_file_name(target).is_dir() {
            std::os::windows::fs::symlink_dir(target, link)
        } else {
            std::os::windows::fs::symlink_file(target, link)
        }
    }

    pub fn start_sync(_: &std::fs::File) {}

    // NTFS journals its folders itself.
    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn touch_folder(path: &Path, time: std::time::SystemTime) -> io::Result<()> {
        const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        let mut options = OpenOptions::new();
        options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        options.open(path)?.set_modified(time)
    }
}
