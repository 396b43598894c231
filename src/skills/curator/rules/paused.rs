//! A curator that is switched off.

use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Lead, Rule, Severity};
use crate::hermes::curator_state::CuratorState;
use crate::job::JobContext;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "curator-paused",
    severity: Severity::Info,
    title: "Curator",
    why: "Unused skills stay in every prompt.",
    explanation: "The curator is paused or disabled, so no skill is aged or archived.",
    example: "`hermes curator pause` was run before a holiday, and never resumed.",
    fix: Some("resume the curator"),
    ..Rule::USUAL
};

pub fn check(cx: &JobContext<'_>, state: &CuratorState) -> Option<Finding> {
    if !cx.settings.curator.enabled {
        let message = msg!("curator-is-disabled", "disabled, so no skill is aged or archived");
        let hint = msg!(
            "curator-is-disabled-hint",
            "to hand it over to hermes-upkeep, put `{$setting}` in upkeep/config.yaml",
            setting = "curator: {enabled: true}"
        );
        return Some(Finding::new(&RULE, "curator", message).identity("disabled").lead(Lead::Title).hint(hint));
    }
    if !state.paused() {
        return None;
    }
    let finding = Finding::new(&RULE, "curator", msg!("curator-is-paused", "paused, so no skill is aged or archived"))
        .lead(Lead::Title);
    // Somebody paused it on purpose, and skills will be archived again.
    let fix = Fix::new(FixKind::Choice, msg!("curator-fix-resume", "resume the curator"), Op::ResumeCurator);
    let fix = fix.argv(cx.home.argv(&["curator-ctl", "resume"]));
    Some(finding.identity("paused").fix(fix).hint_command(cx.home.command("curator-ctl resume")))
}
