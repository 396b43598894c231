//! A memory file that is nearly full. A higher limit makes room with no guess at what the agent can do without.

use super::Audit;
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Review, Rule, Severity};
use crate::hermes::edit::HermesEdit;
use crate::hermes::memory::{MemoryFile, Target};
use crate::memory::audit::MOST_CHECKED;
use crate::memory::relief::USUAL_TARGET;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "memory-full",
    impact: Impact::Risk,
    title: "Memory is filling up",
    why: "At the limit, Hermes refuses new facts.",
    explanation: "A memory file has reached 80%, 90% or all of its limit. At the limit Hermes refuses new facts, and \
                  this is an error. The fix raises the limit in `config.yaml` so that the file is 60% full, and says \
                  the most that this can add to a prompt. It goes no higher than `memory.max_memory_limit` or \
                  `memory.max_user_limit`. To make the file shorter instead, tell Hermes \"clean up memory\".",
    example: "`USER.md` has 1,320 of its 1,375 characters.",
    fix: Some("raise their limits"),
    review: Some(Review::Memory),
    ..Rule::USUAL
};

/// From this use of its limit, in percent, a file is full.
const FULL: usize = 80;
/// Use of the limit, and how far it must fall back for a band to be news again.
const BANDS: [f64; 3] = [FULL as f64, 90.0, 100.0];
const MARGIN: f64 = 5.0;

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    audit.files.iter().filter_map(|&(target, file)| fullness(audit, target, file)).collect()
}

impl Audit<'_> {
    pub fn is_full(&self, target: Target) -> bool {
        let config = self.home.config_or_empty();
        let chars = self.home.memory(target).map_or(0, MemoryFile::chars);
        target.is_on(config) && chars * 100 / target.limit(config) >= FULL
    }
}

/// Making room in a file is one decision, whichever rules have something to say about its entries.
pub fn cause(target: Target) -> String {
    format!("memory-full {}", target.file_name())
}

fn fullness(audit: &Audit<'_>, target: Target, file: &MemoryFile) -> Option<Finding> {
    let home = audit.home;
    // Against the default limit, a damaged config would raise a false alarm.
    let config = home.config().ok().filter(|config| target.is_on(config))?;
    let chars = file.chars();
    let limit = target.limit(config);
    let used = chars * 100 / limit;
    let mut message = if chars >= limit {
        msg!("memory-full-reached", "{$used}% full, so new facts are being refused", used)
    } else {
        msg!("memory-full-soon", "{$used}% full, so new facts will soon be refused", used)
    };
    if file.entries.len() > MOST_CHECKED {
        let most = MOST_CHECKED;
        message = message.then(msg!("memory-full-unchecked", "only the first {$most} entries were checked", most));
    }
    let mut finding = Finding::new(&RULE, target.file_name(), message).path(target.path());
    if chars >= limit {
        finding = finding.severity(Severity::Error).impact(Impact::Harm);
    }
    finding = finding.cause(cause(target), None).amount(chars as u64);
    finding = finding.data("chars", chars).data("limit", limit).data("frees", 0);
    let mut finding = finding.banded(used as f64, &BANDS, MARGIN)?;
    if finding.is_dormant() {
        return Some(finding);
    }

    let summary = msg!("memory-fix-make-room", "move reference facts to your notes file, word for word");
    finding.suggestion = Some(Fix::new(FixKind::Choice, summary, Op::MakeRoom { file: target, percent: USUAL_TARGET }));
    let new_limit =
        (chars * 100).div_ceil(USUAL_TARGET).next_multiple_of(100).min(audit.settings.memory.ceiling(target));
    if chars * 100 / new_limit < FULL
        && let Some(edit) = HermesEdit::setting(home, target.limit_key(), new_limit.into())
    {
        let tokens = most_tokens(file, new_limit.saturating_sub(limit));
        let summary = msg!(
            "memory-fix-limit",
            "raise its limit to {$new_limit} (at most {$tokens} more tokens a prompt, from the next conversation)",
            new_limit,
            tokens
        );
        finding = finding.data("new_limit", new_limit).data("most_tokens", tokens);
        let command = home.command(&format!("hermes-upkeep fix --finding {} -y", finding.short_fingerprint()));
        return Some(finding.hint_command(command).fix(Fix::in_hermes(FixKind::Safe, summary, edit)));
    }
    let reply = Review::Memory.reply();
    Some(finding.hint(msg!("memory-full-review", "tell Hermes \"{$reply}\"", reply)))
}

/// What so many more characters of text like the file's come to. A token is about four characters of English, and
/// about one of any other script.
fn most_tokens(file: &MemoryFile, more_chars: usize) -> usize {
    let chars = file.text.chars().count().max(1);
    let quarters: usize = file.text.chars().map(|c| if c.is_ascii() || c == '§' { 1 } else { 4 }).sum();
    (more_chars.saturating_mul(quarters) / (4 * chars)).max(1).next_multiple_of(10)
}
