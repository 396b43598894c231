//! Faults in how a memory file is laid out.

use std::collections::HashSet;

use super::MOST_CHECKED;
use super::rules::FORMAT;
use crate::base::text::{excerpt, line_at, thousands};
use crate::finding::{Finding, Severity};
use crate::hermes::memory::{DELIMITER, MemoryFile, Place, Target};
use crate::hermes::{Home, value};

/// What follows the `§` of a line that was meant to part two entries. `§ 12` is a section of a law.
fn after_stray_mark(line: &str) -> Option<&str> {
    let rest = line.trim().strip_prefix('§')?;
    let parts =
        rest.is_empty() || (rest.starts_with(' ') && !rest.trim_start().starts_with(|c: char| c.is_ascii_digit()));
    parts.then_some(rest)
}

/// The entries that `entry` was meant to be: itself, unless it has stray delimiters.
pub fn mended(entry: &str) -> Vec<String> {
    let (mut parts, mut part) = (Vec::new(), String::new());
    for mut line in entry.split('\n') {
        while let Some(rest) = after_stray_mark(line) {
            parts.push(std::mem::take(&mut part));
            line = rest;
        }
        part.extend([line, "\n"]);
    }
    parts.push(part);
    parts.iter().map(|part| value::strip(part)).filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// The line of the first padding or empty entry, with which the file is not what Hermes would write.
fn drift(text: &str) -> Option<usize> {
    let parts = text.split(DELIMITER).map(value::strip).filter(|part| !part.is_empty());
    let (body, canonical) = (value::strip(text), parts.collect::<Vec<_>>().join(DELIMITER));
    let agreeing = body.bytes().zip(canonical.bytes()).take_while(|(a, b)| a == b).count();
    (body != canonical).then(|| line_at(text.as_bytes(), text.len() - text.trim_start().len() + agreeing))
}

/// Each fault, and whether writing the file afresh mends it.
pub fn faults(home: &Home, target: Target, file: &MemoryFile) -> Vec<(Finding, bool)> {
    let name = target.file_name();
    let finding = |kind: &str, line, message: String| {
        Finding::new(&FORMAT, name, format!("line {line} {message}"))
            .identity(format!("{name}\0{kind}"))
            .path(target.path())
            .line(line)
    };
    if let Some(error) = &file.undecodable {
        let result = match home.version().loads_both_memory_files_or_neither() {
            true => "loads neither memory file",
            false => "can neither load nor change it",
        };
        let message = format!("{}, so Hermes {result}", error.message);
        let hint = format!("save {} again as UTF-8", home.path(target.path()).display());
        return vec![(
            finding("encoding", error.line.unwrap_or(1), message).severity(Severity::Error).hint(hint),
            false,
        )];
    }
    let is_strict = !home.version().accepts_loose_memory_layout();
    let bom = is_strict && file.bytes.as_ref().is_some_and(|bytes| bytes.starts_with("\u{feff}".as_bytes()));
    let stray = file
        .entries
        .iter()
        .find_map(|entry| Some(entry.line + entry.text.lines().position(|line| after_stray_mark(line).is_some())?));
    let mendable = [
        bom.then(|| finding("bom", 1, "starts with a byte order mark, for which Hermes hides the first entry".into())),
        drift(&file.text).filter(|_| is_strict).map(|line| {
            finding("drift", line, "has blank space beside a §, so Hermes refuses to replace or remove entries".into())
        }),
        stray.map(|line| finding("stray", line, "has a stray §, which Hermes takes for text".into())),
    ];
    let mut seen = HashSet::new();
    let repeats = file.repeats.iter().filter(|entry| seen.insert(&entry.text)).take(MOST_CHECKED).map(|entry| {
        let message = format!("repeats an earlier entry exactly: \"{}\"", excerpt(&entry.text, 48));
        finding(&format!("repeat\0{}", entry.text), entry.line, message)
    });
    let mendable = mendable
        .into_iter()
        .flatten()
        .chain(repeats)
        .map(|finding| (finding.hint_command(home.command("memory-tidy --apply")), true));

    let limit = target.limit(home.config_or_empty());
    let overlong = (1..=MOST_CHECKED).zip(&file.entries).filter(|(_, entry)| entry.text.chars().count() > limit).map(
        |(number, entry)| {
            let message = format!(
                "is longer than the file's limit of {} characters, so Hermes refuses to replace or remove entries",
                thousands(limit)
            );
            let place = Place { target, number };
            let hint = format!(
                "put a line with only § between its facts: {}",
                home.command(&format!("memory-tidy edit {place}"))
            );
            let finding =
                Finding::new(&FORMAT, place.to_string(), message).identity(format!("{name}\0long\0{}", entry.text));
            (finding.path(target.path()).line(entry.line).hint(hint), false)
        },
    );
    mendable.chain(overlong).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_marks_part_entries_and_others_are_text() {
        assert_eq!(mended("§\n§ one\n § \ntwo\n  more\n§ § three\n§"), ["one", "two\n  more", "three"]);
        assert_eq!(mended("see § 3, and\n§ 12 of the lease"), ["see § 3, and\n§ 12 of the lease"]);
    }

    #[test]
    fn drift_is_found_at_its_line() {
        assert_eq!(drift("a\n§\nb\n§\na\n"), None);
        assert_eq!(drift("a\n§\nb\n\n§\nc"), Some(4));
    }
}
