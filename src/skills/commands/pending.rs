//! `pending`: what each write that waits for approval would do to today's files.

mod effect;
mod memory;
mod operation;

use serde_json::json;

use self::effect::diff;
use crate::base::error::Result;
use crate::base::{text, time};
use crate::hermes::pending::{self, Pending};
use crate::job::{Answer, Context, by_prefix};
use crate::messages::{Lines, Message, msg};

pub fn show(cx: Context<'_>, wanted: Option<&str>) -> Result<Answer> {
    let home = cx.home;
    let mut staged = Vec::new();
    let mut text = Lines::default();
    for write in pending::list(&home.root) {
        match write {
            Ok(write) => staged.push(write),
            Err(error) => text.push(error.describe()),
        }
    }
    if let Some(wanted) = wanted {
        let ids: Vec<_> = staged.iter().map(|write| write.id.as_str()).collect();
        let missing = msg!("commands-no-staged-write", "there is no staged write {$wanted}", wanted);
        let id = by_prefix(home, missing, wanted, &ids, "curator-ctl pending")?;
        staged.retain(|write| write.id == id);
    }
    staged.sort_by_key(|write| write.created);
    let mut listed = Vec::new();
    for write in &staged {
        let Pending { id, subsystem, summary, created, .. } = write;
        let diff = diff(home, write).unwrap_or_else(|error| {
            msg!("commands-no-longer-applies", "It no longer applies: {$reason}", reason = error.describe()).into()
        });
        listed.push(json!({
            "id": id, "subsystem": subsystem, "summary": summary, "created_at": created.map(time::iso),
            "diff": text::printable(&diff, crate::messages::Language::English),
        }));
        let day = created.map(time::day).unwrap_or_default();
        text.push(Message::text(format!("{id}  {day}  {subsystem}  {}", text::excerpt(summary, 200))));
        text.append(diff);
        text.push(msg!(
            "commands-approve-in-chat",
            "In the chat: /{$subsystem} approve {$id}, or /{$subsystem} reject {$id}",
            subsystem,
            id
        ));
        text.push_blank();
    }
    if text.is_empty() {
        text.push(msg!("commands-nothing-pending", "No writes are waiting."));
    }
    Ok(Answer::new(text, json!({"pending": listed})))
}
