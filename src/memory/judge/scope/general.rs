//! The signs that an entry holds in every conversation.

use std::ops::Range;

use super::Reason;
use crate::language::clauses::negates;
use crate::language::label::{is_general, label};
use crate::language::literal::Kind;
use crate::memory::judge::note::Note;
use crate::memory::judge::signs::{BAN, Cues, EVERYWHERE, USER, WANTS, asks_permission_in, places};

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
pub const MANNER: Cues = Cues(
    "language|english|chinese|tone|concise|brief|short|verbose|direct|emoji|emojis|markdown|tables|jargon|\
    中文|英文|语言|语气|简洁|简短|啰嗦|废话|结论|表格",
);
const HARM: Cues = Cues(
    "delete|rm|destructive|secrets|credentials|passwords|keys|private|fabricate|guess|删|密钥|密码|隐私|保密|泄露|编造",
);
const GATE: Cues = Cues("without|unless|until|才|未经");
const MACHINE: Cues =
    Cues("this machine|this box|this server|host|runs on|running on|environment|os|本机|主机|运行在|跑在|环境|系统");
pub const SYSTEM: Cues = Cues("linux|ubuntu|debian|fedora|centos|macos|mac|windows|wsl|wsl2|termux|vps|sudo|hermes");

/// A label such as "Language:" says what the entry is. So does being the first entry about the user.
pub fn needed_by_label(note: &Note, is_first: bool) -> Option<Reason> {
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

pub struct Sentence {
    /// In lower case, without paths, addresses and code: `reply.py` is not about replies.
    prose: String,
    /// Whether it has any of those.
    pub is_technical: bool,
    opens_entry: bool,
    /// Whether the entry, in `MEMORY.md`, opens by saying where something is.
    is_in_setup: bool,
}

impl Sentence {
    pub fn new(note: &Note, span: &Range<usize>) -> Self {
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
        let is_in_setup = !note.about_user && note.sentences.first().is_some_and(|first| places(note, first) > 0);
        Self { prose, is_technical, is_in_setup, opens_entry: note.sentences.first() == Some(span) }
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
    pub fn why_needed(&self, about_user: bool, has_label: bool) -> Option<Reason> {
        let is_general = !has_label || self.has(EVERYWHERE);
        let is_wish = (about_user || self.has(USER) || self.has(WANTS)) && (!self.is_in_setup || self.has(EVERYWHERE));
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
    pub fn generality(&self, about_user: bool, has_label: bool) -> f32 {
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
