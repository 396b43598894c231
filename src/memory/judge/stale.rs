//! Finished one-off work and passing state.
//!
//! Nearly every sign of them also turns up in a lasting fact: a date usually says when a rule was
//! decided, and a briefing covers "today" every day. So signs of different kinds have to agree.

use super::note::Note;
use super::signs::{Cues, has_label_of_a_rule};
use crate::language::literal::Kind;
use crate::messages::{Message, msg};

/// Times that mean something only on the day of writing.
const PASSING_TIME: Cues = Cues(
    "today|tonight|tomorrow|yesterday|this morning|this afternoon|this week|next week|right now|今天|今晚|明天|昨天|\
    这周|本周|下周|这两天",
);
const UNFINISHED: Cues = Cues(
    "in progress|waiting on|waiting for|still needs|resume from|halfway|not yet|正在|进行中|未完成|尚未|还差|还剩|\
    还没|还在|到一半",
);
/// Some of a job is left: 还有几份没批.
const SOME_LEFT: Frame = Frame(Cues("还有"), Cues("没|未"));
/// Said of a measure, unlike 临时 and "currently", which as often describe a thing.
const TEMPORARY: Cues = Cues("for now|temporarily|暂时|暂停");
/// Work that is still to be done, and cannot be read otherwise.
const TO_DO: Cues = Cues("待安装|待确认|待处理|待补");
/// These head a status report, but in a sentence are as likely its subject: "report progress often".
const STATUS: Cues = Cues("todo|progress|next|next step|进度|待办|下一步");
const PROVISIONAL: Cues = Cues("for now|temporarily|meanwhile|currently|yet|暂时|临时|暂停|目前");
const AWAITED: Cues = Cues("expected|probably|booked|should be|back on|next step|预计|估计|接着|回来|才回");
const DISRUPTED: Cues = Cues("away|sick|outage|is down|repair|replacement|出差|感冒|寄回|故障");
/// Housekeeping, which leaves nothing to remember. "Moved" and "upgraded" leave a new state, so they are not here.
const DID: Cues = Cues(
    "deleted|removed|cleaned|migrated|copied|merged|fixed|repaired|resolved|restored|finished|completed|sent|\
    uploaded|closed|shipped",
);
const DID_CHINESE: Cues =
    Cues("删除|删掉|删|清理|清空|清掉|迁移|移植|搬|导入|导出|修复|恢复|重启|完成|整理|上传|发送|处理|排查|跑");
const OUTCOME: Cues = Cues("done|successfully|verified|freed|nothing left|完毕|已完成|跑完|做完|成功|释放|已告诉");
/// The entry draws a lesson or lays something down, whatever occasioned it.
const LASTING: Cues = Cues(
    "always|never|from now on|going forward|decided|decision|policy|rule|lesson|must|instead|root cause|means|\
    总是|一律|永远|以后|今后|从此|决定|定了|拍板|规则|原则|约定|教训|经验|根因|必须|禁止|别再|改用|默认|习惯",
);
/// The entry tells the agent what to do, or what goes wrong.
const ADVICE: Cues = Cues(
    "don't|do not|should|avoid|because|otherwise|fails|cannot|unless|prefers|wants|别|不要|不能|否则|因为|所以|注意|偏好",
);
/// The sentence is about what happens again and again, so its "today" is any day.
const RECURRING: Cues = Cues("every|each|daily|weekly|whenever|usually|if|when|每|如果|若|遇到|通常|一般|时，|时,");
/// The work is mentioned to explain how things now stand.
const STANDS: Cues = Cues("now|since then|needs|现在|现为|现用|当前|可以");
const MONTHS: Cues = Cues(
    "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|\
    january|february|march|april|june|july|august|september|october|november|december",
);
const WEEKDAYS: Cues =
    Cues("monday|tuesday|wednesday|thursday|friday|saturday|sunday|周一|周二|周三|周四|周五|周六|周日|星期");

/// Cues that mean something when the second follows the first in one clause.
#[derive(Clone, Copy)]
struct Frame(Cues, Cues);

impl Frame {
    fn any(self, text: &str) -> bool {
        text.split([',', '，']).any(|clause| self.0.after(clause).is_some_and(|rest| self.1.any(rest)))
    }
}

/// A kind of sign, and what it is worth. It takes three.
type Sign = (fn(&str) -> bool, usize);

const OF_PASSING_STATE: [Sign; 10] = [
    (is_to_do, 3),
    (|text| PASSING_TIME.any(text), 2),
    (is_unfinished, 2),
    (|text| PROVISIONAL.any(text) || is_stopgap(text), 1),
    (|text| AWAITED.any(text) || names_end(text), 1),
    (is_interim, 1),
    (|text| DISRUPTED.any(text), 1),
    (|text| names_day(text) || WEEKDAYS.any(text), 1),
    (is_numbered, 1),
    (is_progressive, 1),
];
const OF_FINISHED_WORK: [Sign; 6] = [
    (reports_housekeeping, 1),
    (is_past, 1),
    (|text| OUTCOME.any(text), 1),
    (|text| PASSING_TIME.any(text) || PROVISIONAL.any(text), 1),
    (names_day, 1),
    (|text| counts(text) || is_numbered(text), 1),
];

/// `text` without its quotations and code: a user who says "today" is not a state of today.
fn prose(text: &str) -> String {
    // "Yesterday's sales" are a kind of figure.
    let text = text.replace("day's", "").replace("天的", "");
    let text = without_dated_brackets(&text);
    let spoken = text.split(['"', '“', '”', '「', '」', '`']).step_by(2);
    let is_code = |word: &&str| {
        let inner = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.is_ascii() && inner.contains(['_', '/', '.']) && inner.contains(char::is_alphabetic)
    };
    spoken.flat_map(str::split_whitespace).filter(|word| !is_code(word)).collect::<Vec<_>>().join(" ")
}

/// A date in brackets says when a fact was learnt: "Bunkering (agreed 2026-03-09): …".
fn without_dated_brackets(text: &str) -> String {
    let mut pieces = text.split(['(', '（']);
    let mut rest = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once([')', '）']) {
            Some((inside, after)) if names_day(inside) && after.starts_with([':', '：']) => rest += after,
            _ => rest.extend(["(", piece]),
        }
    }
    rest
}

/// Each run of digits in `text`, with what comes before and after it.
fn numbers(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.match_indices(|c: char| c.is_ascii_digit()).filter_map(|(at, _)| {
        let (before, rest) = text.split_at_checked(at)?;
        let after = (!before.ends_with(|c: char| c.is_ascii_digit()))
            .then(|| rest.trim_start_matches(|c: char| c.is_ascii_digit()))?;
        Some((before, rest.strip_suffix(after)?, after))
    })
}

/// Whether the number is the start of a day: `2026-06-16`, `11月6日`, `12 May`, `14th`, or `3/9` at the head.
fn is_day((before, number, after): (&str, &str, &str)) -> bool {
    let joined =
        |mark| after.strip_prefix(mark).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()));
    (number.len() == 4 && joined('-'))
        || joined('月')
        || (before.is_empty() && joined('/'))
        || (number.len() <= 2
            && (MONTHS.opening(after.trim_start()).or(MONTHS.closing(before.trim_end())).is_some()
                || after.starts_with("th")))
}

fn names_day(text: &str) -> bool {
    numbers(text).any(is_day)
}

fn opens_with_day(text: &str) -> bool {
    numbers(text).next().is_some_and(|number| number.0.len() <= "september ".len() && is_day(number))
}

/// Whether `text` counts things: `12 files`, `5 个`.
fn counts(text: &str) -> bool {
    const SPANS: Cues = Cues("seconds|minutes|hours|days|weeks|months|years|times|个月|个小时");
    numbers(text).any(|(before, _, after)| {
        let noun = after.trim_start();
        let plural = || {
            noun.split(' ')
                .take(3)
                .map(|word| word.trim_end_matches(['.', ',']))
                .any(|word| word.len() > 3 && word.ends_with('s'))
        };
        let counted = noun.starts_with(['个', '条', '份', '篇', '张', '项']) || (after.starts_with(' ') && plural());
        counted && SPANS.opening(noun).is_none() && !before.ends_with(['-', '.', ':'])
    })
}

/// Whether `text` is about one of a series, or how far along it is: `#412`, `第3节`, `14 of 31`, `61%`.
fn is_numbered(text: &str) -> bool {
    const SERIES: Cues = Cues("ticket|order|issue|pr|batch|chapter|page|step|episode");
    text.contains("到第")
        || numbers(text).any(|(before, _, after)| {
            before.ends_with(['#', '第'])
                || SERIES.closing(before.trim_end()).is_some()
                || after.starts_with(" of ")
                || after.starts_with('%')
        })
}

fn is_unfinished(text: &str) -> bool {
    UNFINISHED.any(text) || SOME_LEFT.any(text)
}

/// Whether `text` says what will end the state it describes.
fn names_end(text: &str) -> bool {
    Cues("until|till").any(text) || Frame(Cues("等"), Cues("再|后")).any(text)
}

/// A temporary measure that names its own end is more than either half.
fn is_interim(text: &str) -> bool {
    TEMPORARY.any(text) && names_end(text)
}

/// After a circumstance, 先 is "for the time being", unless it is a demand or the first of some steps.
fn is_stopgap(text: &str) -> bool {
    text.split_once([',', '，']).is_some_and(|(_, rest)| rest.contains('先'))
        && !Cues("再|然后|才|前|要先|得先|须先|优先|首先|先生").any(text)
}

fn is_to_do(text: &str) -> bool {
    TO_DO.any(text) || text.split([':', '：']).rev().skip(1).any(|label| STATUS.closing(label.trim_end()).is_some())
}

/// Whether something is said to be going on. What the user "is doing" may describe them for years.
fn is_progressive(text: &str) -> bool {
    let mut pairs = text.split(' ').zip(text.split(' ').skip(1));
    text.split_once("正在").is_some_and(|(subject, _)| Cues("用户|使用者|他|她").closing(subject).is_none())
        || pairs.any(|(lead, word)| {
            (matches!(lead, "was" | "currently" | "still") && word.ends_with("ing")) || (lead == "is" && word == "in")
        })
}

/// The words with which the parts of `text` open, and those after "was", "been" or "and": where a report has its verbs.
fn verbs(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split([':', ',', ')', ']'])
        .filter_map(|part| part.split(' ').find(|word| word.contains(char::is_alphabetic)));
    let pairs = text.split(' ').zip(text.split(' ').skip(1));
    let led =
        pairs.filter(|(lead, _)| matches!(*lead, "was" | "were" | "been" | "task" | "and") || lead.starts_with('#'));
    let verbs = parts.chain(led.map(|(_, verb)| verb)).map(|verb| verb.trim_matches(|c: char| !c.is_alphabetic()));
    verbs.map(|verb| verb.strip_prefix("re-").unwrap_or(verb))
}

fn is_past(text: &str) -> bool {
    text.contains(['了', '已'])
        || verbs(text).any(|verb| (verb.len() > 4 && verb.ends_with("ed")) || DID.opening(verb).is_some())
}

fn reports_housekeeping(text: &str) -> bool {
    let in_chinese = |clause: &str| Cues("了|已|完成|完毕").any(clause) && DID_CHINESE.any(clause);
    // A log drops its "were": "…, old copies removed".
    let clipped = |clause: &str| {
        DID.closing(clause.trim_end_matches(['.', ';'])).is_some()
            && clause.split_whitespace().count() <= 4
            && !Cues("is|are|be|get|gets|not|never").any(clause)
    };
    text.split([',', '，']).any(in_chinese)
        || text.split(',').skip(1).any(clipped)
        || verbs(text).any(|verb| DID.opening(verb).is_some())
}

/// In brackets after a fact, a session is only where it was learnt.
fn is_session_note(opening: &str) -> bool {
    let head = opening.split([',', '，', '。', '\n']).next().unwrap_or_default();
    let sides = ["session", "会话"].into_iter().find_map(|word| head.split_once(word));
    sides.is_some_and(|(before, after)| {
        let after = after.trim_start();
        let kind = Cues("notes|note|log|summary|of|on|记录|总结").opening(after).unwrap_or_default();
        let day = after.trim_start_matches(kind).trim_start_matches(|c: char| !c.is_alphanumeric());
        before.len() <= 24
            && !before.contains(['(', '（'])
            && (opens_with_day(day) || (opens_with_day(before) && !before.contains([':', '：'])))
    })
}

/// The share of `sentences`, by length, that pass `test`.
fn share(sentences: &[String], test: impl Fn(&str) -> bool) -> f32 {
    let length = |sentences: &mut dyn Iterator<Item = &String>| sentences.map(String::len).sum::<usize>() as f32;
    length(&mut sentences.iter().filter(|sentence| test(sentence))) / length(&mut sentences.iter()).max(1.0)
}

/// Whether the `signs` in `sentences` are worth three, after `doubt`, and run through most of the entry.
fn agree(signs: &[Sign], sentences: &[String], doubt: usize) -> bool {
    let worth = |texts: &[String]| -> usize {
        signs.iter().filter(|(test, _)| texts.iter().any(|text| test(text))).map(|(_, worth)| worth).sum()
    };
    // A sign in a corner of a long entry dates that corner, not the entry.
    let telling = share(sentences, |sentence| worth(&[sentence.to_owned()]) >= 2);
    let leads = sentences.first_chunk::<1>().is_some_and(|first| worth(first) >= 2);
    let throughout = sentences.len() <= 3 && share(sentences, |sentence| worth(&[sentence.to_owned()]) > 0) > 0.8;
    worth(sentences) >= 3 + doubt && (throughout || telling >= if leads { 0.3 } else { 0.45 })
}

/// Why the entry looks stale, if it does.
pub fn stale(note: &Note) -> Option<Message> {
    let sentences: Vec<String> = note.sentences.iter().map(|span| prose(note.at(span))).collect();
    let any = |cues: Cues| sentences.iter().any(|sentence| cues.any(sentence));
    if share(&sentences, |sentence| LASTING.any(sentence)) > 0.3 || has_label_of_a_rule(note) {
        return None;
    }
    if is_session_note(note.lower.trim_start_matches(|c: char| !c.is_alphanumeric())) {
        return Some(msg!("memory-stale-session", "notes of one session"));
    }
    let recurs = share(&sentences, |sentence| RECURRING.any(sentence) && !is_interim(sentence)) > 0.8;
    // The longer the entry, the more signs it has by chance.
    let length = usize::from(sentences.len() > 4);
    if agree(&OF_PASSING_STATE, &sentences, length + 2 * usize::from(recurs)) {
        return Some(if sentences.iter().any(|sentence| is_unfinished(sentence)) || is_to_do(&note.lower) {
            msg!("memory-stale-unfinished", "work in progress")
        } else {
            msg!("memory-stale-passing", "a passing state")
        });
    }
    // With a setting or a place in it, a change is the record of how things are set up; about the user, it is their history.
    let sets = note.literals.iter().any(|literal| !matches!(literal.kind, Kind::Date | Kind::Name));
    let is_tally = sentences.iter().any(|sentence| counts(sentence));
    let doubts = [(sets || note.about_user) && !is_tally, any(STANDS), any(RECURRING), any(ADVICE), any(LASTING)];
    let doubt = length + doubts.into_iter().filter(|&doubt| doubt).count();
    (sentences.iter().any(|sentence| is_past(sentence)) && agree(&OF_FINISHED_WORK, &sentences, doubt))
        .then(|| msg!("memory-stale-finished", "finished one-off work"))
}
