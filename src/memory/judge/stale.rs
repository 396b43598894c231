//! Finished one-off work and passing state.
//!
//! Nearly every sign of them also turns up in a lasting fact: a date usually says when a rule was decided, and a
//! briefing covers "today" every day. So signs of different kinds have to agree.

use super::note::Note;
use super::signs::{Cues, has_label_of_a_rule};
use crate::language::literal::Kind;
use crate::messages::{Message, msg};

/// What the signs of one verdict must be worth together.
const ENOUGH: usize = 3;
/// A longer entry has signs by chance.
const MOST_SENTENCES: usize = 4;

/// Times that mean something only on the day of writing.
const PASSING_TIME: Cues = Cues(
    "today|tonight|tomorrow|yesterday|this morning|this afternoon|this week|next week|right now|for now|\
    今天|今晚|明天|昨天|这周|本周|下周|这两天|暂时",
);
const UNFINISHED: Cues = Cues(
    "in progress|waiting on|waiting for|still needs|resume from|halfway|not yet|正在|进行中|未完成|尚未|还差|还剩|\
    还有|还没|还在|到一半",
);
const TO_DO: Cues = Cues("todo|待办|待安装|待确认|待处理|正在把");
/// Says that something will end, or when.
const PROVISIONAL: Cues = Cues(
    "temporarily|meanwhile|until|till|expected|probably|should be|back on|next|暂停|预计|估计|接着|回来|先停|先改|先用",
);
/// Housekeeping, which leaves nothing to remember. "Moved" and "upgraded" leave a new state, so they are not here.
const DID: Cues = Cues(
    "deleted|removed|cleaned|migrated|copied|merged|fixed|repaired|resolved|restored|finished|sent|closed|\
    已删|删掉|删了|已清理|清理了|清空|清掉|已迁移|迁移了|移植了|已导入|已导出|已修复|修复了|已恢复|已整理|整理了|已上传|已交",
);
const OUTCOME: Cues = Cues("done|successfully|verified|freed|完毕|已完成|跑完|做完|成功|释放");
/// The entry says what happens again and again, or draws a lesson.
const LASTING: Cues = Cues(
    "always|never|every|each|daily|usually|when|if|must|decided|rule|instead|每|任何|一律|以后|如果|必须|决定|默认|要写",
);

/// Why the entry looks stale, if it does.
pub fn stale(note: &Note) -> Option<Message> {
    // "Yesterday's sales" are a kind of figure.
    let prose = note.prose(&(0..note.text.len())).replace("day's", "").replace("天的", "");
    if LASTING.any(&prose) || has_label_of_a_rule(note) || note.sentences.len() > MOST_SENTENCES {
        return None;
    }
    let is_dated = note.literals.iter().any(|literal| literal.kind == Kind::Date);
    if is_dated && Cues("session|会话").opening(&prose).is_some() {
        return Some(msg!("memory-stale-session", "notes of one session"));
    }
    let counts = note.values().any(|value| !value.has_unit());
    let is_passing = PASSING_TIME.any(&prose);
    let is_unfinished = UNFINISHED.any(&prose);

    let of_state = [(is_passing, 2), (is_unfinished, 2), (PROVISIONAL.any(&prose), 1), (is_dated || counts, 1)];
    if TO_DO.any(&prose) || (is_unfinished && is_enough(&of_state)) {
        return Some(msg!("memory-stale-unfinished", "work in progress"));
    }
    if is_enough(&of_state) {
        return Some(msg!("memory-stale-passing", "a passing state"));
    }
    let of_work = [(DID.any(&prose), 2), (OUTCOME.any(&prose), 1), (is_passing || is_dated, 1), (counts, 1)];
    is_enough(&of_work).then(|| msg!("memory-stale-finished", "finished one-off work"))
}

/// Whether the signs that are there are worth enough.
fn is_enough(signs: &[(bool, usize)]) -> bool {
    signs.iter().filter(|(is_there, _)| *is_there).map(|(_, worth)| worth).sum::<usize>() >= ENOUGH
}
