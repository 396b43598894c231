//! Which rows stay. The ledger is streamed, and only a few words about each row are held.

use std::collections::{HashMap, HashSet};

use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, FileRef, Line, Row};
use crate::hermes::tree::Tree;
use crate::settings::Ledger;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowDecision {
    Kept,
    /// Kept, less the files that it did not change.
    Reduced,
    Dropped,
    Blank,
}

struct Summary {
    /// `None` for a blank or malformed line.
    row: Option<(Time, usize)>,
    blank: bool,
    bytes: u64,
    reduced_bytes: u64,
    /// The line of the other half of a rollback.
    partner: Option<usize>,
}

/// A row after which the skill's content may be nowhere but in its blobs.
struct Departure {
    line: usize,
    skill: String,
    /// The hashes of its files.
    contents: Vec<[u8; 32]>,
}

#[derive(Default)]
pub struct Retention {
    lines: Vec<Summary>,
    skills: HashMap<String, usize>,
    /// `pre-rollback` rows that wait for their `rollback`, by target.
    unpaired: HashMap<String, usize>,
    deleted: Vec<Departure>,
    /// By skill, its archiving, until a later row accounts for the folder.
    archived: HashMap<String, Departure>,
}

/// `row` less the files that it did not change; `None` if that is no less. A `pre-rollback` row is
/// all unchanged files, and is needed whole.
pub fn reduce(row: &Row) -> Option<Row> {
    let (before, after): (HashSet<_>, HashSet<_>) = (row.before.iter().collect(), row.after.iter().collect());
    let without = |files: &[FileRef], others: &HashSet<&FileRef>| {
        files.iter().filter(|file| !others.contains(file)).cloned().collect()
    };
    (row.action != "pre-rollback" && !before.is_disjoint(&after)).then(|| Row {
        before: without(&row.before, &after),
        after: without(&row.after, &before),
        ..row.clone()
    })
}

impl Retention {
    pub fn add(&mut self, line: &Line, row: Option<&Row>) {
        let index = self.lines.len();
        let bytes = line.bytes.len() as u64;
        let mut summary = Summary { row: None, blank: line.is_blank(), bytes, reduced_bytes: bytes, partner: None };
        if let Some((row, time)) = row.and_then(|row| Some((row, row.time()?))) {
            let next = self.skills.len();
            summary.row = Some((time, *self.skills.entry(row.skill.clone()).or_insert(next)));
            summary.reduced_bytes = reduce(row).map_or(bytes, |reduced| bytes.min(reduced.encode().len() as u64 + 1));
            match (row.action.as_str(), row.rollback_target()) {
                ("pre-rollback", Some(target)) => drop(self.unpaired.insert(target.to_owned(), index)),
                ("rollback", Some(target)) => summary.partner = self.unpaired.remove(target),
                _ => {}
            }
            if let Some(partner) = summary.partner.and_then(|partner| self.lines.get_mut(partner)) {
                partner.partner = Some(index);
            }
            self.follow(row, index);
        }
        self.lines.push(summary);
    }

    fn follow(&mut self, row: &Row, line: usize) {
        let contents = || row.before.iter().flat_map(|file| ledger::hashes_in(file.sha256.as_bytes())).collect();
        let had_skill = row.before.iter().any(FileRef::is_skill_file);
        let departure = || had_skill.then(|| Departure { line, skill: row.skill.clone(), contents: contents() });
        let remains = row.after.iter().any(FileRef::is_skill_file);
        match row.action.as_str() {
            // An earlier archive of that name, never restored, is now known by its contents alone.
            "archive" => self
                .deleted
                .extend(departure().and_then(|departure| self.archived.insert(row.skill.clone(), departure))),
            "purge" | "restore" => drop(self.archived.remove(&row.skill)),
            "rollback" if remains => drop(self.archived.remove(&row.skill)),
            // A merge archives the skill and then logs a delete, which loses nothing.
            _ if remains || row.evidence["archived"] == true => {}
            _ => self.deleted.extend(departure()),
        }
    }

    /// The lines that hold the only copy of a skill that was not purged.
    fn only_copies(&self, home: &Home) -> Result<Vec<usize>> {
        if self.deleted.is_empty() && self.archived.is_empty() {
            return Ok(Vec::new());
        }
        let live = home.library().iter().map(|skill| ([&skill.name, &skill.folder], skill.dir.clone()));
        let archives = || home.archives().map(|all| all.iter().filter(|archived| !archived.empty));
        let mut folders: HashMap<_, Vec<_>> = HashMap::new();
        for (names, dir) in live.chain(archives()?.map(|it| ([&it.name, &it.folder], home.path(&it.dir)))) {
            names.into_iter().for_each(|name| folders.entry(name).or_default().push(dir.clone()));
        }
        // A new skill may have taken the name, so only the same contents count as a copy.
        let has_copy = |gone: &Departure| {
            let mut trees = folders.get(&gone.skill).into_iter().flatten().filter_map(|dir| Tree::read(dir).ok());
            trees.any(|tree| {
                let there: HashSet<_> =
                    tree.files().flat_map(|(_, sha256)| ledger::hashes_in(sha256.as_bytes())).collect();
                gone.contents.iter().all(|hash| there.contains(hash))
            })
        };
        let in_archive: HashSet<_> = archives()?.flat_map(|it| [&it.name, &it.folder]).collect();
        let vanished = self.archived.values().filter(|gone| !in_archive.contains(&gone.skill));
        Ok(self.deleted.iter().chain(vanished).filter(|gone| !has_copy(gone)).map(|gone| gone.line).collect())
    }

    /// The time of the newest row.
    pub fn newest(&self) -> Option<Time> {
        self.lines.iter().filter_map(|line| Some(line.row?.0)).max()
    }

    /// A decision for each line that was added.
    pub fn decide(&self, home: &Home, settings: &Ledger, now: Time) -> Result<Vec<RowDecision>> {
        let mut by_age: Vec<_> =
            self.lines.iter().enumerate().filter_map(|(line, summary)| Some((summary.row?, line))).collect();
        by_age.sort_unstable_by_key(|&((time, _), line)| (time, line));
        let mut protected = HashSet::new();
        let mut newer = HashMap::new();
        for &((_, skill), line) in by_age.iter().rev() {
            let newer: &mut usize = newer.entry(skill).or_default();
            protected.extend((*newer < settings.keep_last).then_some(line));
            *newer += 1;
        }
        let cutoff = now - time::days(settings.keep_days);
        let is_over = |bytes: u64| settings.max_bytes > 0 && bytes > settings.max_bytes;
        let is_old =
            |line: usize| self.lines.get(line).and_then(|summary| summary.row).is_some_and(|(time, _)| time < cutoff);
        // Finding these means reading every skill, so it is left until a row is in question.
        if is_over(self.lines.iter().map(|it| it.bytes).sum())
            || by_age.iter().any(|&(_, line)| is_old(line) && !protected.contains(&line))
        {
            protected.extend(self.only_copies(home)?);
        }

        // The two halves of a rollback go together or not at all.
        let unit =
            |line: usize| [Some(line), self.lines.get(line).and_then(|summary| summary.partner)].into_iter().flatten();
        let droppable: Vec<_> = by_age
            .iter()
            .map(|&(_, line)| line)
            .filter(|&line| unit(line).all(|line| !protected.contains(&line)))
            .collect();
        let mut dropped: HashSet<_> = droppable.iter().copied().filter(|&line| unit(line).all(is_old)).collect();
        let kept = self.lines.iter().enumerate().filter(|(line, summary)| !dropped.contains(line) && !summary.blank);
        let (whole, mut reduced) =
            kept.fold((0, 0), |(whole, reduced), (_, it)| (whole + it.bytes, reduced + it.reduced_bytes));
        for &oldest in &droppable {
            if !is_over(reduced) {
                break;
            }
            for line in unit(oldest).filter(|&line| dropped.insert(line)) {
                reduced -= self.lines.get(line).map_or(0, |summary| summary.reduced_bytes);
            }
        }
        let decision = |(line, summary): (usize, &Summary)| match summary {
            _ if summary.blank => RowDecision::Blank,
            _ if dropped.contains(&line) => RowDecision::Dropped,
            _ if is_over(whole) && summary.reduced_bytes < summary.bytes => RowDecision::Reduced,
            _ => RowDecision::Kept,
        };
        Ok(self.lines.iter().enumerate().map(decision).collect())
    }
}
