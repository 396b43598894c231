use std::collections::HashSet;

use super::{Audit, ENTRY_SHOWN, proved, suggest};
use crate::base::error::Error;
use crate::base::text::excerpt;
use crate::finding::fix::Op;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::memory::{MemoryFile, Target};
use crate::memory::audit::MOST_CHECKED;
use crate::memory::judge::Judged;
use crate::memory::layout;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-format",
    impact: Impact::Risk,
    title: "Memory files that Hermes misreads",
    why: "The agent may not see or update what is in the file.",
    explanation: "Blank lines around `§`, or an entry longer than the limit, make Hermes refuse to replace or remove \
                  entries. A stray `§` runs entries together, and a file that is not UTF-8 stops both files loading. \
                  `memory-tidy --apply` fixes all but the length and the encoding. Hermes 0.22 accepts the blank lines \
                  and a byte order mark, so they are not reported there.",
    example: "`MEMORY.md` was edited by hand, and has a blank line before a `§`.",
    fix: Some("put the § marks right; no word changes"),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &(target, file) in &audit.files {
        if let Some(error) = &file.undecodable {
            findings.push(not_utf8(audit.home, target, error));
            continue;
        }
        for finding in layout_faults(audit.home, target, file) {
            let summary = msg!("memory-fix-reformat", "write the file as Hermes would; no word is lost");
            let finding = proved(suggest(audit.home, finding, summary, Op::Reformat { file: target }));
            findings.push(finding.hint_command(audit.home.command("memory-tidy --apply")));
        }
    }
    findings.extend(audit.judged.iter().filter_map(|judged| overlong(audit.home, judged)));
    findings
}

fn fault(target: Target, kind: &str, line: usize, message: Message) -> Finding {
    let name = target.file_name();
    Finding::new(&RULE, name, message).identity(format!("{name}\0{kind}")).path(target.path()).line(line)
}

fn not_utf8(home: &Home, target: Target, error: &Error) -> Finding {
    let number = error.line.unwrap_or(1);
    let line = number.to_string();
    let message = match home.version().loads_both_memory_files_or_neither() {
        true => msg!("memory-encoding-both", "line {$line} is not UTF-8, so Hermes loads neither memory file", line),
        false => {
            msg!("memory-encoding-one", "line {$line} is not UTF-8, so Hermes can neither load nor change it", line)
        }
    };
    let path = home.path(target.path());
    let hint = msg!("memory-encoding-hint", "save {$path} again as UTF-8", path = path.display());
    fault(target, "encoding", number, message).severity(Severity::Error).impact(Impact::Harm).hint(hint)
}

/// The faults that go when the file is written afresh.
fn layout_faults(home: &Home, target: Target, file: &MemoryFile) -> Vec<Finding> {
    let mut faults = Vec::new();
    if !home.version().accepts_loose_memory_layout() {
        if file.bytes.as_ref().is_some_and(|bytes| bytes.starts_with("\u{feff}".as_bytes())) {
            let message =
                msg!("memory-bom", "line 1 starts with a byte order mark, for which Hermes hides the first entry");
            faults.push(fault(target, "bom", 1, message));
        }
        if let Some(line) = layout::padding(&file.text) {
            let message = msg!(
                "memory-padding",
                "line {$line} has blank space beside a §, so Hermes refuses to replace or remove entries",
                line = line.to_string()
            );
            faults.push(fault(target, "drift", line, message));
        }
        for fault in faults.iter_mut().filter(|_| !home.version().is_certain()) {
            fault.message = fault.message.clone().then(msg!("memory-older-only", "that is so only before Hermes 0.22"));
        }
    }
    if let Some(line) = file.entries.iter().find_map(layout::stray_mark) {
        let message = msg!(
            "memory-stray-mark",
            "line {$line} has a stray §, which Hermes takes for text",
            line = line.to_string()
        );
        faults.push(fault(target, "stray", line, message));
    }
    let mut seen = HashSet::new();
    for entry in file.repeats.iter().filter(|entry| seen.insert(&entry.text)).take(MOST_CHECKED) {
        let message = msg!(
            "memory-exact-repeat",
            "line {$line} repeats an earlier entry exactly: \"{$entry}\"",
            line = entry.line.to_string(),
            entry = excerpt(&entry.text, ENTRY_SHOWN)
        );
        faults.push(fault(target, &format!("repeat\0{}", entry.text), entry.line, message));
    }
    faults
}

fn overlong(home: &Home, &Judged { place, entry, .. }: &Judged<'_>) -> Option<Finding> {
    let limit = place.target.limit(home.config_or_empty());
    if entry.text.chars().count() <= limit {
        return None;
    }
    let message = msg!(
        "memory-overlong",
        "is longer than the file's limit of {$limit} characters, so Hermes refuses to replace or remove entries",
        limit
    );
    let command = home.command(&format!("memory-tidy edit {place}"));
    let hint = msg!("memory-overlong-hint", "put a line with only § between its facts: {$command}", command);
    let finding = fault(place.target, &format!("long\0{}", entry.text), entry.line, message);
    Some(Finding { subject: place.to_string(), ..finding }.hint(hint))
}
