//! The secret values and the names of the homes that this process has opened.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{Evidence, Kind, Secret, value};

type Names = LazyLock<HashSet<String>, Box<dyn FnOnce() -> HashSet<String> + Send>>;

struct Known {
    values: Option<AhoCorasick>,
    names: Names,
}

static HOMES: RwLock<Vec<Known>> = RwLock::new(Vec::new());

/// From now on `values` are masked wherever they stand, and `names` are not. The names are asked
/// for only when something might be one.
pub fn learn(values: &[String], names: impl FnOnce() -> HashSet<String> + Send + 'static) {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    let values = if values.is_empty() { None } else { builder.build(values).ok() };
    HOMES.write().unwrap_or_else(PoisonError::into_inner).push(Known { values, names: LazyLock::new(Box::new(names)) });
}

/// Whether a variable of this name and value holds a secret, and not a host, a model or a chat id.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    const PASSWORD: &str = "PASSWORD PASSWD PASSPHRASE PASSCODE PASS PWD PW PIN PSK";
    const SECRET: &str = "KEY KEYS TOKEN TOKENS SECRET AUTH CREDENTIAL CREDENTIALS COOKIE COOKIES SESSION SALT PAT SK";
    const HARMLESS: &str = "ID IDS URL URI HOST PORT FILE PATH DIR NAME USER USERS USERNAME MODEL CHANNEL CHAT ROOM ADDRESS \
        EMAIL REGION ENDPOINT MODE TYPE METHOD PROVIDER ENV HEADER PREFIX TIMEOUT TTL LIMIT VERSION IMAGE HASH SHA COMMIT FINGERPRINT";
    let name = name.to_ascii_uppercase();
    let last = name.rsplit('_').next().unwrap_or_default();
    let has = |words: &str| {
        let is = |part: &str, word: &str| part == word || (word.len() > 4 || word == "KEY") && part.ends_with(word);
        name.split('_').any(|part| words.split(' ').any(|word| is(part, word)))
    };
    if value.len() < 4 || value::is_stand_in(value) || value::is_remark(value) {
        return false;
    }
    if HARMLESS.split(' ').any(|word| word == last) || name.contains("PUBLIC") {
        return false;
    }
    let is_count = value.len() < 10 && value.bytes().all(|b| b.is_ascii_digit());
    has(PASSWORD) || (has(SECRET) && value.len() >= 6 && !is_count) || (value.len() >= 16 && value::is_random(value))
}

/// `range`, with the rest of the name or path that it is in.
fn widened<'a>(text: &'a str, range: &Range<usize>, also: &[u8]) -> &'a str {
    let joins = |byte: &u8| byte.is_ascii_alphanumeric() || also.contains(byte);
    let before = text.get(..range.start).unwrap_or_default();
    let after = text.get(range.end..).unwrap_or_default();
    let start = range.start - before.bytes().rev().take(256).take_while(joins).count();
    text.get(start..range.end + after.bytes().take(256).take_while(joins).count()).unwrap_or_default()
}

/// Whether `range` is, or is part of, the name of a skill or a job.
pub fn is_in_name(text: &str, range: &Range<usize>) -> bool {
    let word = widened(text, range, b"-_");
    HOMES.read().unwrap_or_else(PoisonError::into_inner).iter().any(|home| home.names.contains(word))
}

pub fn find(text: &str) -> Vec<Secret> {
    let mut ranges = Vec::new();
    for values in HOMES.read().unwrap_or_else(PoisonError::into_inner).iter().filter_map(|home| home.values.as_ref()) {
        ranges.extend(values.find_iter(text).map(|found| found.range()));
    }
    // A weak password such as `postgres` is also part of names, paths and numbers.
    ranges.retain(|range| {
        let value = text.get(range.clone()).unwrap_or_default();
        let is_weak = value.bytes().all(|b| b.is_ascii_lowercase() || b == b'-') || value.len() < 8;
        !is_weak || (widened(text, range, b"-_/") == value && !is_in_name(text, range))
    });
    ranges.into_iter().map(|range| Secret { range, kind: Kind::FromEnv, evidence: Evidence::Form }).collect()
}
