//! `pending/{skills,memory}/`: writes that wait for the user's approval.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

#[derive(Clone, Debug)]
pub struct Pending {
    pub id: String,
    /// `skills` or `memory`, which is also the chat command that settles it.
    pub subsystem: &'static str,
    /// Relative to the home.
    pub path: PathBuf,
    pub summary: String,
    pub created: Option<Time>,
    /// The arguments of the tool call.
    pub payload: Value,
}

/// Each staged write, or why it cannot be read: one bad file does not hide the others.
pub fn list(root: &Path) -> Vec<Result<Pending>> {
    let in_folder = |subsystem| {
        let folder = Path::new("pending").join(subsystem);
        let one = |name: &String| Some(read_one(root, subsystem, name.strip_suffix(".json")?, folder.join(name)));
        read::names(&root.join(&folder))
            .map_or_else(|error| vec![Err(error)], |names| names.iter().filter_map(one).collect())
    };
    ["skills", "memory"].into_iter().flat_map(in_folder).collect()
}

fn read_one(root: &Path, subsystem: &'static str, id: &str, path: PathBuf) -> Result<Pending> {
    let record = Value::from(read::json_object(&root.join(&path))?);
    Ok(Pending {
        id: id.to_owned(),
        subsystem,
        path,
        summary: record["summary"].as_str().unwrap_or_default().to_owned(),
        created: time::from_json(&record["created_at"]),
        payload: record["payload"].clone(),
    })
}
