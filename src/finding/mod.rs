//! One thing worth a person's time, the rule behind it, and how to settle it.
//!
//! A finding is the fault alone. What a reader has been told of it belongs to that reader's report.

mod common_rules;
pub mod fix;
mod history;
pub mod outbox;
mod rule;
mod stored;

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::common_rules::{CHANGE_RECOVERED, COMMON_RULES, FILE_UNREADABLE, JOB_FAILED};
pub use self::fix::{Fix, FixJson, FixKind, Review};
pub use self::history::{Continuity, Mark};
pub use self::rule::{Check, Impact, Role, Rule, Severity, rules_of};
pub use self::stored::StoredFinding;
use crate::base::error::Error;
use crate::base::secrets;
use crate::base::text::{self, slashed};
use crate::base::time::{self, Time};
use crate::messages::{Language, Message};

/// Enough of a fingerprint to tell a home's findings apart.
pub const SHORT_FINGERPRINT: usize = 6;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub impact: Impact,
    pub subject: String,
    /// What people call the subject, where that is an id.
    pub name: Option<String>,
    /// Relative to the home.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// Follows the subject and a colon.
    pub message: Message,
    /// What a briefing says instead, where the message goes on to give long evidence.
    pub in_short: Option<Message>,
    pub presentation: Presentation,
    /// The command or edit that settles it.
    pub hint: Option<Message>,
    pub fix: Option<Fix>,
    /// A fix that rests on a guess at meaning. No reply makes it, only a command that names it.
    pub suggestion: Option<Fix>,
    /// In a briefing, findings with the same cause are one item. Without one, those of a rule are.
    pub cause: Option<Cause>,
    /// The tokens a week that it wastes in this home, where that is known. A briefing ranks by it.
    pub weekly_tokens: Option<u64>,
    /// Its size, to rank it among findings that are otherwise alike.
    pub amount: u64,
    /// For notice of something that a job will do: when.
    pub due: Option<Time>,
    pub data: Data,
    /// The MD5 of the rule and of what identifies the problem, however bad it is.
    pub key: String,
    pub continuity: Continuity,
}

/// How a briefing is to put a finding, where the usual way would not do.
#[derive(Clone, Debug, Default)]
pub struct Presentation {
    /// What a list of names calls it, where its subject is only a place, such as `MEMORY.md#4`.
    pub listed_as: Option<String>,
    pub lead: Lead,
    /// Its hint only leads to more evidence, so the answer is to have the agent look into it.
    pub needs_review: bool,
}

/// What stands before its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lead {
    #[default]
    Subject,
    /// The title of its rule, for a subject that is a word of ours, such as `disk`, and so is not translated.
    Title,
    /// The message is a whole sentence.
    Nothing,
}

/// What lies behind a finding, where its rule alone does not say.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The same for all findings with this cause, from week to week: `cron job 3fa1c2`.
    pub key: String,
    /// Says it, where several findings share it: "skills/old is a copy of the whole library".
    pub summary: Option<Message>,
    /// Whether the finding is only a part of another with this cause, which then speaks for it.
    pub is_part: bool,
}

/// A rule's own fields in the JSON. They can only be written: code reads the typed values that they came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Data(Map<String, Value>);

impl Finding {
    /// A finding that its rule and subject identify.
    pub fn new(rule: &'static Rule, subject: impl Into<String>, message: impl Into<Message>) -> Self {
        let subject = subject.into();
        Self {
            key: key(rule, &subject),
            continuity: Continuity::default(),
            rule,
            severity: rule.severity,
            impact: rule.impact,
            subject,
            name: None,
            path: None,
            line: None,
            message: message.into(),
            in_short: None,
            presentation: Presentation::default(),
            hint: None,
            fix: None,
            suggestion: None,
            cause: None,
            weekly_tokens: None,
            amount: 0,
            due: None,
            data: Data::default(),
        }
    }

    pub fn from_error(error: &Error, root: &Path, job: &str) -> Self {
        let shown = |path: &Path| slashed(path.strip_prefix(root).ok().filter(|_| path != root).unwrap_or(path));
        let path = error.path.as_deref().map(shown);
        let rule = if error.unreadable { &FILE_UNREADABLE } else { &JOB_FAILED };
        let finding = Self::new(rule, path.as_deref().unwrap_or(job), (*error.message).clone());
        Self { path, line: error.line, hint: error.hint.as_deref().cloned(), ..finding }
    }

    /// Replaces the subject as what identifies the problem. Leave out positions, counts and ages.
    pub fn identity(self, identity: impl AsRef<str>) -> Self {
        Self { key: key(self.rule, identity.as_ref()), ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn impact(self, impact: Impact) -> Self {
        Self { impact, ..self }
    }

    pub fn name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }.data("name", name)
    }

    pub fn path(self, relative: impl AsRef<Path>) -> Self {
        Self { path: Some(slashed(relative.as_ref())), ..self }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// What to do, in words.
    pub fn hint(self, hint: impl Into<Message>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// What to do, as a command to paste.
    pub fn hint_command(self, command: impl Into<String>) -> Self {
        self.hint(Message::text(command))
    }

    /// Where to look for the cause, as a command to paste.
    pub fn hint_look(mut self, command: impl Into<String>) -> Self {
        self.presentation.needs_review = true;
        self.hint_command(command)
    }

    /// Has it listed by the first words of the text that it is about.
    pub fn opening(mut self, text: &str) -> Self {
        self.presentation.listed_as = Some(format!("“{}”", text::excerpt(text, 24)));
        self
    }

    pub fn standing_alone(self) -> Self {
        self.lead(Lead::Nothing)
    }

    pub fn lead(mut self, lead: Lead) -> Self {
        self.presentation.lead = lead;
        self
    }

    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Makes it one item with the findings that have the same `key`, of whatever rule, and with no others.
    pub fn cause(self, key: impl Into<String>, summary: Option<Message>) -> Self {
        Self { cause: Some(Cause { key: key.into(), summary, is_part: false }), ..self }
    }

    /// Likewise, for a finding that says no more than the other one with this `key`, if that is open.
    pub fn part_of(self, key: impl Into<String>) -> Self {
        Self { cause: Some(Cause { key: key.into(), summary: None, is_part: true }), ..self }
    }

    pub fn is_part(&self) -> bool {
        self.cause.as_ref().is_some_and(|cause| cause.is_part)
    }

    pub fn weekly_tokens(self, tokens: u64) -> Self {
        Self { weekly_tokens: Some(tokens), ..self }
    }

    pub fn amount(self, amount: u64) -> Self {
        Self { amount, ..self }
    }

    pub fn due(self, due: Time) -> Self {
        Self { due: Some(due), ..self }
    }

    /// How near its day is: 2 within a week, 1 within two, else 0.
    pub fn nearness(&self, now: Time) -> Option<u8> {
        self.due.map(|due| u8::from(is_near(due, now)) + u8::from(due - now <= time::days(7)))
    }

    /// Adds a field to `data` in the JSON.
    pub fn data(mut self, name: &str, value: impl Serialize) -> Self {
        self.data.0.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// What people call its subject.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.subject)
    }

    /// What tells it from the others in a list of names.
    pub fn listed_as(&self) -> &str {
        self.presentation.listed_as.as_deref().unwrap_or(self.label())
    }

    pub fn fingerprint(&self) -> String {
        match self.continuity.band {
            0 => self.key.clone(),
            band => text::md5(format!("{}\0{band}", self.key)),
        }
    }

    /// As much of the fingerprint as a command needs.
    pub fn short_fingerprint(&self) -> String {
        self.fingerprint().chars().take(SHORT_FINGERPRINT).collect()
    }

    /// The hint, unless it holds a secret: masked, it would not work.
    fn safe_hint(&self) -> Option<&Message> {
        self.hint.as_ref().filter(|hint| secrets::find_all(&hint.render()).is_empty())
    }

    pub fn to_json(&self) -> FindingJson {
        self.to_json_in(Language::English)
    }

    pub fn to_json_in(&self, language: Language) -> FindingJson {
        FindingJson {
            rule: self.rule.id,
            severity: self.severity,
            impact: self.impact,
            subject: self.subject.clone(),
            path: self.path.clone(),
            line: self.line,
            message: self.message.render_in(language),
            hint: self.safe_hint().map(|hint| hint.render_in(language)),
            fix: self.fix.as_ref().map(|fix| FixJson::new(fix.summary.render_in(language), fix.argv.clone(), fix.kind)),
            reply: self.rule.review.map(|review| review.reply().render_in(language)),
            fingerprint: self.fingerprint(),
            new: true,
            data: self.data.clone(),
        }
    }
}

#[derive(Serialize)]
pub struct FindingJson {
    rule: &'static str,
    severity: Severity,
    impact: Impact,
    subject: String,
    path: Option<String>,
    line: Option<usize>,
    message: String,
    hint: Option<String>,
    fix: Option<FixJson>,
    reply: Option<String>,
    fingerprint: String,
    pub new: bool,
    data: Data,
}

/// Whether a briefing gives notice of something that is `due`: in the two weekly rounds before, not months ahead.
pub fn is_near(due: Time, now: Time) -> bool {
    due - now <= time::days(14)
}

fn key(rule: &Rule, identity: &str) -> String {
    text::md5(format!("{}\0{identity}", rule.id))
}
