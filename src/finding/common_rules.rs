//! The rules that any job may raise.

use super::{Impact, Role, Rule, Severity};

pub static COMMON_RULES: &[&Rule] = &[&FILE_UNREADABLE, &JOB_FAILED, &CHANGE_RECOVERED];

pub static FILE_UNREADABLE: Rule = Rule {
    id: "file-unreadable",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Files that cannot be read",
    why: "Hermes may treat such a file as empty.",
    explanation: "A file is damaged, not permitted, or past a limit. Hermes reads most such files as empty, and so \
                  forgets what they protect. Jobs that only read go on without it; nothing that depends on it is changed.",
    example: "`skills/.usage.json` was cut short when the disk filled.",
    ..Rule::USUAL
};

pub static JOB_FAILED: Rule = Rule {
    id: "job-failed",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Jobs that could not do their work",
    why: "Nobody is watching that part of the home.",
    explanation: "A job stopped for a reason other than an unreadable file. It is reported on every run until the job \
                  works again.",
    example: "The disk is full, or a lock was never released.",
    ..Rule::USUAL
};

pub static CHANGE_RECOVERED: Rule = Rule {
    id: "change-recovered",
    severity: Severity::Info,
    role: Role::Done,
    title: "Interrupted changes",
    why: "A change was stopped halfway, and has now been finished or undone.",
    explanation: "An earlier command was killed, or met a disk error, halfway through a change. The next command that \
                  writes has finished or undone it from the journal. It is a warning if something needs a look.",
    example: "The machine restarted while a skill was being archived.",
    ..Rule::USUAL
};
