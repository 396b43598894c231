//! Files that are past the size at which Hermes refuses edits.

use crate::base::text;
use crate::finding::{Check, Impact, Review, Rule, Severity};
use crate::messages::msg;
use crate::skills::lint::context::{File, Found, Lint, Steps};
use crate::skills::split::{self, MOST_CHARS};

static TOO_LARGE: Rule = Rule {
    id: "skill-too-large",
    impact: Impact::Risk,
    title: "Skills too large to edit",
    why: "The agent can no longer save what it learns there.",
    explanation: "Hermes refuses an edit that leaves `SKILL.md` over 100,000 characters or a support file over 1 MiB, \
                  so the agent can no longer improve it. The fix moves whole sections, word for word, into `references/`.",
    example: "The agent has added notes to one skill for months, and it now has 104,000 characters.",
    fix: Some("split them, word for word"),
    review: Some(Review::Skills),
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &TOO_LARGE, run: Steps { own_skills_only: true, file: check, ..Steps::NONE } };

const MOST_SUPPORT_BYTES: u64 = 1 << 20;

fn check(_: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    if file.is_skill_file() {
        if file.text.len() > MOST_CHARS && file.text.chars().count() > MOST_CHARS {
            let length = file.text.chars().count();
            let message = msg!("lint-too-long", "at {$length} characters, Hermes refuses to patch it", length);
            let skill = file.skill;
            let finding = skill.finding(&TOO_LARGE, 1, message).hint(split::fix::hint());
            found.findings.push(match skill.home {
                Some(home) => {
                    split::fix::offer(finding, home, skill, &split::fix::text_after(home, skill, &skill.status))
                }
                None => finding,
            });
        }
    } else if file.is_prose && file.bytes > MOST_SUPPORT_BYTES {
        let size = text::size(file.bytes);
        let message = msg!("lint-file-too-large", "at {$size}, Hermes refuses to patch this file", size);
        let finding = file.finding(&TOO_LARGE, 0, "", message).hint(msg!("lint-hint-split", "split the file"));
        // A file of this size is usually a saved manual, which nobody edits.
        found.findings.push(if file.skill.status.patched { finding } else { finding.severity(Severity::Info) });
    }
}
