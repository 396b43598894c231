//! Whether one entry holds the words of another, and means the same by them.

use super::signs::Cues;
use crate::language::clauses::{negates, sentences};
use crate::language::words::{fold, is_ideograph, words};

/// Words that tie a statement to some cases, or to the past.
const CONDITION: Cues = Cues(
    "if|unless|except|provided|as long as|in case|only when|only during|仅在|只在|仅限|如果|若|除非|除了|除外|假如|的话",
);
const PAST: Cues = Cues(
    "formerly|previously|used to|no longer|anymore|any more|obsolete|outdated|deprecated|superseded|old rule|以前|曾|过去|原来|原先|不再|作废|废止|过时",
);
const NARROWS: Cues =
    Cues("only|when|whenever|until|but|or|otherwise|however|though|applies|除|只|仅|但|或|否则|不过|时");
const SETS_SCENE: Cues = Cues("in|on|at|for|with|during|before|after|while|as|to|not|在|对|当|给");
const REFERS: Cues = Cues(
    "it|this|that|these|those|which|so|above|below|following|was|were|said|says|now|again|这|那|此|以上|以下|上述|说|现在",
);

/// Whether `clause` may change what the text beside it means.
pub fn qualifies(clause: &str) -> bool {
    let clause = fold(clause);
    [CONDITION, PAST, NARROWS, REFERS].iter().any(|cues| cues.any(&clause))
        || negates(&clause)
        || SETS_SCENE.opening(&clause).is_some()
        || clause.starts_with(|c: char| !c.is_alphabetic())
        || clause.contains(['"', '“', '”', '「', '」', '?', '？'])
}

pub fn is_about_the_past(folded: &str) -> bool {
    PAST.any(folded)
}

/// Whether folded `text` has a condition, and `other` has nothing like one.
pub fn has_condition_alone(text: &str, other: &str) -> bool {
    // "Even if" widens a rule, and an "unless" can be put as an "only".
    const ANSWERS: Cues = Cues("only|when|whenever|只|仅|才|时");
    CONDITION.any(&text.replace("even if", "")) && !CONDITION.any(other) && !ANSWERS.any(other)
}

/// Whether one of two folded texts has a condition, or is about the past, and the other is not.
pub fn differ_in_scope(a: &str, b: &str) -> bool {
    has_condition_alone(a, b) || has_condition_alone(b, a) || is_about_the_past(a) != is_about_the_past(b)
}

/// The sentences of `text`, cut again at `marks`, without their closing marks.
fn parts<'a>(text: &'a str, marks: &[char]) -> Vec<&'a str> {
    let sentences = sentences(text).into_iter().filter_map(|span| text.get(span));
    let parts = sentences.flat_map(|sentence| sentence.split_inclusive(marks));
    parts.map(|part| part.trim_end_matches(['.', ';', ',', '!', '。', '；', '，', '！']).trim()).collect()
}

/// The other parts of `long`, if it has those of `short` in a row and none of the others qualifies them.
fn beside<'a>(long: &[&'a str], short: &[&str]) -> Option<Vec<&'a str>> {
    // Only the first letter may differ in case: elsewhere it may be a path or a password.
    let same = |a: &str, b: &str| a.eq_ignore_ascii_case(b) && a.chars().skip(1).eq(b.chars().skip(1));
    let is_run = |run: &[&str]| !short.is_empty() && run.iter().zip(short).all(|(a, b)| same(a, b));
    let start = long.windows(short.len().max(1)).position(is_run)?;
    let (before, after) = (long.get(..start)?, long.get(start + short.len()..)?);
    let is_label = |part: &&str| part.ends_with(':') || part.contains(": ") || part.contains('：');
    let others = [before, after].concat();
    (!before.iter().any(is_label) && !others.iter().any(|part| qualifies(part))).then_some(others)
}

/// Whether `long` holds `short` as whole clauses, with no sign that they mean something else there.
pub fn holds_clauses(long: &str, short: &str) -> bool {
    let [long, short] = [long, short].map(|text| text.replace(" and ", ", "));
    beside(&parts(&long, &[',', '，']), &parts(&short, &[',', '，'])).is_some()
}

/// Whether `short` can go unasked, since `long` says the same.
///
/// No list has every way to take a sentence back ("Force push to main. Big mistake."), so the rest of
/// `long` must be seen to be a list of like statements: "Uses vim. Indents with tabs."
pub fn repeats(long: &str, short: &str) -> bool {
    let opening = |sentence: &str| -> String {
        let word: String = fold(sentence).chars().take_while(|c| c.is_alphabetic()).collect();
        match word.starts_with(is_ideograph) {
            true => word.chars().take(2).collect(),
            // Verbs that have the user for their subject are all alike.
            false if word.ends_with('s') && !word.ends_with("ss") && sentence.contains(' ') => "-s".into(),
            false => word,
        }
    };
    let ours = parts(short, &[]);
    let Some(first) = ours.first().map(|first| opening(first)) else { return long == short };
    // A line of marks alone is no sentence, but "❌" says something.
    let marks = |text: &str| {
        text.chars().filter(|&c| !c.is_alphanumeric() && !c.is_whitespace() && !"§.;,!。；，！".contains(c)).count()
    };
    beside(&parts(long, &[]), &ours).is_some_and(|others| {
        others.iter().all(|other| opening(other) == first)
            && marks(long) == marks(short) + others.iter().map(|other| marks(other)).sum::<usize>()
    })
}

/// Whether `long` has all the words of `short` in a row.
pub fn has_words(long: &str, short: &str) -> bool {
    let keys = |text: &str| words(text).into_iter().map(|word| word.key).collect::<Vec<_>>();
    let (long, short) = (keys(long), keys(short));
    long.len() > short.len() && long.windows(short.len().max(1)).any(|run| run == short)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_clauses_are_held() {
        for long in
            ["Deploy on Friday.", "Uses vim; deploy on Friday. Tests run nightly", "Deploy on Friday, review on Monday"]
        {
            assert!(holds_clauses(long, "deploy on Friday"), "{long}");
        }
        assert!(holds_clauses("回复用中文，语气简洁。", "回复用中文"));
    }

    #[test]
    fn only_a_list_of_like_statements_repeats_one() {
        assert!(repeats("Deploy on Friday.", "deploy on Friday") && repeats("Uses vim. Likes tea.", "Likes tea"));
        assert!(repeats("用户住在杭州。用户喜欢喝茶。", "用户喜欢喝茶"));
        for long in [
            "Deploy on Friday. Big mistake.",
            "Staging\nDeploy on Friday",
            "Deploy on Friday, ha",
            "❌\nDeploy on Friday",
        ] {
            assert!(!repeats(long, "Deploy on Friday"), "{long}");
        }
    }

    #[test]
    fn a_clause_that_its_neighbours_change_is_not_held() {
        let changed = [
            "never deploy on Friday",
            "Deploy on Friday evening",
            "If it is urgent, deploy on Friday",
            "On staging, deploy on Friday",
            "Deploy on Friday, unless it is late",
            "Deploy on Friday. But ask first.",
            "Never:\ndeploy on Friday",
            "Do not merge, deploy on Friday",
            "Deploy on Friday?",
            "Deploy on Friday, never again after the outage",
            "Deploy on Friday. That was the rule.",
        ];
        for long in changed {
            assert!(!holds_clauses(long, "deploy on Friday") && !repeats(long, "deploy on Friday"), "{long}");
        }
        assert!(!holds_clauses("The limit is 2,200", "The limit is 2"));
    }
}
