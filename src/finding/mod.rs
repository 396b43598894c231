//! One thing worth a person's time.

pub mod outbox;
pub mod rule;

use std::path::Path;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use self::rule::{CHANGE_RECOVERED, COMMON_RULES, FILE_UNREADABLE, JOB_FAILED, Rule, Severity};
use crate::base::error::Error;
use crate::base::text::{self, slashed};

/// Its serde form is the one stored in the outbox and the journal; reports use [`Finding::to_json`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    #[serde(with = "by_id")]
    pub rule: &'static Rule,
    pub severity: Severity,
    #[serde(serialize_with = "masked")]
    pub subject: String,
    /// Relative to the home.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// Follows the subject and a colon.
    #[serde(serialize_with = "masked")]
    pub message: String,
    /// The command or edit that settles it.
    #[serde(serialize_with = "if_safe")]
    pub hint: Option<String>,
    #[serde(serialize_with = "masked")]
    pub data: Map<String, Value>,
    /// The MD5 of the rule and of what identifies the problem, however bad it is.
    pub key: String,
    /// How bad it is. A higher band than was reported is news; a lower one is not.
    #[serde(skip)]
    pub band: u32,
    /// The highest band that it is too close to for that to be forgotten.
    #[serde(skip)]
    pub near_band: u32,
    /// Not open, but too lately or too nearly so for it to be news if it returns.
    #[serde(skip)]
    pub dormant: bool,
    #[serde(skip)]
    pub new: bool,
    /// Why a job could not do its work.
    #[serde(skip)]
    pub failure: bool,
}

impl Finding {
    /// A finding that its rule and subject identify.
    pub fn new(rule: &'static Rule, subject: impl Into<String>, message: impl Into<String>) -> Self {
        let subject = subject.into();
        Self {
            key: key(rule, &subject),
            rule,
            severity: rule.severity,
            subject,
            path: None,
            line: None,
            message: message.into(),
            hint: None,
            data: Map::new(),
            band: 0,
            near_band: 0,
            dormant: false,
            new: true,
            failure: false,
        }
    }

    pub fn from_error(error: &Error, root: &Path, job: &str) -> Self {
        let path = error
            .path
            .as_deref()
            .map(|path| path.strip_prefix(root).ok().filter(|_| path != root).unwrap_or(path))
            .map(slashed);
        let rule = if error.unreadable { &FILE_UNREADABLE } else { &JOB_FAILED };
        let finding = Self::new(rule, path.as_deref().unwrap_or(job), &error.message);
        Self { path, line: error.line, hint: error.hint.clone(), ..finding }
    }

    /// Replaces the subject as what identifies the problem. Leave out positions, counts and ages.
    pub fn identity(self, identity: impl AsRef<str>) -> Self {
        Self { key: key(self.rule, identity.as_ref()), ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn path(self, relative: impl AsRef<Path>) -> Self {
        Self { path: Some(slashed(relative.as_ref())), ..self }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn data(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.data.insert(name.to_owned(), value.into());
        self
    }

    /// Places `value` among rising `thresholds`, so that it does not flap at one: a band that was
    /// reported is remembered until the value is `margin` below it. Under the first threshold the
    /// finding is dormant, and further under there is none.
    pub fn banded(self, value: f64, thresholds: &[f64], margin: f64) -> Option<Self> {
        let band_of = |value| thresholds.iter().filter(|&&threshold| value >= threshold).count() as u32;
        let (band, near_band) = (band_of(value), band_of(value + margin));
        (near_band > 0).then_some(Self { band, near_band, dormant: band == 0, ..self })
    }

    pub fn dormant(self) -> Self {
        Self { dormant: true, near_band: u32::MAX, ..self }
    }

    pub fn fingerprint(&self) -> String {
        if self.band == 0 { self.key.clone() } else { text::md5(format!("{}\0{}", self.key, self.band)) }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "rule": self.rule.id,
            "severity": self.severity,
            "subject": self.subject,
            "path": self.path,
            "line": self.line,
            "message": self.message,
            "hint": safe(&self.hint),
            "fingerprint": self.fingerprint(),
            "new": self.new,
            "data": self.data,
        })
    }
}

/// A hint that holds a secret is left out, since it would not work masked.
fn safe(hint: &Option<String>) -> Option<&str> {
    hint.as_deref().filter(|hint| crate::base::secrets::find_all(hint).is_empty())
}

fn if_safe<S: Serializer>(hint: &Option<String>, to: S) -> Result<S::Ok, S::Error> {
    safe(hint).serialize(to)
}

fn masked<S: Serializer>(field: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
    let mut value = serde_json::to_value(field).map_err(serde::ser::Error::custom)?;
    crate::base::secrets::mask_strings(&mut value);
    value.serialize(to)
}

fn key(rule: &Rule, identity: &str) -> String {
    text::md5(format!("{}\0{identity}", rule.id))
}

mod by_id {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::Rule;

    pub fn serialize<S: Serializer>(rule: &&'static Rule, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(rule.id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<&'static Rule, D::Error> {
        let id = String::deserialize(from)?;
        crate::registry::rules().find(|rule| rule.id == id).ok_or_else(|| de::Error::custom(format!("no rule {id}")))
    }
}
