//! Reading a file that may be missing, huge, not a file at all, or in the wrong encoding.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{Error, IoContext, Result, if_present};
use super::text;
use crate::messages::{Message, msg};

/// The most that is read of a skill or a memory file.
pub const TEXT_LIMIT: u64 = 8 << 20;
/// The most that is read of a JSON or config file, or of one ledger row.
pub const DATA_LIMIT: u64 = 64 << 20;
/// The most values that are read of a JSON text. Each takes about 100 bytes of memory, however short it is.
const VALUE_LIMIT: usize = 3_000_000;
/// How deep folders and YAML may nest.
pub const DEPTH_LIMIT: usize = 64;

/// The error for a folder past [`DEPTH_LIMIT`].
pub fn too_deep(folder: &Path) -> Error {
    let message = msg!("folder-too-deep", "is more than {$limit} folders deep", limit = DEPTH_LIMIT);
    Error::damaged(folder, message).hint(msg!("folder-too-deep-hint", "flatten or remove it"))
}

/// Opens a regular file and gives its size. A FIFO is refused unopened, since opening it would block.
pub fn open(path: &Path) -> Result<Option<(File, u64)>> {
    let Some(metadata) = if_present(fs::metadata(path)).reading(path)? else { return Ok(None) };
    if !metadata.is_file() {
        let error = Error::damaged(path, msg!("file-not-regular", "is not a regular file"));
        return Err(error.hint(msg!("file-not-regular-hint", "replace it with a file")));
    }
    Ok(if_present(File::open(path)).reading(path)?.map(|file| (file, metadata.len())))
}

pub fn bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let Some((file, size)) = open(path)? else { return Ok(None) };
    if size > limit {
        let (size, limit) = (text::size(size), limit >> 20);
        let message = msg!("file-too-large", "is {$size}, past the limit of {$limit} MiB", size, limit);
        return Err(Error::damaged(path, message).hint(too_large_hint()));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes).reading(path)?;
    Ok(Some(bytes))
}

fn too_large_hint() -> Message {
    msg!("file-too-large-hint", "split or shorten the file")
}

/// At most `limit` bytes of a stream that stands for the file `path`.
pub fn stream(reader: &mut dyn Read, limit: u64, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes).reading(path).map(|_| bytes)
}

/// UTF-8 text without its BOM.
pub fn text(path: &Path, limit: u64) -> Result<Option<String>> {
    let decoded = bytes(path, limit)?.map(|bytes| decode(bytes, path)).transpose()?;
    Ok(decoded.map(|text| text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)))
}

/// UTF-8, or an error that names the first line that is not.
pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<String> {
    let refuse = |line| {
        let error = Error::damaged(path, msg!("file-not-utf8", "is not UTF-8")).line(line);
        error.hint(msg!("file-not-utf8-hint", "save it again as UTF-8"))
    };
    // Without a BOM, UTF-16 of ASCII is valid UTF-8 in which every other byte is zero.
    if let [1..=0xff, 0, 1..=0xff, 0, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] = bytes[..] {
        return Err(refuse(1));
    }
    String::from_utf8(bytes).map_err(|error| refuse(text::line_at(error.as_bytes(), error.utf8_error().valid_up_to())))
}

/// Line ends as Python reads them: `\r\n` and `\r` become `\n`.
pub fn universal_newlines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub fn json(path: &Path) -> Result<Option<Value>> {
    let Some(text) = text(path, DATA_LIMIT)? else { return Ok(None) };
    if has_too_many_values(text.as_bytes()) {
        let message =
            msg!("file-too-many-values", "has too many values: the limit is about {$limit}", limit = VALUE_LIMIT);
        return Err(Error::damaged(path, message).hint(too_large_hint()));
    }
    serde_json::from_str(&text).map(Some).map_err(|error| {
        let fault = match error.is_eof() {
            true if text.trim().is_empty() => msg!("file-empty", "is empty"),
            true => msg!("file-cut-short", "is cut short"),
            false => msg!("file-not-json", "is not valid JSON ({$cause})", cause = error.to_string()),
        };
        Error::damaged(path, fault).line(error.line().max(1))
    })
}

/// `None` for JSON that is not valid, has another shape, or has too many values.
pub fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    if has_too_many_values(json) {
        return None;
    }
    serde_json::from_slice(json).ok()
}

/// Counts without parsing. A list or an object has room for four values as soon as it has one.
fn has_too_many_values(json: &[u8]) -> bool {
    if json.len() <= VALUE_LIMIT / 4 {
        return false;
    }
    let mut values = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b':' if !in_string => values += 1,
            b'[' | b'{' if !in_string => values += 4,
            _ => {}
        }
    }
    values > VALUE_LIMIT
}

/// A JSON file that holds one object; a missing file is an empty one.
pub fn json_object(path: &Path) -> Result<serde_json::Map<String, Value>> {
    match json(path)? {
        None => Ok(serde_json::Map::new()),
        Some(Value::Object(map)) => Ok(map),
        Some(_) => Err(Error::damaged(path, msg!("file-not-json-object", "should hold a JSON object"))),
    }
}

/// A folder's entries in order of name; a missing folder has none.
pub fn folder(path: &Path) -> Result<Vec<fs::DirEntry>> {
    let Some(entries) = if_present(fs::read_dir(path)).reading(path)? else { return Ok(Vec::new()) };
    let mut entries = entries.collect::<std::io::Result<Vec<_>>>().reading(path)?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    Ok(entries)
}

/// The names in a folder that are text, in order.
pub fn names(path: &Path) -> Result<Vec<String>> {
    Ok(folder(path)?.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

/// The end of a file that only grows. It is empty where there is no file.
pub fn tail(path: &Path, most: u64) -> Result<Vec<u8>> {
    use std::io::{Seek, SeekFrom};

    let mut bytes = Vec::new();
    if let Some((mut file, size)) = open(path)? {
        file.seek(SeekFrom::Start(size.saturating_sub(most))).reading(path)?;
        file.take(most).read_to_end(&mut bytes).reading(path)?;
    }
    Ok(bytes)
}

/// Whether anything is at `path`, even a link that leads nowhere.
pub fn exists(path: &Path) -> Result<bool> {
    Ok(if_present(fs::symlink_metadata(path)).reading(path)?.is_some())
}

/// The link on the way from `root` to `relative` that leads nowhere, and what it names.
pub fn broken_link(root: &Path, relative: &Path) -> Option<(PathBuf, PathBuf)> {
    relative.ancestors().filter(|above| !above.as_os_str().is_empty()).find_map(|above| {
        let path = root.join(above);
        let target = fs::read_link(&path).ok()?;
        (!path.exists()).then(|| (above.to_owned(), target))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_encoding_is_refused_at_its_line() {
        let cases: [(&[u8], usize); 7] = [
            (b"\xff\xfea\0", 1),
            (b"\xfe\xff\0a", 1),
            (b"a\0b\0", 1),
            (b"\0a\0b", 1),
            (b"a\n\xd6\xd0\xce\xc4\n", 2),
            (b"a\nb\ncaf\xe9 ol\xe9\n", 3),
            (b"\xe4\xb8\xad\xe6\x96", 1),
        ];
        for (bytes, line) in cases {
            let error = decode(bytes.to_vec(), Path::new("f")).unwrap_err();
            assert_eq!((error.message.render().as_str(), error.line), ("is not UTF-8", Some(line)));
        }
    }
}
