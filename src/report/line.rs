//! One finding as a line of text that is safe to print.

use crate::base::{secrets, text};
use crate::finding::Finding;
use crate::messages::{Language, msg};

pub struct FindingLine {
    pub text: String,
    pub hint: Option<String>,
}

impl FindingLine {
    pub fn of(finding: &Finding, language: Language) -> Self {
        let place = match (&finding.path, finding.line) {
            (Some(path), Some(line)) if *path == finding.subject => format!("{path}:{line}"),
            // `MEMORY.md#4` already says where it is.
            (Some(path), Some(line)) if !path.starts_with("memories/") => {
                format!("{} ({path}:{line})", finding.subject)
            }
            _ => finding.subject.clone(),
        };
        let hint = finding.hint.as_ref().and_then(|hint| text::pastable(&hint.render_in(language)));
        Self { text: about(&place, &finding.message.render_in(language), language), hint }
    }

    /// `text → hint`.
    pub fn plain(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.text.clone(), |hint| format!("{} → {hint}", self.text))
    }
}

/// `subject: statement`. They are masked apart, or a skill called `reset-password` would make its message a secret.
pub fn about(subject: &str, statement: &str, language: Language) -> String {
    let (subject, statement) = (secrets::mask(subject), secrets::mask(statement));
    text::escaped(&msg!("finding-line", "{$subject}: {$statement}", subject, statement).render_in(language))
}
