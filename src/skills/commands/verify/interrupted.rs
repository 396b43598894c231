//! Changes of ours that have not ended.

use crate::base::text::slashed;
use crate::change;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::messages::msg;

pub static INTERRUPTED: Rule = Rule {
    id: "change-interrupted",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "A change is half made",
    why: "Until it is settled, a skill may be missing or out of place.",
    explanation: "A command was stopped halfway, or is running now. The next one that writes finishes or undoes the \
                  change. If Hermes has meanwhile taken a folder's place, the folder is kept aside, and reported here.",
    example: "The power failed during `curator-ctl snapshot restore`.",
    ..Rule::USUAL
};

pub fn check(home: &Home) -> Vec<Finding> {
    let mut findings = Vec::new();
    if change::is_interrupted(&home.root) {
        let message = msg!("commands-change-open", "a change has begun and not ended");
        findings.push(Finding::new(&INTERRUPTED, "upkeep", message).hint_command(home.command("curator-ctl repair")));
    }
    for folder in change::rescued(&home.root).unwrap_or_default() {
        let message = msg!("commands-rescued", "holds what a recovery could not put back");
        let hint = msg!("commands-move-back", "move what you need back by hand, then delete the folder");
        findings.push(Finding::new(&INTERRUPTED, slashed(&folder), message).path(&folder).hint(hint));
    }
    findings
}
