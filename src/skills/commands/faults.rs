//! What Hermes's known faults leave behind. `verify` reports it, and `repair` fixes it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::text::slashed;
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::library::{FOLDER, Skill};
use crate::hermes::tree::{Node, Tree};
use crate::hermes::usage::{self, State};
use crate::hermes::{Home, ledger, value};
use crate::job::Context;
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::ArchiveLog;
use crate::skills::curator::holds::Holds;
use crate::skills::lint::{ARCHIVE_EMPTY, NESTED, USAGE_GHOST};

pub static CONTRADICTED: Rule = Rule {
    id: "record-contradicted",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Records that the folders contradict",
    why: "Hermes may skip such a skill, or bring it back unasked.",
    explanation: "A usage record or `.curator_suppressed` says that a live skill is archived, or that an archived one is \
                  not. Hermes's rollback leaves both behind. `curator-ctl repair` trusts the folders.",
    example: "Hermes rolled back the archiving of `gif-search`, and its record still says `archived`.",
    ..Rule::USUAL
};

pub fn find(cx: Context<'_>) -> Result<Vec<Finding>> {
    let home = cx.home;
    let (usage, provenance, holds) = (home.usage()?, home.provenance()?, Holds::new(cx)?);
    let mut faults = Vec::new();
    let mut add = |rule, name: &str, path: &Path, message: Message, op| {
        let finding = Finding::new(rule, name, message).identity(format!("{name} {}", slashed(path))).path(path);
        let fix = Fix::new(FixKind::Choice, msg!("commands-repair-fix", "repair it"), op);
        let fix = fix.argv(home.argv(&["curator-ctl", "repair"]));
        faults.push(finding.hint_command(home.command("curator-ctl repair")).fix(fix));
    };
    for (inner, outer, tree) in nested_copies(home, &holds)? {
        let dir = home.relative(&inner.dir);
        let message = match is_copy(&tree, outer)? {
            true => msg!("commands-nested-copy", "has an identical copy inside itself, at {$dir}", dir = slashed(dir)),
            false => {
                msg!("commands-nested-version", "has another version inside itself, at {$dir}", dir = slashed(dir))
            }
        };
        let repair = Op::RemoveFolder {
            skill: inner.name.clone(),
            dir: dir.to_owned(),
            below: home.relative(&outer.dir).to_owned(),
        };
        add(&NESTED, &inner.name, dir, message, repair);
    }
    for archived in home.archives()?.iter().filter(|archived| archived.empty) {
        let tree = Tree::read(&home.path(&archived.dir))?;
        if tree.is_hollow() {
            let repair =
                Op::RemoveFolder { skill: archived.name.clone(), dir: archived.dir.clone(), below: FOLDER.into() };
            let message = msg!(
                "commands-empty-archive",
                "has an empty archive folder, which Hermes would restore as if it were the skill"
            );
            add(&ARCHIVE_EMPTY, &archived.name, &archived.dir, message, repair);
        }
    }

    let record = Path::new(usage::FILE);
    let live: BTreeMap<_, _> = home.library().skills.iter().rev().map(|skill| (skill.name.as_str(), skill)).collect();
    for (name, _) in live.iter().filter(|(_, skill)| !skill.external) {
        if usage.state(name) == State::Archived || provenance.suppressed.contains(*name) {
            let message = msg!("commands-recorded-archived", "is live, but recorded as archived");
            add(&CONTRADICTED, name, record, message, Op::MarkLive { name: (*name).to_owned() });
        }
    }
    let archives = home.archives()?.iter().filter(|it| !it.empty && !live.contains_key(it.name.as_str()));
    for (name, archived) in archives.map(|it| (it.name.as_str(), it)).collect::<BTreeMap<_, _>>() {
        let would_return = provenance.bundled.contains(name) && !provenance.suppressed.contains(name);
        if would_return || (usage.record(name).is_some() && usage.state(name) != State::Archived) {
            let message = msg!("commands-recorded-live", "is in the archive, but recorded as live");
            add(&CONTRADICTED, name, record, message, Op::MarkArchived { name: name.to_owned(), at: archived.stamped });
        }
    }
    for name in records_without_skills(home)? {
        let message = msg!("commands-record-only", "has a usage record, and no folder");
        add(&USAGE_GHOST, name, record, message, Op::DropRecord { name: name.to_owned() });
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
fn records_without_skills(home: &Home) -> Result<Vec<&str>> {
    let (library, usage, provenance) = (home.library(), home.usage()?, home.provenance()?);
    if library.unreadable().next().is_some()
        || !library.dangling.is_empty()
        || library.lacks_a_folder(&home.root, home.config()?)
    {
        return Ok(Vec::new());
    }
    let log = ArchiveLog::load(home)?;
    let archived = home.archives()?.iter().filter(|it| !it.empty).flat_map(|it| [it.name.as_str(), &it.folder]);

    let along = home.archives()?.iter().filter_map(|it| log.get(it)).flat_map(|entry| &entry.along).map(String::as_str);
    let known: HashSet<_> = library.iter().flat_map(|skill| usage.keys(skill)).chain(archived).chain(along).collect();
    // A key with a colon or a slash may be a plugin's skill, which lives elsewhere.
    let is_of_no_skill = |(key, record): &(&String, &serde_json::Value)| {
        !known.contains(key.as_str())
            && !key.contains([':', '/'])
            && !provenance.bundled.contains(*key)
            && record.is_object()
            && !value::truthy(&record["pinned"])
    };
    Ok(usage.records.iter().filter(is_of_no_skill).map(|(key, _)| key.as_str()).collect())
}
