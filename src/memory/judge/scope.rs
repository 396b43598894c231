//! Whether an entry has to be in every prompt, or only when its subject comes up.
//!
//! One sentence about the user, the conversation, approval, the persona or the machine keeps the whole entry. The
//! others are weighed: what ties them to one subject, against what suggests that they hold everywhere.

use std::collections::HashSet;
use std::ops::Range;

use super::note::Note;
use super::signs::{Cues, asks_permission_in, places};
use super::stale::stale;
use crate::hermes::Home;
use crate::memory::context::pointer;
use crate::memory::language::clauses::negates;
use crate::memory::language::label::{is_general, label};
use crate::memory::language::literal::Kind;
use crate::memory::language::words::{fold, is_english_or_chinese, words};
use crate::messages::{Message, msg};
use crate::settings::Settings;

const USER: Cues = Cues("user|owner|he|she|him|his|her|用户|使用者|主人|他|她");
const WANTS: Cues =
    Cues("prefer|prefers|preferred|preference|wants|likes|dislikes|hates|expects|偏好|喜欢|讨厌|希望|要求");
const IDENTITY: Cues = Cues(
    "user is a|user is an|user's name|call him|call her|call me|goes by|addressed as|pronouns|timezone|time zone|lives in|\
    based in|works as|works at|用户是|用户叫|称呼|姓名|时区|住在|职业",
);
const DESCRIBES: Cues = Cues("user is|works|是");
const PERSONA: Cues = Cues("persona|you are|i am|your name|my name|agent name|assistant name|人设|自称|我叫|我是|你是");
const TALK: Cues = Cues(
    "reply|replies|respond|responses|answer|answers|speak|speaks|communicate|communicates|communication|conversation|\
    explanations|回复|回答|沟通|交流|对话|说话|汇报|解释",
);
const MANNER: Cues = Cues(
    "language|english|chinese|tone|concise|brief|short|verbose|direct|emoji|emojis|markdown|tables|jargon|\
    中文|英文|语言|语气|简洁|简短|啰嗦|废话|结论|表格",
);
const EVERYWHERE: Cues =
    Cues("always|any|anything|every|everything|all|from now on|任何|所有|凡是|一律|永远|每次|以后");
const BAN: Cues = Cues("never|do not|don't|must not|绝不|绝对不|不得|不要|不准|不能|禁止|严禁");
const HARM: Cues = Cues(
    "delete|rm|destructive|secrets|credentials|passwords|keys|private|fabricate|guess|删|密钥|密码|隐私|保密|泄露|编造",
);
const GATE: Cues = Cues("without|unless|until|才|未经");
const MACHINE: Cues =
    Cues("this machine|this box|this server|host|runs on|running on|environment|os|本机|主机|运行在|跑在|环境|系统");
const SYSTEM: Cues = Cues("linux|ubuntu|debian|fedora|centos|macos|mac|windows|wsl|wsl2|termux|vps|sudo|hermes");
const CASE: Cues = Cues("when|whenever|if|for|during|如果|遇到|涉及");
/// A label with one of these says how the user works, at whatever task.
const WAY: Cues = Cues("style|approach|philosophy|making|方式|风格|习惯|原则");

/// An entry of `USER.md` is more often than not needed everywhere, and one of `MEMORY.md` is not.
const LEAST_IN_USER: f32 = 1.45;
const LEAST_IN_MEMORY: f32 = -0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Always(Reason),
    Unsure(Reason),
    /// The higher the weight, the more surely.
    Situational(Reason, f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Kept,
    Pointer,
    Identity,
    Conversation,
    Approval,
    Persona,
    Machine,
    Hidden,
    NotRead,
    MayBeGeneral,
    Label,
    Skill,
    Places,
    Passing,
    Details,
    NothingGeneral,
}

/// What the scope of an entry depends on besides its words.
pub struct Surroundings<'a> {
    settings: &'a Settings,
    /// In lower case.
    skill_names: HashSet<String>,
}

impl<'a> Surroundings<'a> {
    pub fn of(home: &Home, settings: &'a Settings) -> Self {
        Self { settings, skill_names: home.library().iter().map(|skill| fold(&skill.name)).collect() }
    }

    /// `is_first` for the entry that a file opens with, which tends to say who and where the user is.
    pub fn scope(&self, note: &Note, is_first: bool, is_hidden: bool) -> Scope {
        if is_hidden {
            // In the context file, nothing would keep it from the agent.
            return Scope::Unsure(Reason::Hidden);
        }
        if pointer::points(self.settings, note.text) {
            return Scope::Always(Reason::Pointer);
        }
        if note.text.is_empty() {
            return Scope::Unsure(Reason::NotRead);
        }
        let has_label = label(note.text).is_some_and(|(label, _)| names_subject(note, label));
        let sentences: Vec<Sentence> = note.sentences.iter().map(|span| Sentence::new(note, span)).collect();
        let needed = sentences.iter().find_map(|sentence| sentence.why_needed(note.about_user, has_label));
        if let Some(reason) = needed.or_else(|| needed_by_label(note, is_first)) {
            return Scope::Always(reason);
        }

        // The signs above are not known in other languages, so there only what is plainly configuration moves.
        if !is_english_or_chinese(note.text) && places(note, &(0..note.text.len())) < 2 {
            return Scope::Unsure(Reason::NotRead);
        }
        let (reason, ties) = self.ties(note, has_label);
        let doubts = sentences.iter().map(|sentence| sentence.generality(note.about_user, has_label));
        let weight = ties - doubts.fold(0.0, f32::max) - if is_first && reason != Reason::Places { 3.0 } else { 0.0 };
        match weight >= if note.about_user { LEAST_IN_USER } else { LEAST_IN_MEMORY } {
            true => Scope::Situational(reason, weight),
            false => Scope::Unsure(Reason::MayBeGeneral),
        }
    }

    /// The chief thing that ties the entry to one subject, and the weight of them all.
    fn ties(&self, note: &Note, has_label: bool) -> (Reason, f32) {
        let mut tokens = note.lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        // A skill may be called "plan".
        let names_skill = tokens.any(|token| token.contains(['-', '_']) && self.skill_names.contains(token));
        let is_technical = |sentence: &Range<usize>| Sentence::new(note, sentence).is_technical;
        // An address in a corner of an entry ties only that corner.
        let spread = if has_label { 1.0 } else { note.share(is_technical) };
        let code = note.literals.iter().filter(|literal| literal.kind == Kind::Code).count();
        let located = (2 * places(note, &(0..note.text.len())) + code).min(6) as f32 * spread;
        let signs = [
            (Reason::Places, located),
            (Reason::Skill, if names_skill { 2.5 } else { 0.0 }),
            (Reason::Passing, if stale(note).is_some() { 2.0 } else { 0.0 }),
            (Reason::Label, if has_label { 1.5 } else { 0.0 }),
            (Reason::Details, details(note) + if opens_with_case(note) { 1.0 } else { 0.0 }),
        ];
        let chief = signs.iter().find(|(_, weight)| *weight >= 1.5).or(signs.iter().find(|(_, weight)| *weight > 0.0));
        (chief.map_or(Reason::NothingGeneral, |(reason, _)| *reason), signs.iter().map(|(_, weight)| weight).sum())
    }
}

fn names_subject(note: &Note, label: &str) -> bool {
    let has_name = || names(note).any(|name| label.contains(note.written(name)));
    !is_general(label) && (!WAY.any(&fold(label)) || !note.about_user || has_name())
}

/// The names of particular things: not of a language or a system, nor a word in capitals for emphasis.
fn names<'a>(note: &'a Note) -> impl Iterator<Item = &'a Range<usize>> {
    let is_particular = |name: &str| {
        name.len() > 2
            && words(name).iter().any(|word| word.meaningful)
            && !is_general(name)
            && ![MANNER, SYSTEM, Cues("agent|assistant")].iter().any(|cues| cues.any(name))
    };
    let names = note.literals.iter().filter(|literal| literal.kind == Kind::Name).map(|literal| &literal.span);
    let is_weekday =
        |name: &Range<usize>| note.claims.iter().flat_map(|claim| claim.values()).any(|day| day.span == *name);
    names.filter(move |name| is_particular(note.at(name)) && !is_weekday(name))
}

/// The weight of the entry's names and numbers. A name in the first clause is likely to be its subject.
fn details(note: &Note) -> f32 {
    let distinct = names(note).map(|name| note.at(name)).collect::<HashSet<_>>().len();
    let values = note.claims.iter().flat_map(|claim| claim.values()).count();
    let opening = note.claims.first().map_or(0, |claim| claim.span.end);
    let leads = names(note).any(|name| name.start < opening);
    let weight = (0.5 * distinct as f32).min(2.0) + (0.4 * values as f32).min(1.6);
    match (leads, note.about_user) {
        (true, _) => weight + 0.7,
        // Without a subject they are as likely to describe the user: their hours, their tools.
        (false, true) => weight.min(1.0),
        (false, false) => weight,
    }
}

/// "When she asks about …", "…时，".
fn opens_with_case(note: &Note) -> bool {
    let clause = note.lower.split([',', '，', '。']).next().unwrap_or_default();
    CASE.opening(clause).is_some() || clause.ends_with('时')
}

fn needed_by_label(note: &Note, is_first: bool) -> Option<Reason> {
    let label = label(&note.lower).map_or("", |(label, _)| label);
    let is_just = |cues: Cues| cues.after(label).is_some_and(|_| is_general(&cues.removed_from(label)));
    match () {
        () if is_just(IDENTITY) || is_just(Cues("name|role|identity|location|名字|身份")) => Some(Reason::Identity),
        () if is_just(PERSONA) => Some(Reason::Persona),
        () if is_just(TALK) || is_just(MANNER) || is_just(Cues("format|output|格式|输出")) => {
            Some(Reason::Conversation)
        }
        () if is_just(MACHINE) || is_just(Cues("machine|system|server|服务器")) => Some(Reason::Machine),
        () if is_first && note.about_user && places(note, &(0..note.text.len())) < 2 => Some(Reason::Identity),
        () => None,
    }
}

struct Sentence {
    /// In lower case, without paths, addresses and code: `reply.py` is not about replies.
    prose: String,
    /// Whether it has any of those.
    is_technical: bool,
    opens_entry: bool,
}

impl Sentence {
    fn new(note: &Note, span: &Range<usize>) -> Self {
        let (mut prose, mut start, mut is_technical) = (String::new(), span.start, places(note, span) > 0);
        for literal in note.literals.iter().filter(|literal| span.contains(&literal.span.start)) {
            if !matches!(literal.kind, Kind::Name | Kind::Date) {
                prose.extend([note.at(&(start..literal.span.start)), " "]);
                start = literal.span.end;
                is_technical |= literal.kind == Kind::Code;
            }
        }
        prose += note.at(&(start..span.end));
        let prose = prose.replace("其他", "").replace("用户名", "");
        Self { prose, is_technical, opens_entry: note.sentences.first() == Some(span) }
    }

    fn has(&self, cues: Cues) -> bool {
        cues.any(&self.prose)
    }

    fn is_safety_rule(&self) -> bool {
        asks_permission_in(&self.prose)
            || (self.has(GATE) && self.has(USER))
            || (self.has(BAN) && (self.has(HARM) || (self.has(EVERYWHERE) && !self.is_technical)))
    }

    /// Under a label that names a subject, a rule is taken to be about that subject, unless it says otherwise.
    fn why_needed(&self, about_user: bool, has_label: bool) -> Option<Reason> {
        let is_general = !has_label || self.has(EVERYWHERE);
        let is_wish = about_user || self.has(USER) || self.has(WANTS);
        let is_about_talk = (self.has(TALK) && self.has(MANNER))
            || (is_general && is_wish && !self.is_technical && (self.has(TALK) || self.has(MANNER)));
        // In a later sentence of a note on something else, such words are about that.
        let is_about_them = about_user || (self.opens_entry && !has_label && !self.is_technical);
        match () {
            () if self.has(IDENTITY) && (is_about_them || self.has(USER)) => Some(Reason::Identity),
            () if self.has(PERSONA) && (about_user || (self.opens_entry && !self.is_technical)) => {
                Some(Reason::Persona)
            }
            () if is_general && self.is_safety_rule() => Some(Reason::Approval),
            () if is_about_talk => Some(Reason::Conversation),
            () if self.opens_entry && self.has(MACHINE) && (self.has(SYSTEM) || (about_user && !has_label)) => {
                Some(Reason::Machine)
            }
            () => None,
        }
    }

    /// How strongly it suggests a rule or a fact that holds everywhere.
    fn generality(&self, about_user: bool, has_label: bool) -> f32 {
        let is_about_user = !about_user && (USER.opening(&self.prose).is_some() || (self.has(USER) && self.has(WANTS)));
        let signs = [
            (self.is_safety_rule(), 3.0),
            (is_about_user, 1.5),
            (self.has(EVERYWHERE), if has_label { 0.5 } else { 1.0 }),
            (about_user && self.opens_entry && self.has(DESCRIBES), 1.0),
            (self.has(TALK) || self.has(MANNER), 1.0),
            (self.opens_entry && (self.has(MACHINE) || self.has(SYSTEM)), 1.0),
            (!about_user && (self.has(USER) || negates(&self.prose)), 0.5),
        ];
        let sum: f32 = signs.iter().filter(|(is, _)| *is).map(|(_, weight)| weight).sum();
        if self.is_technical { sum / 2.0 } else { sum }
    }
}

impl Scope {
    /// As it stands in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Always(_) => "always",
            Self::Unsure(_) => "unsure",
            Self::Situational(..) => "situational",
        }
    }

    pub fn why(self) -> Message {
        let (Self::Always(reason) | Self::Unsure(reason) | Self::Situational(reason, _)) = self;
        match reason {
            Reason::Kept => msg!("memory-scope-kept", "you chose to keep it"),
            Reason::Pointer => msg!("memory-scope-pointer", "points to the notes file"),
            Reason::Identity => msg!("memory-scope-identity", "says who the user is"),
            Reason::Conversation => msg!("memory-scope-conversation", "is about language, tone or format"),
            Reason::Approval => msg!("memory-scope-approval", "has a rule about safety or approval"),
            Reason::Persona => msg!("memory-scope-persona", "says who the agent is"),
            Reason::Machine => msg!("memory-scope-machine", "is about the agent's machine"),
            Reason::Hidden => msg!("memory-scope-hidden", "Hermes hides it from the agent"),
            Reason::NotRead => msg!("memory-scope-not-read", "is too long to judge, or not in English or Chinese"),
            Reason::MayBeGeneral => msg!("memory-scope-may-be-general", "may apply to any conversation"),
            Reason::Label => msg!("memory-scope-label", "opens with its topic"),
            Reason::Skill => msg!("memory-scope-skill", "names a skill"),
            Reason::Places => msg!("memory-scope-places", "has paths, addresses or IDs"),
            Reason::Passing => msg!("memory-scope-passing", "is about one occasion"),
            Reason::Details => msg!("memory-scope-details", "has particular names or numbers"),
            Reason::NothingGeneral => msg!("memory-scope-nothing-general", "says nothing of the user or of conduct"),
        }
    }
}
