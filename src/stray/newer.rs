//! A Hermes that came out after this release.

use super::Audit;
use crate::base::error::Result;
use crate::finding::{Finding, Impact, Role, Rule, Severity};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "hermes-newer",
    severity: Severity::Info,
    impact: Impact::Risk,
    role: Role::Notice,
    title: "A Hermes that is newer than we know",
    why: "It may read the home in ways that we do not follow.",
    explanation: "We treat it like the last version that we know, and give the size of its prompt as an estimate. It \
                  is said once.",
    example: "Hermes was updated to 0.24.0.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let version = audit.cx.home.version();
    if version.is_newer_than_known() {
        let message = msg!(
            "stray-newer",
            "We do not know this Hermes ({$version}), so we treat it like 0.23, and sizes are estimates",
            version = version.message()
        );
        let hint = msg!("stray-newer-hint", "see whether there is a newer hermes-upkeep");
        audit.outcome.findings.push(Finding::new(&RULE, "hermes", message).standing_alone().hint(hint));
    }
    Ok(())
}
