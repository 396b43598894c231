//! Our own files under `<home>/upkeep/`. Each carries its format's version. All are JSON but the [`database`].

pub mod clock;
pub mod database;
pub mod history;
pub mod removed_entries;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::messages::msg;

pub const FOLDER: &str = "upkeep";

/// Format 2 moved all old content into the [`database`]. The JSON is the same in both.
const FORMAT: u64 = 2;

/// `None` where there is no such file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(mut stored) = read::json(path)? else { return Ok(None) };
    match stored.as_object_mut().and_then(|fields| fields.remove("format")).as_ref().and_then(Value::as_u64) {
        Some(1 | FORMAT) => {}
        Some(_) => return Err(newer_format(path)),
        None => return Err(Error::damaged(path, msg!("store-no-format", "has no format version"))),
    }
    serde_json::from_value(stored).map(Some).map_err(|error| {
        Error::damaged(path, msg!("store-damaged", "is damaged ({$cause})", cause = error.to_string()))
    })
}

fn newer_format(path: &Path) -> Error {
    let error = Error::damaged(path, msg!("store-newer-format", "was written by a newer hermes-upkeep"));
    error.hint(msg!("store-newer-format-hint", "upgrade hermes-upkeep"))
}

/// `value` must be a struct.
pub fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        format: u64,
        #[serde(flatten)]
        value: &'a T,
    }
    let encoded = serde_json::to_vec(&Versioned { format: FORMAT, value });
    encoded.map_err(|error| {
        Error::new(msg!("store-cannot-encode", "cannot record the change: {$cause}", cause = error.to_string()))
            .hint(msg!("store-cannot-encode-hint", "rename the folder whose name is not UTF-8"))
    })
}
