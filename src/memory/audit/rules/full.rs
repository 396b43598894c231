use std::collections::HashSet;

use super::Audit;
use crate::base::error::Result;
use crate::finding::fix::memory::MemoryEdit;
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Review, Rule, Severity};
use crate::hermes::memory::{MemoryFile, Target};
use crate::memory::audit::MOST_CHECKED;
use crate::memory::draft::Draft;
use crate::memory::relief::{self, USUAL_TARGET};
use crate::messages::{count, msg};

pub static RULE: Rule = Rule {
    id: "memory-full",
    impact: Impact::Risk,
    title: "Memory is filling up",
    why: "At the limit, Hermes refuses new facts.",
    explanation: "A memory file has reached 80%, 90% or all of its limit. At the limit Hermes refuses new facts, and \
                  this is an error. The fix moves entries that matter only on one topic to your notes file, word for \
                  word, until the file is 60% full, and leaves one entry that tells the agent when to read them. What \
                  the agent always needs stays, even if 60% is then not reached.",
    example: "`USER.md` has 1,320 of its 1,375 characters.",
    fix: Some("move what is not always needed to your notes file, word for word"),
    review: Some(Review::Memory),
    ..Rule::USUAL
};

/// Use of the limit, in percent, and how far it must fall back for a band to be news again.
const BANDS: [f64; 3] = [80.0, 90.0, 100.0];
const MARGIN: f64 = 5.0;

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    audit.files.iter().filter_map(|&(target, file)| fullness(audit, target, file)).collect()
}

fn fullness(audit: &Audit<'_>, target: Target, file: &MemoryFile) -> Option<Finding> {
    let home = audit.home;
    // Against the default limit, a damaged config would raise a false alarm.
    let (chars, limit) = (file.chars(), target.limit(home.config().ok()?));
    let used = chars * 100 / limit;
    let mut message = match chars >= limit {
        true => msg!("memory-full-reached", "{$used}% full, so new facts are being refused", used),
        false => msg!("memory-full-soon", "{$used}% full, so new facts will soon be refused", used),
    };
    if file.entries.len() > MOST_CHECKED {
        message = message.then(msg!(
            "memory-full-unchecked",
            "only the first {$most} entries were checked",
            most = MOST_CHECKED
        ));
    }
    let mut finding = Finding::new(&RULE, target.file_name(), message).path(target.path());
    if chars >= limit {
        finding = finding.severity(Severity::Error).impact(Impact::Harm);
    }
    let finding = finding.cause(cause(target), None).amount(chars as u64);
    let finding = finding.data("chars", chars).data("limit", limit).banded(used as f64, &BANDS, MARGIN)?;
    if finding.dormant {
        return Some(finding);
    }

    // A notes file that cannot be read is reported by itself.
    let Some((fix, left)) = relief(audit, target, limit).ok().flatten() else {
        let raise = format!("config set {} {}", target.limit_key(), (chars * 3 / 2).next_multiple_of(100));
        return Some(finding.data("frees", 0).hint(msg!(
            "memory-full-stuck",
            "nothing can safely be moved: tell Hermes \"clean up memory\" to merge entries, or make every prompt longer with: {$command}",
            command = home.hermes_command(&raise)
        )));
    };
    let command = home.command(&arguments(target).join(" "));
    Some(finding.data("frees", chars.saturating_sub(left)).hint_command(command).fix(fix))
}

/// Moving entries out of a file is one decision, whichever rule proposes it.
pub fn cause(target: Target) -> String {
    format!("memory-full {}", target.file_name())
}

fn arguments(target: Target) -> [String; 6] {
    ["memory-tidy", "--target", &USUAL_TARGET.to_string(), "--file", target.file_name(), "--apply"].map(str::to_owned)
}

/// The fix, and the characters that it leaves.
fn relief(audit: &Audit<'_>, target: Target, limit: usize) -> Result<Option<(Fix, usize)>> {
    let mut draft = Draft::new(audit.home, audit.settings);
    let entries = relief::scoped_entries(audit.home, audit.settings, &audit.kept);
    relief::relieve(&mut draft, &entries, &[(target, USUAL_TARGET)])?;
    if draft.moves.is_empty() {
        return Ok(None);
    }
    let result = draft.result()?;
    let summary = msg!(
        "memory-fix-relieve",
        "move {$entries} on {$topics} {$topics ->\n[one] topic\n*[other] topics\n} to your notes file, word for word. Leaves {$left}%",
        entries = count::entries(draft.moves.len()),
        topics = HashSet::<&String>::from_iter(&result.topics).len(),
        left = result.chars(target) * 100 / limit
    );
    let argv = audit.home.argv(&arguments(target).each_ref().map(String::as_str));
    let op = Op::Memory(MemoryEdit::Relieve { target, percent: USUAL_TARGET });
    Ok(Some((Fix::new(FixKind::Choice, summary, op).argv(argv), result.chars(target))))
}
