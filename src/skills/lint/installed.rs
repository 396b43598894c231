//! Whether a bundled or hub skill still has the hash that Hermes noted on installing it.

use std::io::Read;
use std::path::{Path, PathBuf};

use md5::Md5;
use sha2::{Digest, Sha256};

use super::context::LintedSkill;
use crate::base::error::{IoContext, Result};
use crate::base::read;
use crate::base::text::slashed;
use crate::hermes::origin::{HubEntry, Origin};
use crate::hermes::tree;

impl LintedSkill<'_> {
    /// The hub's record of this very folder.
    pub fn hub_entry(&self) -> Option<&HubEntry> {
        let entry = self.home?.provenance().ok()?.hub_entry(self)?;
        (!self.external && entry.install_path == self.key).then_some(entry)
    }

    pub fn manifest_hash(&self) -> Option<&str> {
        let hash = self.home?.provenance().ok()?.bundled_hashes.get(&self.name)?;
        (self.status.origin == Some(Origin::Bundled)).then_some(hash)
    }

    /// Whether every word in it is shown to be its author's. This reads all its files.
    pub fn is_as_installed(&self) -> bool {
        if let Some(hash) = self.manifest_hash() {
            let Ok(mut files) = files_of(&self.dir) else { return false };
            files.retain(|file| !is_litter(file));
            return has_manifest_hash(&self.dir, &files, hash).unwrap_or(false);
        }
        self.hub_entry().is_some_and(|entry| has_hub_hash(&self.dir, entry, false).unwrap_or(false))
    }

    /// Whether its words are Hermes's own, as far as can be told.
    pub fn is_by_hermes(&self) -> bool {
        self.status.origin == Some(Origin::Bundled) && self.is_as_installed()
    }
}

/// Paths from `dir`, in the order in which Hermes hashes them.
pub fn files_of(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(dir).max_depth(read::DEPTH_LIMIT) {
        let entry = entry.map_err(std::io::Error::from).reading(dir)?;
        if entry.file_type().is_file() || (entry.path_is_symlink() && entry.path().is_file()) {
            files.extend(entry.path().strip_prefix(dir).map(Path::to_owned));
        }
    }
    files.sort();
    if crate::base::sys::WINDOWS {
        files.sort_by_cached_key(|path| caseless(path));
    }
    Ok(files)
}

fn caseless(path: &Path) -> PathBuf {
    slashed(path).to_lowercase().into()
}

/// What a file manager or Python leaves in a folder by itself.
pub fn is_litter(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".ds_store", "thumbs.db", "desktop.ini", ".directory"].contains(&name.as_str())
        || name.starts_with("._")
        || tree::is_cached(file)
}

pub fn has_manifest_hash(dir: &Path, files: &[PathBuf], hash: &str) -> Result<bool> {
    let labelled: Vec<_> = files.iter().map(|file| (file.to_string_lossy().into_owned(), file.clone())).collect();
    Ok(digest::<Md5>(dir, &labelled)? == hash)
}

/// Releases and systems differ in how they sort and name the files. With `ignoring_added`, only the files that were
/// installed count. An entry without a hash has nothing to match.
pub fn has_hub_hash(dir: &Path, entry: &HubEntry, ignoring_added: bool) -> Result<bool> {
    let Some(hash) = entry.content_hash.as_deref().and_then(|hash| hash.strip_prefix("sha256:")) else {
        return Ok(false);
    };
    let all = files_of(dir)?;
    let tidy = all.iter().filter(|file| !is_litter(file)).cloned().collect();
    let listed = all.iter().filter(|file| entry.files.contains(&slashed(file))).cloned().collect();
    let mut tried = Vec::new();
    for by_parts in [tidy, all].into_iter().chain((ignoring_added && !entry.files.is_empty()).then_some(listed)) {
        let (mut by_text, mut by_caseless): (Vec<PathBuf>, Vec<PathBuf>) = (by_parts.clone(), by_parts.clone());
        by_text.sort_by_cached_key(|path| slashed(path));
        by_caseless.sort_by_cached_key(|path| caseless(path));
        let labels: [fn(&Path) -> String; 3] =
            [|file| slashed(file) + "\0", |file| slashed(file).replace('/', "\\") + "\0", |_| String::new()];
        for (label, files) in labels.iter().flat_map(|label| [&by_parts, &by_text, &by_caseless].map(|it| (label, it)))
        {
            let labelled: Vec<_> = files.iter().map(|file| (label(file), file.clone())).collect();
            if !tried.contains(&labelled) && digest::<Sha256>(dir, &labelled)?.starts_with(hash) {
                return Ok(true);
            }
            tried.push(labelled);
        }
    }
    Ok(false)
}

/// Of each label and then the bytes of its file.
fn digest<D: Digest>(dir: &Path, labelled: &[(String, PathBuf)]) -> Result<String> {
    let mut hasher = D::new();
    let mut buffer = Vec::new();
    for (label, file) in labelled {
        let path = dir.join(file);
        hasher.update(label);
        let Some((mut content, _)) = read::open(&path)? else { continue };
        while content.by_ref().take(1 << 16).read_to_end(&mut buffer).reading(&path)? > 0 {
            hasher.update(&buffer);
            buffer.clear();
        }
    }
    Ok(hex::encode(hasher.finalize()))
}
