//! A finding as it waits in the outbox, a journal or seen-state.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Data, Finding, Role, Rule, Severity};
use crate::base::secrets::{self, masked};
use crate::messages::Message;

/// It has its rule's id and no more, so that a rule which a release drops cannot make a file unreadable.
/// Secrets in it are masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFinding {
    rule: String,
    severity: Severity,
    subject: String,
    path: Option<String>,
    line: Option<usize>,
    message: Message,
    hint: Option<Message>,
    data: Data,
    pub key: String,
}

impl StoredFinding {
    pub fn of(finding: &Finding) -> Self {
        let mut data = finding.data.clone();
        data.0.values_mut().for_each(|value: &mut Value| secrets::mask_strings(value));
        Self {
            rule: finding.rule.id.to_owned(),
            severity: finding.severity,
            subject: secrets::mask(&finding.subject).into_owned(),
            path: finding.path.clone(),
            line: finding.line,
            message: masked(&finding.message),
            hint: finding.safe_hint().cloned(),
            data,
            key: finding.key.clone(),
        }
    }

    /// `rules` are those of this release. A finding of any other rule is still shown, under its own id.
    pub fn into_finding(self, mut rules: impl Iterator<Item = &'static Rule>) -> Finding {
        let rule = rules.find(|rule| rule.id == self.rule).unwrap_or_else(|| {
            let id = self.rule.leak();
            Box::leak(Box::new(Rule { id, role: Role::Done, title: id, ..Rule::USUAL }))
        });
        let finding = Finding::new(rule, self.subject, self.message).severity(self.severity);
        Finding { path: self.path, line: self.line, hint: self.hint, data: self.data, key: self.key, ..finding }
    }
}
