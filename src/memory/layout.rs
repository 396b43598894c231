//! Where a memory file's `§` marks are not where Hermes would put them.

use crate::base::text::line_at;
use crate::hermes::memory::{DELIMITER, Entry};
use crate::hermes::value;

/// What an entry takes of its file's limit.
pub fn size(entry: &str) -> usize {
    entry.chars().count() + DELIMITER.chars().count()
}

/// What follows the `§` of a line that was meant to separate two entries. `§ 12` is a section of a law.
fn after_stray_mark(line: &str) -> Option<&str> {
    let rest = line.trim().strip_prefix('§')?;
    let separates =
        rest.is_empty() || (rest.starts_with(' ') && !rest.trim_start().starts_with(|c: char| c.is_ascii_digit()));
    separates.then_some(rest)
}

/// The line of the file on which `entry` has its first stray `§`.
pub fn stray_mark(entry: &Entry) -> Option<usize> {
    Some(entry.line + entry.text.lines().position(|line| after_stray_mark(line).is_some())?)
}

/// The entries that `entry` was meant to be: itself, unless it has stray marks.
pub fn split_at_marks(entry: &str) -> Vec<String> {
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
pub fn padding(text: &str) -> Option<usize> {
    let parts: Vec<_> = text.split(DELIMITER).map(value::strip).filter(|part| !part.is_empty()).collect();
    let (body, canonical) = (value::strip(text), parts.join(DELIMITER));
    if body == canonical {
        return None;
    }
    let agreeing = body.bytes().zip(canonical.bytes()).take_while(|(a, b)| a == b).count();
    Some(line_at(text.as_bytes(), text.len() - text.trim_start().len() + agreeing))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_marks_separate_entries_and_others_are_text() {
        assert_eq!(split_at_marks("§\n§ one\n § \ntwo\n  more\n§ § three\n§"), ["one", "two\n  more", "three"]);
        assert_eq!(split_at_marks("see § 3, and\n§ 12 of the lease"), ["see § 3, and\n§ 12 of the lease"]);
    }

    #[test]
    fn padding_is_found_at_its_line() {
        assert_eq!(padding("a\n§\nb\n§\na\n"), None);
        assert_eq!(padding("a\n§\nb\n\n§\nc"), Some(4));
    }
}
