//! Words, without a dictionary.
//!
//! Chinese and Japanese are taken a character at a time, with each pair of neighbours as further
//! evidence: a rewording keeps most characters (反代, 反向代理) where it keeps few whole words.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Words that carry grammar, or that nearly every note about a user holds.
const GRAMMAR: &str = "a about after all also am an and any are as at be been before being both but by \
    can could did do does doing done e each eg etc for from g get gets go goes had has have he her here him his how i \
    if in into is it its just like likes ll may me more must my need needs of on one ones onto or our out over per prefer \
    prefers re s shall she should so some such t than that the their them then there these they this those through \
    to too up us use used user users uses using ve very via w want wants was we were what when where which while \
    who will with would you your \
    cannot didn doesn don isn never no nor not without won \
    的 了 是 在 和 与 及 或 也 都 就 才 还 又 再 把 被 给 让 对 从 到 向 为 以 于 而 并 且 但 则 这 那 个 些 之 其 它 他 她 \
    我 你 们 着 过 得 地 要 会 能 可 有 用 等 里 时 一 很 吗 呢 吧 啊 不 别 没 勿 \
    の は が を に で と も へ や し て た る す ま だ な い こ れ";

/// Notes about how to work with someone say the same few things in many ways. Subjects have no place here.
const SYNONYMS: [&str; 8] = [
    "brief concise short terse succinct",
    "verbose lengthy wordy",
    "reply answer response respond",
    "delete remove erase",
    "store save",
    "folder directory dir",
    "picture image photo",
    "config configuration",
];

/// The traditional characters whose simplified forms the word lists use; and those forms.
const TRADITIONAL: &str = "並併個們傳兩別刪則剛務匯區厭問啟嗎嚴報對導帳幾張強彙後從復徵慣戶換敗於時暫會條檔權歡歸決沒減準為無現畢異當發確約紅級結絕給經線編總繼續習臨與萬著處號裏補裝裡覆見規計討訓記許訴詢話認調請論證識讓賬辦這週進過遠遷還釋釐錄錯鐘鐵開關項預頭類驗驟點語氣簡潔溝囉廢稱職業設環統機運鑰碼隱洩風資訊雲";
const SIMPLIFIED: &str = "并并个们传两别删则刚务汇区厌问启吗严报对导账几张强汇后从复征惯户换败于时暂会条档权欢归决没减准为无现毕异当发确约红级结绝给经线编总继续习临与万着处号里补装里复见规计讨训记许诉询话认调请论证识让账办这周进过远迁还释厘录错钟铁开关项预头类验骤点语气简洁沟啰废称职业设环统机运钥码隐泄风资讯云";

static SIMPLER: LazyLock<FxHashMap<char, char>> =
    LazyLock::new(|| TRADITIONAL.chars().zip(SIMPLIFIED.chars()).collect());
static PLAINER: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let family = |family: &'static str| family.split(' ').map(stem).zip(family.split(' ').map(stem).take(1).cycle());
    SYNONYMS.into_iter().flat_map(family).collect()
});
static GRAMMAR_WORDS: LazyLock<FxHashSet<u64>> =
    LazyLock::new(|| GRAMMAR.split_whitespace().map(|word| key(word.as_bytes())).collect());

/// How a word is written, which decides how it is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// A run of letters.
    Letters,
    /// One Chinese or Japanese character.
    Ideograph,
    /// A run of digits.
    Digits,
}

/// One word of a text.
#[derive(Clone, Debug)]
pub struct Word {
    /// Where it is, in bytes.
    pub span: Range<usize>,
    pub script: Script,
    /// The same for `Deploys` and `deployed`.
    pub key: u64,
    /// The same for `stats` and `statistics`.
    pub root: u64,
    /// False for a word that only carries grammar.
    pub meaningful: bool,
}

/// A piece of evidence that two texts say the same thing.
#[derive(Clone, Debug)]
pub struct Term {
    pub key: u64,
    /// The terms of one word add up to 1, as do those of two ideographs.
    pub weight: f32,
    pub span: Range<usize>,
}

/// Whether `c` belongs to a script that is written without spaces.
pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Whether `text` is written in Chinese, however many Latin names and paths it has.
pub fn is_chinese(text: &str) -> bool {
    let ideographs = text.chars().filter(|&c| is_ideograph(c)).count();
    ideographs * 8 > text.chars().filter(|c| c.is_alphabetic()).count() && !text.contains(is_kana)
}

/// Whether `text` is in a language that the word lists know, going by its letters. A name may have an accent.
pub fn is_english_or_chinese(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    !text.contains(is_kana) && !words.any(|word| word.contains(is_foreign) && !is_latin_name(word))
}

fn is_foreign(c: char) -> bool {
    c.is_alphabetic() && !c.is_ascii() && !is_ideograph(c)
}

fn is_latin_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().count() > 4
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}')
}

fn script(c: char) -> Option<Script> {
    match c {
        '0'..='9' => Some(Script::Digits),
        _ if c.is_ascii() => c.is_ascii_alphabetic().then_some(Script::Letters),
        _ if is_ideograph(c) => Some(Script::Ideograph),
        _ => c.is_alphabetic().then_some(Script::Letters),
    }
}

fn key(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}

/// `text` as the word lists are written: lower-case ASCII and simplified Chinese. Every byte keeps its place.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = |c: char| if c.is_ascii() { c.to_ascii_lowercase() } else { SIMPLER.get(&c).copied().unwrap_or(c) };
    text.chars().map(plain).collect()
}

/// A lower-case English word less its inflection.
///
/// Unlike Porter's, the stem is always a prefix of the word, so it can be searched for in raw text.
pub fn stem(word: &str) -> &str {
    fn cut<'a>(word: &'a str, endings: &[&str]) -> &'a str {
        // Comparing one byte first saves most of the time that long texts take.
        let likely = endings.iter().filter(|ending| ending.as_bytes().last() == word.as_bytes().last());
        let mut stems = likely.filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= 3).unwrap_or(word)
    }
    let singular = if word.ends_with("ss") { word } else { cut(word, &["s"]) };
    let bare = cut(cut(singular, &["ing", "ed", "ation", "ion"]), &["ie", "e", "y", "i"]);
    match bare.as_bytes() {
        [_, _, .., a, b] if a == b && a.is_ascii() => bare.get(..bare.len() - 1).unwrap_or(bare),
        _ => bare,
    }
}

/// The words of `text`, in order.
pub fn words(text: &str) -> Vec<Word> {
    let mut found = Vec::with_capacity(text.len() / 4);
    let mut lower = String::new();
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.next() {
        let Some(kind) = script(first) else { continue };
        while kind != Script::Ideograph && chars.next_if(|&(_, c)| script(c) == Some(kind)).is_some() {}
        let span = start..chars.peek().map_or(text.len(), |&(end, _)| end);
        let written = text.get(span.clone()).unwrap_or_default();
        lower.clear();
        if kind == Script::Letters && !written.is_ascii() {
            lower.extend(written.chars().flat_map(char::to_lowercase));
        } else {
            lower.push_str(written);
            lower.make_ascii_lowercase();
        }
        let stem = stem(&lower);
        let stem = PLAINER.get(stem).copied().unwrap_or(stem);
        let root = stem.char_indices().nth(4).and_then(|(end, _)| stem.get(..end)).unwrap_or(stem);
        found.push(Word {
            span,
            script: kind,
            key: key(stem.as_bytes()),
            root: !key(root.as_bytes()),
            meaningful: !GRAMMAR_WORDS.contains(&key(lower.as_bytes())),
        });
    }
    found
}

/// What `words` offer for comparison. Numbers are left to [`super::quantity`].
pub fn terms(words: &[Word]) -> impl Iterator<Item = Term> {
    let singles = words.iter().filter(|word| word.meaningful).flat_map(|word| {
        let term = |key, weight| Some(Term { key, weight, span: word.span.clone() });
        match word.script {
            Script::Letters => [term(word.key, 0.4), term(word.root, 0.6)],
            Script::Ideograph => [term(word.key, 0.38), None],
            Script::Digits => [None, None],
        }
    });
    singles.flatten().chain(pairs(words))
}

/// Each two ideographs that stand side by side.
pub fn pairs(words: &[Word]) -> impl Iterator<Item = Term> {
    let pairs = words.iter().zip(words.iter().skip(1)).filter(|(a, b)| {
        a.span.end == b.span.start && [a, b].iter().all(|word| word.script == Script::Ideograph && word.meaningful)
    });
    pairs.map(|(a, b)| Term {
        key: FxBuildHasher.hash_one((a.key, b.key)),
        weight: 0.16,
        span: a.span.start..b.span.end,
    })
}

/// How much `terms` say, in words.
pub fn weight<'a>(terms: impl IntoIterator<Item = &'a Term>) -> f32 {
    terms.into_iter().map(|term| term.weight).sum()
}

/// Whether `text` holds `phrase` other than as part of a longer word. Both are lower case.
pub fn mentions(text: &str, phrase: &str) -> bool {
    after_mention(text, phrase).is_some()
}

/// What follows the first place where `text` [`mentions`] `phrase`.
pub fn after_mention<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let joins = |a: Option<char>, b: Option<char>| {
        a.zip(b).is_some_and(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
    };
    if phrase.is_empty() {
        return None;
    }
    text.match_indices(phrase).find_map(|(at, _)| {
        let (before, after) = (text.get(..at)?, text.get(at + phrase.len()..)?);
        let is_joined = joins(before.chars().next_back(), phrase.chars().next())
            || joins(phrase.chars().next_back(), after.chars().next());
        (!is_joined).then_some(after)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_share_a_stem_that_begins_each() {
        for forms in [["copy", "copies", "copied"], ["stop", "stops", "stopping"], ["delete", "deleted", "deletion"]] {
            assert!(forms.iter().all(|form| stem(form) == stem(forms[0]) && form.starts_with(stem(form))), "{forms:?}");
        }
    }

    #[test]
    fn mixed_text_splits_where_the_script_changes() {
        let text = "用rsync传3个Über";
        let found: Vec<_> = words(text).into_iter().map(|word| &text[word.span]).collect();
        assert_eq!(found, ["用", "rsync", "传", "3", "个", "Über"]);
    }

    #[test]
    fn folding_moves_no_byte() {
        assert_eq!(fold("這週 OK"), "这周 ok");
        assert_eq!(fold(TRADITIONAL), SIMPLIFIED);
        assert_eq!(TRADITIONAL.len(), SIMPLIFIED.len());
    }

    #[test]
    fn a_mention_is_a_whole_word() {
        assert!(mentions("用git提交", "git"));
        assert!(!mentions("github", "git"));
        assert!(!mentions("192.0.2.11", "192.0.2.1"));
    }
}
