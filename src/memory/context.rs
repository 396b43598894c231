//! The file that configuration moves to, and the entry that sends the agent there.

use std::path::Path;

use crate::base::text::slashed;
use crate::hermes::{Home, threat};
use crate::memory::language::literal::{Kind, literals};
use crate::settings::Settings;

const TITLE: &str = "# Context\n\nMoved here from memory, to be read when needed.\n";

/// The pointer to add, unless one of `entries` already shows the agent the way.
pub fn missing_pointer<'a>(
    home: &Home,
    settings: &Settings,
    mut entries: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let relative = slashed(&settings.memory.context_file);
    if entries
        .any(|entry| entry.replace('\\', "/").contains(&relative) && threat::trigger(entry, home.version()).is_none())
    {
        return None;
    }
    let path = home.path(&settings.memory.context_file);
    let short = std::env::home_dir().and_then(|user| Some(Path::new("~").join(path.strip_prefix(user).ok()?)));
    Some(format!("For hosts, IDs and paths, read {}", slashed(&short.unwrap_or(path))))
}

/// The heading for what `entry` has most of.
pub fn heading_for(entry: &str) -> &'static str {
    let found = literals(entry.get(..entry.floor_char_boundary(4096)).unwrap_or_default());
    let headings = [(Kind::Path, "Paths"), (Kind::Id, "IDs"), (Kind::Address, "Hosts")];
    let counted =
        headings.map(|(kind, heading)| (found.iter().filter(|literal| literal.kind == kind).count(), heading));
    counted
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .max_by_key(|&(count, _)| count)
        .map_or("Other", |(_, heading)| heading)
}

/// `document` with `entry` as the last item under `heading`. Nothing else in it changes.
pub fn file_under(document: &str, heading: &str, entry: &str) -> String {
    let document = if document.is_empty() { TITLE } else { document };
    let (title, item) = (format!("## {heading}"), format!("- {entry}\n"));
    if document.contains(&format!("\n{item}")) {
        return document.to_owned();
    }
    let (mut offset, mut fenced, mut section_end, mut inside) = (0, false, None, false);
    for line in document.split_inclusive('\n') {
        offset += line.len();
        fenced ^= line.starts_with("```");
        if !fenced && line.starts_with('#') {
            inside = line.trim_end() == title;
        }
        if inside && !line.trim().is_empty() {
            section_end = Some(offset);
        }
    }
    let (before, after) = section_end.and_then(|end| document.split_at_checked(end)).unwrap_or((document, ""));
    let line_end = if before.ends_with('\n') { "" } else { "\n" };
    let opening = if section_end.is_some() { String::new() } else { format!("\n{title}\n\n") };
    format!("{before}{line_end}{opening}{item}{after}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_joins_its_section_and_the_rest_is_untouched() {
        let document = "mine\n## Hosts\n- a\n```\n# a comment\n```\n\n## Paths\n- p";
        assert_eq!(file_under(document, "Hosts", "b"), document.replace("```\n\n", "```\n- b\n\n"));
        assert_eq!(file_under(document, "Paths", "q"), format!("{document}\n- q\n"));
        assert_eq!(file_under(document, "IDs", "7"), format!("{document}\n\n## IDs\n\n- 7\n"));
        assert_eq!(file_under(document, "Hosts", "a"), document);
    }
}
