//! Finished one-off work and passing state.
//!
//! Such an entry is tied to a moment: it says how far along something is, and when or how much. Either alone also turns
//! up in a lasting fact, since a date usually says when a rule was decided, and a briefing covers "today" every day.

use super::note::Note;
use super::signs::{Cues, has_label_of_a_rule};
use crate::language::literal::Kind;
use crate::messages::{Message, msg};

/// Times that mean something only on the day of writing.
const PASSING_TIME: Cues =
    Cues("today|tonight|tomorrow|this week|this afternoon|for now|今天|今晚|明天|这周|本周|这两天|暂时");
const UNFINISHED: Cues =
    Cues("in progress|halfway|waiting on|still|until|till|还有|还差|还剩|还在|还没|正在|到第|先停|先改|等");
const FINISHED: Cues =
    Cues("done|deleted|removed|cleaned|migrated|merged|freed|已删|删掉|清掉|清空|移植了|已交|已完成|跑完");
/// The entry says what happens again and again, or draws a lesson.
const LASTING: Cues = Cues("always|never|every|each|when|if|must|decided|每|任何|一律|以后|如果|必须|决定");

/// Why the entry looks stale, if it does.
pub fn stale(note: &Note) -> Option<Message> {
    let prose = note.prose(&(0..note.text.len()));
    if LASTING.any(&prose) || has_label_of_a_rule(note) {
        return None;
    }
    let is_dated = note.literals.iter().any(|literal| literal.kind == Kind::Date);
    if is_dated && prose.starts_with("session ") {
        return Some(msg!("memory-stale-session", "notes of one session"));
    }
    let counts = note.values().next().is_some();
    let times = PASSING_TIME.count(&prose);
    if times > 0 && times + UNFINISHED.count(&prose) > 1 {
        return Some(msg!("memory-stale-passing", "a passing state"));
    }
    if counts && UNFINISHED.count(&prose) > 1 {
        return Some(msg!("memory-stale-unfinished", "work in progress"));
    }
    (counts && FINISHED.any(&prose)).then(|| msg!("memory-stale-finished", "finished one-off work"))
}
