use std::collections::HashSet;

use super::Audit;
use crate::finding::fix::memory::MemoryEdit;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::memory::{MemoryFile, Place, Target};
use crate::memory::audit::MOST_CHECKED;
use crate::memory::{context, layout};
use crate::messages::{count, msg};

pub static RULE: Rule = Rule {
    id: "memory-full",
    impact: Impact::Risk,
    title: "Memory is filling up",
    why: "At the limit, Hermes refuses new facts.",
    explanation: "A memory file has reached 80%, 90% or all of its limit. At the limit Hermes refuses new facts, and \
                  this is an error. The finding totals what the other findings would free; where that is little, it \
                  gives the command that raises the limit.",
    example: "`USER.md` has 1,320 of its 1,375 characters.",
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
    let can_go = can_go(audit, target).min(chars);
    let (used, left) = (chars * 100 / limit, (chars - can_go) * 100 / limit);
    let mut message = match can_go {
        0 => msg!(
            "memory-full-stuck",
            "{$used}% full; nothing can go ({$chars} of {$limit} characters)",
            used,
            chars,
            limit
        ),
        _ => msg!(
            "memory-full-can-go",
            "{$used}% full; {$characters} can go, leaving {$left}%",
            used,
            characters = count::characters(can_go),
            left
        ),
    };
    if file.entries.len() > MOST_CHECKED {
        message = message.then(msg!(
            "memory-full-unchecked",
            "only the first {$most} entries were checked",
            most = MOST_CHECKED
        ));
    }
    let is_little_help = left as f64 >= BANDS[0] && (used - left < 10 || left as f64 >= BANDS[1]);
    let hint = if is_little_help {
        home.hermes_command(&format!("config set {} {}", target.limit_key(), (chars * 3 / 2).next_multiple_of(100)))
    } else {
        home.command("memory-tidy")
    };
    let mut finding = Finding::new(&RULE, target.file_name(), message).path(target.path()).hint_command(hint);
    if chars >= limit {
        finding = finding.severity(Severity::Error).impact(Impact::Harm);
    }
    let finding = finding.cause(format!("memory-full {}", target.file_name()), None).amount(chars as u64);
    finding.data("chars", chars).data("limit", limit).data("frees", can_go).banded(used as f64, &BANDS, MARGIN)
}

/// The characters that the other findings' removals and moves would free in one file.
fn can_go(audit: &Audit<'_>, target: Target) -> usize {
    let keepers: HashSet<Place> = audit.open().filter_map(|item| item.edit()?.keeper()).collect();
    let (mut freed, mut moved) = (0, Vec::new());
    for item in audit.open() {
        let Some(edit @ (MemoryEdit::Remove { place, .. } | MemoryEdit::Move(place))) = item.edit() else { continue };
        if keepers.contains(place) {
            continue;
        }
        if place.target == target {
            freed += item.finding.amount as usize;
        }
        if matches!(edit, MemoryEdit::Move(_)) {
            moved.push(place.target);
        }
    }
    if moved.iter().min() != Some(&target) {
        return freed;
    }
    let texts = audit.entries.iter().map(|(_, entry)| entry.text.as_str());
    let pointer = context::missing_pointer(audit.home, audit.settings, texts);
    freed.saturating_sub(pointer.as_deref().map_or(0, layout::size))
}
