use std::collections::HashSet;

use super::{Audit, with_edit_hint};
use crate::base::secrets;
use crate::base::text::slashed;
use crate::finding::{Finding, Impact, Rule};
use crate::memory::audit::MOST_CHECKED;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-secret",
    impact: Impact::Harm,
    title: "Secrets in memory",
    why: "A secret belongs in .env, where the model does not see it.",
    explanation: "The entry holds a password, key or token, which is sent to the model provider with every prompt; or \
                  the notes file does. Move the value to `.env` and replace it, since the backups of memory have it too.",
    example: "An entry gives the NAS's address, user name and password.",
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(kind) = judged.secret else { continue };
        let message = msg!(
            "memory-secret",
            "\"{$entry}\" holds {$kind}, which goes to the model with every prompt",
            entry = judged.start(),
            kind = kind.message()
        );
        findings.push(with_edit_hint(audit.home, judged.finding(&RULE, message, "")));
    }
    findings.extend(in_context(audit));
    findings
}

/// One finding for each secret in the notes file.
fn in_context(audit: &Audit<'_>) -> Vec<Finding> {
    let (text, path) = (&audit.context.text, &audit.settings.memory.context_file);
    let (mut findings, mut seen, mut line, mut counted) = (Vec::new(), HashSet::new(), 1, 0);
    for secret in secrets::find_all(text).into_iter().take(MOST_CHECKED) {
        line += text.get(counted..secret.range.start).unwrap_or_default().matches('\n').count();
        counted = secret.range.start;
        let value = text.get(secret.range).unwrap_or_default();
        if !seen.insert(value) {
            continue;
        }
        let (kind, number) = (secret.kind.message(), line.to_string());
        let message = msg!(
            "memory-secret-note",
            "line {$number} holds {$kind}, which goes to the model whenever the file is read",
            number,
            kind
        );
        let hint = msg!(
            "memory-secret-note-hint",
            "move it to .env, and take it out of {$path}",
            path = slashed(&audit.home.path(path))
        );
        // By its place among the others, since the hash of a short password would give it away.
        let finding = Finding::new(&RULE, audit.context_name(), message).identity(format!(
            "{}\0{}",
            audit.context_name(),
            seen.len()
        ));
        findings.push(finding.path(path).line(line).hint(hint));
    }
    findings
}
