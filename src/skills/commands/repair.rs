//! What Hermes's known faults leave behind, and `repair`, which mends it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::{layout, lines, nothing_to_do, records};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::{Lock, Plan, SKILLS_STAGING, Step};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::{FOLDER, Skill};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::usage::{self, State};
use crate::hermes::{Home, value};
use crate::job::{Context, Proposal};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};
use crate::skills::curator::holds::Holds;
use crate::skills::lint::{ARCHIVE_EMPTY, NESTED, USAGE_GHOST};

pub static CONTRADICTED: Rule = Rule::new(
    "record-contradicted",
    Severity::Warning,
    "Records that the folders contradict",
    "A usage record or `.curator_suppressed` says that a live skill is archived, or that an archived one is not. \
     Hermes's rollback leaves both behind. `curator-ctl repair` trusts the folders.",
);

pub struct Fault {
    pub finding: Finding,
    mend: Mend,
}

enum Mend {
    /// Remove a folder, and those above it inside `below` that this empties.
    Discard {
        dir: PathBuf,
        tree: Tree,
        below: PathBuf,
    },
    Revive,
    Retire(Option<crate::base::time::Time>),
    Forget,
}

pub fn find(home: &Home) -> Result<Vec<Fault>> {
    let (usage, provenance, holds) = (home.usage()?, home.provenance()?, Holds::new(home)?);
    let mut faults = Vec::new();
    let mut add = |rule, name: &str, path: &Path, message: &str, mend| {
        let finding = Finding::new(rule, name, message).identity(format!("{name} {}", slashed(path))).path(path);
        faults.push(Fault { finding: finding.hint_command(home.command("curator-ctl repair")), mend });
    };
    for (inner, outer, tree) in nested_copies(home, &holds)? {
        let dir = home.relative(&inner.dir);
        let kind = if is_copy(&tree, outer)? { "an identical copy" } else { "another version" };
        let mend = Mend::Discard { dir: dir.to_owned(), tree, below: home.relative(&outer.dir).to_owned() };
        add(&NESTED, &inner.name, dir, &format!("has {kind} inside itself, at {}", slashed(dir)), mend);
    }
    for archived in home.archives()?.iter().filter(|archived| archived.empty) {
        let tree = Tree::read(&home.path(&archived.dir))?;
        if tree.is_hollow() {
            let mend = Mend::Discard { dir: archived.dir.clone(), tree, below: FOLDER.into() };
            add(
                &ARCHIVE_EMPTY,
                &archived.name,
                &archived.dir,
                "has an empty archive folder, which Hermes would restore as if it were the skill",
                mend,
            );
        }
    }

    let record = Path::new(usage::FILE);
    let live: BTreeMap<_, _> = home.library().skills.iter().rev().map(|skill| (skill.name.as_str(), skill)).collect();
    for (name, _) in live.iter().filter(|(_, skill)| !skill.external) {
        if usage.state(name) == State::Archived || provenance.suppressed.contains(*name) {
            add(&CONTRADICTED, name, record, "is live, but recorded as archived", Mend::Revive);
        }
    }
    let archives = home.archives()?.iter().filter(|it| !it.empty && !live.contains_key(it.name.as_str()));
    for (name, archived) in archives.map(|it| (it.name.as_str(), it)).collect::<BTreeMap<_, _>>() {
        let would_return = provenance.bundled.contains(name) && !provenance.suppressed.contains(name);
        if would_return || (usage.record(name).is_some() && usage.state(name) != State::Archived) {
            add(&CONTRADICTED, name, record, "is in the archive, but recorded as live", Mend::Retire(archived.stamped));
        }
    }
    for name in ghosts(home)? {
        add(&USAGE_GHOST, name, record, "has a usage record, and no folder", Mend::Forget);
    }
    Ok(faults)
}

/// Each skill that is a copy of one around it, with that one. It may differ from it only where
/// Hermes's rollback puts the version from a snapshot: elsewhere it may be the one that is wanted.
fn nested_copies<'a>(home: &'a Home, holds: &Holds<'_>) -> Result<Vec<(&'a Skill, &'a Skill, Tree)>> {
    let by_dir: BTreeMap<_, _> = home.library().iter().map(|skill| (skill.dir.as_path(), skill)).collect();
    let mut copies: Vec<(&Skill, &Skill, Tree)> = Vec::new();
    for &inner in by_dir.values() {
        if copies.last().is_some_and(|(last, ..)| inner.dir.starts_with(&last.dir)) {
            continue;
        }
        for &outer in inner.dir.ancestors().skip(1).filter_map(|above| by_dir.get(above)) {
            let is_misplaced =
                ledger::misplaced_copy(&outer.key).is_some_and(|place| outer.dir.join(place) == inner.dir);
            if (!is_misplaced && inner.name != outer.name) || holds.immovable(inner).is_some() {
                continue;
            }
            let tree = Tree::read(&inner.dir)?;
            if tree.left_out.is_empty() && (is_misplaced || is_copy(&tree, outer)?) {
                copies.push((inner, outer, tree));
                break;
            }
        }
    }
    Ok(copies)
}

/// Whether every file and link of `tree` is in the skill around it too. Hermes makes its copy from
/// blobs, which have no modes.
fn is_copy(tree: &Tree, outer: &Skill) -> Result<bool> {
    let whole = Tree::read(&outer.dir)?;
    let is_there = |(path, node): (&PathBuf, &Node)| {
        node.is_folder() || whole.nodes.get(path).is_some_and(|other| node.has_content_of(other))
    };
    Ok(tree.nodes.iter().all(is_there))
}

/// Records that are certainly of no skill. While any skill may be out of sight, there are none.
fn ghosts(home: &Home) -> Result<Vec<&str>> {
    let (library, usage, provenance) = (home.library(), home.usage()?, home.provenance()?);
    if library.unreadable().next().is_some()
        || !library.dangling.is_empty()
        || library.lacks_a_folder(&home.root, home.config()?)
    {
        return Ok(Vec::new());
    }
    let register = ArchiveLog::load(home)?;
    let archived = home.archives()?.iter().filter(|it| !it.empty).flat_map(|it| [it.name.as_str(), &it.folder]);

    let along =
        home.archives()?.iter().filter_map(|it| register.get(it)).flat_map(|entry| &entry.along).map(String::as_str);
    let known: HashSet<_> = library.iter().flat_map(|skill| usage.keys(skill)).chain(archived).chain(along).collect();
    // A key with a colon or a slash may be a plugin's skill, which lives elsewhere.
    let is_ghost = |(key, record): &(&String, &serde_json::Value)| {
        !known.contains(key.as_str())
            && !key.contains([':', '/'])
            && !provenance.bundled.contains(*key)
            && record.is_object()
            && !value::truthy(&record["pinned"])
    };
    Ok(usage.records.iter().filter(is_ghost).map(|(key, _)| key.as_str()).collect())
}

pub fn repair(cx: Context<'_>) -> Result<Proposal> {
    let (home, faults) = (cx.home, find(cx.home)?);
    if faults.is_empty() {
        return nothing_to_do("Nothing to repair.");
    }
    let (mut plan, mut rows, mut steps) = (Plan::new("repair"), Vec::new(), Vec::new());
    for Fault { finding, mend } in &faults {
        let name = &finding.subject;
        let mut row = Row {
            evidence: serde_json::json!({"fault": finding.rule.id}),
            ..Row::new(Actor::User.name(), "repair", name, cx.now)
        };
        if !matches!(mend, Mend::Discard { .. }) {
            records::note(cx, &mut row, name)?;
        }
        steps.push(match mend {
            Mend::Discard { dir, tree, below } => {
                plan.lock(Lock::Skill(name.clone()));
                plan.keep_blobs(dir, tree);
                plan.discard(dir, SKILLS_STAGING, Some(tree));
                plan.step(Step::Sweep { path: dir.clone(), below: below.clone() });
                row.before = FileRef::with_modes(tree, &home.path(dir));
                layout::note_deleted(home, &mut row, dir, tree);
                format!("remove the {} {}", if tree.is_hollow() { "empty folder" } else { "nested copy" }, slashed(dir))
            }
            Mend::Revive => records::revive(cx, &mut plan, name).map(|()| format!("record {name} as live"))?,
            Mend::Retire(at) => {
                records::retire(cx, &mut plan, name, *at).map(|()| format!("record {name} as archived"))?
            }
            Mend::Forget => {
                plan.remove_record(home.usage()?, name);
                format!("drop the record of {name}, which has no folder")
            }
        });
        plan.action("repair", name);
        rows.push(row);
    }
    // Like a rollback's, these rows are the only way back, so they are written even with the ledger off.
    rows.iter().for_each(|row| plan.ledger(row));
    let steps = lines(steps.iter().map(|step| format!("  {step}")));
    Ok(Proposal {
        plan,
        preview: format!("Would repair:\n{steps}").into(),
        done: format!("Repaired, each with a ledger row:\n{steps}").into(),
        asks: true,
        ..Proposal::default()
    })
}
