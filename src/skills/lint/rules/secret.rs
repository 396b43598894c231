//! Credentials in a skill's files.

use crate::base::secrets::{self, Evidence, Secret};
use crate::base::text;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::messages::msg;
use crate::skills::lint::context::{File, Found, Lint, MOST_PER_FILE, Steps};
use crate::skills::lint::markdown;

static SECRET: Rule = Rule {
    id: "skill-secret",
    impact: Impact::Harm,
    title: "Secrets in skills",
    why: "Anyone who gets a copy of the skill can use the credential.",
    explanation: "A skill or one of its files holds what looks like a real credential. It goes to the model's provider \
                  when the file is read, and into every snapshot. Replace the credential, and keep the new one in \
                  `.env`. It is a note where the value counts up like an example.",
    example: "The agent saved a working `curl` command, with its API key, in `references/api.md`.",
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &SECRET, run: Steps { file: check, ..Steps::NONE } };

fn check(_: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    let real = secrets::find(file.text).into_iter().filter(|secret| !is_sample(file.text, secret));
    found.findings.extend(real.take(MOST_PER_FILE).map(|secret| finding(file, &secret)));
}

fn finding(file: &File<'_>, secret: &Secret) -> Finding {
    let value = file.text.get(secret.range.clone()).unwrap_or_default();
    // Fingerprints are stored and printed, so they hold too little of the value to guess it by.
    let digest: String = text::sha256(value).chars().take(3).collect();
    let kind = secret.kind.message();
    let message =
        msg!("lint-secret", "holds {$kind}, which the model's provider sees when the file is read", kind = &kind);
    let counts_up = value.contains("abcdef") || value.contains("123456");
    file.finding(&SECRET, secret.range.start, &digest, message)
        .severity(if counts_up { Severity::Info } else { Severity::Warning })
        .hint(msg!("lint-hint-secret", "replace the credential, and keep the new one in .env"))
        .data("kind", kind.render())
}

/// Masking errs towards secrets, and a warning must not: manuals are full of made-up passwords, and
/// code of `token = fetch2(…)`.
fn is_sample(text: &str, secret: &Secret) -> bool {
    const MADE_UP: &str = "pass secret token key test demo dummy sample fake abc123 123456 hunter2 p@ss s3cr \
                           base64 sha256 sha512 oauth2 ed25519";
    if secret.evidence == Evidence::Form {
        return false;
    }
    let value = text.get(secret.range.clone()).unwrap_or_default().to_ascii_lowercase();
    let after = markdown::after(text, secret.range.end);
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_code = after.starts_with(['(', '[']) || value.split(['.', '_']).skip(1).any(is_identifier_word);
    value.len() < 8 || !is_mixed || is_code || (value.len() < 32 && MADE_UP.split(' ').any(|word| value.contains(word)))
}

/// `config` or `v2`, as in `config.v2_token`.
fn is_identifier_word(word: &str) -> bool {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (1..12).contains(&letters.len())
        && word.len() - letters.len() <= 2
        && letters.bytes().all(|b| b.is_ascii_lowercase())
}
