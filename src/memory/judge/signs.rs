//! What kind of thing an entry is, going by how it is put: personal, a rule, a recipe.
//!
//! The lists here are of grammar, which has few words and the same ones for every subject.

use std::ops::Range;

use super::note::Note;
use crate::language::clauses::{marker, negates};
use crate::language::label::{is_general, label};
use crate::language::literal::Kind;
use crate::language::words::{after_mention, is_ideograph, mentions};

/// The two who talk, their talk, and where it takes place.
const PERSONS: Cues = Cues(
    "i|me|my|we|our|you|your|he|him|his|she|her|the user|user's|owner|persona|\
    say|says|reply|replies|answer|answers|address as|timezone|this machine|this server|\
    我|你|您|他|她|使用者|主人|老板|说|回复|回答|称呼|叫|时区",
);
/// What is demanded, wished or restricted.
const MODALS: Cues = Cues(
    "must|should|shall|always|only|anything|everything|whenever|unless|prefer|prefers|preferred|wants|\
    allowed|forbid|banned|prohibited|off-limits|hands off|rule|rules|ask|approval|confirm|max|limit|cap|quota|budget|\
    须|务必|应该|一律|永远|每次|任何|所有|只|仅|偏好|喜欢|规则|规矩|确认|同意|批准|最多|限|以内",
);
/// "Not", "never", "always" and "only" in the languages that can be written in plain Latin letters.
const FOREIGN_MODALS: Cues = Cues(
    "nicht|nie|niemals|kein|keine|immer|nur|verboten|niet|nooit|altijd|ne|pas|jamais|toujours|interdit|\
    nunca|siempre|sempre|solo|prohibido|proibido|nao|non|mai|jangan|tidak|selalu|harus|dilarang",
);
/// Before a number, these make it a bound.
const BOUNDS: Cues = Cues("<|>|<=|>=|≤|≥|under|over|above|below|within|up to|at most|at least|than|超过|低于|高于");
const WARNINGS: [char; 7] = ['!', '！', '⚠', '❌', '🚫', '⛔', '❗'];
/// These have the letters of a person, a ban or a limit, and only state a fact.
const HARMLESS: &str = "其他|用户名|说明|权限|不是|不支持|没有|无法|does not|doesn't|isn't";

/// Words and phrases with one bearing on an entry, separated by `|`.
#[derive(Clone, Copy)]
pub struct Cues(pub &'static str);

impl Cues {
    /// Whether lower-case `text` holds one.
    pub fn any(self, text: &str) -> bool {
        self.0.split('|').any(|cue| text.contains(cue) && mentions(text, cue))
    }

    /// What follows one in `text`.
    pub fn after(self, text: &str) -> Option<&str> {
        self.0.split('|').find_map(|cue| after_mention(text, cue))
    }

    /// `text` without any of them, the longest first.
    pub fn removed_from(self, text: &str) -> String {
        let mut found: Vec<&str> = self.0.split('|').filter(|cue| mentions(text, cue)).collect();
        found.sort_by_key(|cue| std::cmp::Reverse(cue.len()));
        let mut rest = text.to_owned();
        for cue in found {
            while let Some(end) = after_mention(&rest, cue).map(|after| rest.len() - after.len()) {
                rest.replace_range(end - cue.len()..end, " ");
            }
        }
        rest
    }

    /// The one that `text` ends with.
    pub fn closing(self, text: &str) -> Option<&'static str> {
        self.0.split('|').find(|cue| {
            text.strip_suffix(cue).is_some_and(|rest| !(cue.starts_with(is_in_word) && rest.ends_with(is_in_word)))
        })
    }

    /// The one that `text` begins with.
    pub fn opening(self, text: &str) -> Option<&'static str> {
        self.0.split('|').find(|cue| {
            text.strip_prefix(cue).is_some_and(|rest| !(cue.ends_with(is_in_word) && rest.starts_with(is_in_word)))
        })
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
}

fn without_harmless(prose: &str) -> String {
    HARMLESS.split('|').fold(prose.to_owned(), |rest, word| rest.replace(word, " "))
}

/// Whether `prose` speaks of the user, the agent or their conversation.
pub fn is_about_someone(prose: &str) -> bool {
    let prose = without_harmless(prose);
    PERSONS.any(&prose) || prose.split([',', ';', '.', ')', '，', '；', '。', '）', '\n']).any(has_user)
}

/// In "ssh user deploy" the word is a tag: only its value follows.
fn has_user(clause: &str) -> bool {
    let rest = Cues("user|用户").after(clause);
    rest.is_some_and(|rest| rest.split_whitespace().count() != 1 || rest.contains(is_ideograph))
}

/// Whether the text at `span` demands, forbids or limits something.
pub fn binds(note: &Note, span: &Range<usize>) -> bool {
    let prose = without_harmless(&note.prose(span));
    let mut numbers = note.values().filter(|number| span.contains(&number.span.start));
    negates(&prose)
        || MODALS.any(&prose)
        || FOREIGN_MODALS.any(&prose)
        || prose.contains(WARNINGS)
        || numbers.any(|number| ends_in_bound(note.at(&(span.start..number.span.start))))
}

fn ends_in_bound(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '$', '€', '£', '¥']);
    BOUNDS.closing(text).is_some() && !text.ends_with("->")
}

/// Whether the entry's label says how much it matters, and not what it is about: "Important", "Disk STRICT", 铁律.
pub fn has_label_of_a_rule(note: &Note) -> bool {
    let Some((label, _)) = label(note.text) else { return false };
    label.split(' ').any(is_shouted) || (is_general(label) && !label.contains(|c: char| c.is_ascii_digit()))
}

/// A shorter word in capitals may be an acronym.
fn is_shouted(word: &str) -> bool {
    word.len() > 5 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The number of steps, if the entry numbers three or more. With no file or command in it, a list is as likely one of
/// principles.
pub fn steps(note: &Note) -> Option<usize> {
    let numbered = note.lower.split([' ', '\n', '(', '（', '：', '；', '。']).filter(|word| marker(word) > 0).count();
    let circled = note.lower.matches(|c| ('①'..='⑳').contains(&c)).count();
    let is_technical = note.literals.iter().any(|literal| matches!(literal.kind, Kind::Code | Kind::Path));
    let steps = numbered.max(circled);
    (steps >= 3 && is_technical).then_some(steps)
}
