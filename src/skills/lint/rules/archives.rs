//! Archives that hold nothing, or a skill that is live too.

use crate::base::text::{operand, slashed};
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, Steps};

pub static ARCHIVE_EMPTY: Rule = Rule {
    id: "archive-empty",
    impact: Impact::Risk,
    title: "Archives that hold no skill",
    why: "A restore would bring nothing back.",
    explanation: "A folder under `skills/.archive/` has no `SKILL.md`, as a rollback by Hermes leaves. Hermes lists it \
                  as an archived skill, and restoring it reports success and brings nothing back.",
    example: "`skills/.archive/gif-search/` holds only an empty `references/`.",
    shown: 3,
    ..Rule::USUAL
};

pub static ARCHIVE_ALSO_LIVE: Rule = Rule {
    id: "archive-also-live",
    severity: Severity::Info,
    title: "Archived skills that are also live",
    why: "The archived copy only takes up room.",
    explanation: "A skill is in the archive and in the library at once, usually because it was installed or written \
                  again. Hermes uses the live one; the archived copy only takes up room.",
    example: "`gif-search` was archived, and an update installed it again.",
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
        outcome.findings.push(finding.hint_command(home.command("curator-ctl repair")));
    }
}

fn check_also_live(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    let archives = outcome.readable(home.archives(), &[&ARCHIVE_ALSO_LIVE]).unwrap_or_default();
    for archived in archives.iter().filter(|archived| !archived.empty) {
        let name = &archived.name;
        let Some(live) = lint.by_name.get(name.as_str()).filter(|skill| skill.name == *name) else { continue };
        let message =
            msg!("lint-also-live", "Hermes uses the one in {$folder}", folder = slashed(lint.shown(&live.dir)));
        let finding = Finding::new(&ARCHIVE_ALSO_LIVE, name, message).path(archived.dir.join(SKILL_FILE)).line(1);
        outcome.findings.push(finding.hint_command(home.command(&format!("curator-ctl purge {}", operand(name)))));
    }
}
