//! What `home-backup erase` says: which of our copies have a text, and which places that are not ours.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::text::slashed;
use crate::change::history::{Erasure, Traces};
use crate::hermes::Home;
use crate::hermes::library::{BULKY, is_one_of};
use crate::job::{Answer, Exit};
use crate::messages::{Lines, msg};
use crate::{settings, store};

/// Hermes's program and what it downloads, which are large and hold nothing of the owner's; and the other homes.
const NOT_SEARCHED: [&str; 8] = ["hermes-agent", "installs", "tools", "node", "runtimes", "models", "bin", "profiles"];
const MOST_NAMED: usize = 20;

#[derive(Serialize)]
struct Erased {
    dry_run: bool,
    erased: Vec<String>,
    not_searched: Vec<String>,
    not_ours: Vec<String>,
}

fn ours(home: &Home, traces: &Traces) -> Vec<String> {
    traces.stores.iter().chain(&traces.files).map(|path| slashed(home.relative(path))).collect()
}

pub fn preview(home: &Home, traces: &Traces) -> Lines {
    let mut text = Lines::from(msg!("erase-will", "Would erase it from these. That cannot be undone:"));
    text.push_block(listed(&ours(home, traces)));
    text
}

fn listed(paths: &[String]) -> String {
    let more = if paths.len() > MOST_NAMED { format!("  … +{}\n", paths.len() - MOST_NAMED) } else { String::new() };
    paths.iter().take(MOST_NAMED).map(|path| format!("  {path}\n")).chain([more]).collect()
}

pub fn answer(home: &Home, erasure: &Erasure, traces: &Traces, dry_run: bool) -> Answer {
    let erased = ours(home, traces);
    let mut text = Lines::default();
    if erased.is_empty() {
        text.push(msg!("erase-nowhere", "None of our copies that could be searched has it."));
    } else if dry_run {
        text = preview(home, traces);
    } else {
        text.push(msg!("erase-done", "Erased from:"));
        text.push_block(listed(&erased));
    }
    for fault in &traces.faults {
        text.push(msg!(
            "erase-not-searched",
            "{$fault}. It may have the text: delete it to be sure.",
            fault = fault.describe()
        ));
    }
    let not_ours = Vec::from_iter(others(home, erasure).iter().map(|path| slashed(home.relative(path))));
    if !not_ours.is_empty() {
        text.push(msg!("erase-not-ours", "These have it too, and are not ours to change:"));
        text.push_block(listed(&not_ours));
        text.push(msg!(
            "erase-again",
            "While memory, a skill or a setting has it, it will be backed up again. Take it out there, then run this again."
        ));
    }
    let not_searched = Vec::from_iter(traces.faults.iter().filter_map(|fault| fault.path.as_deref().map(slashed)));
    let exit = if traces.faults.is_empty() { Exit::Done } else { Exit::Failed };
    Answer { exit, ..Answer::new(text, Erased { dry_run, erased, not_searched, not_ours }) }
}

fn others(home: &Home, erasure: &Erasure) -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let path = home.relative(entry.path());
        let is_ours = path == Path::new(store::FOLDER) || path == Path::new("memories/_backups");
        !is_ours && !is_one_of(entry.file_name(), &BULKY) && !is_one_of(path.as_os_str(), &NOT_SEARCHED)
    };
    // The folders at the top are often links.
    let tops = walkdir::WalkDir::new(&home.root).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    let walks = tops
        .flat_map(|top| walkdir::WalkDir::new(top.path()).sort_by_file_name().into_iter().filter_entry(is_searched));
    let files = walks.flatten().map(walkdir::DirEntry::into_path).chain([home.path(settings::FILE)]);
    files.filter(|path| erasure.is_in(path).unwrap_or(false)).collect()
}
