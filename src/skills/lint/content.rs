//! The text of a skill and of its support files. Each file is read, checked and dropped in turn.

use std::path::Path;

use super::markdown::{self, Lines};
use super::{Found, Lint, Subject, hidden, injection, links};
use crate::base::read;
use crate::base::secrets::{self, Evidence, Secret};
use crate::base::text::{self, thousands};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::library::SKILL_FILE;

pub static SECRET: Rule = Rule::new(
    "skill-secret",
    Severity::Warning,
    "Secrets in skills",
    "A skill or one of its files holds what looks like a real credential. It goes to the model's provider when the \
     file is read, and into every snapshot. Replace the credential, and keep the new one in `.env`. It is a \
     note where the value counts up like an example.",
);

pub static TOO_LARGE: Rule = Rule::new(
    "skill-too-large",
    Severity::Warning,
    "Skills too large to edit",
    "Hermes refuses an edit that leaves `SKILL.md` over 100,000 characters or a support file over 1 MiB, so the \
     agent can no longer improve it. Move parts into files under `references/`.",
)
.shown(3);

const MOST_CHARS: usize = 100_000;
const MOST_SUPPORT_BYTES: u64 = 1 << 20;
/// How many findings one rule makes about one file. Past that the file is the problem.
pub const MOST_PER_FILE: usize = 50;

/// What an agent reads as instructions.
const PROSE: [&str; 4] = ["md", "markdown", "mdx", "txt"];
const CODE: [&str; 23] = [
    "", "bash", "cfg", "conf", "env", "go", "html", "ini", "js", "json", "key", "mjs", "pem", "ps1", "py", "rb", "sh",
    "sql", "toml", "ts", "xml", "yaml", "yml",
];

/// One of a skill's files.
pub struct File<'a> {
    pub subject: &'a Subject<'a>,
    /// From the skill's folder.
    pub path: &'a Path,
    pub text: &'a str,
}

impl File<'_> {
    pub fn finding(&self, rule: &'static Rule, line: usize, what: &str, message: String) -> Finding {
        self.subject.finding_in(rule, self.path, line, what, message)
    }

    pub fn is_skill_file(&self) -> bool {
        self.path == Path::new(SKILL_FILE)
    }
}

pub fn check(lint: &Lint<'_>, subject: &Subject<'_>, found: &mut Found) {
    let skill = subject.skill;
    let main = File { subject, path: Path::new(SKILL_FILE), text: &skill.text };
    let support = skill.support_files();
    scan(lint, &main, true, &mut found.findings);
    if lint.applies(&links::BROKEN, subject) {
        links::check(lint, &main, support, &mut found.findings);
    }
    if skill.text.len() > MOST_CHARS && skill.text.chars().count() > MOST_CHARS {
        let message = format!("at {} characters, Hermes refuses to patch it", thousands(skill.text.chars().count()));
        found.findings.push(subject.finding(&TOO_LARGE, 1, message).hint("move parts into references/"));
    }
    for whole in support {
        let path = whole.strip_prefix(&skill.dir).unwrap_or(whole);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_prose = PROSE.contains(&extension.as_str());
        if !is_prose && !CODE.contains(&extension.as_str()) {
            continue;
        }
        let size = match read::bytes(whole, read::TEXT_LIMIT) {
            Ok(None) => continue,
            // A program or a database under a name without an extension.
            Ok(Some(bytes)) if !is_prose && bytes.iter().take(512).any(|byte| *byte == 0) => continue,
            Ok(Some(bytes)) => {
                let text = str::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Into::into);
                scan(lint, &File { subject, path, text: &text }, is_prose, &mut found.findings);
                bytes.len() as u64
            }
            Err(error) => {
                let size = whole.metadata().map_or(0, |metadata| metadata.len());
                // A data set may be as large as it likes; instructions that go unchecked are worth a word.
                found.unreadable.extend((is_prose || size <= read::TEXT_LIMIT).then_some(error));
                size
            }
        };
        if is_prose && size > MOST_SUPPORT_BYTES {
            let message = format!("at {}, Hermes refuses to patch this file", text::size(size));
            found.findings.push(subject.finding_in(&TOO_LARGE, path, 1, "", message).hint("split the file"));
        }
    }
}

fn scan(lint: &Lint<'_>, file: &File<'_>, is_prose: bool, findings: &mut Vec<Finding>) {
    if is_prose && lint.settings.is_on(&injection::PHRASE) {
        injection::check(file, findings);
    }
    if lint.settings.is_on(&hidden::CHARACTERS) {
        findings.extend(hidden::check(file));
    }
    if lint.settings.is_on(&SECRET) {
        findings.extend(leaks(file));
    }
}

fn leaks(file: &File<'_>) -> Vec<Finding> {
    let mut lines = Lines::new(file.text);
    let real = secrets::find(file.text).into_iter().filter(|secret| !is_sample(file.text, secret));
    let finding = |secret: Secret| {
        let value = file.text.get(secret.range.clone()).unwrap_or_default();
        let looks_typed = value.contains("abcdef") || value.contains("123456");
        // Fingerprints are stored and printed, so they hold too little of the value to guess it by.
        let digest: String = text::sha256(value).chars().take(3).collect();
        let message = format!("holds {}, which the model's provider sees when the file is read", secret.kind.message());
        let finding = file.finding(&SECRET, lines.seek(secret.range.start).number, &digest, message);
        let finding = if looks_typed { finding.severity(Severity::Info) } else { finding };
        finding
            .hint("replace the credential, and keep the new one in .env")
            .data("kind", secret.kind.message().render())
    };
    real.take(MOST_PER_FILE).map(finding).collect()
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
    let after = markdown::head(text.get(secret.range.end..).unwrap_or_default());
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
