//! Archives that hold nothing, or a skill that is live too.

use crate::base::shell;
use crate::base::text::{operand, slashed};
use crate::finding::fix::Op;
use crate::finding::{Check, Finding, Fix, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::archive::Archived;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::tree::Tree;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, Steps};
use crate::skills::lint::copies::adds_nothing;
use crate::skills::lint::remedies::{FixKind, repair_hint, skill_fix};

static ARCHIVE_EMPTY: Rule = Rule {
    id: "archive-empty",
    impact: Impact::Risk,
    title: "Archives that hold no skill",
    why: "A restore would bring nothing back.",
    explanation: "A folder under `skills/.archive/` has no `SKILL.md`, as a rollback by Hermes leaves. Hermes lists it \
                  as an archived skill, and restoring it reports success and brings nothing back.",
    example: "`skills/.archive/gif-search/` holds only an empty `references/`.",
    fix: Some("remove the empty folders"),
    shown: 3,
    ..Rule::USUAL
};

pub static ARCHIVE_ALSO_LIVE: Rule = Rule {
    id: "archive-also-live",
    severity: Severity::Info,
    title: "Archived skills that are also live",
    why: "The archived copy only takes up room.",
    explanation: "A skill is in the archive and in the library at once, usually because it was installed or written \
                  again. Hermes uses the live one; the archived copy only takes up room, unless it has files or \
                  words that the live one lacks.",
    example: "`gif-search` was archived, and an update installed it again.",
    fix: Some("remove the archived copies that hold nothing of their own"),
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK_EMPTY: Check<Steps> =
    Check { rule: &ARCHIVE_EMPTY, run: Steps { library: check_empty, ..Steps::NONE } };
pub const CHECK_ALSO_LIVE: Check<Steps> =
    Check { rule: &ARCHIVE_ALSO_LIVE, run: Steps { library: check_also_live, ..Steps::NONE } };

fn check_empty(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    let archives = outcome.readable(home.archives(), &[&ARCHIVE_EMPTY]).unwrap_or_default();
    for archived in archives.iter().filter(|archived| archived.empty) {
        let folder = slashed(&archived.dir);
        let message = msg!(
            "lint-archive-empty",
            "{$folder} has no SKILL.md, yet Hermes would restore it and report success",
            folder = &folder
        );
        let finding = Finding::new(&ARCHIVE_EMPTY, &archived.name, message).identity(folder).path(&archived.dir);
        let finding = if Tree::read(&home.path(&archived.dir)).is_ok_and(|tree| tree.is_hollow()) {
            finding.hint(repair_hint(home)).fix(removal(home, archived))
        } else {
            finding.hint(msg!("lint-hint-archive-rest", "it holds other files; move out what you want, and delete it"))
        };
        outcome.findings.push(finding);
    }
}

fn check_also_live(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    let archives = outcome.readable(home.archives(), &[&ARCHIVE_ALSO_LIVE]).unwrap_or_default();
    for archived in archives.iter().filter(|archived| !archived.empty) {
        let name = &archived.name;
        let Some(live) = lint.by_name.get(name.as_str()).filter(|skill| skill.name == *name) else { continue };
        // An update has brought it back, and the archived one is only an older release.
        if home.provenance().is_ok_and(|it| it.bundled.contains(name)) && !lint.wants_everything(&ARCHIVE_ALSO_LIVE) {
            continue;
        }
        let folder = slashed(lint.shown(&live.dir));
        let finding = |message| Finding::new(&ARCHIVE_ALSO_LIVE, name, message).path(archived.dir.join(SKILL_FILE));
        // `purge` takes every archive of the name.
        let mut namesakes = archives.iter().filter(|other| other.name == *name && !other.empty);
        let finding = if namesakes.all(|other| adds_nothing(&home.path(&other.dir), &live.dir)) {
            finding(msg!("lint-also-live", "Hermes uses the one in {$folder}", folder))
                .hint_command(home.command(&format!("curator-ctl purge {}", operand(name))))
                .fix(removal(home, archived))
        } else {
            let command = shell::compare_folders(&home.path(&archived.dir), &live.dir);
            finding(msg!("lint-also-live-differs", "Hermes uses the one in {$folder}, which differs from this", folder))
                .hint_command(command)
        };
        outcome.findings.push(finding.line(1));
    }
}

fn removal(home: &Home, archived: &Archived) -> Fix {
    let summary = msg!("lint-fix-remove-folder", "remove {$folder}", folder = slashed(&archived.dir));
    let edit = Op::RemoveFolder { skill: archived.name.clone(), dir: archived.dir.clone(), below: FOLDER.into() };
    skill_fix(home, &archived.name, edit, summary, FixKind::Safe)
}
