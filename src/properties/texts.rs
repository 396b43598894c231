//! Text that is made safe to print, and text that is taken apart.

use std::ops::Range;

use proptest::prelude::*;

use super::{seeded, soup};
use crate::base::{secrets, text};
use crate::language::search::Search;
use crate::language::words::{fold, stem, terms, words};
use crate::language::{clauses, compare, contrast, literal, quantity};

const UNSAFE: &str =
    "MEDIA:|media:|/x|~| |\n|\t|\u{1b}[2J|\u{202e}|\u{200b}|'|\"|\\|$(x)|`|-|token=|a1b2c3|sk-|://a:|@|密码：|中";
const SECRET_SHAPES: &str = "ghp_{}|sk-{}|AKIA{}|xoxb-{}|password: {}|Bearer {}|Authorization: Basic {}|--password {}|\
    curl -u admin:{}|-p{}|DB_PASS={}|mysql://root:P@{}@db/x|https://a.example/v1?q=1&key={}|Cookie: a=1; id={}; b=2|\
    https://hooks.slack.com/services/T0A/B0E/{}|https://discord.com/api/webhooks/123/{}|https://{}@git.example/x|\
    https://open.feishu.cn/open-apis/bot/v2/hook/{}|X-Api-Key: {}|the token for the shop is {}|{\"client_secret\": \"{}\"}|\
    服务器密码{}|账号 admin / {}|账号：admin／{}|密钥＝{}|密码改成了{}|令牌（生产）：{}|login: root/{}|AWS_SECRET_ACCESS_KEY={}";
const PROSE: &str = " | | |a|not|on|off|Deploys|two|mon|1|2,200|.5|:30|%|h|kb|pm|.|. |,|(|)|;|\n|e.g.|/srv|C:\\|a.com|--x|\
    2026-03-09|。|，|一|十|半|个|点|周|不|這|İ|ß";

/// Whether each span holds some of `text`, and comes after the one before.
fn are_in_order(text: &str, spans: impl IntoIterator<Item = Range<usize>>) -> bool {
    let mut end = 0;
    spans.into_iter().all(|span| {
        span.start >= std::mem::replace(&mut end, span.end) && text.get(span).is_some_and(|part| !part.is_empty())
    })
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn inert_text_cannot_act(text in soup(UNSAFE)) {
        let line = text::sanitize(&text);
        prop_assert!(!line.contains(|c: char| c.is_control() || text::is_invisible(c)) && !line.contains("MEDIA:"));
        prop_assert!(!text::sanitize_lines(&text).contains(|c: char| c.is_control() && !"\n\t".contains(c)));
    }

    #[test]
    fn a_secret_is_never_shown_whatever_it_is_and_whatever_surrounds_it(
        before in soup(UNSAFE),
        shape in prop::sample::select(SECRET_SHAPES.split('|').collect::<Vec<_>>()),
        secret in "[A-Za-z0-9]{8,20}(xxx|XxX|your)?[0-9][A-Z][a-z][A-Za-z0-9]{8,20}",
        after in soup(UNSAFE),
        most in 1..80_usize,
    ) {
        let text = format!("{before} {} {after}", shape.replace("{}", &secret));
        for shown in [secrets::mask(&text).into_owned(), text::sanitize(&text), text::sanitize_lines(&text), text::excerpt(&text, most)] {
            prop_assert!((0..secret.len() - 6).all(|at| !shown.contains(&secret[at..at + 7])), "{}", shown);
        }
        for found in [secrets::find(&text), secrets::find_all(&text)] {
            prop_assert!(are_in_order(&text, found.into_iter().map(|secret| secret.range)));
        }
        prop_assert!(text::excerpt(&text, most).chars().count() <= most);
    }

    #[test]
    fn any_run_of_chinese_numerals_is_read(text in "[零〇一两三十百千万亿壹拾佰点半周]{1,24}") {
        prop_assert!(are_in_order(&text, quantity::quantities(&text, &words(&text)).into_iter().map(|it| it.span)));
    }

    #[test]
    fn a_quoted_word_is_one_word_to_the_shell(word in soup(UNSAFE)) {
        if !crate::base::sys::WINDOWS {
            prop_assert_eq!(shlex::split(&text::quote(&word)), Some(vec![word.clone()]));
        }
        prop_assert_eq!(text::operand(&word).starts_with("-- "), word.starts_with('-'));
    }

    #[test]
    fn sentences_and_clauses_lose_no_word(text in soup(PROSE)) {
        for spans in [clauses::sentences(&text), clauses::clauses(&text)] {
            prop_assert!(are_in_order(&text, spans.clone()));
            prop_assert_eq!(spans.into_iter().map(|span| letters(&text[span])).collect::<String>(), letters(&text));
        }
    }

    #[test]
    fn spans_found_in_folded_text_fit_the_original(text in soup(PROSE)) {
        let folded = fold(&text);
        let words = words(&folded);
        prop_assert_eq!((folded.len(), &fold(&folded)), (text.len(), &folded));
        prop_assert!(are_in_order(&text, words.iter().map(|word| word.span.clone())));
        prop_assert!(terms(&words).all(|term| are_in_order(&text, [term.span])));
        prop_assert!(are_in_order(&text, quantity::quantities(&folded, &words).into_iter().map(|it| it.span)));
        prop_assert!(are_in_order(&text, literal::literals(&text).into_iter().map(|it| it.span)));
    }

    #[test]
    fn quantities_agree_with_themselves_and_both_ways(text in soup(PROSE)) {
        let folded = fold(&text);
        let found = quantity::quantities(&folded, &words(&folded));
        for one in &found {
            prop_assert!(one.agrees(one) && found.iter().all(|other| one.agrees(other) == other.agrees(one)));
        }
    }

    #[test]
    fn an_amount_agrees_only_with_that_amount(hours in 1..10_000_u64, other in 1..10_000_u64) {
        let read = |text: String| quantity::quantities(&text, &words(&text)).remove(0);
        let minutes = read(format!("{} minutes", text::thousands(hours * 60)));
        let same = read(format!("{hours}小时"));
        prop_assert!(minutes.agrees(&same));
        prop_assert_eq!(minutes.agrees(&read(format!("{other}h"))), hours == other);
    }

    #[test]
    fn a_stem_begins_its_word(word in "[a-zé]{0,6}(s|ss|ing|ed|ation|ies|é)?") {
        prop_assert!(word.starts_with(stem(&word)) && stem(&word).len() >= word.len().min(3));
    }

    #[test]
    fn no_text_contrasts_with_itself(text in soup(PROSE)) {
        let words = words(&text);
        prop_assert!(contrast::parallel(&words, &words) && !contrast::substitutes(&words, &words, 1));
    }

    #[test]
    fn a_not_makes_the_opposite(head in "[b-d]{5}( [b-d]{5}){0,3}", tail in "[f-h]{5}( [f-h]{5}){0,3}") {
        let (plain, denial) = (format!("{head} {tail}"), format!("{head} not {tail}"));
        prop_assert_eq!(compare::missing_bans(&denial, &plain), [&denial]);
        prop_assert!(compare::missing_bans(&denial, &denial).is_empty());
    }

    #[test]
    fn the_search_for_many_strings_finds_what_a_plain_search_finds(needles in prop::collection::vec("[ab中@]{4,6}", 0..8), text in "[abAB中@`]{0,300}", are_many: bool) {
        let needles: Vec<String> = needles.into_iter().chain(are_many.then(|| "z".repeat(30_000))).collect();
        let lower = text.to_ascii_lowercase();
        let expected: Vec<u32> = (0..).zip(&needles).filter(|(_, needle)| lower.contains(*needle)).map(|(id, _)| id).collect();
        prop_assert_eq!(Search::new(&needles).find(text.as_bytes()), expected);
    }
}
