//! Tells masking what a home's secrets are, and what only looks like one.

use std::collections::HashSet;
use std::path::Path;

use crate::base::{read, secrets};
use crate::hermes::dotenv::Dotenv;
use crate::hermes::usage::{self, Usage};
use crate::hermes::{Home, cron, library};

pub fn learn(home: &Home) {
    // Not `home.env()`: one stray byte in the file must not unmask the rest.
    let bytes = read::bytes(&home.path(".env"), read::TEXT_LIMIT).ok().flatten().unwrap_or_default();
    let env = Dotenv::parse(&read::universal_newlines(String::from_utf8_lossy(&bytes).into_owned()));
    let root = home.root.clone();
    let chats = env.keys().filter(|key| key.ends_with("_HOME_CHANNEL")).filter_map(|key| env.get(key));
    let chats: HashSet<_> = chats.map(str::to_owned).collect();
    secrets::learn(&env.secrets(), move || &names(&root) | &chats);
}

/// Of skills, live or archived, and of jobs and their chats. It may be called from any thread, so it does without the
/// library, which is read in parallel.
fn names(root: &Path) -> HashSet<String> {
    let walk = walkdir::WalkDir::new(root.join(library::FOLDER)).max_depth(4).into_iter().flatten();
    let folders = walk.filter(|entry| !entry.file_type().is_file());
    let mut names: HashSet<_> = folders.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    if let Ok(usage) = Usage::read(&root.join(usage::FILE)) {
        names.extend(usage.records.keys().cloned());
    }
    let jobs = cron::read_jobs(&root.join(cron::FILE)).unwrap_or_default();
    for job in &jobs {
        // Hermes names a job after the start of its prompt, which may be a token. A name has several parts.
        let name = job.label();
        let is_chosen = job.text("prompt").is_none_or(|prompt| !prompt.trim_start().starts_with(name));
        if name.matches(['-', '_']).count() > 1 || (is_chosen && name.len() <= 20) {
            names.insert(name.to_owned());
        }
        names.extend(job.text("id").map(str::to_owned));
        names.extend(job.targets().iter().flat_map(|target| target.split(':')).map(str::to_owned));
    }
    names
}
