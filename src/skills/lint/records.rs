//! Usage records and archives that disagree with the skills that are there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lint;
use crate::base::read;
use crate::base::text::{operand, slashed};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::archive::Archived;
use crate::hermes::library::SKILL_FILE;
use crate::hermes::usage::{self, Usage};
use crate::job::Outcome;

pub static USAGE_GHOST: Rule = Rule::new(
    "usage-ghost",
    Severity::Info,
    "Usage records without a skill",
    "`skills/.usage.json` has a record for a skill that is neither live nor archived. A new skill of that name \
     would inherit its age and its pin. `curator-ctl repair` removes such records.",
)
.shown(0);

pub static ARCHIVE_EMPTY: Rule = Rule::new(
    "archive-empty",
    Severity::Warning,
    "Archives that hold no skill",
    "A folder under `skills/.archive/` has no `SKILL.md`, as a rollback by Hermes leaves. Hermes lists it as an \
     archived skill, and restoring it reports success and brings nothing back.",
)
.shown(3);

pub static ARCHIVE_ALSO_LIVE: Rule = Rule::new(
    "archive-also-live",
    Severity::Info,
    "Archived skills that are also live",
    "A skill is in the archive and in the library at once, usually because it was installed or written again. \
     Hermes uses the live one; the archived copy only takes up room.",
)
.shown(0);

pub fn check(lint: &Lint<'_>, home: &Home, outcome: &mut Outcome) {
    let Some(archives) = outcome.readable(home.archives(), &[&USAGE_GHOST, &ARCHIVE_EMPTY, &ARCHIVE_ALSO_LIVE]) else {
        return;
    };
    outcome.findings.extend(archives.iter().filter_map(|archived| archive(lint, home, archived)));
    let has_every_folder = home.config().is_ok_and(|config| !lint.library.lacks_a_folder(&home.root, config));
    match home.usage() {
        // A skill that could not be read may be the one that a record is for.
        Ok(usage) if lint.library.unreadable().next().is_none() && has_every_folder => {
            outcome.findings.extend(ghosts(lint, home, usage, archives));
        }
        _ => outcome.unchecked.push(&USAGE_GHOST),
    }
}

fn archive(lint: &Lint<'_>, home: &Home, archived: &Archived) -> Option<Finding> {
    let (name, identity) = (&archived.name, slashed(&archived.dir));
    if archived.empty {
        let message = format!("{identity} has no SKILL.md, yet Hermes would restore it and report success");
        let finding = Finding::new(&ARCHIVE_EMPTY, name, message).identity(identity).path(&archived.dir);
        return Some(finding.hint_command(home.command("curator-ctl repair")));
    }
    let live = lint.by_name.get(name.as_str()).filter(|skill| skill.name == *name)?;
    let message = format!("Hermes uses the one in {}", slashed(lint.shown(&live.dir)));
    let finding = Finding::new(&ARCHIVE_ALSO_LIVE, name, message).path(archived.dir.join(SKILL_FILE)).line(1);
    Some(finding.hint_command(home.command(&format!("curator-ctl purge {}", operand(name)))))
}

fn ghosts(lint: &Lint<'_>, home: &Home, usage: &Usage, archives: &[Archived]) -> Vec<Finding> {
    let archived: FxHashSet<_> = archives.iter().flat_map(|it| [it.name.as_str(), &it.folder]).collect();
    let is_there = |name: &str| lint.by_name.contains_key(name) || archived.contains(name);
    // `plugin:name` is a plugin's skill, which is not in the library.
    let is_ghost =
        |key: &&String| !key.contains(':') && !is_there(key) && !key.rsplit(['/', '\\']).next().is_some_and(is_there);
    let keys: Vec<_> = usage.records.keys().filter(is_ghost).collect();
    if keys.is_empty() {
        return Vec::new();
    }
    let text = read::text(&home.path(usage::FILE), read::DATA_LIMIT).ok().flatten().unwrap_or_default();
    let opened = text
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((line.trim().strip_suffix("\": {")?.strip_prefix('"')?, number)));
    let lines: FxHashMap<&str, usize> = opened.collect();
    let finding = |key: &String| {
        let finding = Finding::new(&USAGE_GHOST, key, "a new skill of this name would inherit the record");
        let line = lines.get(key.as_str()).copied().unwrap_or(1);
        finding.path(usage::FILE).line(line).hint_command(home.command("curator-ctl repair"))
    };
    keys.into_iter().map(finding).collect()
}
