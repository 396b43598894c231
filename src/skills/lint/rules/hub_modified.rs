//! Hub skills that are no longer what was installed.

use std::io::Read;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::base::error::{IoContext, Result};
use crate::base::read;
use crate::base::text::{operand, slashed};
use crate::finding::{Check, Impact, Rule};
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps};

static MODIFIED: Rule = Rule {
    id: "hub-modified",
    impact: Impact::Risk,
    title: "Hub skills changed since they were installed",
    why: "A change that you want to keep needs a copy elsewhere.",
    explanation: "The skill's files no longer have the hash in `skills/.hub/lock.json`, so they are not what Hermes \
                  scanned on installing them. If the change is yours, keep a copy: an update replaces the folder.",
    example: "The agent patched a skill that was installed with `hermes skills install`.",
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &MODIFIED, run: Steps { skill: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some(home) = lint.home.filter(|_| !skill.external) else { return };
    let entry = home.provenance().ok().and_then(|provenance| provenance.hub_entry(skill));
    let Some(entry) = entry.filter(|entry| entry.install_path == skill.key) else { return };
    let Some(hash) = entry.content_hash.as_deref().and_then(|hash| hash.strip_prefix("sha256:")) else { return };
    match has_hash(&skill.dir, hash) {
        Ok(true) => {}
        Ok(false) => {
            let message = msg!("lint-hub-modified", "is not what Hermes scanned, and an update will overwrite it");
            let finding = skill.finding(&MODIFIED, 1, message).identity(format!("{}\0{hash}", skill.identity()));
            let command = home.hermes_command(&format!("skills audit {}", operand(&entry.key)));
            found.findings.push(finding.hint_command(command));
        }
        Err(error) => found.unreadable.push(error),
    }
}

/// Releases of Hermes differ in how they sort the files, and running a script adds `__pycache__`.
fn has_hash(dir: &Path, hash: &str) -> Result<bool> {
    let mut by_parts = Vec::new();
    for entry in walkdir::WalkDir::new(dir).max_depth(read::DEPTH_LIMIT) {
        let entry = entry.map_err(std::io::Error::from).reading(dir)?;
        if entry.file_type().is_file() || (entry.path_is_symlink() && entry.path().is_file()) {
            by_parts.extend(entry.path().strip_prefix(dir).map(Path::to_owned));
        }
    }
    by_parts.sort();
    let mut by_text = by_parts.clone();
    by_text.sort_by_cached_key(|path| slashed(path));
    let uncached = |files: &[PathBuf]| -> Vec<_> {
        files.iter().filter(|path| path.iter().all(|part| part != "__pycache__")).cloned().collect()
    };
    let mut orders = vec![uncached(&by_parts), uncached(&by_text), by_parts, by_text];
    orders.sort();
    orders.dedup();
    for files in orders {
        if digest(dir, &files)?.starts_with(hash) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn digest(dir: &Path, files: &[PathBuf]) -> Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), Vec::new());
    for file in files {
        let path = dir.join(file);
        hasher.update(slashed(file) + "\0");
        let Some((mut content, _)) = read::open(&path)? else { continue };
        while content.by_ref().take(1 << 16).read_to_end(&mut buffer).reading(&path)? > 0 {
            hasher.update(&buffer);
            buffer.clear();
        }
    }
    Ok(hex::encode(hasher.finalize()))
}
