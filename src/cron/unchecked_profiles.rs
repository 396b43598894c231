//! Profiles that a round leaves out, and that no other round looks after.

use crate::base::time::Time;
use crate::finding::{Finding, Impact, Role, Rule, Severity};
use crate::hermes::locate::{self, Location};
use crate::messages::msg;
use crate::store::clock::RunTimes;

pub static RULE: Rule = Rule {
    id: "profiles-unchecked",
    severity: Severity::Info,
    impact: Impact::Risk,
    role: Role::Notice,
    title: "Profiles that are not checked",
    why: "Nobody would be told of a loss or a failing job there.",
    explanation: "The home has other profiles, and none of our programs has run in them for over a month. \
                  `--all-profiles` checks them all, with one briefing. It is said once for each profile.",
    example: "`hermes-upkeep run` is scheduled for the default profile, and the user has since made one called `work`.",
    ..Rule::USUAL
};

/// A finding for each profile beside `home`. One that is looked after is dormant, so that it is never named twice.
pub fn check(home: &Location, now: Time) -> Vec<Finding> {
    let mut findings = Vec::new();
    for other in locate::all(Some(&home.root)).unwrap_or_default().iter().filter(|other| other.root != home.root) {
        let message = msg!("profile-unchecked", "this profile is not checked");
        let hint = msg!("hint-all-profiles", "add --all-profiles to the command");
        let finding = Finding::new(&RULE, other.profile_name(), message).hint(hint);
        findings.push(if RunTimes::load(&other.root).has_run_lately(now) { finding.dormant() } else { finding });
    }
    findings
}
