//! The notice that a skill will be archived.

use crate::base::time::{self, Time};
use crate::finding::{Finding, Impact, Role, Rule, Severity};
use crate::job::JobContext;
use crate::messages::{Message, msg};
use crate::settings::Settings;
use crate::skills::curator::notice;
use crate::skills::curator::pass::Verdict;

pub static RULE: Rule = Rule {
    id: "skill-stale",
    severity: Severity::Warning,
    impact: Impact::Risk,
    role: Role::Notice,
    title: "Idle skills that will be archived",
    why: "The agent cannot use a skill once it is archived.",
    explanation: "A skill that the curator manages has gone unused for `stale_after_days`. The finding gives the day on \
                  which it will be archived. Use it or pin it to keep it. A scheduled run archives nothing until six \
                  days after this notice, and so never a skill for which it is ignored.",
    example: "The agent wrote `visa-checklist` for one trip, and has not loaded it for 47 days.",
    shown: 8,
    fix: Some("pin them, so that they are never archived"),
    ..Rule::USUAL
};

/// The skill is to be archived at `due`.
pub fn finding(cx: &JobContext<'_>, verdict: &Verdict<'_>, due: Time) -> Finding {
    if verdict.in_mass && !cx.settings.curator.hermes_enabled {
        return without_day(cx, verdict);
    }
    let days = verdict.idle_days(cx);
    let day = time::day(due);
    let message = if cx.settings.curator.hermes_may_archive_sooner() {
        msg!(
            "stale-due-or-sooner",
            "unused for {$days}; will be archived on {$day} unless used or pinned (Hermes may archive it sooner)",
            days,
            day
        )
    } else {
        msg!("stale-due", "unused for {$days}; will be archived on {$day} unless used or pinned", days, day)
    };
    let finding = verdict.finding(cx, &RULE, message).identity(notice::id(cx, verdict.skill, &verdict.activity));
    finding.due(due).hint_command(verdict.pin_command(cx)).fix(verdict.pin_fix(cx)).data("archive_on", time::day(due))
}

/// The guard against mass archiving will hold the skill, and Hermes's pass, which has no such guard, is off.
fn without_day(cx: &JobContext<'_>, verdict: &Verdict<'_>) -> Finding {
    let message = msg!(
        "stale-in-mass",
        "unused for {$days}; so many skills are idle that we will ask before archiving them",
        days = verdict.idle_days(cx)
    );
    let finding = verdict.finding(cx, &RULE, message).severity(Severity::Info);
    finding.hint_command(verdict.pin_command(cx)).fix(verdict.pin_fix(cx)).data("archive_on", None::<String>)
}

/// Whether the user's `ignore` hides the notice for this skill, without which a scheduled run never archives it.
pub fn is_notice_ignored(settings: &Settings, name: &str) -> bool {
    !settings.wants(&Finding::new(&RULE, name, Message::default()))
}
