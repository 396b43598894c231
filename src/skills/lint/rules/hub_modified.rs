//! Hub skills that are no longer what was installed.

use crate::base::text::operand;
use crate::finding::{Check, Impact, Rule, Severity};
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps};
use crate::skills::lint::installed::has_hub_hash;

static MODIFIED: Rule = Rule {
    id: "hub-modified",
    impact: Impact::Risk,
    title: "Hub skills changed since they were installed",
    why: "A change that you want to keep needs a copy elsewhere.",
    explanation: "The skill's files no longer have the hash in `skills/.hub/lock.json`, so they are not what Hermes \
                  scanned on installing them. If the change is yours, keep a copy: an update replaces the folder. \
                  It is a warning where the agent has saved something there, and otherwise a note.",
    example: "The agent patched a skill that was installed with `hermes skills install`.",
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &MODIFIED, run: Steps { skill: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some((home, entry)) = lint.home.zip(skill.hub_entry()) else { return };
    let Some(hash) = entry.content_hash.as_deref().and_then(|hash| hash.strip_prefix("sha256:")) else { return };
    // What a skill's own scripts write beside them is no change to it. What the agent has added is.
    match has_hub_hash(&skill.dir, entry, !skill.status.patched) {
        Ok(true) => return,
        Ok(false) => {}
        Err(error) => return found.unreadable.push(error),
    }
    let finding = |message| skill.finding(&MODIFIED, 1, message).identity(format!("{}\0{hash}", skill.identity()));
    found.findings.push(if skill.status.patched {
        finding(msg!("lint-hub-patched", "the agent has edited it, and an update will overwrite those edits"))
            .hint(msg!("lint-hint-hub-patched", "ask the agent to move what it added into a skill of your own"))
    } else {
        finding(msg!("lint-hub-modified", "is not what Hermes scanned, and an update will overwrite it"))
            .severity(Severity::Info)
            .hint_command(home.hermes_command(&format!("skills audit {}", operand(&entry.key))))
    });
}
