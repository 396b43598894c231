//! How much the history keeps, and where its copy lies.

use std::path::PathBuf;

use serde::Deserialize;

use super::lenient::Positive;
use crate::hermes::Home;
use crate::store::database::copy;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenBackup {
    copy: Option<bool>,
    copy_folder: Option<String>,
    keep_days: Option<Positive>,
    max_mb: Option<Positive>,
    max_file_mb: Option<Positive>,
}

pub struct Backup {
    /// The copy's file. `None` if it is turned off, or would lie inside the home.
    pub copy: Option<PathBuf>,
    pub keep_days: u64,
    pub max_bytes: u64,
    pub max_file_bytes: u64,
    written: WrittenBackup,
}

impl Backup {
    pub(super) fn resolve(written: WrittenBackup) -> Self {
        let or = |number: &Option<Positive>, usual| number.as_ref().map_or(usual, |number| number.0);
        Self {
            copy: None,
            keep_days: or(&written.keep_days, 365),
            max_bytes: or(&written.max_mb, 200).saturating_mul(1 << 20),
            max_file_bytes: or(&written.max_file_mb, 8).min(64) << 20,
            written,
        }
    }

    pub(super) fn find_copy(&mut self, home: &Home) {
        let folder = match &self.written.copy_folder {
            _ if self.written.copy == Some(false) => None,
            Some(named) => Some(copy::folder_in(&home.config_or_empty().path(named, &home.root), &home.root)),
            None => copy::usual_folder(&home.root).filter(|folder| !folder.starts_with(&home.root)),
        };
        self.copy = folder.map(|folder| folder.join(copy::NAME));
    }
}
