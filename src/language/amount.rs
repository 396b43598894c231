//! A number with all that gives it its meaning: its sign, its unit, and the half of the day.

use std::ops::Range;

use super::clauses::marker;
use super::quantity::{Quantity, quantities};
use super::words::{Script, Word, fold, stem, words};

pub struct Amount {
    /// With the sign and the unit.
    pub span: Range<usize>,
    quantity: Quantity,
    /// The quantity as it is written, in lower case.
    written: String,
    /// A minus or a currency.
    sign: Option<char>,
    /// What follows the quantity. No list has every unit, so any word is taken for one.
    unit: String,
    is_after_noon: Option<bool>,
}

impl Amount {
    /// "One", "first" and "both" are too often a turn of phrase.
    pub fn is_a_value(&self) -> bool {
        self.quantity.exact || self.quantity.is_more_than_a_phrase()
    }

    pub fn is(&self, other: &Self) -> bool {
        // As a version or a code, `3.10` is not `3.1`, nor `007` `7`.
        let figures = |amount: &Self| {
            let is_figures = amount.written.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
            is_figures.then(|| amount.written.replace(',', ""))
        };
        // `5 g` may be a weight or a size.
        let is_in_g = |amount: &Self| amount.written.ends_with('g');
        self.quantity.equals(&other.quantity)
            && (self.sign, &self.unit, self.is_after_noon) == (other.sign, &other.unit, other.is_after_noon)
            && is_in_g(self) == is_in_g(other)
            && figures(self).zip(figures(other)).is_none_or(|(a, b)| a == b)
    }

    fn new(lower: &str, quantity: Quantity) -> Self {
        let Range { start, end } = quantity.span;
        let [before, written, after] = [0..start, start..end, end..lower.len()].map(|at| lower.get(at).unwrap_or(""));
        let sign = sign(before);
        let (unit, is_after_noon) = match quantity.is_time_of_day() {
            true => (half_of_day(after), is_after_noon(before, written, after)),
            false if quantity.is_only_a_number() => (unit(after), None),
            false => ("", None),
        };
        let span = start - sign.map_or(0, char::len_utf8)..end + unit.len();
        let unit = if quantity.is_time_of_day() { "" } else { stem(unit.trim_start_matches([' ', '个'])) };
        Self { span, quantity, written: written.to_owned(), sign, unit: unit.to_owned(), is_after_noon }
    }
}

/// The numbers of `line`, less those that are part of a `spelled` value or only number a step.
pub fn amounts(line: &str, spelled: &[Range<usize>]) -> Vec<Amount> {
    let lower = fold(line);
    let mut found = quantities(&lower, &words(&lower));
    found.retain(|quantity| {
        let at = quantity.span.start;
        let (before, from) = lower.split_at_checked(at).unwrap_or_default();
        let opens_step = marker(from) > 0 && from.len() > marker(from) && {
            let before = before.trim_end_matches([' ', '(', '（']);
            before.chars().next_back().is_none_or(|c| ":：;；。.".contains(c))
        };
        let enclosing = spelled.get(..spelled.partition_point(|span| span.start <= at)).unwrap_or_default();
        !opens_step && !enclosing.iter().rev().take(4).any(|span| span.contains(&at))
    });
    found.into_iter().map(|quantity| Amount::new(&lower, quantity)).collect()
}

/// In `3-5` and `x-1` the dash is no sign.
fn sign(before: &str) -> Option<char> {
    match before.strip_suffix('-') {
        Some(rest) => (!rest.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some('-'),
        None => before.chars().next_back().filter(|&c| "$€£¥￥₹−".contains(c)),
    }
}

/// The symbol, word or Chinese character that `after` begins with, unless it only carries grammar.
fn unit(after: &str) -> &str {
    let rest = after.trim_start_matches([' ', '个']);
    let next = rest.char_indices().nth(24).and_then(|(end, _)| rest.get(..end)).unwrap_or(rest);
    let could_be_unit = |word: &Word| word.script != Script::Digits && (word.meaningful || word.span.end == 1);
    let length = match (rest.chars().next(), words(next).first()) {
        (Some('°'), Some(scale)) if scale.span.start == '°'.len_utf8() => scale.span.end,
        (Some(symbol), _) if "#°℃℉$€£‰".contains(symbol) => symbol.len_utf8(),
        (_, Some(word)) if word.span.start == 0 && could_be_unit(word) => word.span.end,
        _ => return "",
    };
    after.get(..after.len() - rest.len() + length).unwrap_or_default()
}

/// The `am` or `pm` that `after` begins with.
fn half_of_day(after: &str) -> &str {
    let rest = ["am", "pm", "a.m", "p.m"].iter().find_map(|half| after.trim_start().strip_prefix(half));
    let rest = rest.filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    rest.and_then(|rest| after.strip_suffix(rest)).unwrap_or_default()
}

/// `None` for a time that does not say, as `9:30`.
fn is_after_noon(before: &str, written: &str, after: &str) -> Option<bool> {
    let says = |halves: &[&str]| halves.iter().any(|half| before.trim_end().ends_with(half));
    let half = half_of_day(after).trim_start();
    let hour = written.split([':', '点']).next().unwrap_or_default();
    let is_late = quantities(hour, &words(hour)).first().is_some_and(|hour| hour.is_over(12.0));
    if is_late || half.starts_with('p') || written.ends_with("pm") || says(&["下午", "晚上", "晚"]) {
        return Some(true);
    }
    let is_early = half.starts_with('a') || written.ends_with("am") || says(&["上午", "早上", "早", "晨"]);
    (is_early || written.starts_with('0')).then_some(false)
}
