//! Skills that a symlink brings in from elsewhere.

use crate::base::sys;
use crate::finding::{Check, Impact, Rule, Severity};
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps};

static OUTSIDE: Rule = Rule {
    id: "outside-trusted",
    impact: Impact::Risk,
    title: "Skills that resolve outside the skills folders",
    why: "Whoever can write there can give the agent orders.",
    explanation: "Through a symlink, `SKILL.md` is outside `skills/` and `skills.external_dirs`. Hermes loads it with \
                  a security warning in its log, and whoever can write there can instruct the agent. Such links are \
                  usually made on purpose, so it is a warning only if every user of the machine can write there.",
    example: "`skills/notes` is a link to `/srv/shared/notes`.",
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &OUTSIDE, run: Steps { skill: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if !skill.linked {
        return;
    }
    let Ok(file) = skill.file().canonicalize() else { return };
    let Some(dir) = file.parent().filter(|dir| !lint.trusted.iter().any(|trusted| dir.starts_with(trusted))) else {
        return;
    };
    let folder = dir.display().to_string();
    let message =
        msg!("lint-outside", "resolves to {$folder}, so Hermes loads it with a security warning", folder = &folder);
    let hint =
        msg!("lint-hint-outside", "if you trust that folder, add it to skills.external_dirs; else remove the link");
    let finding = skill.finding(&OUTSIDE, 1, message).identity(format!("{}\0{folder}", skill.identity()));
    let is_open = |path: &std::path::Path| path.metadata().is_ok_and(|it| sys::mode(&it) & 0o002 != 0);
    let is_exposed = lint.home.is_none() || (!sys::WINDOWS && (is_open(&file) || is_open(dir)));
    let finding = if is_exposed { finding } else { finding.severity(Severity::Info).impact(Impact::Minor) };
    found.findings.push(finding.hint(hint).data("target", folder));
}
