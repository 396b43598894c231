//! Finished one-off work and passing state.
//!
//! A date alone is no sign: it usually says when a rule was decided. Nor are 已, "currently" or
//! "installed", which introduce lasting facts just as often.

use super::note::Note;
use super::signs::{ADVICE, Cues, is_standing_rule};
use crate::text::literal::Kind;

/// Times that mean something only on the day of writing.
const PASSING_TIME: Cues = Cues(
    "today|tonight|tomorrow|yesterday|this morning|this afternoon|this evening|last night|this week|this weekend|after lunch|next week|right now|\
    今天|今晚|今早|明天|明早|明晚|后天|昨天|昨晚|这周|本周|下周|这几天|这两天|刚才|刚刚",
);
const UNFINISHED: Cues = Cues(
    "in progress|waiting on|waiting for|awaiting|still waiting|still need|still needs|still running|still to|resume from|resume at|\
    left off|pick up at|pick up from|until then|until further notice|halfway|half done|not finished|unfinished|blocked on|\
    正在|进行中|未完成|待安装|待配|待确认|待处理|待验证|待完成|待修|待补|还差|还剩|还没",
);
/// These head a status report, but in a sentence are as likely its subject: "report progress often".
const STATUS: Cues = Cues("todo|to-do|wip|progress|next|next step|next steps|remaining|eta|进度|待办|下一步|进展");
/// Each of these may be said of something lasting, so it takes several.
const PROVISIONAL: Cues = Cues(
    "for now|temporarily|temporary|at the moment|so far|not yet|pending|until|draft|retry later|check again|follow up|on hold|outage|is down|next step|expected|should be back|back on|\
    暂时|临时|暂停|目前|尚未|预计|估计|草稿|回头|稍后|接着|继续|等待|这次|本次|进度|下一步",
);
/// What was done once, in English as the verb that opens a log line.
const DID: Cues = Cues(
    "deleted|removed|cleaned|cleared|purged|pruned|migrated|ported|moved|imported|exported|copied|renamed|merged|fixed|repaired|resolved|replaced|\
    upgraded|updated|rebuilt|reinstalled|restored|restarted|rebooted|finished|completed|ran|re-ran|sent|submitted|uploaded|converted|closed|shipped|archived",
);
const DID_CHINESE: Cues = Cues(
    "删除|删掉|删|清理|清空|清掉|迁移|移植|搬|导入|导出|合并|修复|修好|解决|更换|换|升级|重装|恢复|重启|完成|整理|提交|上传|发送|归档|处理|排查|跑",
);
const OUTCOME: Cues = Cues(
    "done|successfully|verified|passed|freed|no errors|all good|told the user|user informed|no further action|\
    nothing left|完毕|跑完|做完|搞定|成功|验证通过|无异常|释放|已告诉|已通知|已提醒|已告知|已汇报",
);
/// The entry draws a lesson or lays something down, whatever occasioned it.
const LASTING: Cues = Cues(
    "always|never|from now on|going forward|decided|decision|policy|rule|lesson|must|instead|root cause|means|\
    总是|一律|永远|以后|今后|从此|决定|定了|拍板|规则|原则|约定|教训|经验|根因|必须|禁止|别再|改用|默认|习惯",
);
/// The sentence is about what happens again and again, so its "today" is any day.
const RECURRING: Cues = Cues("every|each|daily|weekly|whenever|usually|if|when|每|如果|若|遇到|通常|一般|时，|时,");

/// `text` without its quotations and code: a user who says "today" is not a state of today.
fn prose(text: &str) -> String {
    // "Today's models" are those of the age.
    let text = text.replace("today's", "");
    let spoken = text.split(['"', '“', '”', '「', '」', '`']).step_by(2);
    let is_code = |word: &&str| {
        word.is_ascii()
            && word.trim_matches(|c: char| !c.is_alphanumeric()).contains(['_', '/', '.'])
            && word.contains(char::is_alphabetic)
    };
    spoken.flat_map(str::split_whitespace).filter(|word| !is_code(word)).collect::<Vec<_>>().join(" ")
}

/// Whether Chinese `text` reports one of [`DID_CHINESE`] as done: 已删除, 移植了.
fn reports_chinese(text: &str) -> bool {
    DID_CHINESE.0.split('|').any(|verb| {
        text.match_indices(verb).any(|(at, _)| {
            let (before, after) = (text.get(..at).unwrap_or_default(), text.get(at + verb.len()..).unwrap_or_default());
            ["已", "已经", "已全部"].iter().any(|mark| before.ends_with(mark)) || after.starts_with(['了', '完'])
        })
    })
}

/// Whether `text` opens with a day: `2026-06-16`, `3/9`, `11月6日`, `on 12 May`.
fn opens_with_day(text: &str) -> bool {
    const MONTHS: Cues = Cues(
        "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december",
    );
    let text = text.strip_prefix("on ").unwrap_or(text);
    let digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(digit);
    let numeric = rest.len() < text.len()
        && rest.strip_prefix(['-', '/', '月', '年']).is_some_and(|rest| rest.starts_with(digit));
    let named = MONTHS.opening(rest.trim_start()).is_some_and(|month| {
        rest.len() < text.len() || rest.get(month.len()..).is_some_and(|day| day.trim_start().starts_with(digit))
    });
    numeric || named
}

/// Whether `text` counts things: `12 files`, `5 个`.
fn counts(text: &str) -> bool {
    text.split(|c: char| c.is_ascii_digit()).skip(1).any(|after| {
        let noun = after.trim_start();
        let mut words = noun.split(|c: char| !c.is_ascii_alphabetic()).take(3);
        noun.starts_with(['个', '条', '份', '篇', '张', '项'])
            || (after.starts_with(' ') && words.any(|word| word.len() > 3 && word.ends_with('s')))
    })
}

/// Whether `text` says how far something has got: `14 of 31`.
fn tallies(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    text.split(" of ")
        .zip(text.split(" of ").skip(1))
        .any(|(part, whole)| part.ends_with(digit) && whole.starts_with(digit))
}

fn is_unfinished(text: &str) -> bool {
    let mut labels = text.split([':', '：']).rev().skip(1);
    UNFINISHED.any(text) || labels.any(|label| STATUS.closing(label.trim_end()).is_some())
}

fn is_passing(text: &str) -> bool {
    PASSING_TIME.any(text) || PROVISIONAL.any(text) || is_unfinished(text) || tallies(text)
}

fn reports_work(text: &str) -> bool {
    let mut lines = text.split([':', ',', ')', ']']).map(|part| part.trim_start_matches(|c: char| !c.is_alphabetic()));
    let mut passives = text
        .split(' ')
        .zip(text.split(' ').skip(1))
        .filter(|(verb, _)| matches!(*verb, "was" | "were" | "been" | "and"));
    reports_chinese(text)
        || lines.any(|line| DID.opening(line).is_some())
        || passives.any(|(_, verb)| DID.opening(verb).is_some())
}

/// An entry's sentences as [`prose`].
struct Prose<'a> {
    note: &'a Note<'a>,
    sentences: Vec<String>,
    whole: String,
}

impl Prose<'_> {
    fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        self.sentences.iter().filter(|sentence| test(sentence)).map(String::len).sum::<usize>() as f32
            / self.whole.len().max(1) as f32
    }

    /// A sign in a corner of a long entry dates that corner, not the entry.
    fn mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let leads = self.sentences.first().is_some_and(|first| test(first));
        self.share(test) >= if leads { 0.3 } else { 0.45 }
    }

    fn opening(&self) -> &str {
        self.note.lower.trim_start_matches(|c: char| !c.is_alphanumeric())
    }

    /// In brackets after a fact, a session is only where it was learnt.
    fn is_session_note(&self) -> bool {
        let head = self.opening().split([',', '，', '。', '\n']).next().unwrap_or_default();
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

    fn is_passing_state(&self) -> bool {
        let provisional = PROVISIONAL.0.split('|').filter(|cue| Cues(cue).any(&self.whole)).count()
            + usize::from(tallies(&self.whole));
        // What the user is working on may describe them for years.
        let unfinished = usize::from(is_unfinished(&self.whole)) * if self.note.about_user { 2 } else { 3 };
        (PASSING_TIME.any(&self.whole) || provisional + unfinished >= 3)
            && self.sentences.iter().any(|sentence| is_passing(sentence) && !RECURRING.any(sentence))
            && self.mostly(is_passing)
    }

    fn is_finished_work(&self) -> bool {
        let text = &self.whole;
        let has = |wanted: fn(Kind) -> bool| self.note.literals.iter().any(|literal| wanted(literal.kind));
        let logged = opens_with_day(self.opening());
        // With a setting or a place in it, a dated change is the record of how things stand.
        let dated = (logged || has(|kind| kind == Kind::Date)) && !has(|kind| !matches!(kind, Kind::Date | Kind::Name));
        let evidence = [dated, counts(text), OUTCOME.any(text)].into_iter().filter(|&sign| sign).count();
        let stands = Cues("now|现在|现为|现用|当前").any(text);
        // In a line of a log any verb in the past will do; elsewhere only one of housekeeping.
        let in_past = |sentence: &str| {
            sentence.contains(['了', '已'])
                || sentence.split([' ', ',']).any(|word| word.len() > 4 && word.ends_with("ed"))
        };
        let reports = |sentence: &str| {
            reports_work(sentence) || (logged && (counts(text) || OUTCOME.any(text)) && in_past(sentence))
        };
        evidence > usize::from(stands)
            && (logged || !self.note.about_user)
            && ![LASTING, RECURRING, ADVICE].iter().any(|cues| cues.any(text))
            && self.sentences.iter().any(|sentence| reports(sentence))
            && self.mostly(|sentence| reports(sentence) || OUTCOME.any(sentence))
    }
}

/// Why the entry looks stale, if it does.
pub fn stale(note: &Note) -> Option<&'static str> {
    let sentences: Vec<String> = note.sentences.iter().map(|span| prose(note.at(span))).collect();
    let prose = Prose { note, whole: sentences.join(" "), sentences };
    if prose.share(|sentence| LASTING.any(sentence)) > 0.3 || is_standing_rule(note) {
        None
    } else if prose.is_session_note() {
        Some("notes of one session")
    } else if prose.is_passing_state() {
        Some(if is_unfinished(&prose.whole) { "work in progress" } else { "a passing state" })
    } else {
        prose.is_finished_work().then_some("finished one-off work")
    }
}
