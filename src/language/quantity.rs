//! Numbers as a reader takes them: `24h` is `a day`, `七成` is `70%`, `晚上8点` is `20:00`.

use std::ops::Range;

use chinese_number::{from_chinese_to_u64_naive, from_chinese_to_u64_ten_thousand};

use super::words::{Script, Word};

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Count,
    Seconds,
    Months,
    Bytes,
    Metres,
    Percent,
    /// Minutes on a twelve-hour dial, since a note rarely says which half of the day it means.
    Clock,
    Weekday,
}

/// A number in a text.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub span: Range<usize>,
    /// False for a bare number in words ("two things to check"), which is as often a turn of phrase.
    pub exact: bool,
    value: f64,
    unit: Option<(Measure, f64)>,
}

impl Quantity {
    /// Whether the two could be one fact. A table gives its unit in the header, so a bare number fits any.
    pub fn agrees(&self, other: &Self) -> bool {
        let near = |a: f64, b: f64| (a - b).abs() < 1e-6;
        match (self.unit, other.unit) {
            // "A second time" is not two hours.
            (Some((a, _)), Some((b, _))) if (a == Measure::Count) != (b == Measure::Count) => {
                self.exact && other.exact && near(self.value, other.value)
            }
            (Some((a, x)), Some((b, y))) => a == b && near(self.value * x, other.value * y),
            (Some((Measure::Clock | Measure::Weekday, _)), None)
            | (None, Some((Measure::Clock | Measure::Weekday, _))) => false,
            _ => near(self.value, other.value) || near(self.scaled(), other.scaled()),
        }
    }

    /// Whether the two are the same amount beyond doubt: `50k` is `50,000`, and is not `50`.
    pub fn equals(&self, other: &Self) -> bool {
        self.measure() == other.measure() && (self.scaled() - other.scaled()).abs() < 1e-9
    }

    /// Whether it has no known unit, multipliers such as `k` and `万` aside.
    pub fn is_only_a_number(&self) -> bool {
        self.measure() == Measure::Count
    }

    pub fn is_time_of_day(&self) -> bool {
        self.measure() == Measure::Clock
    }

    pub fn is_over(&self, value: f64) -> bool {
        self.value > value
    }

    /// Of a number in words: "twelve" and "an hour" are, "one" and "both" are not.
    pub fn is_more_than_a_phrase(&self) -> bool {
        !self.is_only_a_number() || (self.unit.is_none() && self.value > 1.0)
    }

    fn measure(&self) -> Measure {
        self.unit.map_or(Measure::Count, |(measure, _)| measure)
    }

    pub fn has_unit(&self) -> bool {
        self.unit.is_some()
    }

    /// Whether both measure one kind of thing.
    pub fn measures_as(&self, other: &Self) -> bool {
        self.measure() == other.measure()
    }

    fn scaled(&self) -> f64 {
        self.value * self.unit.map_or(1.0, |(_, factor)| factor)
    }
}

fn unit(name: &str) -> Option<(Measure, f64)> {
    Some(match name {
        "ms" | "毫秒" => (Measure::Seconds, 0.001),
        "s" | "sec" | "secs" | "second" | "seconds" | "秒" => (Measure::Seconds, 1.0),
        "min" | "mins" | "minute" | "minutes" | "分钟" => (Measure::Seconds, 60.0),
        "h" | "hr" | "hrs" | "hour" | "hours" | "小时" => (Measure::Seconds, 3_600.0),
        "d" | "day" | "days" | "天" => (Measure::Seconds, 86_400.0),
        "wk" | "week" | "weeks" | "周" | "星期" => (Measure::Seconds, 604_800.0),
        "mo" | "month" | "months" | "月" => (Measure::Months, 1.0),
        "yr" | "year" | "years" | "年" => (Measure::Months, 12.0),
        "kb" | "kib" => (Measure::Bytes, 1.0),
        "mb" | "mib" => (Measure::Bytes, 1_024.0),
        "g" | "gb" | "gib" => (Measure::Bytes, 1_048_576.0),
        "tb" | "tib" => (Measure::Bytes, 1_073_741_824.0),
        "mm" | "毫米" => (Measure::Metres, 0.001),
        "cm" | "厘米" => (Measure::Metres, 0.01),
        "米" => (Measure::Metres, 1.0),
        "%" | "％" | "percent" => (Measure::Percent, 1.0),
        "成" => (Measure::Percent, 10.0),
        "k" | "khz" | "千" => (Measure::Count, 1_000.0),
        "百" => (Measure::Count, 100.0),
        "亿" => (Measure::Count, 100_000_000.0),
        "万" => (Measure::Count, 10_000.0),
        "times" | "次" => (Measure::Count, 1.0),
        _ => return None,
    })
}

fn spelled(word: &str) -> Option<f64> {
    const TO_TWENTY: [&str; 21] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
        "twenty",
    ];
    const TENS: [&str; 8] = ["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred"];
    let among = |names: &[&str]| names.iter().position(|name| *name == word).map(|at| at as f64);
    among(&TO_TWENTY).or_else(|| Some(30.0 + 10.0 * among(&TENS)?))
}

/// A word that counts and cannot measure.
fn counting(word: &str) -> Option<f64> {
    match word {
        "once" | "single" | "first" => Some(1.0),
        "twice" | "double" | "second" | "both" => Some(2.0),
        "third" => Some(3.0),
        _ => None,
    }
}

fn weekday(word: &str) -> Option<f64> {
    const DAYS: [&str; 7] = ["mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"];
    let day = DAYS.iter().position(|day| day.starts_with(word) && (word.len() == 3 || word.len() + 1 >= day.len()))?;
    Some(day as f64 + 1.0)
}

/// The Chinese number that `text` begins with, and what follows it.
fn chinese(text: &str) -> Option<(f64, &str)> {
    const NUMERALS: &str = "零〇一二两三四五六七八九十百千万亿壹贰貳叁肆伍陆陸柒捌玖拾佰仟億";
    if let Some(rest) = text.strip_prefix('半') {
        return Some((0.5, rest));
    }
    let length = text.chars().take(20).take_while(|&c| NUMERALS.contains(c)).count();
    // The longest that is a number: 统一三百 has a 一 and then 三百.
    (1..=length).rev().find_map(|length| {
        let (number, rest) = text.split_at_checked(length * '一'.len_utf8())?;
        // A year or a room is read digit by digit, but 三四 is "three or four".
        let by_digit = || from_chinese_to_u64_naive(number).ok().filter(|_| length > 2);
        Some((from_chinese_to_u64_ten_thousand(number).ok().or_else(by_digit)? as f64, rest))
    })
}

/// The number in figures that `text` begins with, and what follows it.
fn figures(text: &str) -> Option<(f64, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(text);
    while text.get(end..)?.strip_prefix(',').is_some_and(|group| digits(group) == 3) {
        end += 4;
    }
    if let Some(decimals @ 1..) = text.get(end..)?.strip_prefix('.').map(digits) {
        end += 1 + decimals;
    }
    let (number, rest) = text.split_at_checked(end)?;
    Some((number.replace(',', "").parse().ok()?, rest))
}

/// The minutes past the hour, if `rest` makes a time of day of the number before it.
fn minutes(rest: &str) -> Option<(f64, &str)> {
    if let Some(after) = rest.strip_prefix(':') {
        return figures(after).filter(|(_, tail)| after.len() - tail.len() == 2);
    }
    let rest = rest.trim_start();
    if let Some(after) = rest.strip_prefix('点') {
        let half = after.strip_prefix('半').map(|tail| (30.0, tail));
        return half
            .or_else(|| figures(after.trim_start()))
            .or_else(|| chinese(after).filter(|&(minutes, _)| minutes > 1.0))
            .or(Some((0.0, after)));
    }
    let after = rest.strip_prefix("am").or_else(|| rest.strip_prefix("pm"))?;
    (!after.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((0.0, after))
}

/// The unit that `rest` begins with, and what follows it.
fn leading_unit(rest: &str) -> Option<((Measure, f64), &str)> {
    let rest = rest.trim_start_matches([' ', '-', '个']);
    let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    let lengths = if letters > 0 { [letters, 0, 0] } else { [6, 3, 1] };
    lengths.into_iter().find_map(|length| {
        let (name, tail) = rest.split_at_checked(length)?;
        Some((unit(name)?, tail))
    })
}

/// The quantity that starts at `word`, in lower-case `text`.
fn read(text: &str, word: &Word) -> Option<Quantity> {
    let (from, written, after) =
        (text.get(word.span.start..)?, text.get(word.span.clone())?, text.get(word.span.end..)?);
    let quantity = |value, unit: Option<(Measure, f64)>, exact, rest: &str| {
        Some(Quantity { span: word.span.start..text.len() - rest.len(), exact, value, unit })
    };
    let (value, rest) = match word.script {
        Script::Digits => figures(from)?,
        Script::Letters if matches!(written, "a" | "an") => {
            let (unit, rest) = leading_unit(after)?;
            return quantity(1.0, Some(unit), false, rest);
        }
        Script::Letters => match (weekday(written), counting(written)) {
            (Some(day), _) => return quantity(day, Some((Measure::Weekday, 1.0)), true, after),
            (_, Some(times)) => return quantity(times, Some((Measure::Count, 1.0)), false, after),
            _ => (spelled(written)?, after),
        },
        Script::Ideograph => match from.strip_prefix('周').or_else(|| from.strip_prefix("星期")) {
            Some(day) => {
                let (name, rest) = day.split_at_checked('一'.len_utf8())?;
                let day = if matches!(name, "日" | "天") { 7.0 } else { chinese(name)?.0 };
                let counted = rest.starts_with('次');
                return if counted { None } else { quantity(day, Some((Measure::Weekday, 1.0)), true, rest) };
            }
            None => chinese(from)?,
        },
    };
    // "One" is also an article, in both languages.
    let stated = word.script == Script::Digits || value > 1.0;
    if let Some((minutes, rest)) = minutes(rest).filter(|_| value <= 24.0) {
        return quantity(value % 12.0 * 60.0 + minutes, Some((Measure::Clock, 1.0)), stated, rest);
    }
    let (value, rest) = rest.strip_prefix("个半").map_or((value, rest), |rest| (value + 0.5, rest));
    match leading_unit(rest) {
        Some((unit, rest)) => quantity(value, Some(unit), stated, rest),
        // No turn of phrase has a number of several characters, as 三百 is.
        None => quantity(
            value,
            None,
            word.script == Script::Digits || (word.script == Script::Ideograph && value > 10.0),
            rest,
        ),
    }
}

/// The quantities among the `words` of `text`, which has its ASCII in lower case.
pub fn quantities(text: &str, words: &[Word]) -> Vec<Quantity> {
    let mut found: Vec<Quantity> = Vec::new();
    for word in words {
        if found.last().is_none_or(|last| last.span.end <= word.span.start) {
            found.extend(read(text, word));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::words::words;
    use super::*;

    fn agree(a: &str, b: &str) -> bool {
        quantities(a, &words(a))[0].agrees(&quantities(b, &words(b))[0])
    }

    #[test]
    fn one_amount_in_two_spellings() {
        let same = [
            ("24h", "a day"),
            ("七成", "70%"),
            ("晚上8点", "20:00"),
            ("2 点 40 分", "02:40"),
            ("1.5小时", "一个半小时"),
            ("2g", "2048 mb"),
            ("44.1k", "44,100"),
            ("sun", "星期天"),
            ("二十五", "25"),
            ("两万五", "25,000"),
            ("壹佰", "100"),
            ("三万", "3万"),
            ("一千零五", "1005"),
            ("二〇二六", "2026"),
            ("八点二十", "8:20"),
            ("7 days", "| 7 |"),
        ];
        for (a, b) in same {
            assert!(agree(a, b), "{a} is {b}");
        }
    }

    #[test]
    fn a_different_amount_or_unit() {
        for (a, b) in [
            ("35%", "45%"),
            ("三百", "五百"),
            ("两万五", "两万"),
            ("壹佰", "壹仟"),
            ("3百", "3千"),
            ("2 h", "a second time"),
            ("5 min", "5 hours"),
            ("8点", "21:00"),
            ("tue", "thursday"),
            ("2", "tuesday"),
        ] {
            assert!(!agree(a, b), "{a} is not {b}");
        }
    }
}
