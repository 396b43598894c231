//! Makes line edits in a text.

use std::collections::BTreeMap;

use crate::finding::fix::LineEdit;

/// `text` with the edits made; `None` if one of them does not fit it. An edit that is given twice is made once.
pub fn apply(text: &str, edits: &[LineEdit]) -> Option<String> {
    let mut by_line: BTreeMap<usize, Vec<&LineEdit>> = BTreeMap::new();
    for edit in edits {
        let of_line = by_line.entry(edit.line()).or_default();
        if !of_line.contains(&edit) {
            of_line.push(edit);
        }
    }
    let (bom, text) = text.split_at_checked(if text.starts_with('\u{feff}') { 3 } else { 0 })?;
    let lines = split_lines(text);
    let usual_end = lines.first().map(|(_, end)| *end).filter(|end| !end.is_empty()).unwrap_or("\n");

    let mut result = bom.to_owned();
    for (number, (line, end)) in [("", "")].into_iter().chain(lines).enumerate() {
        let (mut line, mut is_kept, mut added) = (line.to_owned(), number > 0, Vec::new());
        let mut edits = by_line.remove(&number).unwrap_or_default();
        // A `Replace` may quote the whole line as it was, so it goes first.
        edits.sort_by_key(|edit| !matches!(edit, LineEdit::Replace { .. }));
        for edit in edits {
            match edit {
                LineEdit::Replace { old, new, .. } => {
                    let start = line.find(old.as_str())?;
                    line.replace_range(start..start + old.len(), new);
                }
                LineEdit::ReplaceAll { old, new, .. } => {
                    line = line.contains(old.as_str()).then(|| line.replace(old, new))?
                }
                LineEdit::InsertAfter { text, .. } => added.extend(text.split('\n')),
                LineEdit::Delete { .. } => is_kept = false,
            }
        }
        if is_kept {
            result.extend([line.as_str(), if end.is_empty() && !added.is_empty() { usual_end } else { end }]);
        }
        for text in added {
            result.extend([text, usual_end]);
        }
    }
    by_line.is_empty().then_some(result)
}

/// Each line and its end. As for Hermes, a lone `\r` ends a line too.
fn split_lines(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (end, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((line, end));
        text = rest;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_count_lines_as_they_were_and_keep_the_bom_and_line_ends() {
        let insert = |line, text: &str| LineEdit::InsertAfter { line, text: text.into() };
        let edits = [insert(3, "end"), LineEdit::Delete { line: 1 }, insert(0, "top"), LineEdit::replace(2, "b", "B")];
        assert_eq!(apply("\u{feff}a\r\nb b\rc", &edits).unwrap(), "\u{feff}top\r\nB b\rc\r\nend\r\n");
    }

    #[test]
    fn an_edit_that_does_not_fit_changes_nothing() {
        assert_eq!(apply("a\n", &[LineEdit::replace(1, "b", "c")]), None);
        assert_eq!(apply("a\n", &[LineEdit::Delete { line: 2 }]), None);
    }
}
