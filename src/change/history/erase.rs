//! Takes a text out of every copy that we keep. This is no change of the usual kind: a journal or an entry in the undo
//! log would be one more copy. Each store and each file is rewritten in one step, so after a kill it is run again.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use regex::bytes::{NoExpand, Regex};
use serde_json::Value;

use super::journal_of;
use crate::base::error::{Error, IoContext, Result};
use crate::base::read;
use crate::change::Writer;
use crate::change::disk::PRIVATE_FILE;
use crate::hermes::gzip;
use crate::messages::msg;
use crate::settings;
use crate::store::database::{self, Database, copy};

const MARK: &str = "[erased]";
/// A shorter text would also be found in words that have nothing to do with it.
const LEAST_BYTES: usize = 4;
const OWN_FOLDERS: [&str; 2] = [crate::store::FOLDER, "memories/_backups"];

/// A text to erase, as it is and as JSON writes it.
pub struct Erasure(Regex);

/// Our own places that have the text.
#[derive(Default)]
pub struct Traces {
    pub stores: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    /// Why a place could not be searched.
    pub faults: Vec<Error>,
}

impl Erasure {
    pub fn of(text: &str) -> Result<Self> {
        let json = Value::from(text).to_string();
        let in_json = json.get(1..json.len() - 1).unwrap_or(text);
        let as_python: String = in_json.encode_utf16().map(python_escape).collect();
        let forms = [in_json, &as_python, text, &text.replace('\n', "\r\n")].map(regex::escape);
        match Regex::new(&forms.join("|")) {
            Ok(pattern) if text.trim().len() >= LEAST_BYTES && !MARK.contains(text) => Ok(Self(pattern)),
            _ => Err(Error::new(msg!(
                "erase-bad-text",
                "give the whole secret, of at least {$least} characters, and nothing else",
                least = LEAST_BYTES
            ))),
        }
    }

    fn apply(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        self.0.is_match(bytes).then(|| self.0.replace_all(bytes, NoExpand(MARK.as_bytes())).into_owned())
    }

    /// Whether a file of any size has it, unpacked if it is gzip.
    pub fn is_in(&self, path: &Path) -> Result<bool> {
        let Some((file, _)) = read::open(path)? else { return Ok(false) };
        let mut reader: Box<dyn Read> =
            if is_gzip(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let mut window = Vec::new();
        while (&mut reader).take(1 << 20).read_to_end(&mut window).reading(path)? > 0 {
            if self.0.is_match(&window) {
                return Ok(true);
            }
            window.drain(..window.len().saturating_sub(self.0.as_str().len()));
        }
        Ok(false)
    }

    /// `copy` is where the settings have the second copy.
    pub fn traces(&self, root: &Path, copy: Option<&Path>) -> Traces {
        let mut stores = vec![root.join(database::FILE)];
        stores.extend(copy.map(Path::to_owned).into_iter().chain(copy::find(root)));
        stores.extend(copy::usual_folder(root).map(|folder| folder.join(copy::NAME)));
        stores.extend(stores.clone().iter().flat_map(|store| copy::set_aside_from(store)));
        let mut traces = Traces::default();
        for path in &stores {
            match self.is_in_store(path) {
                Ok(true) if !traces.stores.contains(path) => traces.stores.push(path.clone()),
                Err(error) if traces.faults.iter().all(|it| it.path != error.path) => traces.faults.push(error),
                _ => {}
            }
        }
        let files = OWN_FOLDERS.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder))).flatten();
        for path in files.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path) {
            if path == root.join(settings::FILE) || stores.iter().any(|it| *it == path || journal_of(it) == path) {
                continue;
            }
            match self.erased_file(&path) {
                Ok(erased) => traces.files.extend(erased.map(|_| path)),
                Err(error) => traces.faults.push(error),
            }
        }
        traces
    }

    fn is_in_store(&self, path: &Path) -> Result<bool> {
        let Some(database) = Database::open(path)? else { return Ok(false) };
        let mut is_found = database.removed_entries()?.iter().any(|entry| self.0.is_match(entry.as_bytes()));
        for hash in database.hashes()? {
            is_found |= self.0.is_match(&database.content(&hash)?);
        }
        Ok(is_found)
    }

    /// The file without the text, if it has it.
    fn erased_file(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        if !self.is_in(path)? {
            return Ok(None);
        }
        let bytes = read::bytes(path, u64::MAX)?.unwrap_or_default();
        if is_gzip(path) {
            let plain = read::stream(&mut MultiGzDecoder::new(&bytes[..]), u64::MAX, path)?;
            let mut encoder = gzip::encoder(Vec::new());
            let erased = self.apply(&plain).unwrap_or(plain);
            return encoder.write_all(&erased).and_then(|()| encoder.finish()).map(Some).reading(path);
        }
        // Our records must stay JSON, even where a number or the name of a field has the same characters.
        let Some(mut record) = read::parse_json::<Value>(&bytes).filter(Value::is_object) else {
            return Ok(self.apply(&bytes));
        };
        Ok(self.erase_strings(&mut record).then(|| record.to_string().into_bytes()))
    }

    fn erase_strings(&self, value: &mut Value) -> bool {
        let inner = match value {
            Value::String(text) => {
                let Some(erased) = self.apply(text.as_bytes()) else { return false };
                *text = String::from_utf8_lossy(&erased).into_owned();
                return true;
            }
            Value::Array(items) => Vec::from_iter(items),
            Value::Object(fields) => Vec::from_iter(fields.values_mut()),
            _ => Vec::new(),
        };
        inner.into_iter().filter_map(|value| self.erase_strings(value).then_some(())).count() > 0
    }
}

fn python_escape(unit: u16) -> String {
    u8::try_from(unit)
        .ok()
        .filter(u8::is_ascii)
        .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "gz")
}

impl Writer {
    pub fn erase(&self, erasure: &Erasure, traces: &Traces) -> Result<()> {
        for path in &traces.stores {
            let database = Database::connect(path)?;
            database.transaction(|| database.rewrite(|bytes| erasure.apply(bytes)))?;
            database.compact()?;
        }
        for path in &traces.files {
            if let Some(erased) = erasure.erased_file(path)? {
                self.disk.replace(path, PRIVATE_FILE, |out| out.write_all(&erased))?;
            }
        }
        Ok(())
    }
}
