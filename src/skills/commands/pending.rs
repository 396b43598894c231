//! `pending`: what each write that waits for approval would do to today's files.

mod effect;

use serde_json::json;

use self::effect::diff;
use super::lines;
use crate::base::error::Result;
use crate::base::{text, time};
use crate::hermes::pending::{self, Pending};
use crate::job::{Answer, Context, by_prefix};
use crate::messages::msg;

pub fn show(cx: Context<'_>, wanted: Option<&str>) -> Result<Answer> {
    let (home, mut staged, mut text) = (cx.home, Vec::new(), String::new());
    for write in pending::list(&home.root) {
        write.map_or_else(|error| text += &lines([error.to_string()]), |write| staged.push(write));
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
        let diff = diff(home, write).unwrap_or_else(|error| lines([format!("It no longer applies: {error}")]));
        text += &lines([format!(
            "{id}  {}  {subsystem}  {}",
            created.map(time::day).unwrap_or_default(),
            text::excerpt(summary, 200)
        )]);
        text += &(diff.clone()
            + &lines([format!("In the chat: /{subsystem} approve {id}, or /{subsystem} reject {id}"), String::new()]));
        listed.push(json!({"id": id, "subsystem": subsystem, "summary": summary, "created_at": created.map(time::iso), "diff": diff}));
    }
    Ok(Answer::new(if text.is_empty() { "No writes are waiting.\n".into() } else { text }, json!({"pending": listed})))
}
