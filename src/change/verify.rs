//! Measuring the home after a change. A record shows that a procedure ran, not what state it reached.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::past::Old;
use super::plan::{Move, Plan};
use super::stage::{Stage, is_staged};
use super::step::Step;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::hermes::index::{Index, View};
use crate::hermes::ledger::BLOBS_SET_ASIDE;
use crate::hermes::library::{self, CATEGORY_FILE, Category, Library, SKILL_FILE, SUPPORT, Skill};
use crate::hermes::{Home, archive, config, tree};
use crate::messages::{Message, msg};

/// The skill index, measured before a change and again after it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measured {
    pub bytes_before: usize,
    pub bytes: usize,
    pub entries_before: usize,
    pub entries: usize,
}

impl Measured {
    /// `before_archive` is the size to which an undo should return the index, if that is known.
    pub fn describe(self, before_archive: Option<usize>) -> Message {
        let before = self.bytes_before;
        let after = self.bytes;
        if before_archive == Some(after) {
            return msg!("index-as-before", "index {$before} → {$after} B, as before the archive", before, after);
        }
        msg!("index-as-planned", "index {$before} → {$after} B, as planned", before, after)
    }
}

fn measure(library: &Library, home: &Home) -> (usize, usize) {
    let index = Index::build(library, home, &View::default());
    (index.bytes(), index.rows.len())
}

/// Whether Hermes's walk for skills goes through this path.
fn is_walked(path: &Path) -> bool {
    path.starts_with(library::FOLDER)
        && !path.iter().any(library::is_skipped)
        && !path.starts_with(crate::hermes::snapshot::FOLDER)
}

/// The paths at and under which a plan may change what skills there are.
struct Affected(BTreeSet<PathBuf>);

impl Affected {
    fn of(plan: &Plan, root: &Path) -> Self {
        let moved = plan.moves.iter().flat_map(|step| [step.from.as_path(), &step.to]);
        let written = plan.steps.iter().filter_map(|step| step.expects()).map(|(path, _)| path);
        Self(moved.chain(written).filter(|path| is_walked(path)).map(|path| root.join(path)).collect())
    }

    fn covers(&self, file: &Path) -> bool {
        file.ancestors().any(|above| self.0.contains(above))
    }

    /// The part of `library` that is inside these paths, or outside them.
    fn part(&self, library: &Library, inside: bool) -> Library {
        let mut part = library.clone();
        part.skills.retain(|skill| self.covers(&skill.file()) == inside);
        part.categories.retain(|category| self.covers(&category.dir.join(CATEGORY_FILE)) == inside);
        part
    }
}

/// The skills as `plan` would leave them, worked out from the plan alone.
pub fn predict(home: &Home, plan: &Plan) -> Option<Library> {
    let base = home.path(library::FOLDER);
    if Affected::of(plan, &home.root).0.is_empty() {
        return None;
    }
    let without = |library: &Library, paths: &mut dyn Iterator<Item = &Path>| {
        Affected(paths.map(|path| home.path(path)).collect()).part(library, false)
    };
    let mut library = without(home.library(), &mut plan.moves.iter().map(|step| step.from.as_path()));
    let staged = plan.moves.iter().filter(|step| is_staged(&step.from));
    let staged: HashMap<_, _> = staged.map(|step| (step.from.as_path(), &step.to)).collect();
    for step in &plan.moves {
        let to = onward(&step.to, &staged).unwrap_or_else(|| step.to.clone());
        if is_walked(&to) {
            library.absorb(Library::scan_as_moved(&base, &home.path(&step.from), &home.path(&to), home.version()));
        }
    }
    let mut written: Vec<(PathBuf, &[u8])> = Vec::new();
    for stage in &plan.stages {
        let Stage::Built(past) = stage else { continue };
        for (path, old) in past {
            if let (Some(path), Old::File { content, .. }) = (onward(path, &staged), old) {
                written.push((path, content));
            }
        }
    }
    let changed = plan.steps.iter().filter_map(Step::expects).map(|(path, _)| path);
    library = without(&library, &mut changed.chain(written.iter().map(|(path, _)| path.as_path())));
    for step in &plan.steps {
        if let Step::Write { path, source, .. } = step {
            written.push((path.clone(), plan.content_of(source)));
        }
    }
    for (path, content) in written.iter().filter(|(path, _)| is_walked(path)) {
        let dir = home.path(path.parent().unwrap_or(path));
        if path.ends_with(SKILL_FILE) {
            library.skills.push(Skill::new(&base, &dir, Ok(content.to_vec())).into());
        } else if path.ends_with(CATEGORY_FILE) {
            library.categories.splice(..0, Category::new(&base, &dir, Ok(content.to_vec())));
        }
    }
    let dirs: BTreeSet<_> = library.iter().map(|skill| skill.dir.clone()).collect();
    let is_support = |dir: &Path| {
        SUPPORT.iter().any(|name| dir.ends_with(name)) && dir.parent().is_some_and(|skill| dirs.contains(skill))
    };
    library.skills.retain(|skill| !skill.dir.ancestors().any(is_support));
    library.sort();
    Some(library)
}

/// Where something in a staged folder goes with that folder. `staged` has the place of each.
fn onward(path: &Path, staged: &HashMap<&Path, &PathBuf>) -> Option<PathBuf> {
    path.ancestors().find_map(|above| Some(tree::under(staged.get(above)?, path.strip_prefix(above).ok()?)))
}

/// What a plan says that the home will be.
pub struct Prediction {
    /// The index before, and the skills after; `None` if the plan leaves the skills alone.
    skills: Option<((usize, usize), Library)>,
    /// It changes settings and no skill. Few settings bear on the index.
    is_of_settings: bool,
}

impl Prediction {
    pub fn of(home: &Home, plan: &Plan) -> Self {
        // A change to the archive alone must leave the index as it is, which is worth measuring too.
        let moved = plan.moves.iter().flat_map(|step| [step.from.as_path(), &step.to]);
        let in_archive = moved.chain(plan.steps.iter().map(Step::path)).any(|path| path.starts_with(archive::FOLDER));
        let in_settings = plan.steps.iter().any(|step| step.path() == Path::new(config::FILE))
            || plan.hermes_edits.iter().any(|edit| edit.file() == config::FILE);
        let predicted = predict(home, plan);
        let is_of_settings = in_settings && !in_archive && predicted.is_none();
        let after = predicted.or_else(|| (in_archive || in_settings).then(|| home.library().clone()));
        Self { skills: after.map(|after| (measure(home.library(), home), after)), is_of_settings }
    }

    /// Reads `home` afresh and compares it with the prediction.
    pub fn check(self, home: &mut Home, plan: &Plan) -> Result<Option<Measured>> {
        if self.skills.is_some() {
            home.refresh()
        } else {
            home.refresh_records()
        }
        let home = &*home;
        let failure = |message| Error::new(message).hint_command(home.command("curator-ctl verify"));
        let added_to = folders_added_to(plan);
        let moved_wrongly = final_moves(plan)
            .into_par_iter()
            .find_first(|step| !has_arrived(step, plan, &added_to, &home.root).unwrap_or(false));
        let done_wrongly = || plan.steps.iter().find(|step| !step.is_done(&home.root).unwrap_or(false));
        if let Some(path) = moved_wrongly.map(|step| step.to.as_path()).or_else(|| done_wrongly().map(Step::path)) {
            let message =
                msg!("change-path-wrong", "`{$title}` ran, but this is not as it should be", title = &plan.title);
            return Err(failure(message).at(&home.path(path)));
        }
        let Some(((bytes_before, entries_before), predicted)) = self.skills else { return Ok(None) };

        // Outside the affected paths Hermes may be at work. And where a link leads depends on where it
        // is, so that cannot be foreseen from the staging folder; the digests have vouched for the links.
        let affected = Affected::of(plan, &home.root);
        let found = home.library();
        let mut wanted = affected.part(found, false);
        let mut inside = affected.part(&predicted, true);
        let linked: Vec<_> = affected.part(found, true).skills.into_iter().filter(|skill| skill.linked).collect();
        inside.skills.retain(|skill| !skill.linked && !linked.iter().any(|link| link.dir == skill.dir));
        inside.skills.extend(linked);
        wanted.categories.splice(..0, inside.categories);
        wanted.skills.extend(inside.skills);
        wanted.sort();

        let (bytes, entries) = measure(found, home);
        let (wanted_bytes, wanted_entries) = measure(&wanted, home);
        if (bytes, entries) != (wanted_bytes, wanted_entries) {
            return Err(failure(msg!(
                "change-index-wrong",
                "`{$title}` ran, but the index is {$bytes} B with {$entries} entries, not {$wanted_bytes} B with {$wanted_entries}",
                title = &plan.title,
                bytes,
                entries,
                wanted_bytes,
                wanted_entries
            )));
        }
        if self.is_of_settings && bytes == bytes_before {
            return Ok(None);
        }
        Ok(Some(Measured { bytes_before, bytes, entries_before, entries }))
    }
}

/// The moves, less those into a folder that a later move takes elsewhere.
fn final_moves(plan: &Plan) -> Vec<&Move> {
    let mut moved_later = HashSet::new();
    let mut moves = Vec::new();
    for step in plan.moves.iter().rev() {
        if !step.to.ancestors().skip(1).any(|above| moved_later.contains(above)) {
            moves.push(step);
        }
        moved_later.insert(step.from.as_path());
    }
    moves
}

/// The folders in which the plan changes something that a digest covers.
fn folders_added_to(plan: &Plan) -> HashSet<&Path> {
    let written = plan.steps.iter().filter(|step| step.expects().is_some()).flat_map(|step| step.path().ancestors());
    let moved_in =
        plan.destinations.iter().filter(|to| !to.file_name().is_some_and(|name| tree::is_bulky(name.as_ref())));
    written.chain(moved_in.flat_map(|to| to.ancestors().skip(1))).collect()
}

fn has_arrived(step: &Move, plan: &Plan, added_to: &HashSet<&Path>, root: &Path) -> Result<bool> {
    // The folder of blobs that are set aside is emptied and filled again in one change.
    let refilled = step.from == Path::new(BLOBS_SET_ASIDE) || step.from.ancestors().any(|above| plan.fills(above));
    if read::exists(&root.join(&step.from))? && !refilled {
        return Ok(false);
    }
    // What went to a staging folder is gone by now, and what was added to is checked part by part.
    let edited = added_to.contains(step.to.as_path()) || added_to.contains(step.from.as_path());
    Ok(edited || is_staged(&step.to) || step.is_whole_at(&root.join(&step.to))?)
}
