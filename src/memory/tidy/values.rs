//! The numbers, paths, addresses and identifiers of an entry, and whether other text still has them.

use std::ops::Range;

use crate::base::secrets;
use crate::memory::language::clauses::marker;
use crate::memory::language::literal::{Kind, literals, occurs};
use crate::memory::language::quantity::{Quantity, quantities};
use crate::memory::language::words::{fold, is_ideograph, words};

/// All the text in which a value may stand.
#[derive(Default)]
pub struct Holdings {
    text: String,
    folded: String,
    amounts: Vec<(Quantity, bool)>,
}

impl Holdings {
    pub fn add(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
        self.folded.extend([&fold(text), "\n"]);
        for line in text.lines() {
            let amounts = amounts(line, &spelled_values(line)).into_iter();
            self.amounts.extend(amounts.map(|amount| (amount.clone(), is_negative(line, &amount))));
        }
    }
}

/// The values of `entry` that none of `holdings` has, as they are written. A secret is given masked.
pub fn lost(entry: &str, holdings: &[&Holdings]) -> Vec<String> {
    let mut lost = Vec::new();
    let mut open_text = entry.to_owned();
    for secret in secrets::find_all(entry).into_iter().rev() {
        let value = entry.get(secret.range.clone()).unwrap_or_default();
        if !holdings.iter().any(|held| held.text.contains(value)) {
            lost.push("****".to_owned());
        }
        open_text.replace_range(secret.range, " ");
    }
    for line in open_text.lines() {
        let spelled = spelled_values(line);
        let is_held = |span: &&Range<usize>| {
            let value = line.get((*span).clone()).unwrap_or_default();
            // Case matters in a path and in an ID, and not in a host or a name.
            match value.contains(['/', '\\']) || value.len() >= 16 {
                true => holdings.iter().any(|held| occurs(&held.text, value)),
                false => holdings.iter().any(|held| occurs(&held.folded, &fold(value))),
            }
        };
        let mut missing: Vec<Range<usize>> = spelled.iter().filter(|span| !is_held(span)).cloned().collect();
        for amount in amounts(line, &spelled).into_iter().filter(|amount| amount.exact) {
            let is_same =
                |(other, negative): &(Quantity, bool)| amount.agrees(other) && *negative == is_negative(line, &amount);
            if !holdings.iter().any(|held| held.amounts.iter().any(is_same)) {
                missing.push(amount.span.start - usize::from(is_negative(line, &amount))..amount.span.end);
            }
        }
        missing.sort_by_key(|span| span.start);
        lost.extend(missing.into_iter().filter_map(|span| line.get(span)).map(str::to_owned));
    }
    let mut seen = std::collections::HashSet::new();
    lost.retain(|value| seen.insert(value.clone()));
    lost
}

/// The values that must be kept letter for letter, in order.
fn spelled_values(line: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for literal in literals(line) {
        let has_digit = line.get(literal.span.clone()).is_some_and(|text| text.contains(|c: char| c.is_ascii_digit()));
        if literal.kind != Kind::Name || has_digit {
            spans.push(literal.span);
        }
    }
    // A path with Chinese in it, up to its last slash: nothing marks where such a path ends and the sentence goes on.
    for (start, _) in line.match_indices("~/").chain(line.match_indices(" /")).take(100) {
        let rest = line.get(start..).unwrap_or_default().trim_start();
        let path = rest.split(|c: char| !c.is_alphanumeric() && !"~/._-".contains(c)).next().unwrap_or_default();
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        if folder.contains(is_ideograph) {
            spans.push(line.len() - rest.len()..line.len() - rest.len() + folder.len());
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// The numbers of `line`, less those that are part of a `spelled` value or only number a step.
fn amounts(line: &str, spelled: &[Range<usize>]) -> Vec<Quantity> {
    let lower = fold(line);
    let mut amounts = quantities(&lower, &words(&lower));
    amounts.retain(|amount| {
        let at = amount.span.start;
        let (before, from) = lower.split_at_checked(at).unwrap_or_default();
        let opens_step = marker(from) > 0 && from.len() > marker(from) && {
            let before = before.trim_end_matches([' ', '(', '（']);
            before.chars().next_back().is_none_or(|c| ":：;；。.".contains(c))
        };
        let enclosing = spelled.get(..spelled.partition_point(|span| span.start <= at)).unwrap_or_default();
        !opens_step && !enclosing.iter().rev().take(4).any(|span| span.contains(&at))
    });
    amounts
}

/// In `3-5` and `x-1` the dash is no sign.
fn is_negative(line: &str, amount: &Quantity) -> bool {
    let before = line.get(..amount.span.start).and_then(|before| before.strip_suffix('-'));
    before.is_some_and(|before| before.is_empty() || before.ends_with([' ', '(', '=', ':', '：']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost_in(entry: &str, rewritten: &str) -> Vec<String> {
        let mut holdings = Holdings::default();
        holdings.add(rewritten);
        lost(entry, &[&holdings])
    }

    #[test]
    fn a_value_may_be_put_another_way() {
        let entry = "1. Sync NAS.example.com every 24h.\n2. Keep 两万五 rows in ~/db/.";
        assert_eq!(lost_in(entry, "Keep 25,000 rows in ~/db, synced from nas.example.com once a day"), [""; 0]);
    }

    #[test]
    fn a_value_that_is_only_like_another_is_lost() {
        let cases = [
            ("Data in /srv/app", "Data in /srv/app-old", "/srv/app"),
            ("Data in /srv/App", "Data in /srv/app", "/srv/App"),
            ("Wait 14 min", "Wait at 192.0.2.14", "14 min"),
            ("Wait 5 min", "Wait 5 hours", "5 min"),
            ("Master to -16 dB", "Master to 16 dB", "-16"),
            ("Runs in CT105", "Runs in CT106", "CT105"),
            ("超过三百要审批", "超过五百要审批", "三百"),
            ("合同在 ~/账务/合同/ 里", "合同在 ~/账务/ 里", "~/账务/合同"),
            ("password: k9Lm2Np4Rq7St1", "password: ****", "****"),
        ];
        for (entry, rewritten, value) in cases {
            assert_eq!(lost_in(entry, rewritten), [value], "{entry}");
        }
    }
}
