//! Ledger rows as the Hermes versions that have a ledger write them.

use std::io::Write;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Home;

pub const LEDGER: &str = "skills/.curator_ledger.jsonl";

/// Paths under `skills/`, each with its content.
pub type Files<'a> = &'a [(&'a str, &'a str)];

impl Home {
    /// Stores a blob, two hours old, and gives its hash.
    pub fn blob(&self, content: &str) -> String {
        let hash = hex::encode(Sha256::digest(content));
        let path = format!(".curator_backups/blobs/{hash}");
        let file = std::fs::File::open(self.write(&path, content).path(&path)).unwrap();
        file.set_modified((self.now - chrono::TimeDelta::hours(2)).into()).unwrap();
        hash
    }

    pub fn has_blob(&self, content: &str) -> bool {
        self.has(&format!(".curator_backups/blobs/{}", hex::encode(Sha256::digest(content))))
    }

    /// `head` is `"<id> <action> <skill>"`. The row's blobs are stored; the row is not.
    pub fn row(&self, head: &str, days_ago: i64, before: Files<'_>, after: Files<'_>) -> Value {
        let words: Vec<_> = head.split(' ').collect();
        let file = |(path, content): &(&str, &str)| json!({"path": self.path("skills").join(path), "sha256": self.blob(content)});
        let side = |files: Files<'_>| files.iter().map(file).collect::<Value>();
        json!({"id": words[0], "ts": self.ago(days_ago), "actor": "agent", "action": words[1], "skill": words[2], "evidence": {}, "before": side(before), "after": side(after)})
    }

    pub fn log(&self, line: impl std::fmt::Display) -> &Self {
        let mut file = std::fs::File::options().append(true).create(true).open(self.path(LEDGER)).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    pub fn rows(&self) -> Vec<Value> {
        self.read(LEDGER).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// One field of every row.
    pub fn logged(&self, field: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[field].as_str().unwrap().to_owned()).collect()
    }
}
