//! The numbers, paths, addresses and identifiers of an entry, and whether other text still has them.
//!
//! A refusal costs a second try and a changed dose costs more, so what is in doubt counts as lost.

use std::collections::HashSet;
use std::ops::Range;

use super::amount::{Amount, amounts};
use super::clauses::clauses;
use super::literal::{Kind, literals};
use super::words::{fold, is_ideograph, terms, words};
use crate::base::secrets;

/// The share of the words around a number that another text must have, for its number to be the same fact.
const LEAST_SHARED: f32 = 0.75;

/// All the text in which a value may stand.
#[derive(Default)]
pub struct Holdings {
    text: String,
    spelled: HashSet<String>,
    /// The numbers of each line that has any, and the keys of its terms.
    lines: Vec<(Vec<Amount>, HashSet<u64>)>,
    /// Whether the text was written to replace the entry, and so is about the same things in whatever words.
    is_rewrite: bool,
}

impl Holdings {
    pub fn of_rewrite(text: &str) -> Self {
        let mut holdings = Self { is_rewrite: true, ..Self::default() };
        holdings.add(text);
        holdings
    }

    pub fn add(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
        for line in text.lines() {
            let spelled = spelled_values(line);
            self.spelled.extend(spelled.iter().map(|span| spelling(line, span)));
            let amounts = amounts(line, &spelled);
            if !amounts.is_empty() {
                self.lines.push((amounts, terms(&words(&fold(line))).map(|term| term.key).collect()));
            }
        }
    }

    /// `subject` has the terms around the amount, with their weights: a port 22 is not an age of 22.
    fn has(&self, amount: &Amount, subject: &[(u64, f32)]) -> bool {
        let whole: f32 = subject.iter().map(|(_, weight)| weight).sum();
        self.lines.iter().any(|(amounts, keys)| {
            let shared = subject.iter().filter(|(key, _)| keys.contains(key)).map(|(_, weight)| weight);
            amounts.iter().any(|other| amount.is(other))
                && (self.is_rewrite || shared.sum::<f32>() >= LEAST_SHARED * whole)
        })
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
        let is_held = |span: &&Range<usize>| holdings.iter().any(|held| held.spelled.contains(&spelling(line, span)));
        let mut missing: Vec<Range<usize>> = spelled.iter().filter(|span| !is_held(span)).cloned().collect();
        let clauses = clauses(line);
        for amount in amounts(line, &spelled).into_iter().filter(Amount::is_a_value) {
            let clause = clauses.iter().find(|clause| clause.contains(&amount.span.start));
            let subject = clause.map(|clause| terms_around(line, clause, &amount)).filter(|terms| !terms.is_empty());
            let subject = subject.unwrap_or_else(|| terms_around(line, &(0..line.len()), &amount));
            if !holdings.iter().any(|held| held.has(&amount, &subject)) {
                missing.push(amount.span);
            }
        }
        missing.sort_by_key(|span| span.start);
        lost.extend(missing.into_iter().filter_map(|span| line.get(span)).map(str::to_owned));
    }
    let mut seen = HashSet::new();
    lost.retain(|value| seen.insert(value.clone()));
    lost
}

fn terms_around(line: &str, within: &Range<usize>, amount: &Amount) -> Vec<(u64, f32)> {
    let words = words(&fold(line.get(within.clone()).unwrap_or_default()));
    let around = terms(&words).filter(|term| !amount.span.contains(&(within.start + term.span.start)));
    around.map(|term| (term.key, term.weight)).collect()
}

/// Case matters in a path and in an ID, and not in a host or a name.
fn spelling(line: &str, span: &Range<usize>) -> String {
    let value = line.get(span.clone()).unwrap_or_default();
    match value.contains(['/', '\\']) || value.len() >= 16 {
        true => value.trim_end_matches(['/', '\\']).to_owned(),
        false => fold(value),
    }
}

/// The values that must be kept letter for letter, in order.
fn spelled_values(line: &str) -> Vec<Range<usize>> {
    let mut spans = chinese_paths(line);
    let paths = spans.clone();
    for literal in literals(line) {
        let Range { start, end } = literal.span;
        if paths.iter().any(|path| path.contains(&start)) {
            continue;
        }
        if literal.kind != Kind::Name {
            spans.push(start..end);
        } else if line.get(start..end).is_some_and(|name| name.contains(|c: char| c.is_ascii_digit())) {
            // `v3.10` goes on after the dot.
            let rest = line.get(end..).unwrap_or_default();
            let version = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
            spans.push(start..end + version.trim_end_matches('.').len());
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// Paths with Chinese in them. Nothing marks where a Chinese name ends and the sentence goes on, so such a path runs
/// to the next space or punctuation.
fn chinese_paths(line: &str) -> Vec<Range<usize>> {
    const SLASHES: [char; 2] = ['/', '\\'];
    let mut paths = Vec::new();
    for run in line.split(|c: char| !c.is_alphanumeric() && !"~/\\:._-".contains(c)) {
        let Some((before, _)) = run.split_once(SLASHES) else { continue };
        let root = before.rsplit(is_ideograph).next().unwrap_or_default();
        // In `按月/按周` the slash means "or".
        if root.is_empty() && !before.is_empty() && run.matches('/').count() == 1 {
            continue;
        }
        let from = before.len() - root.len();
        let path = run.get(from..).unwrap_or_default().trim_end_matches(['.', ':']);
        let name = path.rsplit(SLASHES).next().unwrap_or_default();
        // In `~/scans里` the path ends with its Latin letters, unless an extension follows.
        let is_latin = !name.starts_with(is_ideograph) && !name.trim_start_matches(|c| !is_ideograph(c)).contains('.');
        let prose = if is_latin { name.trim_start_matches(|c| !is_ideograph(c)) } else { "" };
        let path = path.strip_suffix(prose).unwrap_or(path).trim_end_matches(SLASHES);
        if path.contains(is_ideograph) {
            let start = run.as_ptr().addr() - line.as_ptr().addr() + from;
            paths.push(start..start + path.len());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost_in(entry: &str, rewritten: &str) -> Vec<String> {
        lost(entry, &[&Holdings::of_rewrite(rewritten)])
    }

    #[test]
    fn a_value_may_be_put_another_way() {
        let entry = "1. Sync NAS.example.com every 24h.\n2. Keep 两万五 rows in ~/db/.";
        assert_eq!(lost_in(entry, "Keep 25,000 rows in ~/db, synced from nas.example.com once a day"), [""; 0]);
        for (entry, rewritten) in [
            ("预算 3万 元", "预算30000元"),
            ("Call at 9:30 pm", "21:30: call"),
            ("晚上八点开会", "20:00 开会"),
            ("Take 5 mg of it", "Dose: 5mg"),
            ("合同在 D:\\资料\\合同 里", "合同：D:\\资料\\合同。"),
            ("扫描件放~/scans里", "扫描件：~/scans"),
        ] {
            assert_eq!(lost_in(entry, rewritten), [""; 0], "{entry}");
        }
    }

    #[test]
    fn a_number_in_another_entry_counts_only_if_it_is_about_the_same() {
        for (entry, other, is_held) in [
            ("预算 3万 元。", "有 3 个孩子。", false),
            ("预算 3万 元。", "房租 3万 元。", false),
            ("NAS ssh port is 22.", "Daughter is 22.", false),
            ("NAS ssh port is 22.", "Router ssh port is 22.", false),
            ("NAS ssh port is 22.", "The NAS is in the attic, with ssh on port 22.", true),
            ("预算 3万 元。", "装修预算三万元，不含家电。", true),
        ] {
            let mut holdings = Holdings::default();
            holdings.add(other);
            assert_eq!(lost(entry, &[&holdings]).is_empty(), is_held, "{entry} {other}");
        }
    }

    #[test]
    fn a_value_that_is_only_like_another_is_lost() {
        let cases = [
            ("Data in /srv/app", "Data in /srv/app-old", "/srv/app"),
            ("Data in /srv/App", "Data in /srv/app", "/srv/App"),
            ("Wait 14 min", "Wait at 192.0.2.14", "14 min"),
            ("Wait 5 min", "Wait 5 hours", "5 min"),
            ("Master to -16 dB", "Master to 16 dB", "-16 dB"),
            ("预算 3万 元", "预算 3 元", "3万 元"),
            ("预算 3万 元", "预算 3万 美元", "3万 元"),
            ("Budget 50k.", "Budget 50.", "50k"),
            ("Budget 50.", "Budget 50 million.", "50"),
            ("Budget $50.", "Budget €50.", "$50"),
            ("Pin python 3.10", "Pin python 3.1", "3.10"),
            ("Pin v3.10", "Pin v3.1", "v3.10"),
            ("股票 000858", "股票 858", "000858"),
            ("Dose is 5 mg", "Dose is 5 g", "5 mg"),
            ("Dose is 5 g", "Dose is 5 GB", "5 g"),
            ("Wait 5 min", "Wait 5", "5 min"),
            ("At 9:30 pm", "At 9:30 am", "9:30 pm"),
            ("At 21:30", "At 9:30", "21:30"),
            ("晚上八点开会", "早上八点开会", "八点"),
            ("Keep twelve backups", "Keep backups", "twelve backups"),
            ("Dir is D:\\资料\\合同", "Dir is D:\\资料", "D:\\资料\\合同"),
            ("Dir is D:\\docs", "Dir is D:\\docs\\old", "D:\\docs"),
            ("在~/文档/正式版 里", "在~/文档/草稿 里", "~/文档/正式版"),
            ("Mail ana@example.org", "Mail jo.ana@example.org", "ana@example.org"),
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
