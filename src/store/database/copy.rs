//! Where the second copy of a home's history lies. It must be found after the home has been wiped, with our settings
//! in it. So each home has a folder in the system's place for such things, which holds the copy or says where it is.

use std::path::{Path, PathBuf};

use crate::base::{read, sys, text};

pub const NAME: &str = "history.db";
/// Holds the path of a copy that a setting has moved.
pub const POINTER: &str = "moved-to";
/// Begins the name of a store that could not be used, beside the one that took its place.
pub const SET_ASIDE: &str = "history-set-aside-";

/// The folder under `parent` for the home at `root`.
pub fn folder_in(parent: &Path, root: &Path) -> PathBuf {
    let name = root.file_name().unwrap_or_default();
    // The home itself may have gone, or may have been a link.
    let above = root.parent().and_then(|above| above.canonicalize().ok());
    let whole = above.map_or_else(|| root.to_owned(), |above| above.join(name));
    let id: String = text::md5(sys::path_bytes(&whole)).chars().take(12).collect();
    parent.join(format!("{}-{id}", name.to_string_lossy().trim_start_matches('.')))
}

pub fn usual_folder(root: &Path) -> Option<PathBuf> {
    Some(folder_in(&sys::state_folder()?.join("hermes-upkeep"), root))
}

/// The copy that was written last, if there is one.
pub fn find(root: &Path) -> Option<PathBuf> {
    let folder = usual_folder(root)?;
    let moved = read::bytes(&folder.join(POINTER), 1 << 16).ok().flatten().map(sys::path_from_bytes);
    moved.into_iter().chain([folder.join(NAME)]).find(|path| path.is_file())
}

/// The profiles of the root home `top` that have a copy, whether or not they are still there.
pub fn profiles_of(top: &Path) -> Vec<PathBuf> {
    let names = sys::state_folder().and_then(|state| read::names(&state.join("hermes-upkeep")).ok());
    let root_of = |name: String| {
        let root = top.join("profiles").join(name.rsplit_once('-')?.0);
        (usual_folder(&root)?.ends_with(&name) && find(&root).is_some()).then_some(root)
    };
    names.unwrap_or_default().into_iter().filter_map(root_of).collect()
}

/// The stores that were set aside from `store`, oldest first.
pub fn set_aside_from(store: &Path) -> Vec<PathBuf> {
    let names = store.parent().and_then(|folder| read::names(folder).ok()).unwrap_or_default();
    let names = names.into_iter().filter(|name| name.starts_with(SET_ASIDE) && name.ends_with(".db"));
    names.map(|name| store.with_file_name(name)).collect()
}
