//! The rules of `home-backup`.

use crate::finding::{Impact, Role, Rule, Severity};

pub const ALL: &[&Rule] = &[&SKILLS_LOST, &SKILL_SHRUNK, &MERGE_LOST, &FILE_SHRUNK, &SET_ASIDE, &NO_COPY, &CHANGED];

pub static SKILLS_LOST: Rule = Rule {
    id: "skills-lost",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Skills have been lost",
    why: "The agent no longer knows what they said.",
    explanation: "A skill that was used, pinned or had text of its own is neither live nor archived, and its text is in \
                  no other skill; or half of all skills have gone within 60 days; or `skills/` is a link that leads \
                  nowhere. If the loss was meant, do nothing: the finding closes after 30 days.",
    example: "The agent ran `rm -r` on a category while tidying, and three pinned skills went with it.",
    fix: Some("bring them back"),
    ..Rule::USUAL
};

pub static SKILL_SHRUNK: Rule = Rule {
    id: "skill-shrunk",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Skills that have lost text",
    why: "The agent no longer follows what is gone.",
    explanation: "A page or a script of a skill has lost much of its text, or a line for which a memory entry was \
                  removed, and that text stands nowhere else. The fix keeps what was written since.",
    example: "The background review cut `proposal-review` from 86 lines to 5.",
    fix: Some("put the lines back"),
    ..Rule::USUAL
};

pub static MERGE_LOST: Rule = Rule {
    id: "merge-lost",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Merges that lost text",
    why: "Hermes does not check what a merge keeps.",
    explanation: "A skill was merged into another, and over a tenth of its text stands nowhere now. The fix brings the \
                  skill back, and leaves the other as it is.",
    example: "`client-intake` was merged into `sheet-cli`, which got one of its 40 lines.",
    fix: Some("bring the merged skills back"),
    ..Rule::USUAL
};

pub static FILE_SHRUNK: Rule = Rule {
    id: "file-shrunk",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Files that have lost their content",
    why: "Hermes goes on without it, and says nothing.",
    explanation: "`SOUL.md` or a file in `scripts/` has lost much of its text; or half of the settings in `config.yaml`, \
                  of the cron jobs or of the names in `.env` have gone at once. The fix keeps what was written since.",
    example: "An update put the default persona in `SOUL.md`.",
    fix: Some("put back what is missing"),
    ..Rule::USUAL
};

pub static SET_ASIDE: Rule = Rule {
    id: "history-set-aside",
    impact: Impact::Risk,
    title: "A history that could not be used",
    why: "Some old versions may be only in that file.",
    explanation: "The history or its copy was damaged, was written by a newer release, or did not belong with the \
                  other. It was renamed, and a new one was made from the other.",
    example: "A failing disk damaged `upkeep/history.db`.",
    ..Rule::USUAL
};

pub static NO_COPY: Rule = Rule {
    id: "history-not-copied",
    impact: Impact::Risk,
    title: "No backup outside the home",
    why: "If the home is deleted, its history goes with it.",
    explanation: "The copy of the history cannot be written. Set `backup.copy_folder` to another folder, or \
                  `backup.copy` to `false`.",
    example: "`~/.local/state` is read-only.",
    ..Rule::USUAL
};

pub static CHANGED: Rule = Rule {
    id: "skill-changed",
    severity: Severity::Info,
    role: Role::Done,
    title: "Skills that changed",
    why: "This is what the agent has taught itself.",
    explanation: "What was created, edited and removed since the last report: in a weekly round, a weekly digest of \
                  what the agent taught itself. The first run only takes note. Updates to bundled and hub skills are \
                  left out.",
    example: "The agent patched `deploy` twice this week.",
    shown: 10,
    opt_in: true,
    ..Rule::USUAL
};
