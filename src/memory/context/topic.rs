//! Names the topic of an entry in its own words, so that the agent knows it again when it comes up.

use crate::base::secrets;
use crate::base::text::is_invisible;
use crate::language::label::{is_general, label};
use crate::language::literal::{Kind, Literal, literals};
use crate::language::words::{Script, Word, fold, is_chinese, mentions, words};

/// How much of an entry is searched for its topic, in characters.
const OPENING: usize = 160;
/// The size of a topic that is taken from a sentence, and of a label: a word counts as three Chinese characters.
const FROM_SENTENCE: usize = 9;
const FROM_LABEL: usize = 12;
const LONGEST: usize = 32;
/// Chinese has no spaces, but a subject mostly ends before one of these.
const CHINESE_GRAMMAR: &str = "的了是在要把被都只不别已有每和或就先再才还也很这那他她我你";

/// A topic for each of `entries`. Those that are about one thing share one, which may be among the `existing`.
pub fn assign(existing: &[String], entries: &[&str]) -> Vec<String> {
    let mut topics: Vec<String> = entries.iter().map(|entry| own_topic(entry)).collect();
    let own = topics.clone();
    let spelled: Vec<Vec<Word>> = own.iter().map(|topic| words(topic)).collect();
    for (number, topic) in topics.iter_mut().enumerate() {
        let Some(ours) = spelled.get(number) else { continue };
        let others = spelled.iter().enumerate().filter(|(other, _)| *other != number);
        if let Some(shared) = others.filter_map(|(_, theirs)| shared_start(topic, ours, theirs)).min() {
            topic.truncate(shared);
        }
    }
    // The shortest first: "Castopod" takes in "Fixing Castopod feeds".
    let mut known = topics.clone();
    known.sort_by_key(|topic| topic.len());
    let known: Vec<(&String, String)> = existing.iter().chain(&known).map(|topic| (topic, fold(topic))).collect();
    let mut assigned = Vec::new();
    for (own, topic) in own.iter().zip(&topics) {
        let own = fold(own);
        let wider = known.iter().find(|(_, known)| known.chars().count() > 1 && mentions(&own, known));
        assigned.push(wider.map_or(topic, |(wider, _)| wider).clone());
    }
    assigned
}

/// The bytes at the start of `topic` that another topic starts with too, if they can stand as a topic.
fn shared_start(topic: &str, ours: &[Word], theirs: &[Word]) -> Option<usize> {
    let length = ours.iter().zip(theirs).take_while(|(a, b)| a.key == b.key).count();
    let last = ours.get(..length)?.iter().rfind(|word| word.meaningful && word.script != Script::Digits)?;
    let (start, rest) = topic.split_at_checked(last.span.end)?;
    let ends_word = !(start.ends_with(|c: char| c.is_ascii()) && rest.starts_with(|c: char| c.is_ascii_graphic()));
    let least = if start.contains(char::is_lowercase) { 5 } else { 2 };
    (ends_word && start.chars().count() >= least && !is_general(start)).then_some(start.len())
}

fn own_topic(entry: &str) -> String {
    let head: String = entry.chars().filter(|&c| !is_invisible(c)).take(OPENING + 4096).collect();
    let masked = secrets::mask(&head);
    let mut text: String = masked.chars().take(OPENING).collect();
    if let Some((label, rest)) = label(&text) {
        if let Some(topic) = phrase(label, true).filter(|_| !is_general(label)) {
            return topic;
        }
        text = rest.to_owned();
    }
    let topic = phrase(&text, false).or_else(|| last_part_of_a_literal(&text));
    topic.unwrap_or_else(|| if is_chinese(entry) { "其他" } else { "Other" }.to_owned())
}

/// The run of words that best names what `text` is about: the one that opens it, or one with a name in its first clause.
fn phrase(text: &str, is_label: bool) -> Option<String> {
    let text = &text.replace("使用者", "，").replace("用户", "，");
    let text = text.trim_start_matches('，');
    let (found, all) = (literals(text), words(text));
    let is_name = |word: &Word| found.iter().any(|it| it.kind == Kind::Name && it.span.contains(&word.span.start));
    let mut runs = runs(text, &all, &found, is_label);
    let written = |run: &[&Word]| text.get(run.first()?.span.start..run.last()?.span.end);
    runs.retain(|run| written(run).is_some_and(|run| run.chars().count() > 1 && !is_general(run)));

    let clause_end = text.find([',', '，', ';', '；', '。', '\n', '(', '（']).unwrap_or(text.len());
    let is_named = |run: &[&Word]| run.iter().any(|word| word.span.end <= clause_end && is_name(word));
    // A word by itself is as likely a verb, unless it opens the entry and is not in the past tense.
    let opens = |run: &[&Word]| {
        run.first().is_some_and(|word| word.span.start == 0) && written(run).is_some_and(|run| !run.ends_with("ed"))
    };
    let best = runs.iter().find(|run| opens(run) || is_named(run));
    let run = best.or_else(|| runs.iter().find(|run| run.len() > 1)).or(runs.first())?;

    let (mut size, mut length) = (0, 0);
    for word in run {
        let is_joined = text.get(..word.span.start).is_some_and(|before| before.ends_with('-'));
        size += match word.script {
            Script::Ideograph => 1,
            Script::Letters if !is_joined => 3,
            _ => 0,
        };
        if size > if is_label { FROM_LABEL } else { FROM_SENTENCE } {
            break;
        }
        length += 1;
    }
    let topic: String = written(run.get(..length)?)?.chars().take(LONGEST).collect();
    let cuts_chinese = run.get(length).is_some_and(|next| next.script == Script::Ideograph);
    Some(format!("{}{}", topic.trim_end(), if cuts_chinese { "…" } else { "" }))
}

/// The runs of `words` that no mark, value or word of grammar breaks.
fn runs<'a>(text: &str, words: &'a [Word], found: &[Literal], is_label: bool) -> Vec<Vec<&'a Word>> {
    let mut runs: Vec<Vec<&Word>> = Vec::new();
    for word in words {
        let previous = runs.last().and_then(|run| run.last());
        let gap = previous.and_then(|last| text.get(last.span.end..word.span.start));
        let kind = found.iter().find(|literal| literal.span.contains(&word.span.start)).map(|literal| literal.kind);
        let (before, written) =
            (text.get(..word.span.start).unwrap_or_default(), text.get(word.span.clone()).unwrap_or_default());
        let is_part = match (kind, word.script) {
            (Some(kind), _) => kind == Kind::Name && (word.meaningful || gap == Some("-")),
            (None, Script::Ideograph) => {
                let is_unit =
                    before.trim_end().ends_with(|c: char| c.is_ascii_digit()) && "年月日号个".contains(written);
                !is_unit && (is_label || !CHINESE_GRAMMAR.contains(&fold(written)))
            }
            (None, Script::Letters) => word.meaningful || gap == Some("-"),
            (None, Script::Digits) => gap == Some("-"),
        };
        match runs.last_mut() {
            Some(run) if is_part && matches!(gap, Some("" | " " | "-" | "/" | " & ")) => run.push(word),
            _ if is_part => runs.push(vec![word]),
            _ => {}
        }
    }
    runs
}

/// For an entry that is nothing but a path or an address.
fn last_part_of_a_literal(text: &str) -> Option<String> {
    let literal = text.get(literals(text).first()?.span.clone())?;
    Some(literal.rsplit(['/', '\\']).find(|part| !part.is_empty())?.chars().take(LONGEST).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_the_label_or_else_the_opening_words() {
        let cases = [
            ("Kiln schedule (agreed 2026-03-09): bisque on Mondays.", "Kiln schedule"),
            ("**Observability**\n- Grafana on :3000", "Observability"),
            ("Important: the glaze mixer needs 20 min to settle.", "glaze mixer"),
            ("User wants invoices from Xero exported weekly.", "Xero exported weekly"),
            ("【对账】每月 5 号导出流水", "对账"),
            ("注意：打印机在二楼", "打印机"),
            ("~/work/ledger/", "ledger"),
            ("42", "Other"),
        ];
        for (entry, topic) in cases {
            assert_eq!(assign(&[], &[entry]), [topic]);
        }
    }

    #[test]
    fn entries_about_one_thing_share_a_topic() {
        let entries =
            ["Gitea backups: nightly", "Gitea runners: two", "博客发布：周五", "博客配图：WebP", "Old NAS: gone"];
        assert_eq!(assign(&["NAS".to_owned()], &entries), ["Gitea", "Gitea", "博客", "博客", "NAS"]);
    }
}
