//! Skills that are old enough to archive, and are not archived.

use super::stale;
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::library::FOLDER;
use crate::job::JobContext;
use crate::messages::{Message, msg};
use crate::settings;
use crate::skills::curator::holds::Hold;
use crate::skills::curator::pass::{Pass, SkillDecision, Verdict};

pub static RULE: Rule = Rule {
    id: "archive-held",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Idle skills kept back",
    why: "Archiving an idle skill that is still needed breaks what needs it.",
    explanation: "A skill is old enough to archive, but something depends on it or is in doubt; the finding says what. \
                  Hermes's own pass knows nothing of this, so until the curator is handed over only a pin keeps the \
                  skill safe.",
    example: "No conversation has loaded `backup-tools` for 100 days, but a cron job runs a script in its folder.",
    fix: Some("pin them, so that they are never archived"),
    ..Rule::USUAL
};

pub fn finding(cx: &JobContext<'_>, verdict: &Verdict<'_>, hold: &Hold) -> Finding {
    not_archived(cx, verdict, &hold.message()).hint_command(verdict.pin_command(cx)).fix(verdict.pin_fix(cx))
}

/// One finding for the skills that are held because so many would go in one pass.
pub fn too_many(cx: &JobContext<'_>, pass: &Pass<'_>) -> Option<Finding> {
    let held = pass.verdicts.iter().filter(|verdict| verdict.decision == SkillDecision::HeldInMass);
    let names: Vec<_> = held.clone().map(|verdict| verdict.skill.name.as_str()).collect();
    names.first()?;
    let reason = msg!(
        "held-too-many",
        "{$held} of {$all} skills would go at once (a long absence? a wrong clock?): {$names}",
        held = names.len(),
        all = pass.verdicts.len(),
        names = Message::some_of(&names, 3)
    );
    let (message, impact) = not_archived_because(cx, &reason);
    // It is their notice too, so it must be news whenever another skill joins them.
    let finding = Finding::new(&RULE, FOLDER, message).identity(format!("in mass {}", names.join("\0"))).path(FOLDER);
    let finding = finding.impact(impact).data("reason", reason.render()).data("skills", names);
    let dirs = held.map(|verdict| cx.home.relative(&verdict.skill.dir).to_owned()).collect();
    let summary = msg!("held-fix-archive", "archive them all the same");
    let finding = finding.fix(Fix::new(FixKind::Choice, summary, Op::Archive { dirs, absorbed_into: None }));
    Some(finding.cause("too many to archive", None).hint_command(cx.home.command("curator-run --force")))
}

fn not_archived(cx: &JobContext<'_>, verdict: &Verdict<'_>, reason: &Message) -> Finding {
    let (message, impact) = not_archived_because(cx, reason);
    verdict.finding(cx, &RULE, message).impact(impact).data("reason", reason.render())
}

fn not_archived_because(cx: &JobContext<'_>, reason: &Message) -> (Message, Impact) {
    if cx.settings.curator.hermes_enabled {
        (msg!("held-unpinned", "not archived: {$reason}; only a pin stops Hermes's own pass", reason), RULE.impact)
    } else {
        // No other curator runs, so nothing will happen to it.
        (msg!("held", "not archived: {$reason}", reason), Impact::Minor)
    }
}

/// One finding for the skills that would be archived by now, if their notice could be shown.
pub fn never_announced(cx: &JobContext<'_>, hidden: &[&Verdict<'_>]) -> Option<Finding> {
    let overdue = hidden.iter().filter(|it| it.is_overdue(cx.context()));
    let names: Vec<_> = overdue.map(|it| it.skill.name.as_str()).collect();
    if names.is_empty() {
        return None;
    }
    let message = msg!(
        "held-notice-ignored",
        "scheduled runs will never archive {$names}: they must give notice first, and `ignore` hides that notice",
        names = Message::some_of(&names, 3)
    );
    let hint =
        msg!("held-notice-ignored-hint", "take {$rule} out of `ignore`, or pin the skills", rule = stale::RULE.id);
    let finding = Finding::new(&RULE, stale::RULE.id, message).impact(Impact::Minor).cause("notice ignored", None);
    Some(finding.path(settings::FILE).hint(hint).data("skills", names))
}
