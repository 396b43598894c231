//! Paths in memory that were there at an earlier run, and are gone.
//!
//! Most paths that do not exist here are on another machine, or are no paths at all. Having seen one here is the proof
//! that it is meant here. So the text is searched generously, and what never existed is never reported.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::Audit;
use crate::base::error::Result;
use crate::base::text::{self, excerpt};
use crate::finding::{Finding, Impact, Rule};
use crate::hermes::memory::Target;
use crate::hermes::{Home, file_access};
use crate::memory::context::{ContextFile, pointer};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-path-gone",
    impact: Impact::Risk,
    title: "Entries that name a path which is gone",
    why: "The agent will look there, and find nothing.",
    explanation: "An entry of memory or of the notes file names a file or folder that existed at an earlier run. A \
                  path that we have never seen is not reported, since it may be on another machine.",
    example: "\"Invoices are in `~/docs/inv`\", after that folder was renamed.",
    for_agent: true,
    ..Rule::USUAL
};

const MOST_PATHS: usize = 500;
const LONGEST_PATH: usize = 160;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    static START: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?:^|[^A-Za-z0-9_./\\~$-])((?:~|\$HOME|\$HERMES_HOME|[A-Za-z]:|[A-Za-z][A-Za-z0-9_-]*)?[/\\])")
            .ok()
    });
    let home = audit.cx.home;
    // The agent's paths are then those of another machine.
    if file_access::obstacle(home).is_some() {
        return Ok(());
    }
    let entries = entries(audit)?;
    let mut starts = Vec::new();
    for (file, line, entry) in &entries {
        for found in START.iter().flat_map(|start| start.captures_iter(entry)) {
            starts
                .extend(found.get(1).and_then(|root| entry.get(root.start()..)).map(|rest| (file, line, entry, rest)));
        }
    }

    let mut seen = BTreeSet::new();
    for (file, line, entry, rest) in starts.into_iter().take(MOST_PATHS) {
        // An entry that was rewritten may now say that the path is gone, so it starts afresh.
        let entry_hash = text::md5(entry);
        for written in readings(rest) {
            let hash = text::md5(format!("{entry_hash}{written}"));
            let places = places(home, written);
            if !places.iter().any(|place| place.exists()) && !audit.memo.paths.contains(&hash) {
                continue;
            }
            // A place that we may not look at is not known to be empty.
            if seen.insert(hash.clone()) && places.iter().all(|place| matches!(place.try_exists(), Ok(false))) {
                let path = excerpt(written, 80);
                let message = msg!(
                    "stray-path-gone",
                    "{$path} no longer exists, and \"{$entry}\" still names it",
                    path = &path,
                    entry = excerpt(entry, 40)
                );
                let hint = msg!("stray-path-gone-hint", "tell the agent where it is now, or to forget it");
                let finding = Finding::new(&RULE, text::slashed(file), message).identity(hash).path(file).line(*line);
                audit.outcome.findings.push(finding.hint(hint).data("missing", path));
            }
            break;
        }
    }
    audit.memo.paths = seen;
    Ok(())
}

/// Each with its file and line. The pointer to the notes file has a rule of its own.
fn entries(audit: &Audit<'_>) -> Result<Vec<(PathBuf, usize, String)>> {
    let home = audit.cx.home;
    let settings = audit.cx.settings;
    let mut entries = Vec::new();
    for target in Target::BOTH {
        for entry in home.memory(target)?.entries.iter().filter(|entry| !pointer::points(settings, &entry.text)) {
            entries.push((target.path(), entry.line, entry.text.clone()));
        }
    }
    for note in ContextFile::load(home, settings)?.notes() {
        entries.push((settings.memory.context_file.clone(), note.line, note.text));
    }
    Ok(entries)
}

/// Each start of `text` that may be the whole path, longest first. A name can have spaces, and Chinese has none after it.
fn readings(text: &str) -> Vec<&str> {
    let mut readings = Vec::new();
    let mut last = '/';
    for (at, next) in text.char_indices().chain([(text.len(), '\n')]).take(LONGEST_PATH) {
        let (path, rest) = text.split_at(at);
        let goes_on = rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
        let is_inside_a_name = goes_on || "/\\".contains(next) || ("/\\".contains(last) && next.is_alphabetic());
        if !is_inside_a_name && path.len() > 2 {
            readings.push(path);
        }
        if "\n`\"".contains(next) {
            break;
        }
        last = next;
    }
    readings.reverse();
    readings
}

/// A relative path is taken from the home. In a container or a profile, the agent's `~` can be the folder `home/`.
fn places(home: &Home, written: &str) -> Vec<PathBuf> {
    match written.split_once(['/', '\\']) {
        Some(("$HERMES_HOME", rest)) => vec![home.path(rest)],
        Some(("~" | "$HOME", rest)) => {
            std::env::home_dir().into_iter().chain([home.path("home")]).map(|user| user.join(rest)).collect()
        }
        // To ask about `//host/share`, the rest of a web address, would reach out to that host on Windows.
        Some(("", rest)) if rest.starts_with(['/', '\\']) => Vec::new(),
        _ => vec![home.path(written)],
    }
}
