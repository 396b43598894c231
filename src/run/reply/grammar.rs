//! The one grammar of replies, in English and Chinese.
//!
//! It forgives how a phone types: capitals, full-width digits, `#1`, a full stop. It never looks for a reply inside
//! other words, since "don't fix 1" and "fix 1?" are no consent.

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use crate::finding::Review;
use crate::messages::Language;

const MOST_BYTES: usize = 1_000;
const NUMBERS: &str = r"(?<numbers>#?[0-9]{1,9}(?:(?: ?(?:,|、|和|&|,? and) ?| )#?[0-9]{1,9})*)";

#[derive(Debug, PartialEq)]
pub enum Reply {
    Help,
    Status {
        all: bool,
    },
    News,
    Show {
        numbers: Vec<String>,
        all: bool,
    },
    /// Here and below, `None` is all items.
    Fix(Option<Vec<String>>),
    Ignore(Option<Vec<String>>),
    Snooze {
        numbers: Vec<String>,
        days: u64,
    },
    ListIgnored,
    StopIgnoring(Vec<String>),
    Undo(Option<u64>),
    ListChanges,
    Review(Vec<String>),
    CleanUp(Review),
    Keep(String),
    Restore(String),
    Why(String),
}

pub struct Understood {
    pub reply: Reply,
    /// From "… in work".
    pub profile: Option<String>,
    /// Chinese words get a Chinese answer. English ones say nothing, since everybody copies those.
    pub language: Option<Language>,
}

type Meaning = fn(&Captures<'_>) -> Option<Reply>;

/// Each reply in English and in Chinese, where a space may be left out. `N` is one or more numbers, and `NAME` any name.
/// One that ends in `IN` may be followed by a profile.
const FORMS: &[(&str, &str, Meaning)] = &[
    ("help", "帮助", |_| Some(Reply::Help)),
    ("status IN", "(状态|狀態) IN", |_| Some(Reply::Status { all: false })),
    ("status (--)?all IN", "(全部状态|状态 全部) IN", |_| Some(Reply::Status { all: true })),
    ("news IN", "(动态|動態) IN", |_| Some(Reply::News)),
    ("show N(?<all> (--)?all)?", "查看 N(?<all> 全部)?", |it| {
        Some(Reply::Show { numbers: numbers(it)?, all: it.name("all").is_some() })
    }),
    ("fix N", "(处理|處理|修复) N", |it| Some(Reply::Fix(Some(numbers(it)?)))),
    ("fix (--)?all IN", "(全部(处理|處理|修复)|(处理|修复) 全部) IN", |_| Some(Reply::Fix(None))),
    ("ignore N", "忽略 N", |it| Some(Reply::Ignore(Some(numbers(it)?)))),
    ("ignore all IN", "全部忽略 IN", |_| Some(Reply::Ignore(None))),
    ("ignore list IN", "忽略列表 IN", |_| Some(Reply::ListIgnored)),
    ("(ignore remove|unignore) N", "取消忽略 N", |it| Some(Reply::StopIgnoring(numbers(it)?))),
    ("snooze N( (for )?(?<days>[0-9]+) days?)?", r"(稍后|稍後) N([\s,](?<days>[0-9]+) 天)?", |it| {
        let days = it.name("days").map_or(Some(30), |days| days.as_str().parse().ok())?;
        (1..=3650).contains(&days).then_some(Reply::Snooze { numbers: numbers(it)?, days })
    }),
    ("undo", "(撤销|撤銷)", |_| Some(Reply::Undo(None))),
    ("undo #?(?<change>[0-9]+)", "(撤销|撤銷) #?(?<change>[0-9]+)", |it| {
        Some(Reply::Undo(Some(it.name("change")?.as_str().parse().ok()?)))
    }),
    ("undo list IN", "撤销列表 IN", |_| Some(Reply::ListChanges)),
    ("review N", "(审阅|审查) N", |it| Some(Reply::Review(numbers(it)?))),
    ("clean ?up (my |the |your )?memory IN", "(清理|整理) (记忆|記憶) IN", |_| {
        Some(Reply::CleanUp(Review::Memory))
    }),
    ("clean ?up (my |the |your )?skills IN", "(清理|整理) 技能 IN", |_| Some(Reply::CleanUp(Review::Skills))),
    ("keep NAME IN", "保留 NAME IN", |it| Some(Reply::Keep(name(it)?))),
    ("restore NAME IN", "(恢复|恢復) NAME IN", |it| Some(Reply::Restore(name(it)?))),
    (r"why (was |is )?NAME( silent)? IN\??", r"NAME 为什么没消息 IN\??", |it| Some(Reply::Why(name(it)?))),
];

/// `None` unless the words are one whole reply.
pub fn parse(typed: &str) -> Option<Understood> {
    if typed.len() > MOST_BYTES {
        return None;
    }
    let words = tidied(typed);
    for (english, chinese, meaning) in FORMS {
        for (form, language) in [(english, None), (chinese, Some(Language::Chinese))] {
            if let Some(found) = matched(form, language.is_some(), &words) {
                let profile = found.name("profile").map(|name| name.as_str().to_owned());
                return Some(Understood { reply: meaning(&found)?, profile, language });
            }
        }
    }
    None
}

/// Without what a keyboard, politeness or copying from the briefing adds.
fn tidied(typed: &str) -> String {
    let typed: String = typed.nfkc().filter(|c| !matches!(c, '\u{200b}' | '\u{feff}')).collect();
    let spaced = typed.split_whitespace().collect::<Vec<_>>().join(" ");
    let words = spaced.trim_matches(['"', '`', '“', '”', '「', '」', '.', '。', '!', ' ']);
    words.strip_prefix("/upkeep ").unwrap_or(words).to_owned()
}

fn matched<'a>(form: &str, is_chinese: bool, words: &'a str) -> Option<Captures<'a>> {
    // Building a pattern costs more than all else here, and Chinese cannot match plain ASCII.
    if is_chinese && words.is_ascii() {
        return None;
    }
    let pattern = if is_chinese { form.replace(' ', " ?") } else { form.to_owned() };
    let pattern = pattern
        .replace(if is_chinese { " ?IN" } else { " IN" }, "(( in | ?在 ?)(?<profile>[a-z0-9_-]+))?")
        .replace("NAME", "(?<name>.+?)")
        .replace('N', NUMBERS);
    Regex::new(&format!("(?i)^(please |请)?{pattern}(,? please|吧)?$")).ok()?.captures(words)
}

fn numbers(found: &Captures<'_>) -> Option<Vec<String>> {
    let numbers = found.name("numbers")?.as_str().split(|c: char| !c.is_ascii_digit());
    Some(numbers.filter(|number| !number.is_empty()).map(str::to_owned).collect())
}

fn name(found: &Captures<'_>) -> Option<String> {
    Some(found.name("name")?.as_str().trim_matches(['"', '\'', '`', '“', '”', '「', '」', ' ']).to_owned())
}
