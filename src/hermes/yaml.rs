//! YAML as Hermes reads it: libyaml's syntax with the types of YAML 1.1.
//!
//! The parser types plain scalars by YAML 1.2, so `yes`, `2_200` and `<<` arrive as strings. It
//! lends them from the source, and the byte before each tells whether it was quoted.

mod brackets;

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::path::Path;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::value;
use crate::base::error::{Error, Result};
use crate::base::read::{self, DEPTH_LIMIT};
use crate::base::text;
use crate::messages::{Message, msg};

const NODE_LIMIT: usize = 500_000;

#[derive(Clone, Debug)]
pub struct Fault {
    /// A whole statement, short enough to quote.
    pub message: Message,
    /// Within the parsed text, from 1.
    pub line: usize,
    /// The text may be valid, but is too deep or expands too far to be read.
    pub past_limit: bool,
}

/// A text as each of Hermes's two parsers reads it.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub value: Value,
    /// The first key that a mapping has twice. In `value` the last of the two counts.
    pub repeated_key: Option<Fault>,
    /// What the strict parser makes of it, where that is something else.
    pub strict: Option<Result<Value, Fault>>,
}

pub fn parse(source: &str) -> Result<Value, Fault> {
    parse_with(source, false, &Notes::default())
}

pub fn parse_document(source: &str) -> Result<Document, Fault> {
    let notes = Notes::default();
    let value = parse_with(source, false, &notes)?;
    let fault = |(message, offset): &(Message, usize)| Fault {
        message: message.clone(),
        line: text::line_at(source.as_bytes(), *offset),
        past_limit: false,
    };
    let repeated_key = notes.repeated_key.get().map(fault);
    let strict = match repeated_key.clone().or_else(|| notes.refused.get().map(fault)) {
        Some(fault) => Some(Err(fault)),
        None => notes.has_letter_boolean.get().then(|| parse_with(source, true, &Notes::default())),
    };
    Ok(Document { value, repeated_key, strict })
}

/// What is noticed while parsing. Each fault that only the strict parser sees is a message and an offset.
#[derive(Default)]
struct Notes {
    repeated_key: OnceCell<(Message, usize)>,
    refused: OnceCell<(Message, usize)>,
    has_letter_boolean: Cell<bool>,
    /// Why we stopped the parser, whose own errors can only carry English.
    stopped: OnceCell<Message>,
    /// The offset of the text that was read last.
    offset: Cell<usize>,
}

fn parse_with(source: &str, letter_booleans: bool, notes: &Notes) -> Result<Value, Fault> {
    let too_much =
        || Fault { message: msg!("yaml-too-deep", "it nests or expands past the limit"), line: 1, past_limit: true };
    if brackets::may_exceed(source, 16 * DEPTH_LIMIT) || has_too_many_nodes(source) {
        return Err(too_much());
    }
    // Past a few megabytes the allowance stops growing, or padding would buy a bomb its room.
    let budget = Cell::new(2 * source.len() + (source.len().min(1 << 18) + (1 << 12)) * 16);
    let past_limit = Cell::new(false);
    let node = Node { source, depth: 0, budget: &budget, past_limit: &past_limit, letter_booleans, notes };
    node.deserialize(serde_yaml::Deserializer::from_str(source)).map_err(|error| {
        let message = error.to_string();
        if past_limit.get() || message.contains("limit exceeded") {
            return too_much();
        }
        let line = error.location().map_or(1, |location| location.line());
        let plain = || in_plain_words(message.split(" at line ").next().unwrap_or_default());
        let message = invisible_cause(source, line).or(notes.stopped.get().cloned()).unwrap_or_else(plain);
        Fault { message, line, past_limit: false }
    })
}

/// The parser holds an event for every node before we see the first. Each node but the first follows one of these.
fn has_too_many_nodes(source: &str) -> bool {
    source.len() > NODE_LIMIT && source.bytes().filter(|byte| b",:-?[{".contains(byte)).count() > NODE_LIMIT
}

/// The parser's complaint. Its most common one is a riddle, so that one is reworded.
fn in_plain_words(complaint: &str) -> Message {
    if complaint.starts_with("mapping values are not allowed") {
        return msg!("yaml-bare-colon", "a value has a colon in it and no quotes around it");
    }
    msg!("yaml-complaint", "{$complaint}", complaint = text::excerpt(complaint, 120))
}

/// A config file's mapping; a missing or empty file has no keys.
pub fn read_mapping(path: &Path) -> Result<Map<String, Value>> {
    mapping(path, parse(&read::text(path, read::DATA_LIMIT)?.unwrap_or_default()))
}

/// The mapping that the file at `path` was parsed to, or why there is none.
pub fn mapping(path: &Path, parsed: Result<Value, Fault>) -> Result<Map<String, Value>> {
    match parsed {
        Ok(Value::Object(map)) => Ok(map),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(Error::damaged(path, msg!("yaml-not-mapping", "should hold `key: value` lines"))),
        Err(Fault { message: fault, line, .. }) => {
            Err(Error::damaged(path, msg!("yaml-invalid", "is not valid YAML ({$fault})", fault)).line(line))
        }
    }
}

/// `text` written so that YAML reads it back as that text, in a list too.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && parse(text).is_ok_and(|value| value == text);
    if is_plain {
        return text.to_owned();
    }
    // JSON leaves these bare; YAML refuses them, or takes them for line breaks.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

/// What an editor or a paste left at or just above a fault, where the eye cannot see it.
fn invisible_cause(source: &str, line: usize) -> Option<Message> {
    source.lines().take(line).skip(line.saturating_sub(2)).find_map(|text| match text {
        _ if text.trim_start_matches(' ').starts_with('\t') => Some(msg!("yaml-tab", "a tab is used to indent")),
        _ if text.contains(":\u{a0}") || text.trim_start_matches(' ').starts_with(['\u{a0}', '\u{3000}']) => {
            Some(msg!("yaml-wide-space", "a no-break or wide space is used instead of a plain one"))
        }
        _ => None,
    })
}

#[derive(Clone, Copy)]
struct Node<'a> {
    source: &'a str,
    depth: usize,
    /// What aliases may still expand to, in nodes and bytes.
    budget: &'a Cell<usize>,
    past_limit: &'a Cell<bool>,
    /// Whether a bare `y` or `n` is a boolean.
    letter_booleans: bool,
    notes: &'a Notes,
}

impl Node<'_> {
    fn spend<E: de::Error>(self, cost: usize) -> Result<(), E> {
        match self.budget.get().checked_sub(cost) {
            Some(left) if self.depth <= DEPTH_LIMIT => {
                self.budget.set(left);
                Ok(())
            }
            _ => {
                self.past_limit.set(true);
                Err(E::custom("past the limit"))
            }
        }
    }

    fn stop<E: de::Error>(self, fault: Message) -> E {
        E::custom(self.notes.stopped.get_or_init(|| fault).render())
    }

    fn child(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn offset(self, scalar: &str) -> usize {
        scalar.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr())
    }

    /// Only inside brackets does a plain scalar end before a comma or a bracket.
    fn is_in_brackets(self, scalar: &str) -> bool {
        let rest = self.source.get(self.offset(scalar).wrapping_add(scalar.len())..);
        rest.is_some_and(|rest| rest.trim_start().starts_with([',', ']', '}']))
    }

    fn is_quoted(self, scalar: &str) -> bool {
        let before = self.offset(scalar).wrapping_sub(1);
        let after = before.wrapping_add(scalar.len() + 1);
        let is_quote = |at: usize| matches!(self.source.as_bytes().get(at), Some(b'"' | b'\''));
        is_quote(before) || is_quote(after)
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(4)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Value, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value without a custom `!tag`")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Value, E> {
        self.spend(text.len())?;
        self.notes.offset.set(self.offset(text));
        if self.is_quoted(text) {
            return Ok(text.into());
        }
        if matches!(text, "y" | "Y" | "n" | "N") {
            self.notes.has_letter_boolean.set(true);
            if self.letter_booleans {
                return Ok(matches!(text, "y" | "Y").into());
            }
        }
        if text.contains('?') && self.is_in_brackets(text) {
            let fault = msg!("yaml-question-mark", "a `?` inside brackets needs quotes");
            self.notes.refused.get_or_init(|| (fault, self.offset(text)));
        }
        plain_scalar(text).map_err(|fault| self.stop(fault))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| access.next_element_seed(self.child()).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        // To YAML `1` and `'1'` are two keys.
        let mut not_text = std::collections::BTreeSet::new();
        let mut repeated = None;
        let mut merges = 0;
        while let Some(key) = access.next_key_seed(self.child())? {
            let offset = self.notes.offset.get();
            let item = access.next_value_seed(self.child())?;
            if key.is_array() || key.is_object() {
                return Err(self.stop(msg!("yaml-complex-key", "a list or mapping is used as a key")));
            }
            if key != "<<" {
                let is_there = map.insert(value::display(&key), item).is_some();
                let is_repeated = match key.as_str() {
                    Some(text) => is_there && !not_text.contains(text),
                    None => !not_text.insert(value::display(&key)),
                };
                if is_repeated && merges == 0 {
                    repeated = repeated.or(Some((value::display(&key), offset)));
                }
                continue;
            }
            // The strict parser checks a mapping that has a merge only for a second merge.
            merges += 1;
            repeated = (merges > 1).then(|| ("<<".to_owned(), offset));
            for merged in if let Value::Array(several) = item { several } else { vec![item] } {
                let Value::Object(merged) = merged else {
                    return Err(self.stop(msg!("yaml-bad-merge", "`<<` needs a mapping")));
                };
                for (key, item) in merged {
                    map.entry(key).or_insert(item);
                }
            }
        }
        if let Some((key, offset)) = repeated {
            let message = || msg!("yaml-key-repeated", "the key `{$key}` is repeated", key = text::excerpt(&key, 40));
            self.notes.repeated_key.get_or_init(|| (message(), offset));
        }
        Ok(map.into())
    }
}

/// What YAML 1.1 makes of an unquoted scalar that YAML 1.2 leaves a string.
fn plain_scalar(text: &str) -> Result<Value, Message> {
    let is_date = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _])
        && text.bytes().filter(u8::is_ascii_digit).count() == 8;
    match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Ok(true.into()),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => Ok(false.into()),
        "=" => Err(msg!("yaml-bare-equals", "a bare `=` is not a value")),
        _ if is_date && crate::base::time::parse(text).is_none() => {
            Err(msg!("yaml-bad-date", "there is no such date as {$date}", date = text))
        }
        _ => Ok(integer(text).map_or_else(|| text.into(), Value::from)),
    }
}

/// `2_200`, octal `017` and base-60 `1:30`.
fn integer(text: &str) -> Option<i64> {
    if !text.starts_with(|c: char| c.is_ascii_digit())
        || !text.bytes().all(|b| b.is_ascii_digit() || b"_:".contains(&b))
    {
        return None;
    }
    let digits = text.replace('_', "");
    if digits.starts_with('0') {
        return i64::from_str_radix(&digits, 8).ok();
    }
    let mut parts = digits.split(':');
    let first: i64 = parts.next()?.parse().ok()?;
    parts.try_fold(first, |sum, part| {
        sum.checked_mul(60)?.checked_add(part.parse().ok().filter(|&n| n < 60 && part.len() <= 2)?)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn plain_scalars_have_yaml_1_1_types() {
        let parsed = parse("a: yes\nb: 'yes'\nc: 2_200\nd: \"off\"\ne: 1\ne: 017\nf: 1:30\ng: |-\n  no\n").unwrap();
        assert_eq!(parsed, json!({"a": true, "b": "yes", "c": 2200, "d": "off", "e": 15, "f": 90, "g": "no"}));
    }

    #[test]
    fn a_merge_yields_to_the_mapping_s_own_keys() {
        assert_eq!(parse("x: &x {a: 1, b: 2}\ny: {b: 3, <<: *x}").unwrap()["y"], json!({"a": 1, "b": 3}));
    }

    #[test]
    fn a_repeated_key_is_found_at_its_line() {
        let line = |source| parse_document(source).unwrap().repeated_key.map(|fault| fault.line);
        assert_eq!(line("a:\n  b: 1\n  c: 2\n  'b':\n    d: 3\n"), Some(4));
        assert_eq!(line("a: {b: 1}\nc: {b: 1}\n1: x\n'1': z\n"), None);
        assert_eq!(line("x: &x {a: 1}\nz: {<<: *x, a: 2}"), None);
    }

    #[test]
    fn bombs_are_past_the_limit() {
        let laughs: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
        let wide = format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a,".repeat(10_000));
        for source in
            [format!("a0: &a0 x\n{laughs}"), wide, "[".repeat(200_000), format!("{}{}", "[".repeat(70), "]".repeat(70))]
        {
            assert!(parse(&source).unwrap_err().past_limit);
        }
        assert!(!parse("a: b: c").unwrap_err().past_limit);
    }
}
