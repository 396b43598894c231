//! What a snapshot says of its skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::Result;
use crate::base::read;
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::hermes::snapshot::{self, Member};

/// The skills and usage records in a snapshot.
#[derive(Default)]
pub struct Inventory {
    /// Each skill's name, by its folder.
    pub names: BTreeMap<PathBuf, String>,
    pub records: Value,
}

impl Inventory {
    pub fn read(tarball: &Path) -> Result<Self> {
        let mut inventory = Self::default();
        snapshot::unpack(tarball, |path, member| {
            match (member, path.parent()) {
                (Member::File { content, .. }, Some(dir)) if path.ends_with(SKILL_FILE) => {
                    inventory.names.insert(
                        dir.to_owned(),
                        Skill::new(Path::new(""), dir, read::stream(content, read::TEXT_LIMIT, path)).name,
                    );
                }
                (Member::File { content, .. }, _) if path == Path::new(".usage.json") => {
                    inventory.records =
                        read::parse_json(&read::stream(content, read::DATA_LIMIT, path)?).unwrap_or_default();
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(inventory)
    }
}
