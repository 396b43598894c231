//! A key that Hermes's `config.yaml` has twice.

use super::frontmatter::keep_one_key;
use crate::finding::{Check, Finding, Impact, Rule};
use crate::hermes::config;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, Steps};

static KEY_REPEATED: Rule = Rule {
    id: "config-key-repeated",
    impact: Impact::Harm,
    title: "Repeated keys in Hermes's config",
    why: "The settings under the first one do nothing.",
    explanation: "`config.yaml` has a key twice. Hermes 0.19 uses the last one and loses all that is under the first. \
                  Hermes 0.22 ignores the whole file, so there, and where the version is unknown, it is reported as \
                  `file-unreadable`.",
    example: "A second `skills:` block was pasted at the end of the file.",
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &KEY_REPEATED, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(fault) = lint.home.and_then(|home| home.config().ok()?.repeated_key.as_ref()) else { return };
    let message =
        msg!("lint-config-key-repeated", "{$fault}, so Hermes uses only the last value", fault = &fault.message);
    let finding = Finding::new(&KEY_REPEATED, config::FILE, message).path(config::FILE).line(fault.line);
    outcome.findings.push(finding.hint(keep_one_key()));
}
