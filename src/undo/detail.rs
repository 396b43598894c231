//! What an undo does to a file or a folder, in words.

use std::path::Path;

use crate::base::text::slashed;
use crate::messages::{Message, msg};

pub fn remove(path: &Path) -> Message {
    msg!("undo-remove", "remove {$path}", path = slashed(path))
}

pub fn bring_back(path: &Path) -> Message {
    msg!("undo-bring-back", "bring back {$path}", path = slashed(path))
}

pub fn put_back(path: &Path) -> Message {
    msg!("undo-put-back", "put {$path} back as it was", path = slashed(path))
}
