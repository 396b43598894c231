//! `skills/.curator_ledger.jsonl`: a row for each change, with the files' contents in blobs.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Home;
use super::library::{FOLDER, SKILL_FILE};
use super::tree::{self, Node, Tree};
use crate::base::error::{Error, IoContext, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::base::time::{self, Time};
use crate::messages::msg;

pub const FILE: &str = "skills/.curator_ledger.jsonl";
pub const BLOBS: &str = ".curator_backups/blobs";
/// Blobs that `ledger-prune` has removed, until its next run.
pub const BLOBS_SET_ASIDE: &str = ".curator_backups/blobs-set-aside";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRef {
    /// Absolute, on the machine that wrote the row.
    pub path: String,
    pub sha256: String,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub ts: String,
    #[serde(default, deserialize_with = "or_default")]
    pub actor: String,
    pub action: String,
    #[serde(default, deserialize_with = "or_default")]
    pub skill: String,
    #[serde(default)]
    pub evidence: Value,
    #[serde(default, deserialize_with = "or_default")]
    pub before: Vec<FileRef>,
    #[serde(default, deserialize_with = "or_default")]
    pub after: Vec<FileRef>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl FileRef {
    pub fn new(path: &Path, sha256: &str) -> Self {
        Self { path: path.to_string_lossy().into_owned(), sha256: sha256.to_owned(), unknown: Map::new() }
    }

    /// The files of `tree` that a ledger records, as they are with its top at `dir`.
    pub fn all(tree: &Tree, dir: &Path) -> Vec<Self> {
        recorded(tree).map(|(path, sha256)| Self::new(&dir.join(path), sha256)).collect()
    }

    /// For a file that is about to be deleted: a blob alone would bring a script back unable to run.
    pub fn with_mode(mut self, mode: u32) -> Self {
        self.unknown.extend((mode != 0o644).then(|| ("mode".to_owned(), mode.into())));
        self
    }

    /// [`Self::all`], each [`Self::with_mode`].
    pub fn with_modes(tree: &Tree, dir: &Path) -> Vec<Self> {
        let file = |(path, sha256)| match tree.nodes.get(path) {
            Some(Node::File { mode, .. }) => Self::new(&dir.join(path), sha256).with_mode(*mode),
            _ => Self::new(&dir.join(path), sha256),
        };
        recorded(tree).map(file).collect()
    }

    pub fn mode(&self) -> u32 {
        self.unknown.get("mode").and_then(Value::as_u64).map_or(0o644, |mode| (mode & 0o777) as u32)
    }

    pub fn is_skill_file(&self) -> bool {
        self.path.rsplit(['/', '\\']).next() == Some(SKILL_FILE)
    }
}

/// Hermes records no caches, and JSON cannot hold a name that is not text.
pub fn recorded(tree: &Tree) -> impl Iterator<Item = (&Path, &str)> {
    tree.files().filter(|(path, _)| path.to_str().is_some() && !tree::is_cached(path))
}

impl Row {
    /// A row with a fresh id and no files.
    pub fn new(actor: &str, action: &str, skill: &str, now: Time) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let unique = (std::time::SystemTime::now(), std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        Self {
            id: text::sha256(format!("{unique:?}")).chars().take(12).collect(),
            ts: time::iso(now),
            actor: actor.into(),
            action: action.into(),
            skill: skill.into(),
            evidence: Map::new().into(),
            before: Vec::new(),
            after: Vec::new(),
            unknown: Map::new(),
        }
    }

    pub fn parse(line: &[u8]) -> Option<Self> {
        let row: Self = read::parse_json(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))?;
        row.time().map(|_| row)
    }

    /// One line, without its end. One Hermes version also splits rows at these three characters.
    pub fn encode(&self) -> String {
        let line = serde_json::to_string(self).unwrap_or_default();
        line.replace('\u{85}', r"\u0085").replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
    }

    pub fn time(&self) -> Option<Time> {
        time::parse(&self.ts)
    }

    pub fn files(&self) -> impl Iterator<Item = &FileRef> {
        self.before.iter().chain(&self.after)
    }

    /// The `pre-rollback` and `rollback` rows that undo it, by changing the files from `before` to `after`.
    pub fn reversal(&self, before: Vec<FileRef>, after: Vec<FileRef>, now: Time) -> [Self; 2] {
        [("pre-rollback", before.clone()), ("rollback", after)].map(|(action, after)| Self {
            before: before.clone(),
            after,
            evidence: serde_json::Value::from_iter([("rollback_target", self.id.as_str())]),
            ..Self::new("user", action, &self.skill, now)
        })
    }

    /// The row that this `pre-rollback` or `rollback` row undid.
    pub fn rollback_target(&self) -> Option<&str> {
        self.evidence["rollback_target"].as_str()
    }

    /// The paths in `before` that never existed. To a skill that it archives or deletes, Hermes 0.22 adds
    /// its files as the newest snapshot has them, in the wrong place: `media/gif/media/gif/SKILL.md`.
    pub fn phantoms(&self) -> Vec<&FileRef> {
        let forward = |file: &FileRef| file.path.replace('\\', "/");
        let top = self.before.iter().filter(|file| file.is_skill_file()).min_by_key(|file| file.path.len());
        let Some(top) = top.filter(|_| matches!(self.action.as_str(), "archive" | "delete")).map(forward) else {
            return Vec::new();
        };
        let dir = top.trim_end_matches(SKILL_FILE);
        let inside = |file: &FileRef| Some(forward(file).strip_prefix(dir)?.to_owned());
        let listed: HashMap<_, _> = self.before.iter().filter_map(|file| Some((inside(file)?, file))).collect();
        let marker = format!("/{FOLDER}/");
        let keys =
            dir.match_indices(&marker).take(read::DEPTH_LIMIT).filter_map(|(at, _)| dir.get(at + marker.len()..));
        let places: Vec<_> = keys
            .map(|key| key.trim_end_matches('/'))
            .flat_map(|key| misplaced_copy(key).into_iter().chain([key]))
            .collect();
        let in_archive = |file| Some(forward(file).rsplit_once("/.archive/")?.1.split_once('/')?.1.to_owned());
        let moved: HashSet<_> = self.after.iter().filter_map(in_archive).collect();
        let whole_copy = places.iter().find(|place| listed.contains_key(&format!("{place}/{SKILL_FILE}")));
        // Without a `SKILL.md`, it may be a package named after its skill, and a deletion has no `after` to tell by.
        let repeats_a_file = |path: &str, file: &FileRef| {
            let mut twins = places.iter().filter_map(|place| listed.get(path.strip_prefix(place)?.strip_prefix('/')?));
            self.action == "archive" && twins.any(|twin| twin.sha256 == file.sha256)
        };
        let is_phantom = |file: &&FileRef| {
            // A nested copy that did exist was moved along, so it is in `after` too.
            let Some(path) = inside(file).filter(|path| !moved.contains(path)) else { return false };
            whole_copy.map_or_else(|| repeats_a_file(&path, file), |place| Path::new(&path).starts_with(place))
        };
        self.before.iter().filter(is_phantom).collect()
    }
}

/// Where, inside the skill at `key`, Hermes's rollback puts the copy that it takes from a snapshot.
/// A skill at the top level gets none.
pub fn misplaced_copy(key: &str) -> Option<&str> {
    let (first, rest) = key.split_once('/')?;
    Some(if rest.rsplit('/').next() == Some(first) { rest } else { key })
}

pub fn is_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Everything in a line that could be a blob's name, whether or not the line parses.
pub fn hashes_in(line: &[u8]) -> impl Iterator<Item = [u8; 32]> {
    line.split(|byte| !byte.is_ascii_hexdigit())
        .filter(|run| run.len() == 64)
        .filter_map(|run| hex::FromHex::from_hex(run).ok())
}

/// Where a blob is, relative to the home.
pub fn find_blob(root: &Path, sha256: &str) -> Option<PathBuf> {
    let places = [BLOBS, BLOBS_SET_ASIDE].map(|folder| Path::new(folder).join(sha256));
    places.into_iter().find(|path| is_hash(sha256) && root.join(path).is_file())
}

/// A recorded path as it is in this home, relative to it if it is inside. The home may have moved since, even
/// from Windows. `None` if the path is inside neither the skills folder nor `skills.create_dir`.
pub fn resolve(home: &Home, recorded: &str) -> Option<PathBuf> {
    let is_windows = recorded.starts_with(r"\\") || recorded.get(1..2) == Some(":");
    let path = if is_windows { recorded.replace('\\', "/") } else { recorded.to_owned() };
    let after = |mark: &str| path.split_once(mark).map(|(_, rest)| rest);
    let within = |dir: &Path| path.strip_prefix(&format!("{}/", slashed(dir)));
    let created = || create_dir(home).and_then(|dir| Some((home.relative(dir), within(dir)?)));
    let local = Path::new(FOLDER);
    let (root, inside) = match within(&home.path(FOLDER)).map(|inside| (local, inside)).or_else(created) {
        Some(found) => found,
        None if home.library().external_dirs.iter().any(|dir| Path::new(&path).starts_with(dir)) => return None,
        None => {
            let in_profile = || after("/profiles/")?.split_once('/')?.1.strip_prefix("skills/");
            let inside = after("hermes/skills/").or_else(in_profile).or_else(|| after("/skills/"))?;
            // A folder that is still there, and has no ledger, is not where this home used to be.
            let former = Path::new(path.strip_suffix(inside)?);
            if former.is_absolute() && former.is_dir() && !former.with_file_name(FILE).exists() {
                return None;
            }
            (local, inside)
        }
    };
    let stays_inside = Path::new(inside).components().all(|part| matches!(part, Component::Normal(_)));
    (stays_inside && !inside.is_empty() && !inside.contains('\0') && !path.contains("/../")).then(|| root.join(inside))
}

/// `skills.create_dir`, unless the whole home is inside it.
pub fn create_dir(home: &Home) -> Option<&Path> {
    home.library().create_dir.as_deref().filter(|dir| !home.root.starts_with(dir))
}

/// The folder of skills that a path from [`resolve`] is in.
pub fn root_of<'a>(home: &'a Home, path: &Path) -> &'a Path {
    let created = create_dir(home).filter(|_| !path.starts_with(FOLDER));
    created.map_or(Path::new(FOLDER), |dir| home.relative(dir))
}

pub struct Line {
    /// From 1.
    pub number: usize,
    /// With its line end, if it has one.
    pub bytes: Vec<u8>,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn row(&self) -> Option<Row> {
        Row::parse(&self.bytes)
    }
}

/// Streams a ledger, so that its size does not matter.
pub struct Lines<R = File> {
    reader: Option<BufReader<R>>,
    path: PathBuf,
    number: usize,
}

impl Lines {
    /// The lines from byte `offset` on; a missing file has none.
    pub fn open(path: &Path, offset: u64) -> Result<Self> {
        let mut file = read::open(path)?.map(|(file, _)| file);
        file.as_mut().map(|file| file.seek(SeekFrom::Start(offset))).transpose().reading(path)?;
        Ok(Self::over(file, path))
    }
}

impl<R: Read> Lines<R> {
    pub fn over(reader: Option<R>, path: &Path) -> Self {
        Self {
            reader: reader.map(|reader| BufReader::with_capacity(1 << 16, reader)),
            path: path.to_owned(),
            number: 0,
        }
    }

    /// The rows that parse.
    pub fn rows(self) -> impl Iterator<Item = Result<Row>> {
        self.filter_map(|line| line.map(|line| line.row()).transpose())
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let mut bytes = Vec::new();
        reader.take(read::DATA_LIMIT + 1).read_until(b'\n', &mut bytes).reading(&self.path)?;
        self.number += 1;
        if bytes.len() as u64 > read::DATA_LIMIT {
            let error = Error::damaged(&self.path, msg!("row-too-long", "has a row past the limit of 64 MiB"));
            return Err(error.line(self.number).hint(msg!("row-too-long-hint", "remove that line")));
        }
        // In UTF-16 no hash would be recognised, and every blob would seem unused.
        if self.number == 1 && bytes.iter().take(4).any(|byte| matches!(byte, 0 | 0xfe | 0xff)) {
            read::decode(bytes.clone(), &self.path)?;
        }
        Ok((!bytes.is_empty()).then_some(Line { number: self.number, bytes }))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        let line = self.read().transpose();
        if !matches!(line, Some(Ok(_))) {
            self.reader = None;
        }
        line
    }
}

pub fn rows(home: &Home) -> Result<impl Iterator<Item = Result<Row>> + use<>> {
    Ok(Lines::open(&home.path(FILE), 0)?.rows())
}

/// The skill into which the ledger says that this one was merged.
pub fn successor(home: &Home, name: &str) -> Option<String> {
    let rows = rows(home).ok()?.map_while(Result::ok);
    let last = rows.filter(|row| row.skill == name && matches!(&*row.action, "archive" | "delete")).last()?;
    last.evidence["absorbed_into"].as_str().map(str::to_owned)
}
