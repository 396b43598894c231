//! One finding as a line of text that is safe to print.

use crate::base::{chat, secrets};
use crate::finding::Finding;
use crate::messages::{Language, Message, msg};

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
        let hint = finding.hint.as_ref().and_then(|hint| chat::hint(hint, language));
        // Masked apart, or a skill called `reset-password` would make its message a secret.
        let statement = secrets::masked_in(&finding.message, language);
        Self { text: chat::line(&about(Message::text(secrets::mask(&place)), statement), language), hint }
    }

    /// `text → hint`.
    pub fn plain(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.text.clone(), |hint| format!("{} → {hint}", self.text))
    }
}

pub fn about(subject: Message, statement: Message) -> Message {
    msg!("finding-line", "{$subject}: {$statement}", subject, statement)
}
