//! Credentials in a skill's files.

mod harmless;

use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::base::secrets::{self, Evidence, Secret};
use crate::base::text;
use crate::finding::{Check, Impact, Rule, Severity};
use crate::hermes::shipped;
use crate::messages::msg;
use crate::skills::lint::context::{File, Found, Lint, MOST_PER_FILE, Steps, news_when_more};

static SECRET: Rule = Rule {
    id: "skill-secret",
    impact: Impact::Harm,
    title: "Secrets in skills",
    why: "Anyone who gets a copy of the skill can use the credential.",
    explanation: "A skill or one of its files holds what looks like a real credential. It goes to the model's provider \
                  when the file is read, and into every snapshot. Replace the credential, and keep the new one in \
                  `.env`. It is a note where the value counts up like an example, or stands in \
                  vendored code or in a manual that came with the skill. What grants nothing is left \
                  alone: a public or expired key, the token in a picture's address, an id that is called a token.",
    example: "The agent saved a working `curl` command, with its API key, in `references/api.md`.",
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &SECRET, run: Steps { file: check, ..Steps::NONE } };

/// One finding for the file, at its first secret.
fn check(lint: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    let mut all = secrets::find(file.text);
    all.retain(|secret| !harmless::grants_nothing(file.text, secret, lint.now));
    let value = |secret: &Secret| file.text.get(secret.range.clone()).unwrap_or_default();
    if all.is_empty() {
        return;
    }
    let is_vendored_code = is_vendored_code(file);
    // Nothing shows that a skill which Hermes has dropped is unchanged, but its manuals are full of passwords.
    let is_manual = file.skill.status.left_as_installed || is_shipped_manual(file);
    let is_doubtful = |secret: &Secret| {
        let counts_up = value(secret).contains("abcdef") || value(secret).contains("123456");
        counts_up || is_vendored_code || (is_manual && secret.evidence == Evidence::Context)
    };
    let Some(first) = all.iter().min_by_key(|secret| is_doubtful(secret)) else { return };
    if !lint.wants_everything(&SECRET) && came_with_skill(file, is_doubtful(first)) {
        return;
    }

    let alike: Vec<_> = all.iter().filter(|secret| is_doubtful(secret) == is_doubtful(first)).collect();
    let number = alike.iter().map(|secret| value(secret)).collect::<FxHashSet<_>>().len();
    let kind = first.kind.message();
    let message = match number {
        1 => msg!("lint-secret", "holds {$kind}, which the model's provider sees when the file is read", kind = &kind),
        _ => msg!(
            "lint-secrets",
            "holds {$number} secrets, such as {$kind}, which the model's provider sees when the file is read",
            number,
            kind = &kind
        ),
    };
    // Fingerprints are stored and printed, so they hold too little of the value to guess it by.
    let digest: String = text::sha256(value(first)).chars().take(3).collect();
    let lines: Vec<_> = alike.iter().take(MOST_PER_FILE).map(|secret| file.line_at(secret.range.start)).collect();
    let finding = file
        .finding(&SECRET, first.range.start, &digest, message)
        .hint(msg!("lint-hint-secret", "replace the credential, and keep the new one in .env"))
        .data("kind", kind.render())
        .data("lines", lines);
    found.findings.push(match is_doubtful(first) {
        true => finding.severity(Severity::Info).impact(Impact::Minor),
        false => news_when_more(finding, number),
    });
}

/// A copy of somebody else's library. What it holds is in every other copy too.
fn is_vendored_code(file: &File<'_>) -> bool {
    const FOLDERS: [&str; 6] = ["vendor", "_vendor", "vendored", "third_party", "third-party", "site-packages"];
    let is_in_folder = file.path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder));
    !file.is_prose && (is_in_folder || file.path.to_string_lossy().ends_with(".min.js"))
}

/// A page of a skill that Hermes once bundled, if it is far longer than those which the agent writes, or no newer
/// than the rest of what was installed.
fn is_shipped_manual(file: &File<'_>) -> bool {
    const LONG: u64 = 20_000;
    if !file.is_prose || file.is_skill_file() || !shipped::has_shipped(&file.skill.name) {
        return false;
    }
    let written = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let installed = file.skill.support_files().iter().filter_map(|path| written(path)).min();
    let is_as_old = written(&file.skill.dir.join(file.path)) <= installed.map(|at| at + Duration::from_secs(60));
    file.bytes > LONG || (is_as_old && file.skill.manifest_hash().is_none())
}

/// Whether a secret is the author's, and so not the owner's credential.
fn came_with_skill(file: &File<'_>, is_doubtful: bool) -> bool {
    let skill = file.skill;
    // Hermes lists whatever lies in its own skills folder as bundled, and owners put their skills there too.
    let may_be_own = skill.manifest_hash().is_some() && !shipped::has_shipped(&skill.name);
    if may_be_own && !is_doubtful {
        return false;
    }
    skill.is_as_installed() || (skill.status.left_as_installed && is_doubtful)
}
