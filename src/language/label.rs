//! The label that an entry opens with: `Kiln schedule: …`, `**Ports**`, `【对账】…`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::words::{Script, fold, words};

/// The most words in a label, with three Chinese characters to a word.
const LONGEST: usize = 6;

/// Words that say what kind of note follows, and not what it is about.
const GENERAL_ENGLISH: &str = "note important critical rule lesson learned pitfall fix decided decision update preference \
    style habit work workflow communication feedback correction principle general key core hard standing personal \
    profile background info context expectation always";
const GENERAL_CHINESE: &str = "使用者 用户 注意 重要 关键 核心 规则 规矩 原则 铁律 教训 经验 偏好 喜好 喜欢 希望 风格 习惯 方式 要求 \
    工作 做事 沟通 个人 基本 信息 背景 纠正 反馈 坑";

static GENERAL_KEYS: LazyLock<FxHashSet<u64>> =
    LazyLock::new(|| words(GENERAL_ENGLISH).into_iter().map(|word| word.key).collect());

/// The label, without what it has in brackets, and what follows it.
pub fn label(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"*[【#~/".contains(c));
    let enclosed = [("**", "**"), ("【", "】"), ("[", "]"), ("#", "\n")];
    let enclosed = enclosed.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close));
    let (head, rest) = enclosed.or_else(|| before_colon(text))?;
    let head = head.split(['(', '（']).next()?.trim_matches(|c: char| !c.is_alphanumeric());
    let size: usize = words(head).iter().map(|word| if word.script == Script::Letters { 3 } else { 1 }).sum();
    let is_phrase = !head.contains([',', '，', '。', ';', '；', '\n']) && !head.contains(". ");
    (is_phrase && (1..=3 * LONGEST).contains(&size)).then_some((head, rest))
}

/// The colon of a time, a port or an address ends no label.
fn before_colon(text: &str) -> Option<(&str, &str)> {
    text.match_indices([':', '：']).take(4).find_map(|(at, colon)| {
        let (head, rest) = (text.get(..at)?, text.get(at + colon.len()..)?);
        let is_joined = |c: char| c.is_ascii_graphic();
        (colon != ":" || !(head.ends_with(is_joined) && rest.starts_with(is_joined))).then_some((head, rest))
    })
}

/// Whether `label` names no subject: "Important", "Work style", 用户偏好, or a date.
pub fn is_general(label: &str) -> bool {
    let rest = GENERAL_CHINESE.split_whitespace().fold(fold(label), |rest, word| rest.replace(word, " "));
    let is_date = |word: &str| matches!(word, "年" | "月" | "日");
    words(&rest).iter().all(|word| {
        !word.meaningful
            || word.script == Script::Digits
            || GENERAL_KEYS.contains(&word.key)
            || rest.get(word.span.clone()).is_some_and(is_date)
    })
}
