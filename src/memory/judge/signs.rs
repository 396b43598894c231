//! What kind of thing an entry is, going by how it is put: a rule, a passing state, an address, a recipe.

use std::ops::Range;

use super::note::Note;
use crate::language::clauses::marker;
use crate::language::label::{is_general, label};
use crate::language::literal::{Kind, Literal};
use crate::language::words::{after_mention, mentions};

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

const CONSENT: Cues = Cues(
    "ask|asks|asking|asked|confirm|confirms|confirmation|approval|approve|approves|approved|permission|\
    consent|go-ahead|sign-off|check with|先问|询问|问过|请示|征得|同意|批准|未经|点头|用户确认|等用户|擅自",
);
const CONDITION: Cues = Cues("before|without|first|until|unless|only after|先|才|再|之前|未经|不");
pub const USER: Cues = Cues("user|owner|he|she|him|his|her|i|me|my|用户|使用者|主人|他|她|我");
pub const EVERYWHERE: Cues =
    Cues("always|any|anything|every|everything|all|from now on|任何|所有|凡是|一律|永远|每次|以后");
pub const BAN: Cues = Cues("never|do not|don't|must not|绝不|绝对不|不得|不要|不准|不能|禁止|严禁");
pub const WANTS: Cues =
    Cues("prefer|prefers|preferred|preference|wants|likes|dislikes|hates|expects|偏好|喜欢|讨厌|希望|要求");
/// The entry tells the agent what to do or what goes wrong, which it has to know beforehand.
pub const ADVICE: Cues = Cues(
    "never|always|don't|do not|must|should|avoid|because|otherwise|instead|fails|breaks|bug|can't|cannot|won't|\
    unless|only if|prefers|wants|别|不要|不能|不许|不得|禁止|必须|一律|否则|不然|因为|所以|导致|坑|注意|会报|报错|\
    失败|只能|偏好|要求",
);
/// Words that announce the number or code which follows them as an identifier.
const LABEL: Cues = Cues("id|ids|port|ports|channel|account|vlan|ssid|serial|bucket|端口|编号|账号|通道|序列号");
const SEQUENCE: Cues = Cues("first|then|next|afterwards|先|然后|再|接着|之后|最后");

/// Whether the entry makes an action wait for the user's word.
pub fn asks_permission(note: &Note) -> bool {
    note.sentences.iter().map(|span| note.at(span)).any(asks_permission_in)
}

pub fn asks_permission_in(sentence: &str) -> bool {
    CONSENT.any(sentence) && (CONDITION.any(sentence) || Cues("me|my|我").any(sentence))
}

/// Whether `word`, or a character of one, is among those that ask for permission.
pub fn is_about_asking(word: &str) -> bool {
    [CONSENT, BAN, EVERYWHERE].iter().any(|cues| mentions(cues.0, word))
}

/// Whether the entry governs the agent's conduct. It belongs in memory even if a skill repeats it,
/// since the skill is not always loaded.
pub fn is_standing_rule(note: &Note) -> bool {
    let opening = note.lower.trim_start_matches(|c: char| !c.is_alphanumeric());
    let forbids = note.claims.first().is_some_and(|claim| BAN.any(note.at(&claim.span)));
    let is_wish =
        note.sentences.iter().map(|span| note.at(span)).any(|sentence| WANTS.any(sentence) && USER.any(sentence));
    let is_decreed = EVERYWHERE.opening(opening).or(WANTS.opening(opening)).is_some() || has_general_label(note);
    forbids || is_wish || is_decreed || asks_permission(note)
}

/// "Important: …", 铁律：….
pub fn has_general_label(note: &Note) -> bool {
    label(note.text).is_some_and(|(label, _)| is_general(label) && !label.contains(|c: char| c.is_ascii_digit()))
}

/// How many hosts, paths, ports and ids `sentence` gives.
pub fn places(note: &Note, sentence: &Range<usize>) -> usize {
    let text = note.at(sentence);
    let inside = || note.literals.iter().filter(|literal| sentence.contains(&literal.span.start));
    // `/help` is a command, not a place.
    let is_place = |span| note.at(span).rfind(['/', '\\']).is_some_and(|last| last > 0);
    let literal = inside()
        .filter(|literal| {
            matches!(literal.kind, Kind::Address | Kind::Id) || (literal.kind == Kind::Path && is_place(&literal.span))
        })
        .count();
    let digit = |c: char| c.is_ascii_digit();
    // `CT105` and `(8096)` in a list of their kind, or `10=servers`: a table written as a sentence.
    let tags = inside()
        .filter(|literal| literal.kind == Kind::Name && note.at(&literal.span).matches(digit).count() >= 3)
        .count();
    let pairs = text
        .split('=')
        .zip(text.split('=').skip(1))
        .filter(|(key, value)| key.ends_with(digit) || value.starts_with(digit))
        .count();
    let labelled = LABEL.any(text) && text.contains(digit);
    literal + if tags >= 3 { tags } else { 0 } + if labelled { pairs.max(1) } else { 0 }
}

/// Whether the entry is there to say where things are.
pub fn is_configuration(note: &Note) -> bool {
    let count: usize = note.sentences.iter().map(|sentence| places(note, sentence)).sum();
    let size: f32 = note.claims.iter().map(|claim| claim.size()).sum();
    // Beside an address, a run of bare numbers is a map of channels or sockets.
    let numbers = |sentence: &Range<usize>| {
        note.at(sentence).split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count()
    };
    let located = note.share(|sentence| places(note, sentence) > 0 || (count >= 2 && numbers(sentence) >= 4));
    let advice = note.share(|sentence| ADVICE.any(note.at(sentence)));
    // Who the user is stays in view, their mail address included, unless the entry is little else.
    let words_each = if note.about_user { 7.0 } else { 14.0 };
    // One address makes configuration only of an entry that is little more than a label for it.
    let is_most = |literal: &Literal| 4 * literal.span.len() >= note.text.len();
    let enough = count >= 2 || (count == 1 && !note.about_user && size <= 10.0 && note.literals.iter().any(is_most));
    enough && size <= words_each * count as f32 && located >= 0.55 && advice < 0.25 && !is_standing_rule(note)
}

/// The number of steps, if the entry is a recipe.
pub fn steps(note: &Note) -> Option<usize> {
    let text = &note.lower;
    let numbered = (1..).take_while(|step| {
        text.match_indices(&step.to_string()).any(|(at, _)| {
            text.split_at_checked(at).is_some_and(|(before, from)| {
                marker(from) > 0 && !before.ends_with(|c: char| c.is_ascii_alphanumeric())
            })
        })
    });
    let circled = text.matches(|c| ('①'..='⑳').contains(&c)).count();
    let arrows = note
        .sentences
        .iter()
        .map(|span| note.at(span))
        .map(|text| text.matches('→').count() + text.matches("->").count());
    let worded = note.claims.iter().filter(|claim| SEQUENCE.opening(note.at(&claim.span)).is_some()).count();
    // Without a command or a file in it, a list is as likely a list of principles.
    let technical = note.literals.iter().any(|literal| matches!(literal.kind, Kind::Code | Kind::Path))
        || text.contains('`')
        || Cues("steps|procedure|workflow|how to|步骤|流程").any(text);
    let steps = numbered
        .count()
        .max(circled)
        .max(worded)
        .max(arrows.max().filter(|&arrows| arrows >= 3).map_or(0, |arrows| arrows + 1));
    (steps >= 3 && technical && !note.about_user && !asks_permission(note)).then_some(steps)
}
