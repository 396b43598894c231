//! What kind of thing an entry is, going by how it is put: a rule, a passing state, an address, a recipe.

use std::ops::Range;

use super::note::Note;
use crate::memory::language::clauses::marker;
use crate::memory::language::literal::{Kind, Literal};
use crate::memory::language::words::{after_mention, mentions};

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
        found.into_iter().fold(text.to_owned(), |rest, cue| rest.replace(cue, " "))
    }

    /// The one that `text` ends with.
    pub fn closing(self, text: &str) -> Option<&'static str> {
        self.0.split('|').find(|cue| {
            text.strip_suffix(cue)
                .is_some_and(|rest| !cue.is_ascii() || !rest.ends_with(|c: char| c.is_ascii_alphanumeric()))
        })
    }

    /// The one that `text` begins with.
    pub fn opening(self, text: &str) -> Option<&'static str> {
        self.0.split('|').find(|cue| {
            text.strip_prefix(cue)
                .is_some_and(|rest| !cue.is_ascii() || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
        })
    }
}

const CONSENT: Cues = Cues(
    "ask|asks|asking|asked|confirm|confirms|confirmation|confirming|approval|approve|approves|approved|his permission|her permission|my permission|'s permission|without permission|consent|go-ahead|\
    sign-off|explicit go|explicit ok|explicit yes|explicit permission|check with|says so|先问|询问|问过|请示|征求|征得|同意|批准|用户许可|用户授权|未经|答复|点头|打招呼|用户确认|他确认|她确认|等用户|擅自|自作主张",
);
const CONDITION: Cues = Cues("before|without|first|until|unless|only after|先|才|再|之前|前必须|未经|不");
const DECREE: Cues = Cues(
    "never|always|do not|don't|rule|hard rule|important|critical|任何|凡是|所有|永远|绝不|绝对|禁止|严禁|不要|不得|务必",
);
const BAN: Cues = Cues("never|绝不|不得|禁止|严禁");
const PRINCIPLE: Cues = Cues(
    "standing rule|standing instruction|hard rule|golden rule|no exceptions|prefers|preference|dislikes|hates|insists|user wants|user expects|\
    user likes|铁律|红线|底线|硬约束|偏好|喜欢|讨厌|用户要求|用户希望|用户强调|用户明确|使用者要求|使用者希望",
);
/// The entry tells the agent what to do or what goes wrong, which it has to know beforehand.
pub const ADVICE: Cues = Cues(
    "never|always|don't|do not|must|should|avoid|because|otherwise|instead|fails|breaks|broken|bug|pitfall|gotcha|workaround|careful|\
    can't|cannot|won't|doesn't|unless|only if|prefers|wants|别|不要|不能|不可|不许|不得|勿|禁止|严禁|必须|务必|一律|否则|不然|因为|所以|导致|坑|注意|教训|\
    会报|会把|报错|失败|只能|偏好|要求",
);
/// Words that announce the number or code which follows them as an identifier.
const LABEL: Cues =
    Cues("id|ids|port|ports|channel|account|vlan|ssid|serial|bucket|端口|编号|账号|群号|通道|序列号|地址");
const SEQUENCE: Cues = Cues("first|then|next|finally|afterwards|首先|先|然后|再|接着|之后|最后");

/// Whether the entry makes an action wait for the user's word.
pub fn asks_permission(note: &Note) -> bool {
    note.sentences.iter().map(|span| note.at(span)).any(asks_permission_in)
}

pub fn asks_permission_in(sentence: &str) -> bool {
    CONSENT.any(sentence) && CONDITION.any(sentence)
}

/// Whether `word`, or a character of one, is among those that ask for permission.
pub fn is_about_asking(word: &str) -> bool {
    [CONSENT, DECREE].iter().any(|cues| mentions(cues.0, word))
}

/// Whether the entry governs the agent's conduct. It belongs in memory even if a skill repeats it,
/// since the skill is not always loaded.
pub fn is_standing_rule(note: &Note) -> bool {
    let opening = note.lower.trim_start_matches(|c: char| !c.is_alphanumeric());
    let forbids = note.claims.first().is_some_and(|claim| BAN.any(note.at(&claim.span)));
    forbids || asks_permission(note) || DECREE.opening(opening).is_some() || PRINCIPLE.any(&note.lower)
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
