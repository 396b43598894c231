//! The audit's rules.

use crate::finding::Rule;
use crate::finding::Severity::{Error, Info, Warning};

pub static FULL: Rule = Rule::new(
    "memory-full",
    Warning,
    "Memory is filling up",
    "A memory file has reached 80%, 90% or all of its limit. At the limit Hermes refuses new facts, and this is an \
     error. The finding totals what the other findings would free; where that is little, it gives the command that \
     raises the limit.",
);

pub static BLOCKED: Rule = Rule::new(
    "memory-blocked",
    Error,
    "Entries that the agent never sees",
    "Hermes takes the entry for a prompt injection and shows the agent a notice in its place. Naming `~/.ssh` or \
     `~/.hermes/.env` is enough. Reword the entry, or remove it if you did not put it there.",
);

pub static SECRET: Rule = Rule::new(
    "memory-secret",
    Warning,
    "Secrets in memory",
    "The entry holds a password, key or token, which is sent to the model provider with every prompt. Move the \
     value to `.env` and replace it, since the backups of memory have it too.",
);

pub static FORMAT: Rule = Rule::new(
    "memory-format",
    Warning,
    "Memory files that Hermes misreads",
    "Blank lines around `§`, or an entry longer than the limit, make Hermes refuse to replace or remove entries. A \
     stray `§` runs entries together, and a file that is not UTF-8 stops both files loading. `memory-tidy --apply` \
     mends all but the length and the encoding. Hermes 0.22 accepts the blank lines and a byte order mark, so they \
     are not reported there.",
);

pub static DEAD_REFERENCE: Rule = Rule::new(
    "memory-dead-reference",
    Warning,
    "Entries that point to a missing skill",
    "The entry sends the agent to a skill that is archived or gone. Restore the skill, or edit the entry.",
);

pub static DUPLICATE: Rule = Rule::new(
    "memory-duplicate",
    Warning,
    "Entries that repeat another",
    "A fuller entry, in either file, says the same in the same or other words. Every member of a group names the \
     one to keep. Entries that look alike and differ in a value are not duplicates.",
)
.shown(4);

pub static COVERED: Rule = Rule::new(
    "memory-covered",
    Warning,
    "Entries that a skill already says",
    "Every claim of the entry is in one skill that the agent can load and that is not stale, or the entry has one of \
     your primary `keywords` for that skill. A standing rule is never inferred to be covered, because a skill is not \
     always loaded.",
)
.shown(3);

pub static STALE: Rule = Rule::new(
    "memory-stale",
    Warning,
    "Entries whose time has passed",
    "The entry records finished one-off work or a passing state, or matches one of your `stale_patterns`. A date \
     alone is no sign: it usually says when a rule was decided.",
)
.shown(4);

pub static CONFIG: Rule = Rule::new(
    "memory-config",
    Warning,
    "Configuration that need not be in every prompt",
    "The entry is mostly hosts, ports, IDs and paths. `memory-tidy` moves such entries to a file that the agent reads \
     on demand, and leaves one short pointer to it.",
)
.shown(3);

pub static PARTLY_COVERED: Rule = Rule::new(
    "memory-partly-covered",
    Info,
    "Entries that a skill says in part",
    "A skill has much of the entry, but a clause, number or path is missing or differs, so deleting the entry would \
     lose it. Trim the entry to that remainder, or put the remainder in the skill.",
)
.shown(2);

pub static PROCEDURE: Rule = Rule::new(
    "memory-procedure",
    Info,
    "Steps that belong in a skill",
    "The entry gives step-by-step instructions that no skill has. As a skill they would cost one line of every prompt.",
)
.shown(2);

pub static ALL: [&Rule; 11] = [
    &FULL,
    &BLOCKED,
    &SECRET,
    &FORMAT,
    &DEAD_REFERENCE,
    &DUPLICATE,
    &COVERED,
    &STALE,
    &CONFIG,
    &PARTLY_COVERED,
    &PROCEDURE,
];
